//! What a ray-tracing library tells the runtime, as DXC's disassembler reads it from both compilers' containers.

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
