//! OpenCL C, through to each of its back ends.
#![no_main]

use lanec_fuzz::{compile, kernel_targets};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let versions = ["-cl-std=CL1.2", "-cl-std=CL2.0", "-cl-std=CL3.0"];
    let choices = versions
        .map(|version| kernel_targets().map(|options| options.opencl_flags([version]).unwrap()));
    compile("a.cl", bytes, choices.as_flattened());
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    lanec_fuzz::mutate::words(data, size, most, seed)
});
