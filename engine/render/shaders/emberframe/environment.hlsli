// The light that comes from all round: the engine's sky, a sky image, and reflection probes.

#define _MAX_PROBES 16

cbuffer _Environment
{
    float2 _SkyRotation;                    // the cosine and sine of the image's rotation
    float _SkyRow;                      // in the atlas
    float _SkyIntensity;
    float _AtlasRows;
    int _ProbeCount;
    float4 _ProbeCentres[_MAX_PROBES];  // w is its row in the atlas; the largest probe comes first
    float4 _ProbeExtents[_MAX_PROBES];  // w is 0 until it has been captured
};

#if SKY_CUBE
TextureCube _SkyImage;
#else
Texture2D _SkyImage;
#endif
Texture2D _EnvironmentAtlas;            // passes/environment_atlas.py gives its layout
SamplerState _SkySampler;
SamplerState _EnvironmentSampler;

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

// Colour and cover, on a ceiling that curves down to the horizon.
float4 _Clouds(float3 direction)
{
    float2 place = direction.xz / (max(direction.y, 0) + 0.22) * 0.13 - Wind * Time * 0.002;
    float density = Noise(place).x * 0.8 + Noise(place * 3.7 + Time * 0.001).y * 0.2;
    float depth = density - lerp(0.85, 0.15, _CloudCover);
    float cover = smoothstep(0, 0.09, depth) * smoothstep(0.01, 0.16, direction.y);
    return float4(lerp(_CloudLight, _CloudShade, smoothstep(0.05, 0.35, depth)), cover * saturate(_CloudCover * 20));
}

float3 _ToSkySpace(float3 direction)
{
    return float3(dot(direction.xz, _SkyRotation * float2(1, -1)), direction.y, dot(direction.xz, _SkyRotation.yx));
}

// The middle of a panorama lies along +z.
float3 _ReadSkyImage(float3 direction, float mip)
{
#if SKY_CUBE
    return _SkyImage.SampleLevel(_EnvironmentSampler, direction, mip).rgb;
#else
    float2 uv = float2(atan2(direction.x, direction.z + 1e-20) / 6.2831853 + 0.5, acos(clamp(direction.y, -1, 1)) / 3.1415927);
    return _SkyImage.SampleLevel(_SkySampler, uv, mip).rgb;
#endif
}

// `place` runs from 0 to 1 across the tile, inside its border of one texel.
float3 _ReadTile(float row, float tile, float2 place)
{
    float side = exp2(9 - min(tile, 4));
    float2 texel = float2(1024 - 2 * side, row * 512 + max(tile - 4, 0) * side) + 1 + place * (side - 2);
    return _EnvironmentAtlas.SampleLevel(_EnvironmentSampler, texel / float2(1024, 512 * _AtlasRows), 0).rgb;
}

float2 _ToOctahedron(float3 direction)
{
    float2 place = direction.xz / max(dot(abs(direction), 1), 1e-20);
    return (direction.y < 0 ? (1 - abs(place.yx)) * (place < 0 ? -1 : 1) : place) * 0.5 + 0.5;
}

// The number of the probe that holds a surface, or -1. Stepping off it tells the two sides of a wall apart.
int _FindProbe(Surface surface)
{
    int found = -1;
#if PROBES
    for (int probe = 0; probe < _ProbeCount; probe++)
        if (all(abs(surface.position + surface.normal * 0.1 - _ProbeCentres[probe].xyz) <= _ProbeExtents[probe].xyz + 0.02))
            found = probe;
#endif
    return found;
}

// What a white Lambertian surface would show.
float3 _Irradiance(Surface surface)
{
    float3 light = Ambient(surface.normal);
#if SKY_IMAGE || PROBES
    int probe = _FindProbe(surface);
    float row = probe < 0 ? _SkyRow : _ProbeCentres[max(probe, 0)].w;
    float3 filtered = _ReadTile(row, 7, _ToOctahedron(probe < 0 ? _ToSkySpace(surface.normal) : surface.normal));
#if SKY_IMAGE
    light = filtered * _SkyIntensity * _AmbientIntensity;
#endif
    light = probe < 0 ? light : _ProbeExtents[max(probe, 0)].w > 0 ? filtered : 0;
#endif
    return light;
}

// The engine's sky over a plain ground. Roughness widens the horizon, and blurs it all into the ambient light.
float3 _ProceduralSkyRadiance(float3 direction, float roughness)
{
    float3 sky = SkyColor(direction);
#if GLOSSY
    float4 clouds = _Clouds(direction);
    sky = lerp(sky, clouds.rgb, clouds.a * saturate(1 - 4 * roughness));
#endif
    sky = lerp(SkyLight, sky * _AmbientIntensity, _HasSky);
    // The ground is darkest underfoot, where things shade it, and fades into the horizon.
    float3 ground = GroundLight * lerp(1, 1.15 + 0.6 * direction.y, _HasSky);
    float3 sharp = lerp(ground, sky, saturate(direction.y / (0.02 + 2 * roughness * roughness) + 0.5));
    return lerp(sharp, Ambient(direction), roughness * roughness);
}

// The light from a direction, blurred as a surface of that roughness reflects it.
float3 _Radiance(Surface surface, float3 direction, float roughness)
{
    float3 light = _ProceduralSkyRadiance(direction, roughness);
#if SKY_IMAGE || PROBES
    int probe = _FindProbe(surface);
    float row = _SkyRow;
    float3 lookup = _ToSkySpace(direction);
#if PROBES
    // Box projection: look up the point of the box that the ray meets, as the probe's centre sees it.
    float4 centre = _ProbeCentres[max(probe, 0)];
    float3 offset = surface.position - centre.xyz;
    float3 exits = (_ProbeExtents[max(probe, 0)].xyz - offset * sign(direction)) / max(abs(direction), 1e-6);
    float3 projected = Direction(offset + direction * max(min(exits.x, min(exits.y, exits.z)), 0));
    lookup = probe < 0 ? lookup : lerp(projected, direction, roughness * roughness);
    row = probe < 0 ? row : centre.w;
#endif
    float2 place = _ToOctahedron(lookup);
    float level = 6 * sqrt(saturate(roughness) * sqrt(saturate(roughness))), tile = min(floor(level), 5);
    float3 filtered = lerp(_ReadTile(row, tile, place), _ReadTile(row, tile + 1, place), level - tile);
#if SKY_IMAGE
    light = filtered * _SkyIntensity * _AmbientIntensity;
#endif
    light = probe < 0 ? light : _ProbeExtents[max(probe, 0)].w > 0 ? filtered : 0;
#endif
    return light;
}
