// flags: -T lib_6_3
// flags: -T lib_6_5 -validator-version 1.7
// flags: -T lib_6_6 -auto-binding-space 2
// flags: -T lib_6_8 -disable-payload-qualifiers
struct Payload { float3 colour; bool is_hit; float2 steps[2]; };
struct Attributes { float2 place; };
RaytracingAccelerationStructure scene : register(t3);
RWTexture2D<float4> pictures[2];
StructuredBuffer<float> weights[] : register(t0, space1);
cbuffer share { float time; }
float loose;
groupshared float cache[8];
GlobalRootSignature Everywhere = { "SRV(t3), " "CBV(b0)" };
LocalRootSignature Record = { "RootConstants(b1, num32BitConstants = 2)" };

[shader("raygeneration")]
void generate() {
    Payload payload = (Payload)0;
    TraceRay(scene, 0, 1, 0, 0, 0, (RayDesc)time, payload);
    CallShader(0, payload);
    pictures[1][DispatchRaysIndex().xy] = payload.colour.xyzz;
}

[shader("anyhit")]
void consider(inout Payload payload, BuiltInTriangleIntersectionAttributes attributes) {
    payload.steps[InstanceID()].y = attributes.barycentrics.x + ObjectToWorld3x4()[1][2];
    if (time > 0) IgnoreHit();
}

[shader("closesthit")]
void shade(inout Payload payload, Attributes attributes) {
    payload.is_hit = weights[NonUniformResourceIndex(PrimitiveIndex())][0] > attributes.place.y;
}

[shader("intersection")] void intersect() { Attributes hit = (Attributes)time; ReportHit(RayTCurrent(), 0, hit); }
[shader("miss")] void miss(inout Payload payload) { payload.colour = WorldRayDirection() * loose; }
[shader("callable")] void call(inout Payload payload) { payload.is_hit = !payload.is_hit; }
[shader("pixel")] float4 paint(float2 place : PLACE) : SV_Target { return ddx(place.x); }

[shader("compute")] [numthreads(8, 1, 1)]
void share(uint index : SV_GroupIndex) {
    cache[index] = time;
    GroupMemoryBarrierWithGroupSync();
    pictures[0][uint2(index, 0)] = cache[7 - index];
}

struct Corner { float4 position : SV_Position; };
struct Factors { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; };
Texture2DMS<float, 4> detail;
Factors divide() { return (Factors)detail.Load(int2(0, 0), 0); }

[shader("hull")] [domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")] [outputcontrolpoints(3)]
[patchconstantfunc("divide")]
Corner pass_on(InputPatch<Corner, 3> corners, uint index : SV_OutputControlPointID) { return corners[index]; }
