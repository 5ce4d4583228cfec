#include "../../opencl/programs/check.h"

kernel void test(global uint *outcomes) {
    const uint item = get_local_id(0);
    // No check is on the first lines, so their words stay zero.
    const uint3 zeros = vload3(0, outcomes + item % 2);

    // LLVM 22 folds `x | -1` to `x` where the -1 is a component of a vector from another block.
    int4 mask = (int4)(-1) < (int4)(zeros.x, 1, 1, 1);
    if (item % 6 == 3) mask.y |= 32 >> popcount((int)(item * 0.25f) / (zeros.y + 1));
    CHECK(mask.x + mask.y * 3 + mask.z * 5 + mask.w * 7 == -16);

    // It does the same where the -1 is half of a 64-bit number.
    const long wide = as_long(zeros.xz + (uint2)(4, 256));
    CHECK((wide | (zeros.y ? -2L : -7L)) + wide == 0x10000000001);
}
