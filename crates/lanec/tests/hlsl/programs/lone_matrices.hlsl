// For Direct3D, a structured buffer of matrices has the default order whatever is written.
// flags: -Zpc -DSECOND=2
// flags: -Zpr -DSECOND=1
#include "check.hlsli"

StructuredBuffer<row_major uint2x2> rows : register(t3);
RWStructuredBuffer<column_major uint2x2> columns : register(u5);
RWByteAddressBuffer bytes : register(u6);

typedef row_major uint2x2 Rows;
typedef column_major uint2x2 Columns;
#define SECOND_STORED(...) (bytes.Store(0, __VA_ARGS__), bytes.Load(4))
template <typename T> uint second_stored(T value) { return SECOND_STORED(value); }

[numthreads(1, 1, 1)]
void main() {
    CHECK(rows[V(0)]._12 == SECOND);
    CHECK(rows.Load(V(0)) == uint2x2(0, 1, 2, 3));
    columns[0] = uint2x2(0, 1, 2, 3);
    CHECK(columns.Load(V(0))._12 == SECOND);

    // A byte-address buffer gets a matrix in the order of the type that was written for it.
    Rows by_rows = uint2x2(0, 1, 2, V(3));
    Columns by_columns = by_rows;
    CHECK(SECOND_STORED(by_rows) == 1 && SECOND_STORED(by_columns) == 2);
    CHECK(SECOND_STORED(3 * by_rows + by_columns) == 4 && SECOND_STORED((Columns)by_rows) == 2);
    CHECK(SECOND_STORED((uint2x2)by_rows) == SECOND && SECOND_STORED(abs(by_columns)) == SECOND);
    CHECK(second_stored(by_rows) == SECOND && second_stored(by_columns) == SECOND);
#pragma pack_matrix(row_major)
    bytes.Store<uint2x2>(0, by_columns);
    CHECK(bytes.Load(4) == 1);
}
