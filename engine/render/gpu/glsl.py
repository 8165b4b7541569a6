"""Supplies the vertex stage for a material or a post pass whose GLSL has only a fragment shader."""

import re
from collections.abc import Mapping

from msgspec.structs import replace

from engine import shader
from engine.d3d.full_screen import full_screen_effect
from engine.render import STOCK_SHADERS
from engine.shader.effect import CompiledEffect
from engine.shader.errors import Position
from engine.shader.languages import GLSL_TECHNIQUE
from engine.shader.reflection import Element

_INCLUDE = STOCK_SHADERS / "emberframe.hlsli"
FRAME_INCLUDE = STOCK_SHADERS / "emberframe" / "frame.hlsli"

# What a fragment shader's input gets from a mesh, by a part of its name.
_BY_NAME = {
    "uv|tex|(^|_)st$": "float4(pixel.uv.x, {v}, 0, 1)",
    "norm": "float4(pixel.normal, 0)",
    "colou?r": "color",
    "pos": "float4(pixel.position, 1)",
}
_VERTEX_SHADER = """#include "emberframe.hlsli"
void main(Vertex vertex, out float4 screen : SV_Position{outputs})
{{
    Pixel pixel = StandardVS(vertex);
    screen = pixel.screen;
#if TERRAIN
    float4 color = 1;
#else
    float4 color = pixel.color;
#endif
    {assignments}
}}
"""


def with_vertex_stage(effect: CompiledEffect, defines: Mapping[str, str]) -> CompiledEffect:
    """An effect file, or GLSL with a vertex stage of its own, comes back as it is."""
    if not effect.origin or [each.name for each in effect.techniques] != [GLSL_TECHNIQUE]:
        return effect
    (technique,), path = effect.techniques, effect.origin.path
    if (only := technique.passes[0]).shaders.keys() == {"vs", "ps"}:
        return effect
    if "ps" not in only.shaders:
        raise shader.ShaderError("a material needs a fragment shader, but this file has none", Position(path))
    reflected = shader.reflect(only.shaders["ps"])
    if "POST_PASS" in defines:
        vertex = full_screen_effect(only.shaders["ps"]).stated[0]
    elif any(each.semantic == "WORLDPOSITION" for each in reflected.inputs) and not reflected.opengl_origin:
        vertex = shader.compile_file(_INCLUDE, "StandardVS", "vs", defines)  # it takes the include's `Pixel`
    else:
        inputs = [each for each in reflected.inputs if each.location is not None and each.used]
        source = _VERTEX_SHADER.format(
            outputs="".join(f", {_declaration(each)}" for each in inputs),
            assignments=" ".join(_assignment(each, path, reflected.opengl_origin) for each in inputs),
        )
        vertex = shader.compile_source(
            source, "main", "vs", defines, [STOCK_SHADERS], name="the vertex shader for GLSL"
        )
    only = replace(only, shaders={**only.shaders, "vs": vertex})  # so that its own uniforms are found first
    files = tuple(dict.fromkeys([*effect.files, *([] if "POST_PASS" in defines else [str(FRAME_INCLUDE)])]))
    return replace(effect, techniques=(replace(technique, passes=(only,)),), files=files)


def _declaration(input: Element) -> str:
    semantic = f"{input.semantic}{input.semantic_index}" if input.semantic else f"LOCATION{input.location}"
    return f"[[vk::location({input.location})]] out {input.scalar}{input.components} out{input.location} : {semantic}"


def _assignment(input: Element, path: str, opengl_origin: bool) -> str:
    for pattern, value in _BY_NAME.items():
        if re.search(pattern, input.name, re.IGNORECASE):
            value = value.format(v="1 - pixel.uv.y" if opengl_origin else "pixel.uv.y")
            return f"out{input.location} = ({input.scalar}{input.components}){value};"
    remedy = "put uv, normal, color or position in its name, or add a vertex shader"
    raise shader.ShaderError(f"a mesh has nothing for the input '{input.name}'; {remedy}", Position(path))
