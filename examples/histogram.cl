// Counts values by their last hexadecimal digit: first within each work-group, then over all of them.
//
//     lanec compile examples/histogram.cl -t opencl -o histogram.spv

#define BINS 16

typedef struct {
    uint counts[BINS];
    uint values[];
} Tally;

kernel __attribute__((reqd_work_group_size(64, 1, 1))) void histogram(global Tally *tally) {
    local uint counts[BINS];
    const size_t item = get_local_id(0);

    if (item < BINS) counts[item] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&counts[tally->values[get_global_id(0)] % BINS]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < BINS) atomic_add(&tally->counts[item], counts[item]);
}
