RaytracingAccelerationStructure scene : register(t0);
RWStructuredBuffer<float4> results : register(u1);
struct Payload { float2 found; bool is_hit; };

[shader("raygeneration")]
void generate() {
    const uint index = DispatchRaysIndex().x;
    const RayDesc ray = {10.25 + index * 5, 0.5, -3, 0, 0, 0, 1, 100};
    Payload payload = {1, 0, false};
    TraceRay(scene, RAY_FLAG_NONE, 0xff, 0, 1, 0, ray, payload);

    RayQuery<RAY_FLAG_FORCE_OPAQUE> query;
    query.TraceRayInline(scene, RAY_FLAG_NONE, 0xff, ray);
    while (query.Proceed()) {}
    float queried = -1;
    if (query.CommittedStatus() == COMMITTED_TRIANGLE_HIT) queried = query.CommittedRayT() + query.CommittedObjectToWorld4x3()[3].x;
    results[index] = float4(payload.found, payload.is_hit, queried);
}

[shader("closesthit")]
void hit(inout Payload payload, BuiltInTriangleIntersectionAttributes attributes) {
    payload.found += float2(attributes.barycentrics.x, ObjectToWorld3x4()[0].w);
    payload.is_hit = true;
}

[shader("miss")]
void miss(inout Payload payload) { payload.found.y = WorldRayOrigin().x; }
