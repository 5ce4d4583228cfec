// flags: -T ps_6_0
// flags: -T ps_6_6 -enable-16bit-types
// flags: -T ps_6_8 -DNEWEST
Texture1DArray<half2> strips;
Texture2D<unorm float4> picture;
Texture3D<int> volume;
TextureCubeArray cubes;
Texture2DMSArray<float4, 4> samples;
RWTexture2DArray<snorm float2> written;
RWBuffer<uint> counts;
RWTexture2DMS<float> written_samples;
SamplerState filter;
SamplerComparisonState shadow;

float4 main(float4 at : PLACE) : SV_Target {
    uint status, width, height, layers, levels;
    float4 sum = strips.SampleBias(filter, at.xy, 1, 2).xyxy + cubes.SampleGrad(filter, at, at.xyz, at.yzw);
    sum += picture.Sample(filter, at.xy, int2(1, -8), 2.0, status) + CheckAccessFullyMapped(status);
    sum += picture.SampleCmp(shadow, at.xy, at.z) + cubes.SampleCmpLevelZero(shadow, at, 1);
    sum += picture.GatherGreen(filter, at.xy, (int2)at.zw) + cubes.GatherCmp(shadow, at, 0.5);
    sum += volume.Load(at, int3(1, 2, 3)) + samples.Load(at.xyz, 2) + cubes.CalculateLevelOfDetail(filter, at.xyz);
    sum += samples.GetSamplePosition(1).x + GetRenderTargetSamplePosition(GetRenderTargetSampleCount()).y;
    cubes.GetDimensions(1, width, height, layers, levels);
    sum += width + layers + levels;
    samples.GetDimensions(width, height, layers, levels);
    counts.GetDimensions(width);
    written[at.xyz] += height + levels;
    InterlockedCompareStore(counts[width], 1, 2);
#ifdef NEWEST
    sum += picture.SampleCmpLevel(shadow, at.xy, 1, 2) + picture.SampleCmpBias(shadow, at.xy, 1, 2);
    written_samples.sample[1][at.xy] = written_samples[at.zw];
#endif
    return sum;
}
