#include "check.hlsli"
struct Inner { int a; float2 b; };
struct Outer { bool flag; Inner inner[2]; float2x2 m; };
struct Base { int x; };
struct Derived : Base { float y; };
static const float3 table[] = {1, 2, 3, float2(4, 5), 6, {7, 8, 9}};
static const uint length_from_table = uint(table[1].y) + sizeof(Inner) / 4;

[numthreads(1, 1, 1)]
void main() {
    Inner inner = {V(1.9f), V(int2(2, 3))};
    CHECK(inner.a == 1 && inner.b.y == 3);
    Outer outer = {2, inner, {4, 5}, 6, V(float4(7, 8, 9, 10))};
    CHECK(outer.flag == true && outer.inner[1].a == 4 && outer.inner[V(1)].b.x == 5 && outer.m[1].x == 9);
    CHECK(table[V(2)].z == 9 && table[V(1)][V(0)] == 4 && length_from_table == 8);
    int sized[length_from_table];
    CHECK(sizeof(sized) == 32);

    Outer filled = (Outer)V(3);
    CHECK(filled.flag && filled.inner[V(1)].b.y == 3 && filled.m._22 == 3);
    Outer zero = (Outer)0;
    CHECK(!zero.flag && zero.inner[V(1)].a == 0);
    CHECK((float3)inner == float3(1, 2, 3));
    CHECK(((Inner)V(float4(5, 6, 7, 8))).b == float2(6, 7));
    float flat[4] = (float[4])V(float2x2(1, 2, 3, 4));
    CHECK(flat[V(2)] == 3 && ((int2[2])flat)[V(1)].y == 4);
    CHECK(float4(inner, 4) == float4(1, 2, 3, 4));
    Derived derived = {V(1), 2};
    Base base = derived;
    ((Base)derived).x = 8;
    CHECK(base.x == 1 && derived.x == 8 && derived.y == 2);
    Inner swapped = {inner.b.y, inner.b.x, inner.a};
    inner = swapped;
    CHECK(inner.a == 3 && inner.b.y == 1);
}
