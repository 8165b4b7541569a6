// The material properties of a model or terrain at one pixel.

struct Surface
{
    float3 color;
    float alpha;
    float3 normal;
    float metallic;
    float roughness;
    float3 emissive;
    float occlusion;                    // ambient occlusion; 1 is none
    float3 position;
    float2 screen;
    float2 swayed;                      // the sway in x and z, which cached shadows lack
#if VERTEX_LIGHT
    _VertexLighting vertexLight;
#endif
#if SPECULAR
    float3 f0;                          // of the dielectric
    float specular;
#endif
#if TRANSMISSION
    float transmission;
    float ior;
    float thickness;                    // metres
    float3 absorption;                  // a metre
#endif
#if CLEARCOAT
    float clearcoat;
    float clearcoatRoughness;
    float3 coatNormal;
#endif
#if SHEEN
    float3 sheen;
    float sheenRoughness;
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
#if STATIC_SHADOW
    surface.swayed = pixel.swayed;
#endif
#if VERTEX_LIGHT
    surface.vertexLight = pixel.vertexLight;
#endif
    return surface;
}

#if TERRAIN
#include "terrain_surface.hlsli"
#else
#include "model_surface.hlsli"
#endif
