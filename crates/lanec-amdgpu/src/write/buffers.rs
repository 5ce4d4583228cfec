//! A shader's buffers, which arrive as a kernel's arguments. `docs/amdgpu.md` gives the layout.

use lanec_ir::{
    AddressSpace, BufferKind, Global, GlobalKind, Module, Op, Region, ResourceCount, TypeData,
    Value,
};
use lanec_llvm::write::{Operand, Writer};

use crate::lower::typed_buffers;

/// The size of one buffer's row in the table that stands for an array of them.
const ROW_BYTES: u32 = 24;

struct Buffer {
    space: AddressSpace,
    /// The size of what the source counts, or `None` if the source fixes the buffer's whole size.
    stride: Option<u32>,
    is_array: bool,
}

/// What the host supplies for a buffer. Each number is an offset in a row.
#[derive(Clone, Copy, Debug)]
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

fn argument(writer: &mut Writer, global: Global, part: Part, space: AddressSpace) -> Operand {
    let ty = if let Part::Bytes = part { "i32".into() } else { writer.pointer_type(space) };
    Operand::new(ty, format!("%{part:?}{}", global.as_u32()))
}

/// Each parameter's declaration, and its name for the loader.
pub(super) fn parameters(writer: &mut Writer) -> Vec<(String, String)> {
    let (module, function, mut counted) = (writer.module, writer.function, Vec::new());
    function.walk(Region::BODY, &mut |each| {
        if matches!(function[each].op, Op::IncrementCounter | Op::DecrementCounter) {
            let handle = &function[function.operands(each)[0]];
            counted.extend((handle.op == Op::Resource).then(|| handle.global()));
        }
    });
    let (mut parameters, mut counters) = (Vec::new(), Vec::new());
    for (global, data) in &module.globals {
        let Some(Buffer { space, stride, is_array }) = describe(module, global) else { continue };
        let address = argument(
            writer,
            global,
            Part::Address,
            if is_array { AddressSpace::Constant } else { space },
        );
        parameters.push((format!("{} align 4 {}", address.ty, address.text), data.name.clone()));
        if !is_array && stride.is_some() {
            parameters.push((
                argument(writer, global, Part::Bytes, space).to_string(),
                format!("{}.bytes", data.name),
            ));
        }
        if !is_array && counted.contains(&global) {
            counters.push((
                argument(writer, global, Part::Counter, space).to_string(),
                format!("{}.counter", data.name),
            ));
        }
    }
    [parameters, counters].concat()
}

/// Takes an argument, or reads from a table. `handle` comes straight from a resource.
fn fetch(writer: &mut Writer, handle: Value, buffer: &Buffer, part: Part) -> Operand {
    let global = writer.function[handle].global();
    let own = argument(writer, global, part, buffer.space);
    let Some(index) = writer.operands(handle).pop() else { return own };
    let table = argument(writer, global, Part::Address, AddressSpace::Constant);
    let place = format!("getelementptr [{ROW_BYTES} x i8], {table}, {index}, i32 {}", part as u32);
    let place = writer.emit(&table.ty, place);
    let value = writer.emit(&own.ty, format_args!("load {}, {place}, align 8", own.ty));
    writer.attach("invariant.load", String::new());
    value
}

/// A handle is its buffer's address.
pub(super) fn access(writer: &mut Writer, instruction: Value) -> Option<Operand> {
    let (function, op) = (writer.function, writer.function[instruction].op);
    let handle = if op == Op::Resource { instruction } else { function.operands(instruction)[0] };
    let global = (function[handle].op == Op::Resource).then(|| function[handle].global())?;
    let buffer = describe(writer.module, global)?;
    Some(match op {
        Op::Resource => fetch(writer, handle, &buffer, Part::Address),
        Op::Contents => writer.operand(handle),
        Op::ByteAddress => {
            let operands = writer.operands(instruction);
            let offset = writer.cast("zext", &operands[1], "i64");
            writer
                .emit(&operands[0].ty, format_args!("getelementptr i8, {}, {offset}", operands[0]))
        }
        Op::BufferLength => {
            let bytes = fetch(writer, handle, &buffer, Part::Bytes);
            writer.binary("udiv", &bytes, buffer.stride?)
        }
        _ => {
            let (counter, step) = (
                fetch(writer, handle, &buffer, Part::Counter),
                if op == Op::IncrementCounter { 1 } else { -1 },
            );
            let old = writer.emit(
                "i32",
                format_args!(
                    "atomicrmw add {counter}, i32 {step} syncscope(\"agent\") monotonic, align 4"
                ),
            );
            if step > 0 { old } else { writer.binary("add", &old, step) }
        }
    })
}
