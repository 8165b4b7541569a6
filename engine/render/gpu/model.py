"""A model's device resources: its meshes and their LODs, its materials, and its baked animation."""

from __future__ import annotations

from concurrent.futures import Future
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.base.arrays import Floats
from engine.content.assets import Asset
from engine.content.model import Model, TextureUse
from engine.d3d import Address, SamplerState, Texture2D
from engine.render.gpu.bounds import enclose_poses, sphere_around
from engine.render.gpu.flatten import FlatModel, Submesh, uv_sets
from engine.render.gpu.heap import Allocations, GeometryPool, GeometryPools, TextureHeap
from engine.render.gpu.lod_builder import SimplifiedMesh
from engine.render.gpu.macros import defines
from engine.render.gpu.materials import COLOR_MAPS, OVERRIDDEN, GpuMaterial, alpha_cutoff, make_material
from engine.render.gpu.ownership import ResourceOwner
from engine.render.gpu.simplify import Geometry, finest_cell, welded_indices
from engine.render.gpu.textures import sampler
from engine.render.gpu.vertex_colors import VertexColors, bake_base_colors, bake_palette_textures
from engine.render.material import Material
from engine.render.quality import Preset
from engine.world.animation import Rig

_POSES_PER_SECOND = 60
_MAX_BAKED_SLOTS = 1 << 20  # 48 MiB; a model with more to bake gets fewer poses a second
_MAX_LOD_FRACTION = 0.85  # a LOD must have less than this fraction of the model's triangles


class Lod(NamedTuple):
    """Where one level of detail lies in its geometry pool."""

    submeshes: list[Submesh]
    welded_offset: int
    """The offset from a submesh's indices to their welded copy, for depth-only passes."""


class GpuMesh(ResourceOwner):
    def __init__(self, pools: GeometryPools, flat: FlatModel, label: str) -> None:
        super().__init__(pools.device)
        self.is_empty = not flat.submeshes
        self.palette = flat.palette
        self.defines = defines(INFLUENCES=flat.influences, MORPHS=flat.has_morphs)
        self.is_mirrored_by_clip = flat.is_mirrored_by_clip
        self.morph_offsets: TextureHeap | None = None
        self.bounds = np.zeros(6, np.float32)
        """The bounding sphere, the size of the largest triangle, and the reciprocal of LOD 1's cell size."""
        self.flat = flat
        self._lods: dict[int, Lod] = {}
        self._builder, self._building = pools.lods, dict[int, Future[SimplifiedMesh]]()
        self._allocations = self.own(Allocations())
        if self.is_empty:
            return

        self.pool: GeometryPool = pools.of({semantic: values.shape[1] for semantic, values in flat.attributes.items()})
        self._cell = finest_cell(flat)
        inverse_cell = 1 / self._cell if self._cell else 0
        self.bounds[:] = *sphere_around(flat.attributes["POSITION"]), flat.largest_triangle, inverse_cell
        if flat.has_morphs:
            self.morph_offsets = self.own(TextureHeap(self.device, f"{label} morph offsets"))
            self.morph_offsets.add(flat.morph_offsets)
        if flat.influences:
            self._joint_spheres = flat.joint_spheres()

    def lod(self, number: int) -> Lod:
        """LODs are built on first use. While one is being built in the background, the next finer one stands in."""
        if self.is_empty:
            return Lod([], 0)
        if number not in self._lods:
            if not number:
                whole = Geometry(self.flat.attributes, self.flat.indices, self.flat.submeshes)
                self._lods[0] = self._store(whole, welded_indices(whole))
                return self._lods[0]
            if number not in self._building:
                self._building[number] = self._builder.build(self.flat, self._cell * 2 ** (number - 1))
            if not self._building[number].done():
                return self.lod(max((finer for finer in self._lods if finer < number), default=0))
            self._lods[number] = self._store_if_smaller(number, *self._building.pop(number).result())
        return self._lods[number]

    def bounds_in(self, poses: Floats) -> Floats:
        """The bounds that enclose the mesh in all of these [..., slots, 3, 4] poses."""
        bounds = self.bounds.copy()
        poses, spheres = poses.reshape(-1, self.palette.size, 3, 4), self._joint_spheres
        if self.flat.has_morphs and (weight := np.abs(poses[:, self.palette.matrix_count :, 0, 0]).max()) > 1:
            spheres = spheres.copy()
            spheres[spheres[:, 3] >= 0, 3] += (weight - 1) * self.flat.morph_reach
        enclose_poses(poses, spheres, bounds)
        return bounds

    def _store_if_smaller(self, number: int, coarse: Geometry, welded: NDArray[np.uint32]) -> Lod:
        if not coarse.submeshes:
            return self.lod(number - 1)
        is_worthwhile = len(coarse.indices) < _MAX_LOD_FRACTION * len(self.flat.indices)
        return self._store(coarse, welded) if is_worthwhile else self.lod(0)

    def _store(self, geometry: Geometry, welded: NDArray[np.uint32]) -> Lod:
        base_vertex = self._allocations.add(
            self.pool.vertices, np.hstack(list(geometry.attributes.values()), dtype=np.float32)
        )
        # Indices are stored absolute, so that a draw needs no base vertex.
        indices = np.concatenate((geometry.indices, welded)) + np.uint32(base_vertex)
        first = self._allocations.add(self.pool.indices, indices)
        submeshes = [submesh._replace(first=first + submesh.first) for submesh in geometry.submeshes]
        return Lod(submeshes, len(geometry.indices))


