//! Loads and stores. Each is as wide as its alignment allows, and a later pass joins neighbours.

use std::ops::RangeInclusive;

use lanec_ir::{AddressSpace, Flags, Op, Traits, Type, Value};
use smallvec::{SmallVec, smallvec};

use super::addresses::{Address, Segment};
use super::{Number, Selector};
use crate::isa::Opcode::{self, *};
use crate::isa::{Format, WaitCounts};
use crate::mir::{Bank, Instruction, Modifiers, Operand, Operands, tuple};

const SCALAR_OFFSETS: RangeInclusive<i64> = 0..=0xf_ffff;
const MOST_SCALAR_WORDS: usize = 16;

/// Bytes of memory, four to a word.
type Packed = SmallVec<[Number; 4]>;

/// Where and how memory is read or written.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub(super) address: Address,
    pub(super) alignment: u32,
    pub(super) modifiers: Modifiers,
    /// Whether the scalar cache, which no store reaches, is sure to hold what memory does.
    pub(super) may_be_scalar: bool,
}

impl Access {
    pub(super) fn new(address: Address, alignment: u32) -> Access {
        Access { address, alignment, modifiers: Modifiers::empty(), may_be_scalar: false }
    }

    fn plus(self, bytes: i64) -> Access {
        let alignment = 1 << (bytes | i64::from(self.alignment)).trailing_zeros();
        Access { address: self.address.plus(bytes), alignment, ..self }
    }

    /// Splits the access into those of single vector instructions, each with its first byte and its
    /// size. Only global memory needs no alignment, and LDS needs that of the whole instruction.
    fn pieces(self, bytes: usize) -> impl Iterator<Item = (Access, usize, usize)> {
        let mut done = 0;
        std::iter::from_fn(move || {
            let piece = self.plus(done as i64);
            let most = match (piece.address.segment, piece.alignment as usize) {
                (Segment::Global, _) | (Segment::Scratch, 4..) => 16,
                (_, alignment) => alignment.min(16),
            };
            let size = match (bytes - done).min(most) {
                0 => return None,
                few @ ..4 => few.min(2),
                many => many / 4 * 4,
            };
            done += size;
            Some((piece, done - size, size))
        })
    }
}

