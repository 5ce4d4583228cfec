// flags: -T as_6_5 -E amplify
// flags: -T as_6_8 -E amplify_from_local
// flags: -T ms_6_5 -E mesh
// flags: -T ms_6_8 -E mesh
struct Task { float3 place; bool is_on; float2 sides[3]; };
struct Corner { float4 position : SV_Position; float3 colour : COLOUR; };
struct Face { bool is_culled : SV_CullPrimitive; float shade : SHADE; uint layer : SV_RenderTargetArrayIndex; };
groupshared Task task;
groupshared uint counts[5];

[numthreads(3, 1, 1)]
void amplify(uint index : SV_GroupIndex) {
    task.sides[index] = task.place[index] = index;
    DispatchMesh(1, 2, 3, task);
}

[numthreads(1, 1, 1)] void amplify_from_local() { DispatchMesh(1, 1, 1, (Task)1); }

[numthreads(3, 1, 1)] [outputtopology("line")]
void mesh(uint index : SV_GroupIndex, uint view : SV_ViewID, in payload Task given, out vertices Corner corners[3],
          out indices uint2 lines[2], out primitives Face faces[2]) {
    SetMeshOutputCounts(3, 2);
    InterlockedAdd(counts[index], 1);
    corners[index].position = given.sides[index].xyxy + view;
    corners[index].colour = counts[1];
    lines[index] = uint2(0, index);
    faces[index].is_culled = given.is_on;
    faces[index].shade = 1;
    faces[index].layer = view;
}
