// flags: -cl-std=CL3.0
#include "../../opencl/programs/check.h"

kernel void test(global uint *outcomes) {
    int id = get_local_linear_id(), lane = get_sub_group_local_id(), lanes = id < 64 ? 32 : 16;
    CHECK(lane == id % 32 && get_sub_group_id() == id / 32 && get_sub_group_size() == lanes);
    CHECK(get_num_sub_groups() == 3 && get_max_sub_group_size() == 32);

    CHECK(work_group_reduce_add(id) == 3160);
    CHECK(work_group_scan_inclusive_add((long)id << 32) == (long)id * (id + 1) / 2 << 32);
    CHECK(work_group_scan_exclusive_add(1.0f) == id);
    CHECK(work_group_scan_exclusive_min((char)-id) == (id == 0 ? 127 : 1 - id));
    CHECK(work_group_reduce_max(id * 0.5) == 39.5);
    CHECK(work_group_reduce_mul(id % 16 ? 1 : 2) == 32);
    CHECK(work_group_reduce_xor(1u << id % 32) == 0xffff);
    CHECK(work_group_scan_exclusive_logical_and(id != 40 ? 6 : 0) == (id <= 40));
    CHECK(work_group_all(id + 1) && !work_group_all(id != 70));
    CHECK(work_group_any(id == 79) && !work_group_any(id > 79));
    CHECK(work_group_broadcast(3L * id, H(7), H(3)) == 201);

    CHECK(sub_group_reduce_add(1) == lanes && sub_group_scan_inclusive_max((short)lane) == lane);
    CHECK(sub_group_broadcast(id, H(3)) == id - lane + 3);
    CHECK(sub_group_shuffle_xor(id, 1) == (id ^ 1));
    CHECK(sub_group_clustered_rotate(id, 1, 4) == (id & ~3 | id + 1 & 3));
    CHECK(sub_group_clustered_reduce_add(1, 8) == 8);
    CHECK(sub_group_ballot_inclusive_scan(sub_group_ballot(id % 2)) == (lane + 1) / 2);
    CHECK(sub_group_ballot_find_msb(sub_group_ballot(1)) == lanes - 1);
    CHECK(get_sub_group_eq_mask().x == 1u << lane && get_sub_group_gt_mask().x == ~1u << lane);

    // Each value's lanes count themselves in the iteration in which they leave.
    int key = lane % 3, count;
    while (true) {
        if (sub_group_broadcast_first(key) == key) {
            count = sub_group_non_uniform_reduce_add(1);
            break;
        }
    }
    CHECK(count == (lanes + 2 - key) / 3);

    // The same, where the lanes leave at the loop's end and have not continued before.
    uint rounds = 0;
    do rounds += sub_group_non_uniform_reduce_add(1); while (key-- > 0);
    CHECK(lane % 3 != 0 || rounds == lanes);

    local uint staged[200];
    global uint *spare = outcomes + 500;
    for (int i = id; i < 400; i += 80) spare[i] = i;
    barrier(CLK_GLOBAL_MEM_FENCE);
    event_t event = async_work_group_strided_copy(staged, spare, 200, 2, 0);
    wait_group_events(1, &event);
    CHECK(staged[id] == 2 * id && staged[199 - id] == 398 - 2 * id);
    event = async_work_group_copy(spare, staged, 200, 0);
    wait_group_events(1, &event);
    CHECK(spare[199] == 398 && spare[200] == 200);

    uint own = 5;
    uint *any = id % 3 == 0 ? (uint *)staged : id % 3 == 1 ? (uint *)spare : &own;
    CHECK((to_local(any) != 0) == (id % 3 == 0) && (to_global(any) != 0) == (id % 3 == 1));
    CHECK(id % 3 == 2 ? *to_private(any) == 5 : to_private(any) == 0);
}
