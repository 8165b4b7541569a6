"""A model as the GPU holds it: its meshes, its materials' values and textures, and its clips baked into poses."""

from __future__ import annotations

from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from engine.content.assets import Asset
from engine.content.model import Model, ModelMaterial, TextureUse
from engine.d3d import Address, Device, Texture2D
from engine.render.arrays import Floats, Ints
from engine.render.gpu.flatten import FlatModel, Span, uv_sets
from engine.render.gpu.objects import Owner, elements
from engine.render.gpu.shader_library import Defines, defines
from engine.render.gpu.swatches import without_swatches
from engine.render.gpu.textures import SlotTable, sampler, upload_image
from engine.render.quality import Preset

INSTANCE_WIDTHS = {"WORLD0": 4, "WORLD1": 4, "WORLD2": 4, "TINT": 4, "STATE": 2}

_POSES_A_SECOND = 60
_MOST_BAKED_SLOTS = 1 << 20  # 48 MiB; a model with more to bake gets fewer poses a second


class Look(NamedTuple):
    """One of a model's materials, as model_surface.hlsli takes it."""

    source: ModelMaterial
    defines: Defines
    values: dict[str, Any]
    is_matt: bool
    is_textured: bool


class GpuMesh(Owner):
    def __init__(self, device: Device, flat: FlatModel, label: str) -> None:
        super().__init__(device)
        self.spans: list[Span] = flat.spans
        self.palette = flat.palette
        self.defines = defines(INFLUENCES=flat.influences, MORPHS=flat.has_morphs)
        self.largest_triangle = flat.largest_triangle
        self.turns_inside_out = flat.turns_inside_out
        self.welded_offset = len(flat.indices)
        """From a span's indices to those that serve for depth alone."""
        self.morph_offsets = self.own(SlotTable(device, f"{label} morph offsets"))
        self.sphere = np.zeros(4, np.float32)
        """Around the vertices as they are stored: a centre and a radius."""
        if not flat.spans:
            return

        widths = {semantic: values.shape[1] for semantic, values in flat.attributes.items()}
        layout = elements(widths) + elements(INSTANCE_WIDTHS, per_instance=True)
        vertices = np.hstack(list(flat.attributes.values()), dtype=np.float32)
        indices = np.concatenate((flat.indices, flat.welded_indices()))
        self.layout = self.own(device.create_input_layout(layout, label))
        self.vertices = self.own(device.create_vertex_buffer(vertices, f"{label} vertices"))
        self.indices = self.own(device.create_index_buffer(indices, f"{label} indices"))
        if flat.has_morphs:
            self.morph_offsets.write(flat.morph_offsets)

        self.sphere = _sphere_around(flat.attributes["POSITION"], np.zeros(len(vertices), np.float32))
        if flat.influences:
            spheres = flat.joint_spheres()
            self._moving = np.flatnonzero(spheres[:, 3] >= 0)
            self._joint_radii = spheres[self._moving, 3]
            spheres[:, 3] = 1
            self._joint_centres = spheres[self._moving, :, None]

    def sphere_around(self, poses: Floats) -> Floats:
        """Return a centre and a radius that hold the mesh in all of these [n, slots, 3, 4] poses."""
        matrices = poses[:, self._moving]
        stretch = np.sqrt(np.square(matrices[..., :3]).sum(axis=-2).max(axis=-1))
        return _sphere_around((matrices @ self._joint_centres).reshape(-1, 3), (stretch * self._joint_radii).ravel())


