//! The header, and C programs that link the libraries from a release's archive.

use std::path::{Path, PathBuf};
use std::process::Command;

fn here(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

#[track_caller]
fn run(command: &mut Command) {
    let done = command.output().unwrap_or_else(|cause| panic!("{command:?}: {cause}"));
    assert!(done.status.success(), "{command:?}: {}", String::from_utf8_lossy(&done.stderr));
}

#[test]
fn the_header_is_what_cbindgen_writes() {
    let config = cbindgen::Config::from_file(here("cbindgen.toml")).unwrap();
    let bindings = cbindgen::Builder::new().with_config(config).with_src(here("src/lib.rs"));
    let mut header = Vec::new();
    bindings.generate().unwrap().write(&mut header);
    expect_test::expect_file!["../include/lanec.h"].assert_eq(str::from_utf8(&header).unwrap());
    run(Command::new("g++")
        .args(["-fsyntax-only", "-Werror", "-xc++"])
        .arg(here("include/lanec.h")));
}

/// Builds the example with CMake against a system's archive, and gives the unpacked archive.
fn build_example(system: &str, folder: &Path, cmake_flags: &[&str]) -> PathBuf {
    let mut dist = Command::new(here("../../scripts/dist"));
    dist.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap());
    run(dist.args(["--unpacked-debug", system]).arg(folder.join("lanec")));
    let prefix = format!("-DCMAKE_PREFIX_PATH={}", folder.join("lanec").display());
    run(Command::new("cmake")
        .arg(here("example"))
        .arg(prefix)
        .args(cmake_flags)
        .current_dir(folder));
    run(Command::new("cmake").args(["--build", "."]).current_dir(folder));
    folder.join("lanec")
}

/// Checks that a build of the example gives the bytes that the command gives.
fn check_example(program: &[&str], lanec: &[&str], folder: &Path) {
    let examples =
        [("prefix_sum.hlsl", "vulkan"), ("prefix_sum.hlsl", "dxil"), ("histogram.cl", "opencl")];
    for (source, target) in examples {
        std::fs::copy(here("../../examples").join(source), folder.join(source)).unwrap();
        let by_example = [program, &[source, target, "example.bin"]].concat();
        let by_command = [lanec, &["compile", source, "-t", target, "-o", "command.bin"]].concat();
        for line in [by_example, by_command] {
            run(Command::new("env").args(line).current_dir(folder));
        }
        let read = |name| std::fs::read(folder.join(name)).unwrap();
        assert_eq!(read("example.bin"), read("command.bin"));
    }
}

#[test]
fn c_programs_link_either_library_and_every_function_works() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let archive = build_example("linux", folder, &[]);
    for program in ["./compile", "./compile-static"] {
        check_example(&[program], &["lanec/bin/lanec"], folder);
    }
    let mut gcc = Command::new("gcc");
    gcc.args(["-std=c99", "-Wall", "-Werror", "-Ilanec/include", "-o", "everything"]);
    run(gcc
        .arg(here("tests/everything.c"))
        .arg(archive.join("lib/liblanec_c.so"))
        .current_dir(folder));
    let flags = ["-q", "--error-exitcode=1", "--leak-check=full", "./everything"];
    run(Command::new("valgrind").args(flags).current_dir(folder));
}

#[test]
fn c_programs_link_either_library_on_windows() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let flags = ["-DCMAKE_SYSTEM_NAME=Windows", "-DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc"];
    let archive = build_example("windows", folder, &flags);
    std::fs::copy(archive.join("bin/lanec_c.dll"), folder.join("lanec_c.dll")).unwrap();
    for program in ["compile.exe", "compile-static.exe"] {
        check_example(&["on-wine", program], &["on-wine", "lanec/bin/lanec.exe"], folder);
    }
}
