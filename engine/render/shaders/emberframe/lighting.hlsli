// Lighting and fog.
// A light's colour is what a white Lambertian surface that faces it would show.

float3 TowardsCamera(float3 position)
{
    return Direction(CameraPosition - position);
}

// The (1 - cosine)^5 of Schlick's Fresnel approximation.
float _SchlickWeight(float cosine)
{
    float oneMinusCos = 1 - saturate(cosine);
    float squared = oneMinusCos * oneMinusCos;
    return squared * squared * oneMinusCos;
}

#if LIGHTING_PBR
// Under the engine's own sky, the specular term of rough dielectrics fades, since it would only grey the base colour.
float _SpecularWeight(Surface surface)
{
#if SKY_IMAGE
    float weight = 1;
#else
    float weight = 1 - surface.roughness * surface.roughness;
#endif
#if SPECULAR
    weight *= surface.specular;
#endif
    return weight;
}

float3 _DielectricF0(Surface surface)
{
#if SPECULAR
    return surface.f0;
#else
    return 0.04;
#endif
}

// The base colour that is scattered rather than reflected or let through.
float3 _DiffuseColor(Surface surface)
{
#if TRANSMISSION
    return surface.color * (1 - surface.metallic) * (1 - surface.transmission);
#else
    return surface.color * (1 - surface.metallic);
#endif
}

#if TRANSMISSION
// The opaque scene as it is seen through the surface: refracted, blurred by the roughness, and absorbed on the way.
float3 _Transmitted(Surface surface, float3 toCamera)
{
    float3 inside = Direction(refract(-toCamera, surface.normal, 1 / surface.ior)) * surface.thickness;
    float4 exit = mul(ViewProjection, float4(surface.position + inside, 1));
    float mip = log2(Resolution.y) * surface.roughness * saturate(2 * surface.ior - 2);
    float3 behind = Scene.SampleLevel(SceneSampler, exit.xy / exit.w * float2(0.5, -0.5) + 0.5, mip).rgb;
#if !HDR
    behind = FromSrgb(behind);
#endif
    return behind / max(Exposure, 1e-6) * surface.color * exp(-surface.absorption * surface.thickness);
}
#endif

// GGX's distribution times Smith's visibility, without the Fresnel term.
float _Ggx(float3 normal, float roughness, float3 toLight, float3 toCamera, float3 halfway)
{
    float NdotL = saturate(dot(normal, toLight)), NdotV = abs(dot(normal, toCamera)) + 1e-4;
    float NdotH = saturate(dot(normal, halfway));
    float alpha = max(roughness * roughness, 0.004);
    float lobe = alpha / (NdotH * NdotH * (alpha * alpha - 1) + 1);
    return lobe * lobe * 0.5 / lerp(2 * NdotL * NdotV, NdotL + NdotV, alpha);
}

#if SHEEN
// Roughly the fraction of light that the Charlie sheen lobe reflects.
float _SheenAlbedo(Surface surface, float3 toCamera)
{
    float oneMinusCos = 1 - 0.9999 * saturate(dot(surface.normal, toCamera)), roughness = surface.sheenRoughness;
    return 0.16 * roughness * roughness + (0.7 - 0.2 * roughness) * pow(oneMinusCos, lerp(6, 2.5, roughness));
}
#endif

float3 _DirectLighting(Surface surface, float3 toLight, float3 toCamera)
{
    float3 halfway = Direction(toLight + toCamera);
    float grazing = _SchlickWeight(dot(toCamera, halfway));
    // Energy compensation for rough metals, which single scattering leaves too dark.
    float scattered = 0.6 * surface.roughness * surface.roughness;
    float3 metal = lerp(surface.color, 1, grazing) * (1 + surface.color * scattered / (1 - scattered));
    float3 fresnel = lerp(lerp(_DielectricF0(surface), 1, grazing) * _SpecularWeight(surface), metal, surface.metallic);
    float3 color = _DiffuseColor(surface) + fresnel * _Ggx(surface.normal, surface.roughness, toLight, toCamera, halfway);
    float NdotL = saturate(dot(surface.normal, toLight));
#if SHEEN
    float sharpness = 1 / max(surface.sheenRoughness * surface.sheenRoughness, 0.01);
    float NdotH = dot(surface.normal, halfway), NdotV = abs(dot(surface.normal, toCamera));
    float charlie = (2 + sharpness) * pow(max(1 - NdotH * NdotH, 1e-6), sharpness / 2) / 2;
    color *= 1 - _MaxComponent(surface.sheen) * _SheenAlbedo(surface, toCamera);
    color += surface.sheen * charlie / max(4 * (NdotL + NdotV - NdotL * NdotV), 1e-4);
#endif
    color *= NdotL;
#if CLEARCOAT
    float coat = surface.clearcoat * lerp(0.04, 1, _SchlickWeight(dot(surface.coatNormal, toCamera)));
    float highlight = _Ggx(surface.coatNormal, surface.clearcoatRoughness, toLight, toCamera, halfway);
    color = lerp(color, highlight * saturate(dot(surface.coatNormal, toLight)), coat);
#endif
    return color;
}

