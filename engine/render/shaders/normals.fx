// Shading normals, for ReadNormal. There is no depth buffer here: a pixel is kept if it matches the scene's depth.
// That also drops what a game's own shader has cut out or moved.
#include "emberframe.hlsli"

float4 NormalPS(Pixel pixel) : SV_Target
{
    float3 normal = ReadSurface(pixel).normal;
    float depth = dot(pixel.position - CameraPosition, _ViewToWorld._13_23_33);
    float tolerance = fwidth(depth) + 0.001 * depth;    // a multisampled depth is not taken at the pixel's centre
    clip(tolerance - abs(depth - ReadDepth(pixel.screen.xy / Resolution)));
    return float4(normal, 1);
}

technique Normals
{
    pass
    {
        VertexShader = compile vs_5_0 StandardVS();
        PixelShader = compile ps_5_0 NormalPS();
    }
}
