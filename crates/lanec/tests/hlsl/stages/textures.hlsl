Texture2D<float2> picture : register(t0);
SamplerState smooth : register(s1);
RWTexture2D<float4> found : register(u2);

[numthreads(1, 1, 1)]
void main() {
    float width, height, levels;
    picture.GetDimensions(1, width, height, levels);
    found[uint2(0, 0)] = float4(width, height, levels, picture.mips[1][uint2(0, 0)].y);
    found[uint2(1, 0)] = float4(picture[uint2(1, 0)], picture.Load(int3(0, 0, 0), int2(0, 1)));
    found[uint2(2, 0)] = float4(picture.SampleLevel(smooth, 0.5, 0), picture.SampleGrad(smooth, 0.5, float2(1, 0), float2(0, 1)));
    found[uint2(3, 0)] = picture.GatherGreen(smooth, 0.5);
    found[uint2(4, 0)] = picture.GatherRed(smooth, 0.5, int2(1, 0), int2(0, -1), int2(-1, 0), int2(0, 0));
    found[uint2(4, 0)].w += 100;
}
