//! What a Vulkan module asks of the device and shows to reflection, and the rules that it keeps.

use std::process::Command;

use rspirv::binary::Disassemble;

/// The listing of the valid module that a command makes, or else its errors.
fn outcome(command: &str, text: &str) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.hlsl"), text).unwrap();
    let mut lanec = Command::new(env!("CARGO_BIN_EXE_lanec"));
    let ended = lanec.args(command.split_whitespace()).current_dir(&folder).output().unwrap();
    if !ended.status.success() {
        assert_eq!(ended.status.code(), Some(1));
        return Err(String::from_utf8(ended.stderr).unwrap());
    }
    let module = std::fs::read(folder.path().join("a.spv")).unwrap();
    crate::validate(&module);
    Ok(rspirv::dr::load_bytes(module).unwrap().disassemble())
}

fn dxc(flags: &str, text: &str) -> Result<String, String> {
    outcome(&format!("dxc -spirv {flags} a.hlsl -Fo a.spv"), text)
}

#[test]
fn discard_asks_for_helper_lanes_where_dxc_does() {
    let text = "float4 main(float4 p : SV_Position) : SV_Target { clip(p.x - 3); return 1; }";
    let demotes = |listing: Result<String, _>| listing.unwrap().contains("DemoteToHelper");
    assert!(!demotes(dxc("-Tps_6_0", text)));
    assert!(demotes(dxc("-Tps_6_0 -fspv-target-env=vulkan1.3", text)));
    assert!(demotes(dxc("-Tps_6_0 -fspv-extension=SPV_EXT_demote_to_helper_invocation", text)));
    assert!(demotes(dxc("-Tps_6_6", &text.replace("return 1", "return IsHelperLane()"))));
    assert!(demotes(outcome("compile a.hlsl -t vulkan1.1 -o a.spv", text)));
}

#[test]
fn matrices_show_their_order() {
    let text = "cbuffer C { row_major float4x4 r; column_major float4x4 c; };
        float4 main(float4 p : P) : SV_Position { return mul(r, mul(c, p)); }";
    let listing = dxc("-Tvs_6_0", text).unwrap();
    assert!(listing.contains(" 0 ColMajor") && listing.contains(" 1 RowMajor"), "{listing}");
}

#[test]
fn a_byte_address_buffer_is_one_variable() {
    let text = "RWByteAddressBuffer b;
        [numthreads(1, 1, 1)] void main() { b.Store<half>(6, b.Load(8) + b.Load<half>(2)); }";
    let listing = dxc("-Tcs_6_2 -enable-16bit-types", text).unwrap();
    assert_eq!(listing.matches("Binding 0").count(), 1);
    assert!(!listing.contains("16BitAccess"));
}

#[test]
fn unused_push_constants_can_be_preserved() {
    let text =
        "struct P { uint a; }; [[vk::push_constant]] P p; [numthreads(1,1,1)] void main() {}";
    assert!(!dxc("-Tcs_6_0", text).unwrap().contains("PushConstant"));
    assert!(dxc("-Tcs_6_0 -fspv-preserve-interface", text).unwrap().contains("PushConstant"));
}

#[test]
fn arrays_leave_bindings_free_beside_a_struct_of_resources() {
    let text = "Texture2D all[10]; struct S { Texture2D one; }; S s;
        float4 main() : SV_Target { return all[1][0..xx] + s.one[0..xx]; }";
    assert!(dxc("-Tps_6_0", text).unwrap().contains("Binding 10"));
}

#[test]
fn a_block_with_no_numbers_takes_no_binding() {
    let text = "cbuffer Nothing {} cbuffer Resources : register(b0) { RWBuffer<half2> b; }
        [numthreads(1, 1, 1)] void main() { b[0] = 1; }";
    let listing = dxc("-Tcs_6_0", text).unwrap();
    assert!(listing.contains("Binding 0") && listing.contains("Rg16f"), "{listing}");
}

