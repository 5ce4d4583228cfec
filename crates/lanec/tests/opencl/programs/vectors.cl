#include "check.h"

typedef float Quad __attribute__((ext_vector_type(4)));

kernel void test(global uint *outcomes) {
    int4 v = H((int4)(1, 2, 3, 4));
    int8 wide = (int8)(v.wz, 9, v, 0);
    CHECK(SAME(wide, (int8)(4, 3, 9, 1, 2, 3, 4, 0)) && SAME(wide.odd.hi, (int2)(3, 0)) && wide.s7 == 0);
    CHECK(SAME(((int16)(wide, wide)).sFa8, (int3)(0, 9, 4)) && (int2)(5, 6).y == 6 && v[H(2)] == 3);
    CHECK(SAME(v > 2, (int4)(0, 0, -1, -1)) && SAME(!(v - 1), (int4)(-1, 0, 0, 0)) && SAME(v && 0, (int4)0));
    CHECK(IS(long2, (double2)1 < (double2)2) && IS(char4, (uchar4)1 == (uchar4)2) && IS(float4, (Quad)1 * 2));
    CHECK(SAME((int4)(-1, 1, -5, 0) ? v : -v, (int4)(1, -2, 3, -4)) && SAME(v < 3 ? 1.0f : 2.0f, (float4)(1, 1, 2, 2)));
    CHECK(SAME(H((uchar2)(200, 1)) + (uchar)100, (uchar2)(44, 101)) && SAME(H((char2)(1, -8)) << 9, (char2)(2, -16)));
    CHECK(SAME((int2)true, (int2)-1) && vec_step(float3) == 4 && vec_step(v.x) == 1 && sizeof(short3) == 8);

    v.wx = v.xw;
    v.hi.x += 10;
    v[H(1)]++;
    CHECK(SAME(v, (int4)(4, 3, 13, 1)));
    CHECK(SAME(v++, (int4)(4, 3, 13, 1)) && SAME(v, (int4)(5, 4, 14, 2)));

    float3 triples[2] = {(float3)(1, 2, 3), {4, 5, 0}};
    triples[H(0)].hi = (float2)(7, 8);
    triples[H(1)].zy = (float2)(9, 6);
    CHECK(SAME(triples[0], (float3)(1, 2, 7)) && SAME(triples[1], (float3)(4, 6, 9)) && ((float *)triples)[4] == 4);

    float packed[7] = {0, 1, 2, 3, 4, 5, 6};
    CHECK(SAME(vload3(H(1), packed), (float3)(3, 4, 5)) && SAME(vload4(0, packed + H(1)), (float4)(1, 2, 3, 4)));
    vstore3((float3)9, H(1), packed);
    CHECK(packed[2] == 2 && packed[5] == 9 && packed[6] == 6);

    CHECK(as_uint(H(1.0f)) == 0x3f800000 && SAME(as_uchar4(H(0x01020304)), (uchar4)(4, 3, 2, 1)));
    CHECK(SAME(as_int3(H((uint4)(1, 2, 3, 4))), (int3)(1, 2, 3)) && as_long2(H((int3)(1, 1, 0))).x == 0x100000001);
    CHECK(SAME(shuffle(wide, (uint2)(2, 8)), (int2)(9, 4)) && SAME(shuffle2(v, -v, H((uint2)(5, 0))), (int2)(-4, 5)));
}
