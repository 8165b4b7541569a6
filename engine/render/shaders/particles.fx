// Particles, trails and lines: vertex colours and one texture.
#include "emberframe.hlsli"

Texture2D Image;

struct ParticleVertex
{
    float3 position : POSITION;
    float2 uv : TEXCOORD0;
    float4 color : COLOR;
    float glow : GLOW;
};

struct ParticlePixel
{
    float4 screen : SV_Position;
    float2 uv : TEXCOORD0;
    float4 color : COLOR;
    float cover : COVER;                // 1 hides what is behind, and 0 only adds to it
};

ParticlePixel ParticleVS(ParticleVertex vertex)
{
    Surface surface = PlainSurface(vertex.position, float3(0, 1, 0), 0);
    surface.color = vertex.color.rgb;
    bool glows = vertex.glow > 0;

    ParticlePixel pixel;
    pixel.screen = mul(ViewProjection, float4(vertex.position, 1));
    pixel.uv = vertex.uv;
    pixel.color.rgb = glows ? surface.color * vertex.glow : Shade(surface, 1);
    pixel.color.a = vertex.color.a * (1 - Fog(vertex.position).a);
    pixel.cover = glows ? 0 : 1;
    return pixel;
}

float4 ParticlePS(ParticlePixel pixel) : SV_Target
{
    float4 color = pixel.color * Image.Sample(ClampSampler, pixel.uv);
#if LIGHTING_UNLIT && HDR
    return float4(color.rgb, 0);
#elif LIGHTING_UNLIT
    return float4(ToSrgb(color.rgb), 1);
#else
    return float4(Expose(color.rgb), pixel.cover) * saturate(color.a);
#endif
}

technique Particles
{
    pass
    {
        VertexShader = compile vs_5_0 ParticleVS();
        PixelShader = compile ps_5_0 ParticlePS();
    }
}
