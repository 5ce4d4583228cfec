// flags: -enable-16bit-types
#include "check.hlsli"

[numthreads(1, 1, 1)]
void main() {
    CHECK(countbits(V(0xf0f0u)) == 8 && countbits(V(~0ull)) == 64 && countbits(V((int16_t)-1)) == 16);
    CHECK(firstbithigh(V(uint2(0, 0x50))) == uint2(~0u, 6));
    CHECK(firstbithigh(V(int2(-1, -9))) == uint2(~0u, 3));
    CHECK(firstbithigh(V(1ull << 40)) == 40 && firstbithigh(V((int16_t)-300)) == 8);
    CHECK(firstbitlow(V(0x50u)) == 4 && firstbitlow(V(1ull << 40)) == 40 && firstbitlow(V((uint16_t)0)) == ~0u);
    CHECK(reversebits(V(1u)) == 0x80000000 && reversebits(V((uint16_t)2)) == 0x4000 && reversebits(V(1ull)) == 1ull << 63);
    CHECK(sign(V(uint2(0, 0x80000000))) == int2(0, 1));
    CHECK(sign(V(-3ll)) == -1);
    CHECK(abs(V(0x80000001u)) == 0x80000001u);
    CHECK(min(V(-1), 1) == -1);
    CHECK(min(V(~0u), 1) == 1);
    CHECK(clamp(V(int2(-9, 9)), -2, 3) == int2(-2, 3));
    CHECK(mad(V(3), 4, 5) == 17 && dot(V(int3(1, 2, 3)), int3(4, 5, -6)) == -4);

    CHECK(asuint(V(1.0f)) == 0x3f800000 && asfloat(V(0x40000000)) == 2 && asint(V(-0.0f)) == (int)0x80000000);
    CHECK(asuint16(V(1.0h)) == 0x3c00 && asfloat16(V((uint16_t)0x4000)) == 2.0h);
    uint2 low, high;
    asuint(V(double2(1.0l, 1.0000000000000002l)), low, high);
    CHECK(low == uint2(0, 1));
    CHECK(all(high == 0x3ff00000) && asdouble(low, high).y > 1.0l);
    CHECK(f32tof16(V(float2(1, -2))) == uint2(0x3c00, 0xc000));
    CHECK(f16tof32(V(0xabcd3800u)) == 0.5);
    CHECK(AddUint64(V(uint4(~0u, 1, 5, ~0u)), uint4(2, 1, 6, 1)) == uint4(1, 3, 11, 0));

    CHECK(dot4add_u8packed(V(0xff010203u), 0x02040506u, 1) == 543 && dot4add_i8packed(V(0xff010203u), 0x02040506u, 1) == 31);
    CHECK(dot2add(V(half2(2, 3)), half2(4, 5), 0.5f) == 23.5);
    CHECK((uint)pack_u8(V(uint4(1, 2, 3, 0x104))) == 0x04030201);
    CHECK((uint)pack_clamp_s8(V(int4(-200, 200, -1, 5))) == 0x05ff7f80 && (uint)pack_clamp_u8(V(int4(-1, 300, 7, 0))) == 0x0007ff00);
    CHECK(unpack_s8s32((int8_t4_packed)V(0x05ff7f80u)) == int4(-128, 127, -1, 5));
    CHECK(unpack_u8u16((uint8_t4_packed)V(0x05ff7f80u)) == uint16_t4(128, 127, 255, 5));
    CHECK(msad4(V(0x04000201u), uint2(0x04030201, 0x08070605), uint4(0, 0, 0, 100)) == uint4(0, 3, 6, 109));
    CHECK(D3DCOLORtoUBYTE4(V(float4(1, 0.5, 0, 0.25))) == int4(0, 127, 255, 63));
}
