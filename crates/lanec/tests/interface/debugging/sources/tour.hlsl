#include "shapes.hlsli"

RWStructuredBuffer<uint> Out : register(u0);
static uint calls = 0;

void bump(inout uint counter, uint step) {
    counter += step;
    calls++;
}

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
    uint seed = Out[1];
    uint sum = seed;
    for (uint i = 0; i < seed; i++) {
        uint square = i * i;
        if (square == 1)
            continue;
        bump(sum, square);
    }
    Box box = {float2(seed, 2), {7, 8}};
    box.grow(1);
    float area = box.area();
    uint table[3] = {10, 20, 30};
    table[sum % 3] = twice(seed);
    float2x3 grid = float2x3(1, 2, 3, 4, 5, area);
    grid[0] = twice(grid[1]);
    bool unread = area > 5;
    Out[0] = sum + table[seed - 2] + grid._13 + calls + box.marks[1];
}
