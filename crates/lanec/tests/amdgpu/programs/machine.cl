#include "../../opencl/programs/check.h"
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void test(global uint *outcomes) {
    const uint item = get_local_id(0) + 20 * get_local_id(1), lane = item % 32;
    CHECK(amd_bitalign(H(0x11223344u), H(0xaabbccddu), H(36u)) == 0x4aabbccd);
    CHECK(SAME(amd_bytealign(H((uint2)0x11223344), H((uint2)0xaabbccdd), H((uint2)(1, 6))), (uint2)(0x44aabbcc, 0x3344aabb)));
    CHECK(amd_lerp(H(0x01ff0001u), H(0x02ff0002u), H(0x01000000u)) == 0x02ff0001);
    CHECK(amd_pack(H((float4)(1, 300, -5, 128))) == 0x8000ff01 && amd_unpack2(H(0x11fe3344u)) == 254);
    CHECK(amd_sad(H(0x01020304u), H(0x04030201u), H(100u)) == 108 && amd_sadhi(H(0x0100u), H(0x0001u), H(7u)) == 0x20007);
    CHECK(amd_sad4(H((uint4)(1, 0x200, 3, 4)), H((uint4)0), H(5u)) == 15 && amd_msad(H(0x0505u), H(0x0100u), H(1u)) == 5);
    CHECK(amd_sadw(H(0x00010500u), H(0x00030100u), H(1u)) == 0x403 && amd_sadd(H(3u), H(UINT_MAX), H(1u)) == UINT_MAX - 2);
    CHECK(amd_qsad(H(0x0807060504030201ul), H(0x04030201u), H(1ul << 16)) == 0x000c000800050000);
    CHECK(amd_mqsad(H(0x0807060504030201ul), H(0x00000001u), H(0ul)) == 0x0003000200010000);
    CHECK(amd_bfm(H(35u), H(4u)) == 0x70 && amd_bfe(H(0xf80u), H(7u), H(3u)) == 7 && amd_bfe(H(0xf80), H(7u), H(3u)) == -1);
    CHECK(amd_bfe(H(INT_MIN), H(30u), H(8u)) == -2 && amd_bfe(H(~0u), H(3u), H(32u)) == 0);
    CHECK(amd_min3(H(3), H(-1), H(2)) == -1 && amd_max3(H(3u), H(-1u), H(2u)) == -1u && amd_median3(H(9.0f), H(1.0f), H(5.0f)) == 5);
    CHECK(SAME(amd_median3(H((int3)(1, 5, 9)), H((int3)(5, 9, 1)), H((int3)(9, 1, 0))), (int3)(5, 5, 1)));

    const uchar4 high = H((uchar4)(255, 128, 1, 0));
    const char4 low = H((char4)(-128, 127, -1, 5));
    CHECK(dot(high, high) == 81410 && dot(low, low) == 32539 && dot(high, low) == -16385 && dot(low, high) == -16385);
    CHECK(dot_4x8packed_us_int(as_uint(high), as_uint(low)) == -16385 && IS(uint, dot_4x8packed_uu_uint(1, 2)));
    CHECK(dot_acc_sat(high, high, H(UINT_MAX - 9)) == UINT_MAX && dot_acc_sat(low, high, H(INT_MIN + 9)) == INT_MIN);
    CHECK(dot_acc_sat_4x8packed_ss_int(as_uint(low), as_uint(low), H(-39)) == 32500);
    CHECK(__builtin_amdgcn_udot8(0xffffffff, 0x12345678, 1, false) == 541);
    CHECK(__builtin_amdgcn_inverse_ballot_w32(0xaaaaaaaa) == (lane & 1));
    __builtin_amdgcn_s_waitcnt(0);
    __builtin_amdgcn_iglp_opt(0);
    CHECK(__builtin_amdgcn_udot4(as_uint(high), as_uint(high), 1, false) == 81411);

    CHECK(__builtin_amdgcn_workitem_id_y() == item / 20 && __builtin_amdgcn_workgroup_id_x() == 0);
    CHECK(__builtin_amdgcn_workgroup_size_x() == 20 && __builtin_amdgcn_grid_size_y() == 4);
    CHECK(((constant ushort *)__builtin_amdgcn_dispatch_ptr())[2] == 20);
    CHECK(__builtin_amdgcn_mbcnt_lo(~0u, 0) == lane && __builtin_amdgcn_readfirstlane(item) == item - lane);
    CHECK(__builtin_amdgcn_ds_bpermute(4 * (lane ^ 1), item) == (item ^ 1) && __builtin_amdgcn_readlane(lane, 3) == 3);
    CHECK(__builtin_amdgcn_ballot_w32(lane < 3) == 7 && __builtin_amdgcn_read_exec_lo() == (item < 64 ? ~0u : 0xffff));
    CHECK(__builtin_amdgcn_mov_dpp((long)item << 32, 0x1b, 15, 15, false) == (long)(item ^ 3) << 32);
    CHECK(__builtin_amdgcn_perm(H(0x11223344u), H(0xaabbccddu), H(0x0c040003u)) == 0x0044ddaa);
    CHECK(__builtin_amdgcn_fmed3f(H(9.0f), 0, 1) == 1 && __builtin_amdgcn_frexp_exp(H(8.0)) == 4 && __builtin_amdgcn_rcpf(H(4.0f)) == 0.25f);

    local uint counter;
    counter = 0;
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_atomic_inc32(&counter, 6, __ATOMIC_ACQ_REL, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup", "local");
    CHECK(counter == 80 % 7);

    // Row `i` of the left factor is all `i`, and column `j` of the right is all `j`.
    if (item < 64) {
        half16 factor = (half)(lane % 16);
        float8 product = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(factor, factor, (float8)1);
        CHECK(product.s3 == 1 + 16 * (6 + lane / 16) * (lane % 16));
    }
}
