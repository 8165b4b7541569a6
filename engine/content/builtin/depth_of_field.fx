// Blurs what is nearer or farther than the focus. Run it at the stage "hdr".
#include "emberframe.hlsli"

float Focus = 8;        // metres
float Blur = 0.012;     // the blur's radius at infinity and its limit nearby, as a fraction of the picture's height

static const int Samples = 40;

// The circle of confusion, in units of Blur: negative before the focus.
float Confusion(float2 uv)
{
    return clamp(1 - Focus / ReadDepth(uv), -1, 1);
}

float4 DownsamplePS(ScreenPixel pixel) : SV_Target
{
    return float4(ReadScene(pixel.uv).rgb, Confusion(pixel.uv));
}

// Gathers the neighbours whose circles reach this pixel. Alpha is the largest blur that lies over it.
float4 GatherPS(ScreenPixel pixel) : SV_Target
{
    float4 centre = ReadScene(pixel.uv);
    float4 sum = float4(centre.rgb, 1);
    float widest = abs(centre.a);
    for (int index = 0; index < Samples; index++)
    {
        float radius = sqrt((index + 0.5) / Samples), turn = index * 2.39996;
        float2 offset = float2(cos(turn) * Resolution.y / Resolution.x, sin(turn)) * radius * Blur;
        float4 neighbour = ReadScene(pixel.uv + offset);
        // A blurred background must not spill over what is sharp before it.
        float size = neighbour.a > centre.a ? min(abs(neighbour.a), abs(centre.a)) : abs(neighbour.a);
        float weight = smoothstep(radius - 0.1, radius + 0.1, size);
        sum += float4(neighbour.rgb, 1) * weight;
        widest = max(widest, size * weight);
    }
    return float4(sum.rgb / sum.a, widest);
}

float4 CombinePS(ScreenPixel pixel) : SV_Target
{
    float4 sharp = ReadOriginal(pixel.uv), blurred = ReadScene(pixel.uv);
    return float4(lerp(sharp.rgb, blurred.rgb, smoothstep(0.5, 2, blurred.a * Blur * Resolution.y)), sharp.a);
}

technique DepthOfField
{
    pass Downsample < float Scale = 0.5; >
    {
        VertexShader = compile vs_5_0 ScreenVS();
        PixelShader = compile ps_5_0 DownsamplePS();
    }
    pass Gather < float Scale = 0.5; >
    {
        VertexShader = compile vs_5_0 ScreenVS();
        PixelShader = compile ps_5_0 GatherPS();
    }
    pass Combine { VertexShader = compile vs_5_0 ScreenVS(); PixelShader = compile ps_5_0 CombinePS(); }
}
