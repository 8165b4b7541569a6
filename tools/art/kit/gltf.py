"""Writes a model as binary glTF 2.0."""

import json
import struct
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pyglm import glm

from tools.art.kit.mesh import Mesh, join
from tools.art.kit.motion import Clip
from tools.art.kit.paint import Swatch, png, strip, strip_uv
from tools.art.kit.part import Part
from tools.art.kit.rig import Rig
from tools.art.kit.space import Array, Vector, array

COMPONENT_TYPES = {"u1": 5121, "<u2": 5123, "<u4": 5125, "<f4": 5126}
ELEMENT_TYPES = {(): "SCALAR", (2,): "VEC2", (3,): "VEC3", (4,): "VEC4", (4, 4): "MAT4"}
VERTEX_BUFFER, INDEX_BUFFER = 34962, 34963
LINEAR, CLAMP_TO_EDGE = 9729, 33071
EMISSIVE_STRENGTH = "KHR_materials_emissive_strength"
GLOW = 1.35
"""Brighter than white, so that fire stays bright through tone mapping. Much more bleaches it."""


@dataclass(frozen=True)
class Socket:
    """An empty node at an offset from a joint, for a game to follow or to hang a thing on."""

    name: str
    joint: str
    offset: Vector = (0, 0, 0)


@dataclass(frozen=True)
class Model:
    parts: Sequence[Part]
    rig: Rig | None = None
    clips: Sequence[Clip] = ()
    sockets: Sequence[Socket] = ()
    unwrap: Callable[[Array, Array], Array] | None = None
    """For a white model that takes a game's texture: from [triangles, 3, 3] corners and normals to their uvs."""


def glb(name: str, model: Model) -> bytes:
    body = join(model.parts)
    file = Document()
    if model.unwrap:
        file.add("materials", name=name, pbrMetallicRoughness={"metallicFactor": 0, "roughnessFactor": 0.85})
        roots = [file.add("nodes", name=name, mesh=file.unwrapped_mesh(name, body, model.unwrap))]
    elif model.rig is None:
        file.strip_material(name, body.paints)
        roots = [file.add("nodes", name=name, mesh=file.mesh(name, body))]
    else:
        file.strip_material(name, body.paints)
        joints = file.skeleton(model.rig)
        roots = [0, file.add("nodes", name=name, mesh=file.mesh(name, body, joints), skin=0)]
        for socket in model.sockets:
            file.child(joints[socket.joint], name=socket.name, translation=list(socket.offset))
        for clip in model.clips:
            file.animation(clip, model.rig, body)
    file.add("scenes", nodes=roots)
    return file.pack()


