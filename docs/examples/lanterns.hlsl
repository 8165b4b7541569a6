// Three lanterns in the dark, with a bug that docs/debugger.md finds.
#include "lanterns.hlsli"

float4 main(float2 uv : TEXCOORD0) : SV_Target
{
    float3 color = float3(0.03, 0.04, 0.1);
    for (int i = 0; i < 3; i++)
    {
        float2 lantern = float2(0.25 + 0.25 * i, 0.5);
        color += float3(1, 0.7, 0.3) * Glow(distance(uv, lantern), 0.45);
    }
    return float4(color, 1);
}
