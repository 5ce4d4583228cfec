// flags: -enable-16bit-types
// flags: -enable-16bit-types -HV 202x -DTYPED
#include "check.hlsli"

[numthreads(1, 1, 1)]
void main() {
    CHECK(010 == 8 && 0x1F == 31 && 'a' == 97 && 1e2 == 100 && .5f == 0.5 && 1.#INF > 3e38f);
    CHECK(V(-1) >> 1 == -1 && 7 / 2 == 3 && 7 / 2.0 == 3.5 && 4294967296 + V(1ull) == 0x100000001ull);
    CHECK((V(true) ? 0xffffffff : 1) * 1.0f == 4294967296.0f);
    CHECK(sizeof(1u) == 4 && sizeof(1ll) == 8 && sizeof(1.0h) == 2 && sizeof(1.0l) == 8);
    CHECK(1.5.xx == float2(1.5, 1.5));

    const double tenth = V(true) ? 0.1 : 0.2, root = sqrt(2.0);
    const uint64_t shifted = 1 << 40;
#ifdef TYPED
    const bool4 expected = bool4(tenth == 0.1f, root == (double)sqrt(2.0f), shifted == 256, sizeof(V(1.0h) * 2.0) == 4);
#else
    const bool4 expected = bool4(tenth == 0.1l, root == 1.4142135623730951l, shifted == 0x10000000000ull, sizeof(V(1.0h) * 2.0) == 2);
#endif
    CHECK(expected);
    CHECK(uint2(sizeof(1l), (0xffffffffl + 1) >> 32) == (__HLSL_VERSION > 2021 ? uint2(8, 1) : uint2(4, 0)));
}
