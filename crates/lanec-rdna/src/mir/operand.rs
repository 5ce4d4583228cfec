//! Operands. Each is one word of 32 bits, and anything wider is a *tuple* of them.

use cranelift_entity::entity_impl;

use crate::isa::Register;

/// One word of an SSA value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Temp(u32);
entity_impl!(Temp, "%");

/// Where a temporary lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bank {
    /// One value for the wave: a uniform number, or a mask with a bit for each lane.
    Scalar,
    /// A value for each lane. Only active lanes write it, so lanes that have gone different ways
    /// may use one register for different temporaries.
    Vector,
    /// A vector temporary that inactive lanes write too. Its register holds no other kind.
    WholeWave,
    /// A spilled scalar temporary, in one lane of a vector register.
    Lane,
    /// A spilled vector temporary.
    Scratch,
}

impl Bank {
    /// Whether its life follows the paths of single lanes, and not that of the wave.
    pub(crate) fn is_per_lane(self) -> bool {
        matches!(self, Bank::Vector | Bank::Scratch)
    }

    pub(crate) fn is_vector(self) -> bool {
        matches!(self, Bank::Vector | Bank::WholeWave)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TempData {
    pub(crate) bank: Bank,
    /// A mask that gathers lanes as they arrive. It is the one kind that is written more than once.
    pub(crate) is_accumulator: bool,
    /// It only carries a spilled value to or from one instruction.
    pub(crate) is_reload: bool,
    /// The register that a convention demands. Such a temporary lives only between its instruction
    /// and a copy.
    pub(crate) fixed: Option<Register>,
}

impl From<Bank> for TempData {
    fn from(bank: Bank) -> TempData {
        TempData { bank, is_accumulator: false, is_reload: false, fixed: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Word {
    Temp(Temp),
    Register(Register),
    Constant(u32),
    /// The distance to one of the function's symbols, which the linker fills in.
    Symbol(u32),
    /// An argument of a jump that needs no move.
    Undefined,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(crate) struct Marks: u8 {
        /// The instruction negates this float. A tuple has its modifiers on its first word.
        const NEGATED = 1 << 0;
        /// The instruction takes this float's magnitude, before any negation.
        const ABSOLUTE = 1 << 1;
        /// It forms a tuple with the operand before it, and must lie in the next register.
        const CONTINUES = 1 << 2;
        /// Nothing reads this scalar register again before it is written.
        const LAST_USE = 1 << 3;
    }
}

impl Marks {
    pub(crate) const MODIFIERS: Marks = Marks::NEGATED.union(Marks::ABSOLUTE);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Operand {
    pub(crate) word: Word,
    pub(crate) marks: Marks,
}

impl Operand {
    pub(crate) const ZERO: Operand = Operand::constant(0);
    pub(crate) const ONES: Operand = Operand::constant(u32::MAX);
    pub(crate) const NULL: Operand = Operand::new(Word::Register(Register::NULL));
    pub(crate) const EXEC: Operand = Operand::new(Word::Register(Register::EXEC));
    pub(crate) const UNDEFINED: Operand = Operand::new(Word::Undefined);

    pub(crate) const fn new(word: Word) -> Operand {
        Operand { word, marks: Marks::empty() }
    }

    pub(crate) const fn constant(bits: u32) -> Operand {
        Operand::new(Word::Constant(bits))
    }

    pub(crate) fn temp(self) -> Option<Temp> {
        if let Word::Temp(temp) = self.word { Some(temp) } else { None }
    }

    pub(crate) fn register(self) -> Option<Register> {
        if let Word::Register(register) = self.word { Some(register) } else { None }
    }

    pub(crate) fn bits(self) -> Option<u32> {
        if let Word::Constant(bits) = self.word { Some(bits) } else { None }
    }

    pub(crate) fn is_null(self) -> bool {
        self.word == Operand::NULL.word
    }

    pub(crate) fn is_vector_register(self) -> bool {
        self.register().is_some_and(Register::is_vector)
    }

    pub(crate) fn continues(self) -> bool {
        self.marks.contains(Marks::CONTINUES)
    }

    pub(crate) fn has_modifiers(self) -> bool {
        self.marks.intersects(Marks::MODIFIERS)
    }

    pub(crate) fn negated(self) -> Operand {
        Operand { marks: self.marks ^ Marks::NEGATED, ..self }
    }

    pub(crate) fn absolute(self) -> Operand {
        Operand { marks: (self.marks - Marks::NEGATED) | Marks::ABSOLUTE, ..self }
    }
}

impl From<Temp> for Operand {
    fn from(temp: Temp) -> Operand {
        Operand::new(Word::Temp(temp))
    }
}

impl From<Register> for Operand {
    fn from(register: Register) -> Operand {
        Operand::new(Word::Register(register))
    }
}

/// Marks words as one tuple.
pub(crate) fn tuple(words: &[Operand]) -> impl Iterator<Item = Operand> {
    words.iter().enumerate().map(|(index, &(mut operand))| {
        operand.marks.set(Marks::CONTINUES, index > 0);
        operand
    })
}

/// Splits operands into their tuples, of which most have one word.
pub(crate) fn tuples(operands: &[Operand]) -> impl DoubleEndedIterator<Item = &[Operand]> {
    operands.chunk_by(|_, next| next.continues())
}

/// The bits of one or two words that are all constant.
pub(crate) fn constant_of(tuple: &[Operand]) -> Option<u64> {
    match tuple {
        [only] => only.bits().map(u64::from),
        [low, high] => Some(u64::from(high.bits()?) << 32 | u64::from(low.bits()?)),
        _ => None,
    }
}

pub(crate) fn temps(operands: &[Operand]) -> impl Iterator<Item = Temp> {
    operands.iter().filter_map(|operand| operand.temp())
}
