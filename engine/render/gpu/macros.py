"""The macros that select a stock shader's variant. The library refuses any other, and the tests compile from this."""

from typing import TypeAlias

from engine.render.quality import PRESETS

Defines: TypeAlias = frozenset[tuple[str, str]]
Group: TypeAlias = list[Defines]
"""Alternatives, of which a variant has one."""

NO_DEFINES: Defines = frozenset()


def defines(**macros: int) -> Defines:
    """A set of macros. Those that are 0 are left out, which is the same to the preprocessor."""
    return frozenset((name, str(int(value))) for name, value in macros.items() if value)


def _one_of(*names: str) -> Group:
    return [NO_DEFINES, *(defines(**{name: 1}) for name in names)]


def _flags(*names: str) -> list[Group]:
    return [_one_of(name) for name in names]


_OUTPUT = _flags("HDR", "TONE_MAPPING", "NO_SRGB")
_SHADOWS = [defines(SHADOW_CASCADES=len(each.cascades), SHADOW_TAPS=each.shadow_taps) for each in PRESETS.values()]
_LIT = [*_OUTPUT, *_flags("DISTANCE_FOG", "POINT_LIGHTS"), [NO_DEFINES, *_SHADOWS]]
_LIGHTING = _one_of("VERTEX_LIGHT", "LIGHTING_PBR", "LIGHTING_TOON", "LIGHTING_UNLIT")
_SKINNING = [NO_DEFINES, defines(INFLUENCES=1), defines(INFLUENCES=4), defines(INFLUENCES=1, MORPHS=1)]
_SWAY = [*_one_of("SWAY"), defines(SWAY=1, STATIC_SHADOW=1)]
_MESH = [*_LIT, _SKINNING, _SWAY, *_flags("VERTEX_EMISSIVE", "DISSOLVE")]
_ALPHA = _one_of("ALPHA_MASK", "ALPHA_BLEND", "ALPHA_ADD", "ALPHA_FADE")
_MAPS = _flags("BASE_MAP", "METAL_MAP", "NORMAL_MAP", "OCCLUSION_MAP", "EMISSIVE_MAP")
_LAYERS = [*_one_of("DETAIL_MAP"), *(defines(LAYER_IMAGES=count) for count in (1, 2, 3, 4))]
_TERRAIN = [[defines(TERRAIN=1)], *_LIT, _LAYERS, *_flags("SPLAT_MAP", "PICTURE")]

VARIANTS: dict[str, list[list[Group]]] = {
    "standard.fx": [[*_MESH, _LIGHTING, _ALPHA, _one_of("DOUBLE_SIDED"), *_MAPS], [*_TERRAIN, _LIGHTING]],
    "shadow.fx": [[_SKINNING, *_flags("SWAY", "ALPHA_MASK", "BASE_MAP")], [[defines(TERRAIN=1)]]],
    "vertex_lit.fx": [[*_MESH, [defines(VERTEX_LIGHT=1)]]],
    "vertex_lit_terrain.fx": [[*_TERRAIN, [defines(VERTEX_LIGHT=1)]]],
    "sky.fx": [_OUTPUT],
    "grass.fx": [_LIT],
    "water.fx": [[[defines(ALPHA_BLEND=1)], *_LIT]],
    "particles.fx": [[*_OUTPUT, _one_of("DISTANCE_FOG", "LIGHTING_UNLIT")]],
    "post.fx": [[*_OUTPUT, _one_of("BLOOM")]],
    "sprite.fx": [[]],
}
"""By file, the groups for each kind of geometry that it draws."""


def is_listed(shader: str, macros: Defines) -> bool:
    return any(macros <= NO_DEFINES.union(*(each for group in kind for each in group)) for kind in VARIANTS[shader])
