// Stands in for standard.fx on the low preset, for fine, matt, solid meshes with no textures.
// Each corner is finished twice, in the sun and in shadow, so that a pixel only has to choose.
#define VERTEX_LIGHT 1
#include "emberframe.hlsli"

struct PrelitPixel
{
    float4 screen : SV_Position;
    float3 sunny : COLOR0;
#if SHADOW_CASCADES
    float3 shaded : COLOR1;
    float3 shadowPlace : SHADOWPLACE;
#endif
#if DISSOLVE
    float solidity : SOLIDITY;
#endif
};

float3 Finished(Surface surface, float sunlight)
{
    return Expose(lerp(Shade(surface, sunlight), surface.early.fog.rgb, surface.early.fog.a));
}

PrelitPixel PrelitVS(Vertex vertex)
{
    Pixel corner = StandardVS(vertex);
    Surface surface = ReadMaterial(corner);

    PrelitPixel pixel;
    pixel.screen = corner.screen;
    pixel.sunny = Finished(surface, 1);
#if SHADOW_CASCADES
    pixel.shaded = Finished(surface, 0);
    pixel.shadowPlace = corner.early.shadowPlace;
#endif
#if DISSOLVE
    pixel.solidity = Solidity(corner.position);
#endif
    return pixel;
}

float4 PrelitPS(PrelitPixel pixel) : SV_Target
{
#if DISSOLVE
    clip(pixel.solidity - Dither(pixel.screen.xy));
#endif
#if SHADOW_CASCADES
    return float4(lerp(pixel.shaded, pixel.sunny, SunlightAt(float4(pixel.shadowPlace, 0))), 1);
#else
    return float4(pixel.sunny, 1);
#endif
}

technique Prelit
{
    pass
    {
        VertexShader = compile vs_5_0 PrelitVS();
        PixelShader = compile ps_5_0 PrelitPS();
    }
}
