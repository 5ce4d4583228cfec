#include "check.hlsli"
static int untouched;
static int seed = V(4);
static const int derived = seed * 2;
static float table[3] = {1, 2, derived};
int bump() { return ++seed; }
static int never_read = bump();
struct Limits { static const int most = 3; static int used; };
int Limits::used = 1;

int count() { static int calls; return ++calls; }
int first_argument(int x) { static int first = x; return first; }
void grow(int index) { table[index] *= 2; ++Limits::used; }

[numthreads(1, 1, 1)]
void main() {
    CHECK(untouched == 0 && derived == 8 && seed == 5);
    int sum = 0;
    for (int i = 0; i < V(Limits::most); ++i) {
        sum += count() * first_argument(i + 7);
        grow(i);
    }
    CHECK(sum == 42 && table[V(2)] == 16 && Limits::used == 4);
}
