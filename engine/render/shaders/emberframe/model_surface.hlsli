// glTF's metallic-roughness material.

cbuffer ModelMaterial
{
    float4 BaseColor;
    float3 Emissive;
    float AlphaCutoff;
    float Metallic;
    float Roughness;
    float NormalScale;
    float OcclusionStrength;
    float4 MapTransforms[10];           // two rows for each map below, in their order; w picks the set of coordinates
};

Texture2D BaseMap;
Texture2D MetalMap;
Texture2D NormalMap;
Texture2D OcclusionMap;
Texture2D EmissiveMap;
SamplerState BaseSampler;
SamplerState MetalSampler;
SamplerState NormalSampler;
SamplerState OcclusionSampler;
SamplerState EmissiveSampler;

float2 _TransformUv(Pixel pixel, float4 u, float4 v)
{
    float3 uv = float3(u.w > 0 ? pixel.uv.zw : pixel.uv.xy, 1);
    return float2(dot(u.xyz, uv), dot(v.xyz, uv));
}

float2 _MapUv(Pixel pixel, int map)
{
    return _TransformUv(pixel, MapTransforms[map * 2], MapTransforms[map * 2 + 1]);
}

// Colour and alpha alone. Drops the pixel if the material is cut out here.
float4 ReadBaseColor(Pixel pixel)
{
    float4 color = BaseColor * pixel.color;
#if SCREEN_SPACE
    color *= BaseMap.SampleLevel(ClampSampler, pixel.screen.xy / Resolution, 0);
#elif BASE_MAP
    color *= BaseMap.Sample(BaseSampler, _MapUv(pixel, 0));
#endif
#if ALPHA_MASK
    clip(color.a - AlphaCutoff);
#endif
    return color;
}

float3 _SurfaceNormal(Pixel pixel)
{
    float3 normal = Direction(pixel.normal);
#if NORMAL_MAP
    float3 bump;
    bump.xy = NormalMap.Sample(NormalSampler, _MapUv(pixel, 2)).xy * 2 - 1;
    bump.z = sqrt(saturate(1 - dot(bump.xy, bump.xy)));  // BC5 images store no z
    bump.xy *= NormalScale;
#if DERIVED_TANGENTS
    float2 uvX = ddx(pixel.uv.xy), uvY = ddy(pixel.uv.xy);
    float3 alongX = ddx(pixel.position), alongY = ddy(pixel.position);
    float winding = sign(uvX.x * uvY.y - uvX.y * uvY.x);
    float3 tangent = Direction(alongX * uvY.y - alongY * uvX.y) * winding;
    float3 bitangent = Direction(alongX * uvY.x - alongY * uvX.x) * winding;    // up the image, against v
#else
    float3 tangent = Direction(pixel.tangent.xyz);
    float3 bitangent = cross(normal, tangent) * pixel.tangent.w;
#endif
    normal = Direction(bump.x * tangent + bump.y * bitangent + bump.z * normal);
#endif
#if DOUBLE_SIDED
    float3 seenSide = cross(ddx(pixel.position), ddy(pixel.position));
    normal *= dot(seenSide, pixel.normal) * _Handedness < 0 ? -1 : 1;
#endif
    return normal;
}

#if SPECULAR || TRANSMISSION || CLEARCOAT || SHEEN
#include "material_extensions.hlsli"
#endif

// If the material has no maps and is not cut out, a vertex shader may call this too.
Surface ReadMaterial(Pixel pixel)
{
    Surface surface = PlainSurface(pixel, _SurfaceNormal(pixel));
    surface.metallic = Metallic;
    surface.roughness = Roughness;
    surface.emissive = Emissive;
#if METAL_MAP
    float4 metal = MetalMap.Sample(MetalSampler, _MapUv(pixel, 1));
    surface.roughness *= metal.g;
    surface.metallic *= metal.b;
#endif
#if OCCLUSION_MAP
    surface.occlusion = lerp(1, OcclusionMap.Sample(OcclusionSampler, _MapUv(pixel, 3)).r, OcclusionStrength);
#endif
#if EMISSIVE_MAP
    surface.emissive *= EmissiveMap.Sample(EmissiveSampler, _MapUv(pixel, 4)).rgb;
#elif VERTEX_EMISSIVE
    surface.emissive *= pixel.glow;
#endif
#if SPECULAR || TRANSMISSION || CLEARCOAT || SHEEN
    _ReadExtensions(pixel, surface);
#endif
    float4 base = ReadBaseColor(pixel);
    surface.color = base.rgb * (1 - pixel.instance.x);
    surface.emissive += pixel.instance.x;
    surface.alpha = pixel.instance.y;
#if ALPHA_BLEND || ALPHA_ADD
    surface.alpha *= base.a;
#endif
    return surface;
}

Surface ReadSurface(Pixel pixel)
{
    Surface surface = ReadMaterial(pixel);
#if DISSOLVE
    float opacity = distance(pixel.position, CameraPosition) / DissolveWithin * 5 - 4;  // over the range's outer fifth
    clip(opacity);
    surface.alpha *= saturate(opacity);
#endif
    return surface;
}
