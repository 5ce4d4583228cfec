//! Atomics, fences and barriers, whose scopes and orderings a kernel may know only at run time.

use lanec_cl_builtins::{Encoding, Term};
use lanec_ir::{Type, Value};
use spirv::Op;

use super::KernelWriter;
use crate::writer::{Id, Word, Words};

impl KernelWriter<'_> {
    pub(super) fn either(&mut self, a: Word, b: Word) -> Word {
        match (a, b) {
            (Word::Known(a), Word::Known(b)) => Word::Known(a | b),
            (Word::Known(0), other) | (other, Word::Known(0)) => other,
            _ => Word::Computed(value!(
                self,
                BitwiseOr,
                self.ty(Type::I32),
                self.word_id(a),
                self.word_id(b)
            )),
        }
    }

    pub(super) fn recoded(&mut self, terms: impl Iterator<Item = Term>, word: Word) -> Word {
        let input = match word {
            Word::Known(bits) => return Word::Known(Term::evaluate(terms, bits)),
            Word::Computed(id) => id,
        };
        terms.filter(|term| term.gives != 0).fold(Word::Known(0), |result, term| {
            let ty = self.ty(Type::I32);
            let masked = if term.mask == !0 {
                input
            } else {
                value!(self, BitwiseAnd, ty, input, self.word(term.mask))
            };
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
        let &[ref scopes @ .., ordering, fenced] = self.function.operands(instruction) else {
            return 0;
        };
        let mut words: Vec<Word> =
            scopes.iter().map(|&scope| self.encoded(Encoding::SPIRV_SCOPE, scope)).collect();
        let ordering = self.encoded(Encoding::SPIRV_ORDERING, ordering);
        let fenced = self.encoded(Encoding::SPIRV_FENCE, fenced);
        words.push(self.either(ordering, fenced));
        let operands: Words = words.into_iter().map(|word| self.word_id(word)).collect();
        self.effect(
            if scopes.len() == 2 { Op::ControlBarrier } else { Op::MemoryBarrier },
            &operands,
        )
    }

    pub(super) fn kernel_atomic(&mut self, instruction: Value) -> Id {
        let atomic = self.begin_atomic(instruction);
        let stored = if atomic.op == Op::AtomicCompareExchange {
            atomic.numbers.as_bits()
        } else {
            atomic.numbers
        };
        if stored.components > 1 || !stored.scalar.is_scalar() {
            return self.unsupported("an atomic operation on a pointer or a vector in SPIR-V");
        } else if (atomic.op, stored.scalar) == (Op::AtomicFAddEXT, Type::F16) {
            self.require_extension("SPV_EXT_shader_atomic_float_add");
        }
        let pointer = self.pointing_to(self.function.operands(instruction)[0], stored.scalar);
        let mut operands = Words::from_slice(&[pointer]);
        let orderings =
            atomic.orderings.iter().map(|&ordering| (Encoding::SPIRV_ORDERING, ordering));
        for (encoding, value) in
            [(Encoding::SPIRV_SCOPE, atomic.scope)].into_iter().chain(orderings)
        {
            let word = self.encoded(encoding, value);
            operands.push(self.word_id(word));
        }
        self.finish_atomic(&atomic, operands, stored)
    }
}
