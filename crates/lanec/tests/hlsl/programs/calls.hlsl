#include "check.hlsli"
// The tests of linking compile the functions and the entry point apart.
struct Sample { float2x3 shape; int values[2]; bool is_set; };
enum Colour { Red, Green };
RWStructuredBuffer<uint> first : register(u4);
cbuffer Common : register(b2) { uint4 start; uint4x4 square; };
struct Row { uint2x2 cells; };
StructuredBuffer<Row> rows : register(t3);

#if defined(CALLEE)
#define FUNCTION(signature, ...) export signature { __VA_ARGS__ }
#elif defined(CALLER)
#define FUNCTION(signature, ...) signature;
#else
#define FUNCTION(signature, ...) [noinline] signature { __VA_ARGS__ }
#endif

static int calls = 10;
FUNCTION(int count(), return ++calls;)
FUNCTION(float scaled(float value, int factor), return value * factor;)
FUNCTION(float scaled(float3 values), return values.x + 10 * values.y + 100 * values.z;)
FUNCTION(void swap(inout uint2 pair, out bool was_sorted), was_sorted = pair.x < pair.y; pair = pair.yx;)
FUNCTION(float3x2 turned(float2x3 shape), return transpose(shape);)
FUNCTION(void mark(inout float2x3 shape, inout row_major float2x3 by_row), shape._12 = 50; by_row._21 = 60;)
FUNCTION(Sample changed(Sample given, Colour colour), given.shape._13 += given.values[colour]; given.is_set = !given.is_set; return given;)
FUNCTION(int summed(int2 values[2], uint count), int sum = 0; for (uint row = 0; row < count; ++row) sum += values[row][0] * values[row][1]; return sum;)
FUNCTION(void share(uint value), first[1] = ramp.Load(4 * value) + square._12 + rows[1].cells._21;)
namespace outer { namespace inner { FUNCTION(uint nested(uint1 value, bool flag), if (flag) return value.x; return 0;) } }

#ifndef CALLEE
[shader("compute")]
[numthreads(1, 1, 1)]
void main() {
    count();
    CHECK(count() == 12);
    CHECK(scaled(V(1.5), V(4)) == 6);
    CHECK(scaled(float3(1, 2, V(3))) == 321);
    uint2 pair = uint2(V(1), 2);
    bool was_sorted;
    swap(pair, was_sorted);
    CHECK(was_sorted && all(pair == uint2(2, 1)));
    // The linker leaves invalid code for a matrix that is partly constant, from DXC too.
    float2x3 shape = float2x3(V(1), V(2), V(3), V(4), V(5), V(6));
    CHECK(turned(shape) == float3x2(1, 4, 2, 5, 3, 6));
    row_major float2x3 by_row = shape;
    mark(shape, by_row);
    CHECK(shape == float2x3(1, 50, 3, 4, 5, 6));
    CHECK(by_row == float2x3(1, 2, 3, 60, 5, 6));
    Sample given = {shape, 7, V(8), false};
    Sample taken = changed(given, Green);
    CHECK(taken.shape == float2x3(1, 50, 11, 4, 5, 6));
    CHECK(taken.is_set && !given.is_set && taken.values[0] == 7);
    int2 values[2] = {1, 2, 3, V(4)};
    CHECK(summed(values, V(2)) == 14);
    share(V(9));
    CHECK(first[1] == 9 + 8 + 5 && start.y == 1 && rows[0].cells._12 == 2);
    CHECK(outer::inner::nested(V(5), V(true)) == 5);
}
#endif
