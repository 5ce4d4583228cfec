// flags: -enable-16bit-types
// flags: -enable-16bit-types -HV 202x
#include "check.hlsli"
static int calls;
bool noted(bool truth) { ++calls; return truth; }

[numthreads(1, 1, 1)]
void main() {
    CHECK(V(-7) / V(2) == -3 && V(-7) % V(2) == -1 && V(7) % V(-2) == 1);
    CHECK(V(-7) / V(2u) == 0x7ffffffcu);
    CHECK(V(-7.5f) % V(2.0f) == -1.5f);
    CHECK(V(-8) >> V(1) == -4 && V(0xfffffff8u) >> V(1) == 0x7ffffffcu && V(-8) >> V(1u) == -4);
    CHECK(V(1) << V(33) == 2 && V(1ull) << V(33) == 0x200000000ull && V((uint16_t)1) << V(17) == 2);
    CHECK(!(V(-1) < V(1u)) && !(V(-1ll) < V(1u)) && !(V(-1) < V((uint16_t)1)) && V(-1ll) < V(1));
    CHECK(V((uint16_t)65535) + V((uint16_t)2) == 1 && V((uint16_t)65535) + V(2) == 65537);
    CHECK(V(true) + V(true) == 2 && -V(true) == -1 && (V(true) ^ V(true)) == 0);
    CHECK((int)V(-2.9f) == -2 && (uint)V(3e9f) == 3000000000u && (float)V(0xffffffffu) == 4294967296.0f);
    CHECK((int64_t)V(-1) == -1 && (uint64_t)V(-1) == ~0ull && (uint64_t)V(0xffffffffu) == 0xffffffffull);
    CHECK((half)V(2049.0f) == 2048.0h && (half)V(2051.0f) == 2052.0h);
    CHECK((bool)V(0.5f) && !(bool)V(-0.0f) && (bool)V(0x100000000ull));
    CHECK(V(1.0l) + V(1e-12l) > 1.0l);

    int i = V(5);
    i *= 0.5;
    CHECK(i == 2);
    CHECK(i++ == 2 && ++i == 4 && i-- == 4 && i == 3);
    ++(i += 2) *= 2;
    CHECK(i == 12);
    float3 v = V(float3(1, 2, 3));
    v.zx += float2(10, 20);
    v[V(1)] *= 4;
    CHECK(v == float3(21, 8, 13));
    v.xy = v.yx;
    CHECK(v.rgb.bgr.xx == 13);
    CHECK(v.x == 8);
    CHECK(V(2).xxx == int3(2, 2, 2));
    CHECK(V(int3(1, 2, 3)) * V(2.5f) == float3(2.5, 5, 7.5));
    CHECK((V(int2(1, 5)) > 2) == bool2(false, true));
    CHECK(!V(int2(0, 3)) == bool2(true, false));

    CHECK(!(noted(V(false)) && noted(true)) && calls == 1);
    CHECK((noted(V(true)) || noted(true)) && calls == 2);
    CHECK((V(true) ? noted(true) : noted(false)) && calls == 3);
    CHECK(and(V(bool2(true, true)), bool2(false, true)) == bool2(false, true));
    CHECK(select(V(bool2(true, false)), 1, float2(5, 6)) == float2(1, 6));
    CHECK((i = V(9), i + 1) == 10);

    precise float cancelled = (V(1.0f) + 1e8f) - 1e8f;
    CHECK(cancelled == 0);
}
