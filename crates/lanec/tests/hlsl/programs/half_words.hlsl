// flags: -enable-16bit-types
#include "check.hlsli"

RWByteAddressBuffer bytes : register(u6);

[numthreads(8, 1, 1)]
void main(uint thread : SV_GroupIndex) {
    // Neighbours share each word.
    bytes.Store<uint16_t>(2 * thread, uint16_t(thread + 1));
    DeviceMemoryBarrierWithGroupSync();
    if (thread > 0) return;
    CHECK(bytes.Load4(0) == uint4(0x20001, 0x40003, 0x60005, 0x80007));
    CHECK(bytes.Load<uint16_t3>(V(2)) == uint16_t3(2, 3, 4));

    bytes.Store<uint16_t2>(V(2), uint16_t2(0xa0, 0xb0));
    bytes.Store<uint16_t3>(V(8), uint16_t3(0xc0, 0xd0, 0xe0));
    CHECK(bytes.Load4(0) == uint4(0xa00001, 0x400b0, 0xd000c0, 0x800e0));
    bytes.Store<half4>(V(6), half4(1, 2, -2, 0));
    CHECK(bytes.Load3(4) == uint3(0x3c0000b0, 0xc0004000, 0x80000));
    CHECK(bytes.Load<half>(V(10)) == -2);
}
