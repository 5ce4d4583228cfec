#define IS(type, expression) _Generic((expression), type: 1, default: 0)

void types(char c, uchar uc, ushort us, int i, uint u, long l, ulong ul, float f, double d,
           char4 c4, uint4 u4, float4 f4, double2 d2, global float *p) {
    // Literals take the first type that holds them.
    HOLDS(IS(int, 2147483647) && IS(long, 2147483648) && IS(uint, 0x80000000));
    HOLDS(IS(uint, 1u) && IS(long, 1l) && IS(ulong, 1lu) && IS(ulong, 0x8000000000000000));
    HOLDS(IS(float, 1.0f) && IS(double, 1.0) && IS(float, 0x1p3f) && IS(int, 'a'));

    // Scalars are promoted, and vectors are not.
    HOLDS(IS(int, c + c) && IS(int, us * us) && IS(int, ~uc) && IS(int, -us));
    HOLDS(IS(char4, c4 + c4) && IS(char4, -c4) && IS(char4, c4 << 1));
    HOLDS(IS(uint, i + u) && IS(long, u + l) && IS(ulong, l + ul) && IS(float, ul + f));
    HOLDS(IS(int, i << l) && IS(double, f * d) && IS(char, c += d));
    HOLDS(IS(uint, i ? i : u) && IS(long, (c, l)));

    // A comparison of vectors gives signed integers of the components' width.
    HOLDS(IS(int, d < d) && IS(int, !l) && IS(int4, f4 < f4) && IS(int4, u4 == u4));
    HOLDS(IS(long2, d2 > d2) && IS(char4, !c4) && IS(int4, u4 && u4));
    HOLDS(IS(float4, f4 * 2) && IS(float4, f * f4) && IS(float4, u4 ? f4 : f4));

    HOLDS(IS(float, f4.w) && IS(float3, f4.zyx) && IS(float2, f4.hi) && IS(float2, f4.odd));
    HOLDS(sizeof f4.s01230123 == 32 && sizeof f4.xyz.lo == 8);

    HOLDS(IS(ptrdiff_t, p - p) && IS(size_t, sizeof p) && IS(global float *, &p[1]));

    // The built-in functions choose among their overloads.
    HOLDS(IS(uchar, abs(c)) && IS(uchar4, abs(c4)) && IS(ulong, abs_diff(l, l)));
    HOLDS(IS(float, dot(f4, f4)) && IS(double, length(d2)) && IS(float4, fmax(f4, f)));
    HOLDS(IS(int, isnan(d)) && IS(long2, isnan(d2)) && IS(int4, ilogb(f4)));
    HOLDS(IS(long, upsample(i, u)) && IS(float4, vload4(0, p)) && IS(size_t, get_local_id(0)));
    HOLDS(IS(uchar4, convert_uchar4_sat_rte(f4)) && IS(int, as_int(c4)));
    HOLDS(IS(double4, shuffle(d2, (ulong4)(0))) && IS(float4, select(f4, f4, u4)));
}
