// flags: -fvk-use-dx-layout -fvk-bind-globals 2 0
#include "check.hlsli"
uint after_the_fixed;
uint2 fixed : register(c1);
float2x3 matrix_with_padding;
uint in_the_padding;

[numthreads(1, 1, 1)]
void main() {
    CHECK(fixed.y == 5 && after_the_fixed == 6 && asuint(matrix_with_padding[V(0)].z) == 16 && in_the_padding == 18);
}
