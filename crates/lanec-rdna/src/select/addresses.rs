//! Pointers, and the forms in which each kind of access takes its address.

use std::ops::RangeInclusive;

use lanec_ir::{AddressSpace, Flags, Global, Op, Type, Value};

use super::{Number, Selector};
use crate::Symbol;
use crate::isa::Opcode::*;
use crate::mir::{Bank, Instruction, Operand};
use crate::program::Input;

/// An access looks through this many steps for the constants in its address.
const MOST_STEPS: u32 = 8;

/// The kinds of memory that have instructions of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Segment {
    Global,
    Lds,
    Scratch,
    /// Any of the others, as the address says.
    Flat,
}

impl Segment {
    /// Whether an address is one word.
    pub(super) fn is_narrow(self) -> bool {
        matches!(self, Segment::Lds | Segment::Scratch)
    }

    /// The offsets that an instruction holds. Only a global one may lead back from its base.
    pub(super) fn offsets(self) -> RangeInclusive<i64> {
        match self {
            Segment::Global => -4096..=4095,
            Segment::Lds => 0..=0xffff,
            Segment::Scratch | Segment::Flat => 0..=4095,
        }
    }
}

/// The sum of a base, perhaps a vector word without a sign, and a constant.
#[derive(Clone, Copy)]
pub(super) struct Address {
    pub(super) segment: Segment,
    pub(super) base: Number,
    /// Only a global address with a scalar base has one.
    pub(super) index: Option<Number>,
    pub(super) offset: i64,
    /// Whether the base is known to be a multiple of four.
    pub(super) has_aligned_base: bool,
}

impl Address {
    pub(super) fn new(segment: Segment, base: Number) -> Address {
        let base = if segment.is_narrow() { base.low_half() } else { base };
        Address { segment, base, index: None, offset: 0, has_aligned_base: false }
    }

    pub(super) fn plus(self, bytes: i64) -> Address {
        Address { offset: self.offset + bytes, ..self }
    }
}

/// An index as a word, where it is one that has been extended.
#[derive(Clone, Copy)]
enum Index {
    Signed(Value),
    Unsigned(Value),
    Wide(Value),
}

pub(super) fn narrow_pointer(offset: Number) -> Number {
    Number::pair(offset, Number::word(1))
}

