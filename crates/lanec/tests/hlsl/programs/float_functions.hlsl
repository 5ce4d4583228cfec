#include "check.hlsli"

[numthreads(1, 1, 1)]
void main() {
    CHECK(round(V(float4(0.5, 1.5, 2.5, -2.5))) == float4(0, 2, 2, -2));
    CHECK(floor(V(-1.5f)) == -2 && ceil(V(-1.5f)) == -1 && trunc(V(-1.5f)) == -1 && frac(V(-1.25f)) == 0.75);
    CHECK(fmod(V(-7.0f), 4) == -3 && saturate(V(1.5f)) == 1 && sign(V(-0.25f)) == -1 && abs(V(-2.0f)) == 2);
    CHECK(step(V(float2(1, 2)), 1) == float2(1, 0));
    CHECK(pow(V(-3.0f), 2) == 9 && pow(-2.0, 3) == -8 && rcp(V(4.0f)) == 0.25 && fma(V(2.0l), 3.0l, 1.0l) == 7);
    const float4 odd = asfloat(V(uint4(0x7fc00000, 0xff800000, 1, 0x3f800000)));
    CHECK(isnan(odd) == bool4(1, 0, 0, 0));
    CHECK(isinf(odd) == bool4(0, 1, 0, 0));
    CHECK(isfinite(odd) == bool4(0, 0, 1, 1));
    CHECK(isnormal(odd) == bool4(0, 0, 0, 1));
    CHECK(max(odd.x, 2) == 2 && saturate(odd.x) == 0 && odd.x != odd.x && !(odd.x >= 0));

    NEAR(float3(sin(V(0.5f)), cos(V(0.5f)), tan(V(0.5f))), float3(0.47943, 0.87758, 0.54630));
    NEAR(float4(asin(V(0.5f)), acos(V(0.5f)), atan(V(0.5f)), atan2(V(1.0f), -1)), float4(0.5236, 1.0472, 0.46365, 2.35619));
    NEAR(float3(sinh(V(0.5f)), cosh(V(0.5f)), tanh(V(0.5f))), float3(0.52110, 1.12763, 0.46212));
    NEAR(float4(exp(V(1.0f)), exp2(V(3.0f)), ldexp(V(3.0f), 2), pow(V(2.0f), 0.5)), float4(2.71828, 8, 12, 1.41421));
    NEAR(float4(log(V(10.0f)), log2(V(10.0f)), log10(V(1000.0f)), rsqrt(V(4.0f))), float4(2.30259, 3.32193, 3, 0.5));
    NEAR(float4(degrees(V(1.0f)), radians(V(90.0f)), lerp(V(2.0f), 6, 0.25), smoothstep(V(0.0f), 4, 1)), float4(57.2958, 1.5708, 3, 0.15625));
    float sine, cosine, exponent;
    int whole;
    sincos(V(0.5f), sine, cosine);
    NEAR(float2(sine, cosine), float2(0.47943, 0.87758));
    CHECK(modf(V(-2.75f), whole) == -0.75 && whole == -2);
    CHECK(frexp(V(12.0f), exponent) == 0.75 && exponent == 4 && frexp(V(0.0f), exponent) == 0 && exponent == 0);

    CHECK(cross(V(float3(1, 2, 3)), float3(4, 5, 6)) == float3(-3, 6, -3));
    NEAR(float3(length(V(float2(3, 4))), distance(V(float2(1, 1)), float2(4, 5)), length(V(-2.0f))), float3(5, 5, 2));
    NEAR(normalize(V(float2(3, 4))), float2(0.6, 0.8));
    NEAR(reflect(V(float2(1, -1)), float2(0, 1)), float2(1, 1));
    NEAR(refract(V(float2(0.6, -0.8)), float2(0, 1), 0.5), float2(0.3, -0.95394));
    CHECK(refract(V(float2(0.8, -0.6)), float2(0, 1), 2) == 0);
    CHECK(faceforward(float2(1, 2), V(float2(1, 0)), float2(1, 0)) == float2(-1, -2));
    NEAR(lit(V(0.5f), 0.5, 3), float4(1, 0.5, 0.125, 1));
    CHECK(dst(V(float4(1, 2, 3, 4)), float4(5, 6, 7, 8)) == float4(1, 12, 3, 8));
}
