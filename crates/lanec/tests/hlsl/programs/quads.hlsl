#include "check.hlsli"

[numthreads(6, 4, 2)]
void main(uint3 id : SV_GroupThreadID, uint index : SV_GroupIndex, uint3 global : SV_DispatchThreadID) {
    CHECK(QuadReadAcrossX(id) == (id ^ uint3(1, 0, 0)));
    CHECK(QuadReadAcrossY(id) == (id ^ uint3(0, 1, 0)));
    CHECK(QuadReadLaneAt(id, 3) == (id | uint3(1, 1, 0)));
    CHECK(index == id.x + 6 * id.y + 24 * id.z && all(id == global) && all(id < uint3(6, 4, 2)));
}
