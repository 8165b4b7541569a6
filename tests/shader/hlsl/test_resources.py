"""Textures, buffers and constants, run on the driver."""

import numpy as np
import pytest

from engine.testing.shaders import run_compute, run_shader

RAMP = np.arange(16, dtype=np.float32).reshape(4, 4)  # the texel at (x, y) is 4y + x


@pytest.fixture
def pixels(tmp_path, driver):
    """Return what each of some expressions gives."""

    def run(declarations, expressions, **inputs):
        arms = " ".join(f"case {at}: return {each};" for at, each in enumerate(expressions))
        main = f"float4 main(float4 at : SV_Position) : SV_Target {{ switch ((int)at.x) {{ {arms} }} return 0; }}"
        (tmp_path / "test.hlsl").write_text(f"{declarations}\n{main}")
        return run_shader(tmp_path / "test.hlsl", size=(len(expressions), 1), driver=driver, **inputs)[0].tolist()

    return run


@pytest.fixture
def compute(tmp_path, driver):
    def run(source, **inputs):
        (tmp_path / "test.hlsl").write_text(source)
        return {
            name: array.tolist() for name, array in run_compute(tmp_path / "test.hlsl", driver=driver, **inputs).items()
        }

    return run


def test_every_way_to_read_a_texel(pixels):
    expected = {
        "map.Sample(s, UV)": 9,
        "map.SampleLevel(s, UV, 0, int2(1, -1))": 6,
        "map.SampleLevel(s, UV, 0, int2(one, 0))": 10,
        "map.SampleGrad(s, UV, 0, 0)": 9,
        "map.SampleBias(s, UV, 1)": 9,
        "map.Load(int3(1, 2, 0), int2(one, 1))": 14,
        "map[uint2(3, 0)]": 3,
        "map.mips[0][uint2(0, 3)]": 12,
        "map.Length.x": 4,
        "layers.Sample(s, float3(UV, 1))": 109,
    }
    declarations = """#define UV float2(0.375, 0.625)
        Texture2D<float> map; Texture2DArray<float> layers; SamplerState s; int one;"""
    textures = {"map": RAMP, "layers": [RAMP, RAMP + 100]}
    found = pixels(declarations, [*expected], textures=textures, uniforms={"one": 1})
    assert dict(zip(expected, (pixel[0] for pixel in found), strict=True)) == expected


def test_gather_goes_round_from_the_bottom_left(pixels):
    expressions = ["map.Gather(s, 0.5)", "map.GatherRed(s, 0.5, int2(1, 1), int2(0, 0), int2(0, 0), int2(-1, -1))"]
    found = pixels("Texture2D<float> map; SamplerState s;", expressions, textures={"map": RAMP})
    assert found == [[9, 10, 6, 5], [14, 10, 6, 0]]


def test_direct3d_9_sampling(pixels):
    expressions = ["tex2D(map, UV)", "tex2Dproj(map, float4(UV * 2, 0, 2))", "tex2Dlod(map, float4(UV, 0, 0))"]
    found = pixels("#define UV float2(0.375, 0.625)\nsampler2D map;", expressions, textures={"map": RAMP})
    assert [pixel[0] for pixel in found] == [9, 9, 9]


def test_objects_go_through_functions_structs_and_locals(pixels):
    declarations = """
        Texture2D<float> low, high;
        struct Layer { Texture2D<float> map; float gain; float read() { return map[uint2(1, 0)] * gain; } };
        Layer make(Texture2D<float> map, float gain) { Layer made = { map, gain }; return made; }
        void choose(out Texture2D<float> map) { map = high; }
        float chosen() { Texture2D<float> map = low; choose(map); return map[uint2(2, 0)]; }"""
    expressions = ["make(low, 2).read()", "make(high, 3).read()", "chosen()"]
    found = pixels(declarations, expressions, textures={"low": RAMP, "high": RAMP + 100})
    assert [pixel[0] for pixel in found] == [2, 303, 102]


