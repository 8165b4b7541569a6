"""Writes a tree of named nodes as binary glTF 2.0: a level, or a model of several rigid pieces.

The engine negates x, so a node at (x, y, z) becomes an entity at (-x, y, z).
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np

from tools.art.kit.gltf import LINEAR, VERTEX_BUFFER, Document, Model, quaternions
from tools.art.kit.mesh import join
from tools.art.kit.paint import rgb
from tools.art.kit.space import Array, Vector, array, euler, unit
from tools.art.kit.surface import Material, Surface

Piece: TypeAlias = Model | Surface

LIGHTS = "KHR_lights_punctual"
TRILINEAR = 9987
CANDELAS_PER_WATT = 683 / (4 * np.pi)
"""As Blender exports a lamp."""


@dataclass(frozen=True)
class Light:
    """A sun and a spot shine along their node's -z, which a pitch of -90 turns down."""

    kind: Literal["point", "spot", "directional"] = "point"
    color: str = "#ffffff"
    power: float = 100.0
    """Blender's number: a lamp's watts, or a sun's strength."""
    cone: float = 45.0
    """A spot's whole angle."""


@dataclass(frozen=True, eq=False)
class Node:
    """An object, or with no mesh an empty. Nodes that are given the same pieces share one mesh."""

    name: str
    mesh: Piece | Sequence[Piece] = ()
    at: Vector = (0, 0, 0)
    turn: Vector = (0, 0, 0)
    """(pitch, yaw, roll), or a rotation matrix."""
    scale: float | Vector = 1.0
    extras: Mapping[str, object] = field(default_factory=dict)
    """Blender's custom properties."""
    children: Sequence["Node"] = ()
    light: Light | None = None
    lens: float | None = None
    """Makes it a camera that looks along -z, with this vertical field of view."""

    @property
    def pieces(self) -> tuple[Piece, ...]:
        return (self.mesh,) if isinstance(self.mesh, Model | Surface) else tuple(self.mesh)


@dataclass(frozen=True)
class Track:
    """Linear keys for one node in a clip, by their times. Successive turns must be less than 180 degrees apart."""

    node: str
    path: Literal["translation", "rotation", "scale"]
    keys: Mapping[float, Vector]


def scene_glb(
    nodes: Sequence[Node],
    extras: Mapping[str, object] | None = None,
    clips: Mapping[str, Sequence[Track]] | None = None,
) -> bytes:
    """`extras` are the scene's own properties. All painted models share one material."""
    writer = _SceneWriter(nodes)
    writer.file.add("scenes", nodes=[writer.node(node) for node in nodes], **({"extras": extras} if extras else {}))
    for name, tracks in (clips or {}).items():
        writer.clip(name, tracks)
    return writer.file.pack()


