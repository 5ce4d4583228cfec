// flags: -T lib_6_9
struct [raypayload] Payload { float4 colour : read(caller, miss) : write(caller, miss); };
struct Attributes { float2 place; };
RaytracingAccelerationStructure scene : register(t0);
RWByteAddressBuffer results : register(u1);

export vector<float, 8> blended(vector<float, 8> a, vector<float, 8> b) { return max(a * b, sin(b)); }

[shader("raygeneration")]
void trace() {
    RayDesc ray = {float3(DispatchRaysIndex()), 0, float3(0, 0, 1), 100};
    Payload payload = {0, 0, 0, 0};
    dx::HitObject hit = dx::HitObject::TraceRay(scene, 0, 0xff, 0, 1, 0, ray, payload);
    RayQuery<RAY_FLAG_FORCE_OMM_2_STATE, RAYQUERY_FLAG_ALLOW_OPACITY_MICROMAPS> query;
    query.TraceRayInline(scene, 0, 0xff, ray);
    if (query.Proceed()) hit = dx::HitObject::FromRayQuery(query);
    hit.SetShaderTableIndex(hit.GetInstanceID());
    dx::MaybeReorderThread(hit, hit.GetHitKind(), 4);
    dx::HitObject::Invoke(hit, payload);
    Attributes attributes;
    hit.GetAttributes(attributes);
    results.Store(0, payload.colour + attributes.place.x + hit.GetObjectToWorld3x4()[1]);
    results.Store(16, blended(results.Load<vector<float, 8> >(64), hit.GetRayTCurrent()));
}
