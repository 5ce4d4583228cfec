//! The text form of the machine IR, in which the passes are tested.
//!
//! ```text
//! b1(%v4):
//!     %v5 = v_fma_f32 -%v4, |%s2|, 0x3f800000 clamp
//!     [%v6 %v7] = load_b64 %v0, [%s0 %s1] #16 global
//!     jump b2 lanes b3(%v5)
//! ```
//!
//! A temporary's letter is its bank, and `a` stands for an accumulator. One that must lie in a
//! register names it, as in `%v1@v0`. Brackets hold a tuple, and `#` comes before the immediate.

use std::fmt::{self, Display, Formatter};

use super::{Bank, Ending, Function, Instruction, Marks, Operand, Test, Word, tuples};

pub(super) const BANK_LETTERS: [(Bank, char); 5] = [
    (Bank::Scalar, 's'),
    (Bank::Vector, 'v'),
    (Bank::WholeWave, 'w'),
    (Bank::Lane, 'l'),
    (Bank::Scratch, 'm'),
];

impl Display for Function {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        for (id, block) in &self.blocks {
            write!(out, "{id}")?;
            self.write_in_parentheses(out, &block.parameters)?;
            writeln!(out, ":")?;
            for instruction in &block.instructions {
                writeln!(out, "    {}", self.display(instruction))?;
            }
            match block.ending {
                Ending::End => continue,
                Ending::Jump(target) => write!(out, "    jump {target}")?,
                Ending::Branch(Test::Scc, [yes, no]) => write!(out, "    if_scc {yes} {no}")?,
                Ending::Branch(_, [yes, no]) => write!(out, "    if_no_lane {yes} {no}")?,
            }
            if block.lane_targets[..] != *block.ending.targets() {
                write!(out, " lanes")?;
                block.lane_targets.iter().try_for_each(|target| write!(out, " {target}"))?;
            }
            self.write_in_parentheses(out, &block.arguments)?;
            writeln!(out)?;
        }
        Ok(())
    }
}

impl Function {
    pub(super) fn display(&self, instruction: &Instruction) -> impl Display {
        fmt::from_fn(move |out| {
            if !instruction.results().is_empty() {
                self.write_operands(out, instruction.results())?;
                write!(out, " = ")?;
            }
            write!(out, "{}", instruction.opcode.info().name)?;
            if !instruction.sources().is_empty() {
                write!(out, " ")?;
                self.write_operands(out, instruction.sources())?;
            }
            if instruction.immediate != 0 {
                write!(out, " #{}", instruction.immediate)?;
            }
            let mut names = instruction.modifiers.iter_names();
            names.try_for_each(|(name, _)| write!(out, " {}", name.to_lowercase()))
        })
    }

    fn write_in_parentheses(&self, out: &mut Formatter, operands: &[Operand]) -> fmt::Result {
        if operands.is_empty() {
            return Ok(());
        }
        write!(out, "({})", fmt::from_fn(|out| self.write_operands(out, operands)))
    }

    fn write_operands(&self, out: &mut Formatter, operands: &[Operand]) -> fmt::Result {
        for (index, tuple) in tuples(operands).enumerate() {
            let [open, close] = if tuple.len() > 1 { ["[", "]"] } else { [""; 2] };
            write!(out, "{}{open}", if index > 0 { ", " } else { "" })?;
            for &operand in tuple {
                write!(out, "{}", if operand.continues() { " " } else { "" })?;
                self.write_operand(out, operand)?;
            }
            write!(out, "{close}")?;
        }
        Ok(())
    }

    fn write_operand(&self, out: &mut Formatter, operand: Operand) -> fmt::Result {
        let if_marked = |mark, text| if operand.marks.contains(mark) { text } else { "" };
        let bar = if_marked(Marks::ABSOLUTE, "|");
        write!(out, "{}{bar}", if_marked(Marks::NEGATED, "-"))?;
        match operand.word {
            Word::Temp(temp) => {
                let data = self[temp];
                let letter =
                    if data.is_accumulator { 'a' } else { BANK_LETTERS[data.bank as usize].1 };
                write!(out, "%{letter}{}", temp.as_u32())?;
                data.fixed.iter().try_for_each(|register| write!(out, "@{register}"))?;
            }
            Word::Register(register) => write!(out, "{register}")?,
            Word::Constant(bits @ ..256) => write!(out, "{bits}")?,
            Word::Constant(bits) => write!(out, "{bits:#x}")?,
            Word::Symbol(index) => write!(out, "${index}")?,
            Word::Undefined => write!(out, "_")?,
        }
        write!(out, "{bar}{}", if_marked(Marks::LAST_USE, "!"))
    }
}
