// One entry point for each stage, and a library of rays.
// flags: -T vs_6_0 -E vertex
// flags: -T hs_6_0 -E hull
// flags: -T ds_6_0 -E domain
// flags: -T gs_6_0 -E geometry
// flags: -T ps_6_2 -E pixel
// flags: -T cs_6_0 -E compute -validator-version 1.4
// flags: -T ms_6_5 -E mesh
// flags: -T lib_6_3
// flags: -T lib_6_6 -auto-binding-space 1

struct Corner { float4 position : SV_Position; float2 places[2] : Place; min16float dim : DIM; };
struct Factors { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; };
namespace Rays { struct Payload { float4 colour; }; }

cbuffer Frame : register(b1, space2) { float4x4 view; float time; };
Texture2DMS<float4, 4> samples;
TextureCubeArray<uint2> cubes[] : register(t0, space3);
Texture2D<float> shadow;
SamplerComparisonState nearer;
ByteAddressBuffer bytes;
AppendStructuredBuffer<Corner> corners;
RWTexture3D<unorm float4> volume;
RaytracingAccelerationStructure world;
groupshared uint tallies[64];

#if __SHADER_TARGET_STAGE != __SHADER_STAGE_LIBRARY
Corner vertex(float3 position : POSITION, uint id : SV_VertexID, int unread : UNREAD) {
    Corner corner = (Corner)id;
    corner.position = mul(view, position.xyxx);
    return corner;
}

Factors factors() { return (Factors)time; }

[domain("tri")] [partitioning("fractional_odd")] [outputtopology("triangle_ccw")]
[outputcontrolpoints(4)] [patchconstantfunc("factors")]
Corner hull(InputPatch<Corner, 5> patch, uint id : SV_OutputControlPointID) { return patch[id]; }

[domain("tri")] Corner domain(Factors given, OutputPatch<Corner, 4> patch) {
    return patch[uint(given.edges[1])];
}

[maxvertexcount(6)] [instance(2)]
void geometry(lineadj Corner given[4], inout TriangleStream<Corner> stream) {
    stream.Append(given[2]);
    stream.RestartStrip();
}

[earlydepthstencil] float4 pixel(Corner given, out uint coverage : SV_Coverage) : SV_Target1 {
    uint layers;
    cubes[uint(given.dim)].GetDimensions(coverage, layers, layers);
    return samples.Load(0, 1) + shadow.SampleCmp(nearer, given.places[1], 0.5);
}

[numthreads(8, 4, 2)] void compute(uint id : SV_GroupIndex) {
    InterlockedAdd(tallies[id], bytes.Load(id));
    GroupMemoryBarrierWithGroupSync();
    if (tallies[63 - id] > 1) corners.Append((Corner)time);
    volume[id.xxx] = 1;
}

[numthreads(3, 1, 1)] [outputtopology("line")]
void mesh(out vertices Corner made[2], out indices uint2 lines[1]) {
    SetMeshOutputCounts(2, 1);
    made[0] = (Corner)time;
    made[1] = (Corner)1;
    lines[0] = uint2(0, 1);
}
#endif

[shader("raygeneration")] void start() {
    Rays::Payload payload = (Rays::Payload)0;
    TraceRay(world, 0, 1, 0, 1, 0, (RayDesc)time, payload);
    volume[DispatchRaysIndex()] = payload.colour;
}

[shader("closesthit")] void hit(inout Rays::Payload payload, BuiltInTriangleIntersectionAttributes at) {
    payload.colour = at.barycentrics.x * bytes.Load(0);
}

[shader("anyhit")] void again(inout Rays::Payload payload, Rays::Payload same) { payload = same; }
