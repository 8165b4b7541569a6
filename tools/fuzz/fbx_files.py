"""Writes small FBX files, as text or binary, for fuzzing and the tests."""

import base64
import struct
from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np

Record = tuple[str, Sequence[Any], Sequence["Record"] | None]
"""A name, values, and the records inside. A value that is a pair is an object's class and name."""

_TICKS = 46_186_158_000  # in a second


def record(name: str, *values: Any, inside: Sequence[Record] | None = None) -> Record:
    return name, values, inside


def properties(values: dict[str, Any]) -> Record:
    def one(name: str, value: Any) -> Record:
        if isinstance(value, tuple):
            return record("P", name, name if name.startswith("Lcl") else "Vector3D", "", "A", *map(float, value))
        return record("P", name, "int" if isinstance(value, int) else "double", "", "", value)

    return record("Properties70", inside=[one(name, value) for name, value in values.items()])


class FbxBuilder:
    def __init__(self, **settings: float) -> None:
        self._settings = settings
        self._objects: list[Record] = []
        self._connections: list[Record] = []
        self._ids = count(100)

    def add(self, kind: str, name: str, variety: str, *inside: Record, to: int | None = None, slot: str = "") -> int:
        """Return the id of a new object, which is connected `to` another, or to its property `slot`."""
        key = next(self._ids)
        self._objects.append(record(kind, key, (kind, name), variety, inside=inside))
        if to is not None:
            self.connect(key, to, slot)
        return key

    def connect(self, key: int, to: int, slot: str = "") -> None:
        self._connections.append(record("C", "OP", key, to, slot) if slot else record("C", "OO", key, to))

    def node(self, name: str, variety: str = "Null", parent: int = 0, **values: Any) -> int:
        """Translation, Rotation and Scaling are the local ones."""
        named = {f"Lcl {key}" if key in ("Translation", "Rotation", "Scaling") else key: v for key, v in values.items()}
        return self.add("Model", name, variety, record("Version", 232), properties(named), to=parent)

    def triangle(self, node: int, corners: Sequence[Sequence[float]]) -> int:
        uvs = [
            record("MappingInformationType", "ByPolygonVertex"),
            record("ReferenceInformationType", "Direct"),
            record("UV", np.array([0.0, 0, 1, 0, 0, 1])),
        ]
        layer = record("LayerElement", inside=[record("Type", "LayerElementUV"), record("TypedIndex", 0)])
        materials = [
            record("MappingInformationType", "AllSame"),
            record("ReferenceInformationType", "IndexToDirect"),
            record("Materials", np.zeros(1, np.int32)),
        ]
        painted = record("LayerElement", inside=[record("Type", "LayerElementMaterial"), record("TypedIndex", 0)])
        parts = [
            record("Vertices", np.ravel(corners).astype(float)),
            record("PolygonVertexIndex", np.array([0, 1, -3], np.int32)),
            record("LayerElementUV", 0, inside=uvs),
            record("LayerElementMaterial", 0, inside=materials),
            record("Layer", 0, inside=[layer, painted]),
        ]
        return self.add("Geometry", "", "Mesh", *parts, to=node)

    def texture(self, node: int, path: str, content: bytes = b"") -> None:
        material = self.add("Material", "paint", "", record("ShadingModel", "phong"), properties({}), to=node)
        names = record("FileName", path), record("RelativeFilename", path)
        texture = self.add("Texture", "paint", "", *names, to=material, slot="DiffuseColor")
        if content:
            self.add("Video", "paint", "Clip", names[1], record("Content", content), to=texture)

    def bind(self, geometry: int, joint: int, place: Sequence[float], vertices: Sequence[int]) -> None:
        """The joint stands at `place`, unturned, in the bind pose."""
        link = np.eye(4)
        link[3, :3] = place
        parts = [
            record("Indexes", np.array(vertices, np.int32)),
            record("Weights", np.ones(len(vertices))),
            record("Transform", np.linalg.inv(link).ravel()),
            record("TransformLink", link.ravel()),
        ]
        skin = self.add("Deformer", "", "Skin", record("Version", 101), to=geometry)
        self.connect(joint, self.add("Deformer", "", "Cluster", *parts, to=skin))

    def clip(self, name: str, node: int, slot: str, axis: str, keys: dict[float, float]) -> None:
        layer = self.add("AnimationLayer", "", "", to=self.add("AnimationStack", name, ""))
        curves = self.add("AnimationCurveNode", "", "", to=layer)
        self.connect(curves, node, f"Lcl {slot}")
        times = record("KeyTime", (np.array(list(keys)) * _TICKS).astype(np.int64))
        values = record("KeyValueFloat", np.array(list(keys.values()), np.float32))
        self.add("AnimationCurve", "", "", times, values, to=curves, slot=f"d|{axis}")

    def text(self) -> bytes:
        return f"; FBX 7.4.0 project file\n{_text(self._records())}".encode()

    def binary(self) -> bytes:
        output = bytearray(b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", 7400))
        _binary(self._records(), output)
        return bytes(output)

    def _records(self) -> list[Record]:
        return [
            record("FBXHeaderExtension", inside=[record("FBXVersion", 7400)]),
            record("GlobalSettings", inside=[properties(self._settings)]),
            record("Objects", inside=self._objects),
            record("Connections", inside=self._connections),
        ]


def _text(records: Sequence[Record]) -> str:
    def spelt(value: Any) -> str:
        if isinstance(value, np.ndarray):
            return f"*{len(value)} {{\na: {','.join(map(str, value.tolist()))}\n}}"
        if isinstance(value, bytes):
            return f', "{base64.b64encode(value).decode()}"'
        return (
            f'"{"::".join(value)}"'
            if isinstance(value, tuple)
            else f'"{value}"'
            if isinstance(value, str)
            else str(value)
        )

    lines = (
        f"{name}: {', '.join(map(spelt, values))}" + ("\n" if inside is None else f" {{\n{_text(inside)}}}\n")
        for name, values, inside in records
    )
    return "".join(lines)


def _binary(records: Sequence[Record], output: bytearray) -> None:
    for name, values, inside in records:
        start = len(output)
        has_ids = name == "C" or any(isinstance(value, tuple) for value in values)
        packed = b"".join(_packed(value, wide=has_ids) for value in values)
        output += bytes(13) + name.encode() + packed
        if inside is not None:
            _binary(inside, output)
        struct.pack_into("<IIIB", output, start, len(output), len(values), len(packed), len(name))
    output += bytes(13)


def _packed(value: Any, *, wide: bool) -> bytes:
    if isinstance(value, np.ndarray):
        code = {"float64": b"d", "float32": b"f", "int32": b"i", "int64": b"l"}[value.dtype.name]
        return code + struct.pack("<III", len(value), 0, value.nbytes) + value.tobytes()
    if isinstance(value, int | float):
        code, form = (b"D", "<d") if isinstance(value, float) else (b"L", "<q") if wide else (b"I", "<i")
        return code + struct.pack(form, value)
    data = (
        value
        if isinstance(value, bytes)
        else ("\0\1".join(value[::-1]) if isinstance(value, tuple) else value).encode()
    )
    return (b"R" if isinstance(value, bytes) else b"S") + struct.pack("<I", len(data)) + data
