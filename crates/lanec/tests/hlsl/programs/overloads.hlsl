#include "check.hlsli"
int kind(uint x) { return 1; }
int kind(float x) { return 2; }
int width(half x) { return 1; }
int width(double x) { return 2; }
int shape(float3 x) { return 1; }
int shape(int x) { return 2; }
int lanes(float2 x) { return 1; }
int lanes(int3 x) { return 2; }
struct Base { int x; };
struct Middle : Base {};
struct Leaf : Middle {};
int depth(Base b) { return 1; }
int depth(Middle m) { return 2; }
Base max(Base a, Base b) { if (a.x > b.x) return a; return b; }
float lerp(float a, float b, float t) { return -1; }
namespace outer {
int kind(bool x) { return 3; }
namespace inner { int found() { return kind(1.0f) * 10 + ::kind(1.0f); } }
}
namespace other { int unique(int x) { return 4; } }
using namespace other;
namespace brief = outer::inner;

[numthreads(1, 1, 1)]
void main() {
    CHECK(kind(1) == 1 && kind(V(1)) == 1 && kind(1.0) == 2 && kind((half)1) == 2);
    CHECK(width(1.0f) == 2 && shape(1.0f) == 1 && shape(1u) == 2 && lanes(float3(1, 2, 3)) == 2);
    Leaf leaf = {V(5)};
    Base base = {3};
    CHECK(depth(leaf) == 2 && depth(base) == 1);
    CHECK(max(base, leaf).x == 5 && max(V(1), 2) == 2);
    CHECK(lerp(V(0.0f), 2.0f, 0.5f) == 1 && lerp(V(float2(0, 0)), 2, 0.5).y == 1);
    CHECK(brief::found() == 32 && unique(0) == 4);
}
