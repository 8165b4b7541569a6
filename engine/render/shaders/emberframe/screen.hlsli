// Full-screen passes, and the screen textures that they and translucent materials read.
// The frame graph makes only those that a shader uses.

struct ScreenPixel
{
    float4 screen : SV_Position;
    float2 uv : TEXCOORD0;              // from (0, 0) at the top left to (1, 1)
};

Texture2D Scene;
Texture2D _Original;
Texture2D _Previous;
Texture2D<float> _Depth;
Texture2D _Normals;
SamplerState SceneSampler;
SamplerState _PointSampler;

// One triangle, at the far plane, that covers the screen.
ScreenPixel ScreenVS(uint corner : SV_VertexID)
{
    ScreenPixel pixel;
    pixel.uv = float2(corner & 1, corner >> 1) * 2;
    pixel.screen = float4(pixel.uv * float2(2, -2) + float2(-1, 1), 1, 1);
    return pixel;
}

// The picture so far: in a technique's later passes, what the pass before it drew.
float4 ReadScene(float2 uv)
{
    return Scene.SampleLevel(SceneSampler, uv, 0);
}

// The picture as it was before the technique's first pass.
float4 ReadOriginal(float2 uv)
{
    return _Original.SampleLevel(SceneSampler, uv, 0);
}

// What this technique drew in the previous frame.
float4 ReadPrevious(float2 uv)
{
    return _Previous.SampleLevel(SceneSampler, uv, 0);
}

// The opaque surface at the centre of the pixel that holds `uv`, in view space.
float3 _ReadViewPosition(float2 uv)
{
    float2 size;
    _Depth.GetDimensions(size.x, size.y);
    uv = (clamp(floor(uv * size), 0, size - 1) + 0.5) / size;
    float depth = _Depth.SampleLevel(_PointSampler, uv, 0);
    float4 position = mul(_ClipToView, float4(uv * float2(2, -2) + float2(-1, 1), depth, 1));
    return position.xyz / max(position.w, 1e-6);    // a clip plane can push the far plane past infinity
}

// Metres along the view's axis. Where nothing is drawn, the far plane's.
float ReadDepth(float2 uv)
{
    return _ReadViewPosition(uv).z;
}

float3 ReadPosition(float2 uv)
{
    return mul(_ViewToWorld, float4(_ReadViewPosition(uv), 1)).xyz;
}

// In world space.
float3 ReadNormal(float2 uv)
{
    return normalize(_Normals.SampleLevel(_PointSampler, uv, 0).xyz);
}
