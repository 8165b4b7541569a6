// Full-screen passes that need no macros.
#include "emberframe.hlsli"

float4 CopyPS(ScreenPixel pixel) : SV_Target
{
    return ReadScene(pixel.uv);
}

float4 CopyOpaquePS(ScreenPixel pixel) : SV_Target
{
    return float4(ReadScene(pixel.uv).rgb, 1);
}

// From premultiplied sRGB numbers to an sRGB target with straight alpha.
float4 DecodePS(ScreenPixel pixel) : SV_Target
{
    float4 color = ReadScene(pixel.uv);
    return float4(FromSrgb(saturate(color.rgb / max(color.a, 1.0 / 255))), color.a);
}

// The difference to the neighbour that is nearer in depth, which is seldom across a silhouette.
float3 Tangent(float2 uv, float2 step)
{
    float3 centre = _ReadViewPosition(uv);
    float3 before = centre - _ReadViewPosition(uv - step), after = _ReadViewPosition(uv + step) - centre;
    bool usesBefore = any(uv + step > 1) || (all(uv - step > 0) && abs(before.z) < abs(after.z));
    return usesBefore ? before : after;
}

float4 NormalsFromDepthPS(ScreenPixel pixel) : SV_Target
{
    float3 normal = cross(Tangent(pixel.uv, float2(1 / Resolution.x, 0)), Tangent(pixel.uv, float2(0, 1 / Resolution.y)));
    return float4(mul(_ViewToWorld, float4(Direction(normal) + float3(0, 0, -1e-4), 0)).xyz, 1);
}

technique Copy { pass { VertexShader = compile vs_5_0 ScreenVS(); PixelShader = compile ps_5_0 CopyPS(); } }
technique CopyOpaque { pass { VertexShader = compile vs_5_0 ScreenVS(); PixelShader = compile ps_5_0 CopyOpaquePS(); } }
technique Decode { pass { VertexShader = compile vs_5_0 ScreenVS(); PixelShader = compile ps_5_0 DecodePS(); } }
technique ClearDepth { pass { VertexShader = compile vs_5_0 ScreenVS(); PixelShader = NULL; } }

technique NormalsFromDepth
{
    pass { VertexShader = compile vs_5_0 ScreenVS(); PixelShader = compile ps_5_0 NormalsFromDepthPS(); }
}
