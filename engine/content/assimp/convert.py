"""Describes Assimp's scene as glTF, whose reader then checks the limits, mirrors it and makes what is missing."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.base.arrays import Doubles
from engine.base.color import decode_srgb
from engine.base.errors import ContentError
from engine.base.limits import MODEL_NODES
from engine.content.assimp import pivots
from engine.content.assimp.process import Scene
from engine.content.assimp.surfaces import Surface, SurfaceConverter
from engine.content.gltf import build_model, schema
from engine.content.gltf.document import Document
from engine.content.gltf.nodes import decompose
from engine.content.model import Model, ModelMaterial
from engine.content.search_path import Source

_TYPES: dict[int, Any] = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
_PATHS = {"translation": 3, "rotation": 4, "scale": 3}
_NAMELESS_CLIPS = ("mixamo.com", "")


class _Link(NamedTuple):
    """One of Assimp's nodes, in the chain that makes up one of ours."""

    name: str
    matrix: Doubles


def convert_scene(
    scene: Scene,
    source: Source,
    surfaces: list[Surface],
    embedded: Mapping[str, bytes] | None = None,
    axes: Doubles | None = None,
    metres: float = 1,
) -> Model:
    """`axes` turns the file upright. Its unit, `metres` long, is multiplied into every length, not left as a scale."""
    MODEL_NODES.check(sum(pivots.HELPER not in name for name, *_ in scene["nodes"]), source.path)
    converter = SurfaceConverter(source, embedded or {})
    used = sorted({mesh["material"] for mesh in scene["meshes"]})
    try:
        materials = {number: converter.convert(surfaces[number]) for number in used}
        with np.errstate(all="ignore"):  # the glTF reader refuses what is not finite
            builder = _Builder(scene, materials, np.eye(4) if axes is None else axes, metres)
            converted = builder.finish(source.path.stem)
    except (ValueError, LookupError, OverflowError):
        raise ContentError(source.path, "holds numbers that do not fit together; export it again") from None
    return build_model(Document(source, converted), (tuple(materials.values()), tuple(converter.images)))


