// Integer and conversion functions that a target without OpenCL's library must work out itself.
#include "check.h"

#define MODES(to, x) (to##4)(convert_##to##_rte(H(x)), convert_##to##_rtz(H(x)), convert_##to##_rtp(H(x)), convert_##to##_rtn(H(x)))
#define HALF(mode, x) (vstore_half##mode(H(x), 1, (private half *)&bits), bits.s1)

kernel void test(global uint *outcomes) {
    CHECK(SAME(MODES(int, 2.5f), (int4)(2, 2, 3, 2)) && SAME(MODES(int, -3.5f), (int4)(-4, -3, -3, -4)));
    CHECK(SAME(convert_char4_sat_rtp(H((float4)(126.1f, 127.1f, -200, -0.5f))), (char4)(127, 127, -128, 0)));

    CHECK(SAME(MODES(float, 16777219), (float4)(16777220, 16777218, 16777220, 16777218)));
    CHECK(SAME(MODES(float, -16777217), (float4)(-16777216, -16777216, -16777216, -16777218)));
    CHECK(SAME(MODES(float, INT_MAX), (float4)(0x1p31f, 0x1.fffffep30f, 0x1p31f, 0x1.fffffep30f)));
    CHECK(SAME(MODES(float, INT_MIN), (float4)-0x1p31f) && SAME(MODES(float, 0), (float4)0));
    CHECK(SAME(MODES(double, ULONG_MAX), (double4)(0x1p64, 0x1.fffffffffffffp63, 0x1p64, 0x1.fffffffffffffp63)));
    CHECK(SAME(MODES(float, -1 - 0x1p-40), (float4)(-1, -1, -1, -0x1.000002p0f)));
    CHECK(SAME(MODES(float, 1e300), (float4)(INFINITY, FLT_MAX, INFINITY, FLT_MAX)));
    CHECK(SAME(as_uint4(MODES(float, -1e-300)), (uint4)0x80000000 + (uint4)(0, 0, 0, 1)));

    ushort4 bits = 0;
    CHECK(HALF(, 1.0007f) == 0x3c01 && HALF(_rtz, 1.0007f) == 0x3c00 && HALF(_rtp, 1.0001f) == 0x3c01);
    CHECK(HALF(_rtz, -1e9f) == 0xfbff && HALF(_rtn, -1e9f) == 0xfc00 && HALF(_rtp, 1e-20f) == 1);
    ushort8 halves = (ushort8)(0, 0, 0, 0x3c00, 0x4000, 0xc200, 0x4400, 0);
    CHECK(SAME(vload_half3(H(1), (private half *)&halves), (float3)(1, 2, -3)));
    CHECK(SAME(vloada_half3(H(1), (private half *)&halves), (float3)(2, -3, 4)));

    CHECK(mul_hi(H(ULONG_MAX), ULONG_MAX) == ULONG_MAX - 1 && mul_hi(H(LONG_MIN), 3l) == -2);
    CHECK(SAME(mad_hi(H((long2)(1l << 62, -1)), (long2)8, (long2)5), (long2)(7, 4)));
    CHECK(SAME(mad_sat(H((long4)(1l << 62, -1l << 62, 1l << 62, 2)), (long4)(2, 3, 2, 3), (long4)(0, 0, -9, 1)), (long4)(LONG_MAX, LONG_MIN, LONG_MAX - 8, 7)));
    CHECK(mad_sat(H((uchar)16), (uchar)15, (uchar)16) == 255 && mad_sat(H(1ul << 32), 1ul << 32, 0ul) == ULONG_MAX);

    CHECK(SAME(shuffle((char4)(5, 6, 7, 8), H((uchar2)(3, 6))), (char2)(8, 7)));
    CHECK(SAME(shuffle2((long2)(1, 2), (long2)(3, 4), H((ulong4)(3, 0, 6, 5))), (long4)(4, 1, 3, 2)));
}
