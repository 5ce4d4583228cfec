// flags: -cl-std=CL3.0
#include "check.h"

global int table[3] = {1, 2, 3};

__attribute__((noinline)) int first(const int *anywhere) { return *anywhere; }

kernel void test(global uint *outcomes) {
    local atomic_int counter;
    local atomic_flag flag;
    local int shared;
    int own = H(5), item = get_local_linear_id();
    shared = 7;
    atomic_init(&counter, 0);
    atomic_flag_clear(&flag);
    work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
    int *chosen = H(item) % 2 ? (int *)&own : (int *)&shared;
    CHECK(first(&own) == 5 && first(&shared) == 7 && first(table + 2) == 3 && *chosen == (item % 2 ? 5 : 7));

    atomic_fetch_add(&counter, 2);
    atomic_fetch_sub_explicit(&counter, 1, (memory_order)H((int)memory_order_acq_rel), (memory_scope)H(1));
    atomic_flag_test_and_set(&flag);
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    int expected = 0;
    CHECK(!atomic_compare_exchange_strong(&counter, &expected, 1) && expected == 8 && atomic_flag_test_and_set(&flag));
    CHECK(atomic_compare_exchange_strong(&counter, &expected, 8) && atomic_load(&counter) == 8);

    CHECK(work_group_reduce_add(item) == 28 && work_group_scan_exclusive_add(1) == item);
    CHECK(work_group_broadcast(item, 3) == 3);
    CHECK(work_group_any(item == 2) && !work_group_all(item) && work_group_reduce_max(item - 3u) == ~0u);
    CHECK(sub_group_reduce_add(1) == get_sub_group_size());
    CHECK(sub_group_scan_inclusive_add(1) == get_sub_group_local_id() + 1);

    CHECK(ctz(H(8)) == 3);

#ifdef __opencl_c_device_enqueue
    int (^add)(int) = ^(int other) { return own + other; };
    own = 100;
    int (^twice)(int) = ^int(int other) { return add(add(other)) + ^{ return item - item; }(); };
    own = add(1) == 6 && twice(1) == 11;
#endif
    CHECK(own);
}