class _Builder:
    def __init__(self, scene: Scene, materials: dict[int, ModelMaterial], axes: Doubles, metres: float) -> None:
        self._scene, self._materials, self._metres = scene, materials, metres
        self._chunks: list[bytes] = []
        self._size = 0
        self._views: list[schema.BufferView] = []
        self._accessors: list[schema.Accessor] = []
        self._nodes: list[schema.Node] = []
        self._chains: list[list[_Link]] = []
        self._shown: dict[int, tuple[int, ...]] = {}  # Assimp's meshes, by our node
        self._joints: dict[tuple[int, bytes], int] = {}  # by the node and its inverse bind matrix
        self._add_nodes(axes)
        self._by_name = {
            self._nodes[i].name: i for i in sorted(range(len(self._nodes)), key=lambda i: (i not in self._shown, -i))
        }

    def finish(self, stem: str) -> tuple[schema.Gltf, bytes]:
        meshes, animations, skins = self._meshes(), self._animations(stem), []
        if self._joints:
            binds = self._add(np.array([np.frombuffer(bind, np.float32) for _, bind in self._joints]))
            skins.append(schema.Skin(tuple(node for node, _ in self._joints), inverse_bind_matrices=binds))
        gltf = schema.Gltf(
            asset=schema.About("2.0"),
            accessors=tuple(self._accessors),
            animations=animations,
            buffers=(schema.Buffer(self._size),),
            buffer_views=tuple(self._views),
            materials=(schema.Material(),) * len(self._materials),
            meshes=meshes,
            nodes=tuple(self._nodes),
            skins=tuple(skins),
        )
        return gltf, b"".join(self._chunks)

    def _add(self, values: NDArray[Any]) -> int:
        """Return the number of a new accessor for these [count, width] values."""
        is_float = values.dtype.kind == "f"
        data = values.astype("<f4" if is_float else "<u4").tobytes()
        self._views.append(schema.BufferView(0, len(data), self._size))
        self._chunks.append(data)
        self._size += len(data)
        kind = _TYPES[values.shape[1]]
        self._accessors.append(schema.Accessor(5126 if is_float else 5125, len(values), kind, len(self._views) - 1))
        return len(self._accessors) - 1

    def _matrix(self, rows: Any) -> Doubles:
        matrix = np.array(rows, np.float64).reshape(4, 4)
        matrix[:3, 3] *= self._metres
        if not np.abs(matrix).max() < 1e30:
            raise ValueError("not finite")
        return matrix

    def _add_nodes(self, axes: Doubles) -> None:
        """Assimp's root is replaced, since its versions differ in whether that holds the axes and the unit."""
        above: list[tuple[int, list[_Link]]] = []  # for each of Assimp's nodes: our parent, and the helpers since it
        children: dict[int, list[int]] = defaultdict(list)
        for name, parent, rows, meshes in self._scene["nodes"]:
            holder, chain = above[parent] if parent >= 0 else (-1, [])
            chain = [*chain, _Link(name, self._matrix(rows)) if parent >= 0 else _Link("", axes)]
            is_idle_root = parent < 0 and not meshes and (axes == np.eye(4)).all()
            if is_idle_root or (pivots.HELPER in name and not meshes):
                above.append((holder, [] if is_idle_root else chain))
                continue
            above.append((number := len(self._nodes), []))
            children[holder].append(number)
            matrix = reduce(np.matmul, (link.matrix for link in chain))
            self._nodes.append(schema.Node(chain[-1].name, matrix=tuple(matrix.T.ravel().tolist())))
            self._chains.append(chain)
            if meshes:
                self._shown[number] = tuple(meshes)
        for number, node in enumerate(self._nodes):
            node.children = tuple(children[number])

    def _meshes(self) -> tuple[schema.Mesh, ...]:
        """Assimp has a mesh for each material of an object, where glTF has a primitive."""
        meshes: dict[tuple[int, ...], int] = {}
        made: list[schema.Mesh] = []
        for number, parts in self._shown.items():
            described = [self._scene["meshes"][part] for part in parts]
            if parts not in meshes:
                meshes[parts] = len(made)
                primitives = (
                    self._primitive(mesh, number) for mesh in described if mesh["indices"] and mesh["positions"]
                )
                made.append(schema.Mesh(tuple(primitives), described[0]["name"]))
            self._nodes[number].mesh = meshes[parts]
            self._nodes[number].skin = 0 if any(mesh["bones"] for mesh in described) else None
        return tuple(made)

    def _primitive(self, mesh: dict[str, Any], node: int) -> schema.Primitive:
        positions = np.frombuffer(mesh["positions"], np.float32).reshape(-1, 3) * self._metres
        indices = np.frombuffer(mesh["indices"], np.uint32)

        def per_vertex(data: bytes) -> NDArray[np.float32]:
            return np.frombuffer(data, np.float32).reshape(len(positions), -1)

        attributes: dict[str, NDArray[Any]] = {"POSITION": positions}
        if mesh["normals"]:
            attributes["NORMAL"] = per_vertex(mesh["normals"])
        for number, uvs in enumerate(map(per_vertex, mesh["uvs"])):
            attributes[f"TEXCOORD_{number}"] = np.column_stack([uvs[:, 0], 1 - uvs[:, -1 if uvs.shape[1] < 2 else 1]])
        # Beside a texture, vertex colours are mostly masks for some other engine's shader.
        if mesh["colors"] and self._materials[mesh["material"]].base_color_texture is None:
            attributes["COLOR_0"] = decode_srgb(per_vertex(mesh["colors"][0])[:, :3].clip(0, 1))
        if mesh["bones"]:
            attributes["JOINTS_0"], attributes["WEIGHTS_0"] = self._influences(mesh["bones"], len(positions), node)
        return schema.Primitive(
            attributes={name: self._add(values) for name, values in attributes.items()},
            indices=self._add(indices[:, None]),
            material=list(self._materials).index(mesh["material"]),
        )

    def _influences(self, bones: list[Any], count: int, node: int) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
        """Each vertex's four strongest joints. One that has none follows the mesh's own node."""
        slots = [self._joint(self._by_name[name], self._matrix(offset)) for name, offset, _, _ in bones]
        vertices = np.concatenate([np.frombuffer(ids, np.uint32) for _, _, ids, _ in bones])
        strengths = np.concatenate([np.frombuffer(weights, np.float32) for *_, weights in bones])
        order = np.lexsort((-strengths, vertices))
        vertices, owners = vertices[order], np.repeat(slots, [len(ids) // 4 for _, _, ids, _ in bones])[order]
        ranks = np.arange(len(vertices)) - np.searchsorted(vertices, vertices)
        joints, weights, kept = np.zeros((count, 4), np.intp), np.zeros((count, 4), np.float32), ranks < 4
        joints[vertices[kept], ranks[kept]] = owners[kept]
        weights[vertices[kept], ranks[kept]] = strengths[order][kept]
        if (loose := ~(weights[:, 0] > 0)).any():
            joints[loose, 0], weights[loose] = self._joint(node, np.eye(4)), (1, 0, 0, 0)
        return joints, weights

    def _joint(self, node: int, inverse_bind: Doubles) -> int:
        """All meshes share one skin, in which a joint stands once for each matrix that it is bound with."""
        return self._joints.setdefault((node, inverse_bind.T.astype(np.float32).tobytes()), len(self._joints))

    def _animations(self, stem: str) -> tuple[schema.Animation, ...]:
        clips = [clip for clip in self._scene["clips"] if clip[2]]
        # Blender writes "Armature|Run", and Mixamo gives every clip one name.
        short = [stem if name in _NAMELESS_CLIPS else name.rpartition("|")[2] for name, _, _ in clips]
        counts = Counter(short)
        return tuple(
            self._animation(brief if counts[brief] == 1 else name, ticks or 25, channels)
            for brief, (name, ticks, channels) in zip(short, clips, strict=True)
        )

    def _animation(self, name: str, ticks: float, described: list[Any]) -> schema.Animation:
        motions = {node: self._motion(keys, ticks) for node, keys in described}
        channels: list[schema.Channel] = []
        samplers: list[schema.AnimationSampler] = []
        for number, chain in enumerate(self._chains):
            if not any(link.name in motions for link in chain):
                continue
            parts = [motions.get(link.name) or pivots.still(link.matrix) for link in chain]
            node = self._nodes[number]
            if node.matrix is not None:  # glTF animates only a node that has no matrix
                (node.translation, node.rotation, node.scale), node.matrix = decompose(node.matrix), None
            for path, curve in zip(_PATHS, pivots.combine(parts) if parts[1:] else parts[0], strict=True):
                channels.append(schema.Channel(len(samplers), schema.ChannelTarget(path, number)))
                samplers.append(schema.AnimationSampler(self._add(curve.times[:, None]), self._add(curve.values)))
        return schema.Animation(name, tuple(channels), tuple(samplers))

    def _motion(self, keys: list[list[bytes]], ticks: float) -> pivots.Motion:
        curves = []
        for (times, values), (path, width) in zip(keys, _PATHS.items(), strict=True):
            rows = np.frombuffer(values, np.float32).reshape(-1, width).astype(np.float64)
            seconds = np.frombuffer(times, f"f{len(times) // max(len(rows), 1) or 8}") / ticks
            curves.append(pivots.Curve(seconds, rows * self._metres if path == "translation" else rows))
        return curves[0], curves[1], curves[2]
