//! The language of root signatures, through to a container.
#![no_main]

use lanec_fuzz::{compile, options};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let source = format!(
        "#define RS {text:?}\nTexture2D t; float4 main() : SV_Target {{ return t[uint2(0, 0)]; }}"
    );
    let flags = ["-T rootsig_1_0 -E RS", "-T rootsig_1_1 -E RS", "-T ps_6_6 -rootsig-define RS"];
    compile("a.hlsl", source.as_bytes(), &flags.map(|flags| options("dxil", flags)));
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    lanec_fuzz::mutate::words(data, size, most, seed)
});
