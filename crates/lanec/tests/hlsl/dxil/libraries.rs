//! What a ray-tracing library tells the runtime, as DXC's disassembler reads it from both compilers' containers.

use std::collections::BTreeSet;

use super::{compile, dxc, tool};

fn listings(text: &str, flags: &str) -> [String; 2] {
    [compile(text, flags), dxc(text, flags)]
        .map(|it| String::from_utf8(tool("dxc19 --disasm IN", &it, flags)).unwrap())
}

#[test]
fn subobjects_equal_dxcs() {
    let text = r#"struct Payload { float4 colour; };
        static const uint DEPTH = 2;
        GlobalRootSignature Root = { "CBV(b0)" };
        StateObjectConfig Open = { STATE_OBJECT_FLAGS_ALLOW_EXTERNAL_DEPENDENCIES_ON_LOCAL_DEFINITIONS | 1 };
        SubobjectToExportsAssociation Some = { "Root", "miss;shade" };
        SubobjectToExportsAssociation All = { "Root", "" };
        RaytracingShaderConfig Sizes = { sizeof(Payload), 2 * 4 };
        RaytracingPipelineConfig Shallow = { DEPTH };
        RaytracingPipelineConfig1 Deep = { DEPTH + 1, RAYTRACING_PIPELINE_FLAG_SKIP_TRIANGLES };
        TriangleHitGroup Mesh = { "", "shade" };
        ProceduralPrimitiveHitGroup Ball = { "consider", "shade", "intersect" };
        [shader("miss")] void miss(inout Payload payload) { payload.colour = 0; }"#;
    let [ours, theirs] = listings(text, "-T lib_6_5").map(|listing| {
        listing
            .lines()
            .filter(|line| line.starts_with(';') && line.contains(" = {"))
            .map(String::from)
            .collect::<Vec<_>>()
    });
    assert_eq!((ours.len(), &ours), (9, &theirs));
}

#[test]
fn qualifiers_are_mangled_as_dxc_mangles_them() {
    let text = r#"namespace N { struct S { float x; }; } using N::S;
        typedef const S Fixed; typedef float Pair[2];
        export void structs(inout S a, S b, out S c, const S d, Fixed e, uniform S f) { c = b; }
        export void arrays(const float a[2], Pair b, inout Pair c, const Pair d, inout S e[2][3]) {}
        export void vectors(const float2 a, float2 b, inout float2 c, out float2 d) { d = a; }
        export void matrices(row_major float2x2 a, float2x2 b, const float2x2 c) {}
        export void truths(const bool a, bool b, const bool c, bool d, inout bool e) {}
        export const S record(const int64_t a, int64_t b) { return (S)0; }
        export Pair array(Pair a) { return a; }
        export const float scalar(const float a) { return a; }"#;
    let [ours, theirs] = listings(text, "-T lib_6_6").map(|listing| {
        let definitions = listing.lines().filter(|line| line.starts_with("define"));
        definitions.map(|line| line.split('"').nth(1).unwrap().to_owned()).collect::<BTreeSet<_>>()
    });
    assert_eq!((ours.len(), &ours), (8, &theirs));
}

#[test]
fn a_type_that_is_only_passed_sets_no_flag() {
    for ty in ["double", "int64_t", "min16float"] {
        let text = format!(
            "void take({ty} a); {ty} give();
            export void ignore({ty} a) {{}}
            export void pass_on() {{ take(give()); }}"
        );
        let [ours, theirs] = listings(&text, "-T lib_6_6")
            .map(|listing| listing.contains("shader requires additional functionality"));
        assert_eq!([ours, theirs], [false; 2], "{ty}");
    }
}

#[test]
fn payload_qualifiers_equal_dxcs() {
    let text = r#"struct [raypayload] Inner { float weight : read(caller, miss) : write(caller, miss); };
        struct [raypayload] Payload { Inner inner; uint id : read(caller) : write(miss, closesthit, anyhit); };
        [shader("miss")] void miss(inout Payload payload) { payload.id = 1; payload.inner.weight *= 2; }"#;
    for flags in ["-T lib_6_7", "-T lib_6_6 -enable-payload-qualifiers"] {
        for listing in listings(text, flags) {
            let masks = [
                "!dx.dxrPayloadAnnotations",
                "!{i32 0, i32 771}",
                "!{i32 0, i32 8737}",
                "!{i32 0, i32 0}",
            ];
            assert!(masks.iter().all(|mask| listing.contains(mask)), "{listing}");
        }
    }
    assert!(
        listings(text, "-T lib_6_6")
            .iter()
            .all(|listing| !listing.contains("dxrPayloadAnnotations"))
    );
}

