//! Scalars of one or two words, and the arithmetic instructions that make them.

use std::ops::Neg;

use lanec_ir::{Scalar, Type};

use super::Selector;
use crate::isa::{Kind, Opcode};
use crate::mir::{Bank, Instruction, Marks, Modifiers, Operand, Operands, constant_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Number {
    pub(super) low: Operand,
    pub(super) high: Option<Operand>,
}

impl From<Operand> for Number {
    fn from(low: Operand) -> Number {
        Number { low, high: None }
    }
}

impl Neg for Number {
    type Output = Number;

    /// Negates a float as the source of one instruction.
    fn neg(self) -> Number {
        Number { low: self.low.negated(), ..self }
    }
}

impl Number {
    pub(super) const ZERO: Number = Number::word(0);
    pub(super) const ONES: Number = Number::word(u32::MAX);
    pub(super) const EXEC: Number = Number { low: Operand::EXEC, high: None };

    pub(super) const fn word(bits: u32) -> Number {
        Number { low: Operand::constant(bits), high: None }
    }

    pub(super) fn wide(bits: u64) -> Number {
        Number::pair(Number::word(bits as u32), Number::word((bits >> 32) as u32))
    }

    pub(super) fn pair(low: Number, high: Number) -> Number {
        Number { low: low.low, high: Some(high.low) }
    }

    /// A narrow integer gets its sign in the higher bits, so that more of them need no literal.
    pub(super) fn of_type(ty: Type, bits: u64) -> Number {
        match ty {
            Type::I64 | Type::F64 => Number::wide(bits),
            Type::F16 | Type::F32 => Number::word(bits as u32),
            Type::BOOL => Number::word((bits as u32).wrapping_neg()),
            _ => Number::word(Scalar::new(ty, bits).signed() as u32),
        }
    }

    pub(super) fn float(ty: Type, value: f64) -> Number {
        Number::of_type(ty, Scalar::from_float(ty, value).bits)
    }

    pub(super) fn single(value: f64) -> Number {
        Number::float(Type::F32, value)
    }

    /// A constant that is as wide as this number.
    pub(super) fn like(self, bits: u64) -> Number {
        if self.is_wide() { Number::wide(bits) } else { Number::word(bits as u32) }
    }

    /// The low word with zeros above it, as a wide number.
    pub(super) fn widened(self) -> Number {
        Number::pair(self, Number::ZERO)
    }

    pub(super) fn from_words(words: &[Operand]) -> Number {
        Number { low: words[0], high: words.get(1).copied() }
    }

    pub(super) fn words(self) -> Operands {
        let mut words = Operands::new();
        words.push(self.low);
        self.high.into_iter().for_each(|high| words.push(high));
        words
    }

    pub(super) fn as_tuple(self) -> impl Iterator<Item = Operand> {
        let high = self.high.map(|high| Operand { marks: Marks::CONTINUES, ..high });
        std::iter::once(self.low).chain(high)
    }

    pub(super) fn is_wide(self) -> bool {
        self.high.is_some()
    }

    pub(super) fn width(self) -> u32 {
        if self.is_wide() { 64 } else { 32 }
    }

    /// The low word and the high one, which is zero if there is none.
    pub(super) fn halves(self) -> [Number; 2] {
        [self.low, self.high.unwrap_or(Operand::ZERO)].map(Number::from)
    }

    pub(super) fn low_half(self) -> Number {
        self.low.into()
    }

    /// The word that has the sign.
    pub(super) fn top(self) -> Number {
        self.high.unwrap_or(self.low).into()
    }

    pub(super) fn with_top(self, top: Number) -> Number {
        if self.is_wide() { Number::pair(self, top) } else { top }
    }

    /// The bits of a constant that has no modifiers.
    pub(super) fn bits(self) -> Option<u64> {
        match self.high {
            _ if self.low.has_modifiers() => None,
            Some(high) => constant_of(&[self.low, high]),
            None => constant_of(&[self.low]),
        }
    }

    /// The magnitude of a float, as the source of one instruction.
    pub(super) fn abs(self) -> Number {
        Number { low: self.low.absolute(), ..self }
    }
}

impl Selector<'_> {
    pub(super) fn is_scalar(&self, numbers: &[Number]) -> bool {
        let is_vector = |word| self.function.is_vector(word);
        !numbers.iter().any(|number| is_vector(number.low) || number.high.is_some_and(is_vector))
    }

    /// Adds an arithmetic instruction, and gives its result.
    pub(super) fn emit(&mut self, opcode: Opcode, sources: &[Number]) -> Number {
        self.emit_with_mask(opcode, sources)[0]
    }

    /// Gives also the lane mask that is some instructions' second result.
    pub(super) fn emit_with_mask(&mut self, opcode: Opcode, sources: &[Number]) -> [Number; 2] {
        let info = opcode.info();
        let mut results = [Number::ZERO; 2];
        for (result, &kind) in results.iter_mut().zip(info.results) {
            let bank = match self.whole_wave_exit {
                _ if info.format.is_scalar_alu() || kind == Kind::Sgpr => Bank::Scalar,
                Some(_) => Bank::WholeWave,
                None => Bank::Vector,
            };
            result.low = self.function.new_temp(bank);
            result.high = (kind.words() == 2).then(|| self.function.new_temp(bank));
        }
        self.emit_into(opcode, &results[..info.results.len()], sources);
        results
    }

    pub(super) fn emit_into(&mut self, opcode: Opcode, results: &[Number], sources: &[Number]) {
        let [results, sources] =
            [results, sources].map(|numbers| numbers.iter().flat_map(|number| number.as_tuple()));
        self.push(Instruction::new(opcode, results, sources));
    }

    pub(super) fn emit_with(
        &mut self,
        modifiers: Modifiers,
        opcode: Opcode,
        sources: &[Number],
    ) -> Number {
        let result = self.emit(opcode, sources);
        self.last_instruction().modifiers = modifiers;
        result
    }

    pub(super) fn last_instruction(&mut self) -> &mut Instruction {
        self.block().instructions.last_mut().expect("an instruction has just been added")
    }

    /// Adds the scalar instruction if its sources allow, and else the vector one.
    pub(super) fn emit_either(
        &mut self,
        [scalar, vector]: [Opcode; 2],
        sources: &[Number],
    ) -> Number {
        self.emit(if self.is_scalar(sources) { scalar } else { vector }, sources)
    }

    /// A number that all active lanes share, in scalar registers.
    pub(super) fn in_scalar(&mut self, number: Number) -> Number {
        self.of_first_lane(number, Modifiers::INVARIANT)
    }

    pub(super) fn of_first_lane(&mut self, number: Number, modifiers: Modifiers) -> Number {
        self.by_halves([number], |this, [word]| match this.is_scalar(&[word]) {
            true => word,
            false => this.emit_with(modifiers, Opcode::v_readfirstlane_b32, &[word]),
        })
    }

    /// Applies a function of words to the low words, and to the high ones if there are any.
    pub(super) fn by_halves<const N: usize>(
        &mut self,
        numbers: [Number; N],
        mut each: impl FnMut(&mut Self, [Number; N]) -> Number,
    ) -> Number {
        let low = each(self, numbers.map(Number::low_half));
        match numbers[0].is_wide() {
            true => Number::pair(low, each(self, numbers.map(Number::top))),
            false => low,
        }
    }
}
