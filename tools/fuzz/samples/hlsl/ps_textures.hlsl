Texture2D<float4> maps[2] : register(t1, space0); TextureCube sky; Texture2DArray<float> shadows; Texture3D fog;
Texture2DMS<float4, 4> many; Buffer<uint2> list; sampler2D old;
SamplerState smooth : register(s0); SamplerComparisonState test;
float4 tap(Texture2D map, float2 uv) { return map.SampleGrad(smooth, uv, ddx(uv), 0, int2(1, -1)); }
float4 main(centroid float3 uv : TEXCOORD0) : SV_Target1 {
    uint w, h, mips; maps[0].GetDimensions(0, w, h, mips);
    float4 c = tap(maps[1], uv.xy) + sky.SampleBias(smooth, uv, 1) + fog.Load(int4(w, h, 0, 0)) + many.Load(uv.xy, 1);
    c += maps[0].GatherGreen(smooth, uv.xy) + tex2Dlod(old, c) + maps[0].mips[1][list[mips]];
    return c * shadows.SampleCmpLevelZero(test, uv, 0.5);
}
