// Grass blades. They are a few pixels wide, so they are lit per vertex.
#include "emberframe.hlsli"

float GrassDistance;

struct Blade
{
    float4 root : POSITION;             // w is its rank, from 0 to 1: low ranks are seen from farthest away
    float3 offset : OFFSET;             // from the root to this corner
    float3 normal : NORMAL;             // the ground's, so that grass and ground are lit alike
    float3 color : COLOR;
};

struct BladePixel
{
    float4 screen : SV_Position;
    centroid float3 color : COLOR;
};

BladePixel GrassVS(Blade blade)
{
    // With distance the grass thins out, and each blade shrinks away rather than popping.
    float kept = saturate(2 - 2 * distance(blade.root.xyz, CameraPosition) / GrassDistance);
    float3 offset = blade.offset * saturate((kept * 1.25 - blade.root.w) * 4);
    offset.xz += Gust(blade.root.xz) * offset.y * 0.3;

    Surface surface = PlainSurface(blade.root.xyz + offset, blade.normal, 0);
    surface.color = blade.color;

    BladePixel pixel;
    pixel.screen = mul(ViewProjection, float4(surface.position, 1));
    pixel.color = Finish(Shade(surface), surface).rgb;
    return pixel;
}

float4 GrassPS(BladePixel pixel) : SV_Target
{
    return float4(pixel.color, 1);
}

technique Grass
{
    pass
    {
        VertexShader = compile vs_5_0 GrassVS();
        PixelShader = compile ps_5_0 GrassPS();
    }
}