#[test]
fn a_matrix_in_a_payload_lies_in_its_declared_order() {
    let text = r#"struct Payload { int2x3 by_column; row_major int2x3 by_row; min16float small; };
        [shader("miss")] void miss(inout Payload payload) {
            payload.by_column = payload.by_row = int2x3(1, 2, 3, 4, 5, 6);
            payload.small = 1;
        }"#;
    let [ours, theirs] = listings(text, "-T lib_6_5");
    for order in
        ["<i32 1, i32 4, i32 2, i32 5, i32 3, i32 6>", "<i32 1, i32 2, i32 3, i32 4, i32 5, i32 6>"]
    {
        assert!(theirs.contains(order), "{theirs}");
    }
    // The indices of each store's address sort as the memory lies.
    let stores =
        ours.lines().filter_map(|line| line.strip_prefix("  store i32 ")?.split_once(", i32* "));
    let indices = |rest: &str| {
        let definition = format!("  {} = getelementptr", rest.split(',').next().unwrap());
        ours.lines()
            .find(|line| line.starts_with(&definition))
            .unwrap()
            .split_once("i32 0, ")
            .unwrap()
            .1
    };
    let mut stores: Vec<_> = stores.map(|(value, rest)| (indices(rest), value)).collect();
    stores.sort_unstable();
    assert_eq!(stores.iter().map(|store| store.1).collect::<String>(), "142536123456");
    assert!(
        [ours, theirs]
            .iter()
            .all(|listing| listing.contains("store half") && listing.contains("i32 6, i32 52"))
    );
}

#[test]
fn a_multisampled_texture_keeps_its_sample_count() {
    let text = "Texture2DMS<float4, 8> picture; float4 main() : SV_Target { return picture.Load(int2(0, 0), 0); }";
    for listing in listings(text, "-T ps_6_6") {
        assert!(
            listing.contains("2dMS8") && listing.contains("{ i32 3, i32 525321 }"),
            "{listing}"
        );
    }
}

/// The text of the metadata node that a line of a listing names, with all that it refers to.
fn expanded(listing: &str, text: &str) -> String {
    let reference = regex_lite::Regex::new(r"!\d+").unwrap();
    let expand = |found: &regex_lite::Captures| {
        let definition =
            listing.lines().find_map(|line| line.strip_prefix(&format!("{} = ", &found[0])));
        expanded(listing, definition.unwrap())
    };
    reference.replace_all(text, expand).into_owned()
}

#[test]
fn the_metadata_of_nodes_and_hits_equals_dxcs() {
    for (text, flags) in [
        (include_str!("shaders/graphs.hlsl"), "-T lib_6_8"),
        (include_str!("shaders/hits.hlsl"), "-T lib_6_9"),
    ] {
        let [ours, theirs] = listings(text, flags).map(|listing| {
            let entries = listing.lines().filter(|line| {
                line.contains(" = !{void ()* @") && line.contains(", null, null, !")
            });
            let mut entries: Vec<String> =
                entries.map(|line| expanded(&listing, line.split_once(" = ").unwrap().1)).collect();
            // DXC repeats the default binding space in each entry point.
            entries
                .iter_mut()
                .for_each(|entry| *entry = entry.replace(", i32 5, !{i32 0}}}", "}}"));
            entries.sort();
            entries
        });
        assert!(!ours.is_empty());
        assert_eq!(ours, theirs);
    }
}

#[test]
fn the_runtime_data_of_nodes_and_hits_equals_dxcs() {
    for (text, flags) in [
        (include_str!("shaders/graphs.hlsl"), "-T lib_6_8"),
        (include_str!("shaders/hits.hlsl"), "-T lib_6_9"),
    ] {
        let [ours, theirs] = [compile(text, flags), dxc(text, flags)];
        assert_eq!(super::parts(&ours)["RDAT"].len(), super::parts(&theirs)["RDAT"].len());
        // The validator makes the part anew from the code and compares them, so theirs must serve our code.
        let (ours, theirs) =
            (lanec_dxil::Container::parse(&ours), super::parts(&theirs)["RDAT"].to_vec());
        let mut crossed = ours.unwrap();
        crossed.remove(lanec_dxil::Container::RUNTIME_DATA);
        crossed.insert(lanec_dxil::Container::RUNTIME_DATA, theirs);
        super::validate(&crossed.to_bytes(), flags);
    }
}

#[test]
fn binding_tables_and_registers_of_profiles_bind_as_dxcs_do() {
    let text = r#"#define TABLE "Space, ResourceName, Binding;" "0x2, a, t7; 3, b, t8; 4, a, u1"
        Buffer<float> a, b : register(t1), c;
        Buffer<float> d : register(ps, t14) : register(vs, t13), e : register(vs_5_0, t20);
        float main() : SV_Target { return a[0] + b[0] + c[0] + d[0] + e[0]; }"#;
    let [ours, theirs] = listings(text, "-T ps_6_0 -binding-table-define TABLE").map(|listing| {
        let rows =
            listing.lines().filter(|line| line.starts_with(';') && line.contains(" texture "));
        rows.map(String::from).collect::<Vec<_>>()
    });
    assert!(ours[0].contains("t7,space2"), "{ours:?}");
    assert_eq!(ours, theirs);
}
