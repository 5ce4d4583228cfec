Shaders: [{Stage: Vertex, Entry: vertex}, {Stage: Geometry, Entry: geometry}, {Stage: Pixel, Entry: pixel}]
Buffers:
  - {Name: Target, Format: Float32, Channels: 4, FillSize: 64, OutputProps: {Width: 4, Height: 1}}
  - {Name: Wanted, Format: Float32, Channels: 4, Data: [2, 0, 2, 0,  1, 0, 1, 0,  4, 1, 4, 1,  3, 1, 3, 1]}
Bindings: {RenderTarget: Target, Topology: LineList}
DispatchParameters: {VertexCount: 4}
Results: [{Result: Picture, Rule: BufferFloatEpsilon, Epsilon: 0.001, Actual: Target, Expected: Wanted}]
DescriptorSets: []
