// flags:
// flags: -fspv-use-vulkan-memory-model
#include "check.hlsli"
#include <vk/opcode_selector.h>
#include <vk/spirv.h>
globallycoherent RWStructuredBuffer<int> first : register(u4);
[[vk::ext_decorate(/* Binding */ 33, 5), vk::ext_decorate(/* Restrict */ 19)]] RWStructuredBuffer<uint> second;
RWBuffer<uint> texels : register(u11);
groupshared uint common[4];
[[vk::ext_storage_class(/* Workgroup */ 4)]] static uint numbered;

using Byte [[vk::ext_capability(/* Int8 */ 39)]] = vk::SpirvType<21, 1, 1,
    vk::Literal<vk::integral_constant<uint, 8> >, vk::Literal<vk::integral_constant<bool, false> > >;
typedef vk::SpirvType<21, 4, 4, vk::Literal<vk::integral_constant<uint, 32> >,
    vk::Literal<vk::integral_constant<uint, 0> > > Word;
struct Held { Word skipped; Word wanted; };
StructuredBuffer<Held> structured : register(t3);

[[vk::ext_instruction(/* OpBitFieldUExtract */ 203)]] uint field(uint base, uint offset, uint count);
[[vk::ext_instruction(/* FindSMsb */ 74, "GLSL.std.450")]] int highest(int value);
[[vk::ext_instruction(/* MatrixInverse */ 34, "GLSL.std.450")]] float2x2 inverse(float2x2 value);
[[vk::ext_instruction(/* Modf */ 35, "GLSL.std.450")]] float split(float value, [[vk::ext_reference]] float whole);
[[vk::ext_instruction(/* OpCompositeExtract */ 81)]] float pick(float3 values, [[vk::ext_literal]] uint index = 2);
[[vk::ext_instruction(/* OpAtomicSMin */ 236)]] int lower([[vk::ext_reference]] int target, uint scope, uint semantics, int value);
[[vk::ext_instruction(/* OpConstant */ 43)]] Byte byte([[vk::ext_literal]] uint value);
template <typename To, typename From> [[vk::ext_instruction(/* OpUConvert */ 113)]] To resized(From value);
template <typename To, typename From> [[vk::ext_instruction(/* OpCopyObject */ 83)]] To copied(From value);
template <typename T> [[vk::ext_instruction(/* OpLoad */ 61)]] vk::ext_result_id<T> load(vk::WorkgroupSpirvPointer<T> address);
[[vk::ext_type_def(0, /* OpTypeVector */ 23)]] void define_pair([[vk::ext_reference]] float component, [[vk::ext_literal]] uint count);

[numthreads(1, 1, 1)]
void main() {
    vk::ext_execution_mode(/* LocalSize */ 17, 2, 1, 1);
    CHECK(WaveActiveCountBits(true) == 2);
    if (!WaveIsFirstLane()) return;
    CHECK(field(V(0xabcd), 4, 8) == 0xbc);
    CHECK(highest(V(-256)) == 7);
    NEAR(inverse(float2x2(1, 2, 3, V(4))), float2x2(-2, 1, 1.5, -0.5));
    float2 wholes = 0;
    CHECK(split(V(3.25), wholes.y) == 0.25 && all(wholes == float2(0, 3)));
    CHECK(pick(float3(1, 2, V(3))) == 3 && pick(float3(1, 2, 3), 1) == 2);
    first[2] = V(4);
    CHECK(lower(first[2], vk::WorkgroupScope, 0, -5) == 4 && first[2] == -5);

    Byte sum = resized<Byte>(V(0x1ffu));
    for (uint round = 0; round < V(3); ++round) sum = vk::util::ArithmeticSelector<uint>::Add(sum, byte(100));
    CHECK(resized<uint>(sum) == 43);
    CHECK(copied<uint>(structured[V(1)].wanted) == 3);
    CHECK(vk::util::ArithmeticSelector<int>::Div(V(-9), 2) == -4 && vk::util::ArithmeticSelector<float>::Div(V(9.0f), 2.0f) == 4.5);
    CHECK(vk::util::ConversionSelector<int, float>::Convert<float>(V(-3)) == -3);
    CHECK(vk::util::ConversionSelector<float, int>::Convert<int>(V(-3.5f)) == -3);

    common[V(2)] = 77;
    CHECK(load(vk::GetGroupSharedAddress(common[2])) == 77);
    numbered = V(6);
    second[0] = texels[1] = numbered;
    AllMemoryBarrier();
    CHECK(second[0] == 6 && texels[1] == 6);
    define_pair(wholes.x, 2);
    vk::ext_type<0> pair = copied<vk::ext_type<0> >(wholes);
    CHECK(copied<float2>(pair).y == 3);
}
