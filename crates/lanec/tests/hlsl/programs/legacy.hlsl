// flags: -HV 2018
#include "check.hlsli"
static int calls;
bool noted(bool truth) { ++calls; return truth; }
struct Pair { int a, b; };
struct Twin { int x, y; };
int second(Twin twin) { return twin.y; }

[numthreads(1, 1, 1)]
void main() {
    const bool no = ZERO, yes = !ZERO;
    const bool neither = !(noted(no) && noted(yes));
    CHECK(neither && calls == 2);
    calls = 0;
    const bool chosen = yes ? noted(yes) : noted(no);
    CHECK(chosen);
    CHECK(calls == 2);
    CHECK((bool2(yes, no) ? int2(1, 2) : 9) == int2(1, 9));
    CHECK((bool2(yes, no) || bool2(no, no)) == bool2(true, false));

    for (int i = 0; i < 3 + ZERO; ++i) {}
    CHECK(i == 3);
    for (int i = 0; i < 5; ++i) {}
    CHECK(i == 5);
    Pair pair = {1, 2 + ZERO};
    CHECK(second(pair) == 2);
}
