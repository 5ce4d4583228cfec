//! Kernels that check themselves. Each `CHECK` must run and hold, with and without the optimiser,
//! and with its operands known to the compiler and hidden from it. The driver's own compiler must
//! agree, which checks the checks. They also check the translations from LLVM IR and from SPIR-V.

use std::path::{Path, PathBuf};

use lanec::Source;

use crate::device::{Code, run};
use crate::translation::{clang, to_llvm, to_spirv};
use crate::{compile, valid_module};

const HELD: u32 = 1;
/// Only with the header may a program overload a built-in. clang refuses a block that calls
/// another.
const CLANG_FLAGS: &str =
    "--target=spir64 -cl-no-stdinc -include opencl-c.h -Xclang -cl-ext=-__opencl_c_device_enqueue";

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/opencl/programs")
}

fn check(name: &str) {
    let path = folder().join(name).with_extension("cl");
    let text = std::fs::read_to_string(&path).unwrap();
    let flags = text.lines().find_map(|line| line.strip_prefix("// flags:")).unwrap_or("");
    let judge = |code: Code, mode: &str| {
        let mut outcomes = vec![0; 1024];
        run::<()>(code, "test", [8, 8], &mut outcomes, None);
        let lines = text.lines().map(str::trim).zip(&outcomes[1..]).zip(1..);
        let checks: Vec<_> = lines.filter(|((line, _), _)| line.starts_with("CHECK")).collect();
        let failed: Vec<_> = checks.iter().filter(|((_, outcome), _)| **outcome != HELD).collect();
        assert!(!checks.is_empty() && failed.is_empty(), "{name} with {mode}: {failed:?}");
    };
    judge(
        Code::Source(&text, &format!("{flags} -w -DHIDDEN -I {}", folder().display())),
        "the driver's compiler",
    );
    for mode in ["-cl-opt-disable -DHIDDEN", "-DHIDDEN --spirv-version 1.4", ""] {
        judge(Code::Module(&valid_module(&Source::file(&path), &format!("{flags} {mode}"))), mode);
    }
    for level in ["-O0", "-O2"] {
        let module = to_spirv(&clang(
            &format!("{CLANG_FLAGS} {level} {flags} -DHIDDEN -I {}", folder().display()),
            &text,
        ));
        judge(Code::Module(&module), &format!("clang's IR at {level}"));
    }
    let own = valid_module(&Source::file(&path), &format!("{flags} -DHIDDEN"));
    judge(Code::Module(&to_spirv(&to_llvm(&own))), "a trip through LLVM IR");
    valid_module(&Source::file(&path), &format!("{flags} --address-bits 32 --spirv-version 1.6"));
}

macro_rules! programs {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            check(stringify!($name));
        }
    )*};
}

programs!(scalars vectors records initializers control_flow functions builtins rounding groups version_2 clang_builtins);

#[test]
fn a_struct_argument_has_the_layout_of_the_host() {
    #[repr(C)]
    struct Given(u8, [u16; 3], u64, f32);
    let text = "typedef struct { uchar a; ushort b[3]; ulong c; float d; } Given;
        kernel void k(global uint *out, Given given) {
            out[0] = given.a + given.b[out[1]] + (given.c >> 32) + given.d;
        }";
    let mut words = [0, 2];
    let given = Given(1, [0, 0, 20], 300 << 32, 4000.0);
    run(
        Code::Module(&valid_module(&Source::new("k.cl", text), "")),
        "k",
        [1, 1],
        &mut words,
        Some(&given),
    );
    assert_eq!(words[0], 4321);
}

fn outcome(text: &str) -> [u32; 4] {
    let mut words = [1, 2, 3, 4];
    run::<()>(
        Code::Module(&valid_module(&Source::new("k.cl", text), "")),
        "k",
        [1, 1],
        &mut words,
        None,
    );
    words
}

#[test]
fn the_fourth_of_three_lanes_is_never_written() {
    assert_eq!(
        outcome("kernel void k(global int4 *o) { int4 v = *o; v.wyz.hi = (int2)(7, 8); *o = v; }"),
        [1, 2, 7, 4]
    );
}

#[test]
fn a_constant_is_worked_out_once_and_a_chain_of_them_is_bounded() {
    let chain = |length: u32| {
        let links: String = (1..=length)
            .map(|at| format!("constant uint4 c{at} = c{0} + c{0} - c{0} + 1;", at - 1))
            .collect();
        format!(
            "constant uint4 c0 = 0; {links} kernel void k(global uint4 *o) {{ *o += c{length}; }}"
        )
    };
    assert_eq!(outcome(&chain(60)), [61, 62, 63, 64]);
    assert!(
        compile(&Source::new("k.cl", &chain(5000)), "")
            .unwrap_err()
            .to_string()
            .contains("limit of 64")
    );
}

#[test]
fn the_example_counts_its_values() {
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/histogram.cl");
    let mut words: Vec<u32> =
        [0; 16].into_iter().chain((0..256).map(|value| value * value)).collect();
    let expected: Vec<u32> = (0..16)
        .map(|bin| words[16..].iter().filter(|&value| value % 16 == bin).count() as u32)
        .collect();
    run::<()>(
        Code::Module(&valid_module(&Source::file(&example), "")),
        "histogram",
        [256, 64],
        &mut words,
        None,
    );
    assert_eq!(words[..16], expected);
}
