// Screen-space ambient occlusion. Run it at the stage "opaque".
#include "emberframe.hlsli"

float Radius = 0.6;     // metres
float Strength = 1;

static const int Samples = 12;

// How open the hemisphere over each pixel is, and its depth for the blur. The samples turn in a 4 x 4 pattern.
float4 OcclusionPS(ScreenPixel pixel) : SV_Target
{
    float3 position = ReadPosition(pixel.uv), normal = ReadNormal(pixel.uv);
    float3 tangent = normalize(cross(normal, abs(normal.y) < 0.9 ? float3(0, 1, 0) : float3(1, 0, 0)));
    float3 bitangent = cross(normal, tangent);
    // A normal map may lean the hemisphere into the surface, which must not occlude itself.
    float3 face = normalize(cross(ddx(position), ddy(position)));
    face *= dot(face, normal) < 0 ? -1 : 1;
    float phase = dot(fmod(floor(pixel.screen.xy), 4), float2(1, 4)) / 16;

    float occlusion = 0;
    for (int index = 0; index < Samples; index++)
    {
        float spread = sqrt((index + 0.5) / Samples), turn = index * 2.39996 + phase * 6.28319;
        float3 direction = (tangent * cos(turn) + bitangent * sin(turn)) * spread + normal * sqrt(1 - spread * spread);
        float reach = Radius * lerp(0.15, 1, frac(index * 0.618 + phase * 7));
        float4 seen = mul(ViewProjection, float4(position + direction * reach, 1));
        float3 offset = ReadPosition(seen.xy / seen.w * float2(0.5, -0.5) + 0.5) - position;
        float gap = length(offset) + 1e-4;
        occlusion += saturate(2 * min(dot(normal, offset), dot(face, offset)) / gap - 0.3) * saturate(2 - gap / Radius);
    }
    return float4(1 - occlusion / Samples, min(ReadDepth(pixel.uv), 60000), 0, 1);
}

// Averages the pattern away, over the neighbours at about this pixel's depth.
float4 BlurPS(ScreenPixel pixel) : SV_Target
{
    float depth = ReadScene(pixel.uv).y;
    float2 sum = 0;
    for (int tap = 0; tap < 16; tap++)
    {
        float2 neighbour = ReadScene(pixel.uv + (float2(tap % 4, tap / 4) - 2) / Resolution).xy;
        sum += float2(neighbour.x, 1) * saturate(1 - abs(neighbour.y - depth) / (Radius + 0.02 * depth));
    }
    return sum.x / sum.y;
}

float4 ApplyPS(ScreenPixel pixel) : SV_Target
{
    float4 color = ReadOriginal(pixel.uv);
    float open = pow(max(ReadScene(pixel.uv).x, 0.01), Strength);
    // Light bounces about in a bright crevice, so less of it is lost there.
    return float4(color.rgb * open / (1 - 0.6 * saturate(color.rgb) * (1 - open)), color.a);
}

technique AmbientOcclusion
{
    pass Occlusion < float Scale = 0.5; >
    {
        VertexShader = compile vs_5_0 ScreenVS();
        PixelShader = compile ps_5_0 OcclusionPS();
    }
    pass Blur < float Scale = 0.5; >
    {
        VertexShader = compile vs_5_0 ScreenVS();
        PixelShader = compile ps_5_0 BlurPS();
    }
    pass Apply { VertexShader = compile vs_5_0 ScreenVS(); PixelShader = compile ps_5_0 ApplyPS(); }
}
