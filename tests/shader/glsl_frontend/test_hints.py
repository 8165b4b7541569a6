"""Advice that translates a function of the other language must keep its value."""

import re

import numpy as np
import pytest

from engine import shader
from engine.testing import run_shader

GLSL_CALLS = ["mix(x, y, a)", "fract(x)", "mod(x, y)", "inversesqrt(y)", "dFdx(x)", "dFdy(x)"]
HLSL_CALLS = ["lerp(x, y, s)", "frac(x)", "saturate(x)", "fmod(x, y)", "rsqrt(y)", "atan2(y, x)"]
VALUES = "float x = uv.x * uv.x * 9 - 4, y = 1.5, a = 0.25, s = a;"


def hlsl(call):
    values = VALUES.replace("- 4", "- 4 + (1 - uv.y)")  # as GLSL's v points up
    return f"float4 main(float2 uv : UV) : SV_Target {{ {values} return {call}; }}"


def glsl(call):
    values = VALUES.replace("- 4", "- 4 + uv.y")
    return f"#version 330\nin vec2 uv; out vec4 c; void main() {{ {values} c = vec4({call}); }}"


@pytest.mark.parametrize(
    ("call", "own", "other"),
    [*((call, glsl, hlsl) for call in GLSL_CALLS), *((call, hlsl, glsl) for call in HLSL_CALLS)],
)
def test_advice_keeps_the_value(call, own, other, tmp_path):
    with pytest.raises(shader.ShaderError) as caught:
        shader.compile_source(other(call))
    advice = re.search("write '(.+?)'", caught.value.message)[1]
    pictures = []
    for text in (own(call), other(advice.replace("sqrt(x)", "sqrt(y)"))):
        (tmp_path / "a.frag").write_text(text)
        pictures.append(run_shader(tmp_path / "a.frag", size=(4, 2)))
    np.testing.assert_allclose(*pictures, rtol=1e-5)
