// The security monitor: a camera's picture on an old, curved tube.
#include "emberframe.hlsli"

Texture2D Feed;

float4 MonitorPS(Pixel pixel) : SV_Target
{
    float2 offset = pixel.uv.xy - 0.5;
    float2 uv = 0.5 + offset * (0.94 + 0.16 * dot(offset, offset));
    float3 picture = Feed.Sample(ClampSampler, uv).rgb;
    float3 color = 0.02 + 1.3 * lerp(picture, Luminance(picture) * float3(0.7, 1.1, 1.3), 0.55);

    float lines = 0.92 + 0.08 * Wave(uv.y * 40) + 0.1 * Wave(uv.y - 0.3 * Time);
    return Finish(color * lines * (1 - 1.4 * dot(offset, offset)), ReadSurface(pixel));
}

technique Monitor
{
    pass
    {
        VertexShader = compile vs_5_0 StandardVS();
        PixelShader = compile ps_5_0 MonitorPS();
    }
}
