//! OpenCL C, LLVM IR and SPIR-V, by the values that kernels compute on PoCL, by what modules
//! declare, and by errors.

mod built;
mod device;
mod errors;
mod modules;
mod programs;
mod translation;

use std::io::Write;
use std::process::{Command, Stdio};

use lanec::{Compiler, Error, Options, Source, Target};

fn compile(source: &Source, flags: &str) -> Result<Vec<u8>, Error> {
    let options = Options::new(Target::OpenCl).opencl_flags(flags.split_whitespace())?;
    Compiler::new().compile(source, &options).map(lanec::Output::into_bytes)
}

/// What a tool of SPIRV-Tools prints for a module that it accepts.
fn judge(tool: &str, module: &[u8]) -> String {
    let mut command = Command::new(tool);
    command.arg("-").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child =
        command.spawn().unwrap_or_else(|_| panic!("{tool} is needed; scripts/test installs it"));
    child.stdin.take().unwrap().write_all(module).unwrap();
    let verdict = child.wait_with_output().unwrap();
    assert!(verdict.status.success(), "{}", String::from_utf8_lossy(&verdict.stderr));
    String::from_utf8(verdict.stdout).unwrap()
}

fn valid_module(source: &Source, flags: &str) -> Vec<u8> {
    let module = compile(source, flags).unwrap_or_else(|error| panic!("{error}"));
    judge("spirv-val", &module);
    module
}
