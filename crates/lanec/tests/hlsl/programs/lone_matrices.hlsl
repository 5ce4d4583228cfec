// For Direct3D, a structured buffer of matrices has the default order whatever is written.
// flags: -Zpc -DSECOND=2
// flags: -Zpr -DSECOND=1
#include "check.hlsli"

StructuredBuffer<row_major uint2x2> rows : register(t3);
RWStructuredBuffer<column_major uint2x2> columns : register(u5);

[numthreads(1, 1, 1)]
void main() {
    CHECK(rows[V(0)]._12 == SECOND);
    CHECK(rows.Load(V(0)) == uint2x2(0, 1, 2, 3));
    columns[0] = uint2x2(0, 1, 2, 3);
    CHECK(columns.Load(V(0))._12 == SECOND);
}
