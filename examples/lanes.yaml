# lanec run examples/lanes.yaml examples/lanes.hlsl examples/lanes.hlsl -r Picture -o lanes.png
Shaders:
  - {Stage: Vertex, Entry: vertex}
  - {Stage: Pixel, Entry: pixel}
Buffers:
  # One triangle that covers the picture.
  - {Name: Corners, Format: Float32, Stride: 8, Data: [-1, -1, -1, 3, 3, -1]}
  - Name: Picture
    Format: Float32
    Channels: 4
    FillSize: 2560000
    OutputProps: {Width: 800, Height: 200}
Bindings:
  VertexBuffer: Corners
  VertexAttributes:
    - {Format: Float32, Channels: 2, Offset: 0}
  RenderTarget: Picture
