#include "check.h"

typedef struct { int values[20]; } Row;
#define OVERLOAD __attribute__((overloadable))
#define APART __attribute__((noinline))

OVERLOAD int kind(int value) { return 1; }
OVERLOAD int kind(float value) { return 2; }
OVERLOAD int kind(float4 value) { return 3; }
OVERLOAD int kind(global uint *pointer) { return 4; }
OVERLOAD int kind(private int *pointer) { return 5; }
OVERLOAD int max(Row row) { return row.values[19]; }

APART Row bumped(Row row, int at) { row.values[at]++; return row; }
APART void swap(int *a, int *b) { int old = *a; *a = *b; *b = old; }
APART global uint *after(global uint *pointer) { return pointer + 1; }
APART bool is_negative(char value) { return value < 0; }
static inline int later(const int values[], int count);
int raise(int *total) { *total += 10; return 1; }

kernel void callee(global uint *outcomes, Row row) {
    CHECK(row.values[3] == 2);
}

kernel void test(global uint *outcomes) {
    int a = H(1), b = 2;
    CHECK(kind((short)1) == 1 && kind(1.0f) == 2 && kind((float4)0) == 3 && kind(outcomes) == 4 && kind(&a) == 5);
    Row row = {{[19] = 8}}, twice = bumped(bumped(row, H(3)), 3);
    CHECK(row.values[3] == 0 && twice.values[3] == 2 && bumped(row, 0).values[H(0)] == 1);
    CHECK(max(row) == 8 && max(H(3), 4) == 4);
    callee(outcomes, twice);
    swap(&a, &b);
    swap(&a, &a);
    CHECK(a == 2 && b == 1 && after(outcomes) - outcomes == 1 && is_negative(H(200)) && later(twice.values, 20) == 10);
    a += raise(&a);
    CHECK(a == 13);
}

static inline int later(const int values[], int count) {
    int sum = 0;
    while (count--) sum += *values++;
    return sum;
}
