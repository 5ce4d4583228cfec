// The type of the operand decides whether a minimum or a maximum has a sign.
#include "check.hlsli"
RWByteAddressBuffer bytes : register(u6);

#define LEAST(...) (bytes.Store(0, -9), bytes.InterlockedMin(0, __VA_ARGS__), (int)bytes.Load(0))

[numthreads(1, 1, 1)]
void main() {
    CHECK(LEAST(5) == 5 && LEAST(V(5u)) == 5);
    CHECK(LEAST(-5) == -9 && LEAST(V(5)) == -9 && LEAST(V(5.0f)) == -9 && LEAST(V(true)) == -9);
}
