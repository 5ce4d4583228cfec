//! What the generated projects are made of, in each language.
//!
//! The pieces are chosen for what a checkpoint or a passage could get wrong: a main file that
//! changes what a header has declared, warnings that depend on more than the tokens, pragmas that
//! stay in force, and macros whose value depends on where they stand.

use lanec::{Options, Target};

/// In each text, `@` stands for a number that is unique in the project, and `$` for a variant.
pub(crate) struct Piece {
    pub(crate) in_header: &'static str,
    pub(crate) variants: &'static [&'static str],
    /// What a main file declares in order to use it.
    pub(crate) in_main: &'static str,
    /// An expression that uses it, in which `x` is an `int`.
    pub(crate) value: &'static str,
}

pub(crate) struct Dialect {
    pub(crate) extension: &'static str,
    pub(crate) pieces: &'static [Piece],
    /// `$` stands for the value to store.
    pub(crate) entry_point: &'static str,
    /// Flags that stay until they are edited, and flags that are chosen for each compilation.
    pub(crate) lasting_flags: &'static [&'static [&'static str]],
    pub(crate) passing_flags: &'static [&'static [&'static str]],
    pub(crate) options: fn(Vec<&str>) -> Options,
}

/// The `-D` options that the headers read.
pub(crate) const MACROS: [(&str, &str); 6] = [
    ("SCALE", "5"),
    ("DETAILED", "1"),
    ("LEVEL", "10"),
    ("LOW(x)", "((x) % 7)"),
    ("total", "renamed"),
    ("step", "step"),
];

const fn piece(
    in_header: &'static str,
    variants: &'static [&'static str],
    in_main: &'static str,
    value: &'static str,
) -> Piece {
    Piece { in_header, variants, in_main, value }
}

/// The pieces that both languages take, and then those given.
macro_rules! with_common_pieces {
    ($($own:expr,)*) => {&[
        piece(
            "int f@(int a) {\n    int total = $;\n    \
             for (int step = 0; step < SCALE; step++) total += LOW(a + step);\n    return total;\n}\n",
            &["0", "1", "SCALE", "a *\\\n 2"],
            "",
            "f@(x)",
        ),
        piece(
            "#if defined(DETAILED) || LEVEL > $\nint f@(int a) { return a * a * SCALE + LOW(a); }\n\
             #else\nint f@(int a) { return a + 1 + a / 2 + a / 3; }\n#endif\n",
            &["1", "20"],
            "",
            "f@(x)",
        ),
        piece("int f@(int a$);\n", &["", "1"], "int f@(int b) { return b ^ @; }\n", "f@(x)"),
        piece(
            "int f@(int a) { a += a * 2 + a * 3; a += $; return a * 4 + a * 5 + a * 6; }\n",
            &["__LINE__", "__COUNTER__", "__INCLUDE_LEVEL__", "__has_include(\"h9.h\")"],
            "",
            "f@(x)",
        ),
        piece(
            "int f@(int a) {\n    $;\n    return a + a / 2 + a / 3;\n}\n",
            &["a == 1", "IS_ONE(a)", "if (a)", "if (a)\n", "if (a) NOTHING"],
            "",
            "f@(x)",
        ),
        piece(
            "int JOIN(f, @)(int a) { return a + 1 + a + 2 + LOW(\n$ a\n); } NOTHING\n#undef NEVER_USED\n",
            &["", "#ifdef DETAILED\n1 +\n#endif\n"],
            "",
            "f@(x)",
        ),
        piece(
            "#pragma push_macro(\"SCALE\")\n#undef SCALE\n#define SCALE $\n\
             int f@(int a) { return a * SCALE + LOW(SCALE); }\n#pragma pop_macro(\"SCALE\")\n",
            &["7", "(3+4)", "(3 + 4)"],
            "",
            "f@(x)",
        ),
        piece(
            "$\nint f@(int a) { int b = 1.5; a == b; return a + b + 3000000000u; }\n",
            &["", "#line 500 \"other.h\"", "#warning beware", "_Pragma(\"message(\\\"hello\\\")\")"],
            "",
            "f@(x)",
        ),
        piece(
            "enum E@ { A@ = $, B@ };\nstruct S@;\ntypedef struct S@ T@;\n",
            &["1", "SCALE"],
            "struct S@ { int a, b; };\nint g@(int a) { T@ t = { a, B@ }; return t.a * t.b; }\n",
            "g@(x)",
        ),
        $($own,)*
    ]};
}

pub(crate) static HLSL: Dialect = Dialect {
    extension: "hlsl",
    pieces: with_common_pieces![
        piece("static int v@ = $;\nint f@() { return v@; }\n", &["1", "2"], "", "(v@ += x) + f@()"),
        piece("$ u@;\n", &["int", "float", "half"], "float2 w@;\n", "int(u@ + w@.y)"),
        piece(
            "$\ncbuffer C@ { float2x3 m@; int k@; };\n",
            &["", "#pragma pack_matrix(row_major)", "#pragma pack_matrix(column_major)"],
            "cbuffer D@ { float3x2 n@; }\n",
            "int(m@._12 + n@._21) + k@",
        ),
        piece(
            "template <typename T> T f@(T a) { return a + a * $; }\nint e@(int a) { return f@(a); }\n",
            &["2", "SCALE"],
            "template <> uint f@(uint a) { return 9; }\n",
            "e@(x) + int(f@(1.5f)) + f@(2u)",
        ),
        piece(
            "template <int N> struct S@ { int a; int get() { return a + N; } };\n\
             int f@(int a) { S@<$> s = { a }; return s.get(); }\n",
            &["1", "2"],
            "int g@(int a) { S@<2> s = { a }; return s.get(); }\n",
            "f@(x) + g@(x)",
        ),
        piece(
            "namespace n@ { int f(int a, int b = $) { return a + b; } }\n",
            &["1", "SCALE"],
            "namespace n@ { int f(float a) { return 4; } }\n",
            "n@::f(x) + n@::f(0.5f)",
        ),
        piece(
            "struct S@ { int a; int get(); int twice() { return get() * $; } };\n",
            &["2", "1.xx.y"],
            "int S@::get() { return a; }\nint g@(int a) { S@ s = { a }; return s.twice(); }\n",
            "g@(x)",
        ),
        piece(
            "Texture2D<float4> t@;\nint f@(int a) { float$ c = t@[uint2(a, a)]; return int(c.x); }\n",
            &["2", "4"],
            "",
            "f@(x)",
        ),
        piece(
            "int f@(int a) { if (a > $) return 1; return 2; }\n",
            &["__SHADER_TARGET_MINOR", "__HLSL_VERSION"],
            "",
            "f@(x)"
        ),
    ],
    entry_point: "RWStructuredBuffer<int> results;\n[numthreads(8, 1, 1)]\n\
        void main(uint id : SV_DispatchThreadID) {\n    int x = results[id];\n    results[id] = $;\n}\n",
    lasting_flags: &[
        &[],
        &["dxil"],
        &["-Zpr"],
        &["-enable-16bit-types"],
        &["-HV", "202x"],
        &["-T", "cs_6_2"],
        &["-flegacy-macro-expansion"],
    ],
    passing_flags: &[
        &[],
        &[],
        &["-Zi"],
        &["-Zi", "-Od"],
        &["-Zi", "-Qembed_debug", "-fspv-debug=vulkan-with-source"],
        &["-Od"],
        &["-Wno-conversion"],
        &["-no-warnings"],
        &["-WX"],
    ],
    options: |mut flags| {
        let target = if flags.contains(&"dxil") { Target::Dxil } else { Target::VULKAN };
        let for_other_target = if target == Target::Dxil { "-fspv" } else { "-Qembed" };
        flags.retain(|&flag| flag != "dxil" && !flag.starts_with(for_other_target));
        Options::new(target).reflect(true).dxc_flags(flags).unwrap()
    },
};

pub(crate) static OPENCL: Dialect = Dialect {
    extension: "cl",
    pieces: with_common_pieces![
        piece(
            "extern constant int v@[$];\n",
            &["", "2"],
            "constant int v@[2] = { 3, @ };\n",
            "v@[x & 1]"
        ),
        piece(
            "#pragma pack($)\nstruct S@ { char c; long l; };\n",
            &["", "1", "push, 2"],
            "struct T@ { char c; int i; };\n",
            "(int)(sizeof(struct S@) + sizeof(struct T@))",
        ),
        piece(
            "#pragma OPENCL FP_CONTRACT $\nfloat f@(float a) { return a * a + 0.1; }\n",
            &["ON", "OFF"],
            "float g@(float a) { return a * f@(a) + 2.0f; }\n",
            "(int)g@(x)",
        ),
        piece(
            "__attribute__((overloadable)) int f@(int a) { return min(a, $); }\n",
            &["1", "SCALE"],
            "__attribute__((overloadable)) int f@(float a) { return (int)fmin(a, 2.0f); }\n",
            "f@(x) + f@(0.5f)",
        ),
        piece(
            "int f@(int a) {\n$\n    for (int i = 0; i < 4; i++) a += a * i;\n    return a;\n}\n",
            &["", "#pragma unroll", "#pragma nounroll"],
            "",
            "f@(x)",
        ),
        piece(
            "kernel void k@(global int *p) { p[get_global_id(0)] = $; }\n",
            &["CHAR_MAX", "__OPENCL_C_VERSION__"],
            "",
            "1"
        ),
    ],
    entry_point: "kernel void run(global int *results) {\n    int x = results[0];\n    results[0] = $;\n}\n",
    lasting_flags: &[
        &[],
        &["-cl-std=CL2.0"],
        &["-cl-single-precision-constant"],
        &["-cl-fast-relaxed-math"],
        &["--address-bits", "32"],
    ],
    passing_flags: &[&[], &[], &["-g"], &["-g"], &["-cl-opt-disable"], &["-w"], &["-Werror"]],
    options: |flags| Options::new(Target::OpenCl).opencl_flags(flags).unwrap(),
};
