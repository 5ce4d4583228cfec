//! `scripts/compare-on-gpu`, with the emulator behind a stand-in for HIP.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use lanec_emulator::{Argument, Launch};

use crate::gpu::Gpu;

/// Runs one request of `hip.c` on the files in a folder, and gives the first buffer.
fn launch(folder: &Path, request: &str) -> Vec<u8> {
    let read = |name| std::fs::read(folder.join(name)).unwrap();
    let (kernel, size) = request.split_once(' ').unwrap();
    let group: Vec<u32> = size.split(' ').map(|axis| axis.parse().unwrap()).collect();
    let mut gpu = Gpu::load(&read("code"));
    let outcomes = gpu.device.allocate(&read("outcomes"));
    let mut arguments = vec![Argument::address(outcomes)];
    if kernel == "main" {
        let size = |name| Argument::Bytes((read(name).len() as u32).to_le_bytes().into());
        let ramp = Argument::address(gpu.device.allocate(&read("ramp")));
        arguments.extend([size("outcomes"), ramp, size("ramp")]);
    }
    gpu.device.run(&gpu.program, &Launch::new(kernel, &group, &group, &arguments)).unwrap();
    gpu.device.contents(outcomes).to_vec()
}

/// Gives whether the script succeeds, and what it prints. One launch may get its results spoilt.
fn compare(names: &[&str], spoilt_launch: Option<usize>) -> (bool, String) {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folder = tempfile::tempdir().unwrap();
    let mut clang = Command::new("clang-22");
    clang.args(["-shared", "-fPIC", "-o", "hip.so"]).arg(here.join("tests/amdgpu/hip.c"));
    assert!(clang.current_dir(&folder).status().unwrap().success());

    let binaries = Path::new(env!("CARGO_BIN_EXE_lanec")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    let mut script = Command::new(here.join("../../scripts/compare-on-gpu"));
    script.args(["--hip", "./hip.so", "gfx1100"]).args(names).env("PATH", path);
    script.current_dir(&folder).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut script = script.spawn().unwrap();
    for (index, line) in BufReader::new(script.stderr.take().unwrap()).lines().enumerate() {
        let line = line.unwrap();
        let request = line.strip_prefix("launch ").unwrap_or_else(|| panic!("{line}"));
        let mut outcomes = launch(folder.path(), request);
        if spoilt_launch == Some(index) {
            outcomes.fill(0);
        }
        std::fs::write(folder.path().join("outcomes"), outcomes).unwrap();
        script.stdin.as_mut().unwrap().write_all(b"\n").unwrap();
    }
    let output = script.wait_with_output().unwrap();
    (output.status.success(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn right_results_pass() {
    let names = ["groups.cl", "integers.cl", "waves.hlsl"];
    let (passes, report) = compare(&names, None);
    assert!(passes && report.ends_with("18 of 18 runs pass\n"), "{report}");
}

#[test]
fn a_wrong_result_is_reported_with_its_program_and_back_end() {
    let (passes, report) = compare(&["groups.cl"], Some(1));
    assert!(!passes && report.ends_with("5 of 6 runs pass\n"), "{report}");
    let line = report.lines().nth(1).unwrap();
    assert!(line.starts_with("groups.cl -O0 native: the checks on lines ["), "{report}");
    assert!(line.ends_with("differs from llvm"), "{report}");
}
