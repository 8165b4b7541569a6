#version 450
// compiler.hlsl, in GLSL.

#define MAX_LIGHTS 8
#define CASCADES 3
#define saturate(x) clamp(x, 0.0, 1.0)

const float PI = 3.14159265;

struct Light
{
    vec3 position;
    float range;
    vec3 direction;
    float cone;
    vec3 color;
    int kind;
};

layout(std140, binding = 0) uniform Frame
{
    mat4 shadowMatrices[CASCADES];
    vec4 cascadeEnds;
    vec3 eye;
    float time;
    vec3 sunDirection;
    float shadowTexel;
    vec3 sunColor;
    int lightCount;
    vec3 skyColor;
    float fogDensity;
    vec3 groundColor;
    float exposure;
    Light lights[MAX_LIGHTS];
};

layout(std140, binding = 1) uniform Material
{
    vec4 baseColor;
    vec3 emissive;
    float alphaCutoff;
    float metallic;
    float roughness;
    float bumpiness;
    float wetness;
};

layout(binding = 0) uniform sampler2D colorMap;
layout(binding = 1) uniform sampler2D normalMap;
layout(binding = 2) uniform sampler2D surfaceMap;
layout(binding = 3) uniform sampler2DArrayShadow shadowMap;

struct Pixel
{
    vec3 world;
    vec3 normal;
    vec4 tangent;
    vec2 uv;
    vec4 tint;
};

struct Surface
{
    vec3 albedo;
    vec3 normal;
    vec3 reflectance;
    float roughness;
    float occlusion;
};

float hash(vec2 cell)
{
    return fract(sin(dot(cell, vec2(41.3, 289.1))) * 45758.5453);
}

float valueNoise(vec2 at)
{
    vec2 cell = floor(at);
    vec2 blend = smoothstep(0.0, 1.0, fract(at));
    float below = mix(hash(cell), hash(cell + vec2(1, 0)), blend.x);
    float above = mix(hash(cell + vec2(0, 1)), hash(cell + vec2(1, 1)), blend.x);
    return mix(below, above, blend.y);
}

float puddles(vec2 at)
{
    float total = 0, weight = 0.5;
    for (int octave = 0; octave < 4; octave++)
    {
        total += weight * valueNoise(at);
        at = at * 2.03 + 17.0;
        weight *= 0.5;
    }
    return smoothstep(1.0 - wetness, 1.1 - wetness, total);
}

vec3 bend(Pixel pixel, vec3 bump)
{
    vec3 normal = normalize(pixel.normal);
    vec3 tangent = normalize(pixel.tangent.xyz - normal * dot(normal, pixel.tangent.xyz));
    mat3 basis = mat3(tangent, cross(normal, tangent) * pixel.tangent.w, normal);
    bump.xy *= bumpiness;
    return normalize(basis * bump);
}

vec3 reflected(Surface surface, vec3 toLight, vec3 toEye)
{
    vec3 halfway = normalize(toLight + toEye);
    float facing = saturate(dot(surface.normal, toLight));
    float seen = max(dot(surface.normal, toEye), 1e-4);
    float aligned = saturate(dot(surface.normal, halfway));
    float alpha = surface.roughness * surface.roughness;
    float spread = aligned * aligned * (alpha * alpha - 1) + 1;
    float facets = alpha * alpha / (PI * spread * spread);
    float visible = 0.5 / mix(2 * facing * seen, facing + seen, alpha);
    vec3 fresnel = surface.reflectance + (1 - surface.reflectance) * pow(1 - saturate(dot(toEye, halfway)), 5);
    return (surface.albedo * (1 - fresnel) / PI + facets * visible * fresnel) * facing;
}

float sunlight(vec3 world, float depth)
{
    int cascade = 0;
    while (cascade < CASCADES && depth > cascadeEnds[cascade])
        cascade++;
    if (cascade == CASCADES)
        return 1;
    vec3 at = (shadowMatrices[cascade] * vec4(world, 1)).xyz;
    vec2 uv = at.xy * vec2(0.5, -0.5) + 0.5;
    float lit = 0;
    for (int y = -1; y <= 1; y++)
    {
        for (int x = -1; x <= 1; x++)
            lit += texture(shadowMap, vec4(uv + vec2(x, y) * shadowTexel, cascade, at.z));
    }
    return lit / 9;
}

vec3 lamps(Surface surface, vec3 world, vec3 toEye)
{
    vec3 total = vec3(0);
    for (int index = 0; index < lightCount; index++)
    {
        Light light = lights[index];
        vec3 toLight = light.position - world;
        float away = length(toLight);
        if (away >= light.range)
            continue;
        toLight /= away;
        float fade = saturate(1 - pow(away / light.range, 4));
        float strength = fade * fade / (away * away + 1);
        if (light.kind == 1)
            strength *= smoothstep(light.cone, light.cone + 0.05, dot(-toLight, light.direction));
        total += reflected(surface, toLight, toEye) * light.color * strength;
    }
    return total;
}

vec3 toneMap(vec3 color)
{
    color *= exposure;
    color = saturate(color * (2.5 * color + 0.03) / (color * (2.4 * color + 0.6) + 0.14));
    return pow(color, vec3(1 / 2.2));
}

vec4 shade(Pixel pixel)
{
    vec4 color = texture(colorMap, pixel.uv) * baseColor * pixel.tint;
    if (color.a < alphaCutoff)
        discard;
    vec3 channels = texture(surfaceMap, pixel.uv).rgb;
    float metal = channels.b * metallic;
    float wet = puddles(pixel.world.xz * 0.3);

    Surface surface;
    surface.albedo = color.rgb * (1 - metal) * mix(1, 0.6, wet);
    surface.normal = bend(pixel, texture(normalMap, pixel.uv).xyz * 2 - 1);
    surface.reflectance = mix(vec3(0.04), color.rgb, metal);
    surface.roughness = mix(max(channels.g * roughness, 0.05), 0.08, wet);
    surface.occlusion = channels.r;

    float depth = distance(eye, pixel.world);
    vec3 toEye = (eye - pixel.world) / depth;
    vec3 light = reflected(surface, -sunDirection, toEye) * sunColor * sunlight(pixel.world, depth);
    light += lamps(surface, pixel.world, toEye);
    light += mix(groundColor, skyColor, surface.normal.y * 0.5 + 0.5) * surface.albedo * surface.occlusion;
    light += emissive * (0.8 + 0.2 * sin(time * 3));

    light = mix(skyColor, light, exp(-depth * fogDensity));
    float dither = (hash(gl_FragCoord.xy) - 0.5) / 255;
    return vec4(toneMap(light) + dither, color.a);
}

layout(location = 0) in Pixel interpolated;
layout(location = 0) out vec4 result;

void main()
{
    result = shade(interpolated);
}
