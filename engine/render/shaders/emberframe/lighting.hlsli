// Lighting and fog.
// A light's colour is what a white Lambertian surface that faces it would show.

float3 TowardsCamera(float3 position)
{
    return Direction(CameraPosition - position);
}

// The fog's colour in a direction.
float3 _AtmosphereColor(float3 direction)
{
    float glow = saturate(dot(direction, SunDirection));
    glow *= glow;
    return HorizonColor + HazeColor * glow * glow;
}

// The sky without its sun, clouds and stars.
float3 SkyColor(float3 direction)
{
    float low = 1 - saturate(direction.y);
    low *= low;
    return lerp(ZenithColor, _AtmosphereColor(direction), low * low);
}

float3 Ambient(float3 normal)
{
    return lerp(GroundLight, SkyLight, normal.y * 0.5 + 0.5);
}

// The (1 - cosine)^5 of Schlick's Fresnel approximation.
float _SchlickWeight(float cosine)
{
    float away = 1 - saturate(cosine);
    float squared = away * away;
    return squared * squared * away;
}

#if LIGHTING_PBR
float3 _SpecularF0(Surface surface)
{
    return lerp(0.04, surface.color, surface.metallic);
}

// Fades the specular term of rough dielectrics, where it would only grey the base colour.
float _SpecularWeight(Surface surface)
{
    return lerp(1 - surface.roughness * surface.roughness, 1, surface.metallic);
}

// Lambert's diffuse term and a GGX highlight.
float3 _DirectLighting(Surface surface, float3 toLight, float3 toCamera)
{
    float3 halfway = Direction(toLight + toCamera);
    float lit = saturate(dot(surface.normal, toLight));
    float seen = abs(dot(surface.normal, toCamera)) + 1e-4;
    float aligned = saturate(dot(surface.normal, halfway));

    float width = max(surface.roughness * surface.roughness, 0.004);
    float lobe = width / (aligned * aligned * (width * width - 1) + 1);
    float visibility = 0.5 / lerp(2 * lit * seen, lit + seen, width);
    float3 fresnel = lerp(_SpecularF0(surface), 1, _SchlickWeight(dot(toCamera, halfway)));
    return (surface.color * (1 - surface.metallic) + fresnel * (lobe * lobe * visibility * _SpecularWeight(surface))) * lit;
}

// A smooth surface mirrors the sky over a plain ground; a rough one blurs that into the ambient light.
float3 _AmbientLighting(Surface surface, float3 toCamera)
{
    float3 mirrored = reflect(-toCamera, surface.normal);
    float aboveHorizon = saturate(mirrored.y / (0.05 + surface.roughness) + 0.5);
    float3 sharp = lerp(GroundLight, (SkyColor(mirrored) + SkyLight) * 0.6, aboveHorizon);
    float3 surroundings = lerp(sharp, Ambient(mirrored), surface.roughness * surface.roughness);

    float3 f0 = _SpecularF0(surface);
    float3 fresnel = lerp(f0, max(f0, 1 - surface.roughness), _SchlickWeight(dot(surface.normal, toCamera)));
    return surface.color * (1 - surface.metallic) * Ambient(surface.normal) + surroundings * fresnel * _SpecularWeight(surface);
}
#elif LIGHTING_TOON
// Two flat tones and a hard highlight.
float3 _DirectLighting(Surface surface, float3 toLight, float3 toCamera)
{
    float lit = dot(surface.normal, toLight);
    float tone = 0.55 * smoothstep(0.03, 0.06, lit) + 0.3 * smoothstep(0.45, 0.48, lit);
    float shine = smoothstep(0.98, 0.985, dot(surface.normal, Direction(toLight + toCamera)));
    return (surface.color + shine * (1 - surface.roughness)) * tone;
}

// Flat, with a rim that lifts the outline off what is behind it.
float3 _AmbientLighting(Surface surface, float3 toCamera)
{
    float rim = 1 - smoothstep(0.22, 0.26, dot(surface.normal, toCamera));
    return surface.color * SkyLight * (1 + 0.6 * rim);
}
#else
float3 _DirectLighting(Surface surface, float3 toLight, float3 toCamera)
{
    return surface.color * saturate(dot(surface.normal, toLight));
}

float3 _AmbientLighting(Surface surface, float3 toCamera)
{
    return surface.color * Ambient(surface.normal);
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
#if SPOT_LIGHTS
    float4 direction = _LightTable.Load(texel + int3(2, 0, 0));
    float3 offset = surface.position - position.xyz;
    float cone = saturate((dot(Direction(offset), direction.xyz) - color.w) * direction.w);
    color.rgb *= cone * cone * (3 - 2 * cone);
#endif
#if LIGHT_SHADOW_TAPS
    float4 place = _LightTable.Load(texel + int3(3, 0, 0));
    if (place.w >= 0)
        color.rgb *= _LightShadow(offset, surface.normal, sqrt(position.w), direction.xyz, place);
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
    for (int entry = (int)_Clusters.Load(_ListTexel(number)); entry < end; entry++)
        sum += _ClusteredLight(surface, toCamera, _ListTexel(4 * (int)_Clusters.Load(_ListTexel(entry))));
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
    float3 ambient = _AmbientLighting(surface, toCamera) * surface.occlusion;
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
