// Depth as the sun sees it. The renderer sets ViewProjection to each cascade's in turn.
#include "emberframe.hlsli"

#if ALPHA_MASK
void CutOutPS(Pixel pixel)
{
    ReadBaseColor(pixel);
}
#else
float4 DepthVS(Vertex vertex) : SV_Position
{
    return StandardVS(vertex).screen;
}
#endif

technique Shadow
{
    pass
    {
#if ALPHA_MASK
        VertexShader = compile vs_5_0 StandardVS();
        PixelShader = compile ps_5_0 CutOutPS();
#else
        VertexShader = compile vs_5_0 DepthVS();
        PixelShader = NULL;
#endif
    }
}
