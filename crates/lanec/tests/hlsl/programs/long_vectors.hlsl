#include "check.hlsli"
#include <vector_utils.h>
typedef vector<float, 7> Seven;
typedef vector<int, 20> Twenty;
struct Held { uint before; vector<uint, 5> values; uint after; };
StructuredBuffer<Held> structured : register(t3);
RWByteAddressBuffer bytes : register(u6);
groupshared Twenty common;

Twenty counted(int first) {
    Twenty made;
    for (int index = 0; index < 20; ++index) made[index] = first + index;
    return made;
}
void twice(inout Seven values) { values += values; }

[numthreads(1, 1, 1)]
void main() {
    Seven a = {1, -2, 3, float2(4, -5), V(6), 7};
    Seven b = V(2);
    CHECK(a * b - 1 == Seven(1, -5, 5, 7, -11, 11, 13));
    CHECK(dot(a, b) == 28);
    CHECK(abs(a) == Seven(1, 2, 3, 4, 5, 6, 7));
    CHECK(select(a < 0, b, a) == Seven(1, 2, 3, 4, 2, 6, 7));
    CHECK(any(a > 6) && !all(a > 0));
    CHECK(clamp(a, -1, b) == Seven(1, -1, 2, 2, -1, 2, 2));
    NEAR(exp2(a)[5], 64.0);
    twice(a);
    CHECK(a[V(6)] == 14);
    CHECK((float3)a == float3(2, -4, 6));
    CHECK(asuint(a)[0] == 0x40000000);

    Twenty many = counted(V(-3));
    many[V(19)] = 100;
    CHECK((many << 2)[18] == 60 && (many % 4)[0] == -3 && many[19] == 100);
    CHECK(((vector<uint, 20>)many >> 31)[2] == 1);
    CHECK(hlsl::slice<17, 3>(many) == int3(14, 15, 100));
    CHECK(hlsl::slice<2>(many) == int2(-3, -2));
    common = -many;
    GroupMemoryBarrierWithGroupSync();
    CHECK(common[V(4)] == -1);
    for (int round = 0; round < V(3); ++round) many = many * 2 + round;
    CHECK(many[4] == 12);
    CHECK(WaveActiveSum(many) == many);

    CHECK(structured[0].values == vector<uint, 5>(1, 2, 3, 4, 5));
    CHECK(structured[V(1)].after == 13);
    CHECK(ramp.Load<vector<uint, 9> >(V(8))[8] == 10);
    bytes.Store(4, many);
    CHECK(bytes.Load(20) == 12 && all(bytes.Load<Twenty>(4) == many));
}
