"""Meshes: vertex attributes, topologies and morph targets."""

from dataclasses import replace
from itertools import count, takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.base.arrays import Floats, unit
from engine.base.limits import MODEL_BYTES
from engine.content import geometry
from engine.content.gltf import schema
from engine.content.gltf.accessors import Accessors
from engine.content.gltf.budget import GENERATED_BYTES
from engine.content.gltf.compression import decode_draco
from engine.content.gltf.document import Document
from engine.content.model import Mesh, ModelMaterial, MorphTarget, Primitive, TextureUse, Topology
from engine.content.tangents import mikktspace

_MIRROR = np.array([-1, 1, 1], np.float32)
_MIRROR_TANGENT = np.array([-1, 1, 1, -1], np.float32)  # a mirror turns cross products round, so w must undo that


def read_meshes(document: Document, accessors: Accessors, materials: tuple[ModelMaterial, ...]) -> tuple[Mesh, ...]:
    meshes = []
    for i, mesh in enumerate(document.gltf.meshes):
        target_count = max((len(primitive.targets) for primitive in mesh.primitives), default=0)
        primitives = [
            _PrimitiveReader(document, accessors, primitive, f"meshes[{i}].primitives[{j}]").read(
                materials, target_count
            )
            for j, primitive in enumerate(mesh.primitives)
            if "POSITION" in primitive.attributes  # the specification asks to skip the others
        ]
        meshes.append(Mesh(mesh.name, tuple(primitive for primitive in primitives if len(primitive.indices))))
    return tuple(meshes)


