//! AMDGPU code, by the values that it computes in the emulator.

mod gpu;
mod images;
mod linking;
mod machine;
mod math;
mod programs;
mod quality;
mod strictness;

use lanec::Source;

use crate::gpu::{Gpu, options};

fn opencl(text: &str, flags: &str) -> Gpu {
    Gpu::compile(&Source::new("k.cl", text), &options(flags))
}
