// The compiler benchmark's input: a forward material of about 200 lines, with what games usually put in one.

#define MAX_LIGHTS 8
#define CASCADES 3

static const float PI = 3.14159265;

struct Light
{
    float3 position;
    float range;
    float3 direction;
    float cone;
    float3 color;
    int kind;
};

cbuffer Frame : register(b0)
{
    float4x4 shadowMatrices[CASCADES];
    float4 cascadeEnds;
    float3 eye;
    float time;
    float3 sunDirection;
    float shadowTexel;
    float3 sunColor;
    int lightCount;
    float3 skyColor;
    float fogDensity;
    float3 groundColor;
    float exposure;
    Light lights[MAX_LIGHTS];
};

cbuffer Material : register(b1)
{
    float4 baseColor;
    float3 emissive;
    float alphaCutoff;
    float metallic;
    float roughness;
    float bumpiness;
    float wetness;
};

Texture2D colorMap : register(t0);
Texture2D normalMap : register(t1);
Texture2D surfaceMap : register(t2);
Texture2DArray shadowMap : register(t3);
SamplerState smooth : register(s0);
SamplerComparisonState nearer : register(s1);

struct Pixel
{
    float4 screen : SV_Position;
    float3 world : POSITION;
    float3 normal : NORMAL;
    float4 tangent : TANGENT;
    float2 uv : TEXCOORD0;
    float4 tint : COLOR0;
};

struct Surface
{
    float3 albedo;
    float3 normal;
    float3 reflectance;
    float roughness;
    float occlusion;
};

// The benchmark repeats what follows.

float hash(float2 cell)
{
    return frac(sin(dot(cell, float2(41.3, 289.1))) * 45758.5453);
}

float valueNoise(float2 at)
{
    float2 cell = floor(at);
    float2 blend = smoothstep(0.0, 1.0, frac(at));
    float below = lerp(hash(cell), hash(cell + float2(1, 0)), blend.x);
    float above = lerp(hash(cell + float2(0, 1)), hash(cell + float2(1, 1)), blend.x);
    return lerp(below, above, blend.y);
}

float puddles(float2 at)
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

float3 bend(Pixel pixel, float3 bump)
{
    float3 normal = normalize(pixel.normal);
    float3 tangent = normalize(pixel.tangent.xyz - normal * dot(normal, pixel.tangent.xyz));
    float3x3 basis = float3x3(tangent, cross(normal, tangent) * pixel.tangent.w, normal);
    bump.xy *= bumpiness;
    return normalize(mul(bump, basis));
}

float3 reflected(Surface surface, float3 toLight, float3 toEye)
{
    float3 halfway = normalize(toLight + toEye);
    float facing = saturate(dot(surface.normal, toLight));
    float seen = max(dot(surface.normal, toEye), 1e-4);
    float aligned = saturate(dot(surface.normal, halfway));
    float alpha = surface.roughness * surface.roughness;
    float spread = aligned * aligned * (alpha * alpha - 1) + 1;
    float facets = alpha * alpha / (PI * spread * spread);
    float visible = 0.5 / lerp(2 * facing * seen, facing + seen, alpha);
    float3 fresnel = surface.reflectance + (1 - surface.reflectance) * pow(1 - saturate(dot(toEye, halfway)), 5);
    return (surface.albedo * (1 - fresnel) / PI + facets * visible * fresnel) * facing;
}

float sunlight(float3 world, float depth)
{
    int cascade = 0;
    while (cascade < CASCADES && depth > cascadeEnds[cascade])
        cascade++;
    if (cascade == CASCADES)
        return 1;
    float3 at = mul(shadowMatrices[cascade], float4(world, 1)).xyz;
    float2 uv = at.xy * float2(0.5, -0.5) + 0.5;
    float lit = 0;
    for (int y = -1; y <= 1; y++)
    {
        for (int x = -1; x <= 1; x++)
            lit += shadowMap.SampleCmpLevelZero(nearer, float3(uv + float2(x, y) * shadowTexel, cascade), at.z);
    }
    return lit / 9;
}

float3 lamps(Surface surface, float3 world, float3 toEye)
{
    float3 total = 0;
    for (int index = 0; index < lightCount; index++)
    {
        Light light = lights[index];
        float3 toLight = light.position - world;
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

float3 toneMap(float3 color)
{
    color *= exposure;
    color = saturate(color * (2.5 * color + 0.03) / (color * (2.4 * color + 0.6) + 0.14));
    return pow(color, 1 / 2.2);
}

float4 shade(Pixel pixel)
{
    float4 color = colorMap.Sample(smooth, pixel.uv) * baseColor * pixel.tint;
    clip(color.a - alphaCutoff);
    float3 packed = surfaceMap.Sample(smooth, pixel.uv).rgb;
    float metal = packed.b * metallic;
    float wet = puddles(pixel.world.xz * 0.3);

    Surface surface;
    surface.albedo = color.rgb * (1 - metal) * lerp(1, 0.6, wet);
    surface.normal = bend(pixel, normalMap.Sample(smooth, pixel.uv).xyz * 2 - 1);
    surface.reflectance = lerp(0.04, color.rgb, metal);
    surface.roughness = lerp(max(packed.g * roughness, 0.05), 0.08, wet);
    surface.occlusion = packed.r;

    float depth = distance(eye, pixel.world);
    float3 toEye = (eye - pixel.world) / depth;
    float3 light = reflected(surface, -sunDirection, toEye) * sunColor * sunlight(pixel.world, depth);
    light += lamps(surface, pixel.world, toEye);
    light += lerp(groundColor, skyColor, surface.normal.y * 0.5 + 0.5) * surface.albedo * surface.occlusion;
    light += emissive * (0.8 + 0.2 * sin(time * 3));

    light = lerp(skyColor, light, exp(-depth * fogDensity));
    float dither = (hash(pixel.screen.xy) - 0.5) / 255;
    return float4(toneMap(light) + dither, color.a);
}

// The benchmark repeats what precedes.

float4 main(Pixel pixel) : SV_Target
{
    return shade(pixel);
}
