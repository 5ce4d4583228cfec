// Element n of `outcomes` gets bit 0 if a check on line n holds, and bit 1 if one fails.
RWStructuredBuffer<uint> outcomes : register(u0);
ByteAddressBuffer ramp : register(t1);

#define CHECK(...) InterlockedOr(outcomes[__LINE__], all(__VA_ARGS__) ? 1u : 2u)
#define NEAR(actual, ...) CHECK(abs((actual) - (__VA_ARGS__)) <= 2e-3f * max(abs(__VA_ARGS__), 1.0f))

#ifdef HIDDEN
#define ZERO ramp.Load(0)
#else
#define ZERO 0u
#endif

#if __HLSL_VERSION >= 2021
// Its argument, which under HIDDEN the compiler cannot know.
template <typename T> T V(T value) {
    if (ZERO != 0) value = (T)7;
    return value;
}
#endif
