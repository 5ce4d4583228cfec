// flags: -T ps_6_0
// flags: -T ps_6_0 -Qstrip_rootsignature
// flags: -T ps_6_0 -rootsig-define PLAIN
// flags: -T ps_6_0 -E bare -rootsig-define PLAIN -force-rootsig-ver rootsig_1_0
#define PLAIN "CBV(b0), DescriptorTable(SRV(t0, numDescriptors = 4), UAV(u1)), " "DescriptorTable(Sampler(s0))"

Texture2D picture : register(t2);
SamplerState filter : register(s0);
cbuffer Frame : register(b0) { float2 place; }

float4 bare() : SV_Target { return place.x; }

[RootSignature("RootFlags(ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT | deny_hull_shader_root_access),"
               "RootConstants(b0, num32BitConstants = 2, visibility = SHADER_VISIBILITY_PIXEL),"
               "StaticSampler(s0, filter = FILTER_COMPARISON_MIN_MAG_LINEAR_MIP_POINT, mipLODBias = -1.5f,"
               "    addressV = TEXTURE_ADDRESS_BORDER, maxLOD = 4, comparisonFunc = COMPARISON_GREATER),"
               "CBV(b0, visibility = SHADER_VISIBILITY_VERTEX, flags = DATA_STATIC), SRV(t9), UAV(space = 2, u0),"
               "DescriptorTable(CBV(b1), SRV(t1, numDescriptors = 8, flags = DESCRIPTORS_VOLATILE | DATA_VOLATILE),"
               "    UAV(u1, numDescriptors = unbounded, offset = 20), visibility = SHADER_VISIBILITY_PIXEL),"
               "StaticSampler(s1, space = 1)")]
float4 main() : SV_Target { return picture.Sample(filter, place); }
