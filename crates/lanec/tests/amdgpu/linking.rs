//! Several sources in one module.

use lanec::{Compiler, Options, Source, Target};

use crate::gpu::{Gpu, options};

const MAIN: &str = "typedef struct { int a[3]; float b; } Pair;
    extern constant int table[];
    int scaled(int);
    Pair swapped(Pair);
    static int own(void) { return 1; }
    constant int *constant last = table + 2;
    kernel void k(global int *p) {
        Pair pair = swapped((Pair){{1, 2, 3}, 4});
        p[0] = scaled(table[p[0]]) + own(), p[1] = pair.a[0] + 10 * pair.b, p[2] = *last;
    }";

const OTHER: &str = "typedef struct Named { int a[3]; float b; } Pair;
    constant int table[] = {10, 20, 30};
    static int own(void) { return 2; }
    Pair swapped(Pair pair) { return (Pair){{pair.b}, pair.a[2] + own()}; }
    kernel void second(global int *p) { *p = __builtin_popcount(*p); }";

fn scaled(triple: &str) -> String {
    format!(
        "target triple = \"{triple}\"\ndefine i32 @scaled(i32 %x) {{ %y = mul i32 %x, 7\nret i32 %y }}"
    )
}

#[test]
fn every_language_links_with_the_others() {
    let portable = scaled("spir64");
    let module = Compiler::new()
        .compile(&Source::new("scaled.ll", &portable), &Options::new(Target::OpenCl))
        .unwrap();
    let whole = scaled("amdgcn-amd-amdhsa");
    for third in [
        Source::new("scaled.cl", "int scaled(int x) { return 7 * x; }"),
        Source::new("scaled.ll", &portable),
        Source::new("scaled.spv", module.bytes()),
        Source::new("scaled.ll", &whole),
    ] {
        let parts = [third, Source::new("main.cl", MAIN), Source::new("other.cl", OTHER)];
        let mut gpu = Gpu::compile(&Source::linked(&parts), &options(""));
        let mut words = [1, 0, 0];
        gpu.run("k", [&[1], &[1]], &[], &mut words);
        assert_eq!(words, [141, 54, 30]);
        gpu.run("second", [&[1], &[1]], &[], &mut words);
        assert_eq!(words[0], 4);
    }
}

#[test]
fn a_fault_is_shown_in_its_own_source() {
    for (first, second, message, file) in [
        ("\nint f(void) { return 1; }", "\nint f(void) { return 2; }", "defined in two", "b.cl"),
        (
            "\nint f(float);\nint g(void) { return f(1); }",
            "int f(int x) { return x; }",
            "another type",
            "a.cl",
        ),
        (
            "\nextern constant int f; int g(void) { return f; }",
            "int f(void) { return 2; }",
            "another type",
            "a.cl",
        ),
        (
            "int f(void);\nkernel void k(global int *p) { *p = f(); }",
            "void k(global int *); int f(void) { return 1; }\nint g(void) { return h; }",
            "`h` is not declared",
            "b.cl",
        ),
        (
            "int f(int);\nint g(int x) { return f(x); }",
            "int g(int);\nint f(int x) { return g(x); }",
            "recursion",
            ".cl",
        ),
    ] {
        let parts = [Source::new("a.cl", first), Source::new("b.cl", second)];
        let error = Compiler::new().compile(&Source::linked(&parts), &options("")).unwrap_err();
        let fault = &error.diagnostics()[0];
        let is_placed =
            fault.file().unwrap().to_str().unwrap().ends_with(file) && fault.line() == Some(2);
        assert!(fault.message().contains(message) && is_placed, "{error}");
    }
}