// The split-sum approximation's factors: a surface reflects F0 * x + y of even light, in one bounce.
float2 _SplitSum(float cosine, float roughness)
{
#if SKY_IMAGE
    return _ReadTile(_SkyRow, 8, float2(sqrt(saturate(cosine)), saturate(roughness))).xy;
#else
    float grazing = _SchlickWeight(cosine) * saturate(1 - roughness);
    return float2(1 - grazing, grazing);
#endif
}

// The multiple-scattering term to add to `single`, after Fdez-Aguera. It keeps rough metals from darkening.
float3 _MultipleScattering(float3 f0, float3 single, float2 split)
{
    float lost = 1 - split.x - split.y;
    float3 average = f0 + (1 - f0) / 21;
    return single * average * lost / (1 - lost * average);
}

float3 _AmbientLighting(Surface surface, float3 toCamera)
{
    float2 split = _SplitSum(dot(surface.normal, toCamera), surface.roughness);
    float3 f0 = _DielectricF0(surface);
    float3 dielectric = (f0 * split.x + split.y) * _SpecularWeight(surface), metal = surface.color * split.x + split.y;
    float3 specular = lerp(dielectric, metal, surface.metallic);
    float3 diffuse = _DiffuseColor(surface) * (1 - _MaxComponent(dielectric));
#if SKY_IMAGE
    specular += _MultipleScattering(saturate(surface.color), metal, split) * surface.metallic;
#endif

    // The dominant direction: a rough lobe leans from the reflection vector towards the normal.
    float alpha = surface.roughness * surface.roughness;
    float3 mirrored = lerp(surface.normal, reflect(-toCamera, surface.normal), (1 - alpha) * (sqrt(saturate(1 - alpha)) + alpha));
    float3 irradiance = _Irradiance(surface);
    float3 color = (diffuse * irradiance + specular * _Radiance(surface, Direction(mirrored), surface.roughness)) * surface.occlusion;
#if TRANSMISSION
    color += _Transmitted(surface, toCamera) * (1 - _MaxComponent(dielectric)) * (1 - surface.metallic) * surface.transmission;
#endif
#if SHEEN
    float sheen = _SheenAlbedo(surface, toCamera);
    color = color * (1 - _MaxComponent(surface.sheen) * sheen) + surface.sheen * sheen * irradiance * surface.occlusion;
#endif
#if CLEARCOAT
    float2 coat = _SplitSum(dot(surface.coatNormal, toCamera), surface.clearcoatRoughness);
    float3 reflection = _Radiance(surface, reflect(-toCamera, surface.coatNormal), surface.clearcoatRoughness);
    color = lerp(color, reflection * surface.occlusion, surface.clearcoat * (0.04 * coat.x + coat.y));
#endif
    return color;
}
#elif LIGHTING_TOON
// Two flat tones and a hard highlight.
float3 _DirectLighting(Surface surface, float3 toLight, float3 toCamera)
{
    float NdotL = dot(surface.normal, toLight);
    float tone = 0.55 * smoothstep(0.03, 0.06, NdotL) + 0.3 * smoothstep(0.45, 0.48, NdotL);
    float shine = smoothstep(0.98, 0.985, dot(surface.normal, Direction(toLight + toCamera)));
    return (surface.color + shine * (1 - surface.roughness)) * tone;
}

// Flat ambient light, with a rim light.
float3 _AmbientLighting(Surface surface, float3 toCamera)
{
    float rim = 1 - smoothstep(0.22, 0.26, dot(surface.normal, toCamera));
    return surface.color * SkyLight * (1 + 0.6 * rim) * surface.occlusion;
}
#else
float3 _DirectLighting(Surface surface, float3 toLight, float3 toCamera)
{
    return surface.color * saturate(dot(surface.normal, toLight));
}

float3 _AmbientLighting(Surface surface, float3 toCamera)
{
    return surface.color * _Irradiance(surface) * surface.occlusion;
}
#endif

// Each is a list, 1024 texels to a row. passes/light_kernels.py gives their layout.
Texture2D<float4> _LightTable;
Texture2D<float> _Clusters;

int3 _ListTexel(int index)
{
    return int3(index & 1023, index >> 10, 0);
}

// `position.w` is 1 / the light's radius squared.
float3 _PointLight(Surface surface, float3 toCamera, float4 position, float3 color)
{
    float3 offset = position.xyz - surface.position;
    float reach = dot(offset, offset) * position.w;
    float left = saturate(1 - reach);
    return _DirectLighting(surface, Direction(offset), toCamera) * color * (left * left / (1 + 4 * reach));
}

