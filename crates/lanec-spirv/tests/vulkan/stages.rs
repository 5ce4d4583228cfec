//! The graphics stages. Each pipeline draws to a target that is one pixel wide and two high.

use lanec_spirv::vulkan::{Environment, Options, Slot, assign_slots};

use crate::{Compiled, compile, current, floats, module, on, refusal, run};

const UPPER_HALF: [f32; 8] = [1.0, 0.5, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0];
const CORNERS: &str = "global @corners: [3 x f32x4] = constant Private = [[3225419776, 0, 0, 1065353216], \
    [1077936128, 0, 0, 1065353216], [0, 1077936128, 0, 1065353216]]";
const POSITION: &str = r#"semantic="SV_Position", system_value=Position, kind=Float"#;
const COLOR: &str =
    r#"global @color: f32x4 = varying {is_output=true, semantic="SV_Target", system_value=Target}"#;

fn pixel(items: &str, inputs: &str, body: &str) -> String {
    format!(
        "{COLOR}\n{items}\nentry \"main\" Pixel @main [@color{inputs}] {{}}
        function @main() -> void {{\nstore @color, <1.0:f32, 0.5:f32, 0.0:f32, 1.0:f32>:f32x4\n{body}\nreturn\n}}"
    )
}

/// Its triangle covers the upper pixel.
fn vertex(items: &str, outputs: &str, body: &str) -> String {
    format!(
        r#"{CORNERS}
        global @id: i32 = varying {{semantic="SV_VertexID", system_value=VertexId}}
        global @position: f32x4 = varying {{is_output=true, {POSITION}}}
        {items}
        entry "main" Vertex @main [@id, @position{outputs}] {{}}
        function @main() -> void {{
          %id: i32 = load @id
          %corner: *Private = element<[3 x f32x4]> @corners, %id
          %position: f32x4 = load %corner
          store @position, %position
          {body}
          return
        }}"#
    )
}

fn draw(stages: &[(&str, &Compiled)], bindings: &str) -> Vec<f32> {
    let entries: String =
        stages.iter().map(|(stage, _)| format!("- {{Stage: {stage}, Entry: main}}\n")).collect();
    let target = "{Name: Target, Format: Float32, Channels: 4, FillSize: 32, OutputProps: {Width: 1, Height: 2}}";
    let work =
        if stages[0].0 == "Vertex" { "VertexCount: 3" } else { "DispatchGroupCount: [1, 1, 1]" };
    let description = format!(
        "Shaders:\n{entries}Buffers: [{target}]\nDispatchParameters: {{{work}}}\nBindings: {{RenderTarget: Target{bindings}}}"
    );
    floats(&run(&description, &stages.iter().map(|stage| stage.1).collect::<Vec<_>>()), "Target")
}

#[test]
fn the_picture_is_turned_over_on_request() {
    let pixel = compile(&pixel("", "", ""), &Options::default());
    for invert_y in [false, true] {
        let vertex = compile(
            &vertex("", "", ""),
            &Options { invert_y, nonzero_base_vertex: true, ..Options::default() },
        );
        let mut expected = UPPER_HALF;
        expected.rotate_left(if invert_y { 4 } else { 0 });
        assert_eq!(draw(&[("Vertex", &vertex), ("Pixel", &pixel)], ""), expected);
    }
}

