// Reads pairs of doubles, and writes a function of each pair as the sum of two doubles. It computes
// in long double, which has 11 more bits than any result that it judges. The test defines CASES.
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef long double real;
static const real PI = 3.14159265358979323846264338327950288L;

static real sinpi_(real x) {
    real turn = remainderl(x, 2), rest = fabsl(turn) > 0.5 ? copysignl(1, turn) - turn : turn;
    return rest == 0 ? copysignl(0, x) : sinl(PI * rest);
}

static real cospi_(real x) { return sinl(PI * (0.5 - fabsl(remainderl(x, 2)))); }

static real powr_(real x, real y) {
    int is_indefinite = (y == 0 && (x == 0 || isinf(x))) || (x == 1 && isinf(y));
    return x < 0 || isnan(x) || isnan(y) || is_indefinite ? NAN : powl(fabsl(x), y);
}

static real rootn_(real x, int n) {
    if (n == 0 || (x < 0 && n % 2 == 0)) return NAN;
    return copysignl(powl(fabsl(x), 1.0L / n), n % 2 ? x : 1);
}

// The last seven bits of the nearest quotient, with its sign.
static real quotient_(real x, real y) {
    if (isnan(remainderl(x, y)) || isinf(y)) return 0;
    real rest = fmodl(fabsl(x), 128 * fabsl(y));
    int magnitude = (int)roundl((rest - remainderl(rest, y)) / fabsl(y)) % 128;
    return !signbit(x) == !signbit(y) ? magnitude : -magnitude;
}

static real gamma_sign_(real x) {
    return isnan(x) || (x <= 0 && floorl(x) == x) ? 0 : x < 0 && fmodl(floorl(x), 2) ? -1 : 1;
}

int main(int count, char **arguments) {
    int chosen = atoi(arguments[count - 1]);
    for (double pair[2]; fread(pair, sizeof pair, 1, stdin);) {
        real x = pair[0], y = pair[1], exact;
        int n = isnan(y) ? 0 : fmaxl(INT_MIN, fminl(INT_MAX, y));
        switch (chosen) { CASES }
        pair[0] = exact;
        pair[1] = exact - pair[0];
        fwrite(pair, sizeof pair, 1, stdout);
    }
}
