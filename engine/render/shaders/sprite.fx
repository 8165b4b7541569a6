// Flat shapes, images and glyphs, one instance each. Colours stay in sRGB, as designers pick and blend them.

cbuffer Sprites
{
    float2 PixelSize; // one over the target's size
    float2 TexelSize; // one over the glyph atlas's
};

Texture2D Picture : register(t0);
SamplerState PictureSampler;

struct Sprite
{
    float4 rect : RECT;     // x, y, width and height, from its place and before scaling
    float4 source : SOURCE; // left, top, right and bottom: texels of the atlas, or fractions of an image
    float4 place : PLACE;   // x and y in pixels; the scale; and 1 for the atlas, whose red is coverage, or 0 for an image
    float4 topColor : COLOR0;
    float4 bottomColor : COLOR1;
    float4 shape : SHAPE;   // corner radius, border width, width of the soft edge, rotation
    float4 clipRect : CLIP; // left, top, right and bottom in pixels
    float4 sampling : SAMPLING; // 1 / an image's size; the mip, or -1 for crisp; the margin inside `source` in texels
};

struct Fragment
{
    float4 position : SV_Position;
    float4 color : COLOR0;
    float2 uv : TEXCOORD0;
    float4 box : TEXCOORD1; // the offset from the centre, and half the size
    float4 shape : TEXCOORD2;
    float4 margins : TEXCOORD3; // the distances to the sides of the clip rectangle
    nointerpolation float4 uvRange : TEXCOORD4;
    nointerpolation float3 sampling : TEXCOORD5;
};

Fragment VertexMain(Sprite sprite, uint vertex : SV_VertexID)
{
    sprite.rect *= sprite.place.z;
    float2 halfSize = sprite.rect.zw * 0.5;
    float2 corner = float2(vertex & 1u, vertex >> 1u) * 2.0 - 1.0;
    float2 offset = corner * (halfSize + sprite.shape.z * 0.5); // half of the soft edge lies outside
    float2 center = sprite.place.xy + sprite.rect.xy + halfSize;
    if (sprite.shape.w == 0.0) // what is clipped away from an upright sprite then costs nothing
        offset = min(max(offset, floor(sprite.clipRect.xy) - center), ceil(sprite.clipRect.zw) - center);
    float2 along = offset / max(sprite.rect.zw, 0.001) + 0.5;

    float s = sin(sprite.shape.w), c = cos(sprite.shape.w);
    float2 pixel = center + float2(offset.x * c - offset.y * s, offset.x * s + offset.y * c);

    Fragment output;
    output.position = float4(pixel * PixelSize * float2(2.0, -2.0) + float2(-1.0, 1.0), 0.0, 1.0);
    output.color = lerp(sprite.topColor, sprite.bottomColor, along.y);
    output.uv = lerp(sprite.source.xy, sprite.source.zw, along) * (sprite.place.w > 0.0 ? TexelSize : 1.0);
    output.box = float4(offset, halfSize);
    output.shape = float4(min(sprite.shape.x, min(halfSize.x, halfSize.y)), sprite.shape.yz, sprite.place.w);
    output.margins = float4(pixel - sprite.clipRect.xy, sprite.clipRect.zw - pixel);
    float2 margin = sprite.sampling.xy * sprite.sampling.w;
    float2 low = min(sprite.source.xy, sprite.source.zw), high = max(sprite.source.xy, sprite.source.zw);
    output.uvRange = sprite.sampling.w > 0.0 ? float4(low + margin, high - margin) : float4(0, 0, 1, 1);
    output.sampling = sprite.sampling.xyz;
    return output;
}

// How much of this pixel a rounded box, or its border, covers.
float BoxCoverage(float4 box, float radius, float border, float softness)
{
    if (softness <= 0.0)
        return 1.0;
    float2 beyond = abs(box.xy) - box.zw + radius;
    float depth = radius - length(max(beyond, 0.0)) - min(max(beyond.x, beyond.y), 0.0);
    if (border > 0.0)
        depth = min(depth, border - depth);
    float ramp = saturate(depth / softness + 0.5);
    return softness > 1.0 ? smoothstep(0.0, 1.0, ramp) : ramp;
}

float4 PixelMain(Fragment input) : SV_Target
{
    float2 uv = clamp(input.uv, input.uvRange.xy, input.uvRange.zw), texelSize = input.sampling.xy;
    if (input.sampling.z < 0.0)
        uv = (floor(uv / texelSize) + 0.5) * texelSize;
    float4 texel = Picture.SampleLevel(PictureSampler, uv, input.sampling.z);
    float2 margin = min(input.margins.xy, input.margins.zw);
    float unclipped = saturate(min(margin.x, margin.y) + 0.5);
    float4 color = saturate(input.color);
    float alpha = color.a * unclipped * BoxCoverage(input.box, input.shape.x, input.shape.y, input.shape.z);
    return (input.shape.w > 0.5 ? texel.rrrr : texel) * float4(color.rgb, 1.0) * alpha; // images are premultiplied
}

technique11 Sprites2D
{
    pass Draw
    {
        SetVertexShader(CompileShader(vs_5_0, VertexMain()));
        SetPixelShader(CompileShader(ps_5_0, PixelMain()));
    }
}
