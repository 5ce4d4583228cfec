//! Typed pointers: the casts between the type that each was inferred to have and those that its
//! uses want.

use lanec_ir::{self as ir, AddressSpace, Flags, Type, Value};
use spirv::{MemoryAccess, Op};

use super::KernelWriter;
use crate::writer::{Id, Words};

impl KernelWriter<'_> {
    /// The inferred type that a value points to, or `VOID` if it is not a pointer.
    pub(super) fn pointee(&self, value: Value) -> Type {
        let operation = &self.function[value];
        match operation.op {
            ir::Op::Address => self.module.globals[operation.global()].ty,
            ir::Op::Zero | ir::Op::Undefined if self.module.types.space(operation.ty).is_some() => {
                Type::I8
            }
            _ => self.flavour.pointees[self.current()][value],
        }
    }

    pub(super) fn value_type(&mut self, value: Value) -> Id {
        match self.pointee(value) {
            Type::VOID => self.result_type(value),
            pointee => {
                let pointee = self.ty(pointee);
                self.typed_pointer(self.function[value].ty, pointee)
            }
        }
    }

    /// Casts a pointer so that it points to `pointee`. Any other value is left as it is.
    pub(super) fn pointing_to(&mut self, value: Value, pointee: Type) -> Id {
        if pointee == Type::VOID {
            return self.id(value);
        }
        let pointee = self.ty(pointee);
        self.cast_pointer(value, pointee)
    }

    pub(super) fn cast_pointer(&mut self, value: Value, pointee: Id) -> Id {
        let operation = self.function[value];
        if !operation.op.is_constant() && self.ty(self.pointee(value)) == pointee {
            return self.id(value);
        }
        let ty = self.typed_pointer(operation.ty, pointee);
        match operation.op {
            ir::Op::Zero => self.constant(Op::ConstantNull, &[ty]),
            ir::Op::Undefined => self.undefined(ty),
            _ => value!(self, Bitcast, ty, self.id(value)),
        }
    }

    /// Casts a value to the type in which memory, aggregates and function results hold it.
    pub(super) fn as_stored(&mut self, value: Value) -> Id {
        self.pointing_to(
            value,
            if self.pointee(value) == Type::VOID { Type::VOID } else { Type::I8 },
        )
    }

    /// The reverse of [`Self::as_stored`], for the result of an instruction.
    pub(super) fn as_inferred(&mut self, instruction: Value, id: Id) -> Id {
        match self.pointee(instruction) {
            Type::VOID | Type::I8 => id,
            _ => value!(self, Bitcast, self.value_type(instruction), id),
        }
    }

    pub(super) fn memory(&mut self, instruction: Value) -> Id {
        let operation = self.function[instruction];
        let operands = self.function.operands(instruction);

        let access = |ty: Type, writer: &Self, alignment: u32| {
            let volatile = if operation.flags.contains(Flags::VOLATILE) {
                MemoryAccess::VOLATILE
            } else {
                MemoryAccess::NONE
            };
            let of_scalars = writer.module.types.component_type(ty).bits().div_ceil(8).max(1);
            [
                (volatile | MemoryAccess::ALIGNED).bits(),
                if alignment == 0 { of_scalars } else { alignment },
            ]
        };
        match operation.op {
            ir::Op::Local => {
                let held = self.ty(operation.accessed_type());
                let variable = self.local(held);
                self.align(variable, operation.accessed_type(), operation.local_alignment());
                variable
            }
            ir::Op::Load => {
                let (pointer, [mask, alignment]) = (
                    self.pointing_to(operands[0], operation.ty),
                    access(operation.ty, self, operation.alignment()),
                );
                let value = value!(self, Load, self.ty(operation.ty), pointer, mask, alignment);
                self.as_inferred(instruction, value)
            }
            ir::Op::Store => {
                let ty = self.function[operands[1]].ty;
                let [mask, alignment] = access(ty, self, operation.alignment());
                effect!(
                    self,
                    Store,
                    self.pointing_to(operands[0], ty),
                    self.as_stored(operands[1]),
                    mask,
                    alignment
                )
            }
            ir::Op::CopyBytes
                if self.function.scalar(operands[2]).is_some_and(|count| count.bits == 0) =>
            {
                0
            }
            ir::Op::CopyBytes => {
                let [mask, alignment] =
                    access(Type::I8, self, operation.alignment().min(operation.source_alignment()));
                effect!(
                    self,
                    CopyMemorySized,
                    self.as_stored(operands[0]),
                    self.as_stored(operands[1]),
                    self.id(operands[2]),
                    mask,
                    alignment
                )
            }
            _ => {
                let mut words =
                    Words::from_slice(&[self.pointing_to(operands[0], operation.accessed_type())]);
                if operation.op != ir::Op::Offset {
                    words.push(self.word(0));
                }
                words.push(match operands.get(1) {
                    Some(&index) => self.id(index),
                    None => {
                        let member = self.part_index(operation.accessed_type(), operation.member());
                        self.word(member)
                    }
                });
                let ty = self.value_type(instruction);
                let is_in_bounds = operation.flags.contains(Flags::IN_BOUNDS);
                self.value(
                    if is_in_bounds { Op::InBoundsPtrAccessChain } else { Op::PtrAccessChain },
                    ty,
                    &words,
                )
            }
        }
    }

    pub(super) fn pointer_conversion(&mut self, instruction: Value) -> Id {
        use AddressSpace::{Constant, Generic, Global, GlobalDevice, GlobalHost};
        let operand = self.function.operands(instruction)[0];
        let types = &self.module.types;
        let op = match (
            types.space(self.function[operand].ty),
            types.space(self.function[instruction].ty),
        ) {
            (None, _) => {
                return value!(self, ConvertUToPtr, self.value_type(instruction), self.id(operand));
            }
            (_, None) => return self.as_is(Op::ConvertPtrToU, instruction),
            (from, to) if from == to => {
                return self.pointing_to(operand, self.pointee(instruction));
            }
            (Some(GlobalDevice | GlobalHost), Some(Global)) => Op::PtrCastToCrossWorkgroupALTERA,
            (Some(Global), Some(GlobalDevice | GlobalHost)) => Op::CrossWorkgroupCastToPtrALTERA,
            (Some(from), Some(Generic)) if from != Constant => Op::PtrCastToGeneric,
            (Some(Generic), Some(to)) if to != Constant => Op::GenericCastToPtr,
            (Some(from), Some(to)) => {
                return self.error(format!(
                    "SPIR-V cannot cast a pointer from {} to {}",
                    from.name(),
                    to.name()
                ));
            }
        };
        let pointer = self.pointing_to(operand, self.pointee(instruction));
        let ty = self.value_type(instruction);
        self.value(op, ty, &[pointer])
    }
}
