// Bloom, tone mapping and FXAA.
#include "emberframe.hlsli"

float2 Texel;                           // the size of one of Scene's texels
float BloomStrength;
Texture2D Bloom;

// A box filter of four bilinear taps.
float4 BoxFilter(float2 uv)
{
    float4 corner = float4(Texel, -Texel);
    float4 above = ReadScene(uv + corner.xw) + ReadScene(uv + corner.zw);
    return (above + ReadScene(uv + corner.xy) + ReadScene(uv + corner.zy)) / 4;
}

// The bright pass. The cap suppresses fireflies.
float4 BrightPassPS(ScreenPixel pixel) : SV_Target
{
    float4 color = BoxFilter(pixel.uv);
    float peak = max(_MaxComponent(color.rgb), 1e-4);
    float excess = max(peak - 0.8, 0);
    return float4(color.rgb * color.a * min(excess * excess / (excess + 0.5), 6) / peak, 1);
}

// Downsamples, and with additive blending upsamples.
float4 BlurPS(ScreenPixel pixel) : SV_Target
{
    return BoxFilter(pixel.uv);
}

float4 ToneMapPS(ScreenPixel pixel) : SV_Target
{
    float4 scene = ReadScene(pixel.uv);
    float lit = saturate(scene.a);
#if BLOOM
    scene.rgb += Bloom.SampleLevel(SceneSampler, pixel.uv, 0).rgb * BloomStrength;
#endif
    float3 encoded = ToSrgb(lerp(scene.rgb, ToneMap(scene.rgb), lit));
    return float4(lerp(encoded, Deband(encoded, pixel.screen.xy), lit), 1);
}

// Finds the direction of an edge from the four diagonal neighbours, and blurs along it.
float4 FxaaPS(ScreenPixel pixel) : SV_Target
{
    float4 corner = float4(Texel, -Texel) * 0.5;
    float3 centre = ReadScene(pixel.uv).rgb;
    float4 around = float4(
        Luminance(ReadScene(pixel.uv + corner.zw).rgb), Luminance(ReadScene(pixel.uv + corner.xw).rgb),
        Luminance(ReadScene(pixel.uv + corner.zy).rgb), Luminance(ReadScene(pixel.uv + corner.xy).rgb));
    float2 slope = float2(dot(around, float4(-1, 1, -1, 1)), dot(around, float4(-1, -1, 1, 1)));

    // The nearer an edge is to level or upright, the longer its steps are.
    float2 along = float2(-slope.y, slope.x) / (min(abs(slope.x), abs(slope.y)) + 0.04);
    along = clamp(along, -3, 3) * Texel * 0.4;
    float3 smoothed = (ReadScene(pixel.uv + along).rgb + ReadScene(pixel.uv - along).rgb + centre) / 3;
    return float4(lerp(centre, smoothed, smoothstep(0.04, 0.12, length(slope))), 1);
}

technique BrightPass
{
    pass { VertexShader = compile vs_5_0 ScreenVS(); PixelShader = compile ps_5_0 BrightPassPS(); }
}

technique Blur
{
    pass { VertexShader = compile vs_5_0 ScreenVS(); PixelShader = compile ps_5_0 BlurPS(); }
}

technique ToneMapping
{
    pass { VertexShader = compile vs_5_0 ScreenVS(); PixelShader = compile ps_5_0 ToneMapPS(); }
}

technique Fxaa
{
    pass { VertexShader = compile vs_5_0 ScreenVS(); PixelShader = compile ps_5_0 FxaaPS(); }
}
