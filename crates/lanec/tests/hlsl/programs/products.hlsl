// flags:
// flags: -fvk-use-dx-layout
#include "check.hlsli"
// Under Direct3D's rules the last member lies in the padding of the matrix before it.
cbuffer Ramp : register(b12) { float4x4 by_column; row_major float4x4 by_row; float3x2 tall; float crowding; }

[numthreads(1, 1, 1)]
void main() {
    float3 place = V(float3(1, 10, 100));
    CHECK(mul(by_column, float4(place, 1)) == float4(852, 964, 1076, 1188));
    CHECK(mul(float4(place, 1), by_column) == float4(213, 661, 1109, 1557));
    CHECK(mul(by_row, float4(place, 1)) == float4(2005, 2453, 2901, 3349));
    CHECK(mul(place.zyx, (float3x2)by_row) == float2(1824, 1935));
    CHECK(mul(tall, place.xy) == float3(392, 403, 414));
    CHECK(mul(place, tall) == float2(3762, 4206));
    CHECK(crowding > 0);
    CHECK(mul(by_row, by_column)[1] == float4(134, 478, 822, 1166));
    CHECK(mul(V(float2x3(1, 2, 3, 4, 5, 6)), place) == float2(321, 654));
    CHECK(place * V(2.0f) == float3(2, 20, 200));
    CHECK(place * place.y == float3(10, 100, 1000));
}
