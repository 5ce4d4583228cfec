//! Warnings, by their names. In each case, `¦` marks where the only one must point.

use lanec::{Compiler, Options, Source, Target};

/// The first word of an `OpDecorate` with no literals, and the decoration `Coherent`.
const DECORATE: u32 = 3 << 16 | 71;
const COHERENT: u32 = 23;

/// Checks that a marked source has just the warning `name`, and an unmarked one has none.
fn check_source(name: &str, marked: &str, options: &Options) {
    let text = marked.replace('¦', "");
    let output = (Compiler::new().compile(&Source::new("test.hlsl", &text), options))
        .unwrap_or_else(|error| panic!("{error}"));
    let found: Vec<_> =
        (output.diagnostics().iter()).map(|warning| (warning.column(), warning.name())).collect();
    let wanted = marked.find('¦').map(|offset| (Some(offset as u32 + 1), Some(name)));
    assert_eq!(found, wanted.as_slice(), "{marked}\n{:#?}", output.diagnostics());
}

fn check(name: &str, globals: &[&str], statements: &[&str]) {
    let options = crate::options("-T cs_6_6 -enable-16bit-types -Wno-error=return-type");
    let cases = globals.iter().map(|it| (*it, "")).chain(statements.iter().map(|it| ("", *it)));
    for (globals, statement) in cases {
        let marked = format!(
            "RWBuffer<int> o; {globals} [numthreads(1, 1, 1)] void main() {{ \
             int a = o[0]; float f = a; half h = 1; {statement} o[0] = a; }}"
        );
        check_source(name, &marked, &options);
    }
}

#[test]
fn a_library_says_which_entry_points_it_leaves_out() {
    for marked in [
        "[numthreads(1, 1, 1)] void ¦main() {}",
        "[earlydepthstencil] float ¦paint() : SV_Target { return 1; }",
        r#"[shader("compute")] [numthreads(1, 1, 1)] void main() {} [noinline] void other() {}"#,
    ] {
        check_source("misplaced-attributes", marked, &crate::options("-T lib_6_6"));
    }
}

#[test]
fn operators() {
    check("comma-in-init", &[], &["float2 v = ¦(f, 1);", "a = dot(¦(f, 1), f);", "a = (f, 1);"]);
    check(
        "parentheses",
        &[],
        &[
            "if (¦a = 1) {}",
            "if ((a = 1)) {}",
            "while (¦a |= 1) break;",
            "if (a & ¦1 == 0) {}",
            "if (a & (1 == 0)) {}",
            "if (a == 1 & f == 0) {}",
            "a = ¦a + (f > 1) ? 1 : 2;",
        ],
    );
    check("shift-op-parentheses", &[], &["a = a << ¦1 + a;", "a = a << (1 + a);"]);
    check("unused-comparison", &[], &["¦a == 1;"]);
}

#[test]
fn statements() {
    check("empty-body", &[], &["if (a)¦;", "if (a); else a = 1;", "if (a)\n;"]);
    check(
        "switch",
        &[],
        &[
            "enum E { A, B }; switch (¦(E)a) { case A: break; }",
            "enum E { A, B }; switch ((E)a) { case A: case B: break; }",
        ],
    );
    check(
        "return-type",
        &[
            "int ¦f(int x) { if (x) return 1; }",
            "int f(int x) { while (true) if (x) return 1; }",
            "int f(int x) { do { return 1; } while (x); }",
            "enum E { A }; int f(E e) { switch (e) { case A: return 1; } }",
        ],
        &[],
    );
}

#[test]
fn unset_outputs() {
    check(
        "parameter-usage",
        &[
            "void f(out int x) { ¦}",
            "void f([maybe_unused] out int x) {}",
            "void f(out int x, bool c) { if (c) ¦return; x = 1; }",
            "void f(out int x, bool c) { if (c) x = 1; ¦}",
            "void f(out int x, bool c) { if (c) x = 1; else sincos(0, x, x); }",
            "void f(out int x, int c) { switch (c) { case 0: x = 1; break; default: x = 2; } }",
        ],
        &[],
    );
}

