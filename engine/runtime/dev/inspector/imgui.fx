// Dear ImGui's triangles. Positions are in pixels from the top left.
float2 TargetSize;
Texture2D Image;
SamplerState ImageSampler;

struct Pixel
{
    float4 position : SV_Position;
    float2 uv : TEXCOORD;
    float4 color : COLOR;
};

Pixel VertexMain(float2 position : POSITION, float2 uv : TEXCOORD, float4 color : COLOR)
{
    Pixel pixel = { float4(position / TargetSize * float2(2, -2) + float2(-1, 1), 0, 1), uv, color };
    return pixel;
}

float4 PixelMain(Pixel pixel) : SV_Target
{
    float4 color = pixel.color * Image.Sample(ImageSampler, pixel.uv);
    return float4(color.rgb * color.a, color.a);
}

technique11 Draw
{
    pass
    {
        SetVertexShader(CompileShader(vs_5_0, VertexMain()));
        SetPixelShader(CompileShader(ps_5_0, PixelMain()));
    }
}
