//! Intrinsics that copy or fill memory.

use lanec_cl_builtins::ByteRange;
use lanec_ir::{self as ir, Flags, Op, Operation, Value};

use super::Intrinsic;
use crate::read::Code;
use crate::read::function::alignment_of;
use crate::tree::{Instruction, Opcode};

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
        let range = ByteRange { start: target, size, alignment: to, flags };
        match call.name.trim_end_matches(".inline") {
            "memcpy" => range.copy_from(self.builder, source, from)?,
            "memset" if self.builder.type_of(source) == ir::Type::I8 => {
                range.fill(self.builder, source)
            }
            "memmove" if is_pointer(self, source) => range.move_from(self.builder, source, from)?,
            _ => return None,
        }
        Some(self.builder.undefined(call.ty))
    }
}
