// Models and terrain that have no shader of their own.
#include "emberframe.hlsli"

float4 StandardPS(Pixel pixel) : SV_Target
{
    Surface surface = ReadSurface(pixel);
    return Finish(Shade(surface), surface);
}

technique Standard
{
    pass
    {
        VertexShader = compile vs_5_0 StandardVS();
        PixelShader = compile ps_5_0 StandardPS();
    }
}
