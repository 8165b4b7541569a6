// The boost pads. Run `emberframe play . --dev`, change something here and save: the game shows it at once.
#include "emberframe.hlsli"

static const float3 Glow = float3(0.1, 1.3, 2.2);    // try float3(2.5, 0.7, 0.1) for fire
static const float Arrows = 3, Speed = 2.5;

float4 PadPS(Pixel pixel) : SV_Target
{
    Surface surface = ReadSurface(pixel);

    // Stripes that lag towards the sides make chevrons, and time slides them along the pad.
    float aside = abs(pixel.uv.x - 0.5);
    float stripe = frac((pixel.uv.y + 0.6 * aside) * Arrows - Speed * Time);
    float chevron = smoothstep(0.3, 0.9, stripe) * smoothstep(1, 0.95, stripe);
    surface.emissive = Glow * max(chevron, step(0.46, aside));

    return Finish(Shade(surface), surface);
}

technique Pad
{
    pass
    {
        VertexShader = compile vs_5_0 StandardVS();
        PixelShader = compile ps_5_0 PadPS();
    }
}
