#include "check.h"

typedef struct { int x, y; } Point;
typedef struct { Point corners[2]; char name[4]; float2 scale; } Box;
typedef union { uchar bytes[4]; Point point; float real; } Any;

constant int COUNT = 2 + 1;
constant int SPARSE[] = {1, [4] = 5, 6, [1] = 2};
constant Box BOXES[] = {1, 2, 3, 4, "abc", (float2)(5, 6), [2].corners[1].y = 7, "xy"};
constant Any ANY[] = {{{1, 2}}, {.real = 1.0f}, {.point.y = 9}};
constant float4 COMPUTED = (float4)(1, 2, 3, 4) * 2 + (float4)(1.0f / 4);
constant int *constant INSIDE = &SPARSE[4] + 1;
constant char *constant WORDS[] = {"one", "three"};
constant char RANGE[8] = {[2 ... 5] = 1};

kernel void test(global uint *outcomes) {
    CHECK(sizeof(SPARSE) == 24 && SPARSE[H(1)] == 2 && SPARSE[H(2)] == 0 && SPARSE[H(5)] == 6);
    CHECK(sizeof(BOXES) == 3 * sizeof(Box) && BOXES[H(0)].corners[1].x == 3 && BOXES[H(0)].name[2] == 'c');
    CHECK(BOXES[H(0)].scale.y == 6 && BOXES[H(1)].name[0] == 0 && BOXES[H(2)].corners[1].y == 7);
    CHECK(BOXES[H(2)].name[1] == 'y' && RANGE[H(1)] == 0 && RANGE[H(5)] == 1);
    CHECK(ANY[H(0)].bytes[1] == 2 && ANY[H(1)].bytes[3] == 0x3f && ANY[H(2)].point.y == 9 && ANY[H(2)].point.x == 0);
    CHECK(COMPUTED.w == 8.25f && *INSIDE == 6 && WORDS[H(1)][4] == 'e' && "text"[H(3)] == 't');

    int counted[COUNT] = {H(7)};
    CHECK(sizeof(counted) == 12 && counted[0] == 7 && counted[H(2)] == 0);
    Point origin = {.y = H(2), .x = 1};
    Box box = {origin, {H(3)}, .scale = 2.0f};
    CHECK(box.corners[0].y == 2 && box.corners[1].x == 3 && box.corners[1].y == 0 && box.name[3] == 0);
    CHECK(((Point){H(4), 5}).y == 5 && (int[]){1, 2, H(3)}[H(2)] == 3 && (&(Point){6})->x == 6);

    int total = 0;
    for (int round = 0; round < H(2); round++) {
        int fresh[40] = {1, 2, 3, 4, 5, 6}, zeros[30] = {0};
        total += fresh[H(5)]++ + fresh[H(39)]++ + zeros[H(29)]++;
    }
    CHECK(total == 12);
    uchar text[] = "hi";
    CHECK(sizeof(text) == 3 && text[H(1)] == 'i' && text[H(2)] == 0);
}
