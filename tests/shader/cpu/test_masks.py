"""Lanes that take different paths: branches, loops, discards, helpers and loops that do not end."""

import numpy as np
import pytest

from engine import shader
from engine.shader import ShaderError, cpu
from engine.shader.cpu.program import Program
from tests.shader.cpu.rig import at_every_width, draw, pixels

HEAD = "int limit; float4 main(float4 p : SV_Position) : SV_Target { int x = p.x, y = p.y;\n"


def test_each_lane_leaves_a_loop_with_its_own_values():
    got = at_every_width(
        draw,
        HEAD + "int i = 0, sum = 0;"
        "for (; i < limit; i++) { if (i == y) continue; if (i > x) break; if (i == 5) return -1; sum += i; }"
        "return float4(i, sum, 0, 0); }",
        uniforms={"limit": 9},
    )
    x, y = pixels()
    np.testing.assert_array_equal(got[..., 0], np.where(x >= 5, -1, x + 1 + (y == x + 1)))
    np.testing.assert_array_equal(got[..., 1], np.where(x >= 5, -1, x * (x + 1) // 2 - y * (y <= x)))


@pytest.mark.parametrize("selector", ["x", "limit"])
def test_cases_fall_through_and_break_apart(selector):
    got = draw(
        HEAD + f"int r = 0; switch ({selector}) {{ case 0: r += 1; case 2: r += 10; if (y == 1) break;"
        "default: r += 100; break; case 3: case 4: r = 7; } return r; }",
        uniforms={"limit": 2},
    )
    x, y = pixels()
    x = x if selector == "x" else x * 0 + 2
    last = 100 * (y != 1)
    np.testing.assert_array_equal(
        got[..., 0], np.select([x == 0, x == 2, (x == 3) | (x == 4)], [11 + last, 10 + last, 7], 100)
    )


def reconverging(body):
    """For each loop of a shader, whether its lanes may part, and which of the values that it carries may differ."""
    divergence = Program(shader.compile_source(HEAD + body + "}")).divergence
    return [
        (divergence.reconverges(loop), sorted(map(divergence.varies, loop.body.params))) for loop in divergence.loops
    ]


def test_a_loop_over_lights_has_a_scalar_counter_and_a_real_branch():
    loop = "float sum = 0; for (int i = 0; i < limit; i++) { %s sum += p.x * i; } return sum;"
    assert reconverging(loop % "") == [(False, [False, True])]
    assert reconverging(loop % "if (x > i) continue;") == [(False, [False, True])]
    assert reconverging(loop % "if (x > i) break;") == [(True, [False, True])]
    assert reconverging(loop % "if (x > i) continue; if (i == 3) break;") == [(True, [False, True])]
    assert reconverging(loop % "if (x > i) i++;") == [(True, [True, True])]


def test_a_discarded_pixel_still_helps_its_neighbours():
    got = draw(
        HEAD + "if (x % 2) discard; float v; if (y > 1) v = sin(0.0 * x) + 3 * x; else v = exp2(0.0 * x) * 5 * x;"
        "return float4(ddx(v), 1, 0, 0); }"
    )
    x, y = pixels()
    np.testing.assert_array_equal(got[..., 0], np.where(x % 2, 0, np.where(y > 1, 3, 5)))
    np.testing.assert_array_equal(got[..., 1], 1 - x % 2)


def test_helpers_beyond_the_target_run_loops_too():
    got = draw(HEAD + "float v = 0; for (int i = 0; i < x; i++) v += 2; return ddx(v); }", size=(3, 3))
    assert (got == 2).all()


def test_fine_and_coarse_derivatives():
    got = draw(HEAD + "float v = x * y; return float4(ddx_fine(v), ddy_fine(v), ddx_coarse(v), ddy_coarse(v)); }")
    x, y = pixels()
    np.testing.assert_array_equal(got, np.dstack([y, x, y & ~1, x & ~1]))


def test_a_derivative_inside_a_branch_does_not_depend_on_other_quads():
    """Its value is not defined, but it must be the same whichever quads share a vector."""
    got = at_every_width(
        draw,
        HEAD + "float v = p.x, d = 0;"
        "if ((x * 7 + y * 3) % 5 > 1) { if (x % 4 == 3) v = sin(v); else if (x > 9) v = cos(v); d = ddx(v) + ddy(v); }"
        "for (int i = 0; i < (x * 5 + y) % 7; i++) { if (i > y) continue; v = sqrt(v + i); d += ddx(v); }"
        "return d; }",
        size=(16, 8),
    )
    assert len(np.unique(got)) > 20


@pytest.mark.parametrize("result", ["n", "ddx(p.x) + n - 1"])
def test_a_loop_that_a_discard_guards_ends(result):
    got = draw(
        HEAD
        + "int n = x - 3; if (n < 0) discard;"
        + f"while (n != 1) n = n == 0 ? 1 : n < 0 ? n : n - 1; return {result}; }}"
    )
    np.testing.assert_array_equal(got[..., 0], pixels()[0] >= 3)


def test_a_loop_that_only_a_discard_leaves_ends():
    got = draw(HEAD + "if (x < 5) { for (int i = 0; ; i++) clip(x - i); } return 1; }")
    np.testing.assert_array_equal(got[..., 0], pixels()[0] >= 5)


@pytest.mark.parametrize(
    ("outer", "inner", "line"),
    [("x != 3", "j < 5000", 3), ("i > 2", "j < 2 || x == 3", 5), ("i > 2 + limit", "j >= 0", 5)],
)
def test_an_endless_loop_is_named(outer, inner, line):
    text = (
        HEAD + "float sum = 0;\n"
        "for (int i = 0; ; i++) {\n"
        f"  if ({outer}) break;\n"
        f"  for (int j = 0; {inner}; j++) sum += p.y;\n"
        "} return sum; }"
    )
    with pytest.raises(ShaderError, match=rf"^test.hlsl:{line}:\d+: error: this loop has not ended after 16,777,216"):
        draw(text)


def test_the_signature_lists_only_what_is_used():
    signature = cpu.describe(
        shader.compile_source(
            "cbuffer A : register(b1) { float a; }; cbuffer B : register(b3) { float4 b[2]; };"
            "Texture2D unused : register(t0); Texture2DArray<float> t : register(t4); SamplerState s : register(s2);"
            "float4 main(float4 uv : TEXCOORD0, float3 n : NORMAL, nointerpolation float f : FOG) : SV_Target"
            "{ clip(f); return t.SampleLevel(s, uv.xyy, 0) * b[1] + normalize(n).x * 0 * a * 0; }",
            optimize=False,
        )
    )
    assert [(port.semantic, port.used, port.interpolation) for port in signature.inputs] == [
        ("TEXCOORD0", (0, 1), "perspective"),
        ("NORMAL0", (0, 1, 2), "perspective"),
        ("FOG0", (0,), "flat"),
    ]
    assert signature.constant_buffers == ((1, 4), (3, 32))
    assert (signature.textures, signature.samplers) == ((cpu.Texture(4, False, "2d", "float", arrayed=True),), (2,))
    assert (signature.discards, signature.needs_helpers, signature.may_not_end) == (True, False, False)
