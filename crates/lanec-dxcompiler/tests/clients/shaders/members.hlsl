// Every sort of member that reflection has a rule for.
// flags: -T ps_6_6 -Wno-conversion
// flags: -T ps_6_2 -Wno-conversion -enable-16bit-types -Zpr
// flags: -T ps_6_0 -Wno-conversion -Qstrip_reflect

enum Mode { FIRST, ALL = 0xffffffff };
enum Signed { BELOW = -1 };
enum class Scoped { ONLY };
struct Empty {};
struct Base { float inherited; };
struct Derived : Base { float1 one; int1x1 single; };
struct FromEmpty : Empty { float own; };
struct Bits { uint low : 3; uint next : 5; int signed_part : 4; uint : 2; uint wide : 30; float after; };
namespace Outer { struct Inner { float first; struct Deep { int last; } deep; }; }
template<typename T, int N> struct Several { T all[N]; };
struct scene { float lower_case; };
struct WithTexture { float before; Texture2D<float4> picture; float after; };
class Instance { float field; };
typedef struct { float field; } Aliased;
struct Gaps { float before; Empty nothing; float after; min16float narrow; double wide; };
struct Matrices {
    float4x4 square;
    row_major float2x3 by_rows;
    float1x3 flat;
    float3x1 tall;
    row_major float1x3 flat_by_rows;
    row_major float3x1 tall_by_rows;
    float2x2 several[2];
    bool2x2 truths;
};

cbuffer Block {
    Mode mode;
    Signed has_sign;
    Scoped scoped;
    Empty empty;
    Derived derived;
    FromEmpty from_empty;
    Bits bits;
    Outer::Inner inner;
    Several<float, 2> several;
    scene small;
    WithTexture with_texture;
    Instance instance;
    Aliased aliased;
    Matrices matrices;
    min16float narrow;
    min16int2 narrow_pair;
    half halved;
    double3 doubles[2];
    uint64_t long_number;
    float1 one;
    float1 ones[3];
    float grid[2][3];
    Empty empties[2];
    struct { float field; } nameless;
    unorm float normalised;
};
struct Twin { float4 value; };
namespace Named { ConstantBuffer<Twin> Twin; }
ConstantBuffer<Base> pair[2];
tbuffer Fetched { float fetched; float4 unread; };
TextureBuffer<Base> fetched_struct;
StructuredBuffer<Matrices> of_matrices;
StructuredBuffer<float1> of_ones;
StructuredBuffer<min16float2> of_narrow_pairs;
StructuredBuffer<float3x2> of_a_matrix;
StructuredBuffer<Mode> of_modes;
StructuredBuffer<bool> of_truths;
StructuredBuffer<float[3]> of_arrays;
StructuredBuffer<Bits> of_bits;
RWStructuredBuffer<Gaps> of_gaps[2];
struct Material { Texture2D<float4> colour; };
struct Materials { float gain; Material all[2]; };
Materials materials;
StructuredBuffer<Several<uint64_t2, 2> > of_instances;
Texture2D<float1> one_channel;
Buffer<double2> typed_doubles;
Buffer<bool> typed_truths;
float loose;
Empty loose_empty;
float2 loose_unread;

float4 main() : SV_Target {
    return mode + Named::Twin.value + pair[1].inherited + fetched + fetched_struct.inherited +
           of_matrices[0].square[0] + of_ones[0] + of_narrow_pairs[0].x + of_a_matrix[0][0].x +
           of_modes[0] + of_truths[0] + of_arrays[0][1] + of_bits[0].low + of_gaps[1][0].after +
           one_channel[uint2(0, 0)] + float(typed_doubles[0].x) + typed_truths[0] + loose +
           matrices.several[1][0].x + materials.all[1].colour[uint2(0, 0)] + of_instances[0].all[1].x;
}
