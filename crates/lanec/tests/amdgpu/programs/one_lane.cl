// flags: -cl-std=CL3.0
#include "../../opencl/programs/check.h"

__attribute__((noinline)) int summed(int value) { return sub_group_reduce_add(value); }

__attribute__((reqd_work_group_size(1, 1, 1)))
kernel void test(global uint *outcomes) {
    CHECK(sub_group_reduce_add(H(5)) == 5 && summed(H(6)) == 6);
    CHECK(sub_group_non_uniform_reduce_mul(H(3) * 0.5f) == 1.5f);
    CHECK(sub_group_non_uniform_reduce_xor((short)H(9)) == 9);
    CHECK(sub_group_scan_exclusive_add(H(5)) == 0 && sub_group_scan_inclusive_add(H(5)) == 5);
    CHECK(work_group_reduce_add(H(7)) == 7 && work_group_scan_exclusive_max(H(7)) == INT_MIN);
    CHECK(sub_group_ballot(H(1)).x == 1 && sub_group_ballot_bit_count(sub_group_ballot(H(1))) == 1);
    CHECK(sub_group_shuffle(H(4), H(0)) == 4 && sub_group_all(H(1)) && !sub_group_any(H(0)));
}
