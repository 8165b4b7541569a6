// Vertex lighting, on the low preset, for finely tessellated, matt, opaque meshes with no textures.
// Each vertex is shaded twice, in the sun and in shadow, so that a pixel only looks up the shadow.
#define VERTEX_LIGHT 1
#include "emberframe.hlsli"

struct LitPixel
{
    float4 screen : SV_Position;
    float3 sunny : COLOR0;
#if SHADOW_CASCADES
    float3 shaded : COLOR1;
    float3 shadowCoord : SHADOWCOORD;
#endif
};

float3 ShadeVertex(Surface surface, float sunlight)
{
    return Expose(lerp(Shade(surface, sunlight), surface.vertexLight.fog.rgb, surface.vertexLight.fog.a));
}

LitPixel VertexLitVS(Vertex vertex)
{
    Pixel corner = StandardVS(vertex);
    Surface surface = ReadMaterial(corner);

    LitPixel pixel;
    pixel.screen = corner.screen;
    pixel.sunny = ShadeVertex(surface, 1);
#if SHADOW_CASCADES
    pixel.shaded = ShadeVertex(surface, 0);
    pixel.shadowCoord = corner.vertexLight.shadowCoord;
#endif
    return pixel;
}

float4 VertexLitPS(LitPixel pixel) : SV_Target
{
#if SHADOW_CASCADES
    return float4(lerp(pixel.shaded, pixel.sunny, SunlightAt(float4(pixel.shadowCoord, 0))), 1);
#else
    return float4(pixel.sunny, 1);
#endif
}

technique VertexLit
{
    pass
    {
        VertexShader = compile vs_5_0 VertexLitVS();
        PixelShader = compile ps_5_0 VertexLitPS();
    }
}
