//! A fast GPU compiler that needs nothing installed.
//!
//! A [`Compiler`] takes a [`Source`] and [`Options`], and gives an [`Output`] or an [`Error`].
//!
//! ```
//! use lanec::{Compiler, Options, Source, Target};
//!
//! let text = "
//!     RWStructuredBuffer<float> values;
//!     [numthreads(64, 1, 1)]
//!     void main(uint id : SV_DispatchThreadID) { values[id] *= SCALE; }";
//! let options = Options::new(Target::VULKAN).define("SCALE", "2.0");
//! let output = Compiler::new().compile(&Source::new("scale.hlsl", text), &options)?;
//! assert_eq!(output.bytes()[..4], 0x0723_0203_u32.to_le_bytes());
//! # Ok::<(), lanec::Error>(())
//! ```
//!
//! The default feature `cli` builds the `lanec` command; a library user turns it off, and takes
//! `all` or some of `hlsl`, `opencl`, `llvm`, `vulkan`, `dxil` and `amdgpu`. The feature `serde`
//! lets diagnostics and reflection be serialised.
#![forbid(unsafe_code)]
#![warn(missing_docs)]
#![cfg_attr(
    not(feature = "all"),
    allow(unused, reason = "each language and target uses only a part")
)]

pub mod build;
#[cfg(feature = "cli")]
mod command;
mod compilation;
mod compiler;
mod diagnostic;
mod disassembly;
pub mod dxc;
mod ends;
mod hlsl_options;
mod language;
#[cfg(any(feature = "llvm", feature = "opencl"))]
mod linking;
mod opencl_flags;
mod options;
mod output;
pub mod reflection;
mod source;
mod stage;
mod target;
mod unused;
mod words;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use command::run_command;
pub use compiler::{Compiler, Reuse};
pub use diagnostic::{Diagnostic, Severity};
pub use disassembly::disassemble;
pub use hlsl_options::{BufferLayout, HlslVersion, RegisterClass};
pub use language::Language;
pub use options::{Emit, FloatMode, Options};
pub use output::{Error, Output, Part};
pub use source::{FileSystem, Files, Source};
pub use stage::Stage;
#[cfg(feature = "amdgpu")]
pub use target::amdgpu::{AmdgpuBackend, AmdgpuTarget};
pub use target::{Target, VulkanVersion};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct ManualExamples;
