//! Internal to lanec: AMDGPU code objects, through libLLVM or our own back end, and a small linker.

mod abi;
mod backend;
mod device_libraries;
mod link;
#[allow(unsafe_code)]
mod llvm;
mod lower;
mod native;
mod statistics;
mod target;
mod write;

use std::fmt;

pub use abi::preferred_wave_size;
pub use backend::{Backend, Emit, Options, Output};
pub use device_libraries::MathMode;
pub use link::link;
pub use lower::DESCRIPTION;
pub use native::compile_natively;
pub use statistics::Statistics;
pub use target::{Generation, PROCESSORS, Processor, Target, WaveSize};
pub use write::write_llvm;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The processor, its features or its wave size are wrong.
    Target(String),
    /// libLLVM or the device libraries cannot be used.
    Unavailable(String),
    /// LLVM refused the module.
    Llvm(String),
    /// LLVM gave up halfway, as it does when it cannot select an instruction.
    Fatal(String),
    /// An object cannot be read or linked.
    Object(String),
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (Error::Target(message)
        | Error::Unavailable(message)
        | Error::Llvm(message)
        | Error::Fatal(message)
        | Error::Object(message)) = self;
        formatter.write_str(message)
    }
}

impl std::error::Error for Error {}

impl From<object::Error> for Error {
    fn from(error: object::Error) -> Self {
        Error::Object(format!("cannot read the object: {error}"))
    }
}
