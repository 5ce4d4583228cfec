// Replaces each number with the sum of all numbers up to it.

#ifndef COUNT
#define COUNT 8
#endif

RWStructuredBuffer<uint> numbers : register(u0);
groupshared uint sums[COUNT];

[numthreads(COUNT, 1, 1)]
void main(uint index : SV_GroupIndex) {
    uint sum = numbers[index];
    [unroll]
    for (uint reach = 1; reach < COUNT; reach *= 2) {
        sums[index] = sum;
        GroupMemoryBarrierWithGroupSync();
        if (index >= reach)
            sum += sums[index - reach];
        GroupMemoryBarrierWithGroupSync();
    }
    numbers[index] = sum;
}