#[test]
fn conversions() {
    check(
        "conversion",
        &[],
        &[
            "h = ¦f;",
            "h *= ¦f;",
            "uint16_t u = ¦a;",
            "h = (half)f;",
            "h = 1.0f;",
            "f = h;",
            "a <<= 1ull + a;",
        ],
    );
    check("literal-conversion", &[], &["a = ¦1.5;", "a = ¦-1.5f;", "a = 2.0;", "a = 3.0 / 2;"]);
    check(
        "constant-conversion",
        &[],
        &["uint16_t u = ¦70000;", "uint16_t u = -1;", "a = ¦5000000000u;", "a = 0xffffffff;"],
    );
}

#[test]
fn what_has_no_effect() {
    check("unknown-attributes", &["struct [¦packed] S {};"], &["[¦unrol] for (;;) break;"]);
    check("attribute-statement", &[], &["[¦unroll] if (a) {}", "[¦branch] for (;;) break;"]);
    check(
        "ignored-attributes",
        &[
            "volatile groupshared int ¦g;",
            "typedef precise float ¦F;",
            "struct S { [[¦vk::binding(1)]] Buffer<int> b; };",
            "[[¦vk::location(1)]] Buffer<int> b;",
        ],
        &["volatile int v = 1;"],
    );
    check("conversion", &[], &["globallycoherent RWBuffer<int> b = ¦o;"]);
}

#[test]
fn payload_accesses() {
    let options = Options::new(Target::Dxil).dxc_flags(["-T", "lib_6_7"]).unwrap();
    let prelude = "struct [raypayload] P { int down : write(caller) : read(miss); \
                   int up : write(miss) : read(caller); }; \
                   RWBuffer<int> o; RaytracingAccelerationStructure scene;";
    for (helper, body) in [
        ("", "p.up = p.down; o[0] = p.up;"),
        ("", "o[0] = ¦p.up; p.up = 1;"),
        ("", "¦p.down = 1;"),
        ("void f(inout P q) { ¦q.down += 1; }", "f(p);"),
    ] {
        let marked =
            format!("{prelude} {helper} [shader(\"miss\")] void m(inout P p) {{ {body} }}");
        check_source("payload-access-shader", &marked, &options);
    }
    for body in [
        "p.down = 1; TRACE; o[0] = p.up;",
        "¦TRACE;",
        "p.down = 1; ¦p.up = 1; TRACE;",
        "p.down = 1; TRACE; o[0] = ¦p.down;",
    ] {
        let body = body.replace("TRACE", "TraceRay(scene, 0, 1, 0, 1, 0, (RayDesc)0, p)");
        let marked = format!("{prelude} [shader(\"raygeneration\")] void g() {{ P p; {body} }}");
        check_source("payload-access-trace", &marked, &options);
    }
}

#[test]
fn a_group_silences_its_members() {
    let source = "[numthreads(1, 1, 1)] void main() { int a = 1.5; a = a << 1 + a; }";
    check_source("", source, &crate::options("-T cs_6_0 -Wno-conversion -Wno-parentheses"));
}

/// These draw no warning, and so must take effect.
#[test]
fn coherence_is_obeyed_wherever_it_is_written() {
    for (globals, body) in [
        ("typedef COHERENT RWByteAddressBuffer B; B b;", ""),
        ("struct S { COHERENT RWByteAddressBuffer b; }; S s;", "RWByteAddressBuffer b = s.b;"),
        ("", "COHERENT RWByteAddressBuffer b; b = ResourceDescriptorHeap[0];"),
        (
            "COHERENT RWByteAddressBuffer f() { return ResourceDescriptorHeap[0]; }",
            "RWByteAddressBuffer b = f();",
        ),
        (
            "RWByteAddressBuffer f(COHERENT RWByteAddressBuffer b) { return b; }",
            "RWByteAddressBuffer b = f(ResourceDescriptorHeap[0]);",
        ),
    ] {
        let text = format!(
            "{globals} [numthreads(1, 1, 1)] void main() {{ {body} b.Store(0, b.Load(4)); }}"
        );
        let is_coherent = |modifier| {
            let text = text.replace("COHERENT", modifier);
            let output = Compiler::new()
                .compile(&Source::new("test.hlsl", &text), &crate::options("-T cs_6_6"))
                .unwrap();
            assert!(output.diagnostics().is_empty(), "{text}");
            let words: Vec<u32> =
                output.bytes().as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
            words.windows(3).any(|words| words[0] == DECORATE && words[2] == COHERENT)
        };
        assert!(is_coherent("globallycoherent") && !is_coherent(""), "{text}");
    }
}
