// flags: -T vs_6_1 -E vertex
// flags: -T vs_6_1 -E vertex -validator-version 1.4
// flags: -T vs_6_2 -E vertex -enable-16bit-types -validator-version 1.6
// flags: -T vs_6_8 -E with_parameters
// flags: -T vs_6_8 -E with_parameters -pack-optimized
// flags: -T gs_6_1 -E geometry
// flags: -T ps_6_4 -E pixel
// flags: -T ps_6_2 -E interpolate -Zpr
struct Corner {
    float4 position : SV_Position;
    float2x3 turn : TURN;
    bool is_on : ON;
    float clip : SV_ClipDistance0;
    min16float relaxed : RELAXED;
    half narrow : NARROW;
    centroid float pair[2] : PAIR;
    uint layer : SV_RenderTargetArrayIndex;
    float2 cull : SV_CullDistance;
    noperspective float3 flat : TEXCOORD3;
    int count : TEXCOORD;
    float3 more_clip : SV_ClipDistance1;
};

Corner vertex(Corner given, uint id : sv_vertexid, uint view : SV_ViewID) {
    given.position.x += view + id;
    return given;
}

float3 with_parameters(uint instance : SV_InstanceID, out float one : ONE, out float4 position : SV_Position,
                       out float2 two[2] : TWO, out uint viewport : SV_ViewportArrayIndex) : THREE {
    position = one = two[0].x = two[0].y = two[1].x = two[1].y = viewport = instance;
    return 1;
}

struct Dot { float2 place : PLACE; uint id : SV_PrimitiveID; };

[maxvertexcount(3)] [instance(2)]
void geometry(lineadj Corner ends[4], uint id : SV_PrimitiveID, uint copy : SV_GSInstanceID,
              inout PointStream<Corner> corners, inout PointStream<Dot> dots) {
    corners.Append(ends[copy]);
    dots.Append((Dot)id);
    dots.RestartStrip();
}

struct Targets {
    float4 colours[2] : SV_Target1;
    uint2 ids : SV_Target0;
    float depth : SV_DepthGreaterEqual;
    uint coverage : SV_Coverage;
    uint stencil : SV_StencilRef;
};

Targets pixel(Corner given, bool is_front : SV_IsFrontFace, uint which : SV_SampleIndex, uint coverage : SV_Coverage,
              float3 weights : SV_Barycentrics, uint id : SV_PrimitiveID, uint rate : SV_ShadingRate) {
    return (Targets)(given.pair[0] + is_front + which + coverage + weights.y + id + given.relaxed);
}

float4 interpolate(float2x3 turn : TURN, sample float2 place : PLACE, nointerpolation float2 own : OWN) : SV_Target {
    return turn[0][2] + place.x + place.y + own.y + EvaluateAttributeCentroid(turn[1][2]) + EvaluateAttributeAtSample(place.x, 1) +
           EvaluateAttributeSnapped(place.y, int2(1, -2)) + GetAttributeAtVertex(own, 2).y;
}
