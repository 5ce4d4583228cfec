//! LLVM IR as text, through to each of its back ends.
#![no_main]

use lanec_fuzz::{compile, kernel_targets};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Bitcode is read by libLLVM.
    if str::from_utf8(bytes).is_ok() {
        compile("a.ll", bytes, &kernel_targets());
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    lanec_fuzz::mutate::words(data, size, most, seed)
});
