//! What Direct3D would refuse is an error at its place, which `¦` marks.

use super::{options, try_compile};

pub(super) fn check(flags: &str, text: &str, wanted: &str) {
    let error = try_compile(&text.replace('¦', ""), &options(flags)).expect_err(text).to_string();
    let place = format!("test.hlsl:1:{}", text.find('¦').unwrap() + 1);
    assert!(
        error.contains(wanted) && error.contains(&place),
        "wanted `{wanted}` at {place}, got {error}"
    );
}

#[test]
fn a_feature_above_the_model_names_the_model_it_needs() {
    for (model, globals, statement) in [
        (5, "", "bytes.Store4(0, ¦WaveMatch(index));"),
        (4, "", "bytes.Store(0, ¦dot4add_u8packed(index, 2, 3));"),
        (6, "", "bytes.Store(0, ¦ddx(index));"),
        (6, "groupshared uint64_t total;", "¦InterlockedAdd(total, 1);"),
        (7, "Texture2D<uint> picture;", "bytes.Store(0, ¦picture.Load(0, index));"),
    ] {
        let text = format!(
            "RWByteAddressBuffer bytes; {globals} [numthreads(4, 1, 1)] \
             void main(uint index : SV_GroupIndex) {{ {statement} }}"
        );
        check(&format!("-T cs_6_{}", model - 1), &text, &format!("needs Shader Model 6.{model}"));
        super::compile(&text.replace('¦', ""), &format!("-T cs_6_{model}"));
    }
}

#[test]
fn signatures_keep_to_direct3d() {
    for (text, wanted) in [
        ("void main(out float3 ¦at : SV_Position) { at = 0; }", "must be a `float4`"),
        ("void main(out double ¦wide : WIDE) { wide = 0; }", "64 bits"),
        ("void main(bool ¦front : SV_IsFrontFace) {}", "is not an input of this stage"),
        ("void main(float4 many[32] : A, float ¦more : B) {}", "no room for `B`"),
        ("void main(float pair[2] : A, float ¦again : A1) {}", "`A1` is used twice"),
    ] {
        check("-T vs_6_0", text, wanted);
    }
}

#[test]
fn resources_and_groups_keep_to_direct3d() {
    for (text, wanted) in [
        (
            "RWBuffer<int> a[2] : register(u0), ¦b : register(u1); MAIN { a[0][0] = b[0]; }",
            "both take register u1",
        ),
        ("RWBuffer<int> a[], ¦b; MAIN { a[0][0] = b[0]; }", "no register left"),
        ("RWBuffer<int> ¦a : register(u4294967295); MAIN { a[0] = 1; }", "past the last register"),
        (
            "RWBuffer<int> ¦a[4] : register(u4294967294); MAIN { a[3][0] = 1; }",
            "past the last register",
        ),
        (
            "struct E {}; RWStructuredBuffer<E> ¦a; MAIN { a.IncrementCounter(); }",
            "a multiple of 4 bytes",
        ),
        (
            "globallycoherent AppendStructuredBuffer<int> ¦a; MAIN { a.Append(1); }",
            "cannot have a counter",
        ),
        ("RWBuffer<int> a; MAIN { ¦for (;;) a[0] += 1; }", "never ends"),
        (
            "RWStructuredBuffer<int> a; MAIN { a.IncrementCounter(); ¦a.DecrementCounter(); }",
            "not both",
        ),
        (
            "groupshared int a[9000]; [numthreads(1, 1, 1)] void ¦main() { InterlockedOr(a[1], 1); }",
            "36000 groupshared",
        ),
    ] {
        check("-T cs_6_0", &text.replace("MAIN", "[numthreads(1, 1, 1)] void main()"), wanted);
    }
}

#[test]
fn a_wrong_subobject_is_explained() {
    for (text, wanted) in [
        (r#"TriangleHitGroup ¦a = { "shade" };"#, "holds 2 strings"),
        ("StateObjectConfig ¦a = { 8 };", "unknown flag"),
        ("uint depth; RaytracingPipelineConfig ¦a = { depth };", "are constants"),
        ("StateObjectConfig a = { 0 }; StateObjectConfig ¦a = { 1 };", "declared twice"),
    ] {
        check(
            "-T lib_6_5",
            &format!(r#"{text} [shader("raygeneration")] void main() {{}}"#),
            wanted,
        );
    }
}

#[test]
fn a_wrong_root_signature_is_explained() {
    for (root, wanted) in [
        ("", "does not bind `picture`"),
        ("SRV(t0)", "needs a descriptor table for `picture`"),
        ("DescriptorTable(SRV(t0), visibility = SHADER_VISIBILITY_VERTEX)", "does not bind"),
        ("RootFlags(DENY_PIXEL_SHADER_ROOT_ACCESS), DescriptorTable(SRV(t0))", "denies this stage"),
        ("SRV(t1), DescriptorTable(SRV(t0, numDescriptors = 2))", "`t1` of space 0 is bound twice"),
        ("SRV(u0)", "needs a register such as `t0`"),
        ("SRV(t0, colour = 1)", "does not take `colour`"),
        ("SRV(t0", "parentheses do not match"),
        ("CBV(b0, flags = DATA_STATIC | DATA_VOLATILE)", "cannot have these `flags`"),
        ("DescriptorTable(SRV(t0), Sampler(s0))", "cannot mix samplers"),
        ("DescriptorTable(SRV(t0, numDescriptors = unbounded), UAV(u0))", "needs an `offset`"),
    ] {
        let text = format!(
            "Texture2D picture; [¦RootSignature(\"{root}\")] float4 main() : SV_Target {{ return picture.Load(0); }}"
        );
        check("-T ps_6_0", &text, wanted);
    }
}

#[test]
fn a_geometry_shader_makes_at_most_1024_scalars() {
    let text = "struct V { float4 p : SV_Position; }; \
        [maxvertexcount(257)] void ¦main(point V v[1], inout PointStream<V> s) { s.Append(v[0]); }";
    check("-T gs_6_0", text, "has 1028 scalars");
    super::compile(&text.replace("257", "256").replace('¦', ""), "-T gs_6_0");
}
