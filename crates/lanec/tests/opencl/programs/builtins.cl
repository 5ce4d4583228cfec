#include "check.h"

kernel void test(global uint *outcomes) {
    CHECK(convert_uchar_sat(H(300)) == 255 && convert_char_sat(H(200u)) == 127 && convert_uint_sat(H((char)-1)) == 0);
    CHECK(convert_short_sat(H(-70000)) == -32768 && convert_int_sat(H((ushort)65535)) == 65535);
    CHECK(convert_uchar(H(300)) == 44);
    CHECK(convert_int_rte(H(2.5f)) == 2 && convert_int_rtp(H(2.1f)) == 3 && convert_int_rtn(H(-2.1f)) == -3);
    CHECK(convert_int_sat(H(1e20f)) == INT_MAX && SAME(convert_uchar2_sat_rte(H((float2)(-1, 3.5f))), (uchar2)(0, 4)));
    CHECK(convert_float_rtp(H(16777217)) == 16777218.0f && convert_float_rtz(H(1.0 - 1e-12)) < 1.0f);

    CHECK(abs(H((char)-128)) == 128 && clamp(H(-1), 0, 5) == 0 && clamp(H(0xffffffffu), 0u, 5u) == 5);
    CHECK(popcount(H(-1l)) == 64 && popcount(H((char)-1)) == 8 && clz(H((ushort)1)) == 15);
    CHECK(rotate(H(0x81u), 31u) == 0x80000040);
    CHECK(mul_hi(H(-2), 2) == -1 && mul_hi(H(~1u), 2u) == 1 && upsample(H((char)-1), (uchar)2) == -254);
    CHECK(hadd(H(255), 2) == 128);
    CHECK(SAME(min(H((int2)(1, 9)), 4), (int2)(1, 4)));
    CHECK(SAME(mix((float2)0, H((float2)(4, 8)), 0.25f), (float2)(1, 2)));

    CHECK(isnormal(H(FLT_MIN)) && !isnormal(H(FLT_MIN / 2)) && !isnormal(H(INFINITY)) && !isnormal(H(0.0)));
    CHECK(isfinite(H(DBL_MAX)) && !isfinite(H(NAN)) && SAME(isnan(H((float2)(NAN, 1))), (int2)(-1, 0)));
    CHECK(isgreater(H(2.0f), 1.0f) == 1 && !islessgreater(H(NAN), 1.0f) && isunordered(1.0f, H(NAN)));
    CHECK(!isordered(H(NAN), 1.0f));
    CHECK(any(H((char2)(1, -1))) && !all(H((char2)(1, -1))) && !any(H(1)) && bitselect(H(0xf0), 0x0f, 0x3c) == 0xcc);
    CHECK(select(1, 2, H(1)) == 2 && SAME(select((int2)1, (int2)2, H((uint2)(1, 0x80000000))), (int2)(1, 2)));

    float whole;
    int exponent;
    CHECK(fract(H(-1.25f), &whole) == 0.75f && whole == -2 && frexp(H(8.0f), &exponent) == 0.5f && exponent == 4);
    CHECK(round(H(2.5f)) == 3 && rint(H(2.5f)) == 2 && fmax(H(NAN), 1.0f) == 1 && fmod(H(-7.0f), 4.0f) == -3);
    CHECK(dot(H((float3)(1, 2, 3)), (float3)2) == 12 && dot(H(2.0f), 3.0f) == 6 && length(H((float2)(3, 4))) == 5);
    CHECK(cross(H((float4)(1, 0, 0, 0)), (float4)(0, 1, 0, 0)).z == 1 && ldexp(H((float2)1), 3).y == 8);

    ushort halves[8] = {0};
    vstore_half_rtp(H(1.0001f), 0, (half *)halves);
    vstorea_half3(H((float3)(1, 2, 3)), 1, (half *)halves);
    CHECK(halves[0] == 0x3c01 && halves[5] == 0x4000 && vload_half(6, (half *)halves) == 3);
    volatile ushort many[33] = {0};
#ifdef __LANEC__ // PoCL's own code faults here.
    vstore_half16((float16)((float8)1, (float8)(2, 3, 4, 5, 6, 7, 8, 9)), H(1), (half *)many + H(1));
    many[0] = many[16] != 0 || many[17] != 0x3c00 || vload_half8(H(3), (half *)many + H(1)).s5 != 7;
#endif
    CHECK(many[0] == 0);

    // A product that has been named is rounded.
    float near = H(1.0f + 0x1p-12f), square = near * near;
    CHECK(square - (1.0f + 0x1p-11f) == 0 && fma(near, near, -square) == 0x1p-24f);
}
