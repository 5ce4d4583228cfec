//! Internal to lanec: runs a pipeline description on a Vulkan device.
//!
//! [`Pipeline::parse`] reads the YAML format of LLVM's offload-test-suite, [`Device::run`] leaves
//! the results in the pipeline's buffers, and [`Pipeline::check`] holds them to the description's
//! rules.

#[cfg(feature = "cli")]
pub mod command;
mod description;
mod error;
mod image;
mod interface;
#[allow(unsafe_code, reason = "this module calls Vulkan")]
mod vulkan;
mod yaml;

pub use description::{Mismatch, Pipeline, ShaderDescription, Stage};
pub use error::{Error, Position};
pub use vulkan::{Device, DeviceOptions};
