// flags: -HV 2016
#include "check.hlsli"

[numthreads(1, 1, 1)]
void main() {
    float base = ZERO - 2.0f;
    CHECK(float3(pow(base, 0), pow(base, 1), pow(base, 5)) == float3(1, -2, -32));
    NEAR(pow(base.xx, -3), -0.125f);
}
