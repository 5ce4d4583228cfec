//! Wrong programs. In each, `¦` marks where the error must point.

use lanec::{Compiler, Options, Severity, Source, Target};

use crate::compile;

/// Each case has its globals, the body of a kernel, and words of the only error.
fn check(flags: &str, cases: &[(&str, &str, &str)]) {
    for (globals, body, words) in cases {
        let marked = format!("{globals} kernel void k(global int *o) {{ {body} }}");
        let error =
            compile(&Source::new("test.cl", &marked.replace('¦', "")), flags).expect_err(&marked);
        let errors: Vec<_> =
            error.diagnostics().iter().filter(|each| each.severity() == Severity::Error).collect();
        let column = marked.find('¦').map(|offset| offset as u32 + 1);
        let is_right = matches!(errors[..], [only] if only.rendered().contains(words) && only.column() == column);
        assert!(is_right, "{marked}\n{error}");
    }
}

#[test]
fn what_opencl_forbids() {
    check(
        "",
        &[
            ("int f(int n) { return n ? ¦f(n - 1) : 0; }", "*o = f(*o);", "recursion"),
            ("void (*¦f)(void);", "", "pointers to functions"),
            ("struct S { int a ¦: 3; };", "", "bit-fields"),
            ("void ¦f(int n, ...);", "", "variable number of arguments"),
            ("", "int a[¦*o];", "variable length"),
            ("", "¦register int a;", "`register`"),
            ("typedef bool ¦B __attribute__((ext_vector_type(4)));", "", "integers or floats"),
            ("", "int a[4] = {[0 ... 3] = ¦atomic_inc(o)};", "side effect"),
            ("int ¦counter;", "", "`constant` address space"),
            ("constant int ¦N;", "", "needs an initialiser"),
            ("void f(void) { local int ¦a; }", "", "outermost scope of a kernel"),
            ("", "local int ¦a = 0;", "cannot have an initialiser"),
            ("kernel void f(int *¦p) {}", "", "`global`, `constant` or `local`"),
            ("kernel void f(size_t ¦n) {}", "", "`size_t`"),
            ("struct S { bool b; }; kernel void f(struct S ¦s) {}", "", "`bool`"),
            ("kernel int ¦f(void) { return 0; }", "", "return `void`"),
            ("", "half ¦h;", "cl_khr_fp16"),
            ("", "local int *p = ¦o;", "from the `global` to the `local` address space"),
            ("constant int N = 1;", "¦N = 2;", "`constant` address space cannot be assigned"),
            ("", "¦__asm(\"nop\");", "inline assembly"),
        ],
    );
}

#[test]
fn types_and_names() {
    check(
        "",
        &[
            ("", "int count; ¦coutn = 1;", "did you mean `count`"),
            ("", "¦flaot x;", "did you mean `float`"),
            ("struct S { int value; };", "struct S s; s.¦valeu = 1;", "did you mean `value`"),
            ("", "int a; float ¦a;", "declared twice"),
            ("", "int4 v = 0; float4 f = ¦v;", "convert_float4"),
            ("", "int4 v = 0; v = ¦v * 1.5f;", "greater rank"),
            ("", "int2 v = 0; *o = v.¦z;", "no member `z`"),
            ("", "int2 v; ¦v.xx = 1;", "repeat"),
            ("", "int4 v = ¦(int4)(1, 2, 3);", "has 4 components"),
            ("", "*o = ¦as_int(1l);", "another size"),
            ("", "*o = ¦min(1, 2u);", "ambiguous"),
            ("", "*o = ¦dot(o, o);", "no overload"),
            ("", "*o = ¦ctz(1);", "-cl-std=CL2.0"),
            ("", "if (¦(int2)1) {}", "must be a scalar"),
            ("", "switch (*o) { case 1: ¦case 1: ; }", "already"),
            ("", "goto ¦nowhere;", "no label"),
            ("int f(void); constant int N = ¦f();", "", "must be a constant"),
            ("void unused(void) { ¦missing(); }", "", "not declared"),
        ],
    );
    check(
        "-cl-std=CL2.0",
        &[
            ("extern constant int a[]; global int ¦a[3];", "", "another type"),
            (
                "global int g; constant int *constant ¦p = (constant int *)(ulong)&g;",
                "*o = *p;",
                "worked out",
            ),
            ("", "int n = 0; ^{ ¦n = 1; }();", "`const`"),
            (
                "kernel void f(read_only pipe int p) { int n; ¦write_pipe(p, &n); }",
                "",
                "`write_only` pipe",
            ),
            ("kernel void f(global atomic_int *a) { ¦*a = 1; }", "", "atomic functions"),
        ],
    );
}

#[test]
fn an_incompatible_pointer_is_only_a_warning() {
    let source = Source::new(
        "k.cl",
        "void f(global float *p) { *p = 1; } kernel void k(global int *o) { f(o); }",
    );
    let output = Compiler::new().compile(&source, &Options::new(Target::OpenCl)).unwrap();
    assert_eq!(output.diagnostics()[0].name(), Some("incompatible-pointer-types"));
    assert!(compile(&source, "-Werror").is_err() && compile(&source, "-cl-nonsense").is_err());
}

#[test]
fn text_that_is_cut_or_nested_without_end_gets_an_ordinary_error() {
    let programs =
        [include_str!("programs/initializers.cl"), include_str!("programs/control_flow.cl")];
    let texts =
        programs.map(|text| text.replace("#include \"check.h\"", include_str!("programs/check.h")));
    let cut = texts.iter().flat_map(|text| {
        (0..text.len())
            .step_by(23)
            .map(|at| format!("{}{}", &text[..at], &text[text.len().min(at + 3)..]))
    });
    let nested =
        ["(", "*", "struct { ", "^{ ", "({ ", "int a[", "__attribute__((aligned(sizeof(int "];
    let nested = nested.map(|opening| format!("kernel void k(void) {{ {}", opening.repeat(5000)));
    let errors: Vec<_> = cut
        .chain(nested)
        .filter_map(|text| compile(&Source::new("k.cl", &text), "-cl-std=CL2.0").err())
        .collect();
    assert!(errors.len() > 100);
    errors
        .iter()
        .for_each(|error| assert!(!error.to_string().contains("internal error"), "{error}"));
}
