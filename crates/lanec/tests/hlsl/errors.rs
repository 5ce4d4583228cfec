//! Wrong programs, and right ones that lanec cannot compile. In each, `¦` marks where the error must point.

use lanec::{Compiler, Severity, Source};

fn errors_of(text: &str) -> Vec<(Option<u32>, String)> {
    let error = Compiler::new()
        .compile(&Source::new("test.hlsl", text), &crate::options("-T cs_6_6"))
        .expect_err(text);
    let errors =
        error.diagnostics().iter().filter(|diagnostic| diagnostic.severity() == Severity::Error);
    errors.map(|error| (error.column(), error.rendered().to_owned())).collect()
}

/// Each case has its globals, the body of `main`, and words of the only error.
fn check(cases: &[(&str, &str, &str)]) {
    for (globals, body, words) in cases {
        let marked =
            format!("RWBuffer<int> o; {globals} [numthreads(1, 1, 1)] void main() {{ {body} }}");
        let column = marked.find('¦').map(|offset| offset as u32 + 1);
        match &errors_of(&marked.replace('¦', ""))[..] {
            [(found, text)] => {
                assert!(
                    text.contains(words) && (column.is_none() || *found == column),
                    "{marked}\n{text}"
                )
            }
            errors => panic!("{marked}: {errors:#?}"),
        }
    }
}

#[test]
fn names() {
    check(&[
        ("", "int count; ¦coutn = 1;", "count"),
        ("", "o[0] = ¦saturaet(1.0);", "saturate"),
        ("struct S { int value; };", "S s; s.¦valeu = 1;", "value"),
        ("Texture2D t;", "t.¦Laod(0);", "Load"),
        ("", "int a; float ¦a;", "declared twice"),
        ("void f() {} void ¦f() {}", "", "defined twice"),
        ("void unused() { ¦missing(); }", "", "not declared"),
        ("struct S { int a; static int f() { return ¦a; } };", "", "no object"),
        (
            "template <class T> int f(T t) { return ¦g(t); } int g(int x);",
            "f(1);",
            "where it is written",
        ),
        (
            "template <class T> struct D : T { int f() { return ¦a; } }; struct B { int a; };",
            "D<B> d; d.f();",
            "`this.`",
        ),
        (
            "namespace a { static int x; } namespace b { static int x; }",
            "using namespace a; using namespace b; ¦x = 1;",
            "several namespaces",
        ),
        (
            "template <class T> struct S {}; template <class T> void S<T>::¦f() {}",
            "S<int> s;",
            "no earlier declaration",
        ),
    ]);
}

#[test]
fn types() {
    check(&[
        ("", "float3 v = ¦float2(1, 2);", "cannot be converted"),
        ("", "float3 v = ¦{1, 2};", "takes 3 values"),
        ("", "float2 v; v.¦xz;", "not a swizzle"),
        ("", "float2 v; if (¦v) {}", "`any` or `all`"),
        ("", "bool2 b; ¦b && b;", "use `and`"),
        ("", "¦1.0f << 2;", "takes integers"),
        ("", "int n = o[0]; int a[¦n];", "must be a constant"),
        ("", "¦uint16_t x;", "-enable-16bit-types"),
        ("struct S { S ¦inner; };", "", "no known size"),
        ("enum class E { A };", "int x = ¦E::A;", "a cast can do it"),
        ("void f(int a, float b) {} void f(float a, int b) {}", "¦f(o[0], o[0]);", "equally well"),
        ("template <typename T> void f(T x) { x.¦member; }", "f(o);", "instance asked for here"),
        ("int ¦f() {}", "", "must return"),
        (
            "int ¦f(int x) { switch (x) { case 0: break; default: return 1; } }",
            "",
            "may end without",
        ),
        ("int ¦f(int x) { for (;;) if (x) break; else return 1; }", "", "may end without"),
        ("static const int2 k = {1, 2};", "int a[2] = {1, 2}; o[0] = ¦a[k.y];", "outside"),
        ("struct S { string ¦name; int a; };", "o[0] = (int)(S)1;", "cannot hold a `string`"),
        ("¦string names[2];", "", "cannot hold a `string`"),
    ]);
}

#[test]
fn writes() {
    check(&[
        ("float scale;", "¦scale = 1;", "must be `static`"),
        ("Buffer<int> b;", "¦b[0] = 1;", "read-only"),
        ("struct S { int a; const int b; };", "S s = {1, 2}; s.a = 1; ¦s.b = 1;", "`const`"),
        ("", "float2 v; ¦v.xx = 1;", "component twice"),
        ("void f(out int x) { x = 1; }", "f(¦o[0] + 1);", "temporary"),
        ("", "int x; ¦InterlockedAdd(x, 1);", "groupshared"),
    ]);
}

