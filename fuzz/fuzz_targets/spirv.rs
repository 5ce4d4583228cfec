//! SPIR-V, through to each of its back ends.
#![no_main]

use lanec_fuzz::{compile, kernel_targets};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| compile("a.spv", bytes, &kernel_targets()));
