//! AMDGPU code, by the values that it computes in the emulator.

mod gpu;
mod hip;
mod images;
mod linking;
mod machine;
mod math;
mod native;
mod programs;
mod quality;
mod strictness;

use lanec::{AmdgpuBackend, Source};

use crate::gpu::{Gpu, options};

/// The same kernels from each back end.
fn opencl_twice(text: &str, flags: &str) -> [Gpu; 2] {
    [AmdgpuBackend::Llvm, AmdgpuBackend::Native]
        .map(|backend| Gpu::compile(&Source::new("k.cl", text), &options(flags).backend(backend)))
}

fn opencl(text: &str, flags: &str) -> Gpu {
    Gpu::compile(&Source::new("k.cl", text), &options(flags))
}
