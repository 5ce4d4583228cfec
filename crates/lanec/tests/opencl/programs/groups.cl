#include "check.h"

kernel void test(global uint *outcomes) {
    local int shared[8], copied[8], least, flag;
    local uint greatest;
    local int4 lanes[2];
    const int item = get_local_id(0);
    CHECK(get_global_size(0) == 8 && get_num_groups(H(0)) == 1 && get_global_id(H(0)) == item);
    CHECK(get_work_dim() == 1);
    CHECK(get_local_size(H(7)) == 1 && get_group_id(3) == 0 && get_global_offset(H(1)) == 0);

    shared[item] = item * item;
    lanes[item / 4][item % 4] = item;
    least = 0, greatest = 0, flag = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    CHECK(shared[7 - item] == (7 - item) * (7 - item) && lanes[0].w == 3);

    atomic_min(&least, item - 3);
    atomic_max(&greatest, item - 3);
    int before = atomic_cmpxchg(&flag, 0, item + 1);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    barrier(H(CLK_LOCAL_MEM_FENCE) | CLK_GLOBAL_MEM_FENCE);
    CHECK(least == -3 && greatest == ~0u && (before == 0) == (flag == item + 1));

    global int *spare = (global int *)outcomes + 1000;
    event_t event = async_work_group_copy(spare, shared, 8, 0);
    wait_group_events(1, &event);
    barrier(CLK_GLOBAL_MEM_FENCE);
    event = async_work_group_strided_copy(copied, spare, 4, 2, 0);
    wait_group_events(1, &event);
    barrier(CLK_LOCAL_MEM_FENCE);
    CHECK(copied[3] == 36);
}