#if CLUSTERED_LIGHTS
float3 _ClusteredLight(Surface surface, float3 toCamera, int3 texel)
{
    float4 position = _LightTable.Load(texel);
    float4 color = _LightTable.Load(texel + int3(1, 0, 0));
    float3 offset = surface.position - position.xyz;
    float4 direction = 0, right = 0;
#if SPOT_LIGHTS
    direction = _LightTable.Load(texel + int3(2, 0, 0));
    right = _LightTable.Load(texel + int3(3, 0, 0));
    float cone = saturate((dot(Direction(offset), direction.xyz) - direction.w) * right.w);
    color.rgb *= cone * cone * (3 - 2 * cone);
#endif
#if LIGHT_SHADOW_TAPS
    if (color.w >= 0)
        color.rgb *= _LightShadow(offset, surface.normal, rsqrt(position.w), color.w, direction.xyz, right.xyz);
#endif
    return _PointLight(surface, toCamera, position, color.rgb);
}
#endif

// Point and spot lights.
float3 PointLights(Surface surface, float3 toCamera)
{
    float3 sum = 0;
#if CLUSTERED_LIGHTS
    float3 place = (surface.position - _ClusterGrid.xyz) * _ClusterGrid.w;
    bool isInside = all(place >= 0) && all(place < _ClusterExtent);
    int3 cell = (isInside ? (int3)place : 0) & (_ClusterSides - 1);
    int number = (cell.y * _ClusterSides.z + cell.z) * _ClusterSides.x + cell.x;
    int end = isInside ? (int)_Clusters.Load(_ListTexel(number + 1)) : 0;
    int entry = (int)_Clusters.Load(_ListTexel(number));
    if (entry < end)
    {
        do  // a software rasteriser runs the body of a `for` once more, with all lanes masked
            sum += _ClusteredLight(surface, toCamera, _ListTexel(4 * (int)_Clusters.Load(_ListTexel(entry))));
        while (++entry < end);
    }
#elif POINT_LIGHTS
    for (int light = 0; light < LightCount; light++)
        sum += _PointLight(surface, toCamera, _LightPositions[light], LightColors[light].rgb);
#endif
    return sum;
}

// All the light that leaves a surface for the camera. `sunlight` is the part of the sun that is not blocked.
float3 Shade(Surface surface, float sunlight)
{
#if LIGHTING_UNLIT
    return surface.color + surface.emissive;
#else
    float3 toCamera = TowardsCamera(surface.position);
#if VERTEX_LIGHT
    float3 pointLights = surface.color * surface.vertexLight.pointLights;
#else
    float3 pointLights = PointLights(surface, toCamera);
#endif
    float3 sun = _DirectLighting(surface, SunDirection, toCamera) * SunColor * sunlight;
    float3 ambient = _AmbientLighting(surface, toCamera);
    return max(sun + pointLights + ambient, 0) + surface.emissive;  // a light may be negative
#endif
}

float3 Shade(Surface surface)
{
    return Shade(surface, Sunlight(surface));
}

// The fog's colour, and its opacity from 0 to 1.
float4 Fog(float3 position)
{
#if DISTANCE_FOG
    float amount = saturate((distance(position, CameraPosition) - FogStart) * FogScale);
    return float4(_AtmosphereColor(-TowardsCamera(position)), amount * amount * (3 - 2 * amount));
#else
    return 0;
#endif
}

// The last step of a pixel shader. Translucent results are premultiplied.
float4 Finish(float3 color, Surface surface)
{
#if DISTANCE_FOG
#if VERTEX_LIGHT
    float4 fog = surface.vertexLight.fog;
#else
    float4 fog = Fog(surface.position);
#endif
#if ALPHA_ADD
    fog.rgb = 0;
#elif LIGHTING_UNLIT && HDR && (ALPHA_BLEND || ALPHA_FADE)
    fog.rgb *= lerp(1, Exposure, _HasSky);
#elif LIGHTING_UNLIT
    // The surface skips exposure and tone mapping, as a plain background does. A sky does not, and fog must match it.
    fog.rgb = lerp(fog.rgb, ToneMap(fog.rgb * Exposure), _HasSky);
#endif
    color = lerp(color, fog.rgb, fog.a);
#endif

    // Unlit colours are shown as they are. In a float target, an alpha of 0 tells the post pass so.
#if LIGHTING_UNLIT && HDR
    float4 result = float4(color, 0);
#elif LIGHTING_UNLIT
    float4 result = float4(ToSrgb(color), 1);
#elif HDR
    float4 result = float4(Expose(color), 1);
#else
    float4 result = float4(Deband(Expose(color), surface.screen), 1);
#endif

#if ALPHA_BLEND || ALPHA_FADE
    return float4(result.rgb, 1) * saturate(surface.alpha);
#elif ALPHA_ADD
    return float4(result.rgb, 0) * saturate(surface.alpha);
#else
    return result;
#endif
}
