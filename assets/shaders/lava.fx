// The ground of the Ember King's arena. The map's fourth layer says how hot it is: warm stone glows in its
// cracks, and hot stone is lava.
#include "emberframe.hlsli"

static const float3 Crust = float3(0.16, 0.012, 0.008);
static const float3 Molten = float3(1.25, 0.16, 0.01);
static const float3 Hottest = float3(1.9, 0.8, 0.07);

float4 LavaPS(Pixel pixel) : SV_Target
{
    Surface surface = ReadSurface(pixel);
#ifdef TERRAIN
    float heat = SplatMap.SampleLevel(SplatSampler, pixel.uv.xy, 0).a;
#else
    float heat = 1; // a model has no layers, so it is all lava
#endif

    // One pattern bends another, which sinks with time, so that lava churns where it lies and runs down where it falls.
    float2 place = pixel.position.xz;
    float4 swirl = Noise(place / 40 + Time * 0.006);
    float churn = Noise(place / 16 + swirl.xy * 0.3 + (pixel.position.y * 0.02 + Time * 0.015)).z;
    float3 lava = lerp(Crust, Molten, smoothstep(0.3, 0.42, churn));
    lava = lerp(lava, Hottest, smoothstep(0.5, 0.75, churn));

    float crack = smoothstep(0.065, 0.025, Luminance(surface.color)) * smoothstep(0.08, 0.3, heat) * step(-0.05, -abs(pixel.position.y));
    float3 glow = Molten * (crack * (0.8 + 0.3 * Wave(Time * 0.25 + swirl.w * 2)) + heat * heat * heat * 1.5);

    return Finish(lerp(Shade(surface) + glow, lava, smoothstep(0.55, 0.7, heat + 0.3 * (churn - 0.5))), surface);
}

technique Lava
{
    pass
    {
        VertexShader = compile vs_5_0 StandardVS();
        PixelShader = compile ps_5_0 LavaPS();
    }
}
