# lanec run examples/prefix_sum.yaml examples/prefix_sum.hlsl
Shaders:
  - {Stage: Compute, Entry: main}
Buffers:
  - {Name: Numbers, Format: UInt32, Stride: 4, Data: [3, 1, 4, 1, 5, 9, 2, 6]}
  - {Name: Sums, Format: UInt32, Stride: 4, Data: [3, 4, 8, 9, 14, 23, 25, 31]}
Results:
  - {Result: PrefixSum, Rule: BufferExact, Actual: Numbers, Expected: Sums}
DescriptorSets:
  - Resources:
      - {Name: Numbers, Kind: RWStructuredBuffer, VulkanBinding: {Binding: 0}}
