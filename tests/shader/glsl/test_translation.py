import numpy as np
import pytest

from engine.shader import ShaderError, disassemble, reflect
from engine.shader.glsl.writer import translate
from tests.shader.assembly import pixel_shader
from tests.shader.judges import check_glsl, check_spirv, compiled, compute, run

VERTEX = """void main(out float4 at : SV_Position, out float4 wide : TEXCOORD0, out float pair[2] : TEXCOORD1,
                      out float unread : FOG) { at = 1; wide = 2; pair[0] = 3; pair[1] = 4; unread = 5; }"""


def pixel_inputs(parameters, value):
    return translate(compiled(f"float4 main({parameters}) : SV_Target {{ return {value}; }}")).varyings


def test_a_vertex_shader_declares_exactly_what_its_pixel_shader_reads():
    feeds = pixel_inputs("nointerpolation float b : texcoord2, float2 a : TEXCOORD, float c : UNUSED", "a.y + b")
    source = translate(compiled(VERTEX, "vs"), feeds=feeds).source
    assert [line for line in source.splitlines() if "out " in line] == [
        "flat out float ef_TEXCOORD2;",
        "out vec2 ef_TEXCOORD0;",
    ]
    assert "ef_TEXCOORD0 = wide_1.xy;" in source
    check_glsl(source, "vs")


def test_an_input_that_nothing_writes_is_named():
    with pytest.raises(ShaderError, match="reads NORMAL0, but the vertex shader writes TEXCOORD0, TEXCOORD1"):
        translate(compiled(VERTEX, "vs"), feeds=pixel_inputs("float4 n : NORMAL", "n"))


def test_depth_is_moved_only_without_clip_control():
    sources = [translate(compiled(VERTEX, "vs"), clip_control=flag).source for flag in (False, True)]
    assert [("-gl_Position.y" in each, "gl_Position.z" in each) for each in sources] == [(True, True), (True, False)]


def test_each_pair_of_texture_and_sampler_gets_a_unit():
    text = """Texture2D a : register(t3), b[4] : register(t5), unused; SamplerState s : register(s2);
        SamplerComparisonState z : register(s1);
        float4 main(float2 p : P) : SV_Target {
            return a.Sample(s, p) + a.Sample(s, -p) + a.SampleCmp(z, p, 0) + a.Load(0) + b[2].Sample(s, p);
        }"""
    units = translate(compiled(text)).texture_units
    pairs = [(unit.texture_slot, unit.sampler_slot, unit.compares) for unit in units]
    assert pairs == [(3, 2, False), (3, 1, True), (3, None, False), (7, 2, False)]


def test_lines_point_back_to_the_source():
    translation = translate(compiled("float4 main(float4 c : C) : SV_Target\n{\n    return sin(c);\n}"))
    (line,) = [number for number, text in enumerate(translation.source.splitlines(), 1) if "sin(" in text]
    assert translation.position_of(line).line == 3
    assert translation.position_of(1) is translation.position_of(10_000) is None


def test_layouts_that_glsl_cannot_state_are_read_exactly():
    text = """struct Odd { float a; float2 b; }; float first; float3 unaligned; float list[2]; float tucked;
        Odd odd[2]; int3 whole; float2x3 columns; row_major float3x2 rows;
        float4 main(float4 at : SV_Position) : SV_Target {
            int i = at.x;
            return float4(unaligned[i] + list[i] + tucked, odd[i].b[i] + whole[i], columns[i][2 - i], rows[2 - i][i]);
        }"""
    uniforms = {
        "unaligned": [1, 2, 3],
        "list": [10, 20],
        "tucked": 100,
        "odd": [{"a": 0, "b": [1, 2]}, {"a": 0, "b": [3, 4]}],
        "whole": [-10, -20, -30],
        "columns": [[1, 2, 3], [4, 5, 6]],
        "rows": [[1, 2], [3, 4], [5, 6]],
    }
    assert run(compiled(text), size=(2, 1), uniforms=uniforms).tolist() == [[[111, -9, 3, 5], [122, -16, 5, 4]]]


def test_continuing_from_inside_two_switches():
    text = """int rounds;
        float main(float4 at : SV_Position) : SV_Target {
            int x = at.x, total = 0;
            for (int i = 0; i < rounds; i++) {
                switch (x / 2) { case 0: total += 100; switch (total / 100 + x) { case 1: continue; } total += 10; }
                total += 1;
            }
            return total;
        }"""
    assert run(compiled(text), size=(3, 1), uniforms={"rounds": 2})[0, :, 0].tolist() == [211, 222, 2]


def test_code_that_cannot_be_reached_is_not_written():
    text = """float main(int x : X) : SV_Target {
            for (;;) { if (x) return 1; else return 2; switch (x) { case 1: continue; } return sin(x); }
        }"""
    bytecode = compiled(text, optimize=False)
    check_spirv(bytecode)
    assert "OpSwitch" not in disassemble(bytecode)


def test_dividing_by_a_constant_zero_gives_infinity():
    bytecode = compiled("float4 x; float4 main() : SV_Target { return x / float4(0, 0, 0, 4); }")
    np.testing.assert_equal(run(bytecode, uniforms={"x": [2, -2, 0, 2]})[0, 0], [np.inf, -np.inf, np.nan, 0.5])


def test_signed_atomics_on_a_buffer_of_words():
    text = """RWStructuredBuffer<int> ends;
        [numthreads(8, 1, 1)] void main(uint i : SV_GroupIndex) {
            InterlockedMin(ends[0], int(i) - 5); InterlockedMax(ends[1], int(i) - 5);
        }"""
    assert compute(compiled(text, "cs"), buffers={"ends": np.array([0, -9])})["ends"].tolist() == [-5, 2]


def test_a_texture_that_is_passed_around_is_traced_to_its_global():
    bytecode = pixel_shader(
        "%loaded = OpLoad %image %texture  OpStore %kept %loaded  %result = OpFunctionCall %int %width %kept",
        "%image = OpTypeImage %float 1D 0 0 0 1 Unknown  %image_ptr = OpTypePointer UniformConstant %image"
        " %local_ptr = OpTypePointer Function %image  %texture = OpVariable %image_ptr UniformConstant"
        " %measure = OpTypeFunction %int %local_ptr",
        'OpName %texture "strip" OpDecorate %texture Binding 4',
        "%kept = OpVariable %local_ptr Function",
        "%width = OpFunction %int None %measure  %p = OpFunctionParameter %local_ptr  %start = OpLabel"
        " %it = OpLoad %image %p  %size = OpImageQuerySizeLod %int %it %0  OpReturnValue %size  OpFunctionEnd",
    )
    translation = translate(bytecode)
    assert "textureSize(ps_strip_1, 0)" in translation.source
    assert translation.texture_units[0].texture_slot == reflect(bytecode).textures[0].slot == 4
    check_glsl(translation.source, "ps")
