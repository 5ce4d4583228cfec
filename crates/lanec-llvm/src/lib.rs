//! Internal to lanec: a syntax tree of LLVM IR, with its parser, its printer and the upgrade of old IR.
#![forbid(unsafe_code)]

mod parse;
mod print;
pub mod tree;
mod upgrade;
pub mod write;

pub use parse::{ParseError, parse};
pub use print::print;
pub use upgrade::{Warning, upgrade};
