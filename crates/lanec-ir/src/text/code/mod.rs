//! The text of a function, from its parameters on.

mod parse;
mod print;

pub(super) use self::parse::parse;
pub(super) use self::print::print;
