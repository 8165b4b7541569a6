"""A model's material as model_surface.hlsli takes it: macros, constants, textures and samplers."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from msgspec import Struct

from engine.content.model import MaterialExtras, ModelMaterial, TextureUse
from engine.d3d import SamplerState, Texture2D
from engine.render.gpu.macros import NO_DEFINES, Defines, defines
from engine.render.material import Material

COLOR_MAPS = "Base", "Emissive", "sheen_color", "specular_color"
"""The maps that hold sRGB colours. The others hold numbers."""
OVERRIDDEN = TextureUse(-1)
"""A sentinel for a map that the model lacks and a game's material supplies."""
EXTRA_CONSTANTS = {
    "Ior": "SPECULAR",
    "Specular": "SPECULAR",
    "SpecularColor": "SPECULAR",
    "Transmission": "TRANSMISSION",
    "Clearcoat": "CLEARCOAT",
    "SheenColor": "SHEEN",
}
"""The constants by which a game's material turns an extension on, each with its macro."""

_MAX_EXTRA_MAPS = 4  # with the rest, they fill the 16 texture units of OpenGL 3.3
_SPECULAR = defines(SPECULAR=True)

# What a map's factors become if the model had no such map, since theirs would usually hide it.
_NEUTRAL_FACTORS: dict[str, dict[str, Any]] = {
    "Emissive": {"Emissive": (1.0, 1.0, 1.0)},
    "Metal": {"Metallic": 1.0, "Roughness": 1.0},
}


class GpuMaterial(Struct, frozen=True, eq=False):
    defines: Defines
    values: dict[str, Any]
    is_matt: bool
    is_textured: bool


NO_MATERIAL = GpuMaterial(NO_DEFINES, {}, is_matt=True, is_textured=False)


def alpha_cutoff(source: ModelMaterial, override: Material) -> float | None:
    """The alpha test's threshold; 0 if the material blends, and `None` if it ignores alpha."""
    mode = override.alpha or source.alpha_mode
    if mode != "mask":
        return None if mode == "opaque" else 0.0
    # A game that animates its cutoff must not get new mips on every frame.
    return 0.0 if "AlphaCutoff" in override.constants else source.alpha_cutoff


def make_material(
    source: ModelMaterial,
    given: frozenset[str],
    node_scale: float,
    second_uv_set: int,
    has_emissive: bool,
    texture: Callable[[str, TextureUse], tuple[Texture2D | None, SamplerState]],
) -> GpuMaterial:
    """`given` holds the names that a game's material sets. `node_scale` turns the mesh's lengths into the model's."""
    own = {
        "Base": source.base_color_texture,
        "Metal": source.metallic_roughness_texture,
        "Normal": source.normal_texture,
        "Occlusion": source.occlusion_texture,
        "Emissive": source.emissive_texture,
    }
    maps = {name: use or (OVERRIDDEN if f"{name}Map" in given else None) for name, use in own.items()}
    factors = source.base_color, source.emissive, source.alpha_cutoff, source.metallic, source.roughness
    is_matt = source.metallic < 0.1 and source.roughness >= 0.7 and not (maps["Metal"] or maps["Normal"])
    plain = _untextured_material(factors, is_matt, has_emissive)
    if source.extras or not given.isdisjoint(EXTRA_CONSTANTS):
        macros, values = _extras(source.extras or MaterialExtras(), given, node_scale, second_uv_set, texture)
        # Blender writes a specular factor for most materials, which is no reason to light a matt one by pixel.
        plain = GpuMaterial(plain.defines | macros, plain.values | values, is_matt and macros <= _SPECULAR, False)
    if not any(maps.values()):
        return plain

    transforms = np.zeros((len(maps), 2, 4), np.float32)
    values = plain.values | {"NormalScale": source.normal_scale, "OcclusionStrength": source.occlusion_strength}
    for index, (name, use) in enumerate(maps.items()):
        if use is not None:
            transforms[index, :, :3] = use.transform
            transforms[index, :, 3] = use.uv_set == second_uv_set
            values[f"{name}Map"], values[f"{name}Sampler"] = texture(name, use)
        if use is OVERRIDDEN:
            values |= _NEUTRAL_FACTORS.get(name, {})
    values["MapTransforms"] = transforms.reshape(-1, 4)
    macros = defines(**{f"{name.upper()}_MAP": use is not None for name, use in maps.items()})
    macros |= defines(DERIVED_TANGENTS=maps["Normal"] is OVERRIDDEN)
    return GpuMaterial(plain.defines | macros, values, plain.is_matt, is_textured=True)


def _extras(
    extras: MaterialExtras,
    given: frozenset[str],
    node_scale: float,
    second_uv_set: int,
    texture: Callable[[str, TextureUse], tuple[Texture2D | None, SamplerState]],
) -> tuple[Defines, dict[str, Any]]:
    is_usual = (extras.ior, extras.specular, extras.specular_color) == (1.5, 1, (1, 1, 1))
    macros = defines(
        SPECULAR=not is_usual or bool(extras.specular_texture or extras.specular_color_texture),
        TRANSMISSION=extras.transmission > 0,
        CLEARCOAT=extras.clearcoat > 0,
        SHEEN=max(extras.sheen_color) > 0,
    )
    macros |= defines(**{macro: True for name, macro in EXTRA_CONSTANTS.items() if name in given})
    values: dict[str, Any] = {
        "Ior": extras.ior,
        "Specular": extras.specular,
        "SpecularColor": extras.specular_color,
        "Transmission": extras.transmission,
        "Thickness": extras.thickness * node_scale,
        "Absorption": extras.absorption,
        "Clearcoat": extras.clearcoat,
        "ClearcoatRoughness": extras.clearcoat_roughness,
        "SheenColor": extras.sheen_color,
        "SheenRoughness": extras.sheen_roughness,
    }
    slots: dict[tuple[TextureUse, bool], int] = {}  # factors are often packed into one texture
    transforms, chosen = np.zeros((_MAX_EXTRA_MAPS, 2, 4), np.float32), []
    for name, use in extras.textures.items():
        if use and (key := (use, name in COLOR_MAPS)) not in slots and len(slots) < _MAX_EXTRA_MAPS:
            slot = slots[key] = len(slots)
            transforms[slot, :, :3], transforms[slot, :, 3] = use.transform, use.uv_set == second_uv_set
            values[f"_ExtraMap{slot}"], values[f"_ExtraSampler{slot}"] = texture(name, use)
        chosen.append(slots.get((use, name in COLOR_MAPS), _MAX_EXTRA_MAPS) if use else _MAX_EXTRA_MAPS)
    values |= {"_ExtraTransforms": transforms.reshape(-1, 4), "_ExtraSlots": np.array(chosen, np.int32).reshape(2, 4)}
    return (macros | defines(EXTRA_MAPS=len(slots)), values) if macros else (NO_DEFINES, {})


@lru_cache(maxsize=256)
def _untextured_material(factors: tuple[object, ...], is_matt: bool, has_emissive: bool) -> GpuMaterial:
    """Equal materials get the same object, so that their models are drawn together."""
    values = dict(zip(("BaseColor", "Emissive", "AlphaCutoff", "Metallic", "Roughness"), factors, strict=True))
    return GpuMaterial(defines(VERTEX_EMISSIVE=has_emissive), values, is_matt, is_textured=False)
