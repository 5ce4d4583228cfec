//! The last steps: branches between the blocks, and then bytes or an assembler's text.

mod encode;
mod layout;
mod listing;
#[cfg(test)]
mod tests;

pub(crate) use self::encode::encode;
pub(crate) use self::layout::lay_out;
pub(crate) use self::listing::write_listing;
use crate::isa::{Constant, Kind};
use crate::mir::{Instruction, Modifiers, Operand, constant_of, tuples};

/// Splits instructions into what is issued together: one, or a dual pair.
fn issues(instructions: &[Instruction]) -> impl Iterator<Item = &[Instruction]> {
    instructions.chunk_by(|first, _| first.is(Modifiers::DUAL))
}

/// The sources that an arithmetic instruction names, each with its form if it is a constant.
fn named_sources(
    instruction: &Instruction,
) -> impl Iterator<Item = (&[Operand], Kind, Option<Constant>)> {
    let kinds = instruction.opcode.info().sources;
    let hidden = usize::from(instruction.opcode.has(crate::isa::Traits::HIDES_LAST_SOURCE));
    let sources = tuples(instruction.sources()).zip(&kinds[..kinds.len() - hidden]);
    sources.map(|(tuple, &kind)| {
        (tuple, kind, constant_of(tuple).and_then(|bits| kind.constant(bits)))
    })
}
