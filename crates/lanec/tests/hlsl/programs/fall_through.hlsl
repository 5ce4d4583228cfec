// flags: -fspv-enable-maximal-reconvergence
#include "check.hlsli"

int trail(int selector) {
    int steps = 0;
    switch (selector) {
    case 0: steps = steps * 10 + 1;
    case 1: case 2: steps = steps * 10 + 2;
        if (selector == 2) break;
    default: steps = steps * 10 + 3;
    case 3: steps = steps * 10 + 4;
        break;
    case 4: steps = 5;
    case 5: if (steps == 0) return -1;
    case 6: steps = steps * 10 + 6;
    }
    return steps;
}

int declared_between(int selector) {
    switch (selector) {
    case 0:
        int kept, row[2];
        kept = 4;
        row[selector] = 5;
    case 1:
        if (selector == 1) kept = row[0] = 1;
        return kept + row[0];
    }
    return 0;
}

int in_loop(int count) {
    int sum = 0;
    for (int turn = 0; turn < count; ++turn) {
        switch (turn) {
        case 0: sum += 1;
        case 1: if (turn == 0) continue;
            switch (sum) { case 1: sum += 10; default: sum += 100; }
        case 2: sum += 1000;
        }
        sum += 10000;
    }
    return sum;
}

#define TEN(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7) X(n##8) X(n##9)
#define FORTY(X) TEN(X, 1) TEN(X, 2) TEN(X, 3) TEN(X, 4)
#define ELSE_IF(n) else if (++tests + key == 2 * n - 9) { if (n == 30) break; found = n; }
#define CHOICE(n) key == n ? n + tests++ :

// Chains of this length are not nested.
int2 long_chains(int key) {
    int found = 0, tests = 0;
    do {
        if (key == 0) found = -1; FORTY(ELSE_IF) else found = -2;
        found += 100;
    } while (false);
    tests = 0;
    int chosen = FORTY(CHOICE) -1;
    return int2(found, chosen * 10 + tests);
}

[numthreads(4, 1, 1)]
void main(uint lane : SV_GroupIndex) {
    CHECK(int4(trail(V(0)), trail(V(1)), trail(V(2)), trail(V(3))) == int4(1234, 234, 2, 4));
    CHECK(int4(trail(V(4)), trail(V(5)), trail(V(6)), trail(V(7))) == int4(56, -1, 6, 34));
    CHECK(int3(declared_between(V(0)), declared_between(V(1)), in_loop(V(4))) == int3(9, 2, 32111));
    CHECK(int4(long_chains(V(45)), long_chains(V(30))) == int4(145, 451, 0, 301));
    CHECK(int4(long_chains(V(0)), long_chains(V(99))) == int4(99, -10, 98, -10));

    uint met = 0;
    switch (lane) {
    case 0: met += WaveActiveSum(1u);
    case 1: met += WaveActiveSum(10u);
        if (lane == 0) break;
    case 2: met += WaveActiveSum(100u);
        break;
    default: met += WaveActiveSum(1000u);
    }
    CHECK(met == uint4(21, 220, 200, 1000)[lane]);
}
