#include "check.hlsli"

int fall_through(int x) {
    int sum = 0;
    switch (x) {
    case 0: sum += 1;
    case 1: sum += 10; break;
    default: sum += 100;
    case 5:
    case 6: { sum += 1000; if (x == 6) break; }
    case 7: return sum + 10000;
    }
    return sum;
}

int jump_past_declarations(int x) {
    typedef int Count;
    typedef Count Pair[2];
    switch (x) {
    case 0: Count count; Pair pair; count = 1; pair[V(1)] = 2; return count + pair[1];
    case 1: int late; late = 3; count = late; return count;
    case 2: late = 4; pair[1] = 5; for (count = 0; count < x; ++count) late += pair[V(1)];
    default: count = x; return x == 2 ? late : count;
    }
}

int find(int wanted) {
    for (int i = 0; i < 4; ++i) {
        [loop] for (int j = 0; j < 4; ++j) {
            if (j > i) break;
            if ((i + j) % 2) continue;
            if (i * 4 + j == wanted) return i * 10 + j;
        }
    }
    return -1;
}

int switch_in_loop(int count) {
    int sum = 0;
    while (count-- > 0) {
        switch (count % 3) {
        case 0: continue;
        case 1: sum += 1; break;
        default: int declared_here; declared_here = 20; sum += declared_here;
        }
        sum += 100;
    }
    return sum;
}

int do_with_both_jumps(int limit) {
    int i = 0, sum = 0;
    do {
        if (++i == 2) continue;
        if (i == 5) break;
        sum += i;
    } while (i < limit);
    return sum;
}

bool is_odd(int x) { for (;;) { if (x < 2) return x == 1; x -= 2; } }

[numthreads(1, 1, 1)]
void main() {
    CHECK(fall_through(V(0)) == 11 && fall_through(V(1)) == 10 && fall_through(V(3)) == 11100);
    CHECK(fall_through(V(5)) == 11000 && fall_through(V(6)) == 1000 && fall_through(V(7)) == 10000);
    CHECK(find(V(10)) == 22 && find(V(9)) == -1 && find(V(15)) == 33);
    CHECK(jump_past_declarations(V(0)) == 3 && jump_past_declarations(V(1)) == 3);
    CHECK(jump_past_declarations(V(2)) == 14 && jump_past_declarations(V(7)) == 7);
    CHECK(switch_in_loop(V(5)) == 322);
    CHECK(do_with_both_jumps(V(2)) == 1 && do_with_both_jumps(V(9)) == 8 && do_with_both_jumps(V(0)) == 1);

    int squares[6], odd_steps = 0;
    [unroll] for (int i = 0; i < 6; ++i) squares[i] = i * i;
    for (int i = V(0); i < 6; i += is_odd(i) ? 2 : 1) odd_steps += squares[i];
    CHECK(odd_steps == 35);
    if (int doubled = V(4) * 2) odd_steps = doubled; else odd_steps = 0;
    CHECK(odd_steps == 8);
    int left = V(3), turns = 0;
    while (int now = left--) turns += now;
    CHECK(turns == 6);
}
