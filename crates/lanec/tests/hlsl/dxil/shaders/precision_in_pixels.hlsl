Texture2D<min16float4> picture;
Texture2D<min16float> shadows;
Texture2D<min16int2> offsets;
RWTexture2D<unorm min16float> mask;
RWBuffer<min16uint> counts;
RWByteAddressBuffer bytes;
RWStructuredBuffer<min16float2x2> turns;
SamplerState smooth;
SamplerComparisonState nearer;
cbuffer Frame { min16float2 scale; min16int shift; }

min16float4 main(min16float2 at : AT, nointerpolation min16float2 flat : FLAT, min16uint id : ID,
                 out min16float depth : SV_Depth) : SV_Target {
    min16float4 colour = picture.Sample(smooth, EvaluateAttributeCentroid(at)) + picture.GatherRed(smooth, at);
    colour.xy += GetAttributeAtVertex(flat, 1) * scale + offsets.Load(int3(id, shift, 0)) + fwidth(at);
    colour.z += shadows.SampleCmpLevelZero(nearer, at, colour.w) + determinant(turns[id]);
    colour.w += WaveActiveSum(at.x) + WaveReadLaneFirst(at.y) + QuadReadAcrossX(at.x) + WaveActiveAllEqual(at.y);
    precise min16float exact = lerp(colour.x, colour.y, sin(colour.z));
    min16float whole, sine, cosine;
    sincos(modf(exact, whole), sine, cosine);
    clip(atan2(sine, cosine) + isnan(whole) + sign(whole) + frexp(sine, whole));
    mask[at] = whole;
    counts[id] += WaveActiveMax(id) + countbits(id) + f32tof16(exact) + WaveMatch(exact).x;
    bytes.Store(0, at);
    turns[0] = transpose(turns[1]);
    depth = exact;
    return colour;
}
