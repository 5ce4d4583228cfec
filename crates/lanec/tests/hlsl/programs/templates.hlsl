#include "check.hlsli"
template <typename T> T twice(T x) { return x + x; }
template <> bool twice<bool>(bool x) { return !x; }
template <typename T, int N> T total(vector<T, N> v) { T sum = 0; for (int i = 0; i < N; ++i) sum += v[i]; return sum; }
template <typename T> int total(T x) { return -1; }
template <typename T, uint N> uint length_of(T values[N]) { return N; }

template <int N> struct Factorial { static const int value = N * Factorial<N - 1>::value; };
template <> struct Factorial<0> { static const int value = 1; };
template <typename A, typename B> struct Same { static const bool value = false; };
template <typename A> struct Same<A, A> { static const bool value = true; };
template <typename T> struct Rank { static const int value = 1; };
template <> struct Rank<Rank<int> > { static const int value = 2; };
template <> struct Rank<int> { static const int value = 3; };
template <bool B, typename T = int> struct EnableIf {};
template <typename T> struct EnableIf<true, T> { using type = T; };
template <typename T> typename EnableIf<Same<T, float>::value>::type which(T x) { return 1; }
template <typename T> typename EnableIf<!Same<T, float>::value>::type which(T x) { return 2; }

template <typename T, int N = 2> struct Stack {
    T items[N];
    int count;
    void push(T item) { items[count++] = item; }
    T pop();
    template <typename U> U top_as() { return (U)items[count - 1]; }
    void never_called() { items[0].no_such_member = 1; }
};
template <typename E, int N> E Stack<E, N>::pop() { return items[--count]; }
template <int N = 3> int defined_last(int x);
template <typename T> using Pair = vector<T, 2>;
template <typename T> T first_of(StructuredBuffer<T> buffer) { return buffer[1]; }
StructuredBuffer<uint2> pairs : register(t3);

[numthreads(1, 1, 1)]
void main() {
    CHECK(twice(V(2)) == 4 && twice(V(1.5f)) == 3 && twice<int>(V(1.5f)) == 2 && twice(V(false)));
    CHECK(total(V(float3(1, 2, 3))) == 6 && total(V(1)) == -1);
    float five[5];
    CHECK(length_of(five) == 5 && Factorial<5>::value == 120);
    CHECK(Same<Pair<int>, int2>::value && !Same<int, uint>::value && which(1.0f) == 1 && which(1u) == 2);
    CHECK(Rank<float>::value == 1 && Rank<Rank<int> >::value == 2 && Rank<int>::value == 3);
    Stack<float> stack = (Stack<float>)0;
    stack.push(V(1.5f));
    stack.push(2.5);
    CHECK(stack.top_as<int>() == 2 && stack.pop() == 2.5 && stack.pop() == 1.5);
    CHECK(first_of(pairs) == uint2(2, 3));
    CHECK(defined_last(V(2)) == 6);
}

template <int Factor> int defined_last(int y) { return y * Factor; }
