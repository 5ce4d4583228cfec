// flags: -T cs_6_0
// flags: -T cs_6_2 -validator-version 1.4
// flags: -T cs_6_5 -validator-version 1.6 -flegacy-resource-reservation -DCOUNT=99
// flags: -T cs_6_6 -auto-binding-space 3
// flags: -T cs_6_8 -all-resources-bound -Qstrip_reflect
#ifndef COUNT
#define COUNT
#endif
struct Item { float3 place; int2 pairs[2]; row_major float2x3 turn; bool is_on; };
ConstantBuffer<Item> single;
cbuffer Frame : register(b1) { float4 colours[3]; Item item; }
cbuffer Later { float later; Texture2D within; }
float loose;
tbuffer Table { float4 rows[2]; }
Texture2D unused : register(t0);
Texture2D read_by_a_dead_lane;
Texture2D three[3];
Texture2D fixed : register(t2);
Texture2D endless[COUNT] : register(t0, space1);
Buffer<float4> spaced : register(space2);
StructuredBuffer<Item> items;
RWStructuredBuffer<float4> counted;
AppendStructuredBuffer<uint> appended;
globallycoherent RWByteAddressBuffer many[9];

[numthreads(4, 2, 1)]
void main(uint3 id : SV_DispatchThreadID) {
    float4 sum = colours[id.x] + single.place.x + item.turn[1].z + loose + later + rows[id.y] + spaced[id.x];
    sum += three[id.x][id.xy] + fixed[id.xy] + endless[NonUniformResourceIndex(id.x)][id.xy] + items[1].pairs[id.y].x;
    sum += within[id.xy];
    float2 pair = float2(sum.x, read_by_a_dead_lane[id.xy].x) * sum.yz;
    counted[counted.IncrementCounter()] = sum + pair.x;
    appended.Append(many[id.y].Load(4));
}
