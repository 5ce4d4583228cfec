// Draws lanes that drift apart and meet again, as those of a wave do at a branch.

static const int LANES = 16;

struct Corner {
    float4 position : SV_Position;
    float2 place : PLACE;
};

Corner vertex(float2 position : POSITION) {
    Corner corner = {float4(position, 0, 1), position};
    return corner;
}

template <typename T>
T bump(T x, T from, T to) {
    return smoothstep(from, from + 0.35, x) - smoothstep(to - 0.35, to, x);
}

// Each bit of a lane's number decides the side that it takes at one branch.
float height(int lane, float x) {
    float2 sides = select((lane & int2(8, 2)) != 0, 1.0, -1.0);
    float rest = (lane - (LANES - 1) / 2.0) * 0.055;
    return rest + 0.36 * sides.x * bump(x, -0.9, 0.1) + 0.34 * sides.y * bump(x, 0.05, 0.9);
}

float4 pixel(Corner corner) : SV_Target {
    float3 colour = float3(0.04, 0.05, 0.09);
    for (int lane = 0; lane < LANES; lane++) {
        float above = corner.place.y - height(lane, corner.place.x);
        float pixels = abs(above) / length(float2(ddx(above), ddy(above)));
        float3 hue = 0.6 + 0.4 * cos(4.4 * lane / LANES + float3(0, 2, 4));
        colour = lerp(colour + 0.05 * hue * exp(-pixels / 5), hue, saturate(1.6 - pixels));
    }
    return float4(saturate(colour), 1);
}
