"""`run_shader` and `run_compute`."""

import numpy as np
import pytest

from engine import shader
from engine.base.errors import EngineError
from engine.d3d import Filter, SamplerDesc
from engine.testing.shaders import run_compute, run_shader


@pytest.fixture
def file(tmp_path):
    def file(source):
        path = tmp_path / "test.hlsl"
        path.write_text(source)
        return path

    return file


@pytest.mark.parametrize("suffix", [".hlsl", ".spv", ".spvasm"])
def test_a_pixel_shader_runs_from_any_form_unclamped_with_row_zero_on_top(file, suffix):
    path = file("""
        int scale; cbuffer C { row_major float2x2 a; float2x2 b; };
        float4 main(float4 at : SV_Position, float2 uv : TEXCOORD) : SV_Target
        { return float4(at.y * scale, uv.x, a[0][1], b[0][1]); }""")
    bytecode = shader.compile_file(path)
    path.with_suffix(".spv").write_bytes(bytecode)
    path.with_suffix(".spvasm").write_text(shader.disassemble(bytecode))
    rows = [[1, 2], [3, 4]]
    picture = run_shader(path.with_suffix(suffix), size=(2, 3), uniforms={"scale": -2.0, "a": rows, "b": rows})
    expected = [[(-2 * y - 1, u, 2, 2) for u in (0.25, 0.75)] for y in range(3)]
    np.testing.assert_array_equal(picture, np.float32(expected), strict=True)


TWO_LIGHTS = """
    struct Light { float2 place; }; ConstantBuffer<Light> key, fill;
    float4 main() : SV_Target { return float4(key.place, fill.place); }"""


def test_a_constant_buffer_template_is_set_as_a_dict_or_by_path(file):
    uniforms = {"key": {"place": (1, 2)}, "fill.place": (3, 4)}
    assert run_shader(file(TWO_LIGHTS), uniforms=uniforms).ravel().tolist() == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("uniforms", "message"), [({"key": (1, 2)}, "give a dict"), ({"key.plaec": (1, 2)}, "did you mean 'place'")]
)
def test_a_value_that_misses_a_constant_buffer_template_is_refused(file, uniforms, message):
    with pytest.raises(EngineError, match=message):
        run_shader(file(TWO_LIGHTS), uniforms=uniforms)


def test_bytecode_that_cannot_run_is_named(tmp_path):
    path = tmp_path / "wrong.spv"
    for bytecode in (b"", shader.compile_source("[numthreads(1, 1, 1)] void main() {}", "main", "cs")):
        path.write_bytes(bytecode)
        with pytest.raises(shader.ShaderError, match=r"wrong\.spv: error"):
            run_shader(path, driver="null")


def test_textures_and_samplers(file):
    path = file("""
        Texture2D grey; Texture3D<int> counts; SamplerState smooth, sharp;
        float4 main() : SV_Target
        { return float4(grey.Sample(smooth, 0.5).r, grey.Sample(sharp, 0.6).r, counts[uint3(0, 0, 1)], N); }""")
    picture = run_shader(
        path,
        textures={"grey": np.uint8([[0, 255]]), "counts": [[[1]], [[-4]]]},
        samplers={"sharp": SamplerDesc(Filter.MIN_MAG_MIP_POINT)},
        defines={"N": "6"},
    )
    np.testing.assert_allclose(picture, [[(0.5, 1, -4, 6)]], atol=0.01)


def test_defaults_state_blocks_and_direct3d9_textures_hold(file):
    path = file("""
        float gain = 3; texture skin, spare; sampler2D s = sampler_state { Texture = <skin>; AddressU = Wrap; };
        float4 main() : COLOR { return gain * tex2D(s, float2(1.25, 0.5)).r; }""")
    assert run_shader(path, textures={"skin": [[2, 5]], "spare": [[0]]})[0, 0, 0] == 6


def test_a_compute_shader_returns_what_it_writes(file):
    path = file("""
        struct Mob { float3 position; uint hits; };
        float gain; StructuredBuffer<float> steps; RWStructuredBuffer<Mob> mobs; RWTexture2D<float> heat;
        [numthreads(2, 1, 1)] void main(uint3 id : SV_DispatchThreadID)
        { mobs[id.x].position.y += steps[id.x] * gain; mobs[id.x].hits = id.x; heat[uint2(id.x, 1)] = gain; }""")
    mobs = np.ones(4, [("position", "f4", 3), ("hits", "u4")])
    buffers = {"steps": [1, 2, 3, 4], "mobs": mobs}
    result = run_compute(path, groups=2, uniforms={"gain": 10}, buffers=buffers, textures={"heat": np.ones((2, 4))})
    assert set(result) == {"mobs", "heat"}
    np.testing.assert_array_equal(result["mobs"]["position"], [(1, y, 1) for y in (11, 21, 31, 41)])
    np.testing.assert_array_equal(result["mobs"]["hits"], range(4))
    np.testing.assert_array_equal(result["heat"], [[1] * 4, [10] * 4])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"uniforms": {"tnit": 1}}, "did you mean 'tint'"),
        ({"textures": {"imgae": [[1]]}}, "did you mean 'image'"),
        ({"textures": {"image": [1, 2]}}, r"give \[height, width\]"),
        ({"size": (0, 4)}, "0 x 4"),
        ({"entry": "mian"}, "mian"),
    ],
)
def test_mistakes_are_explained(file, arguments, message):
    path = file("float tint; Texture2D image; float4 main() : SV_Target { return tint * image.Load(0); }")
    with pytest.raises(EngineError, match=message):
        run_shader(path, driver="null", **arguments)


def test_a_texture_may_be_given_among_the_uniforms(file):
    path = file("Texture2D ramp; float gain; float4 main() : SV_Target { return ramp[uint2(1, 0)].r * gain; }")
    assert run_shader(path, uniforms={"ramp": [[1.0, 2.0]], "gain": 3})[0, 0, 0] == 6


def test_a_uniform_parameter_of_the_entry_point_starts_at_its_default(file):
    path = file("float4 main(uniform float2 a = float2(1, 2), uniform float2 b = 9) : COLOR { return float4(a, b); }")
    assert run_shader(path, uniforms={"b": (3, 4)}).ravel().tolist() == [1, 2, 3, 4]
