#version 460
layout(local_size_x = 8, local_size_y_id = 1) in;
layout(std430) buffer;
layout(binding = 0) coherent buffer Data { uint count; layout(align = 16) dvec2 wide; vec3 values[]; };
layout(binding = 0, r32ui) uniform uimage2D counts;
layout(binding = 1, offset = 4) uniform atomic_uint total;
shared int sums[gl_WorkGroupSize.x * 2];
void main() {
    uint i = gl_LocalInvocationIndex, high, low;
    sums[i] = int(values[i % values.length()].x + wide.y);
    memoryBarrierShared(); barrier();
    umulExtended(atomicAdd(count, 1u), atomicCounterIncrement(total), high, low);
    atomicCompSwap(sums[0], 1, findMSB(high));
    imageAtomicMax(counts, imageSize(counts) - 1, bitfieldExtract(low, 1, 2));
    imageStore(counts, ivec2(gl_GlobalInvocationID), uvec4(packHalf2x16(vec2(frexp(float(i), sums[1])))));
}
