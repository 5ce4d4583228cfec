struct Point { float weight : WEIGHT; };
struct Patch { float edges[4] : SV_TessFactor; float inside[2] : SV_InsideTessFactor; float sum : SUM; };
struct Shaded { float4 position : SV_Position; float4 value : VALUE; };

Point vertex(uint id : SV_VertexID) { return (Point)(id + 1); }

Patch constants(InputPatch<Point, 2> given, OutputPatch<Point, 3> made) {
    float4 edges;
    float2 rounded, exact;
    ProcessQuadTessFactorsMax(float4(0.5, 2.25, 1, 1) * given[0].weight, 1, edges, rounded, exact);
    Patch patch = {edges, rounded, exact.x};
    for (uint index = 0; index < made.Length; ++index) patch.sum += made[index].weight;
    return patch;
}

[domain("quad")] [partitioning("integer")] [outputtopology("triangle_ccw")]
[outputcontrolpoints(3)] [patchconstantfunc("constants")]
Point hull(InputPatch<Point, 2> given, uint id : SV_OutputControlPointID) { return (Point)(given[id % 2].weight * 10 + id); }

[domain("quad")]
Shaded domain(Patch patch, float2 at : SV_DomainLocation, const OutputPatch<Point, 3> points) {
    Shaded made = {at * 2 - 1, 0, 1, at.x, points[2].weight, patch.sum, patch.edges[1] + patch.inside[0]};
    return made;
}

float4 pixel(Shaded given) : SV_Target { return given.value; }
