// flags: -DRULE=0
// flags: -DRULE=1 -fvk-use-gl-layout
// flags: -DRULE=2 -fvk-use-dx-layout
// flags: -DRULE=3 -fvk-use-scalar-layout
#include "check.hlsli"
// The word at which a member lies under the default, OpenGL's, Direct3D's and the scalar rules.
#define WORD(...) uint4(__VA_ARGS__)[RULE]

struct Small { uint x; };
typedef row_major uint2x3 Rows;
struct Members {
    uint first;
    uint3 after_scalar;
    uint2 pair;
    uint3 straddling;
    uint after_triple;
    uint list[2];
    uint after_list;
    Small small;
    uint after_struct;
    uint2x3 columns;
    uint after_matrix;
    Rows rows;
#pragma pack_matrix(row_major)
    uint2x2 by_pragma;
    column_major uint2x2 by_keyword;
#pragma pack_matrix(column_major)
    bool truth;
};
ConstantBuffer<Members> constant : register(b2);
StructuredBuffer<Members> structured : register(t3);
RWStructuredBuffer<Members> written : register(u4);
Members constants() { return constant; }

[numthreads(1, 1, 1)]
void main() {
    CHECK(constant.after_scalar.x == WORD(1, 4, 1, 1) && constant.pair.x == WORD(4, 8, 4, 4));
    CHECK(constant.straddling.x == WORD(8, 12, 8, 6) && constant.after_triple == WORD(11, 15, 11, 9));
    CHECK(constants().list[V(1)] == WORD(16, 20, 16, 11) && constant.after_list == WORD(20, 24, 17, 12));
    CHECK(constant.small.x == WORD(24, 28, 20, 13) && constant.after_struct == WORD(28, 32, 21, 14));
    CHECK(constant.columns[V(1)][V(2)] == WORD(41, 45, 33, 20) && constant.after_matrix == WORD(44, 48, 34, 21));
    CHECK(constant.rows[V(1)].z == WORD(54, 58, 42, 27) && constant.rows._12 == WORD(49, 53, 37, 23));
    CHECK(constant.by_pragma._12 == WORD(57, 61, 45, 29) && constant.by_keyword._12 == WORD(68, 72, 56, 34));

    const Members element = structured[V(0)];
    CHECK(element.straddling.x == WORD(8, 12, 6, 6) && element.list[V(1)] == WORD(13, 17, 11, 11));
    CHECK(element.after_struct == WORD(16, 20, 14, 14) && element.columns._23 == WORD(23, 27, 20, 20));
    CHECK(structured[V(1)].first == WORD(48, 52, 37, 37) && element.truth == true);

    written[0] = constant;
    CHECK(written[0].columns == constant.columns);
    CHECK(written[0].rows == constant.rows);
    CHECK(written[0].list[1] == constant.list[1] && (uint)written[0].truth == 1);

    const Members raw = ramp.Load<Members>(V(4u));
    CHECK(raw.pair.x == WORD(5, 9, 5, 5) && raw.list[V(1)] == WORD(14, 18, 12, 12));
    CHECK(raw.columns._12 == WORD(21, 25, 18, 18) && sizeof(Members) == 148);
    CHECK(ramp.Load<uint2x2>(0) == uint2x2(0, 2, 1, 3));
}
