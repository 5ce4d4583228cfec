"""Squares eight numbers on the device with compushady, and says which library compiled the shader."""

import struct
from pathlib import Path

from compushady import HEAP_READBACK, Buffer, Compute
from compushady.shaders import hlsl

SHADER = """
RWStructuredBuffer<uint> squares : register(u0);
[numthreads(8, 1, 1)] void main(uint id : SV_DispatchThreadID) { squares[id] = id * id; }
"""

squares, copy = Buffer(32, stride=4), Buffer(32, HEAP_READBACK)
Compute(hlsl.compile(SHADER), uav=[squares]).dispatch(1, 1, 1)
squares.copy_to(copy)
mapped = {Path(word).name for word in Path("/proc/self/maps").read_text().split() if "dxcompiler" in word}
print(list(struct.unpack("8I", copy.readback())), "by", *mapped)
