// flags: -T cs_6_0 -E doubles
// flags: -T cs_6_2 -E halves -enable-16bit-types
// flags: -T cs_6_0 -E relaxed
// flags: -T cs_6_6 -E atomics
// flags: -T cs_6_7 -E heaps
// flags: -T cs_6_6 -E waves
// flags: -T cs_6_8 -E waves
// flags: -T cs_6_6 -E query
// flags: -T cs_6_0 -E residency
// flags: -T ps_6_0 -E helpers
// flags: -T ps_6_6 -E helpers
RWByteAddressBuffer bytes;
RWTexture2D<uint64_t> wide;
RWStructuredBuffer<float4> floats;
RasterizerOrderedTexture2D<float4> ordered;
RaytracingAccelerationStructure scene;
groupshared uint64_t total;
groupshared float exchanged;

[numthreads(1, 1, 1)] void doubles() { bytes.Store<double>(0, bytes.Load<double>(8) / bytes.Load(0)); }
[numthreads(1, 1, 1)] void halves() { bytes.Store<half2>(0, sin(bytes.Load<half2>(8))); }
[numthreads(1, 1, 1)] void relaxed() { floats[0] = (min16float4)floats[1] * (min16float)bytes.Load(0); }

#if __SHADER_TARGET_MINOR >= 6
[numthreads(1, 1, 1)]
void atomics() {
    uint64_t before;
    InterlockedAdd(total, 1, before);
    InterlockedMax(wide[uint2(1, 2)], before);
    bytes.InterlockedAdd64(0, wide[uint2(0, 0)]);
    InterlockedExchange(exchanged, 1.0, floats[0].x);
}

[numthreads(2, 2, 1)]
void heaps(uint index : SV_GroupIndex) {
    Texture2D picture = ResourceDescriptorHeap[NonUniformResourceIndex(index)];
    SamplerState filter = SamplerDescriptorHeap[0];
    RWStructuredBuffer<float4> results = ResourceDescriptorHeap[1];
    results[results.IncrementCounter()] = picture.Sample(filter, 0.5, int2(index, 0));
}

[numthreads(32, 1, 1)] [WaveSize(32)]
void waves(uint index : SV_GroupIndex) {
    bytes.Store4(index * 16, WaveMatch(index / 2) + WavePrefixCountBits(index > 2) + QuadReadAcrossX(index > 1));
}

[numthreads(1, 1, 1)]
void query() {
    RayQuery<RAY_FLAG_FORCE_NON_OPAQUE> search;
    search.TraceRayInline(scene, 0, 255, (RayDesc)floats[0].x);
    while (search.Proceed())
        if (search.CandidateProceduralPrimitiveNonOpaque()) search.CommitProceduralPrimitiveHit(1);
    floats[0] = search.CommittedObjectToWorld3x4()[1] + search.CommittedTriangleBarycentrics().y;
}
#endif

[numthreads(1, 1, 1)]
void residency() {
    uint first, second;
    floats[0] = floats.Load(1, first) + bytes.Load2(8, second).y;
    bytes.Store(0, CheckAccessFullyMapped(first) && CheckAccessFullyMapped(second));
}

[earlydepthstencil]
float4 helpers(float4 position : SV_Position) : SV_Target {
    clip(position.x - 1);
    return IsHelperLane() ? 0 : ordered[position.xy];
}
