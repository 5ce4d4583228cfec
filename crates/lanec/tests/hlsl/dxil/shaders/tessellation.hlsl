// flags: -T hs_6_0 -E hull -DDOMAIN="tri" -DEDGES=3 -DINSIDE=1 -DOUTPUT="triangle_cw"
// flags: -T hs_6_6 -E hull -DDOMAIN="quad" -DEDGES=4 -DINSIDE=2 -DOUTPUT="triangle_ccw"
// flags: -T hs_6_0 -E hull -DDOMAIN="isoline" -DEDGES=2 -DINSIDE=0 -DOUTPUT="line"
// flags: -T ds_6_1 -E place -DDOMAIN="quad" -DEDGES=4 -DINSIDE=2 -DOUTPUT="point"
struct Point { float4 position : SV_Position; float2 weights : WEIGHTS; };
struct Patch {
    float3 middle : MIDDLE;
    float edges[EDGES] : SV_TessFactor;
#if INSIDE
    float inside[INSIDE] : SV_InsideTessFactor;
#endif
    float2 pairs[2] : PAIRS;
};

Patch constants(InputPatch<Point, 3> given, OutputPatch<Point, 4> made, uint id : SV_PrimitiveID) {
    return (Patch)(made[1].position.x + given[id].weights.y);
}

[domain(DOMAIN)] [partitioning("fractional_odd")] [outputtopology(OUTPUT)] [outputcontrolpoints(4)]
[patchconstantfunc("constants")] [maxtessfactor(9)]
Point hull(InputPatch<Point, 3> given, uint index : SV_OutputControlPointID) { return given[index % 3]; }

[domain(DOMAIN)]
float4 place(Patch patch, OutputPatch<Point, 4> points, float2 at : SV_DomainLocation, uint view : SV_ViewID)
    : SV_Position {
    return points[view].position * at.y * patch.edges[1] + patch.pairs[1].y;
}
