#include "check.hlsli"
[[vk::counter_binding(20)]] RWStructuredBuffer<uint> first : register(u4);
RWStructuredBuffer<uint> second : register(u5);
RWByteAddressBuffer bytes : register(u6);
RWStructuredBuffer<uint> several[2][2] : register(u7);
RWBuffer<uint> texels : register(u11);
static RWStructuredBuffer<uint> current;

struct Writer {
    RWStructuredBuffer<uint> target;
    uint next;
    void put(uint value) { target[next++] = value; }
};
RWStructuredBuffer<uint> pick(bool is_first) { if (is_first) return first; return second; }
uint sum_of(RWStructuredBuffer<uint> row[2]) { return row[0][0] + row[1][0]; }
uint nth(RWStructuredBuffer<uint> list[], uint n) { return list[n][0]; }
void mark(inout RWStructuredBuffer<uint> target) { target[40] = 4; }
void use_second() { current = second; }

[numthreads(4, 1, 1)]
void main(uint lane : SV_GroupIndex) {
    several[NonUniformResourceIndex(lane / 2)][lane % 2][1] = lane + 1;
    pick(lane % 2 == 0)[lane] = 100 + lane;
    const uint ticket = first.IncrementCounter();
    InterlockedAdd(texels[3], 1u << ticket);
    bytes.InterlockedMax(0, (int)lane - 2);
    AllMemoryBarrierWithGroupSync();
    if (lane != 0) return;

    CHECK(several[1][0][1] == 3 && sum_of(several[V(1)]) == 50);
    CHECK(first[2] == 102 && second[3] == 103 && first[1] == 0);
    CHECK(texels[3] == 15 && first.DecrementCounter() == 3 && bytes.Load(0) == 1);

    Writer writers[2] = {first, 10, second, 20};
    for (uint i = 0; i < V(3u); ++i) writers[i % 2].put(i + 1);
    CHECK(first[10] == 1 && second[20] == 2 && first[11] == 3 && writers[0].next == 12);
    current = first;
    for (uint i = 0; i < V(2u); ++i) {
        current[30] = i + 5;
        use_second();
    }
    CHECK(first[30] == 5 && second[30] == 6);

    RWStructuredBuffer<uint> both[2] = {several[1][1], several[0][1]};
    mark(second);
    CHECK(nth(several[1], V(0u)) == 20 && nth(both, V(1u)) == 10 && second[40] == 4);

    bytes.Store3(V(16u), uint3(1, 2, 3));
    bytes.Store<double>(32, 1.0l);
    uint old, size, stride;
    bytes.InterlockedCompareExchange(20, 2, 9, old);
    CHECK(old == 2 && bytes.Load2(V(20u)).x == 9 && bytes.Load(36) == 0x3ff00000);
    second.GetDimensions(size, stride);
    CHECK(size == 64 && stride == 4);
    texels.GetDimensions(size);
    CHECK(size == 16);
}
