# Word n of a ramp holds n, so a member that is read from one tells its own offset.
Shaders: [{Stage: Compute, Entry: main}]
Buffers:
  - {Name: Outcomes, Format: UInt32, Stride: 4, FillSize: 2048}
  - {Name: Ramp, Format: UInt32, Stride: 4, Data: RAMP}
  - {Name: ConstantRamp, Format: UInt32, Data: RAMP}
  - {Name: FloatRamp, Format: Float32, Data: RAMP}
  - {Name: StructuredRamp, Format: UInt32, Stride: 4, Data: RAMP}
  - {Name: First, Format: UInt32, Stride: 4, FillSize: 256}
  - {Name: Second, Format: UInt32, Stride: 4, FillSize: 256}
  - {Name: Bytes, Format: UInt32, FillSize: 256}
  - {Name: Several, Format: UInt32, Stride: 4, ArraySize: 4, Data: [[0, 0], [10, 0], [20, 0], [30, 0]]}
  - {Name: Texels, Format: UInt32, FillSize: 64}
DescriptorSets:
  - Resources:
      - {Name: Outcomes, Kind: RWStructuredBuffer, VulkanBinding: {Binding: 0}}
      - {Name: Ramp, Kind: ByteAddressBuffer, VulkanBinding: {Binding: 1}}
      - {Name: ConstantRamp, Kind: ConstantBuffer, VulkanBinding: {Binding: 2}}
      - {Name: StructuredRamp, Kind: StructuredBuffer, VulkanBinding: {Binding: 3}}
      - {Name: First, Kind: RWStructuredBuffer, HasCounter: true, VulkanBinding: {Binding: 4, CounterBinding: 20}}
      - {Name: Second, Kind: RWStructuredBuffer, VulkanBinding: {Binding: 5}}
      - {Name: Bytes, Kind: RWByteAddressBuffer, VulkanBinding: {Binding: 6}}
      - {Name: Several, Kind: RWStructuredBuffer, VulkanBinding: {Binding: 7}}
      - {Name: Texels, Kind: RWBuffer, VulkanBinding: {Binding: 11}}
      - {Name: FloatRamp, Kind: ConstantBuffer, VulkanBinding: {Binding: 12}}
