// Water: ripples that mirror the sky, and shallows and foam from the depth at each vertex.
#include "emberframe.hlsli"

float3 ShallowColor;
float3 DeepColor;

struct WaterPixel
{
    float4 screen : SV_Position;
    float3 position : WORLDPOSITION;
    float depth : DEPTH;
};

WaterPixel WaterVS(float3 position : POSITION, float depth : DEPTH)
{
    WaterPixel pixel;
    pixel.screen = mul(ViewProjection, float4(position, 1));
    pixel.position = position;
    pixel.depth = depth;
    return pixel;
}

float4 WaterPS(WaterPixel pixel) : SV_Target
{
    float2 place = pixel.position.xz;
    float4 ripples = Noise(place * 0.11 - Wind * Time * 0.02) + Noise(place.yx * 0.17 + Time * 0.015) - 1;
    float calm = 1 + distance(pixel.position, CameraPosition) * 0.04;  // far ripples would only shimmer
    float3 normal = normalize(float3(ripples.x, 3.5 * calm, ripples.y));

    float deep = saturate(pixel.depth / (pixel.depth + 0.7) * 1.3);
    float shore = pixel.depth + ripples.z * 0.09 + 0.02 * Wave(Time * 0.3 + ripples.w);
    float foam = 0.8 * (1 - smoothstep(0.05, 0.09, shore));

    Surface surface = PlainSurface(pixel.position, float3(0, 1, 0), pixel.screen.xy);
    surface.color = lerp(lerp(ShallowColor, DeepColor, deep) * (1 + 0.25 * ripples.z), 0.9, foam);
    float sunlight = Sunlight(surface);

    float3 toCamera = TowardsCamera(pixel.position);
    float3 mirrored = reflect(-toCamera, normal);
    float fresnel = lerp(0.06, 0.8, _SchlickWeight(dot(normal, toCamera))) * (1 - foam);
    float glint = smoothstep(0.992, 0.998, dot(mirrored, SunDirection)) * sunlight;
#if SKY_IMAGE || PROBES
    float3 reflection = _Radiance(surface, mirrored, 0);
#else
    float3 reflection = SkyColor(mirrored);
#endif
    float3 color = lerp(Shade(surface, sunlight), reflection, fresnel) + SunColor * glint * 1.5;

    surface.alpha = max(lerp(0.5, 0.96, deep) + fresnel, foam) * saturate(pixel.depth * 40);
    return Finish(color, surface);
}

technique Water
{
    pass
    {
        VertexShader = compile vs_5_0 WaterVS();
        PixelShader = compile ps_5_0 WaterPS();
    }
}
