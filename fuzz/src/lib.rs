//! What the fuzz targets share. `scripts/fuzz` runs one.
//!
//! The fuzzer's hook ends the process at a panic, before the compiler could turn it into an error.

pub mod mutate;

use std::io;
use std::path::Path;
use std::sync::LazyLock;

use lanec::{Compiler, Options, Source};

static COMPILER: LazyLock<Compiler> = LazyLock::new(Compiler::new);

/// Compiles `bytes` as the file `name`, with one of `choices`. The length chooses, so any source
/// file is a seed.
pub fn compile(name: &str, bytes: &[u8], choices: &[Options]) {
    let options = choices[bytes.len() % choices.len()].clone();
    let level = if (bytes.len() / choices.len()).is_multiple_of(4) { 0 } else { 3 };
    let headers = |path: &Path| match path.to_str() {
        Some("check.hlsli") => {
            Ok(include_bytes!("../../crates/lanec/tests/hlsl/programs/check.hlsli").into())
        }
        Some("check.h") => {
            Ok(include_bytes!("../../crates/lanec/tests/opencl/programs/check.h").into())
        }
        Some("self") => Ok(bytes.into()),
        _ => Err(io::ErrorKind::NotFound.into()),
    };
    if let Err(error) =
        COMPILER.compile(&Source::new(name, bytes).files(&headers), &options.optimization(level))
    {
        assert!(!error.diagnostics().is_empty());
        assert!(
            !error.diagnostics().iter().any(|said| said.message().starts_with("internal error")),
            "{error}"
        );
    }
}

/// Options for the target of this name, with DXC's `flags`.
pub fn options(target: &str, flags: &str) -> Options {
    Options::new(target.parse().unwrap()).dxc_flags(flags.split_whitespace()).unwrap()
}

/// The back ends that a kernel can reach without libLLVM.
pub fn kernel_targets() -> [Options; 4] {
    let amdgpu = options("gfx1100", "");
    let native = amdgpu.clone().backend(lanec::AmdgpuBackend::Native);
    [options("opencl", ""), options("llvm", ""), amdgpu.emit(lanec::Emit::Llvm), native]
}
