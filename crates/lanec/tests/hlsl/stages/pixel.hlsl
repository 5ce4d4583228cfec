struct Extra { float2 list[2]; nointerpolation int negative; };
struct Base { float4 position : SV_Position; };
struct Varyings : Base {
    noperspective float across : ACROSS;
    float2x3 frame : FRAME;
    Extra extra : EXTRA3;
    bool truth : TRUTH;
};

Varyings vertex(uint id : SV_VertexID, out float distance : SV_ClipDistance) {
    const float2 corner = float2(id & 1, id >> 1) * 2;
    Varyings made = {corner * 2 - 1, 0, 1, corner.x * 4, float2x3(1, 2, 3, 4, 5, 6), 7, 8, 9, 10, -3, true};
    distance = 0.75 - corner.x;
    return made;
}

void pixel(Varyings given, out float4 colour : SV_Target) {
    const uint column = given.position.x;
    clip(float2(1, column == 1 ? -1 : 1));
    colour = float4(EvaluateAttributeCentroid(given.across), ddx(given.across), given.frame[1][column], 0);
    colour.w = given.extra.list[column / 2].y + given.extra.negative * given.truth;
}
