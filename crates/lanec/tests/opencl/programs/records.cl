#include "check.h"

typedef struct { char tag; float3 position; short weights[3]; } Particle;
typedef struct __attribute__((packed)) { char tag; int value; short rest; } Packed;
typedef struct { char tag; int value __attribute__((aligned(32))); } Spread;
typedef union { float real; uint bits; uchar bytes[6]; } Word;
struct Node { int value; struct Node *next; };
struct Outer { int first; union { struct { short low, high; }; int both; }; bool flag; };
struct Hollow { Packed; char only; };
#pragma pack(push, 2)
struct Tight { char tag; long value; };
#pragma pack(pop)

constant Packed PACKED[2] = {{1, 0x11223344, 5}, {2, -1, 6}};
constant Spread SPREAD[2] = {{1, 2}, {3, 4}};

kernel void test(global uint *outcomes) {
    CHECK(sizeof(Particle) == 48 && __builtin_offsetof(Particle, weights[1]) == 34 && __alignof__(Particle) == 16);
    CHECK(sizeof(Packed) == 7 && sizeof(Spread) == 64 && sizeof(Word) == 8 && sizeof(struct Tight) == 10);
    CHECK(sizeof(struct Hollow) == 1);
    CHECK(PACKED[H(1)].value == -1 && ((constant uchar *)PACKED)[H(1)] == 0x44 && PACKED[H(1)].rest == 6);
    CHECK(SPREAD[H(1)].value == 4 && ((constant int *)SPREAD)[H(8)] == 2);

    Packed copies[2] = {PACKED[1], PACKED[0]};
    copies[H(1)].value++;
    CHECK(copies[0].tag == 2 && copies[1].value == 0x11223345 && copies[1].rest == 5);

    Word word = {H(1.0f)}, other;
    word.bytes[5] = 7;
    other = word;
    CHECK(other.bits == 0x3f800000 && other.bytes[H(3)] == 0x3f && other.bytes[H(5)] == 7);

    struct Outer outer = {1, {{2, 3}}, H(9)};
    CHECK(outer.both == 0x30002 && outer.flag == 1);

    struct Node last = {3, 0}, middle = {2, &last}, first = {1, &middle};
    int sum = 0;
    for (struct Node *node = H(1) ? &first : &last; node; node = node->next) sum = 10 * sum + node->value;
    CHECK(sum == 123);

    Particle a = {1, (float3)2, {3, 4, 5}}, b = a, c;
    b.weights[H(1)] = 40;
    c = a = H(0) ? a : b;
    CHECK(c.weights[1] == 40 && a.weights[1] == 40 && c.position.z == 2);

    int grid[3][2] = {{1, 2}, {3, 4}, {5, 6}}, (*row)[2] = grid + H(1);
    CHECK(row[1][0] == 5 && sizeof(*row) == 8 && **grid == 1 && (*&grid)[H(1)][1] == 4);
}
