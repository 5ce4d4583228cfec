#include "check.hlsli"
template <typename T> struct Box { T value; T get() { return value; } };
template <typename T> struct Doubler { T value; T get() { return value * 2; } };
template <template <typename> class Holder, typename T = int> struct User { Holder<T> held; };
template <template <typename> class Holder, typename T> T opened(Holder<T> holder) { return holder.get(); }
template <typename T> using Pair = vector<T, 2>;
template <typename T> T second_of(Pair<T> pair) { return pair.y; }
template <int N> int plus(int value) { return value + N; }
template int plus<3>(int);
template struct Box<float>;

int where(groupshared int value) { value = 5; return 1; }
int where(int value) { return 2; }
int precision(min10float) { return 10; }
int precision(min16float) { return 16; }
struct Short { int2 pair; };
struct Long { int first; int2 rest; };

[numthreads(1, 1, 1)]
void main() {
    User<Doubler> user = {V(4)};
    User<Box, float> other = {V(1.5)};
    CHECK(user.held.get() == 8 && opened(user.held) == 8 && opened(other.held) == 1.5);
    CHECK(second_of(uint2(1, V(2))) == 2 && plus<3>(V(1)) == 4);
    int local = V(0);
    CHECK(where(local) == 2 && local == 0);
    CHECK(precision((min10float)local) == 10 && precision((min16float)local) == 16);

    int left = V(3), sum = 0;
    for (; int step = left--; sum += step) if (step == 2) continue;
    CHECK(sum == 6);
    while (const int step = ++left - 2) sum += step;
    CHECK(sum == 3);

    int four[4] = {1, 2, 3, 4}, two[2] = {V(8), 9};
    (int[2])four = two;
    CHECK(four[0] == 8 && four[1] == 9 && four[2] == 3);
    Long whole = {1, 2, 3};
    Short part = {V(6), 7};
    (Short)whole = part;
    CHECK(whole.first == 6 && all(whole.rest == int2(7, 3)));
}
