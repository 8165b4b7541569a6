struct Particle
{
    float2 position;
    float2 velocity;
    float age;  // from 0 to 1
    float lifetime;
};

float dt = 1.0 / 60;
uint frame;

ConsumeStructuredBuffer<Particle> previous;
AppendStructuredBuffer<Particle> next;
StructuredBuffer<Particle> alive;

// One buffer, read and written. It holds the draw's four arguments, and then the dispatch's three.
Buffer<uint> arguments;
RWBuffer<uint> new_arguments;
static const uint PARTICLE_COUNT = 1, GROUP_COUNT = 4, GROUP_SIZE = 64;

Texture1D colors;
SamplerState smooth;

float random(inout uint seed)
{
    seed = seed * 747796405 + 2891336453;
    uint bits = (seed ^ seed >> 16) * 2246822519;
    return (bits ^ bits >> 15) / 4294967296.0;
}

[numthreads(GROUP_SIZE, 1, 1)]
void update(uint id : SV_DispatchThreadID)
{
    if (id >= arguments[PARTICLE_COUNT])
        return;
    Particle particle = previous.Consume();
    particle.velocity.y -= 2 * dt;
    particle.position += particle.velocity * dt;
    particle.age += dt / particle.lifetime;
    if (particle.age < 1)  // the dead are simply not passed on
        next.Append(particle);
}

[numthreads(GROUP_SIZE, 1, 1)]
void emit(uint id : SV_DispatchThreadID)
{
    uint seed = frame << 16 | id;
    float angle = (random(seed) - random(seed)) * 0.45;
    float speed = 2 + 0.6 * random(seed);
    Particle particle = { float2(0, -0.9), speed * float2(sin(angle), cos(angle)), 0, 1 + random(seed) };
    particle.position += particle.velocity * dt * random(seed);
    next.Append(particle);
}

[numthreads(1, 1, 1)]
void count_groups()
{
    new_arguments[GROUP_COUNT] = (new_arguments[PARTICLE_COUNT] + GROUP_SIZE - 1) / GROUP_SIZE;
}

struct Corner
{
    float4 position : SV_Position;
    float2 offset : OFFSET;
    float3 color : COLOR;
};

Corner billboard(uint corner : SV_VertexID, uint instance : SV_InstanceID)
{
    Particle particle = alive[instance];
    Corner result;
    result.offset = float2(corner / 2, corner % 2) * 2 - 1;
    result.position = float4(particle.position + result.offset * 0.012, 0, 1);
    result.color = colors.SampleLevel(smooth, particle.age, 0).rgb;
    return result;
}

float4 glow(Corner corner) : SV_Target
{
    return float4(corner.color * saturate(1 - length(corner.offset)) * 0.6, 1);
}

BlendState Additive
{
    BlendEnable[0] = true;
    DestBlend = ONE;
};

technique11 Update { pass { SetComputeShader(CompileShader(cs_5_0, update())); } }
technique11 Emit { pass { SetComputeShader(CompileShader(cs_5_0, emit())); } }
technique11 CountGroups { pass { SetComputeShader(CompileShader(cs_5_0, count_groups())); } }

technique11 Draw
{
    pass
    {
        SetVertexShader(CompileShader(vs_5_0, billboard()));
        SetPixelShader(CompileShader(ps_5_0, glow()));
        SetBlendState(Additive, float4(1, 1, 1, 1), 0xFFFFFFFF);
    }
}
