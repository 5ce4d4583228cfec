//! Runs gfx11 code objects on the CPU, in waves of 32 lanes, so that tests can check the values
//! that AMDGPU code computes. It follows AMD's "RDNA3 Instruction Set Architecture" reference
//! guide.
//!
//! `llvm-objdump-22` decodes the instructions, and the emulator gives each mnemonic its meaning. It
//! is strict where hardware is unforgiving:
//!
//! - A load's result does not exist until the code has waited for it.
//! - Registers, LDS and scratch start as garbage.
//! - An access outside an allocation, or past the descriptor's registers, is a [`Fault`].
//! - Transcendental instructions can be made to err, by [`Device::transcendentals`].
//!
//! Waves take turns at barriers and no cache is modelled, so it finds no races.
#![forbid(unsafe_code)]

mod access;
mod images;
mod launch;
mod memory;
mod program;
mod scalar;
mod syntax;
mod vector;
mod wave;

use std::fmt;

pub use self::images::{Addressing, Image, ImageShape, Sampler, TexelFormat};
pub use self::launch::{Argument, Launch};
use self::memory::Memory;
pub use self::program::Program;

/// Why a code object cannot be loaded, or what its code did wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault(String);

type Result<T, E = Fault> = std::result::Result<T, E>;

fn fault<T>(message: impl fmt::Display) -> Result<T> {
    Err(Fault(message.to_string()))
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Fault {}

/// How the instructions that the ISA does not define exactly round their results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Transcendentals {
    #[default]
    Nearest,
    /// Each errs by as much as the ISA allows: up to one unit in the last place, and 2^29 units in
    /// a double. The direction depends on the operand.
    Worst,
}

/// A GPU with its memory.
#[derive(Default)]
pub struct Device {
    pub transcendentals: Transcendentals,
    memory: Memory,
}

impl Device {
    /// Copies bytes to new device memory, and gives its address.
    pub fn allocate(&mut self, contents: &[u8]) -> u64 {
        self.memory.allocate(contents.to_vec(), true)
    }

    /// The contents of the allocation that starts at an address.
    pub fn contents(&self, address: u64) -> &[u8] {
        self.memory.contents(address)
    }
}
