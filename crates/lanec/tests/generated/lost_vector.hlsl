// Reduced from a generated program. Unless `pair` is split first, LLVM 22's structuriser loses it on
// one of the two ways to the default.
struct Row { uint3 numbers; uint4 unused[4]; };
struct Cell { int4 unused[3]; int selector; };
ConstantBuffer<Row> constants : register(b1);
StructuredBuffer<Row> table : register(t2);
RWStructuredBuffer<Cell> memory : register(u3);

uint p0_run(uint lane) {
    uint hash = lane;
    uint2 pair = table[lane].numbers.xx;
    switch ((uint)memory[lane].selector % 6) {
    default: hash = hash * 7 + 3; break;
    case 3: pair[lane % 2]++; break;
    case 0: hash = hash * 3 + WavePrefixSum((uint)(pair.x < 1)); break;
    }
    return hash * 31 + pair.x + pair.y * 3;
}
