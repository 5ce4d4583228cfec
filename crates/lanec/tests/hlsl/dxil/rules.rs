//! The validator's rules. What DXC 1.9 refuses is an error at the place that `¦` marks, and what it
//! takes gives a container that its validator takes.

use lanec::{Compiler, Severity, Source};

use super::{compile, errors, listing, options, parts, tool, word};

/// The start of each source. It has one line, so that a mark gives the column.
const PRELUDE: &str = "RWStructuredBuffer<float> o; Texture2D t; SamplerState s; \
    SamplerComparisonState c; struct V { float4 p : SV_Position; }; ";

fn source(text: &str) -> String {
    let words = [
        ("CS", "[numthreads(8, 1, 1)] void main(uint i : SV_GroupIndex)"),
        ("PS", "float4 main(float4 p : SV_Position, float2 uv : UV) : SV_Target"),
        ("MS", r#"[numthreads(32, 1, 1)] [outputtopology("triangle")]"#),
        ("HS", r#"[partitioning("integer")] [outputcontrolpoints(3)] [patchconstantfunc("f")]"#),
    ];
    let expand = |text: String, (word, meaning)| text.replace(&format!("${word}"), meaning);
    words.into_iter().fold(PRELUDE.to_owned() + text, expand)
}

/// Runs DXC once for all the jobs, each with its own input. Gives its answer to each.
fn ask_dxc(jobs: &[(String, Vec<u8>)]) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let lines = jobs.iter().enumerate().map(|(number, (flags, input))| {
        let path = folder.path().join(number.to_string());
        std::fs::write(&path, input).unwrap();
        format!("{}\t{}\n", flags.replace(' ', "\t"), path.display())
    });
    let answers = tool("dxc19 --batch IN", lines.collect::<String>().as_bytes(), "a batch");
    let answers: Vec<_> = String::from_utf8_lossy(&answers).lines().map(str::to_owned).collect();
    assert_eq!(answers.len(), jobs.len());
    answers
}

/// Each case has its profile, its source, and words of the error.
fn both_refuse(cases: &[(&str, &str, &str)]) {
    let jobs = cases.iter().map(|(profile, text, words)| {
        errors::check(&format!("-T {profile}"), &source(text), words);
        (format!("-T {profile}"), source(text).replace('¦', "").into_bytes())
    });
    for (case, answer) in cases.iter().zip(ask_dxc(&jobs.collect::<Vec<_>>())) {
        assert!(answer.starts_with("fail"), "DXC takes {case:?}");
    }
}

fn is_valid(cases: &[(&str, &str)]) {
    let jobs = cases.iter().map(|(profile, text)| {
        let container = super::try_compile(&source(text), &options(&format!("-T {profile}")));
        ("--validate".to_owned(), container.unwrap_or_else(|error| panic!("{text}: {error}")))
    });
    for (case, answer) in cases.iter().zip(ask_dxc(&jobs.collect::<Vec<_>>())) {
        assert!(answer.starts_with("ok"), "{case:?}: {answer}");
    }
}

#[test]
fn a_value_that_is_never_initialised_is_an_error() {
    both_refuse(&[
        ("cs_6_0", "$CS { float x; ¦o[i] = x; }", "never initialised"),
        ("cs_6_0 -Od", "$CS { float x; ¦o[i] = sin(x * o[0]); }", "never initialised"),
        ("cs_6_0", "$CS { float a[4]; ¦o[i] = a[i]; }", "never initialised"),
        ("cs_6_0", "RWBuffer<float4> b; $CS { float4 v; v.xy = 1; ¦b[i] = v; }", "stored here"),
        ("ps_6_0", "$PS { float2 at; at.x = 1; return ¦t.Sample(s, at); }", "sampled at here"),
        (
            "vs_6_0",
            "void main(float3 a : A, out float4 ¦p : SV_Position) { p.xyz = a; }",
            "not all",
        ),
        ("ps_6_0", "void main(out float ¦depth : SV_Depth) {}", "not all of `SV_Depth`"),
    ]);
    is_valid(&[
        ("cs_6_0", "$CS { float x; if (i) x = o[1]; o[i] = x; }"),
        ("cs_6_0", "$CS { float2 v; v.x = i; o[i] = (v * o[0]).x; }"),
        ("ps_6_0", "$PS { float4 colour; colour.rgb = p.xyz; return colour * 2; }"),
        ("cs_6_0 -Wno-error=uninitialized", "$CS { float x; o[i] = x; }"),
        (
            "cs_6_0",
            "$CS { float a[8]; for (int k = 0; k < 4; k++) a[k] = o[k]; float x = 0; \
             for (int j = 0; j < 12; j++) { if (j >= i) break; x += a[j]; } o[i] = x; }",
        ),
    ]);
}

#[test]
fn a_constant_index_out_of_range_is_an_error() {
    let sum = "float x = 0; [unroll] for (int k = 0; k <= 4; k++) x += ¦a[k].x; o[i] = x;";
    let local = format!("$CS {{ float a[4] = {{ 1, 2, 3, o[0] }}; {sum} }}");
    let buffer = format!("cbuffer B {{ float4 a[4]; }}; $CS {{ {sum} }}");
    let vector = format!("cbuffer B {{ float4 a, b; }}; $CS {{ {sum} }}");
    both_refuse(&[
        ("cs_6_0", &local, "the index 4 is out of range for 4 elements"),
        ("cs_6_0 -Od", &buffer, "out of range"),
        ("cs_6_0", &vector, "4 components"),
        (
            "cs_6_0",
            "float f(float4 v, int k) { return v[k]; } $CS { o[i] = ¦f(o[0] * i + float4(1, 2, 3, 4), 7); }",
            "the index 7",
        ),
    ]);
    let lenient = "cs_6_0 -Wno-error=array-bounds";
    let [local, buffer] = [local, buffer].map(|text| text.replace('¦', ""));
    is_valid(&[
        (lenient, &local),
        (lenient, &buffer),
        ("cs_6_0", &local.replace("x += ", "if (k < 4) x += ")),
        ("cs_6_0", &buffer.replace("a[4];", "a[4], after;")),
    ]);
}

#[test]
fn for_vulkan_those_are_warnings() {
    let text = "$CS { float x, a[2] = { o[0], 1 }; int k = 2; o[0] = x; o[1] = a[k]; }";
    let source = source(text);
    let output = Compiler::new().compile(&Source::new("a.hlsl", &source), &crate::options(""));
    let output = output.unwrap();
    crate::validate(output.bytes());
    let said: Vec<_> = output.diagnostics().iter().map(|it| (it.severity(), it.name())).collect();
    assert_eq!(said, ["array-bounds", "uninitialized"].map(|it| (Severity::Warning, Some(it))));
}

#[test]
fn pixel_signatures() {
    let long = format!("void main(float ¦a : {}) {{}}", "A".repeat(65));
    let cases = [
        ("void main(nointerpolation float3 ¦b : SV_Barycentrics) {}", "are interpolated"),
        ("void main(float3 a : SV_Barycentrics, float3 ¦b : SV_Barycentrics1) {}", "perspective"),
        ("void main(float4 ¦p : SV_Position1) {}", "there is no `SV_Position1`"),
        ("void main(float a : texcoord0, float ¦b : TEXCOORD) {}", "used twice"),
        ("void main(linear uint ¦a : A) {}", "not interpolated"),
        ("void main(uint a : SV_Coverage, uint ¦b : SV_InnerCoverage) {}", "second coverage"),
        ("float main(float ¦a : SV_Coverage) : SV_Target { return a; }", "one integer"),
        (
            "void main(out float a : SV_Depth, out float ¦b : SV_DepthLessEqual) { a = b = 0; }",
            "second depth",
        ),
        ("float main(float4 ¦p : SV_Position) : SV_DepthLessEqual { return p.z; }", "`centroid`"),
        (
            "float4 ¦main(float4 a[32] : A, uint v : SV_ViewID) : SV_Target { return a[v]; }",
            "no room",
        ),
        ("$PS { return ¦EvaluateAttributeCentroid(p); }", "position cannot"),
        (
            "float main(nointerpolation float a : A) : SV_Target { return ¦EvaluateAttributeCentroid(a); }",
            "`A` is not interpolated",
        ),
        (&long, "65 characters"),
    ];
    both_refuse(&cases.map(|(text, words)| ("ps_6_6", text, words)));
}

#[test]
fn geometry_and_tessellation() {
    let geometry =
        "[maxvertexcount(3)] void ¦main(point V v[1], inout LineStream<V> a) { a.Append(v[0]); }";
    let hull = |factors: &str, attributes: &str| {
        format!(
            "struct F {{ {factors} }}; F f() {{ return (F)1; }} \
             $HS {attributes} V ¦main(InputPatch<V, 3> v) {{ return v[0]; }}"
        )
    };
    let (edges, inside) = ("float e[3] : SV_TessFactor;", "float n : SV_InsideTessFactor;");
    let triangles = r#"[domain("tri")] [outputtopology("triangle_cw")]"#;
    let factors = format!("{edges} {inside}");
    both_refuse(&[
        ("gs_6_0", &format!("[instance(33)] {geometry}"), "33 instances"),
        (
            "gs_6_0",
            &geometry.replace('¦', "").replace("> a)", "> a, inout LineStream<V> ¦b)"),
            "all `PointStream`s",
        ),
        ("hs_6_0", &hull(edges, triangles), "gives no `SV_InsideTessFactor`"),
        ("hs_6_0", &hull(&factors.replace("e[3]", "¦e[4]"), triangles), "does not suit the domain"),
        ("hs_6_0", &hull(&factors, &triangles.replace("triangle_cw", "line")), "only isolines"),
        ("hs_6_0", &hull(&factors, &format!("{triangles} [maxtessfactor(65)]")), "out of range"),
    ]);
    is_valid(&[
        ("hs_6_0", &hull(&factors, triangles).replace('¦', "")),
        (
            "gs_6_0",
            "struct E {}; [maxvertexcount(3)] void main(point V v[1], inout PointStream<V> a, inout PointStream<E> b) { a.Append(v[0]); E e; b.Append(e); }",
        ),
    ]);
}

#[test]
fn meshes_and_rays() {
    let outputs = "(uint i : SV_GroupIndex, out vertices V v[4], out indices uint3 n[4])";
    let task = "struct P { uint a; }; groupshared P p; [numthreads(8, 1, 1)] void ¦main(uint i : SV_GroupIndex)";
    let wide = "struct W { float4 p : SV_Position; float4 a[12] : A; }; \
        $MS void ¦main(out vertices W v[256], out indices uint3 n[4]) \
        { SetMeshOutputCounts(1, 1); v[0] = (W)1; n[0] = 0; }";
    both_refuse(&[
        (
            "ms_6_5",
            &format!(
                "$MS void main{outputs} {{ if (i) SetMeshOutputCounts(1, 1); ¦v[i].p = 1; n[i] = 0; }}"
            ),
            "before `SetMeshOutputCounts`",
        ),
        ("ms_6_5", wide, "53248 bytes of output"),
        ("as_6_5", &format!("{task} {{ if (i) DispatchMesh(1, 1, 1, p); }}"), "on every path"),
        (
            "lib_6_6",
            r#"struct P { Texture2D t; }; [shader("miss")] void m(inout P ¦p) {}"#,
            "only numbers",
        ),
        ("lib_6_6", r#"[shader("miss")] void m(V ¦p) {}"#, "`inout`"),
    ]);
    is_valid(&[(
        "ms_6_5",
        &format!(
            "$MS void main{outputs} {{ if (o[0] > 1) SetMeshOutputCounts(1, 1); else return; v[i].p = 1; n[i] = 0; }}"
        ),
    )]);
}

#[test]
fn groups_and_resources() {
    both_refuse(&[
        (
            "cs_6_6",
            "[numthreads(3, 3, 1)] void main() { o[0] = ¦t.Sample(s, o[1]).x; }",
            "no quads",
        ),
        ("cs_6_0", "RasterizerOrderedBuffer<int> r; $CS { ¦r[i] = 1; }", "only a pixel shader"),
        ("ps_6_6", "$PS { return ¦t.CalculateLevelOfDetail(c, uv); }", "needs Shader Model 6.8"),
        ("ps_6_7", "Texture2D<uint> u; $PS { return ¦u.SampleCmp(c, uv, 1); }", "integers"),
        ("cs_6_8", "[WaveSize(8, 16, 32)] [numthreads(1, 1, 1)] void ¦main() {}", "preferred size"),
        ("ps_6_8", "[WaveSize(8)] void ¦main() {}", "only a compute shader"),
    ]);
}

#[test]
fn a_right_source_gets_what_the_validator_wants() {
    let compute = r#"[shader("compute")] $CS"#;
    let offsets = "static const int2 a[2] = { 1, 0, 0, 1 }; $PS { float4 x = 0; \
        [unroll] for (int k = 0; k < 2; k++) x += t.Sample(s, uv, a[k] - k); return x; }";
    is_valid(&[
        ("ps_6_8", "$PS { return t.SampleBias(s, uv, 16) + t.SampleCmpBias(c, uv, 1, -20); }"),
        ("ps_6_8", "$PS { return t.SampleCmpGrad(c, uv, 1, uv, uv) + t.Sample(s, uv); }"),
        ("ps_6_0", "$PS { return ddx(float4(1.#INF, p.xyz)); }"),
        ("ps_6_0 -Od", offsets),
        ("ps_6_0", &offsets.replace("[unroll]", "")),
        ("lib_6_3", &format!("RWBuffer<float4> a[]; {compute} {{ o[i] = a[3][0].y; }}")),
        (
            "lib_6_6",
            &format!(
                "RWBuffer<uint64_t> u, a[2]; {compute} {{ InterlockedAdd(u[0], 1); InterlockedOr(a[i][0], 1); }}"
            ),
        ),
        (
            "lib_6_7 -validator-version 1.7",
            &format!(
                r#"RWTexture2DMS<float> m; [shader("mesh")] $MS void f() {{}} [WaveSize(32)] {compute} {{ o[i] = m.Load(i.xx, 0); }}"#
            ),
        ),
        (
            "lib_6_5 -validator-version 1.6",
            &format!("RaytracingPipelineConfig1 k = {{ 1, 0 }}; {compute} {{ o[i] = 1; }}"),
        ),
    ]);
}

#[test]
fn with_no_profile_the_model_is_the_lowest_that_serves() {
    for (model, flags, body) in [
        (0, "", "o[i] = 1;"),
        (2, "-enable-16bit-types", "o[i] = 1;"),
        (5, "", "o[i] = WaveMatch(i).x;"),
        (6, "", "Buffer<float> b = ResourceDescriptorHeap[i]; o[i] = b[WaveMatch(i).x];"),
        (7, "", "o[i] = t.Load(0, i).x;"),
    ] {
        let container = compile(&source(&format!("$CS {{ {body} }}")), flags);
        assert_eq!(word(parts(&container)["DXIL"], 0) & 0xff, 0x60 | model, "{body}");
    }
}

#[test]
fn what_only_a_debugger_reads_is_computed_from_real_values() {
    let text = "RWStructuredBuffer<int4> o;
        [numthreads(1, 1, 1)] void main() { int4 shown = o[0] - o[1]; o[2].x = shown.x; }";
    assert!(!listing(text, "-T cs_6_0 -Od -Zi").contains("sub i32 undef"));
    compile(text, "-T cs_6_0 -Od -Zi");
}
