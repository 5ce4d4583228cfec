// Minimum precision. Every value here fits 16 bits exactly.
#include "check.hlsli"
struct Item { min16float weight; min16int step; };
groupshared min16float2 shared_pairs[2];
static const min16float table[3] = { 0.5, 1.5, 4 };

[numthreads(1, 1, 1)]
void main() {
    min16float sum = 0;
    for (min16uint index = 0; index < V((min16uint)3); ++index) sum += table[index];
    CHECK(sum == 6);
    CHECK(asuint(V((min16float)1.5)) == 0x3fc00000 && isnormal(V((min16float)2)));
    CHECK(V((min16int)-7) / V((min16int)2) == -3 && (int)V((min16int)-7) == -7 && (min16uint)V(300.5f) == 300);
    CHECK(dot(V(min16float3(1, 2, 3)), V(min16float3(4, 5, 6))) == 32);
    CHECK(mul(V(min16float2(1, 2)), V(min16float2x2(1, 2, 3, 4))) == float2(7, 10));
    CHECK(lerp(V((min16float)2), V((min16float)4), 0.25) == 2.5 && (double)V((min16float)0.25) == 0.25);
    CHECK(ramp.Load<Item>(V(4)).step == 2);
    shared_pairs[V(1)] = V(min16float2(3, 0.125));
    CHECK(shared_pairs[1].y == 0.125);
}
