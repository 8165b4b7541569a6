texture picture; int choice = 1; struct Fog { float3 color; bool on; }; Fog fogs[2] = { 1, 1, 1, true, 0, 0, 0, false };
sampler2D tap : register(s1) = sampler_state { Texture = <picture>; MinFilter = Linear; MipFilter = None; AddressV = Clamp; };
float4 VS(float4 at : POSITION) : POSITION { return at; }
float4 PS(float2 uv : TEXCOORD0, uniform bool lit, uniform sampler2D from) : COLOR { return lit ? tex2D(from, uv) : 0; }
PixelShader shaders[2] = { compile ps_2_0 PS(true, tap), compile ps_3_0 PS(false, tap) };
int indices[] = { 1, 0 };
technique Old {
    pass { VertexShader = compile vs_2_0 VS(); PixelShader = (shaders[indices[choice]]); }
    pass Second {
        PixelShader = shaders[0]; AlphaBlendEnable = true; SrcBlend = One; DestBlend = InvSrcAlpha; CullMode = CCW;
        ZWriteEnable = false; ZFunc = Less; StencilRef = 2 + 1; ColorWriteEnable = RED | GREEN; BlendFactor = 0xFF000000;
    }
}
