// Colour grading by a lookup table. Run it at the stage "screen", with data_textures={"Lut": image}.
// The image is a row of n squares of n x n texels: red grows to the right in each, green downwards, and blue by square.
#include "emberframe.hlsli"

Texture2D Lut;
float Strength = 1;

float4 LookUpPS(ScreenPixel pixel) : SV_Target
{
    float4 scene = ReadScene(pixel.uv);
    float2 size;
    Lut.GetDimensions(size.x, size.y);
    float3 place = saturate(scene.rgb) * (size.y - 1);
    float square = min(floor(place.b), size.y - 2);
    float2 uv = (place.rg + 0.5 + float2(square * size.y, 0)) / size;
    float3 low = Lut.SampleLevel(ClampSampler, uv, 0).rgb;
    float3 high = Lut.SampleLevel(ClampSampler, uv + float2(size.y / size.x, 0), 0).rgb;
    return float4(lerp(scene.rgb, lerp(low, high, place.b - square), Strength), scene.a);
}

technique ColorLut
{
    pass LookUp { VertexShader = compile vs_5_0 ScreenVS(); PixelShader = compile ps_5_0 LookUpPS(); }
}
