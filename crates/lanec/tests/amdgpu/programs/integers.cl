#include "../../opencl/programs/check.h"

kernel void test(global uint *outcomes) {
    CHECK(mul_hi(H(0xfedcba9876543210UL), H(0xf0f0f0f0f0f0f0f1UL)) == 0xefdecdbcab9a8978UL);
    CHECK(mul_hi(H(-3L << 40), H(5L << 40)) == -15L << 16);
    CHECK(mul_hi(H(LONG_MIN), H(LONG_MIN)) == 1L << 62 && mul_hi(H(-1L), H(1L)) == -1);
    // The even lanes take the short path of a long division.
    long lane = get_local_id(0), scale = lane % 2 ? 1L << 33 : 1, by = H(7L) + lane;
    CHECK((by * 9 * scale + 3) / by == 9 * scale && (by * 9 * scale + 3) % by == 3);
    CHECK(H(0xffffffffL) / H(0x80000000L) == 1 && H(0xffffffffUL) % H(0x80000000UL) == 0x7fffffff);
    CHECK(H(-7L) / H(2L) == -3 && H(7L) % H(-4L) == 3 && H(5UL) / H(1UL << 32) == 0);
    CHECK(mad_hi(H((char)-128), H((char)4), H((char)1)) == -1);
    CHECK(mad_sat(H(LONG_MAX), H(2L), H(LONG_MIN)) == LONG_MAX - 1);
    CHECK(mad_sat(H(LONG_MAX), H(-2L), H(5L)) == LONG_MIN && mad_sat(H(LONG_MAX), H(1L), H(1L)) == LONG_MAX);
    CHECK(mad_sat(H(ULONG_MAX), H(1UL), H(1UL)) == ULONG_MAX && mad_sat(H(3UL), H(4UL), H(5UL)) == 17);
    CHECK(mad_sat(H((short)-200), H((short)200), H((short)7232)) == SHRT_MIN);
    CHECK(nextafter(H(0.0f), H(-1.0f)) == -0x1p-149f && nextafter(H(-1.0), H(0.0)) == -0x1.fffffffffffffp-1);
    CHECK(nextafter(H(FLT_MAX), H(INFINITY)) == INFINITY && isnan(nan(H(5u))));
    CHECK(SAME(cross(H((float3)(1, 2, 3)), H((float3)(4, 5, 6))), (float3)(-3, 6, -3)));
    CHECK(SAME(normalize(H((float2)(-INFINITY, 3))), (float2)(-1, 0)));
    CHECK(maxmag(H(-3.0f), H(2.0f)) == -3 && minmag(H(-2.0), H(2.0)) == -2 && sign(H(-0.5f)) == -1);
    CHECK(mix(H(2.0f), H(6.0f), H(0.25f)) == 3 && smoothstep(H(0.0), H(4.0), H(2.0)) == 0.5);
}
