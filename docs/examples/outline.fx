#include "emberframe.hlsli"

float3 Ink;

float4 OutlinePS(ScreenPixel pixel) : SV_Target
{
    float2 other = pixel.uv + 1.5 / Resolution;
    float3 normal = ReadNormal(pixel.uv);
    bool isStep = abs(dot(ReadPosition(other) - ReadPosition(pixel.uv), normal)) > 0.02 * ReadDepth(pixel.uv);
    return isStep || dot(ReadNormal(other), normal) < 0.7 ? float4(Ink, 1) : ReadScene(pixel.uv);
}

technique Outline { pass { VertexShader = compile vs_5_0 ScreenVS(); PixelShader = compile ps_5_0 OutlinePS(); } }
