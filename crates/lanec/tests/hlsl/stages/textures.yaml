Shaders: [{Stage: Compute, Entry: main}]
Buffers:
  - {Name: Picture, Format: Float32, Channels: 2, Data: [1, 10, 2, 20, 3, 30, 4, 40, 9, 90], OutputProps: {Width: 2, Height: 2, MipLevels: 2}}
  - {Name: Found, Format: Float32, Channels: 4, FillSize: 80, OutputProps: {Width: 5, Height: 1}}
  - {Name: Wanted, Format: Float32, Channels: 4, Data: [1, 1, 2, 90,  2, 20, 3, 30,  2.5, 25, 9, 90,  30, 40, 20, 10,  4, 2, 1, 101]}
Samplers: [{Name: Smooth}]
Results: [{Result: Texels, Rule: BufferFloatEpsilon, Epsilon: 0.01, Actual: Found, Expected: Wanted}]
DescriptorSets:
  - Resources:
      - {Name: Picture, Kind: Texture2D, VulkanBinding: {Binding: 0}}
      - {Name: Smooth, Kind: Sampler, VulkanBinding: {Binding: 1}}
      - {Name: Found, Kind: RWTexture2D, VulkanBinding: {Binding: 2}}
