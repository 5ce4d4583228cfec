//! 16-bit numbers in a byte-address buffer, which is an array of words and so needs no 16-bit
//! storage. Another invocation may own the other half of a word, so a lone half is stored by
//! atomics.

use lanec_ir::{Op, Type, Value};

use super::Shader;
use super::block_types::Form;
use super::descriptors::{Chain, View};
use super::memory::TypedChain;
use crate::writer::{Id, Numbers, Word};

/// The words of a buffer, and the byte offset at which an access starts.
struct Start {
    words: Chain,
    offset: Word,
}

impl Shader<'_> {
    fn start_of(&mut self, access: Value) -> Option<Start> {
        let pointer = self.function.operands(access)[0];
        let (Op::ByteAddress, &[handle, offset]) =
            (self.function[pointer].op, self.function.operands(pointer))
        else {
            self.unsupported("a member or element of a byte address");
            return None;
        };
        let descriptor = self.descriptor(handle);
        let words = self.descriptor_chain(&descriptor, View::Declared).then(self.word(0));
        Some(Start { words, offset: self.word_of(offset) })
    }

    /// The word that holds a component, and the number of the component's first bit in it.
    fn half_at(&mut self, start: &Start, component: u32) -> (TypedChain, Id) {
        let word = self.ty(Type::I32);
        let (index, shift) = match start.offset {
            Word::Known(offset) => {
                let bytes = offset.wrapping_add(2 * component);
                (self.word(bytes / 4), self.word((bytes & 2) * 8))
            }
            Word::Computed(offset) => {
                let bytes = value!(self, IAdd, word, offset, self.word(2 * component));
                let within = value!(self, BitwiseAnd, word, bytes, self.word(2));
                (
                    value!(self, ShiftRightLogical, word, bytes, self.word(2)),
                    value!(self, ShiftLeftLogical, word, within, self.word(3)),
                )
            }
        };
        (TypedChain { chain: start.words.then(index), ty: Type::I32, form: Form::default() }, shift)
    }

    pub(super) fn load_halves(&mut self, instruction: Value) -> Id {
        let Some(start) = self.start_of(instruction) else { return 0 };
        let wanted = self.numbers_of(instruction);
        let word = self.ty(Type::I32);
        let bits = self.gather(wanted.as_bits(), |writer, component| {
            let (place, shift) = writer.half_at(&start, component);
            let whole = writer.load_from(&place, Type::I32, writer.memory_operands(instruction));
            let lowered = value!(writer, ShiftRightLogical, word, whole, shift);
            value!(writer, UConvert, writer.ty(Type::I16), lowered)
        });
        self.reinterpret(bits, wanted.as_bits(), wanted)
    }

    pub(super) fn store_halves(&mut self, instruction: Value) {
        let Some(start) = self.start_of(instruction) else { return };
        let value = self.function.operands(instruction)[1];
        let id = self.id(value);
        let numbers = self.numbers_of(value);
        let bits = self.reinterpret(id, numbers, numbers.as_bits());
        let words = Numbers::new(Type::I32, numbers.components);
        let widened = self.convert(bits, numbers.as_bits(), words);
        let halves: Vec<Id> =
            (0..words.components).map(|at| self.component(widened, words, at)).collect();
        let store = |writer: &mut Self, is_aligned| {
            writer.store_in_pairs(&start, &halves, is_aligned, writer.memory_operands(instruction));
        };
        match start.offset {
            Word::Known(offset) => store(self, offset & 2 == 0),
            Word::Computed(_) if halves.len() == 1 => store(self, false),
            Word::Computed(offset) => {
                let within = value!(self, BitwiseAnd, self.ty(Type::I32), offset, self.word(2));
                for (bytes, is_aligned) in [(0, true), (2, false)] {
                    let applies =
                        value!(self, IEqual, self.ty(Type::BOOL), within, self.word(bytes));
                    self.when(applies, |writer| store(writer, is_aligned));
                }
            }
        }
    }

    /// Two halves that fill a word are stored as one.
    fn store_in_pairs(&mut self, start: &Start, halves: &[Id], is_aligned: bool, operands: &[u32]) {
        let word = self.ty(Type::I32);
        let mut component = 0;
        let (first, rest) = halves.split_at(usize::from(!is_aligned));
        for group in first.chunks(1).chain(rest.chunks(2)) {
            let (place, shift) = self.half_at(start, component);
            component += group.len() as u32;
            if let [low, high] = *group {
                let raised = value!(self, ShiftLeftLogical, word, high, self.word(16));
                let whole = value!(self, BitwiseOr, word, low, raised);
                self.store_to(&place, whole, Type::I32, operands);
                continue;
            }
            // Only bits that end as 0 are cleared, so invocations that store one value all agree.
            let zeros = value!(self, BitwiseXor, word, group[0], self.word(0xffff));
            let kept = value!(self, Not, word, value!(self, ShiftLeftLogical, word, zeros, shift));
            let ones = value!(self, ShiftLeftLogical, word, group[0], shift);
            let (pointer, _) = self.pointer_to(&place);
            let (device, relaxed) = (self.device_scope(), self.word(0));
            value!(self, AtomicAnd, word, pointer, device, relaxed, kept);
            value!(self, AtomicOr, word, pointer, device, relaxed, ones);
        }
    }
}
