//! A shader's buffers, which arrive as a kernel's arguments. `docs/amdgpu.md` gives the layout.

use std::cell::RefCell;
use std::collections::HashMap;

use lanec_ir::{
    AddressSpace, BufferKind, Global, GlobalKind, Module, Op, Ordering, Region, ResourceCount,
    Scope, TypeData, Value,
};
use lanec_llvm::tree::{
    self, Align, AtomicOperator, Attribute, BinaryOperator, Cast, Flags, Opcode,
};
use lanec_llvm::write::{Operand, Parameter, Writer};

use crate::lower::typed_buffers;

/// The size of one buffer's row in the table that stands for an array of them.
const ROW_BYTES: u64 = 24;

struct Buffer {
    space: AddressSpace,
    /// The size of one element, or `None` if the source fixes the buffer's whole size.
    stride: Option<u32>,
    is_array: bool,
}

/// What the host supplies for a buffer. Each number is an offset in a row.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Address = 0,
    Counter = 8,
    Bytes = 16,
}

fn describe(module: &Module, global: Global) -> Option<Buffer> {
    let data = &module.globals[global];
    let GlobalKind::Resource(resource) = &data.kind else { return None };
    let (space, stride) = match module.types[data.ty] {
        TypeData::Buffer(buffer) => match (buffer.kind, &module.types[buffer.contents]) {
            (BufferKind::Constant | BufferKind::Texture | BufferKind::PushConstant, _) => {
                (buffer.kind.space(), None)
            }
            (kind, TypeData::Array(elements)) => (kind.space(), Some(elements.stride?.max(1))),
            (kind, _) => (kind.space(), Some(1)),
        },
        _ if resource.normalization.is_some() => return None,
        _ => (AddressSpace::Storage, Some(typed_buffers::element(&module.types, data.ty)?.1)),
    };
    Some(Buffer { space, stride, is_array: resource.count != ResourceCount::One })
}

fn part_type(writer: &mut Writer, part: Part, space: AddressSpace) -> tree::Type {
    if part == Part::Bytes { writer.out.integer_type(32) } else { writer.pointer_type(space) }
}

/// The arguments of the shader that is being written.
#[derive(Default)]
pub(super) struct BufferArguments(RefCell<HashMap<(Global, Part), Operand>>);

impl BufferArguments {
    /// Gives each parameter, and its name for the loader.
    pub(super) fn declare(&self, writer: &mut Writer) -> Vec<(Parameter, String)> {
        let module = writer.module;
        let function = writer.function;
        let mut counted = Vec::new();
        function.walk(Region::BODY, &mut |each| {
            if matches!(function[each].op, Op::IncrementCounter | Op::DecrementCounter) {
                let handle = &function[function.operands(each)[0]];
                counted.extend((handle.op == Op::Resource).then(|| handle.global()));
            }
        });
        let mut parts = Vec::new();
        for global in module.globals.keys() {
            let Some(Buffer { space, stride, is_array }) = describe(module, global) else {
                continue;
            };
            parts.push((
                global,
                Part::Address,
                if is_array { AddressSpace::Constant } else { space },
            ));
            parts.extend((!is_array && stride.is_some()).then_some((global, Part::Bytes, space)));
            parts.extend((!is_array && counted.contains(&global)).then_some((
                global,
                Part::Counter,
                space,
            )));
        }
        parts.sort_by_key(|&(_, part, _)| part == Part::Counter);
        let declare = |(global, part, space)| {
            let ty = part_type(writer, part, space);
            let local = writer.out.new_local(ty);
            self.0.borrow_mut().insert((global, part), Operand::Local(local));
            let (alignment, suffix) = match part {
                Part::Address => (Align::new(4), ""),
                Part::Bytes => (None, ".bytes"),
                Part::Counter => (None, ".counter"),
            };
            let attributes = alignment.map(Attribute::Align).into_iter().collect();
            (Parameter { local, attributes }, module.globals[global].name.clone() + suffix)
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