#[test]
fn clip_distances_and_integers_reach_the_pixel_shader() {
    let items = |side: &str| {
        format!(
            r#"global @late: f32 = varying {{{side} semantic="SV_ClipDistance", semantic_index=1, system_value=ClipDistance}}
            global @early: f32x2 = varying {{{side} semantic="SV_ClipDistance", system_value=ClipDistance}}
            global @number: i32 = varying {{{side} semantic="N", kind=Signed}}"#
        )
    };
    let stores =
        "store @late, 3.0:f32\nstore @early, <1.0:f32, 2.0:f32>:f32x2\nstore @number, -4:i32";
    let vertex =
        compile(&vertex(&items("is_output=true,"), ", @late, @early, @number", stores), &current());
    let inputs = items("") + &format!("\nglobal @at: f32x2 = varying {{{POSITION}}}");
    let body = "%late: f32 = load @late\n%early: f32x2 = load @early\n%second: f32 = extract<1> %early
        %number: i32 = load @number\n%real: f32 = signed_to_float %number\n%at: f32x2 = load @at\n%y: f32 = extract<1> %at
        %all: f32x4 = construct %late, %second, %real, %y\nstore @color, %all";
    let pixel = compile(&pixel(&inputs, ", @late, @early, @number, @at", body), &current());
    pixel.has(&["Flat", "\"in.var.N\""]);
    assert_eq!(draw(&[("Vertex", &vertex), ("Pixel", &pixel)], "")[..4], [3.0, 2.0, -4.0, 0.5]);
}

#[test]
fn discarding_demotes_unless_that_is_not_allowed() {
    let vertex = compile(&vertex("", "", ""), &current());
    for (extensions, instruction) in
        [(vec![], "OpDemoteToHelperInvocation"), (vec!["KHR".into()], "OpKill")]
    {
        let options = Options { extensions, ..on(Environment::Vulkan1_1) };
        let pixel = compile(&pixel("", "", "discard\n%helper: bool = is_helper_lane"), &options);
        assert_eq!(
            draw(&[("Vertex", &vertex), ("Pixel", pixel.has(&[instruction]))], ""),
            [0.0; 8]
        );
    }
}

#[test]
fn patches_pass_through_tessellation_and_geometry() {
    let factors = |side: &str| {
        format!(
            r#"global @edges: [3 x f32] = varying {{{side} semantic="SV_TessFactor", system_value=TessFactor, rate=PerPatch}}
            global @inside: f32 = varying {{{side} semantic="SV_InsideTessFactor", system_value=InsideTessFactor, rate=PerPatch}}
            global @scale: f32 = varying {{{side} semantic="SCALE", rate=PerPatch}}
            global @in: [3 x f32x4] = varying {{{POSITION}, rate=PerVertex}}"#
        )
    };
    let hull = format!(
        r#"{}
        global @out: [3 x f32x4] = varying {{is_output=true, {POSITION}, rate=PerVertex}}
        entry "main" Hull @main [@in, @out, @edges, @inside, @scale] {{output_vertices=3, domain=Triangle,
          partitioning=Integer, output_primitive=Triangle, patch_function=@patch}}
        function @main() -> void {{
          %point: i32 = builtin<ControlPoint>
          %from: *Input = element<[3 x f32x4]> @in, %point
          %to: *Output = element<[3 x f32x4]> @out, %point
          %position: f32x4 = load %from
          store %to, %position
          return
        }}
        function @patch() -> void {{
          store @edges, <1.0:f32, 1.0:f32, 1.0:f32>:[3 x f32]
          store @inside, 1.0:f32
          store @scale, -1.0:f32
          return
        }}"#,
        factors("is_output=true,")
    );
    let domain = format!(
        r#"{}
        global @at: f32x3 = varying {{semantic="SV_DomainLocation", system_value=DomainLocation}}
        global @out: f32x4 = varying {{is_output=true, {POSITION}}}
        entry "main" Domain @main [@in, @out, @edges, @inside, @scale, @at] {{domain=Triangle}}
        function @main() -> void {{
          %at: f32x3 = load @at
          %which: f32 = dot %at, <0.0:f32, 1.0:f32, 2.0:f32>:f32x3
          %index: i32 = float_to_unsigned %which
          %from: *Input = element<[3 x f32x4]> @in, %index
          %position: f32x4 = load %from
          %scale: f32 = load @scale
          %scales: f32x4 = construct 1.0:f32, %scale, 1.0:f32, 1.0:f32
          %turned: f32x4 = fmul %position, %scales
          store @out, %turned
          return
        }}"#,
        factors("")
    );
    let emit = |index| {
        format!(
            "%p{index}: *Input = element<[3 x f32x4]> @in, {index}:i32\n%v{index}: f32x4 = load %p{index}\nstore @out, %v{index}\nemit_vertex\n"
        )
    };
    let geometry = format!(
        "global @in: [3 x f32x4] = varying {{{POSITION}, rate=PerVertex}}
        global @out: f32x4 = varying {{is_output=true, {POSITION}}}
        entry \"main\" Geometry @main [@in, @out] {{input_primitive=Triangle, output_primitive=Triangle, output_vertices=3}}
        function @main() -> void {{\n{}end_primitive\nreturn\n}}",
        [0, 1, 2].map(emit).concat()
    );
    let [vertex, hull, domain, pixel] = [vertex("", "", ""), hull, domain, pixel("", "", "")]
        .map(|text| compile(&text, &current()));
    let turning = compile(&geometry, &Options { invert_y: true, ..current() });
    let stages = [
        ("Vertex", &vertex),
        ("Hull", &hull),
        ("Domain", &domain),
        ("Geometry", &turning),
        ("Pixel", &pixel),
    ];
    assert_eq!(draw(&stages, ", Topology: PatchList, PatchControlPoints: 3"), UPPER_HALF);

    let streams = geometry
        .replace("is_output=true,", "is_output=true, stream=1,")
        .replace("emit_vertex", "emit_vertex<1>");
    compile(&streams, &current()).has(&["OpEmitStreamVertex", "OpEndStreamPrimitive", "Stream 1"]);
}

