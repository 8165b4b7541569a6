// The fixed-function pipeline, as one effect. BasicEffect picks a variant with these defines:
//   LIGHTING, VERTEX_COLOR, TEXTURE, TEXTURE2, ALPHA_TEST    each on if defined
//   FOG            1 linear, 2 exponential, 3 squared exponential
//   CLIP_PLANES    how many

#define MAX_LIGHTS 8
#define MAX_CLIP_PLANES 6

#ifndef FOG
#define FOG 0
#endif
#ifndef CLIP_PLANES
#define CLIP_PLANES 0
#endif

struct Light
{
    float4 position;     // w is 0 for a directional light, whose xyz then points towards it
    float4 attenuation;  // constant, linear, quadratic, range
    float3 direction;    // of a spot
    float falloff;
    float3 diffuse;
    float cos_inner;
    float3 specular;
    float cos_outer;
};

cbuffer Object
{
    float4x4 world;
    float4x4 world_inverse;
};

cbuffer Scene
{
    float4x4 view_projection;
    float3 eye;
    float alpha;
    float3 diffuse_color;
    float specular_power;
    float3 emissive_color;
    float alpha_cutoff;
    float3 specular_color;
    int light_count;
    float3 ambient_light_color;
    float3 fog_color;
    float3 fog;  // start, end, density
    float4 clip_planes[MAX_CLIP_PLANES];
    Light lights[MAX_LIGHTS];
};

Texture2D texture1;
Texture2D texture2;
SamplerState sampler1;
SamplerState sampler2;

struct Vertex
{
    float3 position : POSITION;
#ifdef LIGHTING
    float3 normal : NORMAL;
#endif
#ifdef VERTEX_COLOR
    float4 color : COLOR;
#endif
#ifdef TEXTURE
    float2 uv : TEXCOORD0;
#endif
#ifdef TEXTURE2
    float2 uv2 : TEXCOORD1;
#endif
};

struct Surface
{
    float3 position : POSITION;
    float3 normal : NORMAL;
    float4 color : COLOR;
    float4 uv : TEXCOORD;
};

struct ClipOutput
{
    float4 position : SV_Position;
#if CLIP_PLANES > 0
    float4 clip : SV_ClipDistance0;
#endif
#if CLIP_PLANES > 4
    float2 more_clip : SV_ClipDistance1;
#endif
};

ClipOutput vertex_main(Vertex vertex, out Surface surface)
{
    float4 position = mul(world, float4(vertex.position, 1));
    surface = (Surface)0;
    surface.position = position.xyz;
    surface.color = float4(diffuse_color, alpha);
#ifdef LIGHTING
    surface.normal = mul(vertex.normal, (float3x3)world_inverse);  // that is, by the inverse transpose
#endif
#ifdef VERTEX_COLOR
    surface.color *= vertex.color;
#endif
#ifdef TEXTURE
    surface.uv.xy = vertex.uv;
#endif
#ifdef TEXTURE2
    surface.uv.zw = vertex.uv2;
#endif

    ClipOutput output;
    output.position = mul(view_projection, position);
#if CLIP_PLANES > 0
    output.clip = mul(float4x4(clip_planes[0], clip_planes[1], clip_planes[2], clip_planes[3]), position);
#endif
#if CLIP_PLANES > 4
    output.more_clip = float2(dot(clip_planes[4], position), dot(clip_planes[5], position));
#endif
    return output;
}

// How much of a light reaches a point, and from which direction.
float light_attenuation(Light light, float3 position, out float3 to_light)
{
    to_light = light.position.xyz - position * light.position.w;
    float dist = max(length(to_light), 1e-6);
    to_light /= dist;
    if (light.position.w == 0)
        return 1;
    if (dist > light.attenuation.w)
        return 0;
    float cone = (dot(-to_light, light.direction) - light.cos_outer) / max(light.cos_inner - light.cos_outer, 1e-6);
    float spot = cone > 0 ? pow(min(cone, 1), light.falloff) : 0;
    return spot / max(dot(light.attenuation.xyz, float3(1, dist, dist * dist)), 1e-6);
}

void add_lights(Surface surface, inout float3 diffuse, inout float3 specular)
{
    float3 normal = normalize(surface.normal);
    float3 to_eye = normalize(eye - surface.position);
    for (int i = 0; i < light_count; i++)
    {
        float3 to_light;
        float amount = light_attenuation(lights[i], surface.position, to_light);
        float n_dot_l = dot(normal, to_light);
        if (n_dot_l > 0)
        {
            float highlight = pow(max(dot(normal, normalize(to_light + to_eye)), 1e-6), specular_power);
            diffuse += lights[i].diffuse * amount * n_dot_l;
            specular += lights[i].specular * amount * highlight;
        }
    }
}

// 1 with no fog, and 0 in full fog.
float fog_factor(float dist)
{
#if FOG == 1
    return saturate((fog.y - dist) / max(fog.y - fog.x, 1e-6));
#elif FOG == 2
    return exp(-dist * fog.z);
#else
    return exp(-dist * fog.z * dist * fog.z);
#endif
}

float4 pixel_main(Surface surface) : SV_Target
{
    float4 color = surface.color;
    float3 specular = 0;
#ifdef LIGHTING
    float3 diffuse = ambient_light_color;
    add_lights(surface, diffuse, specular);
    color.rgb *= diffuse;
#endif
    color.rgb += emissive_color;
#ifdef TEXTURE
    color *= texture1.Sample(sampler1, surface.uv.xy);
#endif
#ifdef TEXTURE2
    color *= texture2.Sample(sampler2, surface.uv.zw);
#endif
#ifdef ALPHA_TEST
    clip(color.a - alpha_cutoff);
#endif
    color.rgb += specular * specular_color;
#if FOG
    color.rgb = lerp(fog_color, color.rgb, fog_factor(distance(eye, surface.position)));
#endif
    return color;
}

technique11 Basic
{
    pass Draw
    {
        SetVertexShader(CompileShader(vs_5_0, vertex_main()));
        SetPixelShader(CompileShader(ps_5_0, pixel_main()));
    }
}
