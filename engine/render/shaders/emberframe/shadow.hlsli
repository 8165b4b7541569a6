// The sun's shadow. Its cascades lie side by side in one depth texture.

Texture2D<float> ShadowMap;
SamplerComparisonState ShadowSampler;

#if SHADOW_CASCADES
// 0 in the middle of a cascade, and 1 at its edge.
float CascadeReach(float2 place, float4 cascade)
{
    float2 offset = abs(place - cascade.xy) * cascade.z;
    return max(offset.x, offset.y);
}

// SHADOW_TAPS by SHADOW_TAPS lookups, each of which blends four texels.
float FilterShadow(float2 uv, float depth)
{
#if SHADOW_TAPS > 1
    float sum = 0;
    for (int tap = 0; tap < SHADOW_TAPS * SHADOW_TAPS; tap++)
    {
        float2 offset = float2(tap % SHADOW_TAPS, tap / SHADOW_TAPS) - (SHADOW_TAPS - 1) * 0.5;
        sum += ShadowMap.SampleCmpLevelZero(ShadowSampler, uv + offset * ShadowTexel, depth);
    }
    return sum / (SHADOW_TAPS * SHADOW_TAPS);
#else
    return ShadowMap.SampleCmpLevelZero(ShadowSampler, uv, depth);
#endif
}
#endif

// The part of the sun's light that reaches a surface: 0 in shadow, 1 in the open.
float Sunlight(Surface surface)
{
#if SHADOW_CASCADES
    float3 place = mul(SunView, float4(surface.position, 1)).xyz;

    // Take the finest cascade that holds the place. A dithered border hides the change of sharpness.
    float column = SHADOW_CASCADES - 1;
    float4 cascade = Cascades[SHADOW_CASCADES - 1];
    float fade = saturate(CascadeReach(place.xy, cascade) * 6 - 4.9);
#if SHADOW_CASCADES > 1
    float border = 0.97 - 0.12 * Dither(surface.screen);
    for (int finer = SHADOW_CASCADES - 2; finer >= 0; finer--)
    {
        bool holds = CascadeReach(place.xy, Cascades[finer]) < border;
        column = holds ? finer : column;
        cascade = holds ? Cascades[finer] : cascade;
    }
#endif

    // Stepping off the surface by the filter's width keeps it from shading itself.
    place += mul(SunView, float4(surface.normal * cascade.w * (0.6 + 0.5 * SHADOW_TAPS), 0)).xyz;
    float2 uv = (place.xy - cascade.xy) * cascade.z * float2(0.5, -0.5) + 0.5;
    uv.x = (uv.x + column) / SHADOW_CASCADES;
    return lerp(FilterShadow(uv, min(place.z, 1)), 1, fade);
#else
    return 1;
#endif
}
