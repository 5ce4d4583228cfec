Shaders: [{Stage: Vertex, Entry: vertex}, {Stage: Hull, Entry: hull}, {Stage: Domain, Entry: domain}, {Stage: Pixel, Entry: pixel}]
Buffers:
  - {Name: Target, Format: Float32, Channels: 4, FillSize: 32, OutputProps: {Width: 2, Height: 1}}
  - {Name: Wanted, Format: Float32, Channels: 4, Data: [0.25, 12, 45.25, 6,  0.75, 12, 45.25, 6]}
Bindings: {RenderTarget: Target, Topology: PatchList, PatchControlPoints: 2}
DispatchParameters: {VertexCount: 2}
Results: [{Result: Picture, Rule: BufferFloatEpsilon, Epsilon: 0.01, Actual: Target, Expected: Wanted}]
DescriptorSets: []