def test_a_loop_that_picks_among_textures_is_unrolled(pixels):
    declarations = """
        Texture2D<float> low, high; int one;
        float read(int which) { Texture2D<float> maps[] = { low, high, low }; return maps[which][uint2(1, 0)]; }
        float all() { float sum = 0; for (int i = 2; i >= 0; i--) sum += read(i); return sum; }
        float skip() { float s = 0; for (int i = 0; i < 3; i++) { if (i == one) continue; s += read(i); } return s; }
        float stop() { int i; for (i = 0; i < 3; ++i) if (read(i) > 50) break; return i; }
        float past() { int i; for (i = 0; i < 3; ++i) if (read(i) > 500) break; return i; }"""
    inputs = {"textures": {"low": RAMP, "high": RAMP + 100}, "uniforms": {"one": 1}}
    found = pixels(declarations, ["all()", "skip()", "stop()", "past()"], **inputs)
    assert [pixel[0] for pixel in found] == [103, 2, 1, 3]


def test_constants_of_every_packing_arrive(pixels):
    declarations = """
        struct Light { bool on; float3 color; };
        float2x3 columns; row_major float2x3 rows; int2x2 whole; float1x3 wide; Light lights[2]; int one;
        float4 copy() { Light light = lights[one]; return float4(light.color, light.on); }"""
    matrix = [[1, 2, 3], [4, 5, 6]]
    lights = [{"on": False, "color": [0, 0, 0]}, {"on": True, "color": [7, 8, 9]}]
    uniforms = {"columns": matrix, "rows": matrix, "whole": [[1, 2], [3, 4]], "wide": [[1, 2, 3]], "lights": lights}
    expressions = ["float4(columns[one], rows._13)", "float4(whole[one], whole._12, wide[0][2])", "copy()"]
    assert pixels(declarations, expressions, uniforms=uniforms | {"one": 1}) == [
        [4, 5, 6, 3],
        [3, 4, 2, 3],
        [7, 8, 9, 1],
    ]


def test_a_constant_buffer_object_stands_for_its_struct(pixels):
    declarations = """
        struct Named { float tag() { return 7; } };
        struct Sun : Named { float4 color; };
        ConstantBuffer<Sun> sun;
        float4 doubled(Sun light) { return light.color * 2; }"""
    found = pixels(declarations, ["doubled(sun)", "sun.tag()"], uniforms={"color": [1, 2, 3, 4]})
    assert found == [[2, 4, 6, 8], [7, 7, 7, 7]]


def test_a_uniform_array_is_passed_by_value(pixels):
    declarations = """
        float left[2], right[2]; int one;
        float pick(float values[2]) { return values[one]; }
        float relay(float values[2]) { return pick(values); }
        float change(float values[2]) { values[one] = 9; return pick(values) + left[1]; }"""
    uniforms = {"left": [1, 2], "right": [3, 4], "one": 1}
    found = pixels(declarations, ["relay(left)", "relay(right)", "change(left)"], uniforms=uniforms)
    assert [pixel[0] for pixel in found] == [2, 4, 11]


def test_atomics_barriers_and_shared_memory(compute):
    source = """
        RWStructuredBuffer<int> totals;
        groupshared uint shared_sum;
        [numthreads(8, 1, 1)] void main(uint index : SV_GroupIndex) {
            if (index == 0) shared_sum = 0;
            GroupMemoryBarrierWithGroupSync();
            InterlockedAdd(shared_sum, index);
            InterlockedMin(totals[1], 3 - (int)index);
            GroupMemoryBarrierWithGroupSync();
            if (index == 0) { totals[0] = shared_sum; InterlockedCompareExchange(totals[2], 5, 6, totals[3]); }
        }"""
    assert compute(source, buffers={"totals": [0, 0, 5, 0]}) == {"totals": [28, -4, 6, 5]}


def test_a_swizzled_store_leaves_the_components_of_other_threads(compute):
    source = """RWStructuredBuffer<float4> data;
        [numthreads(2, 1, 1)] void main(uint id : SV_GroupIndex) { if (id) data[0].wy = 2; else data[0].xz = 1; }"""
    assert compute(source, buffers={"data": [[0, 0, 0, 0]]}) == {"data": [[1, 2, 1, 2]]}


def test_byte_address_buffers_and_writable_textures(compute):
    source = """
        RWByteAddressBuffer raw; RWTexture2D<float> image;
        [numthreads(1, 1, 1)] void main() {
            uint size, width, height;
            raw.GetDimensions(size);
            image.GetDimensions(width, height);
            raw.Store2(8, raw.Load2(0).yx + size);
            image[uint2(1, 0)] += width * 10 + height;
        }"""
    found = compute(source, buffers={"raw": np.array([1, 2, 0, 0], np.uint32)}, textures={"image": [[1.0, 2.0]]})
    assert found == {"raw": [1, 2, 18, 17], "image": [[1, 23]]}
