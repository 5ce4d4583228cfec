#include "check.hlsli"
static int tests;
bool tested(bool truth) { ++tests; return truth; }

int in_branches(int selector, bool flag) {
    int trail = 0;
    switch (selector) {
        trail = 9;
    case 0:
        trail = 1;
        if (tested(flag)) {
            int digit = 2;
            trail = 10 * trail + digit;
        case 1:
            digit = 3;
            trail = 10 * trail + digit;
        } else {
            trail = 10 * trail + 4;
        case 2:
        case 3:
            switch (selector) { case 3: trail = 10 * trail + 5; break; default: trail = 10 * trail + 6; }
            if (selector == 2) break;
        }
        trail = 10 * trail + 7;
    case 4:
        trail = 10 * trail + 8;
    }
    return trail;
}

// This is Duff's device.
int unrolled(int count) {
    int sum = 0, term = 0, rounds = (count + 2) / 3;
    switch (count % 3) {
    case 0: do { sum += ++term;
    case 2:      sum += ++term;
    case 1:      sum += ++term;
            } while (--rounds > 0);
    }
    return sum;
}

int in_loop(int selector) {
    int round = 5, trail = 0;
    switch (selector) {
    case 0:
        for (round = 0; tested(round < 2); ++round) {
            trail = 10 * trail + 1;
            if (round == 0) continue;
        default:
            trail = 10 * trail + 2;
            if (selector == 9) break;
        }
        return trail;
    }
}

[numthreads(1, 1, 1)]
void main() {
    CHECK(in_branches(V(0), V(true)) == 12378);
    CHECK(in_branches(V(0), V(false)) == 14678 && tests == 2);
    CHECK(in_branches(V(1), V(false)) == 378);
    CHECK(in_branches(V(2), V(true)) == 6);
    CHECK(in_branches(V(3), V(true)) == 578);
    CHECK(in_branches(V(4), V(true)) == 8);
    CHECK(in_branches(V(5), V(true)) == 0 && tests == 2);
    CHECK(int3(unrolled(V(4)), unrolled(V(5)), unrolled(V(9))) == int3(10, 15, 45));
    CHECK(in_loop(V(0)) == 112 && tests == 5);
    CHECK(in_loop(V(1)) == 2 && tests == 6);
    CHECK(in_loop(V(9)) == 2 && tests == 6);
}