#[test]
fn helper_lanes_can_take_part_in_waves() {
    let text = "[WaveOpsIncludeHelperLanes] uint main() : SV_Target { return WaveActiveSum(1); }";
    assert!(
        dxc("-Tps_6_7 -fspv-target-env=vulkan1.1", text).unwrap().contains("RequireFullQuadsKHR")
    );
}

#[test]
fn a_pixel_shader_may_declare_the_point_size_but_not_read_it() {
    let text = r#"struct In { [[vk::location(0)]] float a : A; [[vk::builtin("PointSize")]] float size : S; };
        float4 main(In i) : SV_Target { return i.a; }"#;
    assert!(!dxc("-Tps_6_0 -fspv-preserve-interface", text).unwrap().contains("PointSize"));
    assert!(dxc("-Tps_6_0", &text.replace("i.a", "i.size")).unwrap_err().contains("PointSize"));
}

#[test]
fn broken_rules_are_errors_with_a_position() {
    let cases: String = (0..16_384).map(|case| format!("case {case}: ")).collect();
    let members: String = (0..16_384).map(|member| format!("float m{member}; ")).collect();
    let offset = |at| {
        format!("struct S {{ float a; [[vk::offset({at})]] float3 b; }}; ConstantBuffer<S> c;")
    };
    let built_in = |number, ty| format!("[[vk::ext_builtin_input({number})]] static const {ty} b;");
    for (globals, body, words) in [
        (offset(6), "return c.b.x;".into(), "allows is 16"),
        (offset(8), "return c.b.x;".into(), "allows is 16"),
        (built_in(24, "uint3"), "return b.x;".into(), "cannot read `NumWorkgroups`"),
        (
            "struct S { float a; }; [[vk::shader_record_ext]] ConstantBuffer<S> r;".into(),
            "return r.a;".into(),
            "cannot read a shader record",
        ),
        ("[[vk::ext_capability(6)]]".into(), "return 0;".into(), "`Kernel`"),
        ("[[vk::index(2)]]".into(), "return 0;".into(), "0 or 1"),
        (built_in(16, "float3"), "return b.x;".into(), "`float2`"),
        (format!("cbuffer C {{ {members} }}"), "return m1;".into(), "16383 members"),
        (String::new(), format!("switch (n) {{ {cases} discard; }} return 0;"), "16383 cases"),
    ] {
        let text = format!("{globals}\nfloat main(uint n : N) : SV_Target {{ {body} }}");
        let errors = dxc("-Tps_6_0", &text).expect_err(words);
        assert!(errors.contains(words) && errors.contains("a.hlsl:"), "{errors:.400}");
    }
}

#[test]
fn a_work_graph_is_valid_with_amds_extension() {
    let listing = valid("-Tlib_6_8", include_str!("dxil/shaders/graphs.hlsl"));
    for word in [
        "MaxNumWorkgroupsAMDX",
        "CoalescingAMDX",
        "PayloadDispatchIndirectAMDX",
        "OpEnqueueNodePayloadsAMDX",
    ] {
        assert!(listing.contains(word), "{word}");
    }
}

#[test]
fn cooperative_matrices_are_valid_for_each_kind_of_component() {
    let text = "#include <vk/khr/cooperative_matrix.h>
        using namespace vk::khr;
        static const vk::Scope wave = vk::ScopeSubgroup;
        static const vk::CooperativeMatrixLayout rows = vk::CooperativeMatrixLayoutRowMajorKHR;
        globallycoherent RWStructuredBuffer<T> data;
        groupshared T common[256];
        [numthreads(32, 1, 1)] void main() {
            typedef CooperativeMatrixAccumulator<T, wave, 16, 16> Sum;
            Sum sum = Sum::Splat(1);
            for (uint step = 0; step < data[0]; ++step) {
                sum = cooperativeMatrixMultiplyAdd(
                    CooperativeMatrixA<T, wave, 16, 8>::CoherentLoad<rows>(data, step, 16),
                    CooperativeMatrixB<T, wave, 8, 16>::Load<rows>(vk::GetGroupSharedAddress(common[step]), 16),
                    sum);
            }
            for (uint at = 0; at < Sum::GetLength(); ++at) sum.Set(sum.Get(at) * 2, at);
            sum = (sum + sum.negate() * sum / sum - sum) * T(3);
            sum.Store<rows>(vk::GetGroupSharedAddress(common[0]), 16);
            sum.cast<double>().cast<T>().Store<vk::MemoryAccessNontemporalMask, rows>(data, 0, 16);
        }";
    for (component, division) in [("float", "OpFDiv"), ("int", "OpSDiv"), ("uint", "OpUDiv")] {
        let listing = valid(&format!("-Tcs_6_8 -DT={component}"), text);
        assert!(
            listing.contains(division) && listing.contains("OpMemoryModel Logical Vulkan"),
            "{listing}"
        );
    }
}

