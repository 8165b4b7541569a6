// Draws lines at silhouettes and creases. Run it at the stage "screen".
#include "emberframe.hlsli"

float4 Color = float4(0, 0, 0, 1);  // sRGB and opacity
float Width = 1;                    // pixels
float Crease = 0.6;                 // the least angle between faces that gets a line, in radians

float4 OutlinePS(ScreenPixel pixel) : SV_Target
{
    float3 position = ReadPosition(pixel.uv), normal = ReadNormal(pixel.uv);
    float depth = ReadDepth(pixel.uv), edge = 0;
    for (int side = 0; side < 4; side++)
    {
        float2 way = (side < 2 ? float2(1, 0) : float2(0, 1)) * (side % 2 ? 1 : -1);
        float2 uv = pixel.uv + way * Width / Resolution;
        // Measuring from the surface's plane keeps a floor that recedes from counting as an edge.
        bool isStep = abs(dot(ReadPosition(uv) - position, normal)) > 0.02 * depth;
        bool isCrease = dot(ReadNormal(uv), normal) < cos(Crease);
        if ((isStep || isCrease) && ReadDepth(uv) >= depth)     // only the nearer side, so a line is Width wide
            edge = 1;
    }
    float4 scene = ReadScene(pixel.uv);
    return float4(lerp(scene.rgb, Color.rgb, edge * Color.a), scene.a);
}

technique Outline
{
    pass Outline { VertexShader = compile vs_5_0 ScreenVS(); PixelShader = compile ps_5_0 OutlinePS(); }
}
