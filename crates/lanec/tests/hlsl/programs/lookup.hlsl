// Hiding, using-declarations and directives, and argument-dependent lookup.
#include "check.hlsli"

namespace a { static int x = 1; int f(float v) { return 1; } int g(int v) { return 1; } }
int f(int v) { return 2; }
namespace b {
    static int x = 2;
    int nearer() { using namespace a; return x; }
    int joined() { using namespace a; return f(1) * 10 + f(1.0f); }
}
namespace c { using namespace a; int g(float v) { return 2; } }
namespace d { using namespace c; }
namespace e { int f(float v) { return 3; } int hides() { return f(V(1)); } }
namespace early { int h(float v) { return 1; } }
using early::h;
namespace early { int h(int v) { return 2; } }

namespace shapes {
    struct Circle { int r; struct Part { int p; }; };
    enum Kind { Round = 4 };
    int area(Circle c) { return c.r; }
    int of_part(Circle::Part p) { return 5; }
    int of_kind(Kind k) { return k; }
    int of_array(Circle c[2]) { return c[1].r; }
    int better(Circle c, int v) { return 1; }
    int dot(Circle first, Circle second) { return 77; }
    template <typename T> int of_any(T t) { return 6; }
}
struct Disc : shapes::Circle {};
template <typename T> struct Box { T held; };
int better(shapes::Circle c, float v) { return 2; }
struct Hider {
    int better(shapes::Circle c, float v) { return 3; }
    int call(shapes::Circle c) { return better(c, V(1)); }
};
int of_vector(float3 v) { return 1; }
namespace inner { int of_vector(int3 v) { return 2; } int call() { return of_vector(float3(1, 2, 3)); } }

struct Base { int m(int v) { return 1; } int m(float v) { return 2; } };
struct Hiding : Base { int m(float v) { return 3; } };
struct Using : Base { using Base::m; int m(float v) { return 3; } };

static const int depth = 1;
int local_struct() {
    static const int depth = 2;
    struct Local { int get() { return depth; } } local;
    return local.get();
}

#ifdef __lanec__
namespace shapes {
    Circle operator+(Circle first, Circle second) { first.r += second.r; return first; }
    Kind operator|(Kind first, Kind second) { return (Kind)9; }
    struct Scale { int s; int operator*(float v) { return 1; } };
    int operator*(Scale scale, int v) { return 2; }
}
#endif

namespace own { int abs(int2 value) { return 42; } }
struct Own { static int sign(int2 value) { return 43; } };
int floor(float value) { return 44; }
int floor(Own value) { return 45; }
float fma(float a, float b, float c) { return 46; }
int WaveActiveAnyTrue(bool3 truths) { return 47; }

[numthreads(1, 1, 1)]
void main() {
    CHECK(b::nearer() == 2 && b::joined() == 21);
    CHECK(int3(c::g(V(1)), d::g(V(1)), d::x) == int3(2, 2, 1));
    CHECK(e::hides() == 3 && h(V(1)) == 1);

    shapes::Circle circle = {V(3)}, circles[2] = {1, 2};
    shapes::Circle::Part part = {0};
    Disc disc = {V(8)};
    Box<shapes::Circle> box = {0};
    CHECK(int4(area(circle), area(disc), of_part(part), of_kind(shapes::Round)) == int4(3, 8, 5, 4));
    CHECK(int3(of_array(circles), of_any(box), dot(circle, circle)) == int3(2, 6, 77));
    Hider hider;
    CHECK(int3(better(circle, V(1)), (better)(circle, V(1)), hider.call(circle)) == int3(1, 2, 3));
    CHECK(inner::call() == 1 && local_struct() == 2);

    Hiding hiding;
    Using with_base;
    CHECK(int3(hiding.m(V(1)), with_base.m(V(1)), with_base.m(V(1.0f))) == int3(3, 1, 3));
#ifdef __lanec__
    shapes::Scale scale = {0};
    CHECK(int3((circle + circle).r, scale * V(1), scale * V(1.0f)) == int3(6, 2, 1));
    CHECK((shapes::Round | shapes::Round) == 9 && (shapes::Round | V(1)) == 5);
#endif
    CHECK(int3(own::abs(V(1)), Own::sign(V(1)), ::floor(V(1.5f))) == int3(42, 43, 1));
    CHECK(floor(V(2.5f)) == 2 && floor((Own)0) == 45);
    CHECK(fma(V(1.0f), 2.0f, 3.0f) == 46 && WaveActiveAnyTrue(bool3(0, 0, V(1))) == 47);
}
