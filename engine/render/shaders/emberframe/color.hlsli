// Tone mapping and sRGB encoding.

// Decodes sRGB to linear.
float3 FromSrgb(float3 color)
{
#if NO_SRGB
    return color;
#else
    return lerp(color / 12.92, pow((abs(color) + 0.055) / 1.055, 2.4), step(0.04045, color));
#endif
}

float3 ToSrgb(float3 color)
{
#if NO_SRGB
    return color;
#else
    // A least-squares fit: within a fifth of a level of the standard curve, and cheaper than pow.
    color = saturate(color);
    float3 root = sqrt(color);
    float3 curve = 0.834347 * root + 0.298915 * sqrt(root) - 0.056677 * color - 0.077325;
    return lerp(color * 12.92, curve, step(0.0031308, color));
#endif
}

float Luminance(float3 color)
{
    return dot(color, float3(0.2126, 0.7152, 0.0722));
}

float _MaxComponent(float3 color)
{
    return max(color.r, max(color.g, color.b));
}

// The identity below the knee. Brighter colours keep their hue, and desaturate as they near 1.
float3 ToneMap(float3 color)
{
#if TONE_MAPPING
    const float knee = 0.6;
    const float room = 1 - knee;
    float peak = max(_MaxComponent(color), knee);
    float mapped = 1 - room * room / (peak - knee + room);
    float lost = peak - mapped;
    return lerp(color * (mapped / peak), mapped, lost / (lost + 5));
#else
    return color;
#endif
}

// Dithers against 8-bit banding.
float3 Deband(float3 encoded, float2 pixel)
{
#if TONE_MAPPING
    return encoded + (Dither(pixel) - 0.5) / 255;
#else
    return encoded;
#endif
}

// Applies exposure and encodes for the scene's target. An HDR target is tone-mapped later, by a post pass.
float3 Expose(float3 color)
{
#if HDR
    return clamp(color * Exposure, 0, 64);
#else
    return ToSrgb(ToneMap(color * Exposure));
#endif
}
