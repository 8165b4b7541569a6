// What a model or the terrain looks like at one pixel, before any light falls on it.

struct Surface
{
    float3 color;
    float alpha;
    float3 normal;
    float metallic;
    float roughness;
    float3 emissive;
    float occlusion;                    // the part of the ambient light that arrives
    float3 position;
    float2 screen;
    float2 swayed;                      // from where the shadow map has it, in x and z
#if VERTEX_LIGHT
    EarlyLight early;
#endif
};

Surface PlainSurface(float3 position, float3 normal, float2 screen)
{
    Surface surface = (Surface)0;
    surface.color = 1;
    surface.alpha = 1;
    surface.normal = normal;
    surface.roughness = 1;
    surface.occlusion = 1;
    surface.position = position;
    surface.screen = screen;
    return surface;
}

Surface PlainSurface(Pixel pixel, float3 normal)
{
    Surface surface = PlainSurface(pixel.position, normal, pixel.screen.xy);
#if STILL_SHADOW
    surface.swayed = pixel.swayed;
#endif
#if VERTEX_LIGHT
    surface.early = pixel.early;
#endif
    return surface;
}

#if TERRAIN
#include "terrain_surface.hlsli"
#else
#include "model_surface.hlsli"
#endif
