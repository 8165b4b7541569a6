// glTF's index of refraction, specular, transmission, volume, clearcoat and sheen.

cbuffer _MaterialExtensions
{
    float3 SpecularColor;
    float Specular;
    float3 Absorption;                  // a metre
    float Thickness;
    float3 SheenColor;
    float SheenRoughness;
    float Ior;
    float Transmission;
    float Clearcoat;
    float ClearcoatRoughness;
    int4 _ExtraSlots[2];                // which map each factor has, in the order of MaterialExtras; 4 is none
    float4 _ExtraTransforms[8];
};

Texture2D _ExtraMap0, _ExtraMap1, _ExtraMap2, _ExtraMap3;
SamplerState _ExtraSampler0, _ExtraSampler1, _ExtraSampler2, _ExtraSampler3;

float2 _ExtraUv(Pixel pixel, int map)
{
    return _TransformUv(pixel, _ExtraTransforms[map * 2], _ExtraTransforms[map * 2 + 1]);
}

void _ReadExtensions(Pixel pixel, inout Surface surface)
{
    float4 white = 1;
    float4 maps[5] = { white, white, white, white, white };
#if EXTRA_MAPS > 0
    maps[0] = _ExtraMap0.Sample(_ExtraSampler0, _ExtraUv(pixel, 0));
#endif
#if EXTRA_MAPS > 1
    maps[1] = _ExtraMap1.Sample(_ExtraSampler1, _ExtraUv(pixel, 1));
#endif
#if EXTRA_MAPS > 2
    maps[2] = _ExtraMap2.Sample(_ExtraSampler2, _ExtraUv(pixel, 2));
#endif
#if EXTRA_MAPS > 3
    maps[3] = _ExtraMap3.Sample(_ExtraSampler3, _ExtraUv(pixel, 3));
#endif

#if SPECULAR
    float ratio = (Ior - 1) / (Ior + 1);
    surface.f0 = saturate(ratio * ratio * SpecularColor * maps[_ExtraSlots[1].x].rgb);
    surface.specular = saturate(Specular * maps[_ExtraSlots[0].w].a);
#endif
#if TRANSMISSION
    surface.transmission = saturate(Transmission * maps[_ExtraSlots[0].x].r);
    surface.thickness = Thickness * maps[_ExtraSlots[1].y].g * pixel.scale;
    surface.absorption = Absorption;
    surface.ior = max(Ior, 1);
#endif
#if CLEARCOAT
    surface.clearcoat = saturate(Clearcoat * maps[_ExtraSlots[0].y].r);
    surface.clearcoatRoughness = saturate(ClearcoatRoughness * maps[_ExtraSlots[1].z].g);
    surface.coatNormal = Direction(pixel.normal) * (dot(pixel.normal, surface.normal) < 0 ? -1 : 1);
#endif
#if SHEEN
    surface.sheen = saturate(SheenColor * maps[_ExtraSlots[0].z].rgb);
    surface.sheenRoughness = saturate(SheenRoughness * maps[_ExtraSlots[1].w].a);
#endif
}
