struct Task { float values[2]; };
struct Corner { float4 position : SV_Position; float value : VALUE; };
struct Face { float group : GROUP; };
groupshared Task task;

[numthreads(2, 1, 1)]
void amplification(uint thread : SV_GroupIndex) {
    task.values[thread] = 10 + thread;
    DispatchMesh(2, 1, 1, task);
}

void set(out Corner corners[3], uint index, float2 at, float value) {
    corners[index].position = float4(at, 0, 1);
    corners[index].value = value;
}

// One narrow triangle over the centre of each pixel.
[numthreads(3, 1, 1)] [outputtopology("triangle")]
void mesh(uint thread : SV_GroupIndex, uint group : SV_GroupID, in payload Task given,
          out vertices Corner corners[3], out indices uint3 triangles[1], out primitives Face faces[1]) {
    SetMeshOutputCounts(3, 1);
    set(corners, thread, float2(group + thread * 0.5 - 1, thread == 1 ? 1 : -1), given.values[group]);
    if (thread != 0) return;
    triangles[0] = uint3(0, 1, 2);
    faces[0].group = group;
}

float4 pixel(Corner corner) : SV_Target { return corner.value; }
