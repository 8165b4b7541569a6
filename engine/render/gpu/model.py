"""A model as the GPU holds it: its meshes, its materials' values and textures, and its clips baked into poses."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from engine.base.arrays import Floats
from engine.content.assets import Asset
from engine.content.model import Model, TextureUse
from engine.d3d import Address, Texture2D
from engine.render.gpu.bounds import enclose_poses, sphere_around
from engine.render.gpu.flatten import FlatModel, Span, uv_sets
from engine.render.gpu.heap import Arena, Arenas, Loans, SlotHeap
from engine.render.gpu.ownership import Holder
from engine.render.gpu.shader_library import NO_DEFINES, Defines, defines
from engine.render.gpu.simplify import Geometry, finest_cell, simplified, welded_indices
from engine.render.gpu.swatches import Glows, without_base_colors, without_swatches
from engine.render.gpu.textures import sampler, upload_image
from engine.render.quality import Preset

_POSES_A_SECOND = 60
_MOST_BAKED_SLOTS = 1 << 20  # 48 MiB; a model with more to bake gets fewer poses a second
_WORTH_KEEPING = 0.85  # a level of detail must have less than this part of the model's triangles


@dataclass(frozen=True, slots=True, eq=False)
class Look:
    """One of a model's materials, as model_surface.hlsli takes it."""

    defines: Defines
    values: dict[str, Any]
    is_matt: bool
    is_textured: bool


NO_LOOK = Look(NO_DEFINES, {}, is_matt=True, is_textured=False)


class Level(NamedTuple):
    """Where one level of detail lies in its arena."""

    spans: list[Span]
    welded_offset: int
    """From a span's indices to those that serve for depth alone."""


class GpuMesh(Holder):
    def __init__(self, arenas: Arenas, flat: FlatModel, label: str) -> None:
        super().__init__(arenas.device)
        self.is_empty = not flat.spans
        self.palette = flat.palette
        self.defines = defines(INFLUENCES=flat.influences, MORPHS=flat.has_morphs)
        self.turns_inside_out = flat.turns_inside_out
        self.morph_offsets: SlotHeap | None = None
        self.extent = np.zeros(6, np.float32)
        """A sphere around the vertices as they are stored, the largest triangle, and the finest cells to a metre."""
        self.flat = flat
        self._levels: dict[int, Level] = {}
        self._loans = self.own(Loans())
        if self.is_empty:
            return

        self.arena: Arena = arenas.of({semantic: values.shape[1] for semantic, values in flat.attributes.items()})
        self._cell = finest_cell(flat)
        fineness = 1 / self._cell if self._cell else 0
        self.extent[:] = *sphere_around(flat.attributes["POSITION"]), flat.largest_triangle, fineness
        if flat.has_morphs:
            self.morph_offsets = self.own(SlotHeap(self.device, f"{label} morph offsets"))
            self.morph_offsets.add(flat.morph_offsets)
        if flat.influences:
            self._joint_spheres = flat.joint_spheres()

    def level(self, number: int) -> Level:
        """Each is made when it is first needed."""
        if self.is_empty:
            return Level([], 0)
        if number not in self._levels:
            self._levels[number] = self._make_level(number)
        return self._levels[number]

    def extent_in(self, poses: Floats) -> Floats:
        """The extent whose sphere holds the mesh in all of these [..., slots, 3, 4] poses."""
        extent = self.extent.copy()
        enclose_poses(poses.reshape(-1, self.palette.size, 3, 4), self._joint_spheres, extent)
        return extent

    def _make_level(self, number: int) -> Level:
        flat = self.flat
        if not number:
            return self._store(Geometry(flat.attributes, flat.indices, flat.spans))
        coarse = simplified(flat, self._cell * 2 ** (number - 1))
        if not coarse.spans:
            return self.level(number - 1)
        return self._store(coarse) if len(coarse.indices) < _WORTH_KEEPING * len(flat.indices) else self.level(0)

    def _store(self, geometry: Geometry) -> Level:
        base_vertex = self._loans.add(
            self.arena.vertices, np.hstack(list(geometry.attributes.values()), dtype=np.float32)
        )
        # Indices are stored absolute, so that a draw needs no base vertex.
        indices = np.concatenate((geometry.indices, welded_indices(geometry))) + np.uint32(base_vertex)
        first = self._loans.add(self.arena.indices, indices)
        spans = [span._replace(first=first + span.first) for span in geometry.spans]
        return Level(spans, len(geometry.indices))


