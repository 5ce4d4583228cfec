//! Keeps large arrays and structs in memory, where a copy becomes a loop.
//!
//! LLVM splits an aggregate value into its scalars, and takes quadratic time to schedule them.
//!
//! ```text
//! %a = load [4096 x f32] %p          memcpy %held, %p
//! store %q, %a                 =>    memcpy %q, %held
//! %x = extract<5> %a                 %x = load float (%held + 20)
//! ```

use lanec_ir::{AddressSpace, Flags, Op, Type, Value};

use super::{Operand, Writer};
use crate::tree;

const MOST_BYTES_IN_REGISTERS: u64 = 512;

#[derive(Clone, Copy)]
pub(super) struct AlignedAddress {
    pub(super) address: Operand,
    pub(super) alignment: u32,
}

impl Writer<'_> {
    fn is_large(&self, ty: Type) -> bool {
        self.module.types.is_aggregate(ty)
            && self.dialect.code_generator().is_some()
            && self.size(ty) > MOST_BYTES_IN_REGISTERS
    }

    /// Defines a value as the contents of memory that does not change while the value is in use.
    pub fn define_in_memory(&mut self, value: Value, address: Operand, alignment: u32) {
        if self.is_large(self.function[value].ty) {
            self.state.in_memory[value] = Some(AlignedAddress { address, alignment });
        } else {
            let ty = self.type_of(value);
            let loaded = self.out.load(ty, address, alignment);
            self.define(value, loaded);
        }
    }

    /// Writes an instruction if it loads, stores or takes apart a large value.
    pub(super) fn large_value(&mut self, instruction: Value) -> Option<()> {
        let operation = self.function[instruction];
        let is_volatile = operation.flags.contains(Flags::VOLATILE);
        let copy = |writer: &mut Self, target, source, ty| {
            let count = writer.out.integer(64, writer.size(ty) as i64);
            writer.copy_bytes(target, source, count, is_volatile);
        };
        match (operation.op, self.function.operands(instruction)) {
            (Op::Load, _) if self.is_large(operation.ty) => {
                let mut held = self.accessed(instruction);
                if !operation.is_pure() {
                    let original = held;
                    held.address = self.allocate(operation.ty, held.alignment);
                    copy(self, held, original, operation.ty);
                }
                self.state.in_memory[instruction] = Some(held);
            }
            (Op::Store, &[_, value]) => {
                let source = self.state.in_memory[value].or_else(|| self.large_constant(value))?;
                let target = self.accessed(instruction);
                copy(self, target, source, self.function[value].ty);
            }
            (Op::Extract, &[whole]) => {
                let AlignedAddress { address, alignment } = self.state.in_memory[whole]?;
                let offset =
                    self.module.types.placed_part(self.function[whole].ty, operation.index()).0;
                let count = self.out.integer(64, offset);
                let part = self.out.offset(address, 1, count, tree::Flags::empty());
                self.define_in_memory(
                    instruction,
                    part,
                    1 << (i64::from(alignment) | offset).trailing_zeros(),
                );
            }
            _ => return None,
        }
        Some(())
    }

    pub(super) fn allocate(&mut self, ty: Type, alignment: u32) -> Operand {
        let alignment = alignment.max(self.alignment_or_natural(0, ty));
        let ty = self.ty(ty);
        let pointer = self.pointer_type(AddressSpace::Function);
        self.out.allocate(ty, alignment, pointer)
    }

    fn large_constant(&mut self, value: Value) -> Option<AlignedAddress> {
        let ty = self.function[value].ty;
        (self.function[value].op == Op::Composite && self.is_large(ty)).then(|| {
            let alignment = self.alignment_or_natural(0, ty);
            let contents = self.operand(value);
            AlignedAddress { address: self.constant_table(contents, alignment), alignment }
        })
    }
}
