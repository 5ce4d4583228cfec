// Literals stay literals through choices, swizzles and arithmetic.
#include "check.hlsli"

[numthreads(1, 1, 1)]
void main() {
    const bool c = V(true);
    const int64_t4 wide = {(c ? 1 : 0) << 40, -(c ? 3000000000 : 1) * 2, (1.xx << 40).y, 5000000000.xx[V(1)]};
    CHECK(wide == int64_t4(0x10000000000, -6000000000, 0x10000000000, 5000000000));
    const int64_t product = (c ? 100000 : 1) * (c ? 100000 : 2), most = max(c ? 1 : 2, 1) << 33;
    CHECK(product == 10000000000 && most == 0x200000000);
    const double4 exact = {-(c ? 0.1 : 0.2), abs(c ? -0.1 : 0.2), select(c, 0.1, 0.2), 0.1.xx.y};
    CHECK(exact == double4(-0.1l, 0.1l, 0.1l, 0.1l));
    const float2 narrow = {(c ? 7 : 1) / 2, (c ? 16777217.0 : 0.2) - 16777216.0};
    CHECK(all(narrow == float2(3, 1)) && (c ? 0.1 : 0.2) == 0.1 && (c ? 3000000000 : -1) > 0);
    const uint2 unsigned_results = {(c ? -7 : 1) / 2, (c ? 0xffffffff : 1) >> 4};
    CHECK(unsigned_results == uint2(-3, -1));
    CHECK((c ? 1 : 0) << 40 >> 38 == 4 && (c ? 65536 : 0) * 65536);
}
