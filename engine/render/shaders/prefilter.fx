// Fills a row of the environment atlas: a sky image becomes a cube, which is then blurred for each roughness.
#include "emberframe.hlsli"

TextureCube Source;
float SourceMip;
float3 FaceForward;
float3 FaceUp;
float TileSide;
float TileRoughness;
int Samples;
bool IsDiffuse;

static const float Pi = 3.1415927;

float4 ToCubePS(ScreenPixel pixel) : SV_Target
{
    float2 place = pixel.uv * 2 - 1;
    return float4(_ReadSkyImage(normalize(FaceForward + cross(FaceUp, FaceForward) * place.x - FaceUp * place.y), SourceMip), 1);
}

// From 0 to 1 inside the tile's border.
float2 TilePlace(float2 uv)
{
    return (uv * TileSide - 1) / (TileSide - 2);
}

// The border repeats what lies across the octahedron's folded edge, so that filtering has no seam.
float3 FromOctahedron(float2 place)
{
    place = place * 2 - 1;
    place = abs(place.x) > 1 ? float2(2 * sign(place.x) - place.x, -place.y) : place;
    place = abs(place.y) > 1 ? float2(-place.x, 2 * sign(place.y) - place.y) : place;
    float height = 1 - abs(place.x) - abs(place.y);
    place = height < 0 ? (1 - abs(place.yx)) * (place < 0 ? -1 : 1) : place;
    return normalize(float3(place.x, height, place.y));
}

// A microfacet normal about +z, drawn from GGX on a Fibonacci spiral. With an alpha of 1 they are cosine-weighted.
float3 ImportanceSampleGgx(int index, float alpha)
{
    float part = (index + 0.5) / Samples, turn = 2 * Pi * frac(index * 0.618034);
    float squaredCosine = (1 - part) / (1 + (alpha * alpha - 1) * part);
    return float3(float2(cos(turn), sin(turn)) * sqrt(saturate(1 - squaredCosine)), sqrt(squaredCosine));
}

// Filtered importance sampling: each sample reads the mip whose texels are as large as its share of the lobe.
float4 PrefilterPS(ScreenPixel pixel) : SV_Target
{
    float3 normal = FromOctahedron(TilePlace(pixel.uv));
    float3 tangent = normalize(cross(abs(normal.y) < 0.999 ? float3(0, 1, 0) : float3(1, 0, 0), normal));
    float3x3 toWorld = float3x3(tangent, cross(normal, tangent), normal);
    float alpha = max(TileRoughness * TileRoughness, 1e-3);
    float2 size;
    Source.GetDimensions(size.x, size.y);

    float4 sum = 0;
    for (int index = 0; index < Samples; index++)
    {
        float3 facet = ImportanceSampleGgx(index, alpha);
        float3 direction = IsDiffuse ? facet : Samples > 1 ? 2 * facet.z * facet - float3(0, 0, 1) : float3(0, 0, 1);
        float lobe = alpha / (facet.z * facet.z * (alpha * alpha - 1) + 1);
        float density = IsDiffuse ? facet.z / Pi : lobe * lobe / (4 * Pi);
        float mip = Samples > 1 ? 0.5 * log2(6 * size.x * size.y / (4 * Pi * Samples * density)) : 0;
        float weight = IsDiffuse ? 1 : saturate(direction.z);
        sum += float4(Source.SampleLevel(SceneSampler, mul(direction, toWorld), clamp(mip, 0, 5)).rgb, 1) * weight;
    }
    return sum / sum.a;
}

// The split-sum table, by the square root of the cosine to the camera and by the roughness.
float4 BrdfPS(ScreenPixel pixel) : SV_Target
{
    float2 place = saturate(TilePlace(pixel.uv));
    float NdotV = max(place.x * place.x, 0.002), alpha = max(place.y * place.y, 1e-3), squared = alpha * alpha;
    float3 toCamera = float3(sqrt(1 - NdotV * NdotV), 0, NdotV);
    float2 sum = 0;
    for (int index = 0; index < Samples; index++)
    {
        float3 facet = ImportanceSampleGgx(index, alpha);
        float VdotH = saturate(dot(toCamera, facet)), NdotL = saturate(2 * VdotH * facet.z - NdotV);
        float masking = NdotL * sqrt(lerp(NdotV * NdotV, 1, squared)) + NdotV * sqrt(lerp(NdotL * NdotL, 1, squared));
        float grazing = _SchlickWeight(VdotH);
        sum += float2(1 - grazing, grazing) * 2 * NdotL * VdotH / (masking * facet.z);
    }
    return float4(sum / max(Samples, sum.x + sum.y), 0, 1);
}

technique ToCube { pass { VertexShader = compile vs_5_0 ScreenVS(); PixelShader = compile ps_5_0 ToCubePS(); } }
technique Prefilter { pass { VertexShader = compile vs_5_0 ScreenVS(); PixelShader = compile ps_5_0 PrefilterPS(); } }
technique Brdf { pass { VertexShader = compile vs_5_0 ScreenVS(); PixelShader = compile ps_5_0 BrdfPS(); } }
