typedef struct Node {
    global struct Node *next;
    union { float weight; uint bits; };
    short2 place;
} Node;

constant int TABLE[4] = {1, 2, 4, 8};

static float weigh(Node node, float scale) {
    float product = node.weight * scale;
    return product + node.place.x;
}

static int search(global const int *keys, int wanted) {
    int at = 0;
again:
    if (keys[at] != wanted) {
        at++;
        goto again;
    }
    return at;
}

kernel void walk(global Node *nodes, global int *keys, global float *out, local float *room) {
    local float shared[64];
    size_t lane = get_local_id(0);
    float total = 0;
    int counts[4] = {0};
    float3 unused = (float3)(1, 2, lane);
    for (int i = 0; i < keys[0]; i++) {
        bool is_odd = i & 1;
        if (is_odd)
            continue;
        total += weigh(nodes[i], TABLE[i & 3]);
        counts[keys[i] & 3] += i;
    }
    shared[lane] = room[lane] = total;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[lane] = shared[63 - lane] + counts[search(keys, lane) & 3];
}
