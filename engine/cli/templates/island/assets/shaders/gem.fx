// The gems. Run `emberframe play . --dev`, change something here and save: the game shows it at once.
#include "emberframe.hlsli"

static const float3 Glow = float3(0.1, 0.9, 1.4);    // try float3(2, 0.3, 0.1) for rubies

float4 GemPS(Pixel pixel) : SV_Target
{
    Surface surface = ReadSurface(pixel);

    // Faces that turn away from the camera shine most, and a band of light climbs through the stone.
    float rim = 1 - saturate(dot(surface.normal, normalize(CameraPosition - pixel.position)));
    float band = smoothstep(0.6, 1, sin(5 * pixel.position.y - 4 * Time));
    surface.emissive = Glow * (0.1 + rim * rim + 0.6 * band);

    return Finish(Shade(surface), surface);
}

technique Gem
{
    pass
    {
        VertexShader = compile vs_5_0 StandardVS();
        PixelShader = compile ps_5_0 GemPS();
    }
}
