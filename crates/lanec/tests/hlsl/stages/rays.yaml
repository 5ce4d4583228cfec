Shaders: [{Stage: RayGeneration, Entry: generate}, {Stage: Miss, Entry: miss}, {Stage: ClosestHit, Entry: hit}]
Buffers:
  - {Name: Corners, Format: Float32, Stride: 12, Data: [0, 0, 0, 1, 0, 0, 0, 1, 0]}
  - {Name: Found, Format: Float32, Stride: 16, FillSize: 32}
  - {Name: Wanted, Format: Float32, Stride: 16, Data: [1.25, 10, 1, 13,  1, 15.25, 0, -1]}
AccelerationStructures:
  BLAS: [{Name: Triangle, Triangles: [{VertexBuffer: Corners, VertexCount: 3}]}]
  TLAS: [{Name: Scene, Instances: [{BLAS: Triangle, Transform: [1, 0, 0, 10, 0, 1, 0, 0, 0, 0, 1, 0]}]}]
HitGroups: [{Name: Group, ClosestHit: hit}]
ShaderBindingTable: {RayGen: {ShaderName: generate}, Miss: [{ShaderName: miss}], HitGroup: [{ShaderName: Group}]}
DispatchParameters: {DispatchGroupCount: [2, 1, 1]}
Results: [{Result: Rays, Rule: BufferFloatEpsilon, Epsilon: 0.001, Actual: Found, Expected: Wanted}]
DescriptorSets:
  - Resources:
      - {Name: Scene, Kind: AccelerationStructure, VulkanBinding: {Binding: 0}}
      - {Name: Found, Kind: RWStructuredBuffer, VulkanBinding: {Binding: 1}}
