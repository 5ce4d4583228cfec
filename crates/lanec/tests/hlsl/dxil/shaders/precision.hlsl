// flags: -T cs_6_6 -DUSE=picture[int2(index,0)].x
// flags: -T cs_6_0 -DUSE=counts[index]
// flags: -T cs_6_0 -DUSE=table[index]
// flags: -T cs_6_2 -DUSE=items[index].small
// flags: -T cs_6_0 -DUSE=(min16uint)index
// flags: -T cs_6_0 -DUSE=(min16int)index*(min16int)3
// flags: -T cs_6_0 -DUSE=table[1]
// flags: -T cs_6_0 -DUSE=items[index].large
struct Item { min16float small; float large; };
Texture2D<min16float4> picture;
Buffer<min16uint> counts;
StructuredBuffer<Item> items;
RWBuffer<float> results;
static const min16float table[3] = { 0.5, 1, 2 };

// No shader calls this, so it does not matter that it needs a newer model.
uint4 matches(uint x) { return WaveMatch(x); }

[numthreads(3, 1, 1)] void main(uint index : SV_GroupIndex) { results[index] = USE; }