class _SceneWriter:
    def __init__(self, roots: Sequence[Node]) -> None:
        self.file = Document()
        self._nodes: dict[str, int] = {}
        self._meshes: dict[tuple[int, ...], int] = {}
        self._materials: dict[Material, int] = {}
        self._lights: list[dict[str, Any]] = []
        models = {id(piece): piece for node in _walk(roots) for piece in node.pieces if isinstance(piece, Model)}
        self._joined = {key: join(model.parts) for key, model in models.items()}
        if models:
            self.file.strip_material("paint", (paint for mesh in self._joined.values() for paint in mesh.paints))

    def node(self, node: Node) -> int:
        entry: dict[str, Any] = {"name": node.name}
        for path, values, rest in (
            ("translation", array(node.at), (0, 0, 0)),
            ("rotation", quaternions([_matrix(node.turn)])[0], (0, 0, 0, 1)),
            ("scale", np.ones(3) * node.scale, (1, 1, 1)),
        ):
            if not np.allclose(values, rest):
                entry[path] = _numbers(values)
        if node.pieces:
            entry["mesh"] = self._mesh(node)
        if node.extras:
            entry["extras"] = dict(node.extras)
        if node.light:
            entry |= self._light(node.name, node.light)
        if node.lens:
            lens = {"yfov": _numbers(np.radians(node.lens)), "znear": 0.1, "zfar": 1000}
            entry["camera"] = self.file.add("cameras", name=node.name, type="perspective", perspective=lens)
        if node.children:
            entry["children"] = [self.node(child) for child in node.children]
        if node.name in self._nodes:
            raise ValueError(f"two nodes are named {node.name!r}, which Blender forbids: end one in .001")
        self._nodes[node.name] = self.file.add("nodes", **entry)
        return self._nodes[node.name]

    def clip(self, name: str, tracks: Sequence[Track]) -> None:
        channels, samplers = [], []
        for number, track in enumerate(tracks):
            keys = list(track.keys.values())
            values = quaternions([_matrix(turn) for turn in keys]) if track.path == "rotation" else array(keys)
            times = self.file.accessor(list(track.keys), bounds=True)
            channels.append({"sampler": number, "target": {"node": self._nodes[track.node], "path": track.path}})
            samplers.append({"input": times, "output": self.file.accessor(values)})
        self.file.add("animations", name=name, channels=channels, samplers=samplers)

    def _mesh(self, node: Node) -> int:
        key = tuple(map(id, node.pieces))
        if key not in self._meshes:
            primitives = [self._primitive(piece) for piece in node.pieces]
            self._meshes[key] = self.file.add("meshes", name=node.name, primitives=primitives)
        return self._meshes[key]

    def _primitive(self, piece: Piece) -> dict[str, Any]:
        if isinstance(piece, Model):
            return self.file.painted_primitive(self._joined[id(piece)])
        streams = {"POSITION": piece.positions, "NORMAL": piece.normals}
        if piece.uvs is not None:
            streams["TEXCOORD_0"] = piece.uvs
        if piece.colors is not None:
            streams["COLOR_0"] = _linear(piece.colors)
        attributes = {
            name: self.file.accessor(values, bounds=name == "POSITION", target=VERTEX_BUFFER)
            for name, values in streams.items()
        }
        if piece.material not in self._materials:
            self._materials[piece.material] = self._material(piece.material)
        indices = self.file.indices(piece.triangles)
        return {"attributes": attributes, "indices": indices, "material": self._materials[piece.material]}

    def _material(self, material: Material) -> int:
        rgba = rgb(material.color.ljust(9, "f"))
        color = _numbers(_linear(rgba[:3]))
        surface: dict[str, Any] = {"baseColorFactor": [*color, _numbers(rgba[3])]}
        surface |= {"metallicFactor": material.metallic, "roughnessFactor": material.roughness}
        entry = self.file.emission(color, material.glow) if material.glow else {}
        if material.image is not None:
            sampler = self.file.add("samplers", magFilter=LINEAR, minFilter=TRILINEAR)
            surface["baseColorTexture"] = self.file.texture(material.image, sampler)
            if material.glow:
                entry["emissiveTexture"] = surface["baseColorTexture"]
            if material.image.shape[2:] == (4,):
                entry["alphaMode"] = "MASK"
        if material.relief is not None:
            sampler = self.file.add("samplers", magFilter=LINEAR, minFilter=TRILINEAR)
            entry["normalTexture"] = self.file.texture(_normal_map(material.relief), sampler)
        if rgba[3] < 1:
            entry["alphaMode"] = "BLEND"
        if material.double_sided:
            entry["doubleSided"] = True
        return self.file.add("materials", name=material.name, pbrMetallicRoughness=surface, **entry)

    def _light(self, name: str, light: Light) -> dict[str, Any]:
        intensity = light.power * (683 if light.kind == "directional" else CANDELAS_PER_WATT)
        entry = {"name": name, "type": light.kind, "intensity": round(intensity, 2)}
        entry["color"] = _numbers(_linear(rgb(light.color)))
        if light.kind == "spot":
            outer = np.radians(light.cone / 2)
            entry["spot"] = {"innerConeAngle": _numbers(0.7 * outer), "outerConeAngle": _numbers(outer)}
        self._lights.append(entry)
        self.file.head |= self.file.extension(LIGHTS, lights=self._lights)
        return self.file.extension(LIGHTS, light=len(self._lights) - 1)


def _walk(nodes: Sequence[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        yield from _walk(node.children)


def _matrix(turn: Vector) -> Array:
    return array(turn) if np.ndim(turn) == 2 else euler(*turn)


def _normal_map(heights: Array) -> Array:
    """glTF's green points up the image."""
    down, right = ((np.roll(heights, -1, axis) - np.roll(heights, 1, axis)) * len(heights) / 2 for axis in (0, 1))
    return unit(np.dstack([-right, down, np.ones_like(heights)])) / 2 + 0.5


def _linear(srgb: Array) -> Array:
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def _numbers(values: object) -> Any:
    """Rounded, so that noise in the last bits changes no file."""
    return (array(values).round(5) + 0.0).tolist()
