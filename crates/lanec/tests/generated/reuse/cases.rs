//! Chosen sequences: what must be reused, and what looks the same but must not be.

use lanec::{Compiler, Options, Target};

use crate::{Job, Observation};

const ENTRY_POINT: &str = "float4 main(float a : A) : SV_Target { return f0(a); }\n";

/// Functions of 17 tokens each.
fn functions(numbers: std::ops::Range<usize>) -> String {
    numbers.map(|n| format!("float f{n}(float a) {{ return a * {n} + a / 2; }}\n")).collect()
}

/// A compilation of a main file that includes `header` after `prelude`.
fn job(prelude: &str, header: &str, options: Options) -> Job {
    let main = format!("{prelude}#include \"a.h\"\n{ENTRY_POINT}");
    let files = [("main.hlsl".into(), main), ("a.h".into(), header.to_owned())].into();
    Job { main: "main.hlsl".into(), files, options }
}

fn options() -> Options {
    Options::new(Target::VULKAN).debug_info(true)
}

/// Runs the job, and gives how many tokens were not preprocessed and how many were not checked.
#[track_caller]
fn reused(compiler: &Compiler, job: &Job) -> (Observation, [u64; 2]) {
    let before = compiler.reuse();
    let observed = job.compare(compiler, &Compiler::new().with_reuse_limit(0), "a chosen case");
    let after = compiler.reuse();
    let not_preprocessed = after.tokens_not_preprocessed - before.tokens_not_preprocessed;
    (observed, [not_preprocessed, after.tokens_not_checked - before.tokens_not_checked])
}

#[test]
fn a_macro_that_the_header_never_reads_prevents_no_reuse() {
    let compiler = Compiler::new();
    let header = functions(0..100);
    assert_eq!(reused(&compiler, &job("", &header, options())).1, [0, 0]);
    let other = job("#define OTHER\n// Longer.\n", &header, options().define("UNREAD", "1"));
    assert_eq!(reused(&compiler, &other).1, [1699, 1700]);
}

#[test]
fn a_comment_in_a_header_changes_only_the_lines() {
    let compiler = Compiler::new();
    let header = functions(0..100);
    let (before, _) = reused(&compiler, &job("", &header, options()));
    let (after, counts) = reused(&compiler, &job("", &format!("// New.\n{header}"), options()));
    assert_eq!(counts, [0, 1700]);
    assert_ne!(before.bytes, after.bytes);
}

#[test]
fn a_permutation_pays_from_the_first_token_that_it_changes() {
    let choice =
        "#if FAST\nstatic const int n = 1;\n#else\nstatic const int n = QUALITY;\n#endif\n";
    let compiler = Compiler::new();
    let header = functions(0..80) + choice + &functions(80..100);
    let counts = ["1", "2", "3"].map(|quality| {
        reused(&compiler, &job("", &header, options().define("QUALITY", quality))).1
    });
    // The second shows where the permutations part.
    assert_eq!(counts, [[0, 0], [1698, 0], [1715, 1360]]);
}

#[test]
fn a_warning_in_a_reused_header_obeys_the_new_options_and_pragmas() {
    let header = functions(0..100) + "float2 cut(float4 a) { return a; }\n";
    let compiler = Compiler::new();
    let warnings = |prelude, options| {
        let (observed, [_, not_checked]) = reused(&compiler, &job(prelude, &header, options));
        (observed.diagnostics.len(), observed.bytes.is_some(), not_checked > 0)
    };
    assert_eq!(warnings("", options().allow("conversion")), (0, true, false));
    assert_eq!(warnings("", options()), (1, true, true));
    assert_eq!(warnings("#pragma warning(disable: 3206)\n", options()), (0, true, true));
    assert_eq!(warnings("", options().warnings_as_errors(true)), (1, false, false));
}

#[test]
fn the_same_tokens_warn_only_where_their_layout_asks_for_it() {
    let compiler = Compiler::new();
    let warnings = |statement: &str| {
        let functions = functions(0..100);
        let header =
            format!("#define SAME(x) x == 1\nvoid g(int a) {{ {statement} }}\n{functions}");
        reused(&compiler, &job("", &header, options())).0.diagnostics.len()
    };
    assert_eq!(["a == 1;", "SAME(a);", "a == 1;"].map(warnings), [1, 0, 1]);
    assert_eq!(["if (a)\n;", "if (a);", "if (a)\n;"].map(warnings), [0, 1, 0]);
}

#[test]
fn what_was_used_longest_ago_makes_room() {
    let limit = 8 << 20;
    let compiler = Compiler::new().with_reuse_limit(limit);
    let not_checked = |n: usize| {
        let header = format!("static const int n = {n};\n{}", functions(0..100));
        let (_, [_, not_checked]) = reused(&compiler, &job("", &header, options()));
        assert!(compiler.reuse().bytes_kept <= limit / 3);
        not_checked
    };
    not_checked(0);
    for n in 1..40 {
        assert_eq!((not_checked(n), not_checked(0) > 0), (0, true));
    }
    assert_eq!(not_checked(1), 0);
}

#[test]
fn large_headers_may_take_most_of_the_limit() {
    let large = job("", &functions(0..2000), options());
    let unbounded = Compiler::new();
    reused(&unbounded, &large);
    let needed = unbounded.reuse().bytes_kept;
    let not_checked = [needed * 3 / 2, needed / 2].map(|limit| {
        let compiler = Compiler::new().with_reuse_limit(limit);
        reused(&compiler, &large);
        assert!(compiler.reuse().bytes_kept <= limit);
        reused(&compiler, &large).1[1]
    });
    assert_eq!(not_checked, [34_000, 0]);
}
