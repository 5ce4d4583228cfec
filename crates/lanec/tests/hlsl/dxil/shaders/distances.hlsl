// flags: -T vs_6_0
// flags: -T vs_6_0 -pack-optimized
// flags: -T vs_6_0 -pack-optimized -DFEW
// flags: -T vs_6_0 -pack-optimized -DARRAY
struct Corner {
    float clip : SV_ClipDistance0;
    float2 place : PLACE;
    float4 position : SV_Position;
#if defined(ARRAY)
    float culls[2] : SV_CullDistance;
#elif !defined(FEW)
    float3 cull : SV_CullDistance;
    float2 more : SV_ClipDistance1;
#endif
    float3 normal : NORMAL;
    uint layer : SV_RenderTargetArrayIndex;
};

Corner main(float x : X) { return (Corner)x; }
