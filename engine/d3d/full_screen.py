"""Makes an effect of a pixel shader alone, for previews and tests."""

from collections.abc import Mapping

from engine import shader
from engine.d3d.objects import reflect, semantic_of
from engine.shader.effect import CompiledEffect, Parameter, Pass, Technique

_VERTEX_SHADER = """
void main(uint id : SV_VertexID, {outputs} out float4 position : SV_Position)
{{
    float4 uv = float4(id == 1 ? 2 : 0, id == 2 ? 2 : 0, 0, 1);
    position = float4(uv.x * 2 - 1, 1 - uv.y * 2, 0, 1);
    {assignments}
}}
"""


def full_screen_effect(pixel_bytecode: bytes, parameters: Mapping[str, Parameter] | None = None) -> CompiledEffect:
    """One pass, with which `draw(3)` covers the target. Each input that is not a system value gets `(u, v, 0, 1)`.

    v is 0 at the top, or in OpenGL's dialect of GLSL at the bottom. `parameters`, from the shader's source, bring
    default values and sampler states.
    """
    uv = "float4(uv.x, 1 - uv.y, 0, 1)" if reflect(pixel_bytecode).opengl_origin else "uv"
    inputs = {each.location: each for each in reflect(pixel_bytecode).inputs if each.location is not None}
    outputs, assignments = [], []
    for location in range(max(inputs, default=-1) + 1):  # with no gaps, for bytecode that links by location
        each = inputs.get(location)
        kind = f"{each.scalar}{each.components}" if each else "float4"
        semantic = (each and semantic_of(each)) or f"LOCATION{location}"
        outputs.append(f"out {kind} value{location} : {semantic},")
        assignments.append(f"value{location} = ({kind}){uv};")
    source = _VERTEX_SHADER.format(outputs=" ".join(outputs), assignments=" ".join(assignments))
    vertex_bytecode = shader.compile_source(source, "main", "vs", name="the full-screen triangle")
    return CompiledEffect(
        (Technique("FullScreen", (Pass("Draw", {"vs": vertex_bytecode, "ps": pixel_bytecode}),)),),
        dict(parameters or {}),
    )
