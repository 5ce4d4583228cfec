#include "check.h"

int fall(int selector) {
    int trace = 0;
    switch (selector) {
        int shared;
    case 0: trace += 1;
    case 1: trace += 10; break;
    default: shared = 100; trace += shared;
    case -5: trace += 1000;
    }
    return trace;
}

int duff(int count) {
    int steps = 0, rounds = (count + 3) / 4;
    switch (count % 4) {
    case 0: do { steps++;
    case 3:      steps++;
    case 2:      steps++;
    case 1:      steps++;
            } while (--rounds > 0);
    }
    return steps;
}

int two_entries(int value, bool starts_inside) {
    int trace = 0;
    if (starts_inside) goto odd;
even:
    trace = 10 * trace + 2;
    if (--value == 0) goto done;
odd:
    trace = 10 * trace + 1;
    if (--value > 0) goto even;
done:
    return trace;
}

int search(int wanted) {
    int row, column;
    for (row = 0; row < 5; row++)
        for (column = 0; column < 5; column++) {
            if (column > row) continue;
            if (row * column == wanted) goto found;
        }
    return -1;
found:
    return 10 * row + column;
}

int leave_in_step(int last) {
    int sum = 0;
    for (int each = 0; each < 9; ({ if (each == last) return -sum; each++; })) {
        if (each == 2) continue;
        sum += each;
    }
    return sum;
}

kernel void test(global uint *outcomes) {
    CHECK(fall(H(0)) == 11 && fall(H(1)) == 10 && fall(H(9)) == 1100 && fall(H(-5)) == 1000);
    CHECK(duff(H(1)) == 1 && duff(H(7)) == 7 && duff(H(8)) == 8);
    CHECK(two_entries(H(3), H(0)) == 212 && two_entries(H(4), H(1)) == 1212);
    CHECK(search(H(6)) == 32 && search(H(7)) == -1);
    CHECK(leave_in_step(H(4)) == -8 && leave_in_step(H(2)) == -1 && leave_in_step(H(20)) == 34);

    int trace = 0, index = 0;
    for (long each = 0; each < H(6); each++) {
        switch (each << 32) {
        case 1l << 32: continue;
        case 2l << 32: case 3l << 32: trace += 10; break;
        default: if (each == 4) break; trace += 100;
        }
        trace++;
    }
    CHECK(trace == 225);
    do {
        if (++index < 3) continue;
        trace = index;
    } while (index < H(2));
    CHECK(index == 2 && trace == 225);
    do { if (H(1)) continue; trace = 0; } while (0);
    while (index++ < H(5)) { int4 made = (int4)(trace++, 0, 0, 0); if (made.x == 226) break; }
    CHECK(index == 4 && trace == 227);

    int sum = 0;
#pragma unroll 2
    for (int a = 0, b = H(10); a < b; a++, b--) sum += b - a;
    __attribute__((opencl_unroll_hint(1))) for (;;) if (++sum > H(33)) break;
    CHECK(sum == 34);
}
