// flags:
// flags: -Zpr
#include "check.hlsli"
RWStructuredBuffer<float2x3> stored : register(u4);
groupshared float3x3 shared_matrix;
void clear_row(inout float3 row) { row = 0; }

[numthreads(1, 1, 1)]
void main() {
    float2x3 m = V(float2x3(1, 2, 3, 4, 5, 6));
    CHECK(m[1] == float3(4, 5, 6));
    CHECK(m._m01 == 2 && m._21 == 4 && m[V(1)][V(2)] == 6 && m._11_23.y == 6);
    CHECK(mul(m, float3(1, 10, 100)) == float2(321, 654));
    CHECK(mul(float2(1, 10), m) == float3(41, 52, 63));
    CHECK(mul(m, transpose(m)) == float2x2(14, 32, 32, 77));
    CHECK(mul(2, m) == m + m);
    CHECK(m * m == float2x3(1, 4, 9, 16, 25, 36));
    CHECK(mul(V(int2x2(1, 2, 3, 4)), int2(1, 10)) == int2(21, 43));
    CHECK(mul(V(float3x1(1, 2, 3)), float1x2(1, 10)) == float3x2(1, 10, 2, 20, 3, 30));
    CHECK(determinant(V(float2x2(1, 2, 3, 4))) == -2 && determinant(V(float3x3(2, 0, 1, 1, 3, 2, 1, 1, 4))) == 18);
    CHECK(determinant(V(float4x4(1, 0, 2, -1, 3, 0, 0, 5, 2, 1, 4, -3, 1, 0, 5, 0))) == 30);
    CHECK((float2x2)m == float2x2(1, 2, 4, 5));
    CHECK((float4)(float2x2)m == float4(1, 2, 4, 5));
    CHECK(max(m, 3) == float2x3(3, 3, 3, 4, 5, 6));
    CHECK(any(m > 5) && !all(m > 1));

    stored[0] = m;
    stored[0][V(1)].xz = float2(40, 60);
    stored[0]._12_22 = stored[0]._22_12;
    CHECK(stored[0] == float2x3(1, 5, 3, 40, 2, 60));
    CHECK(mul(stored[0], float3(1, 1, 1)) == float2(9, 102));
    clear_row(stored[0][V(0)]);
    CHECK(stored[0] == float2x3(0, 0, 0, 40, 2, 60));

    m[V(0)][V(1)] = 20;
    m[V(1)] += 1;
    (float1x2)m = float1x2(-1, m._12 + 1);
    CHECK(m == float2x3(-1, 21, 3, 5, 6, 7));
    shared_matrix = 1;
    shared_matrix[V(2)].y = 5;
    CHECK(transpose(shared_matrix)[1] == float3(1, 1, 5));
}
