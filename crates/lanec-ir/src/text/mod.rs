//! The text form, which passes are tested through. Printing and parsing give back the same module,
//! without spans.
//!
//! ```text
//! type $0 = struct {name="Light", members=[{name="power", ty=f32}], size=4}
//! global @total: i32 = variable Workgroup
//! entry "main" Compute @main [] {group_size=[8, 1, 1]}
//!
//! function @main() -> void {
//!   %0: i32 = builtin<LocalIndex> [INVARIANT]
//!   %1: bool = ult %0, 4:i32
//!   %2: i32 = if<^0> %1 {
//!     exit<^0> %0
//!   } {
//!     exit<^0> 0:i32
//!   }
//!   store @total, %2
//!   return
//! }
//! ```
//!
//! Immediates stand in angle brackets, where trailing zeros may be left out. Flags follow the
//! operands in square brackets, then come `facts {...}` and the regions, each after its
//! `(parameters)` or `case [values]`.

mod code;
mod data;
mod items;
mod parser;
mod printer;

pub use self::items::{parse, print};
pub use self::parser::ParseError;
pub(crate) use self::parser::Parser;
pub(crate) use self::printer::Printer;

/// Something with one spelling, written and read side by side.
pub(crate) trait Text: Sized {
    fn print(&self, printer: &mut Printer);
    fn parse(parser: &mut Parser) -> Result<Self, ParseError>;
}
