"""The GLSL asks for the lowest version that serves, and a strict compiler has nothing to say about it."""

import pytest

from engine import shader
from engine.shader import ShaderError
from tests.shader.judges import check_glsl, check_spirv, compiled

PIXEL = "float4 main(float4 p : P, nointerpolation int4 i : I) : SV_Target"

SHADERS = {
    "sampling": (
        "ps",
        f"""Texture1D a; Texture1DArray b; Texture2D c; Texture2DArray d; Texture3D<int4> e; TextureCube f;
        Texture2DMS<float2> g; Buffer<uint> h; SamplerState s; SamplerComparisonState z;
        {PIXEL} {{
            uint w, t, n; c.GetDimensions(w, t); e.GetDimensions(w, t, n);
            return a.Sample(s, p.x, 1) + b.SampleBias(s, p.xy, 1, -1) + c.SampleGrad(s, p.xy, p.zw, p.xy, int2(1, 2))
                + d.SampleLevel(s, p.xyz, 2) + e.Load(i, 1) + f.Sample(s, p.xyz) + g.Load(i.xy, 1).x + h[i.x]
                + w * t * n
                + a.SampleCmp(z, p.x, p.y) + c.SampleCmpLevelZero(z, p.xy, p.z, 1) + d.SampleCmp(z, p.xyz, p.w, 1)
                + d.SampleCmpLevelZero(z, p.xyz, p.w) + f.SampleCmpLevelZero(z, p.xyz, p.w) + d.Load(i, 1);
        }}""",
    ),
    "awkward names and values": (
        "ps",
        f"""struct texture_ {{ float input; int3 __a__b; bool2 gl_x; }};
        static const float table[3] = {{ 1.#INF, -1e-42, 3 }};
        int mix(int main, inout int ef_srem) {{
            while (main > ef_srem) {{ if (main & 1) return main; main /= 3; }}
            return -2147483648;
        }}
        {PIXEL} {{
            texture_ output = {{ p.x, i.xyz, p.xy > 0 }}; int gl_Position = i.w;
            int3 flat = output.gl_x.xyx && i.xyz ? output.__a__b % i.www : i.xyz << i.yzw;
            return float4(flat, mix(i.x, gl_Position)) * table[i.y] + fmod(p, output.input) + ddx_coarse(p);
        }}""",
    ),
    "vertices": (
        "vs",
        """struct Bone { row_major float3x4 pose; float2 tail; }; Bone bones[8]; float scale; float3 straddling;
        struct Out { float4 at : SV_Position; float2 clip : SV_ClipDistance; float2x2 m : M; bool b : B; };
        Out main(float4x4 world : W, uint id : SV_VertexID) {
            Out o = { mul(world, float4(mul(bones[id].pose, world[0]) * scale + straddling, 1)), bones[id].tail,
                      (float2x2)world, id > 2 };
            return o;
        }""",
    ),
    "newer sampling": (
        "ps",
        f"""Texture2D c[2]; TextureCubeArray f; SamplerState s; SamplerComparisonState z;
        {PIXEL} {{
            float4 sum = c[0].GatherGreen(s, p.xy, i.xy) + c[1].GatherCmp(z, p.xy, p.z) + f.SampleCmpLevelZero(z, p, 1);
            for (int k = 0; k < 2; k++) sum += c[k].Sample(s, p.xy);
            float4 exponent, whole, mantissa = frexp(p, exponent), fraction = modf(p, whole);
            precise float exact = p.x * p.y + p.z;
            sum += mantissa * exponent + fraction * whole + EvaluateAttributeAtSample(p, 1) + exact;
            return sum + countbits(i.x);
        }}""",
    ),
    "compute": (
        "cs",
        """struct Item { float3 at; double weight; float2x2 turn; };
        StructuredBuffer<Item> from; RWStructuredBuffer<Item> to; RWStructuredBuffer<int> most;
        RWTexture2D<float4> picture; RWTexture2D<uint> counts; groupshared uint seen[2][4];
        [numthreads(4, 2, 1)] void main(uint3 id : SV_DispatchThreadID, uint index : SV_GroupIndex) {
            uint count, stride, old; from.GetDimensions(count, stride);
            to[id.x] = from[count - id.x]; InterlockedMax(most[0], -int(index));
            InterlockedAdd(seen[id.y][id.x], 1, old); GroupMemoryBarrierWithGroupSync();
            InterlockedCompareExchange(counts[id.xy], old, seen[0][0], old); picture[id.xy] = old;
        }""",
    ),
}
LOWEST = {"sampling": 450, "newer sampling": 400, "compute": 430}


@pytest.mark.parametrize("optimize", [False, True])
@pytest.mark.parametrize("name", SHADERS)
def test_the_lowest_version_that_serves(name, optimize):
    stage, text = SHADERS[name]
    bytecode = compiled(text, stage, optimize)
    check_spirv(bytecode)
    source = shader.to_glsl(bytecode, 460)
    assert source.startswith(f"#version {LOWEST.get(name, 330)} core\n\n")
    check_glsl(source, stage)
    if name == "sampling":  # 450 only adds the check of a sample's index
        check_glsl(shader.to_glsl(bytecode, 330), stage)


@pytest.mark.parametrize(
    ("declarations", "value", "highest", "extension"),
    [
        ("Texture2D t; SamplerState s;", "t.GatherBlue(s, p.xy)", 330, "GL_ARB_gpu_shader5"),
        ("TextureCubeArray t; SamplerState s;", "t.Sample(s, p)", 330, "GL_ARB_texture_cube_map_array"),
        ("", "f16tof32(i.x)", 330, "GL_ARB_shading_language_packing"),
        ("", "(double)p.x * 1.1L", 330, "GL_ARB_gpu_shader_fp64"),
        ("", "ddx_fine(p)", 410, "GL_ARB_derivative_control"),
        ("RWTexture2D<float> t;", "t[i.xy]", 330, "GL_ARB_shader_image_load_store"),
    ],
)
def test_what_the_version_lacks_comes_from_an_extension(declarations, value, highest, extension):
    bytecode = compiled(f"{declarations} {PIXEL} {{ return {value}; }}")
    source = shader.to_glsl(bytecode, highest)
    assert f"#extension {extension} : require" in source
    check_glsl(source, "ps", excusing="extension is only partially supported")  # by glslang itself
    assert "#extension" not in shader.to_glsl(bytecode, 460)


def test_glsl_330_gets_arrays_of_arrays_and_indexed_textures_by_other_means():
    bytecode = compiled("""Texture2D maps[3]; static float weights[2][3] = { 1, 2, 3, 4, 5, 6 };
        float4 main(float4 at : SV_Position) : SV_Target {
            weights[1][at.x] *= 10;
            return maps[at.x].Load(0).x + weights[at.y][at.x];
        }""")
    check_glsl(shader.to_glsl(bytecode, 330), "ps")
    assert "maps_1[" in shader.to_glsl(bytecode, 400)


def test_what_no_extension_gives_is_an_error():
    with pytest.raises(ShaderError, match="a compute shader needs GLSL 420, but the driver stops at 410"):
        shader.to_glsl(compiled(SHADERS["compute"][1], "cs"), 410)
