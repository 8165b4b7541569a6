// A model in one flat colour. The renderer draws it only where the depth buffer holds something nearer.
#define LIGHTING_UNLIT 1
#include "emberframe.hlsli"

static const float Tolerance = 0.2;     // metres; feet that dip into a floor are not hidden

float3 SilhouetteColor;

Pixel SilhouetteVS(Vertex vertex)
{
    Pixel pixel = Place(vertex);
    float4 nearer = mul(ViewProjection, float4(pixel.position - _ViewToWorld._13_23_33 * Tolerance, 1));
    pixel = Project(pixel);
    pixel.screen.z = nearer.w > 0 ? nearer.z / nearer.w * pixel.screen.w : pixel.screen.z;
    return pixel;
}

float4 SilhouettePS(Pixel pixel) : SV_Target
{
    return Finish(SilhouetteColor, PlainSurface(pixel, pixel.normal));
}

technique Silhouette
{
    pass
    {
        VertexShader = compile vs_5_0 SilhouetteVS();
        PixelShader = compile ps_5_0 SilhouettePS();
    }
}
