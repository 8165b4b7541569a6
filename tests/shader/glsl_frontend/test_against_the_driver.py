"""GLSL's values, judged by the OpenGL driver itself, which compiles the same text with none of the engine."""

import numpy as np
import pytest

from engine.testing import run_shader
from tests.shader.glsl_frontend.programs import Program
from tools.conformance.shadertoy import draw_natively

pytestmark = pytest.mark.usefixtures("opengl")

PICTURE = np.random.default_rng(1).random((4, 8, 4), np.float32)
DECLARATIONS = """#version 430
in vec2 uv; out vec4 color; uniform sampler2D picture; uniform vec4 v; uniform mat2x3 m = mat2x3(1, 2, 3, 4, 5, 6);
struct Light { vec3 color; float reach[2]; };
const Light LIGHTS[] = { { vec3(1), { 2, 3 } }, Light(vec3(4, 5, 6), float[](7., 8.)) };
int calls = 0;
float scaled = v.x * 2.0;
int count() { return ++calls; }
float[2] both(float x) { return float[2](x, -x); }
int which(int x) { return 1; } int which(float x) { return 2; } int which(double x) { return 3; }
void halve(in float x, out float y) { x /= 2; y = x; }
float fetch(sampler2D from, int x) { return texelFetch(from, ivec2(x, 0), 0).r; }
"""
CASES = [
    "vec4(uv, gl_FragCoord.xy)",
    "vec4(dFdx(uv), dFdy(uv))",
    "texture(picture, uv * 1.3 - 0.21)",
    "textureLodOffset(picture, uv, 0, ivec2(1, -1)) + textureProj(picture, vec3(uv, 2))",
    "textureGrad(picture, uv, vec2(0), vec2(0)) + texelFetchOffset(picture, ivec2(gl_FragCoord) % 3, 0, ivec2(2, 1))",
    "textureGather(picture, uv + 0.03, 1) + textureGatherOffset(picture, uv + 0.03, ivec2(0, 1))",
    "textureGatherOffsets(picture, uv + 0.03, ivec2[](ivec2(0), ivec2(1, 0), ivec2(0, 1), ivec2(-1)))",
    "vec4(textureSize(picture, 0), fetch(picture, 3), scaled)",
    "mod(v, -1.5) + mod(-v, vec4(2))",
    "vec4(m * v.xy, (v.xyz * m).y)",
    "vec4(inverse(mat2(v)) * v.zw, transpose(m)[2]) + determinant(mat3(m))",
    "vec4(v.x > 9 && count() > 0, v.x < 9 || count() > 0, v.x > 9 ? count() : 7, 0) + vec4(count())",
    "vec4(LIGHTS[int(v.x)].reach[1], LIGHTS.length(), both(v.y)[1], LIGHTS[0] == LIGHTS[1])",
    "vec4(which(1), which(1u), which(1.0), which(1.0lf))",
    "vec4(0xFFFFFFFF, 010, 1e1, -7 / 2) + float(3u - 4u > 0u)",
    "vec4(reflect(v.xy, normalize(v.zw)), refract(normalize(v.xy), vec2(0, 1), 0.5))",
    "vec4(faceforward(v.xy, v.zw, v.xy), smoothstep(2., 0., v.x), distance(v.xy, v.zw))",
    "vec4(atan(v.y, v.x), pow(v.x, v.y), asinh(v.z), inversesqrt(v.x))",
    "vec4(findMSB(int(v.y)), findLSB(12), bitfieldExtract(int(v.y), 1, 3), bitfieldInsert(0, int(v.x), 2, 4))",
    "vec4(unpackHalf2x16(packHalf2x16(v.xy)), unpackSnorm4x8(packSnorm4x8(v / 4)).zw)",
    "vec4(floatBitsToInt(v.x) >> 23, ldexp(v.x, 3), bitfieldReverse(int(v.x)) >> 28, isnan(v.x))",
    "{ vec2 w; ivec2 e; vec2 a = modf(v.xy, w), b = frexp(v.zw, e); return vec4(a + 4 * w, b + e); }",
    "{ uint a, b, c; umulExtended(uint(v.x) << 31, 6u, a, b); b = uaddCarry(~0u, 3u, c); return vec4(a, b, c, 0); }",
    "{ float x = v.x, y; halve(x, y); int i = 9; for (int i = 0; i < 2; i++) x++; return vec4(x, y, i, 0); }",
    "{ int n = 0; while (bool more = n < 3) n += int(more); mat2 a = mat2(v); a *= a; a++; return vec4(a) + n; }",
    "{ float grid[2][3] = { { 1, 2, 3 }, { 4, 5, 6 } }; float[3] row = grid[int(v.x)]; return vec4(row[2]); }",
]


def compare(text, tmp_path, driver, size, tolerance, **given):
    (path := tmp_path / "case.frag").write_text(text)
    expected = draw_natively(text, size, **given)
    np.testing.assert_allclose(
        run_shader(path, size=size, driver=driver, **given), expected, 0, tolerance, err_msg=text
    )


def test_each_case(tmp_path, any_driver):
    """Each case has two columns, which are one quad."""
    bodies = [case if case[0] == "{" else f"{{ return {case}; }}" for case in CASES]
    functions = "\n".join(f"vec4 case{at}() {body}" for at, body in enumerate(bodies))
    arms = " ".join(f"case {at}: color = case{at}(); break;" for at in range(len(CASES)))
    text = f"{DECLARATIONS}{functions}\nvoid main() {{ switch (int(gl_FragCoord.x) / 2) {{ {arms} }} }}"
    given = {"uniforms": {"v": (1.25, -3.5, 0.75, 2.0)}, "textures": {"picture": PICTURE}}
    compare(text, tmp_path, any_driver, (2 * len(CASES), 6), 0.01, **given)


@pytest.mark.parametrize("layout", ["", "layout(origin_upper_left, pixel_center_integer) in vec4 gl_FragCoord;"])
def test_the_origin(layout, tmp_path, driver):
    text = f"#version 330\n{layout}\nout vec4 color; void main() {{ color = gl_FragCoord.xyxy; }}"
    compare(text, tmp_path, driver, (3, 5), 0)


@pytest.mark.parametrize("seed", [*range(2), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 24))])
def test_random_programs(seed, tmp_path, any_driver):
    compare(Program(seed).text(), tmp_path, any_driver, (8, 6), 0)
