// Shadows. The sun's cascades lie side by side in one depth texture, and the other lights' tiles in another.

Texture2D<float> ShadowMap;
Texture2D<float> _ShadowAtlas;
SamplerComparisonState ShadowSampler;

// Where a surface lies in the finest cascade that holds it: x and y from -1 to 1, its depth, and the cascade's number.
float4 _ShadowCoord(Surface surface)
{
#if SHADOW_CASCADES
    float3 place = mul(SunView, float4(surface.position - float3(surface.swayed.x, 0, surface.swayed.y), 1)).xyz;
    float number = SHADOW_CASCADES - 1;
    float4 cascade = Cascades[SHADOW_CASCADES - 1];
#if SHADOW_CASCADES > 1
    float border = 0.97 - 0.12 * Dither(surface.screen);  // dithering hides the seam between cascades
    for (int finer = SHADOW_CASCADES - 2; finer >= 0; finer--)
    {
        bool holds = all(abs(place.xy - Cascades[finer].xy) * Cascades[finer].z < border);
        number = holds ? finer : number;
        cascade = holds ? Cascades[finer] : cascade;
    }
#endif
    // Normal offset bias, scaled by the filter's width.
    place += mul(SunView, float4(surface.normal * cascade.w * (0.6 + 0.5 * SHADOW_TAPS), 0)).xyz;
    return float4((place.xy - cascade.xy) * cascade.z, place.z, number);
#else
    return 0;
#endif
}

#if SHADOW_CASCADES
// Percentage-closer filtering with SHADOW_TAPS x SHADOW_TAPS bilinear taps.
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

// The part of the sun's light that reaches a _ShadowCoord. Shadows fade away towards the edge of the last cascade.
float SunlightAt(float4 place)
{
#if SHADOW_CASCADES
    float2 uv = place.xy * float2(0.5, -0.5) + 0.5;
    uv.x = (uv.x + place.w) / SHADOW_CASCADES;
    float fade = place.w < SHADOW_CASCADES - 1 ? 0 : saturate(max(abs(place.x), abs(place.y)) * 6 - 4.9);
    return lerp(FilterShadow(uv, min(place.z, 1)), 1, fade);
#else
    return 1;
#endif
}

// 0 in shadow, and 1 in the open.
float Sunlight(Surface surface)
{
#if VERTEX_LIGHT
    return SunlightAt(float4(surface.vertexLight.shadowCoord, 0));
#else
    return SunlightAt(_ShadowCoord(surface));
#endif
}

#if LIGHT_SHADOW_TAPS
// How much of a point or spot light reaches a surface at `offset` from it. For a spot that has a single tile, `right`
// is scaled so that the cone fills the tile; otherwise it is 0, and six tiles make a cube.
float _LightShadow(float3 offset, float3 normal, float radius, float firstTile, float3 forward, float3 right)
{
    float texel = 2 * _MaxComponent(abs(offset)) * _AtlasLayout.z;
#if SPOT_LIGHTS
    float zoom = length(right);
    texel = zoom > 0 ? 2 * length(offset) * _AtlasLayout.z / zoom : texel;
#endif
    offset += normal * texel * (1 + 0.5 * LIGHT_SHADOW_TAPS);       // normal offset bias

    float3 size = abs(offset);
    bool isX = size.x >= max(size.y, size.z), isY = size.y >= size.z;
    float3 local = isX ? offset.yzx : isY ? offset.zxy : offset;
    float tile = firstTile + (isX ? 0.0 : isY ? 2.0 : 4.0) + (local.z < 0 ? 1.0 : 0.0);
    local.yz = local.z < 0 ? -local.yz : local.yz;
#if SPOT_LIGHTS
    if (zoom > 0)
    {
        local = float3(dot(offset, right), dot(offset, cross(forward, right)), dot(offset, forward));
        tile = firstTile;
    }
#endif

    const float near = 0.004;
    float inverseDepth = 1 / max(local.z, 1e-6);
    float depth = (1 - near * 1.002 * radius * inverseDepth) * (1 / (1 - near));
    float row = floor((tile + 0.5) / _AtlasLayout.x);
    float2 uv = clamp(local.xy * inverseDepth, -1, 1) * float2(0.5, -0.5) * _AtlasLayout.w + 0.5;
    uv = (uv + float2(tile - row * _AtlasLayout.x, row)) * _AtlasLayout.y;
#if LIGHT_SHADOW_TAPS > 1
    float sum = 0;
    for (int tap = 0; tap < 4; tap++)
    {
        float2 corner = (float2(tap & 1, tap >> 1) - 0.5) * _AtlasLayout.y * _AtlasLayout.z;
        sum += _ShadowAtlas.SampleCmpLevelZero(ShadowSampler, uv + corner, depth);
    }
    return sum / 4;
#else
    return _ShadowAtlas.SampleCmpLevelZero(ShadowSampler, uv, depth);
#endif
}
#endif
