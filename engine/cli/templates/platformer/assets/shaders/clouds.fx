// The sea of clouds. Run `emberframe play . --dev`, change something here and save: the game shows it at once.
#include "emberframe.hlsli"

static const float3 Crest = float3(0.95, 0.86, 0.9);    // try float3(1.4, 0.5, 0.25) for a sunset
static const float3 Trough = float3(0.16, 0.36, 0.85);
static const float Size = 230;                          // in metres
static const float Speed = 0.004;

float Height(float2 place)
{
    return 0.75 * Noise(place + Time * Speed).x + 0.25 * Noise(place * 3.1 - Time * Speed).y;
}

float4 CloudsPS(Pixel pixel) : SV_Target
{
    // Where the clouds are lower a little way towards the sun, their slope faces it.
    float2 place = pixel.position.xz / Size;
    float height = Height(place);
    float slope = height - Height(place + SunDirection.xz * 0.012);
    float light = smoothstep(0.1, 0.9, height + 2 * slope);

    return Finish(lerp(Trough, Crest, light), ReadSurface(pixel));
}

technique Clouds
{
    pass
    {
        VertexShader = compile vs_5_0 StandardVS();
        PixelShader = compile ps_5_0 CloudsPS();
    }
}
