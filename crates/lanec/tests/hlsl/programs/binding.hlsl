// Names in templates and default arguments bind where they are written.
#include "check.hlsli"

static int k = 1;
typedef float Number;
int pick(float x) { return 1; }
int from_base() { return 1; }
struct Plain { int a; };
int of_plain(Plain p, float x) { return 1; }

namespace n {
    template <typename T> int variable(T t) { return k; }
    template <typename T> float type(T t) { return (Number)1.5; }
    template <typename T> struct Holder { static const int fixed = 4; int get() { return k; } };
    struct Owner { template <typename T> int get(T t) { return k; } };
    template <typename T> int defined_later(T t);
    int defaulted(int v = k) { return v; }
    int qualified(float x) { return 1; }
    static int k = 50;
    typedef int Number;
    template <typename T> int defined_later(T t) { return k; }
}

template <typename T> int fixed_call(T t) { return pick(k); }
template <typename T> int scalar_call(T t) { return pick(t); }
template <typename T> int qualified_call(T t) { return n::qualified(t); }
template <typename T> int fixed_struct(T t) { Plain p = {0}; return of_plain(p, k); }
template <typename T> int dependent_struct(T t) { T copy = t; return of_plain(copy, k); }
template <typename T> int dependent_vector(T t) { return declared_later(t); }
template <typename T> int specialized(T t) { return pick(k); }
int defaulted(int v = pick(k)) { return v; }
int declared(int v = pick(k));

int pick(int x) { return 2; }
namespace n { int qualified(int x) { return 2; } }
int of_plain(Plain p, int x) { return 2; }
int declared_later(float3 v) { return 7; }
int declared(int v) { return v; }
template <> int specialized<uint>(uint t) { return of_plain((Plain)0, k); }

template <typename T> struct Base { int from_base() { return 2; } static const int k = 9; };
template <typename T> struct Derived : Base<T> {
    int plain() { return from_base() * 10 + k; }
    int through_this() { return this.from_base(); }
    int qualified() { return Base<T>::k; }
};
template <typename T> struct FromParameter : T { int get() { return from_base(); } };
template <typename T> struct FromFixed : Base<int> { int get() { return from_base(); } };
template <> struct Derived<bool> : Base<bool> { int plain() { return from_base(); } };
struct Last : Derived<int> { int get() { return from_base(); } };

namespace late { int of_directive(int x) { return 2; } }
int of_directive(float x) { return 1; }
template <typename T> int before_directive(T t) { return of_directive(t); }
using namespace late;

[numthreads(1, 1, 1)]
void main() {
    n::Holder<int> holder;
    n::Owner owner;
    CHECK(int4(n::variable(0), holder.get(), owner.get(0), n::defaulted()) == 1);
    CHECK(n::type(0) == 1.5 && n::defined_later(0) == 50);
    CHECK(int3(fixed_call(0), scalar_call(V(3)), qualified_call(V(3))) == 1);
    CHECK(int2(defaulted(), declared()) == 1);
    Plain plain = {0};
    CHECK(int3(fixed_struct(0), dependent_struct(plain), specialized(0u)) == int3(1, 2, 2));
    CHECK(dependent_vector(float3(1, 2, 3)) == 7);
    CHECK(before_directive(V(1)) == 1 && of_directive(V(1)) == 2);

    Derived<int> derived;
    CHECK(int3(derived.plain(), derived.through_this(), derived.qualified()) == int3(11, 2, 9));
    FromParameter<Base<int> > from_parameter;
    FromFixed<int> from_fixed;
    Derived<bool> whole;
    Last last;
    CHECK(int4(from_parameter.get(), from_fixed.get(), whole.plain(), last.get()) == int4(1, 2, 2, 2));
}
