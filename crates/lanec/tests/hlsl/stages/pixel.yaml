Shaders: [{Stage: Vertex, Entry: vertex}, {Stage: Pixel, Entry: pixel}]
Buffers:
  - {Name: Target, Format: Float32, Channels: 4, FillSize: 64, OutputProps: {Width: 4, Height: 1}}
  - {Name: Wanted, Format: Float32, Channels: 4, Data: [0.5, 1, 4, 5,  0, 0, 0, 0,  2.5, 1, 6, 7,  0, 0, 0, 0]}
Bindings: {RenderTarget: Target}
DispatchParameters: {VertexCount: 3}
Results: [{Result: Picture, Rule: BufferFloatEpsilon, Epsilon: 0.001, Actual: Target, Expected: Wanted}]
DescriptorSets: []
