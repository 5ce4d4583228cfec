//! Internal to lanec: writes the IR as SPIR-V, and [`read`]s the SPIR-V of kernels.
//!
//! `writer` holds what all of SPIR-V shares: sections, types, constants, blocks, arithmetic and atomics.
//! [`vulkan`] adds structured control flow, resources and stages, and [`kernel`] addresses, calls and OpenCL's library.
#![forbid(unsafe_code)]

#[macro_use]
#[cfg_attr(
    not(all(feature = "kernels", feature = "vulkan")),
    allow(unused, reason = "each flavour uses only a part")
)]
mod writer;

#[cfg(feature = "kernels")]
pub mod kernel;
#[cfg(feature = "kernels")]
pub mod read;
#[cfg(feature = "vulkan")]
pub mod vulkan;

use rspirv::binary::Disassemble;

/// The assembly text of a module that this crate wrote. For other words it may be a comment that says what is wrong.
pub fn disassemble(words: &[u32]) -> String {
    try_disassemble(words).unwrap_or_else(|error| format!("; cannot be disassembled: {error}\n"))
}

/// The same for a module from elsewhere, which may be damaged.
pub fn try_disassemble(words: &[u32]) -> Result<String, String> {
    let module = rspirv::dr::load_words(words).map_err(|error| error.to_string())?;
    Ok(module.disassemble() + "\n")
}