#[test]
fn nvidias_extensions_serve_where_dxc_chooses_them() {
    let meshes = r#"struct Payload { float scale; float4 colours[2]; }; groupshared Payload payload;
        struct Vertex { float4 place : SV_Position; };
        [numthreads(1, 1, 1)] void amplify() { payload.scale = 2; DispatchMesh(3, 1, 1, payload); }
        [numthreads(1, 1, 1)] [outputtopology("line")]
        void main(in payload Payload given, out vertices Vertex ends[2], out indices uint2 lines[3]) {
            SetMeshOutputCounts(2, 1); ends[1].place = given.colours[1]; lines[0] = uint2(0, 1);
        }"#;
    let listing = dxc("-Tms_6_5", meshes).unwrap();
    assert!(listing.contains("PrimitiveIndicesNV") && listing.contains("Offset 16"), "{listing}");
    assert!(dxc("-Tas_6_5 -Eamplify", meshes).unwrap().contains("TaskCountNV"));
    assert!(
        dxc("-Tas_6_5 -Eamplify", &meshes.replace("3, 1, 1", "3, 2, 1"))
            .unwrap_err()
            .contains("one row")
    );
    let rays = r#"struct Payload { float a; }; RaytracingAccelerationStructure scene;
        [shader("miss")] void miss(inout Payload payload) { TraceRay(scene, 0, 1, 0, 1, 0, (RayDesc)1, payload); }"#;
    assert!(
        dxc("-Tlib_6_3 -fspv-extension=SPV_NV_ray_tracing", rays).unwrap().contains("OpTraceNV")
    );
}

#[test]
fn early_and_late_tests_are_execution_modes() {
    let text = "[[vk::early_and_late_tests, vk::stencil_ref_less_equal_back]] uint main() : SV_StencilRef { return 1; }";
    let listing = valid("-Tps_6_0", text);
    assert!(
        listing.contains("EarlyAndLateFragmentTestsAMD")
            && listing.contains("StencilRefLessBackAMD")
    );
}

#[test]
fn noinline_and_exported_functions_stay_functions() {
    let text = "[noinline] float half_of(float a) { return a / 2; } export float quarter(float a) { return half_of(half_of(a)); }";
    let lanec = lanec::Compiler::new()
        .compile(&lanec::Source::new("a.hlsl", text), &crate::options("-T lib_6_3"));
    let listing = rspirv::dr::load_bytes(lanec.unwrap().bytes()).unwrap().disassemble();
    assert_eq!(listing.matches("OpFunctionCall").count(), 2);
    assert!(listing.contains(r#"LinkageAttributes "quarter" Export"#), "{listing}");
}

/// The listing of a valid module for Vulkan 1.3, from the validator's own disassembler.
fn valid(flags: &str, text: &str) -> String {
    let output =
        lanec::Compiler::new().compile(&lanec::Source::new("a.hlsl", text), &crate::options(flags));
    let module = output.unwrap_or_else(|error| panic!("{error}")).into_bytes();
    crate::validate(&module);
    String::from_utf8(crate::dxil::tool("spirv-dis IN", &module, flags)).unwrap()
}