#[test]
fn an_amplification_shader_hands_its_payload_to_a_mesh_shader() {
    let amplification = "global @payload: i32x3 = variable TaskPayload
        entry \"main\" Amplification @main [] {group_size=[1, 1, 1]}
        function @main() -> void {
          store @payload, <0:i32, 1:i32, 2:i32>:i32x3
          dispatch_mesh 1:i32, 1:i32, 1:i32, @payload
          return
        }";
    let mesh = format!(
        r#"{CORNERS}
        global @payload: i32x3 = variable TaskPayload
        global @out: [3 x f32x4] = varying {{is_output=true, {POSITION}, rate=PerVertex}}
        global @indices: [1 x i32x3] = varying {{is_output=true, system_value=PrimitiveIndices, rate=PerPrimitive}}
        global @cull: [1 x i32] = varying {{is_output=true, system_value=CullPrimitive, rate=PerPrimitive}}
        global @layer: [1 x i32] = varying {{is_output=true, system_value=RenderTargetArrayIndex, rate=PerPrimitive}}
        entry "main" Mesh @main [@payload, @out, @indices, @cull, @layer] {{group_size=[1, 1, 1], output_vertices=3,
          output_primitives=1, output_primitive=Triangle}}
        function @main() -> void {{
          set_mesh_counts 3:i32, 1:i32
          %corners: [3 x f32x4] = load @corners
          store @out, %corners
          %indices: i32x3 = load @payload
          %first: *Output = element<[1 x i32x3]> @indices, 0:i32
          store %first, %indices
          %cull: *Output = element<[1 x i32]> @cull, 0:i32
          store %cull, 0:i32
          store @layer, <0:i32>:[1 x i32]
          return
        }}"#
    );
    let [first, second, pixel] =
        [amplification, &mesh, &pixel("", "", "")].map(|text| compile(text, &current()));
    assert_eq!(
        draw(&[("Amplification", &first), ("Mesh", &second), ("Pixel", &pixel)], ""),
        UPPER_HALF
    );
    assert!(refusal(&mesh, &on(Environment::Vulkan1_1)).contains("need SPIR-V 1.4"));
}

