---
Shaders:
  - Stage: Compute
    Entry: main
Buffers:
  - Name: Out
    Format: UInt32
    Stride: 4
    Data: [0, 3]
  - Name: Expected
    Format: UInt32
    Stride: 4
    Data: [47, 3]
Results:
  - Result: Sum
    Rule: BufferExact
    Actual: Out
    Expected: Expected
DescriptorSets:
  - Resources:
      - Name: Out
        Kind: RWStructuredBuffer
        DirectXBinding: {Register: 0, Space: 0}
        VulkanBinding: {Binding: 0}
...
