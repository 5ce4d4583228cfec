// For Direct3D, the count of `[unroll]` ends a loop.
#include "check.hlsli"

[numthreads(1, 1, 1)]
void main() {
    int sum = 0, round = 0;
    [unroll(3)] for (; round < V(10); ++round) { if (round == 1) continue; sum += round + 1; }
    CHECK(sum == 4 && round == 3);
    [unroll(8)] while (round < V(5)) ++round;
    CHECK(round == 5);
    [unroll(2)] do ++round; while (V(true));
    CHECK(round == 7);
}
