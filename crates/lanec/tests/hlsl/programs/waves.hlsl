// flags: -fspv-enable-maximal-reconvergence
#include "check.hlsli"

// Every lane that leaves in one turn must see just the others that do.
uint count_of_equals(uint key) {
    for (;;) {
        if (WaveReadLaneFirst(key) == key) return WaveActiveCountBits(true);
    }
}

[numthreads(4, 1, 1)]
void main(uint lane : SV_GroupIndex) {
    CHECK(WaveGetLaneIndex() == lane && WaveGetLaneCount() >= 4 && WaveIsFirstLane() == (lane == 0));
    CHECK(WaveActiveSum(float2(lane, 1)) == float2(6, 4));
    CHECK(WaveActiveProduct(lane + 1) == 24);
    CHECK(int2(WaveActiveMin((int)lane - 2), WaveActiveMin(lane - 2)) == int2(-2, 0));
    CHECK(uint3(WaveActiveBitOr(lane), WaveActiveBitAnd(lane | 4), WaveActiveBitXor(lane + 1)) == uint3(3, 4, 4));
    CHECK(uint3(WavePrefixSum(2u), WavePrefixProduct(2u), WavePrefixCountBits(lane != 0)) == uint3(2 * lane, 1u << lane, max(lane, 1) - 1));
    CHECK(WaveActiveBallot(lane % 2) == uint4(10, 0, 0, 0));
    CHECK(WaveActiveAllEqual(uint2(lane, 1)) == bool2(false, true));
    CHECK(bool2(WaveActiveAnyTrue(lane == 3), WaveActiveAllTrue(lane == 3)) == bool2(true, false));
    CHECK(WaveReadLaneAt(float2x2(lane, 1, 2, lane), 3 - lane) == float2x2(3 - lane, 1, 2, 3 - lane));
    CHECK(uint4(QuadReadAcrossX(lane), QuadReadAcrossY(lane), QuadReadAcrossDiagonal(lane), QuadReadLaneAt(lane, 2)) == uint4(lane ^ 1, lane ^ 2, lane ^ 3, 2));
    CHECK(bool2(QuadAny(lane == 1), QuadAll(lane == 1)) == bool2(true, false));
    const uint4 alike = WaveMatch(lane % 2);
    CHECK(alike.x == (lane % 2 ? 10 : 5));
    CHECK(uint2(WaveMultiPrefixSum(lane + 1, alike), WaveMultiPrefixCountBits(true, alike)) == uint2(max(lane, 1) - 1, lane / 2));

    CHECK(count_of_equals(lane == 0) == (lane == 0 ? 1 : 3));
    uint together = 0;
    for (uint turn = 0; turn < 4; ++turn) {
        if (turn == lane / 2) {
            together = WaveActiveSum(1u);
            break;
        }
    }
    CHECK(uint2(together, WaveActiveSum(1u)) == uint2(2, 4));

    // The lanes leave one by one, and meet again.
    uint turns = 0, seen = 0;
    do {
        uint inner = 0;
        do seen += WaveActiveSum(1u); while (inner++ < lane / 2);
    } while (turns++ < lane);
    for (uint round = 0; round <= lane / 2; ++round) seen += 100 * WaveActiveSum(1u);
    CHECK(seen == uint4(404, 407, 615, 617)[lane]);
}
