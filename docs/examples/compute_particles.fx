struct Particle
{
    float2 position;
    float2 velocity;
};

float dt = 1.0 / 60;
float2 gravity = float2(0, -3);
RWStructuredBuffer<Particle> moving;
StructuredBuffer<Particle> shown;

[numthreads(64, 1, 1)]
void move(uint3 id : SV_DispatchThreadID)
{
    Particle particle = moving[id.x];
    particle.velocity += gravity * dt;
    particle.position += particle.velocity * dt;
    moving[id.x] = particle;
}

float4 place(uint id : SV_VertexID) : SV_Position
{
    return float4(shown[id].position, 0, 1);
}

float4 glow() : SV_Target
{
    return float4(0.5, 0.22, 0.06, 1);
}

BlendState Additive
{
    BlendEnable[0] = true;
    DestBlend = ONE;
};

technique11 Move
{
    pass { SetComputeShader(CompileShader(cs_5_0, move())); }
}

technique11 Show
{
    pass
    {
        SetVertexShader(CompileShader(vs_5_0, place()));
        SetPixelShader(CompileShader(ps_5_0, glow()));
        SetBlendState(Additive, float4(1, 1, 1, 1), 0xFFFFFFFF);
    }
}
