#include "check.hlsli"
[[vk::ext_builtin_input(24)]] static const uint3 group_count;
[[vk::ext_capability(61)]] [[vk::ext_builtin_input(38)]] static const uint wave_count;

[numthreads(2, 1, 1)]
void main() {
    CHECK(group_count == 1);
    CHECK(wave_count == 1);
}