#[test]
fn control_flow() {
    check(&[
        ("", "¦break;", "belongs in a loop"),
        ("", "switch (o[0]) { case 1: ¦case 1: break; }", "already"),
        ("int f(int x) { return ¦f(x); }", "o[0] = f(1);", "recursion"),
        ("int f();", "o[0] = ¦f();", "never defined"),
        ("", "¦discard;", "only a pixel shader"),
    ]);
}

#[test]
fn payload_qualifiers() {
    check(&[
        ("struct P { int ¦a : write(miss) : read(anyhit); };", "", "none reads it"),
        ("struct P { int ¦a : write(miss) : read(caller, miss); };", "", "none writes it"),
        ("static int a : ¦read(caller);", "", "only a payload's field"),
    ]);
}

#[test]
fn what_is_not_supported_says_so() {
    check(&[(
        "StructuredBuffer<row_major int2x2> r; StructuredBuffer<int2x2> c;",
        "StructuredBuffer<int2x2> b = c; if (o[0]) ¦b = r;",
        "both matrix orders",
    )]);
}

#[test]
fn a_failed_overload_says_why_each_candidate_does_not_fit() {
    let globals = "struct S { int a; }; void f(S s); void f(int a, int b, int c = 1); void f(out float2 v); template <int N> void f(int a[N]);";
    check(
        &[
            "`void f(S)` cannot take argument 1: `float3` does not convert to `S`",
            "`void f(int, int, int)` takes 2 to 3 arguments, not 1",
            "`float2` does not convert back to `float3`",
            "no arguments for this template's parameters fit",
        ]
        .map(|words| (globals, "float3 v = 0; ¦f(v);", words)),
    );
}

#[test]
fn inline_spirv_is_checked() {
    let load = "[[vk::ext_instruction(61)]] int load([[vk::ext_reference]] int a, [[vk::ext_literal]] int b);";
    check(&[
        (load, "load(¦1, 0);", "by reference"),
        (load, "int a = 0; load(a, ¦o[0]);", "constant"),
        ("typedef vk::¦Literal<int> L;", "", "integral_constant"),
        ("typedef vk::¦SpirvType<21, 4, 3> T;", "", "alignment"),
        ("[[vk::ext_instruction(60000)]] void f();", "¦f();", "no instruction"),
        ("[[vk::ext_builtin_input(24)]] uint3 ¦count;", "", "`static const`"),
    ]);
}

#[test]
fn declarations_that_contradict_themselves() {
    check(&[
        ("[[vk::binding(1)]] float ¦loose;", "", "`$Globals`"),
        ("[[vk::constant_id(1)]] static const int ¦c = 1;", "", "`static`"),
        (
            "struct S { int a; }; [[vk::push_constant, vk::binding(1)]] S ¦s;",
            "",
            "no `vk::binding`",
        ),
        ("struct S { static const int ¦a; };", "o[0] = S::a;", "never given a value"),
        ("globallycoherent Buffer<int> ¦b;", "", "that shaders write"),
        ("void f(¦PointStream<int> s) {}", "", "`inout`"),
        ("void f(groupshared int a) {}", "int a = 0; ¦f(a);", "`groupshared`"),
        (r#"[[vk::image_format("r32f")]] RWBuffer<int> ¦b;"#, "", "does not hold"),
        ("struct S { float a; }; ¦Buffer<S> b;", "", "a texel is a scalar or vector"),
        ("¦FeedbackTexture2D<SAMPLER_FEEDBACK_MIN_MIP> f;", "", "only Direct3D"),
    ]);
}

#[test]
fn growth_is_bounded() {
    let levels = |count: u32, pattern: &str| -> String {
        let level = |level: u32| {
            pattern.replace('#', &level.to_string()).replace('@', &(level - 1).to_string())
        };
        (1..=count).map(level).collect()
    };
    check(&[
        (
            &format!("void f0() {{}} {}", levels(40, "void f#() { f@(); f@(); }")),
            "f40();",
            "operations",
        ),
        (
            &format!("int f0(); {}", levels(40, "int f#(int x = f@() + f@());")),
            "f40();",
            "default arguments",
        ),
        (&format!("struct S0 {{}}; {}", levels(20, "struct S# { S@ a, b; };")), "", "members"),
        (&levels(1025, "void f(int a[#]);"), "", "1024 overloads"),
        (
            "template <int N> struct S { static const int v = S<N + 1>::v; };",
            "o[0] = S<0>::v;",
            "deep",
        ),
        ("", "int a[100000][100000];", "limit"),
    ]);
}

#[test]
fn one_run_finds_several_errors() {
    assert_eq!(errors_of("void main() { a = 1; float3 v = float2(1, 2); v.q; }").len(), 3);
}