class BakedClips(Loans):
    """Every clip, sampled at even steps. A member of a crowd then needs one number to say how it stands."""

    def __init__(self, mesh: GpuMesh, heap: SlotHeap) -> None:
        super().__init__()
        palette = mesh.palette
        rig = palette.rig
        most_poses = _MOST_BAKED_SLOTS / max(palette.size, len(rig.names))
        rate = min(_POSES_A_SECOND, most_poses / max(float(rig.durations.sum()), 1e-6))
        steps = np.rint(rig.durations * rate).clip(1).astype(np.intp)
        poses = [palette.slots(rig.rest)[None]] + [
            palette.slots(rig.sample(clip, np.linspace(0, duration, count + 1)))
            for clip, (duration, count) in enumerate(zip(rig.durations, steps, strict=True))
        ]
        every = np.concatenate(poses)
        firsts = self.add(heap, every) + np.cumsum([0, *map(len, poses[:-1])]) * palette.size
        rates, sizes = (0, *(steps / rig.durations.clip(1e-6))), np.full(len(poses), palette.size)
        self.timetable = np.column_stack((firsts, rates, (0, *steps), sizes)).astype(np.float32)
        """For the rest pose and then each clip: its first slot, steps a second, last step, and slots a step."""
        self.extent = mesh.extent_in(every)


class GpuModel(Holder):
    """Each part is made when it is first needed."""

    def __init__(self, arenas: Arenas, asset: Asset[Model], preset: Preset, *, srgb: bool, repaint: bool) -> None:
        """`repaint` lets vertex colours take the place of the materials' own and, on a thrifty preset, of palettes."""
        super().__init__(arenas.device)
        self._arenas = arenas
        self.model = without_base_colors(asset.value) if repaint else asset.value
        self._glows: Glows = {}
        if repaint and preset.thrifty:
            self.model, self._glows = without_swatches(self.model, srgb=srgb)
        self.name = asset.name
        self._preset = preset
        self._srgb = srgb
        self._textures: dict[tuple[int, bool], Texture2D] = {}
        self._looks: dict[int, Look] = {}

    @cached_property
    def still(self) -> GpuMesh:
        return self._mesh(posable=False)

    @cached_property
    def posable(self) -> GpuMesh:
        return self._mesh(posable=True)

    @cached_property
    def baked(self) -> BakedClips:
        return self.own(BakedClips(self.posable, self._arenas.poses))

    def look(self, material: int) -> Look:
        if material not in self._looks:
            self._looks[material] = self._make_look(material)
        return self._looks[material]

    def _mesh(self, *, posable: bool) -> GpuMesh:
        flat = FlatModel(self.model, self.name, posable=posable, glows=self._glows)
        return self.own(GpuMesh(self._arenas, flat, self.name))

    def _make_look(self, material: int) -> Look:
        source = self.model.materials[material]
        maps = {
            "Base": source.base_color_texture,
            "Metal": source.metallic_roughness_texture,
            "Normal": source.normal_texture,
            "Occlusion": source.occlusion_texture,
            "Emissive": source.emissive_texture,
        }
        factors = source.base_color, source.emissive, source.alpha_cutoff, source.metallic, source.roughness
        is_matt = source.metallic < 0.1 and source.roughness >= 0.7 and not (maps["Metal"] or maps["Normal"])
        has_glow = any(primitive.material == material for primitive in self._glows)
        plain = _plain_look(factors, is_matt, has_glow)
        if not any(maps.values()):
            return plain

        transforms = np.zeros((len(maps), 2, 4), np.float32)
        values = plain.values | {"NormalScale": source.normal_scale, "OcclusionStrength": source.occlusion_strength}
        for index, (name, use) in enumerate(maps.items()):
            if use is not None:
                transforms[index, :, :3] = use.transform
                transforms[index, :, 3] = use.uv_set == uv_sets(self.model, material)[1]
                values |= self._map_values(name, use)
        values["MapTransforms"] = transforms.reshape(-1, 4)
        macros = defines(**{f"{name.upper()}_MAP": use is not None for name, use in maps.items()})
        return Look(plain.defines | macros, values, is_matt, is_textured=True)

    def _map_values(self, name: str, use: TextureUse) -> dict[str, Any]:
        key = use.image, self._srgb and name in ("Base", "Emissive")
        if key not in self._textures:
            image, label = self.model.images[use.image], f"{self.name} image {use.image}"
            self._textures[key] = self.own(upload_image(self.device, image, label, srgb=key[1]))
        addresses = Address[use.address_u.upper()], Address[use.address_v.upper()]
        state = sampler(self.device, self._preset, *addresses, smooth=use.smooth, mips=use.mipmaps)
        return {f"{name}Map": self._textures[key], f"{name}Sampler": state}


@lru_cache(maxsize=256)
def _plain_look(factors: tuple[object, ...], is_matt: bool, has_glow: bool) -> Look:
    """Equal materials get the same object, so that their models are drawn together."""
    values = dict(zip(("BaseColor", "Emissive", "AlphaCutoff", "Metallic", "Roughness"), factors, strict=True))
    return Look(defines(VERTEX_GLOW=has_glow), values, is_matt, is_textured=False)
