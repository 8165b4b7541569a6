// Constants, by how often they change. Colours are linear, and positions are in the world, in metres.

#define _MAX_CASCADES 3
#define _MAX_POINT_LIGHTS 8

cbuffer Frame
{
    float Time;                         // seconds of game time
    float2 Wind;

    float3 SunDirection;                // towards the sun, or at night the moon
    float Exposure;
    float3 SunColor;
    float FogStart;
    float3 SkyLight;                    // ambient light from above
    float FogScale;                     // 1 / the distance over which fog closes
    float3 GroundLight;                 // ambient light from below
    float3 ZenithColor;
    float3 HorizonColor;                // fog has this colour too
    float3 HazeColor;                   // added to it around the sun
    float _AmbientIntensity;
    float3 _CloudLight;
    float _CloudCover;
    float3 _CloudShade;
    float _Starlight;
    float _HasSky;
};

cbuffer _View
{
    float4x4 ViewProjection;            // in a shadow pass, the light's
    float4x4 _ClipToView;
    float4x4 _ViewToWorld;
    float3 CameraPosition;
    float _Handedness;                  // -1 in a mirror
    float2 Resolution;                  // of the target that is being drawn

    float2 ShadowTexel;
    float4x4 SunView;                   // to the sun's space: x and y in metres, z as the shadow map stores it
    float4 Cascades[_MAX_CASCADES];      // centre in the sun's space, 1 / radius, metres a texel; finest first
};

cbuffer _Lights
{
    float4 _ClusterGrid;                // its origin, and cells to a metre
    float3 _ClusterExtent;              // the cells that any light reaches
    int3 _ClusterSides;                 // the cells after which the grid repeats; powers of two
    float4 _AtlasLayout;                // tiles in a row, a tile's side in uv, a texel in tiles, a face in tiles

    int LightCount;                     // these serve when there are too few lights to cluster
    float4 _LightPositions[_MAX_POINT_LIGHTS];   // position, 1 / radius squared
    float4 LightColors[_MAX_POINT_LIGHTS];
};

// For a game's own textures, filtered as well as the preset allows.
SamplerState WrapSampler;
SamplerState ClampSampler;

Texture2D NoiseMap;
SamplerState NoiseSampler;

// Four independent channels of tiling noise from 0 to 1, with a period of 1.
float4 Noise(float2 place)
{
    return NoiseMap.SampleLevel(NoiseSampler, place, 0);
}

// A smooth wave from -1 to 1 with a period of 1. On a software rasteriser it is much cheaper than sin.
float Wave(float phase)
{
    float ramp = abs(frac(phase) * 2 - 1);
    return ramp * ramp * (6 - 4 * ramp) - 1;
}

// Where the wind pushes a thing that is rooted at `place`. Gusts travel across the land.
float2 Gust(float2 place)
{
    float phase = dot(place, float2(0.07, 0.045)) - Time * 0.35;
    return Wind * (0.4 + 0.55 * Wave(phase) + 0.25 * Wave(phase * 2.7 + place.y * 0.13));
}

// A low-discrepancy (R2) dither pattern, from 0 to 1.
float Dither(float2 pixel)
{
    return frac(dot(pixel, float2(0.75487767, 0.56984029)));
}
