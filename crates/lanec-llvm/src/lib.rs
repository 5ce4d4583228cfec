//! Internal to lanec: a syntax tree of LLVM IR with its parser, printer and upgrade, and the ways
//! to and from our IR.
#![forbid(unsafe_code)]

mod limits;
mod parse;
mod print;
mod read;
mod spir;
pub mod tree;
mod upgrade;
pub mod write;

pub use self::limits::{limit_attributes, size_attachments};
pub use self::read::required_wave_sizes;
pub use self::upgrade::upgrade_allocas;
pub use parse::{ParseError, parse};
pub use print::print;
pub use read::{is_portable, read};
pub use spir::{SPIR, write_spir};
pub use upgrade::{Warning, upgrade};
