//! The preprocessor, and the printing of its tokens.
#![no_main]

use lanec_fuzz::{compile, options};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let choices = ["", "-flegacy-macro-expansion"]
        .map(|flags| options("vulkan", flags).emit(lanec::Emit::Preprocessed));
    compile("a.hlsl", bytes, &choices);
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    lanec_fuzz::mutate::words(data, size, most, seed)
});
