struct Spark { float3 at; int life[2]; };
StructuredBuffer<Spark> old; RWStructuredBuffer<Spark> sparks : register(u1); RWByteAddressBuffer raw;
RWTexture2D<uint> heat; globallycoherent RWBuffer<float4> colors;
groupshared uint counts[8];
[numthreads(4, 2, 1)] void main(uint3 id : SV_DispatchThreadID, uint index : SV_GroupIndex) {
    uint before, count, stride; old.GetDimensions(count, stride);
    InterlockedMax(counts[index], count, before); GroupMemoryBarrierWithGroupSync();
    InterlockedCompareExchange(heat[id.xy], 0, 1, before); raw.InterlockedAdd(4, before);
    sparks[id.x] = old.Load(id.y); sparks[0].life[index]--;
    raw.Store2(8, raw.Load3(stride).zx); colors[index] = sparks[1].at.xyzz;
}