class BakedClips(Owner):
    """Every clip, sampled at even steps. A member of a crowd then needs one number to say how it stands."""

    def __init__(self, mesh: GpuMesh, label: str) -> None:
        super().__init__(mesh.device)
        palette = mesh.palette
        rig = palette.rig
        most_poses = _MOST_BAKED_SLOTS / max(palette.size, len(rig.names))
        rate = min(_POSES_A_SECOND, most_poses / max(float(rig.durations.sum()), 1e-6))
        steps = np.rint(rig.durations * rate).clip(1).astype(np.intp)
        poses = [
            palette.slots(rig.sample(clip, np.linspace(0, duration, count + 1)))
            for clip, (duration, count) in enumerate(zip(rig.durations, steps, strict=True))
        ]
        poses.append(palette.slots(rig.rest)[None])  # last, where the index -1 finds it

        self._label = label
        self._size = palette.size
        self._steps = np.append(steps, 0).astype(np.float32)
        self._rates = np.append(steps / rig.durations.clip(1e-6), 0).astype(np.float32)
        self._firsts = np.cumsum([0, *map(len, poses[:-1])]).astype(np.float32)
        every = np.concatenate(poses)
        self.sphere = mesh.sphere_around(every)
        self.table = self.own(SlotTable(mesh.device, f"{label} baked clips"))
        self.table.write(every)

    def first_slots(self, clips: Ints, times: Floats) -> Floats:
        count = len(self._steps) - 1
        if clips.min() < -1 or clips.max() >= count:
            raise ValueError(f"{self._label} has {count} clips, so `clips` must lie from -1 to {count - 1}")
        steps = np.minimum(np.maximum(np.rint(times * self._rates[clips]), 0), self._steps[clips])
        slots: Floats = (self._firsts[clips] + steps) * self._size
        return slots


class GpuModel(Owner):
    """Each part is made when it is first needed."""

    def __init__(self, device: Device, asset: Asset[Model], preset: Preset, *, srgb: bool, simplify: bool) -> None:
        """`simplify` lets vertex colours take the place of palettes."""
        super().__init__(device)
        self.model, self._glows = without_swatches(asset.value, srgb=srgb) if simplify else (asset.value, {})
        self._name = asset.name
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
        return self.own(BakedClips(self.posable, self._name))

    def look(self, material: int) -> Look:
        if material not in self._looks:
            self._looks[material] = self._make_look(material)
        return self._looks[material]

    def _mesh(self, *, posable: bool) -> GpuMesh:
        flat = FlatModel(self.model, self._name, posable=posable, glows=self._glows)
        return self.own(GpuMesh(self.device, flat, self._name))

    def _make_look(self, material: int) -> Look:
        source = self.model.materials[material]
        maps = {
            "Base": source.base_color_texture,
            "Metal": source.metallic_roughness_texture,
            "Normal": source.normal_texture,
            "Occlusion": source.occlusion_texture,
            "Emissive": source.emissive_texture,
        }
        transforms = np.zeros((len(maps), 2, 4), np.float32)
        values = _factors(source.base_color, source.emissive, source.alpha_cutoff, source.metallic, source.roughness)
        for index, (name, use) in enumerate(maps.items()):
            if use is not None:
                transforms[index, :, :3] = use.transform
                transforms[index, :, 3] = use.uv_set == uv_sets(self.model, material)[1]
                values = values | self._map_values(name, use)
        if any(maps.values()):
            values["MapTransforms"] = transforms.reshape(-1, 4)
            values["NormalScale"], values["OcclusionStrength"] = source.normal_scale, source.occlusion_strength
        macros = defines(**{f"{name.upper()}_MAP": use is not None for name, use in maps.items()})
        has_glow = any(primitive.material == material for primitive in self._glows)
        is_matt = source.metallic < 0.1 and source.roughness >= 0.7 and not (maps["Metal"] or maps["Normal"])
        return Look(source, macros | defines(VERTEX_GLOW=has_glow), values, is_matt, any(maps.values()))

    def _map_values(self, name: str, use: TextureUse) -> dict[str, Any]:
        key = use.image, self._srgb and name in ("Base", "Emissive")
        if key not in self._textures:
            image, label = self.model.images[use.image], f"{self._name} image {use.image}"
            self._textures[key] = self.own(upload_image(self.device, image, label, srgb=key[1]))
        addresses = Address[use.address_u.upper()], Address[use.address_v.upper()]
        state = sampler(self.device, self._preset, *addresses, smooth=use.smooth, mips=use.mipmaps)
        return {f"{name}Map": self._textures[key], f"{name}Sampler": state}


@lru_cache(maxsize=256)
def _factors(*factors: object) -> dict[str, Any]:
    """Equal materials get the same object, so that going from one to the next sets nothing."""
    return dict(zip(("BaseColor", "Emissive", "AlphaCutoff", "Metallic", "Roughness"), factors, strict=True))


def _sphere_around(centres: Floats, radii: Floats) -> Floats:
    middle = (centres.min(axis=0) + centres.max(axis=0)) / 2
    radius = (np.sqrt(np.square(centres - middle).sum(axis=1)) + radii).max()
    return np.array((*middle, radius), np.float32)
