float4 tint : COLOR < string name = "Tint"; float2 span = { 0, 1 }; bool shown = true; > = { 1, 0.5, 0, 1 };
SamplerState smooth { Filter = MIN_MAG_LINEAR_MIP_POINT; AddressU = Border; BorderColor = float4(0, 0, 0, 1); MaxLOD = 3; };
BlendState Add { BlendEnable[0] = TRUE; SrcBlend[0] = SRC_ALPHA; BlendOp = ADD; RenderTargetWriteMask[1] = 0x0F; };
DepthStencilState Mark { DepthWriteMask = ZERO; DepthFunc = LESS_EQUAL; StencilEnable = true; FrontFaceStencilPass = INCR; };
RasterizerState Wire { FillMode = Wireframe; CullMode = None; DepthBias = -2; SlopeScaledDepthBias = 1.5; };
float4 VS(uniform float z) : SV_Position { return z; }
float4 PS(uniform int2 n = 1) : SV_Target { return tint * n.y; }
VertexShader shared_vs = CompileShader(vs_4_0, VS(0.5));
fxgroup Group { technique10 Main < int order = 1; > {
    pass First < string note = "x"; > {
        SetVertexShader(shared_vs); SetGeometryShader(NULL); SetPixelShader(CompileShader(ps_4_0, PS(int2(1, 2))));
        SetBlendState(Add, float4(0, 0, 0, 0), 0xFFFFFFFF); SetDepthStencilState(Mark, 1); SetRasterizerState(Wire);
    }
} }
