//! Internal to lanec: what the caller decides about a compilation, as plain data.
//!
//! The command line, DXC's flags, OpenCL's options and the manifest all fill one `lanec::Options`,
//! which is made of these parts. They lie apart from the crates that obey them, so that a build
//! without some language or target still reads every flag.
#![forbid(unsafe_code)]

pub mod debug;
pub mod dxil;
mod extensions;
mod floats;
pub mod hlsl;
pub mod opencl;
pub mod vulkan;

pub use extensions::Extensions;
pub use floats::FloatPolicy;
