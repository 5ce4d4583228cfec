//! Ray queries and ray-tracing pipelines. Rays go along Z from X = 0, 10 and 20, at a triangle, a box and nothing.

use crate::{COMPUTE, bind, compile, compile_as, integers, run};

const SCENE: &str = "
DispatchParameters: {DispatchGroupCount: [3, 1, 1]}
Buffers:
- {Name: Out, Format: UInt32, FillSize: 12}
- {Name: Vertices, Format: Float32, Data: [9, 9, 9, -1, -1, 2, 1, -1, 2, 0, 1, 2]}
- {Name: Indices, Format: UInt16, Data: [1, 2, 3]}
- {Name: Box, Format: Float32, Data: [-1, -1, 1, 1, 1, 2]}
AccelerationStructures:
  BLAS:
  - Name: Triangle
    Triangles: [{VertexBuffer: Vertices, VertexCount: 4, IndexBuffer: Indices, IndexFormat: Uint16, IndexCount: 3}]
  - {Name: Box, AABBs: [{AABBBuffer: Box, AABBCount: 1}]}
  TLAS:
  - Name: Scene
    Instances:
    - {BLAS: Triangle, InstanceID: 7, InstanceFlags: [ForceNonOpaque]}
    - {BLAS: Box, InstanceID: 8, InstanceContributionToHitGroupIndex: 1, Transform: [1,0,0,10, 0,1,0,0, 0,0,1,0]}
    - {BLAS: Triangle, InstanceID: 9, InstanceMask: 2, Transform: [1,0,0,20, 0,1,0,0, 0,0,1,0]}";
const RESOURCES: &str = "layout(binding = 0) buffer Out { uint results[]; }; layout(binding = 1) uniform accelerationStructureEXT scene;";

fn with_scene(shaders: &str) -> String {
    format!(
        "{shaders}{SCENE}{}",
        bind(&[("Out", "RWStructuredBuffer"), ("Scene", "AccelerationStructure")])
    )
}

#[test]
fn a_ray_query_meets_the_instances() {
    let shader = format!(
        "#extension GL_EXT_ray_query : require\n{RESOURCES}
        void main() {{
            rayQueryEXT query;
            rayQueryInitializeEXT(query, scene, 0, 1, vec3(gl_WorkGroupID.x * 10, 0, 0), 0, vec3(0, 0, 1), 100);
            while (rayQueryProceedEXT(query))
                results[gl_WorkGroupID.x] = rayQueryGetIntersectionInstanceCustomIndexEXT(query, false);
        }}"
    );
    assert_eq!(integers(&run(&with_scene(COMPUTE), &[compile("comp", &shader)]), "Out"), [7, 8, 0]);
}

#[test]
fn the_binding_table_picks_shaders_and_their_data() {
    let description = with_scene(
        "
Shaders:
- {Stage: Miss, Entry: miss}
- {Stage: RayGeneration, Entry: generate}
- {Stage: ClosestHit, Entry: hit}
- {Stage: Intersection, Entry: intersect}
- {Stage: Callable, Entry: double}
HitGroups:
- {Name: Boxes, Type: Procedural, ClosestHit: hit, Intersection: intersect}
- {Name: Triangles, ClosestHit: hit}
ShaderBindingTable:
  RayGen: {ShaderName: generate}
  Miss: [{ShaderName: miss}]
  HitGroup: [{ShaderName: Triangles, LocalRootData: [1, 0, 0, 0]}, {ShaderName: Boxes, LocalRootData: [2, 0, 0, 0]}]
  Callable: [{ShaderName: double}]",
    );
    let generate = format!(
        "{RESOURCES} layout(location = 0) rayPayloadEXT uint payload; layout(location = 0) callableDataEXT uint data;
        void main() {{
            traceRayEXT(scene, 0, 1, 0, 0, 0, vec3(gl_LaunchIDEXT.x * 10, 0, 0), 0, vec3(0, 0, 1), 100, 0);
            data = payload;
            executeCallableEXT(0, 0);
            results[gl_LaunchIDEXT.x] = data;
        }}"
    );
    let shaders = [
        ("rmiss", "miss", "rayPayloadInEXT uint payload; void main() { payload = 50; }"),
        ("rgen", "generate", &generate),
        (
            "rchit",
            "hit",
            "rayPayloadInEXT uint payload; layout(shaderRecordEXT) buffer R { uint own; };
            void main() { payload = own; }",
        ),
        ("rint", "intersect", "void main() { reportIntersectionEXT(1, 0); }"),
        ("rcall", "double", "callableDataInEXT uint data; void main() { data *= 2; }"),
    ];
    let shaders = shaders.map(|(stage, entry, source)| {
        compile_as(stage, entry, &format!("#extension GL_EXT_ray_tracing : require\n{source}"))
    });
    assert_eq!(integers(&run(&description, &shaders), "Out"), [2, 4, 100]);
}
