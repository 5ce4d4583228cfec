// flags: -fvk-use-dx-layout
#include "check.hlsli"

struct Light { uint3 colour; uint2 sides[2]; };
cbuffer Constants : register(b2) {
    uint first; uint3 packed; Light lights[2]; uint2x3 columns; uint64_t wide; uint3 corners[3];
}
RWByteAddressBuffer bytes : register(u6);

struct Cell { uint2 pair; bool flags[2]; };
groupshared Cell cells[3];
static const Cell known[2] = {1, 2, true, false, 3, 4, false, true};

[numthreads(1, 1, 1)]
void main() {
    CHECK(packed == uint3(1, 2, 3));
    CHECK(packed[V(2)] == 3);
    CHECK(lights[V(1)].colour == uint3(16, 17, 18));
    CHECK(lights[V(1)].sides[V(1)][V(1)] == 25);
    CHECK(columns[V(1)] == uint3(29, 33, 37));
    CHECK(wide == (39ull << 32 | 38));
    uint3 copy[3] = {corners[0], corners[1], corners[2]};
    CHECK(copy[V(2)] == uint3(48, 49, 50));

    bytes.Store<uint64_t3>(V(8), uint64_t3(1, 2ull << 32, 3));
    CHECK(bytes.Load4(16) == uint4(0, 2, 3, 0));
    CHECK(bytes.Load<uint64_t3>(V(8)).y == 2ull << 32);

    cells[V(1)] = known[V(1)];
    cells[V(2)] = known[V(0)];
    cells[V(2)].pair[V(1)] = 9;
    uint before;
    InterlockedCompareExchange(cells[V(1)].pair.x, 3, 7, before);
    CHECK(before == 3 && cells[1].pair.x == 7 && cells[V(2)].pair.y == 9);
    CHECK(cells[V(1)].flags[V(1)] && !cells[2].flags[V(1)]);
}
