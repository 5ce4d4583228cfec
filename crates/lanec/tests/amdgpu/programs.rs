//! The programs that check themselves on other devices, and more that use what only AMDGPU has.

use std::path::{Path, PathBuf};
use std::process::Command;

use lanec::{AmdgpuBackend, Options, Source};
use lanec_emulator::{Argument, Launch};

use crate::gpu::{Gpu, options};

const HELD: u32 = 1;
const MOST_LINES: usize = 1024;

fn in_tests(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(path)
}

/// Word N of `outcomes` tells of the check on line N.
fn judge(text: &str, outcomes: &[u32], mode: &str) {
    let lines = text.lines().map(str::trim).zip(&outcomes[1..]).zip(1..);
    let is_check = |line: &str| line.starts_with("CHECK") || line.starts_with("NEAR");
    let checks: Vec<_> = lines.filter(|((line, _), _)| is_check(line)).collect();
    let failed: Vec<_> = checks.iter().filter(|((_, outcome), _)| **outcome != HELD).collect();
    assert!(!checks.is_empty() && failed.is_empty(), "with `{mode}`: {failed:?}");
}

/// The options with each back end, and then with ours and so few registers that it spills.
fn on_each_backend(options: Options) -> [(&'static str, Options); 3] {
    let native = options.clone().backend(AmdgpuBackend::Native);
    [
        ("LLVM", options),
        ("native", native.clone()),
        ("native, spilling", native.vector_registers(10)),
    ]
}

fn flags_of(text: &str) -> &str {
    text.lines().find_map(|line| line.strip_prefix("// flags:")).unwrap_or("")
}

fn check_kernel(path: &str, group: &[u32]) {
    let path = in_tests(path);
    let text = std::fs::read_to_string(&path).unwrap();
    for mode in ["-cl-opt-disable -DHIDDEN", "-cl-opt-disable -g -DHIDDEN", "-DHIDDEN", ""] {
        for (backend, options) in on_each_backend(options(&format!("{} {mode}", flags_of(&text)))) {
            let mut gpu = Gpu::compile(&Source::file(&path), &options);
            let mut outcomes = [0; MOST_LINES];
            gpu.run("test", [group, group], &[], &mut outcomes);
            judge(&text, &outcomes, &format!("{mode} on {backend}"));
        }
    }
}

/// What `pipeline.yaml` binds to a register on Vulkan.
fn contents_of(register: &str) -> Vec<u8> {
    match register {
        "b12" => (0..256u16).flat_map(|word| f32::from(word).to_le_bytes()).collect(),
        _ if register.starts_with('u') => vec![0; 4 * MOST_LINES],
        _ => (0..256u32).flat_map(u32::to_le_bytes).collect(),
    }
}

fn check_shader(name: &str) {
    let path = in_tests(&format!("hlsl/programs/{name}.hlsl"));
    let text = std::fs::read_to_string(&path).unwrap();
    let size = text.split_once("numthreads(").unwrap().1.split(')').next().unwrap();
    let group: Vec<u32> = size.split(',').map(|axis| axis.trim().parse().unwrap()).collect();
    let modes = ["-O0 -DHIDDEN", "-Od -Zi -DHIDDEN", "-O3 -DHIDDEN"].into_iter().flat_map(|mode| {
        let flags = format!("-T cs_6_8 {} {mode}", flags_of(&text));
        on_each_backend(options("").dxc_flags(flags.split_whitespace()).unwrap())
            .map(|(backend, options)| (format!("{mode} on {backend}"), options))
    });
    for (mode, options) in modes {
        let mut gpu = Gpu::compile(&Source::file(&path), &options);
        let (mut addresses, mut arguments) = (Vec::new(), Vec::new());
        let own = text.split("register(").skip(1).map(|rest| rest.split(')').next().unwrap());
        for register in ["u0", "t1"].into_iter().chain(own) {
            let bytes = contents_of(register);
            addresses.push(gpu.device.allocate(&bytes));
            arguments.extend(addresses.last().copied().map(Argument::address));
            if !register.starts_with('b') {
                arguments.push(Argument::Bytes((bytes.len() as u32).to_le_bytes().into()));
            }
        }
        gpu.device.run(&gpu.program, &Launch::new("main", &group, &group, &arguments)).unwrap();
        let words = gpu.device.contents(addresses[0]).as_chunks().0.iter();
        judge(&text, &words.map(|&word| u32::from_le_bytes(word)).collect::<Vec<_>>(), &mode);
    }
}

macro_rules! tests {
    ($module:ident: $check:expr; $($name:ident)*) => {
        mod $module {$(
            #[test]
            fn $name() {
                $check(stringify!($name));
            }
        )*}
    };
}

tests! {
    portable: |name| super::check_kernel(&format!("opencl/programs/{name}.cl"), &[8]);
    scalars vectors records initializers control_flow functions builtins rounding groups version_2
    clang_builtins
}

// A group of 80 work-items has two whole waves and a part of a third.
tests! {
    own: |name| super::check_kernel(&format!("amdgpu/programs/{name}.cl"), &[20, 4]);
    collectives integers machine merged_vectors
}

tests! {
    shaders: super::check_shader;
    arithmetic bit_functions control_flow float_functions initializers literals overloads statics
    fall_through waves quads nested_labels long_vectors calls lookup literal_choices matrices products
    structs templates arguments half_words legacy precision registers binding outside_members
    more_templates whole_powers byte_atomics
}

#[test]
fn a_group_of_one_lane_reduces_and_scans() {
    check_kernel("amdgpu/programs/one_lane.cl", &[1]);
}

/// The checks must hold for clang's code too, which checks the emulator.
#[test]
fn clangs_code_passes_the_same_checks() {
    let folder = tempfile::tempdir().unwrap();
    let libraries = std::env::var("ROCM_DEVICE_LIBS").expect("scripts/test sets ROCM_DEVICE_LIBS");
    for name in ["scalars", "vectors", "control_flow", "records"] {
        let path = in_tests(&format!("opencl/programs/{name}.cl"));
        let output = folder.path().join(name);
        let mut clang = Command::new("clang-22");
        clang.args(["-O2", "-w", "-DHIDDEN", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-o"]);
        clang.args([&output, &path]).arg(format!("--rocm-device-lib-path={libraries}"));
        assert!(clang.status().unwrap().success());
        let mut outcomes = [0; MOST_LINES];
        Gpu::load(&std::fs::read(output).unwrap()).run("test", [&[8], &[8]], &[], &mut outcomes);
        judge(&std::fs::read_to_string(path).unwrap(), &outcomes, name);
    }
}

#[test]
fn a_caller_with_many_large_functions_calls_some_of_them() {
    let text = "kernel void k(global double16 *p) { p[0] = sin(p[0]); p[1] = sin(p[1]); p[2] = sin(p[2]); }";
    let assembly = lanec::Compiler::new()
        .compile(&Source::new("k.cl", text), &options("").emit(lanec::Emit::Assembly));
    let calls =
        String::from_utf8(assembly.unwrap().into_bytes()).unwrap().matches("s_swappc_b64").count();
    assert!((1..48).contains(&calls), "{calls}");
    let halves = |number: f64| [number.to_bits() as u32, (number.to_bits() >> 32) as u32];
    let mut words: Vec<u32> = (0..48).flat_map(|angle| halves(angle.into())).collect();
    crate::opencl(text, "").run("k", [&[1], &[1]], &[], &mut words);
    for (angle, pair) in (0..48).zip(words.chunks(2)) {
        let sine = f64::from_bits(u64::from(pair[1]) << 32 | u64::from(pair[0]));
        assert!((sine - f64::from(angle).sin()).abs() < 1e-15, "{angle}");
    }
}

#[test]
fn printf_fills_the_runtimes_buffer_and_stops_at_its_end() {
    let text = r#"kernel void k(global int *p) { p[get_local_id(0)] = printf("n = %d\n", 7 + (int)get_local_id(0)); }"#;
    let mut gpu = crate::opencl(text, "");
    assert_eq!(Vec::from_iter(gpu.program.print_formats()), [r"1:1:4:n = %d\n"]);
    // After its header of two words, there is room for two records.
    let print_buffer = gpu.device.allocate(&[0u32, 24, 0, 0, 0, 0].map(u32::to_le_bytes).concat());
    let results = gpu.device.allocate(&[9; 12]);
    let arguments = [Argument::address(results)];
    gpu.device
        .run(&gpu.program, &Launch { print_buffer, ..Launch::new("k", &[3], &[3], &arguments) })
        .unwrap();
    assert_eq!(
        gpu.device.contents(print_buffer),
        [16u32, 24, 1, 7, 1, 8].map(u32::to_le_bytes).concat()
    );
    assert_eq!(gpu.device.contents(results), [0i32, 0, -1].map(i32::to_le_bytes).concat());
}

#[test]
fn printf_writes_the_records_and_formats_that_llvms_pass_does() {
    let text = r#"kernel void k(global int *p) {
        int n = p[0];
        printf("100%% plain: no arguments\t\n");
        printf("%c %5hd %#lx %s|%.2s\n", 'a' + n, (short)-n, 0x1234567800000000 + n, "seven", "a");
        printf("%f %e %v4hlf", n / 4.0f, n * 0.1, (float4)(1, 2, 3, n));
        printf("%v2hhd %v2hhu %v4hhx %v2hd", (char2)(-n, n), (uchar2)(200, n), (uchar4)(n), (short2)(-n));
    }"#;
    let printed = |mut gpu: Gpu| {
        let mut buffer = [0u32; 64];
        buffer[1] = 256;
        let print_buffer = gpu.device.allocate(buffer.map(u32::to_le_bytes).as_flattened());
        let arguments = [Argument::address(gpu.device.allocate(&7u32.to_le_bytes()))];
        let launch = Launch { print_buffer, ..Launch::new("k", &[1], &[1], &arguments) };
        gpu.device.run(&gpu.program, &launch).unwrap();
        let formats: Vec<String> = gpu.program.print_formats().map(String::from).collect();
        (formats, gpu.device.contents(print_buffer).to_vec())
    };
    // LLVM's own pass handles `printf` in LLVM IR, and links ROCm's allocator.
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("k.cl"), text).unwrap();
    let mut clang = Command::new("clang-22");
    clang.args(["-O2", "-w", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-nogpulib"]);
    clang
        .args(["-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "k.cl"])
        .current_dir(&folder);
    assert!(clang.status().unwrap().success());
    let with_rocm = lanec::Options::new("gfx1100".parse().unwrap());
    let expected = printed(Gpu::compile(&Source::file(folder.path().join("k.ll")), &with_rocm));
    assert_eq!(expected.0.len(), 4);
    for level in [0, 2] {
        let gpu = Gpu::compile(&Source::new("k.cl", text), &options("").optimization(level));
        assert_eq!(printed(gpu), expected, "level {level}");
    }
}

#[test]
fn printf_takes_a_choice_of_literals_and_refuses_any_other_string() {
    let text = r#"kernel void k(global int *p) { printf("%s", *p ? "four" : "no"); }"#;
    let mut gpu = crate::opencl(text, "");
    for (input, expected) in [(1u32, b"four\0\0\0\0"), (0, b"no\0\0\0\0\0\0")] {
        let print_buffer =
            gpu.device.allocate([0u32, 20, 9, 9, 9].map(u32::to_le_bytes).as_flattened());
        let arguments = [Argument::address(gpu.device.allocate(&input.to_le_bytes()))];
        let launch = Launch { print_buffer, ..Launch::new("k", &[1], &[1], &arguments) };
        gpu.device.run(&gpu.program, &launch).unwrap();
        assert_eq!(&gpu.device.contents(print_buffer)[12..], expected);
    }
    let source = Source::new("k.cl", r#"kernel void k(constant char *s) { printf("%s", s); }"#);
    let error = lanec::Compiler::new().compile(&source, &options("")).unwrap_err();
    assert!(error.to_string().contains("not a string literal"), "{error}");
}
