// Members of struct templates that are defined outside them.
#include "check.hlsli"

template <typename T> struct W {
    T t;
    T twice();
    T late();
    int special();
    static T make(T t);
    template <typename U> U add(U u);
    template <typename U> U add(U u, T more);
    template <int N> T times();
    static const T fixed;
    static T counter;
    static const int table[3];
    struct Inner;
    struct Inside { T get(); };
    template <typename U> struct Pair;
    template <typename U> struct Deep { U get(T t); };
    T operator()(int scale);
};
template <typename T> T W<T>::twice() { return t * 2; }
template <typename X> X W<X>::make(X x) { X copy = x; return copy + 1; }
template <typename T> template <typename U> U W<T>::add(U u) { return u + t; }
template <typename X> template <typename Y> Y W<X>::add(Y y, X more) { return y + t + more; }
template <typename T> template <int N> T W<T>::times() { return t * N; }
template <typename T> const T W<T>::fixed = (T)2.5;
template <> const uint W<uint>::fixed = 40;
template <typename X> X W<X>::counter = (X)7;
template <typename T> const int W<T>::table[3] = {1, 2, sizeof(T)};
template <typename X> struct W<X>::Inner { X value; X get() { return value + 1; } };
template <typename T> T W<T>::Inside::get() { return 11; }
template <typename T> template <typename U> struct W<T>::Pair { T first; U second; };
template <typename T> template <typename U> U W<T>::Deep<U>::get(T t) { return (U)t / 2; }
template <typename T> T W<T>::operator()(int scale) { return t * scale; }
template <> int W<float>::special() { return 2; }
template <typename T> int W<T>::special() { return 1; }
template <> template <> bool W<int>::add<bool>(bool u) { return false; }

template <typename T> struct Which { int get(); };
template <typename T, int N> struct Which<vector<T, N> > { int get(); };
template <> struct Which<bool> { int get(); };
template <typename T> int Which<T>::get() { return 1; }
template <typename T, int N> int Which<vector<T, N> >::get() { return N; }
static const int after = 9;
int Which<bool>::get() { return after; }

namespace n { template <int N> struct Count { static int get(); }; }
template <int M> int n::Count<M>::get() { return M; }

[numthreads(1, 1, 1)]
void main() {
    W<int> w = {V(3)};
    W<float> f = {V(1.5f)};
    CHECK(int4(w.twice(), w.late(), W<int>::make(4), w(5)) == int4(6, -3, 5, 15));
    CHECK(float4(w.add(0.5f), f.add(1, 2.5f), w.times<4>(), w.add(true)) == float4(3.5, 5, 12, 0));
    CHECK(float3(W<int>::fixed, W<float>::fixed, W<uint>::fixed) == float3(2, 2.5, 40));
    W<int>::counter += 1;
    CHECK(W<int>::counter == 8 && W<float>::counter == 7 && W<int>::table[V(2)] == 4);
    W<int>::Inner inner = {V(4)};
    W<int>::Inside inside;
    W<int>::Pair<float> pair = {1.5f * V(1), 1.5};
    W<int>::Deep<float> deep;
    CHECK(float4(inner.get(), inside.get(), pair.first + pair.second, deep.get(3)) == float4(5, 11, 2.5, 1.5));
    CHECK(w.special() == 1 && f.special() == 2);
    Which<int> general;
    Which<int3> partial;
    Which<bool> whole;
    CHECK(int4(general.get(), partial.get(), whole.get(), n::Count<6>::get()) == int4(1, 3, 9, 6));
}

template <typename T> T W<T>::late() { return -t; }
