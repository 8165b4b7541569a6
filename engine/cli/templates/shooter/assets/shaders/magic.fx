// The crystals, the ward and the bolts. Run `emberframe play . --dev`, change something here and save.
#include "emberframe.hlsli"

static const float3 Glow = float3(0.05, 0.9, 0.75);    // try float3(1.2, 0.1, 0.5)

float4 MagicPS(Pixel pixel) : SV_Target
{
    Surface surface = ReadSurface(pixel);

    // Faces that turn away from the camera shine most, and veins of light drift upwards.
    float rim = 1 - abs(dot(surface.normal, normalize(CameraPosition - pixel.position)));
    float2 place = float2(pixel.position.x + pixel.position.z, pixel.position.y - 0.4 * Time);
    float veins = pow(saturate(1 - 7 * abs(Noise(place * 0.06).x - 0.5)), 4);

    return Finish(Glow * (0.25 + 1.2 * rim * rim) + (Glow + 0.3) * veins, surface);
}

technique Magic
{
    pass
    {
        VertexShader = compile vs_5_0 StandardVS();
        PixelShader = compile ps_5_0 MagicPS();
    }
}