class _PrimitiveReader:
    def __init__(self, document: Document, accessors: Accessors, primitive: schema.Primitive, place: str) -> None:
        self._document = document
        self._accessors = accessors
        self._primitive = primitive
        self._place = place
        decoded = {} if primitive.extensions.draco is None else decode_draco(document, primitive, place)
        self._decoded_indices = decoded.pop("indices", None)
        for name in decoded.keys() & primitive.attributes.keys():
            accessors.substitute(primitive.attributes[name], decoded[name], f"{place}.{name}")
        self._positions = accessors.floats(primitive.attributes["POSITION"], f"{place}.POSITION", "VEC3") * _MIRROR

    def read(self, materials: tuple[ModelMaterial, ...], target_count: int) -> Primitive:
        slot = self._primitive.material
        if slot is None:
            slot = len(materials) - 1
        else:
            self._document.pick(self._document.gltf.materials, slot, f"{self._place}.material")
        variants = self._variant_materials()
        candidates = [materials[each] for each in dict.fromkeys([slot, *variants.values()])]
        normal_map = next((each.normal_texture for each in candidates if each.normal_texture), None)
        mode = self._primitive.mode if self._decoded_indices is None else schema.TRIANGLES
        topology, indices = _as_list(mode, self._indices())
        joints, weights = self._influences()
        normals = self._attribute("NORMAL", "VEC3")
        lacks_tangents = normal_map is not None and "TANGENT" not in self._primitive.attributes
        if normals is not None and (lacks_tangents or not _has_no_zero_rows(normals)):
            # Only now does it show whether normals must be generated.
            self._document.budget.spend(len(indices) * GENERATED_BYTES, MODEL_BYTES)
        primitive = Primitive(
            positions=self._positions,
            normals=self._zeros(3) if normals is None else unit(normals * _MIRROR, 0),
            indices=indices,
            material=slot,
            topology=topology,
            uvs=self._uvs(candidates),
            colors=self._colors(),
            joints=joints,
            weights=weights,
            targets=tuple(self._target(number) for number in range(target_count)),
            variant_materials=variants,
        )
        if normals is None and topology == "triangles":
            primitive = _flat_shaded(primitive)
        elif not _has_no_zero_rows(primitive.normals):
            made = geometry.vertex_normals(primitive.positions, _triangles(primitive))
            primitive = replace(primitive, normals=unit(primitive.normals, made))
        # Tangents mean nothing without the normals that they were made for.
        stored = None if normals is None else self._attribute("TANGENT", "VEC4")
        if stored is not None:
            mirrored = stored * _MIRROR_TANGENT
            directions = unit(mirrored[:, :3], geometry.any_tangents(primitive.normals))
            return replace(
                primitive, tangents=np.column_stack([directions, np.copysign(np.float32(1), mirrored[:, 3])])
            )
        return primitive if normal_map is None else _with_tangents(primitive, normal_map)

    def _variant_materials(self) -> dict[int, int]:
        mappings = self._primitive.extensions.variants.mappings
        for mapping in mappings:
            self._document.pick(self._document.gltf.materials, mapping.material, f"{self._place}.mappings")
        return {variant: mapping.material for mapping in mappings for variant in mapping.variants}

    def _attribute(self, name: str, *types: str, target: int | None = None) -> Floats | None:
        named = self._primitive.attributes if target is None else self._primitive.targets[target]
        if name not in named:
            return None
        place = f"{self._place}.{name}" if target is None else f"{self._place}.targets[{target}].{name}"
        values = self._accessors.floats(named[name], place, *types, sanitize=True)
        self._require_one_each(len(values), place)
        return values

    def _require_one_each(self, length: int, place: str) -> None:
        if length != len(self._positions):
            self._document.fail(place, f"has {length:,} elements for {len(self._positions):,} vertices")

    def _zeros(self, width: int) -> Floats:
        return np.zeros((len(self._positions), width), np.float32)

    def _set_count(self, kind: str) -> int:
        return len(list(takewhile(lambda n: f"{kind}_{n}" in self._primitive.attributes, count())))

    def _indices(self) -> NDArray[np.uint32]:
        vertex_count, place = len(self._positions), f"{self._place}.indices"
        if self._decoded_indices is not None:
            indices = self._decoded_indices[:, 0]
        elif self._primitive.indices is None:
            indices = np.arange(vertex_count, dtype=np.uint32)
        else:
            indices = self._accessors.integers(self._primitive.indices, place, "SCALAR")[:, 0]
        if (indices >= vertex_count).any():
            self._document.fail(place, f"names vertex {indices.max():,}, but there are only {vertex_count:,}")
        return indices

    def _uvs(self, materials: list[ModelMaterial]) -> tuple[Floats, ...]:
        needed = max((texture.uv_set + 1 for material in materials for texture in material.textures), default=0)
        sets = (self._attribute(f"TEXCOORD_{n}", "VEC2") for n in range(max(needed, self._set_count("TEXCOORD"))))
        return tuple(self._zeros(2) if uvs is None else uvs for uvs in sets)

    def _colors(self) -> Floats | None:
        colors = self._attribute("COLOR_0", "VEC3", "VEC4")
        return None if colors is None else np.pad(colors, ((0, 0), (0, 4 - colors.shape[1])), constant_values=1)

    def _influences(self) -> tuple[NDArray[np.uint16], Floats] | tuple[None, None]:
        """Keep the four strongest joints of each vertex."""
        joint_sets, weight_sets = [], []
        for n in range(self._set_count("JOINTS")):
            place = f"{self._place}.JOINTS_{n}"
            joint_sets.append(self._accessors.integers(self._primitive.attributes[f"JOINTS_{n}"], place, "VEC4"))
            self._require_one_each(len(joint_sets[-1]), place)
            if (weight_set := self._attribute(f"WEIGHTS_{n}", "VEC4")) is None:
                self._document.fail(place, f"has no WEIGHTS_{n} beside it")
            weight_sets.append(weight_set.clip(min=0))
        if not joint_sets:
            return None, None
        joints, weights = np.hstack(joint_sets), np.hstack(weight_sets)
        if len(joint_sets) > 1:
            strongest = np.argsort(-weights, axis=1, kind="stable")[:, :4]
            joints, weights = np.take_along_axis(joints, strongest, 1), np.take_along_axis(weights, strongest, 1)
        weights[~weights.any(axis=1), 0] = 1  # a vertex with no weight would collapse to the origin
        joints[weights == 0] = 0  # exporters leave any number there
        return joints.clip(max=0xFFFF).astype(np.uint16), weights / weights.sum(axis=1, keepdims=True)

    def _target(self, number: int) -> MorphTarget:
        if number >= len(self._primitive.targets):
            return MorphTarget(self._zeros(3))
        offsets = (self._attribute(name, "VEC3", target=number) for name in ("POSITION", "NORMAL", "TANGENT"))
        positions, normals, tangents = (None if offset is None else offset * _MIRROR for offset in offsets)
        return MorphTarget(self._zeros(3) if positions is None else positions, normals, tangents)


