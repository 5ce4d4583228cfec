struct Corner { float weight : WEIGHT; };
struct Dot { float4 position : SV_Position; float2 value : VALUE; [[vk::builtin("PointSize")]] float size : PSIZE; };

Corner vertex(uint id : SV_VertexID) { return (Corner)(id + 1); }

void put(inout PointStream<Dot> dots, uint column, float2 value) {
    Dot made = {(column + 0.5) / 2 - 1, 0, 0, 1, value, 1};
    dots.Append(made);
    dots.RestartStrip();
}

[maxvertexcount(2)]
void geometry(line Corner ends[2], uint primitive : SV_PrimitiveID, inout PointStream<Dot> dots) {
    for (uint end = 0; end < 2; ++end) put(dots, primitive * 2 + end, float2(ends[1 - end].weight, primitive));
}

float4 pixel(float4 position : SV_Position, float2 value : VALUE) : SV_Target { return value.xyxy; }
