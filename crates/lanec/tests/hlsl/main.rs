//! HLSL, by the values that compiled shaders compute and by the errors that wrong ones get.

/// A test for each name, which hands it to the module's `check`.
macro_rules! tests_of_files {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            check(stringify!($name));
        }
    )*};
}

mod dxil;
mod errors;
mod programs;
mod stages;
mod vulkan;
mod warnings;

use std::io::Write;
use std::process::{Command, Stdio};

use lanec::{Options, Target};

fn options(flags: &str) -> Options {
    let flags = ["-fspv-target-env=vulkan1.3"].into_iter().chain(flags.split_whitespace());
    Options::new(Target::VULKAN).dxc_flags(flags).unwrap()
}

fn validate(module: &[u8]) {
    let mut validator = Command::new("spirv-val")
        .args(["--target-env", "vulkan1.3", "--scalar-block-layout", "-"])
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("spirv-val is needed; scripts/test installs it");
    validator.stdin.take().unwrap().write_all(module).unwrap();
    let verdict = validator.wait_with_output().unwrap();
    assert!(verdict.status.success(), "{}", String::from_utf8_lossy(&verdict.stderr));
}
