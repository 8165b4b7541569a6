// The sky, with its sun or moon, clouds and stars.
#include "emberframe.hlsli"

float4x4 ScreenToDirection;
float3 CloudLight;
float3 CloudShade;
float CloudCover;
float Starlight;

// Space is cut into cells, and a few of them hold a star.
float Stars(float3 direction)
{
    float3 place = direction * 110;
    float3 hash = frac(floor(place) * float3(0.1379, 0.2713, 0.1931));
    hash += dot(hash, hash.zxy + 27.31);
    float random = frac((hash.x + hash.z) * hash.y);
    return saturate(random * 25 - 24) * saturate(1 - 2.4 * length(frac(place) - 0.5));
}

// Colour and cover, on a ceiling that curves down to the horizon.
float4 Clouds(float3 direction)
{
    float2 place = direction.xz / (max(direction.y, 0) + 0.22) * 0.13 - Wind * Time * 0.002;
    float density = Noise(place).x * 0.8 + Noise(place * 3.7 + Time * 0.001).y * 0.2;
    float depth = density - lerp(0.85, 0.15, CloudCover);
    float cover = smoothstep(0, 0.09, depth) * smoothstep(0.01, 0.16, direction.y);
    return float4(lerp(CloudLight, CloudShade, smoothstep(0.05, 0.35, depth)), cover * saturate(CloudCover * 20));
}

float4 SkyPS(ScreenPixel pixel) : SV_Target
{
    float3 direction = normalize(mul(ScreenToDirection, float4(pixel.uv, 0, 1)).xyz);
    float fromSun = 1 - dot(direction, SunDirection);
    float sun = 8 * (1 - smoothstep(0.0003, 0.0004, fromSun)) + 0.0005 / (fromSun + 0.0012);
    float3 color = SkyColor(direction) + (SunColor * sun + Stars(direction) * Starlight) * saturate(direction.y * 12);

    float4 clouds = Clouds(direction);
    color = Expose(lerp(color, clouds.rgb, clouds.a * 0.92));
#if !HDR
    color = Deband(color, pixel.screen.xy);
#endif
    return float4(color, 1);
}

technique Sky
{
    pass
    {
        VertexShader = compile vs_5_0 ScreenVS();
        PixelShader = compile ps_5_0 SkyPS();
    }
}
