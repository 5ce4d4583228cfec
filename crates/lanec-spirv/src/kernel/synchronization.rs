//! Atomics, fences and barriers, whose scopes and orderings a kernel may know only at run time.

use lanec_cl_builtins::{Encoding, Term};
use lanec_ir::{self as ir, AtomicOp, Type, Value};
use spirv::{Capability, Op};

use super::KernelWriter;
use crate::writer::{Id, Words};

/// A 32-bit operand.
#[derive(Clone, Copy)]
pub(super) enum Word {
    Known(u32),
    Computed(Id),
}

impl KernelWriter<'_> {
    pub(super) fn word_of(&mut self, value: Value) -> Word {
        self.function
            .scalar(value)
            .map_or_else(|| Word::Computed(self.id(value)), |known| Word::Known(known.bits as u32))
    }

    pub(super) fn word_id(&mut self, word: Word) -> Id {
        match word {
            Word::Known(bits) => self.word(bits),
            Word::Computed(id) => id,
        }
    }

    pub(super) fn either(&mut self, a: Word, b: Word) -> Word {
        match (a, b) {
            (Word::Known(a), Word::Known(b)) => Word::Known(a | b),
            (Word::Known(0), other) | (other, Word::Known(0)) => other,
            _ => Word::Computed(value!(self, BitwiseOr, self.ty(Type::I32), self.word_id(a), self.word_id(b))),
        }
    }

    pub(super) fn recoded(&mut self, terms: impl Iterator<Item = Term>, word: Word) -> Word {
        let input = match word {
            Word::Known(bits) => return Word::Known(Term::evaluate(terms, bits)),
            Word::Computed(id) => id,
        };
        terms.filter(|term| term.gives != 0).fold(Word::Known(0), |result, term| {
            let ty = self.ty(Type::I32);
            let masked =
                if term.mask == !0 { input } else { value!(self, BitwiseAnd, ty, input, self.word(term.mask)) };
            let matches = value!(self, IEqual, self.ty(Type::BOOL), masked, self.word(term.equals));
            let part = value!(self, Select, ty, matches, self.word(term.gives), self.word(0));
            self.either(result, Word::Computed(part))
        })
    }

    pub(super) fn encoded(&mut self, encoding: Encoding, value: Value) -> Word {
        let word = self.word_of(value);
        self.recoded(encoding.encoding_terms(), word)
    }

    pub(super) fn fence_or_barrier(&mut self, instruction: Value) -> Id {
        let &[ref scopes @ .., ordering, fenced] = self.function.operands(instruction) else { return 0 };
        let mut words: Vec<Word> = scopes.iter().map(|&scope| self.encoded(Encoding::SPIRV_SCOPE, scope)).collect();
        let (ordering, fenced) =
            (self.encoded(Encoding::SPIRV_ORDERING, ordering), self.encoded(Encoding::SPIRV_FENCE, fenced));
        words.push(self.either(ordering, fenced));
        let operands: Words = words.into_iter().map(|word| self.word_id(word)).collect();
        self.effect(if scopes.len() == 2 { Op::ControlBarrier } else { Op::MemoryBarrier }, &operands)
    }

    pub(super) fn kernel_atomic(&mut self, instruction: Value) -> Id {
        let (operation, all) = (self.function[instruction], self.function.operands(instruction));
        let (op, data_count) = match operation.op {
            ir::Op::AtomicLoad => (Op::AtomicLoad, 0),
            ir::Op::AtomicStore => (Op::AtomicStore, 1),
            ir::Op::CompareExchange => (Op::AtomicCompareExchange, 2),
            _ => (self.modification(AtomicOp::ALL[operation.immediates[0] as usize], operation.ty), 1),
        };
        let (data, rest) = all[1..].split_at(data_count);
        let own = self.numbers(data.first().map_or(operation.ty, |&first| self.function[first].ty));
        let stored = if op == Op::AtomicCompareExchange { own.as_bits() } else { own };
        match (stored.scalar, stored.lanes) {
            (Type::I64, 1) => self.need(Capability::Int64Atomics),
            (Type::F16, 1) if op == Op::AtomicFAddEXT => self.require_extension("SPV_EXT_shader_atomic_float_add"),
            (scalar, 1) if scalar.is_scalar() => {}
            _ => return self.unsupported("an atomic operation on a pointer or a vector in SPIR-V"),
        }
        let mut operands = Words::from_slice(&[self.pointing_to(all[0], stored.scalar)]);
        for (index, &each) in rest.iter().enumerate() {
            let word = self.encoded(if index == 0 { Encoding::SPIRV_SCOPE } else { Encoding::SPIRV_ORDERING }, each);
            operands.push(self.word_id(word));
        }
        // SPIR-V has the desired value before the expected one.
        for &value in data.iter().rev() {
            let id = self.id(value);
            operands.push(self.reinterpret(id, own, stored));
        }
        if op == Op::AtomicStore {
            return self.effect(op, &operands);
        }
        let ty = self.number_type(stored);
        let old = self.value(op, ty, &operands);
        self.reinterpret(old, stored, own)
    }
}
