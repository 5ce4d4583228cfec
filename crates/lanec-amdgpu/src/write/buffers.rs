//! Declares and reads the arguments that stand for a shader's buffers.

use std::cell::RefCell;
use std::collections::HashMap;

use lanec_ir::{AddressSpace, Global, Op, Ordering, Scope, Value};
use lanec_llvm::tree::{
    self, Align, AtomicOperator, Attribute, BinaryOperator, Cast, Flags, Opcode,
};
use lanec_llvm::write::{Operand, Parameter, Writer};

use crate::abi::buffers::{self, Buffer, Part, ROW_BYTES, describe};

fn part_type(writer: &mut Writer, part: Part, space: AddressSpace) -> tree::Type {
    if part == Part::Bytes { writer.out.integer_type(32) } else { writer.pointer_type(space) }
}

/// The arguments of the shader that is being written.
#[derive(Default)]
pub(super) struct BufferArguments(RefCell<HashMap<(Global, Part), Operand>>);

impl BufferArguments {
    /// Gives each parameter, and its name for the loader.
    pub(super) fn declare(&self, writer: &mut Writer) -> Vec<(Parameter, String)> {
        let parts = buffers::arguments(writer.module, writer.function);
        let declare = |(global, part, space)| {
            let ty = part_type(writer, part, space);
            let local = writer.out.new_local(ty);
            self.0.borrow_mut().insert((global, part), Operand::Local(local));
            let alignment = Align::new(4).filter(|_| part == Part::Address);
            let attributes = alignment.map(Attribute::Align).into_iter().collect();
            (Parameter { local, attributes }, part.name(writer.module, global))
        };
        parts.into_iter().map(declare).collect()
    }

    /// Takes an argument, or reads from a table. `handle` comes straight from a resource.
    fn fetch(
        &self,
        writer: &mut Writer,
        handle: Value,
        buffer: &Buffer,
        part: Part,
    ) -> Option<Operand> {
        let global = writer.function[handle].global();
        let argument = |part| self.0.borrow().get(&(global, part)).copied();
        let Some(index) = writer.operands(handle).pop() else { return argument(part) };
        let ty = part_type(writer, part, buffer.space);
        let out = &mut writer.out;
        let row = out.offset(argument(Part::Address)?, ROW_BYTES, index, Flags::empty());
        let column = out.integer(32, part as i64);
        let address = out.offset(row, 1, column, Flags::empty());
        let value = out.load(ty, address, 8);
        out.attach("invariant.load", Vec::new());
        Some(value)
    }

    /// A handle is its buffer's address.
    pub(super) fn access(&self, writer: &mut Writer, instruction: Value) -> Option<Operand> {
        let function = writer.function;
        let op = function[instruction].op;
        let handle =
            if op == Op::Resource { instruction } else { function.operands(instruction)[0] };
        let global = (function[handle].op == Op::Resource).then(|| function[handle].global())?;
        let buffer = describe(writer.module, global)?;
        Some(match op {
            Op::Resource => self.fetch(writer, handle, &buffer, Part::Address)?,
            Op::Contents => writer.operand(handle),
            Op::ByteAddress => {
                let operands = writer.operands(instruction);
                let wide = writer.out.integer_type(64);
                let offset = writer.out.cast(Cast::ZExt, operands[1], wide);
                writer.out.offset(operands[0], 1, offset, Flags::empty())
            }
            Op::BufferLength => {
                let bytes = self.fetch(writer, handle, &buffer, Part::Bytes)?;
                let stride = writer.out.integer(32, buffer.stride?.into());
                writer.out.binary(BinaryOperator::UDiv, bytes, stride)
            }
            Op::IncrementCounter | Op::DecrementCounter => {
                let counter = self.fetch(writer, handle, &buffer, Part::Counter)?;
                let access = writer.atomic_access(Op::Atomic, 4, Scope::Device, Ordering::Relaxed);
                let out = &mut writer.out;
                let step = out.integer(32, if op == Op::IncrementCounter { 1 } else { -1 });
                let old = out.plain(
                    out.type_of(step),
                    Opcode::AtomicUpdate(AtomicOperator::Add, access),
                    &[counter, step],
                );
                if op == Op::IncrementCounter {
                    old
                } else {
                    out.binary(BinaryOperator::Add, old, step)
                }
            }
            _ => return None,
        })
    }
}
