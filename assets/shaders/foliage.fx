// Trees. They dissolve close to the camera, so that no crown can hide the hero.
#include "emberframe.hlsli"

static const float Gone = 5.5;      // metres from the camera
static const float Whole = 7;

float4 FoliagePS(Pixel pixel) : SV_Target
{
    float away = distance(pixel.position, CameraPosition);
    clip((away - Gone) / (Whole - Gone) - Dither(pixel.screen.xy));

    Surface surface = ReadSurface(pixel);
    return Finish(Shade(surface), surface);
}

technique Foliage
{
    pass
    {
        VertexShader = compile vs_5_0 StandardVS();
        PixelShader = compile ps_5_0 FoliagePS();
    }
}