class Document:
    """A glTF document under construction."""

    def __init__(self) -> None:
        self.lists: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
        self.binary = bytearray()
        self.head: dict[str, Any] = {"asset": {"version": "2.0", "generator": "Emberframe tools.art"}, "scene": 0}
        self.swatches: list[Swatch] = []

    def strip_material(self, name: str, paints: Iterable[Swatch]) -> None:
        """Add the material of all painted meshes. It must be the first."""
        self.swatches = list(dict.fromkeys(paints))
        colour, emission = strip(self.swatches)
        sampler = self.add("samplers", magFilter=LINEAR, minFilter=LINEAR, wrapS=CLAMP_TO_EDGE, wrapT=CLAMP_TO_EDGE)
        surface = {"baseColorTexture": self.texture(colour, sampler), "metallicFactor": 0, "roughnessFactor": 0.85}
        glow = {}
        if emission.any():
            glow = {"emissiveTexture": self.texture(emission, sampler), **self.emission((1, 1, 1), GLOW)}
        self.add("materials", name=name, pbrMetallicRoughness=surface, **glow)

    def emission(self, factor: Sequence[float], strength: float) -> dict[str, Any]:
        """The members of a material that glows."""
        return {"emissiveFactor": list(factor), **self.extension(EMISSIVE_STRENGTH, emissiveStrength=strength)}

    def extension(self, name: str, /, **entry: Any) -> dict[str, Any]:
        """The member that holds an extension's data. The extension is declared as used."""
        self.head["extensionsUsed"] = sorted({name, *self.head.get("extensionsUsed", ())})
        return {"extensions": {name: entry}}

    def add(self, kind: str, /, **entry: Any) -> int:
        self.lists[kind].append(entry)
        return len(self.lists[kind]) - 1

    def child(self, parent: int, **entry: Any) -> int:
        node = self.add("nodes", **entry)
        self.lists["nodes"][parent].setdefault("children", []).append(node)
        return node

    def view(self, data: bytes, **entry: int) -> int:
        offset = len(self.binary)
        self.binary += data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=offset, byteLength=len(data), **entry)

    def accessor(self, values: ArrayLike, dtype: str = "<f4", *, bounds: bool = False, **view: int) -> int:
        data = (array(values).round(6) + 0.0).astype(dtype)  # rounded, so that noise in the last bit changes no file
        extent = {"min": data.min(axis=0), "max": data.max(axis=0)} if bounds else {}
        return self.add(
            "accessors",
            bufferView=self.view(data.tobytes(), **view),
            componentType=COMPONENT_TYPES[dtype],
            type=ELEMENT_TYPES[data.shape[1:]],
            count=len(data),
            **{name: np.atleast_1d(limit).tolist() for name, limit in extent.items()},
        )

    def texture(self, pixels: Array, sampler: int) -> dict[str, int]:
        image = self.add("images", bufferView=self.view(png(pixels)), mimeType="image/png")
        return {"index": self.add("textures", source=image, sampler=sampler)}

    def mesh(self, name: str, mesh: Mesh, joints: Mapping[str, int] | None = None) -> int:
        return self.add("meshes", name=name, primitives=[self.painted_primitive(mesh, joints)])

    def painted_primitive(self, mesh: Mesh, joints: Mapping[str, int] | None = None) -> dict[str, Any]:
        cells = array([self.swatches.index(paint) for paint in mesh.paints])
        attributes = {
            "POSITION": self.accessor(mesh.positions, bounds=True, target=VERTEX_BUFFER),
            "NORMAL": self.accessor(mesh.normals, target=VERTEX_BUFFER),
            "TEXCOORD_0": self.accessor(strip_uv(cells, mesh.shades, len(self.swatches)), target=VERTEX_BUFFER),
        }
        if joints:
            indices, weights = _four_strongest(mesh, joints)
            attributes["JOINTS_0"] = self.accessor(indices, "u1", target=VERTEX_BUFFER)
            attributes["WEIGHTS_0"] = self.accessor(weights, target=VERTEX_BUFFER)
        return {"attributes": attributes, "indices": self.indices(mesh.triangles), "material": 0}

    def indices(self, triangles: np.ndarray) -> int:
        return self.accessor(triangles.ravel(), "<u2" if triangles.max() < 0xFFFF else "<u4", target=INDEX_BUFFER)

    def unwrapped_mesh(self, name: str, mesh: Mesh, unwrap: Callable[[Array, Array], Array]) -> int:
        positions, normals = mesh.positions[mesh.triangles], mesh.normals[mesh.triangles]
        corners = np.dstack([positions, normals, unwrap(positions, normals)]).reshape(-1, 8).round(6) + 0.0
        vertices, indices = np.unique(corners, axis=0, return_inverse=True)
        attributes = {
            "POSITION": self.accessor(vertices[:, :3], bounds=True, target=VERTEX_BUFFER),
            "NORMAL": self.accessor(vertices[:, 3:6], target=VERTEX_BUFFER),
            "TEXCOORD_0": self.accessor(vertices[:, 6:], target=VERTEX_BUFFER),
        }
        primitive = {"attributes": attributes, "indices": self.indices(indices)}
        return self.add("meshes", name=name, primitives=[primitive | {"material": 0}])

    def skeleton(self, rig: Rig) -> dict[str, int]:
        """Add the joints as the first nodes, so that a joint's place in the skin is also its node."""
        nodes: dict[str, int] = {}
        for name, joint in rig.joints.items():
            entry = {"name": name, "translation": rig.offset(name).round(6).tolist()}
            nodes[name] = self.child(nodes[joint.parent], **entry) if joint.parent else self.add("nodes", **entry)
        inverse_binds = np.tile(np.eye(4), (len(nodes), 1, 1))
        inverse_binds[:, 3, :3] = [-rig.rest(name) for name in nodes]  # glTF stores a matrix by columns
        self.add("skins", joints=list(nodes.values()), skeleton=0, inverseBindMatrices=self.accessor(inverse_binds))
        return nodes

    def animation(self, clip: Clip, rig: Rig, mesh: Mesh) -> None:
        frames = clip.sample(rig, mesh)
        times = self.accessor(np.linspace(0, clip.seconds, len(frames)), bounds=True)
        channels: list[dict[str, Any]] = []
        samplers: list[dict[str, int]] = []
        for node, name in enumerate(rig.joints):
            tracks = {
                "translation": (array([frame[name].translation for frame in frames]), rig.offset(name)),
                "rotation": (quaternions([frame[name].rotation for frame in frames]), array((0, 0, 0, 1))),
                "scale": (array([frame[name].scale for frame in frames]), np.ones(3)),
            }
            for path, (values, rest) in tracks.items():
                if not np.allclose(values, rest):
                    channels.append({"sampler": len(samplers), "target": {"node": node, "path": path}})
                    samplers.append({"input": times, "output": self.accessor(values)})
        self.add("animations", name=clip.name, channels=channels, samplers=samplers)

    def pack(self) -> bytes:
        document = {**self.head, **self.lists, "buffers": [{"byteLength": len(self.binary)}]}
        text = json.dumps(document, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.binary), b"BIN\0") + self.binary
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def _four_strongest(mesh: Mesh, joints: Mapping[str, int]) -> tuple[np.ndarray, Array]:
    table = np.zeros((len(mesh.positions), max(len(joints), 4)))
    for name, weight in mesh.weights.items():
        table[:, joints[name]] = weight.round(4)
    if (loose := table.sum(axis=1) == 0).any():
        raise ValueError(f"the part at {mesh.positions[loose][0].round(2)} follows no joint: use `on` or `across`")
    indices = np.argsort(-table, axis=1, kind="stable")[:, :4]
    weights = np.take_along_axis(table, indices, axis=1)
    return np.where(weights > 0, indices, 0), weights / weights.sum(axis=1, keepdims=True)


def quaternions(rotations: Sequence[Array]) -> Array:
    """Each as (x, y, z, w) with the sign that is nearer to the one before, so that blending takes the short way."""
    track = [array((0, 0, 0, 1))]
    for rotation in rotations:
        turn = glm.quat_cast(glm.dmat3(*rotation.T.ravel().tolist()))
        value = array((turn.x, turn.y, turn.z, turn.w))
        track.append(value if value @ track[-1] >= 0 else -value)
    return array(track[1:])
