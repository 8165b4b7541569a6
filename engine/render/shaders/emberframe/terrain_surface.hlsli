// Up to four layers, mixed by a splat map, under one picture.

cbuffer TerrainMaterial
{
    float4 LayerColors[4];              // each layer's average colour
    float4 LayerGains[4];               // what turns a layer's texel into its ratio to that average
    float4 LayerScales;                 // repeats a metre
    float DetailScale;
    float _PictureIsStraight;           // 1 if its alpha is not premultiplied, as in a render target
};

Texture2D SplatMap;
Texture2D Layer0;
Texture2D Layer1;
Texture2D Layer2;
Texture2D Layer3;
Texture2D DetailMap;                    // half of each layer's relative brightness, one layer to a channel
Texture2D Picture;                      // premultiplied
SamplerState SplatSampler;
SamplerState LayerSampler;
SamplerState PictureSampler;

float3 MixLayers(float2 xz, float2 uv)
{
    float2 place = float2(xz.x, -xz.y);
    float4x3 texels = 1;
#if LAYER_IMAGES
    texels[0] = Layer0.Sample(LayerSampler, place * LayerScales.x).rgb * LayerGains[0].rgb;
#if LAYER_IMAGES > 1
    texels[1] = Layer1.Sample(LayerSampler, place * LayerScales.y).rgb * LayerGains[1].rgb;
#endif
#if LAYER_IMAGES > 2
    texels[2] = Layer2.Sample(LayerSampler, place * LayerScales.z).rgb * LayerGains[2].rgb;
#endif
#if LAYER_IMAGES > 3
    texels[3] = Layer3.Sample(LayerSampler, place * LayerScales.w).rgb * LayerGains[3].rgb;
#endif
#elif DETAIL_MAP
    // One sample stands in for four, at the price of the layers' variations in hue.
    float4 detail = DetailMap.Sample(LayerSampler, place * DetailScale) * 2;
    texels = float4x3(detail.xxx, detail.yyy, detail.zzz, detail.www);
#endif

#if SPLAT_MAP
    // Height blending by brightness, so that one layer shows in the cracks of another rather than through a blur.
    float4 weights = SplatMap.SampleLevel(SplatSampler, uv, 0) * (mul(texels, float3(0.3, 0.6, 0.1)) + 0.01);
    weights *= weights;
    weights *= weights;
    weights /= max(dot(weights, 1), 1e-20);
#else
    float4 weights = float4(1, 0, 0, 0);
#endif
    return texels[0] * LayerColors[0].rgb * weights.x + texels[1] * LayerColors[1].rgb * weights.y
        + texels[2] * LayerColors[2].rgb * weights.z + texels[3] * LayerColors[3].rgb * weights.w;
}

// At a place in the world, which lies at `uv` across the terrain.
float3 GroundColor(float2 xz, float2 uv)
{
    float3 color = MixLayers(xz, uv);
#if PICTURE
    float4 picture = Picture.Sample(PictureSampler, float2(uv.x, 1 - uv.y));
    color = color * (1 - picture.a) + picture.rgb * lerp(1, picture.a, _PictureIsStraight);
#endif
    return color;
}

Surface ReadSurface(Pixel pixel)
{
    Surface surface = PlainSurface(pixel, normalize(pixel.normal));
    surface.color = GroundColor(pixel.position.xz, pixel.uv.xy);
    return surface;
}
