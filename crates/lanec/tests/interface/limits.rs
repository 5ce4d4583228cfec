//! Each limit of `docs/limits.md` refuses by name, on a small stack, and the compiler works afterwards.

use lanec::{Compiler, Options, Source, Target};

use crate::{STORE, assert_contains};

fn lines(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|index| line(index, index + 1) + "\n").collect()
}

/// `declarations` and `body` are both HLSL and OpenCL C.
#[track_caller]
fn refused(declarations: &str, body: &str, [in_hlsl, in_opencl]: [&str; 2]) {
    let sources = [
        (
            "a.hlsl",
            Target::VULKAN,
            "#define INLINE\nRWBuffer<uint> data;",
            "[numthreads(1, 1, 1)] void main()",
            in_hlsl,
        ),
        (
            "a.cl",
            Target::OpenCl,
            "#define INLINE __attribute__((always_inline))",
            "kernel void run(global uint *data)",
            in_opencl,
        ),
    ];
    for (name, target, prelude, head, expected) in sources {
        let text = format!(
            "{prelude}\n{declarations}\n{head} {{ uint x = data[0]; {body}; data[1] = x; }}"
        );
        let compile = move || {
            let (compiler, itself) =
                (Compiler::new(), |_: &std::path::Path| Ok(text.clone().into_bytes()));
            let error = compiler
                .compile(&Source::new(name, &text).files(&itself), &Options::new(target))
                .unwrap_err();
            compiler.compile(&Source::new("b.hlsl", STORE), &Options::new(Target::VULKAN)).unwrap();
            error
        };
        let error = std::thread::Builder::new()
            .stack_size(128 << 10)
            .spawn(compile)
            .unwrap()
            .join()
            .unwrap();
        assert_contains(error.diagnostics()[0].message(), expected);
        assert!(error.diagnostics()[0].line().is_some(), "{error}");
    }
}

#[test]
fn a_macro_that_doubles_forty_times() {
    let macros = lines(40, |inner, outer| format!("#define M{outer}(a) M{inner}(M{inner}(a))"));
    refused(
        &format!("#define M0(a) a a\n{macros}"),
        "M40(x++;)",
        ["macro expansion exceeds the limit of 8388608"; 2],
    );
}

#[test]
fn a_call_tree_that_doubles_forty_times() {
    let calls = lines(40, |inner, outer| {
        format!("INLINE uint f{outer}(uint v) {{ return f{inner}(f{inner}(v)); }}")
    });
    let limits = ["the limit of 4000000 operations", "the limit of 1048576 instructions"];
    refused(&format!("uint f0(uint v) {{ return v * v + 1; }}\n{calls}"), "x = f40(x)", limits);
}

#[test]
fn a_long_chain_of_calls() {
    let calls = lines(9000, |inner, outer| {
        format!("INLINE uint f{outer}(uint v) {{ return f{inner}(v) + 1; }}")
    });
    let limits = ["nested more than 20000 deep", "the limit of 8192 nested calls"];
    refused(&format!("uint f0(uint v) {{ return v; }}\n{calls}"), "x = f9000(x)", limits);
}

#[test]
fn deep_nesting() {
    let nested = |open: &str, inside: &str, close: &str| {
        open.repeat(100_000) + inside + &close.repeat(100_000)
    };
    for body in [
        nested("(", "x", ")"),
        nested("{", "", "}"),
        nested("- ", "x", ""),
        nested("if (x) ", "", ""),
    ] {
        refused("", &body, ["nesting exceeds the limit of 2048"; 2]);
    }
    refused(
        &format!("#if {}\n#endif", nested("(", "1", ")")),
        "",
        ["preprocessor exceeds the limit of 1024"; 2],
    );
    refused("", &nested("", "x = x", " + x"), ["exceeds the limit of 16384"; 2]);
    refused("#include __FILE__", "", ["the include depth exceeds the limit of 200"; 2]);
}

#[test]
fn a_type_that_doubles_forty_times() {
    let types = lines(40, |inner, outer| format!("typedef struct {{ S{inner} a, b; }} S{outer};"));
    let bytes = "the limit of 2147483647 bytes";
    refused(
        &format!("typedef uint S0;\n{types}"),
        "S40 s",
        ["the limit of 1048576 members", bytes],
    );
    refused("", "uint a[2000000000]", ["the limit of 134217728 scalars", bytes]);
}

/// Compiles a body that works on `x`, and gives the sizes of its SPIR-V and DXIL.
fn sizes_of(body: &str) -> [usize; 2] {
    let text = format!(
        "RWStructuredBuffer<uint> data;
         [numthreads(1, 1, 1)] void main() {{ uint x = data[0]; {body}; data[1] = x; }}"
    );
    [Target::VULKAN, Target::Dxil].map(|target| {
        let output = Compiler::new().compile(&Source::new("a.hlsl", &text), &Options::new(target));
        output.unwrap_or_else(|error| panic!("{error}")).bytes().len()
    })
}

#[test]
fn generated_code_is_within_the_limits_and_grows_linearly() {
    let bodies: [fn(usize) -> String; 5] = [
        |count| format!("x = x {}", lines(count, |n, _| format!("+ data[{n}]"))),
        |count| {
            format!(
                "x = {}x{}",
                "max(".repeat(count / 4),
                lines(count / 4, |n, _| format!(", data[{n}])"))
            )
        },
        |count| lines(count, |n, _| format!("if (x == {n}) x = data[{n}]; else")),
        |count| format!("x = {} 0", lines(count, |n, _| format!("x == {n} ? data[{n}] :"))),
        |count| {
            format!(
                "switch (x) {{ {} }}",
                lines(count, |n, _| format!("case {n}: x = x * data[{n}] + 1;"))
            )
        },
    ];
    for body in bodies {
        for (small, large) in sizes_of(&body(200)).into_iter().zip(sizes_of(&body(2000))) {
            assert!(large < small * 15, "{small} and {large} bytes for {}", body(4));
        }
    }
}
