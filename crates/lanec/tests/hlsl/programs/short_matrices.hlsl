#include "check.hlsli"

struct Orders { row_major uint2x2 rows; column_major uint2x2 columns; };
cbuffer Constants : register(b2) {
    uint first; uint2x1 column; uint after_column;
    min16uint narrow; uint after_narrow; uint64_t1x1 unaligned; uint after_unaligned;
}
RWByteAddressBuffer bytes : register(u6);

[numthreads(1, 1, 1)]
void main() {
    CHECK(column[V(1)][0] == 2 && after_column == 3);
    CHECK(narrow == 4 && after_narrow == 8);
    CHECK(unaligned[0][0] == (10ull << 32 | 9) && after_unaligned == 11);

    const Orders stored = {11, 12, 21, 22, 11, 12, 21, 22};
    bytes.Store(V(0), stored);
    CHECK(bytes.Load(4) == 12 && bytes.Load(20) == 21);
}