impl Selector<'_> {
    pub(super) fn segment_of(&self, pointer: Value) -> Segment {
        match self.types.space(self.source[pointer].ty) {
            Some(AddressSpace::Workgroup) => Segment::Lds,
            Some(AddressSpace::Function) => Segment::Scratch,
            Some(AddressSpace::Generic) => Segment::Flat,
            _ => Segment::Global,
        }
    }

    pub(super) fn address_of_global(&mut self, global: Global) -> Number {
        if let Some(&offset) = self.unit.lds_addresses.get(&global) {
            return narrow_pointer(Number::word(offset));
        }
        let symbol = self.symbol(Symbol::Global(global));
        Number::from_words(&self.push_giving(
            Instruction::new(p_address, [], [symbol]),
            Bank::Scalar,
            2,
        ))
    }

    /// Locals whose regions do not overlap share their bytes.
    pub(super) fn allocate_local(&mut self, bytes: i64, alignment: u32) -> Number {
        let start = self.frame_top.checked_next_multiple_of(alignment.max(4)).unwrap_or(u32::MAX);
        self.frame_top = start.saturating_add(bytes.try_into().unwrap_or(u32::MAX));
        self.function.scratch_bytes = self.function.scratch_bytes.max(self.frame_top);
        narrow_pointer(Number::word(start))
    }

    /// The pointer that a `Member`, an `Element` or an `Offset` gives.
    pub(super) fn step(&mut self, step: Value) -> Number {
        let operands = self.source.operands(step);
        let pointer = self.number(operands[0]);
        let unit = self.types.step_unit(&self.source[step]).expect("it is a step") as u64;
        let base = Address::new(self.segment_of(step), pointer).base;
        let sum = match operands.get(1) {
            Some(&index) => self.indexed(base, self.index(index), unit),
            None => self.integer_with(Op::Add, base, unit),
        };
        Number { high: sum.high.or(pointer.high), ..sum }
    }

    fn index(&self, index: Value) -> Index {
        let operand = || self.source.operands(index)[0];
        match (self.source[index].ty, self.source[index].op) {
            (Type::I64, Op::SignExtend) => Index::Signed(operand()),
            (Type::I64, Op::ZeroExtend) => Index::Unsigned(operand()),
            (Type::I64, _) => Index::Wide(index),
            _ => Index::Signed(index),
        }
    }

    fn index_number(&mut self, index: Index) -> Number {
        match index {
            Index::Signed(value) => self.extended(value, true),
            Index::Unsigned(value) | Index::Wide(value) => self.extended(value, false),
        }
    }

    /// `base + index * unit`, as wide as the base.
    fn indexed(&mut self, base: Number, index: Index, unit: u64) -> Number {
        let count = self.index_number(index);
        let [low, high] = count.halves();
        let factor = Number::word(unit as u32);
        let takes_word = unit < 1 << 31;
        let count = match index {
            _ if !base.is_wide() => low,
            Index::Signed(_) if takes_word && !self.is_scalar(&[count]) => {
                return self.emit(v_mad_i64_i32, &[count, factor, base]);
            }
            Index::Signed(_) if takes_word && count.bits().is_none() => {
                let high = self.emit(s_mul_hi_i32, &[count, factor]);
                let bytes = Number::pair(self.integer(Op::Multiply, count, factor), high);
                return self.integer(Op::Add, base, bytes);
            }
            Index::Signed(_) => Number::pair(count, self.sign_of(count)),
            _ if takes_word => {
                let sum = self.product_plus(low, factor, base);
                let carried = self.integer(Op::Multiply, high, factor);
                return sum.with_top(self.integer(Op::Add, sum.top(), carried));
            }
            _ => Number::pair(low, high),
        };
        let bytes = self.integer_with(Op::Multiply, count, unit);
        self.integer(Op::Add, base, bytes)
    }

    /// The address that a pointer holds, with as much as possible left to the access to add.
    pub(super) fn address(&mut self, pointer: Value) -> Address {
        self.address_within(pointer, MOST_STEPS)
    }

    fn address_within(&mut self, pointer: Value, steps: u32) -> Address {
        let segment = self.segment_of(pointer);
        let folded = match self.source[pointer].op {
            _ if steps == 0 => None,
            Op::Member | Op::Element | Op::Offset => {
                match self.types.constant_step(self.source, pointer) {
                    Some(bytes) => Some(
                        self.address_within(self.source.operands(pointer)[0], steps - 1)
                            .plus(bytes),
                    ),
                    None => self.indexed_address(segment, pointer, steps),
                }
            }
            Op::Intrinsic => match self.stem(pointer) {
                "amdgcn.kernarg.segment.ptr" => Some(self.arguments_address()),
                "amdgcn.implicitarg.ptr" => Some(self.hidden_arguments_address()),
                _ => None,
            },
            _ => None,
        };
        folded.unwrap_or_else(|| Address::new(segment, self.number(pointer)))
    }

    pub(super) fn arguments_address(&mut self) -> Address {
        let base = self.input(Input::Arguments);
        Address { has_aligned_base: true, ..Address::new(Segment::Global, base) }
    }

    /// Other functions are given this address in the place of the arguments'.
    pub(super) fn hidden_arguments_address(&mut self) -> Address {
        self.arguments_address().plus(self.unit.kernel.map_or(0, |it| it.hidden_offset.into()))
    }

    /// Neighbours such as `p[i]` and `p[i + 1]` get one base. Where that is scalar and the index is
    /// small, the instruction adds the two.
    fn indexed_address(&mut self, segment: Segment, step: Value, steps: u32) -> Option<Address> {
        let &[pointer, index] = self.source.operands(step) else { return None };
        let unit =
            self.types.step_unit(&self.source[step]).filter(|unit| (1..1 << 20).contains(unit))?;
        // The machine looks at a flat or scratch base before it adds the offset.
        let (index, addend) = match segment {
            Segment::Global | Segment::Lds => self.without_addend(self.index(index), segment),
            _ => return None,
        };
        let mut address = self.address_within(pointer, steps - 1).plus(addend * unit);
        let (Index::Signed(value) | Index::Unsigned(value) | Index::Wide(value)) = index;
        let count = self.index_number(index).low_half();
        let used = self.used_bits(value);
        let fits_word = used + (unit as u64).next_power_of_two().ilog2() <= 32
            && (used < self.source[value].ty.bits() || matches!(index, Index::Unsigned(_)));
        if segment == Segment::Global
            && fits_word
            && address.index.is_none()
            && self.is_scalar(&[address.base])
            && !self.is_scalar(&[count])
        {
            address.index = Some(self.integer_with(Op::Multiply, count, unit as u64));
        } else {
            address.base = self.indexed(address.base, index, unit as u64);
        }
        if let Some(index) = address.index.take_if(|_| !self.is_scalar(&[address.base])) {
            address.base = self.integer(Op::Add, address.base, index.widened());
        }
        Some(Address { has_aligned_base: address.has_aligned_base && unit % 4 == 0, ..address })
    }

    /// Takes a small constant out of a sum that wraps no differently from the address.
    fn without_addend(&self, index: Index, segment: Segment) -> (Index, i64) {
        let (value, promise) = match index {
            Index::Signed(value) => (value, Flags::NO_SIGNED_WRAP),
            Index::Unsigned(value) => (value, Flags::NO_UNSIGNED_WRAP),
            Index::Wide(value) => (value, Flags::empty()),
        };
        let operation = &self.source[value];
        let wraps_alike =
            operation.flags.contains(promise) || segment.is_narrow() && operation.ty.bits() >= 32;
        if let (Op::Add | Op::Subtract, &[rest, constant]) =
            (operation.op, self.source.operands(value))
            && let Some(constant) = self.source.scalar(constant).filter(|_| wraps_alike)
            && (-1024..1024).contains(&constant.signed())
        {
            let addend =
                if operation.op == Op::Add { constant.signed() } else { -constant.signed() };
            match index {
                Index::Signed(_) => return (Index::Signed(rest), addend),
                Index::Unsigned(_) if constant.signed() >= 0 => {
                    return (Index::Unsigned(rest), addend);
                }
                Index::Unsigned(_) => {}
                Index::Wide(_) => return (self.index(rest), addend),
            }
        }
        (index, 0)
    }

    /// Moves what an instruction's offset cannot hold into the base. Neighbours then share that.
    pub(super) fn with_offset_within(
        &mut self,
        address: Address,
        offsets: RangeInclusive<i64>,
    ) -> Address {
        let Address { mut base, mut offset, .. } = address;
        if let Some(constant) = base.bits().filter(|_| address.segment.is_narrow()) {
            (base, offset) = (Number::ZERO, offset + constant as i64);
        }
        let kept = match offset {
            _ if offsets.contains(&offset) => offset,
            ..0 if address.segment != Segment::Global => 0,
            _ => offset & offsets.end(),
        };
        let base = self.integer_with(Op::Add, base, (offset - kept) as u64);
        Address { base, offset: kept, ..address }
    }

    /// The vector and the scalar address of an access that has both.
    pub(super) fn address_operands(&self, address: Address) -> [Number; 2] {
        let none = Operand::NULL.into();
        match address.segment {
            Segment::Global if self.is_scalar(&[address.base]) => {
                [address.index.unwrap_or(Number::ZERO), address.base]
            }
            Segment::Scratch if address.base == Number::ZERO => [none, none],
            Segment::Scratch if self.is_scalar(&[address.base]) => [none, address.base],
            _ => [address.base, none],
        }
    }
}