def _has_no_zero_rows(vectors: Floats) -> bool:
    return bool((np.abs(vectors) @ np.ones(3, np.float32)).all())  # several times quicker than any(axis=1)


def _flat_shaded(primitive: Primitive) -> Primitive:
    """Give each triangle vertices of its own, as glTF asks when there are no normals."""
    flat = _with_vertices(primitive, primitive.indices, np.arange(len(primitive.indices), dtype=np.uint32))
    triangles = _triangles(flat)
    normals = geometry.vertex_normals(flat.positions, triangles)
    targets = (
        MorphTarget(each.positions, geometry.vertex_normals(flat.positions + each.positions, triangles) - normals)
        for each in flat.targets
    )
    return replace(flat, normals=normals, targets=tuple(targets))


def _with_tangents(primitive: Primitive, normal_map: TextureUse) -> Primitive:
    if not primitive.triangle_count:
        any_way = geometry.any_tangents(primitive.normals)
        return replace(primitive, tangents=np.pad(any_way, ((0, 0), (0, 1)), constant_values=1))
    uvs = primitive.uvs[normal_map.uv_set] @ np.array(normal_map.transform, np.float32)[:, :2].T
    tangents, sources, indices = mikktspace(primitive.positions, primitive.normals, uvs, _triangles(primitive))
    return replace(_with_vertices(primitive, sources, indices), tangents=tangents)


def _with_vertices(primitive: Primitive, rows: NDArray[np.integer], indices: NDArray[np.uint32]) -> Primitive:
    """Rebuild every vertex attribute from these rows of the old one."""

    def taken(attributes: Any) -> dict[str, Any]:
        arrays = {name: value for name, value in vars(attributes).items() if isinstance(value, np.ndarray)}
        return {name: array[rows] for name, array in arrays.items() if name != "indices"}

    targets = tuple(replace(target, **taken(target)) for target in primitive.targets)
    uvs = tuple(each[rows] for each in primitive.uvs)
    return replace(primitive, indices=indices, uvs=uvs, targets=targets, **taken(primitive))


def _triangles(primitive: Primitive) -> NDArray[np.uint32]:
    return primitive.indices[: primitive.triangle_count * 3].reshape(-1, 3)


def _as_list(mode: int, indices: NDArray[np.uint32]) -> tuple[Topology, NDArray[np.uint32]]:
    """Convert strips, fans and loops to lists, and turn glTF's anticlockwise triangles clockwise."""
    if mode == schema.POINTS:
        return "points", indices
    if mode == schema.LINES:
        return "lines", indices[: len(indices) // 2 * 2]
    if mode in (schema.LINE_LOOP, schema.LINE_STRIP):
        path = np.append(indices, indices[:1]) if mode == schema.LINE_LOOP else indices
        return "lines", np.column_stack([path[:-1], path[1:]]).ravel()
    if mode == schema.TRIANGLES:
        triangles = indices[: len(indices) // 3 * 3].reshape(-1, 3)
    else:
        triangles = np.column_stack([indices[:-2], indices[1:-1], indices[2:]])
        if mode == schema.TRIANGLE_FAN:
            triangles[:, 0] = indices[:1]
        else:
            triangles[1::2] = triangles[1::2][:, [0, 2, 1]]
    return "triangles", triangles[:, [0, 2, 1]].ravel()
