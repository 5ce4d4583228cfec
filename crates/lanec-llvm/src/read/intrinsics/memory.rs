//! Intrinsics that copy or fill memory.

use lanec_ir::{self as ir, Flags, Hint, Op, Operation, Value};

use super::Intrinsic;
use crate::read::Code;
use crate::read::function::alignment_of;
use crate::tree::{Instruction, Opcode};

/// Up to this many accesses are made one by one, so that the optimiser can see through them.
const MOST_UNROLLED: u64 = 16;

/// A range of memory as whole units.
struct Units {
    ty: ir::Type,
    count: Value,
    flags: Flags,
}

impl Code<'_, '_, '_> {
    pub(super) fn memory_intrinsic(
        &mut self,
        call: &Intrinsic,
        instruction: &Instruction,
    ) -> Option<Value> {
        let is_pointer = |code: &Self, value| {
            code.builder.module.types.space(code.builder.type_of(value)).is_some()
        };
        if let ("ptrmask", &[pointer, mask]) = (call.name, call.arguments) {
            let address =
                self.builder.try_emit(Op::PointerToInt, self.builder.type_of(mask), &[pointer])?;
            let masked = self.builder.binary(Op::And, address, mask);
            let step = Operation::new(Op::Offset, self.builder.type_of(pointer));
            let distance = self.builder.binary(Op::Subtract, masked, address);
            return Some(
                self.builder
                    .instruction(step.with_accessed_type(ir::Type::I8), &[pointer, distance]),
            );
        }
        let (&[target, source, size, .., volatile], Opcode::Call(details)) =
            (call.arguments, &instruction.operation.opcode)
        else {
            return None;
        };
        let [to, from] = [0, 1].map(|index| {
            alignment_of(self.tree, details.interface.parameter_attributes[index]).unwrap_or(1)
        });
        let flags = if self.builder.function.scalar(volatile)?.bits == 0 {
            Flags::empty()
        } else {
            Flags::VOLATILE
        };
        if !is_pointer(self, target) || !self.builder.type_of(size).is_int() {
            return None;
        }
        let size = self.builder.resize(size, self.size_type(), false);
        match call.name.trim_end_matches(".inline") {
            "memcpy" => {
                self.builder.try_instruction(
                    Operation::new(Op::CopyBytes, ir::Type::VOID)
                        .with_alignment(to)
                        .with_source_alignment(from)
                        .with_flags(flags),
                    &[target, source, size],
                )?;
            }
            "memset" if self.builder.type_of(source) == ir::Type::I8 => {
                self.fill(target, source, size, to, flags)
            }
            "memmove" if is_pointer(self, source) => {
                self.shift_memory(target, source, size, to.min(from), flags)?
            }
            _ => return None,
        }
        Some(self.builder.undefined(call.ty))
    }

    fn units(&mut self, size: Value, alignment: u32, flags: Flags) -> Units {
        let known = self.builder.function.scalar(size).map_or(1, |size| size.bits);
        let shift = (known | u64::from(alignment) | 8).trailing_zeros();
        let count = self.builder.binary_with(Op::UnsignedShiftRight, size, shift.into());
        Units { ty: ir::Type::int(8 << shift).unwrap_or_default(), count, flags }
    }

    /// Loads a unit, or stores one.
    fn unit(&mut self, units: &Units, base: Value, index: Value, stored: Option<Value>) -> Value {
        let step =
            Operation::new(Op::Offset, self.builder.type_of(base)).with_accessed_type(units.ty);
        let address = self.builder.instruction(step, &[base, index]);
        match stored {
            Some(value) => self.builder.instruction(
                Operation::new(Op::Store, ir::Type::VOID).with_flags(units.flags),
                &[address, value],
            ),
            None => self.builder.load(address, units.ty, units.flags),
        }
    }

    fn few(&mut self, count: Value) -> Option<Vec<Value>> {
        let count =
            self.builder.function.scalar(count).filter(|count| count.bits <= MOST_UNROLLED)?;
        Some((0..count.bits).map(|index| self.builder.int(count.ty, index)).collect())
    }

    fn count_up(&mut self, count: Value, mut body: impl FnMut(&mut Self, Value)) {
        let zero = self.builder.zero(self.builder.type_of(count));
        let (construct, parameters) = self.builder.begin_loop(&[zero], &[], Hint::None);
        let index = parameters[0];
        let is_done = self.builder.compare(Op::Equal, index, count);
        self.builder.begin_if(is_done, Hint::None);
        self.builder.exit(construct, &[]);
        self.builder.end();
        body(self, index);
        self.builder.begin_continuing();
        let next = self.builder.binary_with(Op::Add, index, 1);
        self.builder.repeat(&[next]);
        self.builder.end();
    }

    fn fill(&mut self, target: Value, byte: Value, size: Value, alignment: u32, flags: Flags) {
        let function = &self.builder.function;
        let place = self.builder.function[target];
        let is = |value, number: u32| {
            function.scalar(value).is_some_and(|known| known.bits == number.into())
        };
        if place.op == Op::Local
            && is(byte, 0)
            && is(size, self.builder.module.size_of(place.accessed_type()))
        {
            let zero = self.builder.zero(place.accessed_type());
            self.builder.instruction(
                Operation::new(Op::Store, ir::Type::VOID)
                    .with_alignment(alignment)
                    .with_flags(flags),
                &[target, zero],
            );
            return;
        }
        let units = self.units(size, alignment, flags);
        let wide = self.builder.resize(byte, units.ty, false);
        let value = Some(self.builder.binary_with(Op::Multiply, wide, u64::MAX / 0xff));
        match self.few(units.count) {
            Some(indices) => {
                indices.into_iter().for_each(|index| _ = self.unit(&units, target, index, value))
            }
            None => self
                .count_up(units.count, |code, index| _ = code.unit(&units, target, index, value)),
        }
    }

    /// Copies between ranges that may overlap.
    fn shift_memory(
        &mut self,
        target: Value,
        source: Value,
        size: Value,
        alignment: u32,
        flags: Flags,
    ) -> Option<()> {
        let units = self.units(size, alignment, flags);
        if let Some(indices) = self.few(units.count) {
            let loaded: Vec<Value> =
                indices.iter().map(|&index| self.unit(&units, source, index, None)).collect();
            indices
                .into_iter()
                .zip(loaded)
                .for_each(|(index, value)| _ = self.unit(&units, target, index, Some(value)));
            return Some(());
        }
        let generic = self.builder.module.types.pointer(ir::AddressSpace::Generic);
        let [to, from] = [(target, source), (source, target)].map(|(own, other)| {
            let is_comparable = self.builder.type_of(other) != generic
                || self.builder.module.types.space(self.builder.type_of(own))
                    == Some(ir::AddressSpace::Constant);
            if is_comparable { Some(own) } else { self.builder.try_cast_pointer(own, generic) }
        });
        let is_forwards = self.builder.try_compare(Op::UnsignedLess, to?, from?)?;
        let last = self.builder.binary_with(Op::Subtract, units.count, 1);
        self.count_up(units.count, |code, step| {
            let backwards = code.builder.binary(Op::Subtract, last, step);
            let index = code.builder.select(is_forwards, step, backwards);
            let value = code.unit(&units, source, index, None);
            code.unit(&units, target, index, Some(value));
        });
        Some(())
    }
}
