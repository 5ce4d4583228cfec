#include "check.h"

typedef struct __attribute__((packed)) { char tag; int words[4]; } Packed;

kernel void test(global uint *outcomes) {
    CHECK(__builtin_clz(H(1u)) == 31 && __builtin_clzl(H(1ul)) == 63 && __builtin_clzs(H((ushort)2)) == 14);
    CHECK(__builtin_ctz(H(8u)) == 3 && __builtin_ctzl(H(1ul << 40)) == 40 && IS(int, __builtin_ctzl(1)));
    CHECK(__builtin_popcount(H(0xf1u)) == 5 && __builtin_popcountl(H(~0ul)) == 64 && __builtin_parity(H(7u)) == 1);
    CHECK(__builtin_ffs(H(0)) == 0 && __builtin_ffs(H(12)) == 3 && __builtin_ffsl(H(LONG_MIN)) == 64);
    CHECK(__builtin_clrsb(H(-1)) == 31 && __builtin_clrsb(H(5)) == 28 && __builtin_clrsbl(H(LONG_MIN)) == 0);
    CHECK(__builtin_clzg(H((uchar)0), 99) == 99 && __builtin_clzg(H((uchar)1)) == 7);
    CHECK(__builtin_abs(H(-3)) == 3 && __builtin_labs(H(-1l << 40)) == 1l << 40);
    CHECK(__builtin_bswap16(H(0x1234)) == 0x3412 && __builtin_bswap32(H(0x12345678)) == 0x78563412);
    CHECK(__builtin_bswap64(H(0x0102030405060708ul)) == 0x0807060504030201ul);
    CHECK(__builtin_bitreverse8(H(1)) == 0x80 && __builtin_bitreverse32(H(6)) == 0x60000000);
    CHECK(__builtin_rotateleft8(H(0x81), H(9)) == 3 && __builtin_rotateright32(H(3), H(1)) == 0x80000001);

    int sum;
    uchar byte;
    ulong wide;
    long product;
    uint carry;
    CHECK(__builtin_add_overflow(H(INT_MAX), H(1), &sum) && sum == INT_MIN);
    CHECK(!__builtin_add_overflow(H(-1), H(256u), &byte) && byte == 255);
    CHECK(__builtin_sub_overflow(H(1ul), H(2), &wide) && wide == ULONG_MAX);
    CHECK(!__builtin_sub_overflow(H(1ul), H(2ul), &sum) && sum == -1);
    CHECK(__builtin_add_overflow(H(ULONG_MAX), H(1), &sum) && sum == 0);
    CHECK(!__builtin_mul_overflow(H(1ul << 63), H(-1), &product) && product == LONG_MIN);
    CHECK(__builtin_mul_overflow(H(ULONG_MAX), H(ULONG_MAX), &product) && product == 1);
    CHECK(__builtin_smul_overflow(H(65536), H(32768), &sum) && !__builtin_umull_overflow(H(3), H(5), &wide));
    CHECK(__builtin_addc(H(UINT_MAX), H(0), H(1), &carry) == 0 && carry == 1);
    CHECK(__builtin_subc(H(5), H(4), H(1), &carry) == 0 && carry == 0);

    CHECK(__builtin_sqrtf(H(4.0f)) == 2 && IS(float, __builtin_sqrtf(4)) && IS(double, __builtin_floor(1.5f)));
    CHECK(__builtin_fmaf(H(2), H(3), H(4)) == 10 && __builtin_nearbyintf(H(2.5f)) == 2 && __builtin_copysign(H(1.0), -2) == -1);
    CHECK(__builtin_isnan(H(NAN)) && !__builtin_isinf(H(1.0)) && __builtin_signbit(H(-0.0f)) && __builtin_isless(H(1.0f), 2.0f));

    int4 v = H((int4)(1, -2, 3, -4));
    CHECK(SAME(__builtin_elementwise_abs(v), (int4)(1, 2, 3, 4)) && SAME(__builtin_elementwise_max(v, -v), (int4)(1, 2, 3, 4)));
    CHECK(__builtin_reduce_add(v) == -2 && __builtin_reduce_min(v) == -4 && __builtin_reduce_max(as_uint4(v)) == -2u);
    int4 counted = v;
    CHECK(SAME(__builtin_shufflevector(v, counted++ * 10, 7, 0, 5), (int3)(-40, 1, -20)) && counted.x == 2);
    CHECK(SAME(__builtin_convertvector(v, float4), (float4)(1, -2, 3, -4)) && __builtin_astype(H(1.0f), uint) == 0x3f800000);
    CHECK(__builtin_types_compatible_p(const uint, unsigned) && !__builtin_types_compatible_p(int, uint));
    CHECK(__builtin_constant_p(2 + 3) && !__builtin_constant_p(outcomes[0]) && IS(float, __builtin_choose_expr(0, 1, 2.0f)));

    int numbers[24];
    Packed packed;
    __builtin_memset(numbers, H(1), sizeof numbers);
    CHECK(numbers[H(23)] == 0x01010101);
    for (int index = 0; index < 24; index++) numbers[index] = index;
    __builtin_memmove(numbers + 1, numbers, H(80));
    CHECK(numbers[1] == 0 && numbers[20] == 19 && numbers[21] == 21);
    __builtin_memcpy((char *)&packed + 1, numbers + 2, 16);
    __builtin_memcpy(numbers, packed.words, 8);
    CHECK(packed.words[3] == 4 && numbers[0] == 1 && numbers[1] == 2);
    CHECK(__builtin_nontemporal_load(&numbers[22]) == 22 && __builtin_unpredictable(H(3)) == 3);
}
