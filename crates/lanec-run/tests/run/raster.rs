//! Pipelines that draw. Each covers the upper half of a target that is one pixel wide and two high.

use crate::{compile, floats, run};

const TRIANGLE: &str =
    "const vec4 corners[3] = {vec4(-3, 0, 0, 1), vec4(3, 0, 0, 1), vec4(0, 3, 0, 1)};\n";
const TARGET: &str = "- {Name: Target, Format: Float32, Channels: 4, FillSize: 32, FillValue: 9, OutputProps: {Width: 1, Height: 2}}";
const UPPER_HALF: [f32; 8] = [1.0, 0.5, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0];

fn draw(stages: &[(&str, &str, &str)], rest: &str) -> lanec_run::Pipeline {
    let pixel = (
        "Pixel",
        "frag",
        "layout(location = 0) out vec4 color; void main() { color = vec4(1, 0.5, 0, 1); }",
    );
    let stages = [stages, &[pixel]].concat();
    let entries: String =
        stages.iter().map(|(stage, ..)| format!("- {{Stage: {stage}, Entry: main}}\n")).collect();
    let shaders: Vec<_> =
        stages.iter().map(|(_, extension, source)| compile(extension, source)).collect();
    run(&format!("Shaders:\n{entries}Buffers:\n{TARGET}\n{rest}"), &shaders)
}

#[test]
fn vertices_come_from_their_buffer_and_the_image_is_a_png() {
    let vertex = "layout(location = 0) in float x; layout(location = 1) in float y;
        void main() { gl_Position = vec4(x, y, 0, 1); }";
    let rest = "- {Name: Vertices, Format: Float32, Data: [0, -3, 0, 3, 3, 0]}
Bindings:
  RenderTarget: Target
  VertexBuffer: Vertices
  VertexAttributes: [{Format: Float32, Channels: 1, Offset: 4}, {Format: Float32, Channels: 1, Offset: 0}]";
    let pipeline = draw(&[("Vertex", "vert", vertex)], rest);
    assert_eq!(floats(&pipeline, "Target"), UPPER_HALF);

    let mut pixels = [0; 8];
    let decoder = png::Decoder::new(std::io::Cursor::new(pipeline.png("Target").unwrap()));
    decoder.read_info().unwrap().next_frame(&mut pixels).unwrap();
    assert_eq!(pixels, [255, 128, 0, 255, 0, 0, 0, 0]);
}

#[test]
fn patches_pass_through_tessellation_and_geometry() {
    let hull = "layout(vertices = 1) out; void main() { gl_TessLevelOuter = float[](1, 1, 1, 1); gl_TessLevelInner[0] = 1; }";
    let domain = format!(
        "{TRIANGLE} layout(triangles) in;
        void main() {{ gl_Position = -corners[int(dot(gl_TessCoord, vec3(0, 1, 2)))]; }}"
    );
    let geometry = "layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;
        void main() { for (int i = 0; i < 3; i++) { gl_Position = -gl_in[i].gl_Position; EmitVertex(); } }";
    let stages = [
        ("Vertex", "vert", "void main() {}"),
        ("Hull", "tesc", hull),
        ("Domain", "tese", &domain),
        ("Geometry", "geom", geometry),
    ];
    let rest = "DispatchParameters: {VertexCount: 2}
Bindings: {RenderTarget: Target, Topology: PatchList, PatchControlPoints: 2}";
    assert_eq!(floats(&draw(&stages, rest), "Target"), UPPER_HALF);
}

#[test]
fn an_amplification_shader_starts_a_mesh_shader() {
    let extension = "#extension GL_EXT_mesh_shader : require\n";
    let task = format!("{extension} void main() {{ EmitMeshTasksEXT(gl_WorkGroupID.x, 1, 1); }}");
    let mesh = format!(
        "{extension}{TRIANGLE} layout(triangles, max_vertices = 3, max_primitives = 1) out;
        void main() {{
            SetMeshOutputsEXT(3, 1);
            for (int i = 0; i < 3; i++) gl_MeshVerticesEXT[i].gl_Position = corners[i];
            gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);
        }}"
    );
    let rest =
        "DispatchParameters: {DispatchGroupCount: [2, 1, 1]}\nBindings: {RenderTarget: Target}";
    assert_eq!(
        floats(&draw(&[("Amplification", "task", &task), ("Mesh", "mesh", &mesh)], rest), "Target"),
        UPPER_HALF
    );
}
