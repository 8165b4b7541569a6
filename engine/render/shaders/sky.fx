// The sky, with its sun or moon, clouds and stars; or else the sky image, as a skybox.
#include "emberframe.hlsli"

float4x4 ScreenToDirection;

// Space is cut into cells, and a few of them hold a star.
float Stars(float3 direction)
{
    float3 place = direction * 110;
    float3 hash = frac(floor(place) * float3(0.1379, 0.2713, 0.1931));
    hash += dot(hash, hash.zxy + 27.31);
    float random = frac((hash.x + hash.z) * hash.y);
    return saturate(random * 25 - 24) * saturate(1 - 2.4 * length(frac(place) - 0.5));
}

float4 SkyPS(ScreenPixel pixel) : SV_Target
{
    float3 direction = normalize(mul(ScreenToDirection, float4(pixel.uv, 0, 1)).xyz);
#if SKY_IMAGE
    float3 color = Expose(_ReadSkyImage(_ToSkySpace(direction), 0) * _SkyIntensity);
#else
    float fromSun = 1 - dot(direction, SunDirection);
    float sun = 8 * (1 - smoothstep(0.0003, 0.0004, fromSun)) + 0.0005 / (fromSun + 0.0012);
    float3 color = SkyColor(direction) + (SunColor * sun + Stars(direction) * _Starlight) * saturate(direction.y * 12);

    float4 clouds = _Clouds(direction);
    color = Expose(lerp(color, clouds.rgb, clouds.a * 0.92));
#endif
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
