// A matrix's order belongs to its storage, and chooses no overload, instance or specialisation.
// flags: -Zpc -DSECOND=4
// flags: -Zpr -DSECOND=1
#include "check.hlsli"

typedef row_major uint2x2 Rows;
typedef column_major uint2x2 Columns;
StructuredBuffer<Rows> by_rows : register(t3);
RWStructuredBuffer<Columns> by_columns : register(u5);

template <typename T> struct Box { T held; static int count; };
template <typename T> int Box<T>::count = 0;
template <typename T> struct IsSquare { static const bool value = false; };
template <> struct IsSquare<uint2x2> { static const bool value = true; };
template <> struct IsSquare<StructuredBuffer<uint2x2> > { static const bool value = true; };
template <typename A, typename B> struct Same { static const bool value = false; };
template <typename A> struct Same<A, A> { static const bool value = true; };

template <typename T> uint deduced(StructuredBuffer<T> buffer) { return buffer[0][0][1]; }
template <typename B> uint whole(B buffer) { return buffer[0][0][1]; }
template <typename T> uint boxed(Box<T> box) { return box.held[0][1]; }
uint plain(StructuredBuffer<Columns> buffer) { return buffer[0][0][1]; }
void fill(inout RWStructuredBuffer<Rows> buffer) { buffer[0] = uint2x2(1, 2, 3, 4); }
template <typename T> int chosen(T value) { return 1; }
template <> int chosen<Rows>(Rows value) { return 2; }

#pragma pack_matrix(row_major)
template <typename T> struct Packed { matrix<T, 2, 2> dependent; float2x2 known; };
cbuffer Floats : register(b12) { Packed<float> packed; };

[numthreads(1, 1, 1)]
void main() {
    CHECK(packed.dependent._12 == SECOND && packed.known._12 == 9);
    CHECK(uint3(deduced(by_rows), whole(by_rows), plain(by_rows)) == 1);
    StructuredBuffer<Columns> assigned;
    assigned = by_rows;
    CHECK(assigned[0][0][1] == 1);
    fill(by_columns);
    CHECK(by_columns[0] == uint2x2(1, 2, 3, 4));
    Box<Rows> rows = {1, 2, 3, 4};
    Box<Columns> columns = rows;
    CHECK(boxed(rows) == 2 && boxed(columns) == 2);
    Box<Rows>::count = 5;
    CHECK(Box<uint2x2>::count == 5 && chosen(columns.held) == 2 && chosen<Columns>(0) == 2);
    CHECK(bool4(IsSquare<Rows>::value, IsSquare<Columns>::value, IsSquare<StructuredBuffer<Rows> >::value, Same<Rows, Columns>::value));
}