impl Selector<'_> {
    pub(super) fn memory(&mut self, value: Value) {
        let operation = self.source[value];
        let operands = self.source.operands(value);
        let words = match operation.op {
            Op::Local => {
                let ty = operation.accessed_type();
                let alignment = operation.local_alignment().max(self.types.alignment(ty));
                self.allocate_local(self.types.padded_size(ty), alignment).words()
            }
            Op::Member | Op::Element | Op::Offset => self.step(value).words(),
            Op::Load => {
                let access = self.access(value, operation.ty);
                self.load(access, operation.ty)
            }
            Op::Store => {
                let ty = self.source[operands[1]].ty;
                let access = self.access(value, ty);
                let words = self.words(operands[1]);
                self.store(access, ty, &words);
                Operands::new()
            }
            _ => unreachable!("copies have become loads and stores"),
        };
        // A volatile access is complete before the next begins, as LLVM has it.
        if operation.flags.contains(Flags::VOLATILE) && self.segment_of(operands[0]) != Segment::Lds
        {
            self.wait_for_access(value);
        }
        self.define(value, &words);
    }

    fn access(&mut self, value: Value, ty: Type) -> Access {
        use AddressSpace::{Constant, Private, PushConstant, Uniform};
        let operation = self.source[value];
        let pointer = self.source.operands(value)[0];
        let alignment = match operation.alignment() {
            0 => self.types.alignment(ty),
            stated => stated,
        };
        let mut access = Access::new(self.address(pointer), alignment);
        let space = self.types.space(self.source[pointer].ty);
        if operation.flags.contains(Flags::VOLATILE) {
            access.modifiers = Modifiers::ORDERED | Modifiers::DLC;
            access.modifiers.set(Modifiers::GLC, operation.op == Op::Load);
        } else if operation.op == Op::Load && access.address.segment == Segment::Global {
            let is_invariant = operation.is_pure()
                || matches!(space, Some(Constant | Private | PushConstant | Uniform));
            access.modifiers.set(Modifiers::INVARIANT, is_invariant);
            access.may_be_scalar = is_invariant || self.is_memory_unwritten;
        }
        self.is_memory_unwritten &= !self.may_write_device_memory(value);
        access
    }

    /// Whether an instruction writes device memory, or lets the writes of others be seen.
    pub(super) fn may_write_device_memory(&self, value: Value) -> bool {
        match self.source[value].op {
            Op::Store => !self.segment_of(self.source.operands(value)[0]).is_narrow(),
            Op::IntrinsicAccess | Op::IntrinsicWave => {
                ["store", "barrier"].iter().any(|word| self.stem(value).contains(word))
            }
            op => op.has(Traits::WRITES),
        }
    }

    pub(super) fn wait_for_memory(&mut self) {
        self.push(Instruction::control(s_waitcnt, WaitCounts::ALL.immediate()));
        self.push(Instruction::control(s_waitcnt_vscnt, 0));
    }

    /// Waits until the access just made is complete. An update counts as a store if its result goes
    /// unused, which is not known yet.
    pub(super) fn wait_for_access(&mut self, value: Value) {
        match self.source[value].op {
            Op::Load | Op::AtomicLoad => {
                self.push(Instruction::control(s_waitcnt, WaitCounts::ALL.immediate()));
            }
            _ => self.wait_for_memory(),
        }
    }

    /// Keeps the scheduler from moving an access past this place. It leaves no instruction.
    pub(super) fn keep_order(&mut self) {
        self.push(Instruction::control(s_waitcnt, WaitCounts::NONE.immediate()));
    }

    /// The offset and the type of each scalar, vector and pointer in a type.
    fn leaves(&self, ty: Type) -> SmallVec<[(i64, Type); 1]> {
        let mut leaves = SmallVec::new();
        self.types.visit_leaves(ty, 0, &mut |offset, leaf| leaves.push((offset, leaf)));
        leaves
    }

    pub(super) fn load(&mut self, access: Access, ty: Type) -> Operands {
        let mut words = Operands::new();
        for (offset, leaf) in self.leaves(ty) {
            let bytes = self.types.size(leaf) as usize;
            let access = access.plus(offset);
            let packed = self
                .load_scalar_bytes(access, bytes)
                .unwrap_or_else(|| self.load_bytes(access, bytes));
            let component = self.types.component_type(leaf);
            let size = self.types.size(component) as usize;
            for at in (0..bytes).step_by(size.min(4)) {
                let mut part =
                    self.integer_with(Op::UnsignedShiftRight, packed[at / 4], at as u64 % 4 * 8);
                if component == Type::BOOL {
                    part = self.extend(part, 8, false);
                    part = self.number_as_mask(part);
                }
                words.push(part.low);
            }
        }
        words
    }

    /// Zeros fill the last word.
    fn load_bytes(&mut self, access: Access, bytes: usize) -> Packed {
        let mut words: Packed = smallvec![Number::ZERO; bytes.div_ceil(4)];
        for (piece, start, size) in access.pieces(bytes) {
            let opcode = opcode_for(access.address.segment, false, size);
            let loaded = self.access_memory(opcode, piece, &[], size.div_ceil(4));
            for (word, &part) in words[start / 4..].iter_mut().zip(&loaded) {
                let raised = self.integer_with(Op::ShiftLeft, part.into(), start as u64 % 4 * 8);
                *word = self.integer(Op::Or, *word, raised);
            }
        }
        words
    }

    /// The scalar unit reads whole words, at addresses that are multiples of four.
    fn load_scalar_bytes(&mut self, access: Access, bytes: usize) -> Option<Packed> {
        let address = access.address;
        let skipped = if address.has_aligned_base { address.offset.rem_euclid(4) } else { 0 };
        let is_aligned = match skipped {
            0 => address.has_aligned_base || access.alignment >= 4 && bytes.is_multiple_of(4),
            _ => skipped as usize + bytes <= 4,
        };
        let is_uniform = address.index.is_none() && self.is_scalar(&[address.base]);
        if !(access.may_be_scalar && is_uniform && is_aligned) {
            return None;
        }
        let mut words = Packed::new();
        while let left @ 1.. = bytes.div_ceil(4) - words.len() {
            let count = MOST_SCALAR_WORDS.min(1 << left.ilog2());
            let piece = address.plus(4 * words.len() as i64 - skipped);
            let Address { base, offset, .. } = self.with_offset_within(piece, SCALAR_OFFSETS);
            let opcode =
                Opcode::access(Format::Smem, false, count).expect("the count is a power of two");
            let load = Instruction::new(opcode, [], base.as_tuple().chain([Operand::NULL]));
            let load = load.with_immediate(offset as i32).with(access.modifiers);
            words.extend(self.push_giving(load, Bank::Scalar, count).into_iter().map(Number::from));
        }
        if bytes < 4 {
            let lowered = self.integer_with(Op::UnsignedShiftRight, words[0], 8 * skipped as u64);
            let is_top = skipped as usize + bytes == 4;
            words[0] = if is_top { lowered } else { self.extend(lowered, 8 * bytes as u32, false) };
        }
        Some(words)
    }

    pub(super) fn store(&mut self, access: Access, ty: Type, mut words: &[Operand]) {
        for (offset, leaf) in self.leaves(ty) {
            let own = words.split_off(..self.word_count(leaf)).expect("each leaf has its words");
            let packed = self.packed(leaf, own);
            for (piece, start, size) in access.plus(offset).pieces(self.types.size(leaf) as usize) {
                let mut data = Operands::from_slice(&packed[start / 4..][..size.div_ceil(4)]);
                data[0] = self
                    .integer_with(Op::UnsignedShiftRight, data[0].into(), start as u64 % 4 * 8)
                    .low;
                let data: Operands = tuple(&data).collect();
                self.access_memory(opcode_for(access.address.segment, true, size), piece, &data, 0);
            }
        }
    }

    /// The bytes of a scalar or a vector, four to a word.
    pub(super) fn packed(&mut self, ty: Type, words: &[Operand]) -> Operands {
        let component = self.types.component_type(ty);
        let width = 8 * self.types.size(component).min(4) as u32;
        let pack = |parts: &[Operand]| {
            let mut word = Number::ZERO;
            for (index, &part) in parts.iter().enumerate() {
                let part = match component {
                    Type::BOOL => self.mask_as_number(part.into()),
                    _ if index + 1 == parts.len() => part.into(),
                    _ => self.extend(part.into(), width, false),
                };
                let raised =
                    self.integer_with(Op::ShiftLeft, part, index as u64 * u64::from(width));
                word = self.integer(Op::Or, word, raised);
            }
            word.low
        };
        words.chunks(32 / width as usize).map(pack).collect()
    }

    /// Adds a vector instruction that accesses memory, and gives the words that it returns.
    pub(super) fn access_memory(
        &mut self,
        opcode: Opcode,
        access: Access,
        data: &[Operand],
        returned: usize,
    ) -> Operands {
        let segment = access.address.segment;
        let address = self.with_offset_within(access.address, segment.offsets());
        let [vector, scalar] = self.address_operands(address);
        let modifiers = match segment {
            Segment::Lds => access.modifiers & Modifiers::ORDERED,
            Segment::Global => access.modifiers | Modifiers::GLOBAL,
            Segment::Scratch => access.modifiers | Modifiers::SCRATCH,
            Segment::Flat => access.modifiers,
        };
        let scalar = scalar.as_tuple().filter(|_| segment != Segment::Lds);
        let sources = vector.as_tuple().chain(data.iter().copied()).chain(scalar);
        let instruction =
            Instruction::new(opcode, [], sources).with_immediate(address.offset as i32);
        self.push_giving(instruction.with(modifiers), Bank::Vector, returned)
    }
}

fn opcode_for(segment: Segment, stores: bool, bytes: usize) -> Opcode {
    let (format, narrow) = match (segment, stores) {
        (Segment::Lds, false) => (Format::Ds, [ds_load_u8, ds_load_u16]),
        (Segment::Lds, true) => (Format::Ds, [ds_store_b8, ds_store_b16]),
        (_, false) => (Format::Flat, [load_u8, load_u16]),
        (_, true) => (Format::Flat, [store_b8, store_b16]),
    };
    Opcode::access(format, stores, bytes / 4).unwrap_or_else(|| narrow[bytes - 1])
}
