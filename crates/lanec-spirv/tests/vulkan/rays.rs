//! Ray queries and libraries. Rays go along Z from X = 0, 10 and 20, at a triangle, a box and
//! nothing.

use lanec_ir::RayProperty;

use crate::{BYTES, compile, compute, current, run, words};

const SCENE: &str = "
Buffers:
- {Name: data, Format: UInt32, FillSize: 12}
- {Name: Vertices, Format: Float32, Data: [-1, -1, 2, 1, -1, 2, 0, 1, 2]}
- {Name: Box, Format: Float32, Data: [-1, -1, 1, 1, 1, 2]}
AccelerationStructures:
  BLAS:
  - {Name: Triangle, Triangles: [{VertexBuffer: Vertices, VertexCount: 3}]}
  - {Name: Box, AABBs: [{AABBBuffer: Box, AABBCount: 1}]}
  TLAS:
  - Name: Scene
    Instances:
    - {BLAS: Triangle, InstanceID: 7, InstanceFlags: [ForceNonOpaque]}
    - {BLAS: Box, InstanceID: 8, InstanceContributionToHitGroupIndex: 1, Transform: [1,0,0,10, 0,1,0,0, 0,0,1,0]}
DescriptorSets:
- Resources:
  - {Name: data, Kind: RWByteAddressBuffer, VulkanBinding: {Binding: 0}}
  - {Name: Scene, Kind: AccelerationStructure, VulkanBinding: {Binding: 1}}";
const AIM: &str = "%scene: acceleration_structure = resource<@scene>
    %tens: i32 = mul %lane, 10:i32
    %x: f32 = unsigned_to_float %tens
    %origin: f32x3 = construct %x, 0.0:f32, 0.0:f32";
const RAY: &str = "%origin, 0.0:f32, <0.0:f32, 0.0:f32, 1.0:f32>:f32x3, 100.0:f32";

#[test]
fn a_query_commits_triangles_and_boxes() {
    let types = "i32 i32 f32x3 f32x3 f32 f32 i32 i32 i32 i32 i32 f32x3 f32x3 M M f32x2 bool bool"
        .split(' ');
    let read = |(name, ty): (&&str, &str)| {
        format!("%{name}: {} = ray_query_get<{name}, 1> %query\n", ty.replace('M', "[4 x f32x3]"))
    };
    let properties: String = RayProperty::NAMES.iter().zip(types).map(read).collect();
    let body = format!(
        "{AIM}
        %query: ray_query = ray_query_new
        ray_query_start %query, %scene, 0:i32, 255:i32, {RAY}
        loop<^0> {{
          %more: bool = ray_query_proceed %query
          if<^1> %more {{ exit<^1> }} {{ exit<^0> }}
          %kind: i32 = ray_query_get<Status> %query
          switch<^2> %kind case [0] {{ ray_query_commit_triangle %query\ncontinue<^0> }} {{ exit<^2> }}
          ray_query_commit_procedural %query, 1.5:f32
          continue<^0>
        }} {{ repeat<^0> }}
        %status: i32 = ray_query_get<Status, 1> %query
        %missed: bool = eq %status, 0:i32
        if<^3> %missed {{ store %own, 99:i32\nreturn }} {{ exit<^3> }}
        {properties}
        %place: f32x3 = extract<3> %ObjectToWorld
        %across: f32 = extract %place
        %whole: i32 = float_to_unsigned %across
        %sum: i32 = add %whole, %Status
        store %own, %sum"
    );
    let shader = compile(
        &compute("global @scene: acceleration_structure = resource {}", 3, 4, &body),
        &current(),
    );
    let description = format!("Shaders: [{{Stage: Compute, Entry: main}}]{SCENE}");
    assert_eq!(words(&run(&description, &[&shader]), "data"), [1, 12, 99]);
}

#[test]
fn a_library_holds_every_ray_stage() {
    let text = format!(
        r#"global @data: {BYTES} = resource {{}}
        global @scene: acceleration_structure = resource {{}}
        global @sent: i32 = variable RayPayload
        global @got: i32 = variable IncomingRayPayload
        global @attributes: f32x2 = variable HitAttribute
        global @argument: i32 = variable CallableData
        global @parameter: i32 = variable IncomingCallableData
        entry "launch" RayGeneration @launch [] {{}}
        entry "miss" Miss @miss [@got] {{}}
        entry "hit" ClosestHit @hit [@got, @attributes] {{}}
        entry "ignore" AnyHit @ignore [@got, @attributes] {{}}
        entry "intersect" Intersection @intersect [] {{}}
        entry "twofold" Callable @twofold [@parameter] {{}}
        function @launch() -> void {{
          %launch: i32x3 = builtin<LaunchId>
          %lane: i32 = extract %launch
          {AIM}
          trace_ray %scene, 0:i32, 255:i32, 0:i32, 0:i32, 0:i32, {RAY}, @sent
          %data: {BYTES} = resource<@data>
          %offset: i32 = mul %lane, 4:i32
          %own: *Storage = byte_address %data, %offset
          %result: i32 = load @sent
          store %own, %result
          return
        }}
        function @miss() -> void {{ store @got, 99:i32
          return }}
        function @hit() -> void {{
          %transform: [4 x f32x3] = builtin<ObjectToWorld>
          %id: i32 = builtin<InstanceId>
          store @argument, %id
          call_shader 0:i32, @argument
          %doubled: i32 = load @argument
          store @got, %doubled
          return
        }}
        function @ignore() -> void {{ ignore_hit }}
        function @intersect() -> void {{
          %farthest: f32 = builtin<RayCurrent>
          %taken: bool = report_hit 1.5:f32, 1:i32, @attributes
          return
        }}
        function @twofold() -> void {{
          %once: i32 = load @parameter
          %twice: i32 = add %once, %once
          store @parameter, %twice
          return
        }}"#
    );
    let description = "DispatchParameters: {DispatchGroupCount: [3, 1, 1]}
Shaders:
- {Stage: RayGeneration, Entry: launch}
- {Stage: Miss, Entry: miss}
- {Stage: ClosestHit, Entry: hit}
- {Stage: AnyHit, Entry: ignore}
- {Stage: Intersection, Entry: intersect}
- {Stage: Callable, Entry: twofold}
HitGroups:
- {Name: Boxes, Type: Procedural, ClosestHit: hit, Intersection: intersect}
- {Name: Triangles, ClosestHit: hit, AnyHit: ignore}
ShaderBindingTable:
  RayGen: {ShaderName: launch}
  Miss: [{ShaderName: miss}]
  HitGroup: [{ShaderName: Triangles}, {ShaderName: Boxes}]
  Callable: [{ShaderName: twofold}]";
    assert_eq!(
        words(&run(&format!("{description}{SCENE}"), &[&compile(&text, &current())]), "data"),
        [99, 16, 99]
    );
}