class BakedClips(Allocations):
    """Every clip, sampled at a fixed rate into the pose texture. An instance's pose is then one offset."""

    def __init__(self, mesh: GpuMesh, heap: TextureHeap) -> None:
        super().__init__()
        palette = mesh.palette
        rig = palette.rig
        most_poses = _MAX_BAKED_SLOTS / max(palette.size, len(rig.names))
        rate = min(_POSES_PER_SECOND, most_poses / max(float(rig.durations.sum()), 1e-6))
        steps = np.rint(rig.durations * rate).clip(1).astype(np.intp)
        poses = [palette.slots(rig.rest)[None]] + [
            palette.slots(rig.sample(clip, np.linspace(0, duration, count + 1)))
            for clip, (duration, count) in enumerate(zip(rig.durations, steps, strict=True))
        ]
        every = np.concatenate(poses)
        firsts = self.add(heap, every) + np.cumsum([0, *map(len, poses[:-1])]) * palette.size
        rates, sizes = (0, *(steps / rig.durations.clip(1e-6))), np.full(len(poses), palette.size)
        self.clip_table = np.column_stack((firsts, rates, (0, *steps), sizes)).astype(np.float32)
        """For the rest pose and then each clip: its first slot, steps a second, last step, and slots a step."""
        self.bounds = mesh.bounds_in(every)


class GpuModel(ResourceOwner):
    """Meshes, materials and baked clips are built on first use."""

    def __init__(
        self, pools: GeometryPools, asset: Asset[Model], preset: Preset, *, srgb: bool, bake_colors: bool
    ) -> None:
        """`bake_colors` moves base colours, and with vertex lighting palette textures, into vertex colours."""
        super().__init__(pools.device)
        self._pools = pools
        self.model = bake_base_colors(asset.value) if bake_colors else asset.value
        self._emissive: VertexColors = {}
        if bake_colors and preset.vertex_lighting:
            self.model, self._emissive = bake_palette_textures(self.model, srgb=srgb)
        self.name = asset.name
        self._preset = preset
        self._srgb = srgb
        self._materials: dict[object, GpuMaterial] = {}

    @cached_property
    def static(self) -> GpuMesh:
        return self._mesh(posable=False)

    @cached_property
    def posable(self) -> GpuMesh:
        return self._mesh(posable=True)

    @cached_property
    def baked(self) -> BakedClips:
        return self.own(BakedClips(self.posable, self._pools.poses))

    def material(self, number: int, override: Material) -> GpuMaterial:
        """One of the model's materials, with room for the maps that a game's material adds."""
        source = self.model.materials[number]
        # A game's own shader may have constants of the same names as the extensions'.
        given = override.maps if override.shader else frozenset(override.names)
        key = number, given, alpha_cutoff(source, override)
        if key not in self._materials:
            has_emissive = any(primitive.material == number for primitive in self._emissive)
            second_uv_set = uv_sets(self.model, number)[1]
            texture = partial(self._texture, cutoff=key[2])
            self._materials[key] = make_material(
                source, given, self._node_scale(number) if source.extras else 1.0, second_uv_set, has_emissive, texture
            )
        return self._materials[key]

    def _node_scale(self, material: int) -> float:
        """That of the first node which shows a material, at rest."""
        rig, meshes = Rig.of(self.model), self.model.meshes
        for node, matrix in zip(self.model.nodes, rig.matrices(rig.rest), strict=True):
            if node.mesh is not None and any(each.material == material for each in meshes[node.mesh].primitives):
                return float(np.cbrt(abs(np.linalg.det(matrix[:3, :3]))))
        return 1.0

    def _mesh(self, *, posable: bool) -> GpuMesh:
        flat = FlatModel(self.model, self.name, posable=posable, emissive=self._emissive)
        return self.own(GpuMesh(self._pools, flat, self.name))

    def _texture(self, name: str, use: TextureUse, cutoff: float | None) -> tuple[Texture2D | None, SamplerState]:
        addresses = Address[use.address_u.upper()], Address[use.address_v.upper()]
        state = sampler(self.device, self._preset, *addresses, smooth=use.smooth, mips=use.mipmaps)
        if use is OVERRIDDEN:
            return None, state
        image, label = self.model.images[use.image], f"{self.name} image {use.image}"
        srgb, cutoff = self._srgb and name in COLOR_MAPS, cutoff if name == "Base" else None
        return self._pools.textures.acquire(self, image, label, srgb=srgb, cutoff=cutoff), state
