#define COUNT 2
#if COUNT > 1
typedef float3 Color;
#endif
struct Light { Color color; bool on; int2x2 cells; Color shade(float k = 1) { return color * k; } };
struct Vertex { float4 at : SV_Position; float2 uv : TEXCOORD0; uint id : ID; };
cbuffer Frame : register(b1) { row_major float4x4 world : packoffset(c0); Light lights[COUNT]; };
float gain < string label = "Gain"; > = 2;
static const int2 offsets[] = { 0, 1, 1, 0 };
Texture2D map; TextureCube sky; Texture2D<uint> pair[2]; sampler old;
SamplerState smooth { Filter = ANISOTROPIC; MaxAnisotropy = 4; };
RWStructuredBuffer<Light> store; RWTexture2D<uint> image; RWByteAddressBuffer raw;
groupshared uint total;
BlendState Add { BlendEnable[0] = true; SrcBlend = ONE; };
namespace util { float4 fetch(Texture2D t, float2 uv, out float w) { w = 1; return t.Sample(smooth, uv); } }
Vertex VS(float3 at : POSITION, uint id : SV_VertexID) {
    Vertex v = (Vertex)0; v.at = mul(float4(at, 1), world); v.uv.yx = world._11_22; v.id = id % 3; return v;
}
float4 PS(Vertex v, uniform bool lit) : SV_Target {
    float w; float4 c = util::fetch(map, v.uv, w) + tex2D(old, v.uv) + sky.SampleLevel(smooth, v.at.xyz, 0);
    [unroll] for (int i = 0; i < COUNT; i++) { if (!lights[i].on) continue; c.rgb += lights[i].shade(); }
    switch (v.id) { case 0: c *= gain; break; default: c[i] = pair[1][offsets[i]]; }
    do { w -= 1; } while (w > 0);
    clip(c.a);
    return lit ? saturate(c) : lerp(c, 1, dot(v.uv, ddx(v.uv)));
}
[numthreads(4, 1, 1)] void CS(uint3 id : SV_DispatchThreadID) {
    InterlockedAdd(total, 1); GroupMemoryBarrierWithGroupSync();
    store[id.x] = lights[0]; store[0].cells[1].x <<= 2; image[id.xy] = raw.Load(4) | total;
}
technique11 Main {
    pass { SetVertexShader(CompileShader(vs_5_0, VS())); PixelShader = compile ps_5_0 PS(true); ZEnable = false; }
    pass { SetComputeShader(CompileShader(cs_5_0, CS())); SetBlendState(Add, float4(0, 0, 0, 0), 0xff); }
}
