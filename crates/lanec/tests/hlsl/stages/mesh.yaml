Shaders: [{Stage: Amplification, Entry: amplification}, {Stage: Mesh, Entry: mesh}, {Stage: Pixel, Entry: pixel}]
Buffers:
  - {Name: Target, Format: Float32, Channels: 4, FillSize: 32, OutputProps: {Width: 2, Height: 1}}
  - {Name: Wanted, Format: Float32, Channels: 4, Data: [10, 10, 10, 10,  11, 11, 11, 11]}
Bindings: {RenderTarget: Target}
DispatchParameters: {DispatchGroupCount: [1, 1, 1]}
Results: [{Result: Picture, Rule: BufferFloatEpsilon, Epsilon: 0.001, Actual: Target, Expected: Wanted}]
DescriptorSets: []
