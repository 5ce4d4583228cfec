#include "check.hlsli"
RWStructuredBuffer<uint> first : register(u4);
groupshared uint total;
static int counter;

void both(inout int a, inout int b) { a += 1; b += 10; }
void set(out int a, out int b) { a = 1; b = 2; }
int sees_global(inout int a) { a = 5; return counter; }
int sees_buffer(inout uint a) { a = 9; return first[0]; }
void halve(inout float x) { x /= 2; }
void swap(inout float2 v) { v = v.yx; }
int changes_copy(int values[3]) { values[1] = 50; return values[V(1)]; }
int reads_while_written(int before[2], out int after[2]) { after[0] = 7; after[1] = before[0]; return before[0]; }
int first_of(int values[2], int) { return values[0]; }
int with_defaults(int a, int b = 2, float c = 1.5 + counter) { return a + b * 10 + int(c * 100); }
int next() { return ++counter; }
void add_to(inout uint target, uint amount) { InterlockedAdd(target, amount); }
void early(int x, out int result) { result = 1; if (x > 0) return; result = 2; }
typedef int Pair[2];
Pair pair(int x) { Pair made = {x, x + 1}; return made; }
int later(int x);

[numthreads(1, 1, 1)]
void main() {
    int x = V(0);
    both(x, x);
    CHECK(x == 10);
    set(x, x);
    CHECK(x == 2);
    counter = V(3);
    CHECK(sees_global(counter) == 3 && counter == 5);
    first[0] = 4;
    CHECK(sees_buffer(first[0]) == 4 && first[0] == 9);

    int whole = V(7);
    halve(whole);
    CHECK(whole == 3);
    float4 v = V(float4(1, 2, 3, 4));
    swap(v.xw);
    CHECK(v == float4(4, 2, 3, 1));
    int values[3] = {1, 2, 3};
    CHECK(changes_copy(values) == 50 && values[V(1)] == 2);
    int two[2] = {V(1), 2};
    CHECK(reads_while_written(two, two) == 1 && two[0] == 7 && two[1] == 1);
    int three[2] = {V(4), 5};
    CHECK(first_of(two, reads_while_written(three, two)) == 7 && two[1] == 4);
    CHECK(first_of(three, 1 + three[0]++) == 4 && first_of(three, reads_while_written(two, three)) == 5);

    counter = V(0);
    CHECK(with_defaults(1) == 171 && with_defaults(1, 3) == 181 && with_defaults(1, 3, 0) == 31);
    both(values[next()], x);
    CHECK(counter == 1 && values[1] == 3);
    values[next()] += 5;
    CHECK(counter == 2 && values[2] == 8);

    total = 1;
    add_to(total, V(2u));
    add_to(first[0], 1);
    CHECK(total == 3 && first[0] == 10);
    early(V(1), x);
    early(V(0), whole);
    CHECK(x == 1 && whole == 2);
    CHECK(pair(4)[V(1)] == 5 && later(V(2)) == 4);
}

int later(int y) { return y * 2; }
