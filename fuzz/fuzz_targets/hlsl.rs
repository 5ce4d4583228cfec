//! HLSL, through to each of its back ends.
#![no_main]

use lanec_fuzz::{compile, options};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let choices = [
        options("vulkan1.3", "").reflect(true),
        options("vulkan1.1", "-HV 2018 -fvk-use-dx-layout -enable-16bit-types"),
        options("vulkan1.3", "").library(true),
        options("dxil", "-enable-16bit-types").reflect(true),
        options("dxil", "-Zpr").emit(lanec::Emit::Assembly),
        options("dxil", "").library(true),
        options("gfx1100", "").emit(lanec::Emit::Llvm),
    ];
    compile("a.hlsl", bytes, &choices);
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    lanec_fuzz::mutate::words(data, size, most, seed)
});
