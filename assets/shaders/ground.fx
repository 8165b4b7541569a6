// Ashvale's ground. Run `emberframe play --dev`, change something here and save: the game shows it at once.
#include "emberframe.hlsli"

static const float3 DryGrass = float3(1.2, 1.05, 0.75);    // try float3(3, 0.5, 0.4) for scorched earth
static const float CloudShadow = 0.25;                      // 0 is a clear day, 1 a storm

float4 GroundPS(Pixel pixel) : SV_Target
{
    // The terrain's own colour at this pixel: grass, path or rock.
    Surface surface = ReadSurface(pixel);

    // Wide, dry patches keep the meadow from looking like wallpaper.
    float2 place = pixel.position.xz;
    float dryness = smoothstep(0.45, 0.8, Noise(place / 70).x);
    surface.color *= lerp(1, DryGrass, dryness);

    // Clouds drift with the wind and dim the sun.
    float2 drift = (place - Wind * Time * 1.5) / 45;
    float cloud = smoothstep(0.1, 0.9, Wave(drift.x + 0.2 * Wave(drift.y * 1.3)) * Wave(drift.y + 0.3 * drift.x));
    float sunlight = Sunlight(surface) * (1 - CloudShadow * cloud);

    // Light it, then add the fog.
    float3 color = Shade(surface, sunlight);
    return Finish(color, surface);
}

technique Ground
{
    pass
    {
        VertexShader = compile vs_5_0 StandardVS();
        PixelShader = compile ps_5_0 GroundPS();
    }
}
