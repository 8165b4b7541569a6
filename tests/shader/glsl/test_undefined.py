"""Where GLSL leaves a result undefined and Direct3D does not. Mesa forgives much of it, so the text is checked too."""

import numpy as np
import pytest

from engine.shader import to_glsl
from tests.shader.judges import check_glsl, compiled, compute, run

HEAD = "float4 main(float4 at : SV_Position) : SV_Target"
CUTOUT = f"float cut(float x) {{ clip(x - 1); return x * x; }} {HEAD} {{ return ddx(cut(at.x)); }}"


@pytest.mark.parametrize("optimize", [False, True])
def test_a_discard_waits_for_the_last_derivative(optimize, driver):
    source = to_glsl(bytecode := compiled(CUTOUT, optimize=optimize))
    check_glsl(source, "ps")
    assert source.index("discard;") > source.rindex("dFdx")
    assert run(bytecode, size=(2, 2), driver=driver)[0, :, 0].tolist() == [0, 2]


def test_a_discard_after_the_last_derivative_stays_where_it_is():
    assert "discarded" not in to_glsl(compiled(f"{HEAD} {{ float d = ddx(at.x); clip(d); return d; }}"))


def test_a_loop_that_only_a_discard_ends_still_ends(driver):
    text = f"{HEAD} {{ float d = 0; for (;;) {{ d += ddx(at.x); if (at.x > 1) break; clip(3 - d); }} return d; }}"
    assert run(compiled(text), size=(2, 2), driver=driver)[0, :, 0].tolist() == [0, 1]


def test_a_discarded_pixel_writes_to_no_resource():
    text = f"""RWStructuredBuffer<uint> hits;
        {HEAD} {{ clip(at.x - 1); uint old; InterlockedAdd(hits[0], 1, old); hits[1] = old; return ddx(at.x); }}"""
    check_glsl(source := to_glsl(compiled(text), 430), "ps")
    lines = source.splitlines()
    writes = [at for at, line in enumerate(lines) if "atomicAdd" in line or "data[1] =" in line]
    assert [lines[at - 1].strip()[:5] for at in writes] == ["if (!"] * 2


@pytest.mark.parametrize("optimize", [False, True])
def test_flatten_takes_derivatives_outside_the_branch(optimize, driver):
    text = f"""float slope(float x) {{ return ddx(x * x); }}
        {HEAD} {{ [flatten] if (at.x > 1) {{ float y = at.x + 1; if (y > 2) return slope(y); }} return -1; }}"""
    source = to_glsl(bytecode := compiled(text, optimize=optimize))
    check_glsl(source, "ps")
    assert source.index("dFdx") < source.index("if (")
    assert run(bytecode, size=(2, 2), driver=driver)[0, :, 0].tolist() == [-1, 4]


def test_flatten_keeps_side_effects_in_their_branch(driver):
    text = f"""static float a = 5, b = 6;
        {HEAD} {{ [flatten] if (at.x > 1) {{ a = ddx(at.x); b += a; }} return float4(a, b, 0, 0); }}"""
    assert run(compiled(text), size=(2, 1), driver=driver)[0, :, :2].tolist() == [[5, 6], [1, 7]]


@pytest.mark.parametrize("place", [(2, 0, 0), (0, -1, 0), (0, 0, 5), (0, 0, -1), (1, 1, 0)])
def test_a_load_outside_a_texture_gives_zero(place, driver):
    bytecode = compiled("Texture2D t; int3 place; float4 main() : SV_Target { return t.Load(place); }")
    got = run(bytecode, uniforms={"place": place}, textures={"t": np.ones((2, 2, 4))}, driver=driver)
    assert got[0, 0].tolist() == [float(place == (1, 1, 0))] * 4


def test_an_index_outside_a_buffer_reads_zero_and_writes_nothing():
    text = """RWStructuredBuffer<uint2> data; uint far;
        [numthreads(1, 1, 1)] void main() { data[0] = data[far + 1]; data[far + 1] = 9; }"""
    got = compute(compiled(text, "cs"), buffers={"data": [[1, 2], [3, 4]]}, uniforms={"far": 1 << 31})  # wraps to 1
    assert got["data"].tolist() == [[0, 0], [3, 4]]