#[test]
fn every_system_value_of_a_pixel_shader_is_valid() {
    let inputs = "IsFrontFace:i32 SampleIndex:i32 Coverage:i32 PrimitiveId:i32 RenderTargetArrayIndex:i32 ViewId:i32 \
        ViewportArrayIndex:i32 Barycentrics:f32x3 ShadingRate:i32 HelperInvocation:i32 DeviceIndex:i32 CullDistance:f32x2 \
        Position:f16x4 InnerCoverage:i32";
    let (mut items, mut names, mut body) = (String::new(), String::new(), String::new());
    for (name, ty) in inputs.split(' ').filter_map(|each| each.split_once(':')) {
        items += &format!("global @{name}: {ty} = varying {{system_value={name}}}\n");
        body += &format!("%{name}: {ty} = load @{name}\n");
        names += &format!(", @{name}");
    }
    items += r#"global @depth: f32 = varying {is_output=true, system_value=DepthLessEqual}
        global @stencil: i32 = varying {is_output=true, system_value=StencilRef}
        global @mask: i32 = varying {is_output=true, system_value=Coverage}
        global @corners: [3 x f32x2] = varying {semantic="A", rate=PerVertex, interpolation=Flat}
        global @uv: f32x2 = varying {semantic="B", interpolation=Linear, sampling=Centroid}"#;
    body += "store @depth, 0.5:f32\nstore @mask, 1:i32\n%all: [3 x f32x2] = load @corners
        %a: f32x2 = interpolate_at_centroid @uv\n%b: f32x2 = interpolate_at_sample @uv, 1:i32
        %c: f32x2 = interpolate_at_offset @uv, <1:i32, -1:i32>:i32x2\n%clock: i64 = read_clock 1:i32\ndebug_print %a
        fence 2:i32, 3:i32, 2:i32";
    let text = pixel(
        &(items + "\nstring \"%v2f\""),
        &(names + ", @depth, @stencil, @mask, @corners, @uv"),
        &body,
    );
    for environment in [Environment::Vulkan1_0, Environment::Vulkan1_3] {
        let options = Options {
            direct3d_position_w: true,
            reflect: true,
            maximal_reconvergence: true,
            ..on(environment)
        };
        compile(&text, &options).has(&[
            "DepthLess",
            "PerVertex",
            "NoPerspective",
            "Centroid",
            "OpFDiv",
            "UserSemantic \"B\"",
        ]);
    }
}

#[test]
fn locations_follow_declarations_or_the_alphabet() {
    let items = r#"global @wide: f64x3 = varying {semantic="Z"}
        global @matrix: [3 x f32x2 matrix Row] = varying {semantic="M"}
        global @last: f32 = varying {semantic="A"}"#;
    let text = vertex(items, ", @wide, @matrix, @last", "");
    let locations = |options: &Options| {
        let module = module(&text);
        assign_slots(&module, &module.entry_points[0], options).unwrap()[2..]
            .iter()
            .map(|each| each.1)
            .collect::<Vec<_>>()
    };
    assert_eq!(locations(&current()), [0, 2, 5].map(Slot::Location));
    assert_eq!(
        locations(&Options { alphabetical_locations: true, ..current() }),
        [4, 1, 0].map(Slot::Location)
    );
    compile(&text, &current()).lacks(&["Location"]);
    compile(&text, &Options { preserve_interface: true, ..current() })
        .has(&["Location 5", "OpTypeMatrix"]);
    assert!(
        refusal(&text.replace(r#""A"}"#, r#""A", location=1}"#), &current())
            .contains("has no `vk::location`")
    );
    assert!(
        refusal(&text.replace("{semantic=", "{location=1, semantic="), &current())
            .contains("overlaps")
    );
}

#[test]
fn a_stage_is_told_what_it_cannot_do() {
    let errors = refusal(
        &vertex("", "", "discard\n%d: f32 = derivative<X> 1.0:f32\n%g: i32x3 = builtin<GroupId>"),
        &current(),
    );
    assert!(
        errors.contains("Vertex stage cannot discard")
            && errors.contains("derivatives")
            && errors.contains("GroupId")
    );
}

#[test]
fn the_entry_point_can_be_renamed() {
    let options = Options { entry_point_name: Some("start".into()), ..current() };
    compile(&vertex("", "", ""), &options).has(&["\"start\""]);
}
