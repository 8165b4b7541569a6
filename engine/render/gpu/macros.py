"""The macros that select a stock shader's variant. The library refuses any other, and the tests compile from this."""

from functools import cache
from typing import TypeAlias

from engine.render.quality import PRESETS

Defines: TypeAlias = frozenset[tuple[str, str]]
Group: TypeAlias = list[Defines]
"""Alternatives, of which a variant has one."""

NO_DEFINES: Defines = frozenset()


@cache
def defines(**macros: int) -> Defines:
    """A set of macros. Those that are 0 are left out, which is the same to the preprocessor."""
    return frozenset((name, str(int(value))) for name, value in macros.items() if value)


def _one_of(*names: str) -> Group:
    return [NO_DEFINES, *(defines(**{name: 1}) for name in names)]


def _flags(*names: str) -> list[Group]:
    return [_one_of(name) for name in names]


_OUTPUT = _flags("HDR", "TONE_MAPPING", "NO_SRGB")
_SHADOWS = [defines(SHADOW_CASCADES=len(each.cascades), SHADOW_TAPS=each.shadow_taps) for each in PRESETS.values()]
_LOCAL_LIGHTS = [
    *_one_of("POINT_LIGHTS"),
    *(defines(CLUSTERED_LIGHTS=1, SPOT_LIGHTS=spots, LIGHT_SHADOW_TAPS=taps) for spots in (0, 1) for taps in (0, 1, 2)),
]
_LIT = [*_OUTPUT, *_flags("DISTANCE_FOG", "SKY_IMAGE", "PROBES"), _LOCAL_LIGHTS, [NO_DEFINES, *_SHADOWS]]
_LIGHTING = _one_of("VERTEX_LIGHT", "LIGHTING_PBR", "LIGHTING_TOON", "LIGHTING_UNLIT")
_SKINNING = [NO_DEFINES, defines(INFLUENCES=1), defines(INFLUENCES=4), defines(INFLUENCES=1, MORPHS=1)]
_SWAY = [*_one_of("SWAY"), defines(SWAY=1, STATIC_SHADOW=1)]
_BILLBOARD = [NO_DEFINES, defines(BILLBOARD=1), defines(BILLBOARD=2)]
_NORMAL_MAP = [*_one_of("NORMAL_MAP"), defines(NORMAL_MAP=1, DERIVED_TANGENTS=1)]
_MESH = [*_LIT, _SKINNING, _BILLBOARD, _SWAY, *_flags("VERTEX_EMISSIVE")]
_ALPHA = _one_of("ALPHA_MASK", "ALPHA_BLEND", "ALPHA_ADD", "ALPHA_FADE")
_MAPS = [_NORMAL_MAP, *_flags("BASE_MAP", "METAL_MAP", "OCCLUSION_MAP", "EMISSIVE_MAP")]
_EXTRAS = [*_flags("SPECULAR", "TRANSMISSION", "CLEARCOAT", "SHEEN"), [defines(EXTRA_MAPS=n) for n in range(5)]]
_LAYERS = [*_one_of("DETAIL_MAP"), *(defines(LAYER_IMAGES=count) for count in (1, 2, 3, 4))]
_TERRAIN = [[defines(TERRAIN=1)], *_LIT, _LAYERS, *_flags("SPLAT_MAP", "PICTURE")]

VARIANTS: dict[str, list[list[Group]]] = {
    "standard.fx": [
        [*_MESH, _LIGHTING, _ALPHA, *_flags("DOUBLE_SIDED", "SCREEN_SPACE", "GLOSSY", "DISSOLVE"), *_MAPS, *_EXTRAS],
        [*_TERRAIN, _LIGHTING],
    ],
    "shadow.fx": [[_SKINNING, _BILLBOARD, *_flags("SWAY", "ALPHA_MASK", "BASE_MAP")], [[defines(TERRAIN=1)]]],
    "vertex_lit.fx": [[*_MESH, [defines(VERTEX_LIGHT=1)]]],
    "vertex_lit_terrain.fx": [[*_TERRAIN, [defines(VERTEX_LIGHT=1)]]],
    "sky.fx": [[*_OUTPUT, [*_one_of("SKY_IMAGE"), defines(SKY_IMAGE=1, SKY_CUBE=1)]]],
    "prefilter.fx": [[_one_of("SKY_CUBE")]],
    "grass.fx": [_LIT],
    "water.fx": [[[defines(ALPHA_BLEND=1)], *_LIT]],
    "particles.fx": [[*_OUTPUT, _one_of("DISTANCE_FOG", "LIGHTING_UNLIT")]],
    "post.fx": [[*_OUTPUT, _one_of("BLOOM")]],
    "copy.fx": [[]],
    "normals.fx": [
        [_SKINNING, _BILLBOARD, _NORMAL_MAP, *_flags("SWAY", "DOUBLE_SIDED")],
        [[defines(TERRAIN=1)]],
    ],
    "silhouette.fx": [[*_OUTPUT, _SKINNING, _BILLBOARD, *_flags("SWAY")]],
    "sprite.fx": [[]],
}
"""By file, the groups for each kind of geometry that it draws."""


PBR_ONLY = NO_DEFINES.union(*(each for group in _EXTRAS for each in group))
"""The macros of glTF's material extensions, which other ways of lighting ignore."""


def listed(shader: str, kind: int = 0) -> Defines:
    """Every macro that a shader takes for one kind of geometry."""
    return NO_DEFINES.union(*(each for group in VARIANTS[shader][kind] for each in group))


def is_listed(shader: str, macros: Defines) -> bool:
    return any(macros <= listed(shader, kind) for kind in range(len(VARIANTS[shader])))
