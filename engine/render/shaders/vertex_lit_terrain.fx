// Vertex lighting, on the low preset, for finely tessellated, matt terrain.
// Vertices compute the light in the sun and in shadow, and the fog. A pixel multiplies by the albedo.
#define TERRAIN 1
#define VERTEX_LIGHT 1
#include "emberframe.hlsli"

struct GroundPixel
{
    float4 screen : SV_Position;
    float4 place : PLACE;               // x and z in the world, then across the terrain from 0 to 1
    float3 sunny : COLOR0;
    float3 shaded : COLOR1;
    float3 fog : FOGCOLOR;
    float3 shadowCoord : SHADOWCOORD;
};

GroundPixel GroundVS(Vertex vertex)
{
    Pixel corner = StandardVS(vertex);
    Surface white = PlainSurface(corner, corner.normal);
    float4 fog = corner.vertexLight.fog;

    GroundPixel pixel;
    pixel.screen = corner.screen;
    pixel.place = float4(corner.position.xz, corner.uv.xy);
    pixel.sunny = Shade(white, 1) * (1 - fog.a);
    pixel.shaded = Shade(white, 0) * (1 - fog.a);
    pixel.fog = fog.rgb * fog.a;
    pixel.shadowCoord = corner.vertexLight.shadowCoord;
    return pixel;
}

float4 GroundPS(GroundPixel pixel) : SV_Target
{
    float3 light = lerp(pixel.shaded, pixel.sunny, SunlightAt(float4(pixel.shadowCoord, 0)));
    float3 color = GroundColor(pixel.place.xy, pixel.place.zw) * light + pixel.fog;
    return float4(Deband(Expose(color), pixel.screen.xy), 1);
}

technique Ground
{
    pass
    {
        VertexShader = compile vs_5_0 GroundVS();
        PixelShader = compile ps_5_0 GroundPS();
    }
}
