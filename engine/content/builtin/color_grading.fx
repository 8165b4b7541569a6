// Colour grading by numbers. Run it at the stage "screen". The defaults change nothing.
#include "emberframe.hlsli"

float3 Lift = 0;        // raises the shadows
float3 Gamma = 1;       // above 1 brightens the midtones
float3 Gain = 1;        // scales the highlights
float Contrast = 1;
float Saturation = 1;
float Vignette = 0;     // how dark the corners are, up to 1

float4 GradePS(ScreenPixel pixel) : SV_Target
{
    float4 scene = ReadScene(pixel.uv);
    float3 color = pow(max(lerp(Lift, Gain, scene.rgb), 1e-6), 1 / Gamma);
    color = lerp(0.5, lerp(Luminance(color), color, Saturation), Contrast);
    return float4(color * (1 - Vignette * smoothstep(0.25, 0.7071, length(pixel.uv - 0.5))), scene.a);
}

technique ColorGrading
{
    pass Grade { VertexShader = compile vs_5_0 ScreenVS(); PixelShader = compile ps_5_0 GradePS(); }
}
