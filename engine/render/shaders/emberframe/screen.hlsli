// Full-screen passes.

struct ScreenPixel
{
    float4 screen : SV_Position;
    float2 uv : TEXCOORD0;              // from (0, 0) at the top left to (1, 1)
};

Texture2D Scene;                        // in a game's post pass, the picture so far, as the screen would show it
SamplerState SceneSampler;

// One triangle, at the far plane, that covers the screen.
ScreenPixel ScreenVS(uint corner : SV_VertexID)
{
    ScreenPixel pixel;
    pixel.uv = float2(corner & 1, corner >> 1) * 2;
    pixel.screen = float4(pixel.uv * float2(2, -2) + float2(-1, 1), 1, 1);
    return pixel;
}

float4 ReadScene(float2 uv)
{
    return Scene.SampleLevel(SceneSampler, uv, 0);
}
