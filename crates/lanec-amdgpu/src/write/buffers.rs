//! A shader's buffers, which arrive as a kernel's arguments. `docs/amdgpu.md` gives the layout.

use lanec_ir::{BufferKind, BufferType, Function, Global, GlobalKind, Op, Region, ResourceCount, TypeData, Value};
use lanec_llvm::write::{Operand, Writer};

fn buffer_type(writer: &Writer, global: Global) -> Option<BufferType> {
    let data = &writer.module.globals[global];
    match (&data.kind, &writer.module.types[data.ty]) {
        (GlobalKind::Resource(resource), &TypeData::Buffer(buffer)) if resource.count == ResourceCount::One => {
            Some(buffer)
        }
        _ => None,
    }
}

fn argument(ty: &str, role: &str, global: Global) -> Operand {
    Operand::new(ty, format!("%{role}{}", global.as_u32()))
}

fn counter(global: Global) -> Operand {
    argument("ptr addrspace(1)", "counter", global)
}

/// The resource whose handle is an instruction's first operand.
fn resource_of(function: &Function, instruction: Value) -> Option<Global> {
    let handle = &function[*function.operands(instruction).first()?];
    (handle.op == Op::Resource).then(|| handle.global())
}

/// Each parameter's declaration, and its name for the loader.
pub(super) fn parameters(writer: &mut Writer) -> Vec<(String, String)> {
    let (module, function, mut counted) = (writer.module, writer.function, Vec::new());
    function.walk(Region::BODY, &mut |each| {
        if matches!(function[each].op, Op::IncrementCounter | Op::DecrementCounter) {
            counted.extend(resource_of(function, each));
        }
    });
    let (mut parameters, mut counters) = (Vec::new(), Vec::new());
    for (global, data) in &module.globals {
        let Some(buffer) = buffer_type(writer, global) else { continue };
        let ty = writer.pointer_type(buffer.kind.space());
        parameters.push((argument(&format!("{ty} align 4"), "buffer", global).to_string(), data.name.clone()));
        if !matches!(buffer.kind, BufferKind::Constant | BufferKind::Texture | BufferKind::PushConstant) {
            parameters.push((argument("i32", "bytes", global).to_string(), format!("{}.bytes", data.name)));
        }
        counters
            .extend(counted.contains(&global).then(|| (counter(global).to_string(), format!("{}.counter", data.name))));
    }
    [parameters, counters].concat()
}

pub(super) fn access(writer: &mut Writer, instruction: Value) -> Option<Operand> {
    let (module, function, operation) = (writer.module, writer.function, writer.function[instruction]);
    if operation.op == Op::Resource {
        return Some(match (buffer_type(writer, operation.global()), &module.types[operation.ty]) {
            (Some(buffer), _) => argument(&writer.pointer_type(buffer.kind.space()), "buffer", operation.global()),
            (None, TypeData::Buffer(_)) => writer.unsupported("an array of buffers on AMDGPU"),
            _ => {
                writer.unsupported("a texture, typed buffer, sampler or acceleration structure in a shader for AMDGPU")
            }
        });
    }
    let (global, operands) = (resource_of(function, instruction)?, writer.operands(instruction));
    let base = &operands[0];
    Some(match operation.op {
        Op::Contents => base.clone(),
        Op::ByteAddress => {
            let offset = writer.cast("zext", &operands[1], "i64");
            writer.emit(&base.ty, format_args!("getelementptr i8, {base}, {offset}"))
        }
        Op::BufferLength => {
            let stride = match module.types[buffer_type(writer, global)?.contents] {
                TypeData::Array(array) => array.stride?,
                _ => 1,
            };
            writer.binary("udiv", &argument("i32", "bytes", global), stride.max(1))
        }
        op => {
            let step = if op == Op::IncrementCounter { 1 } else { -1 };
            let update =
                format!("atomicrmw add {}, i32 {step} syncscope(\"agent\") monotonic, align 4", counter(global));
            let old = writer.emit("i32", update);
            if step > 0 { old } else { writer.binary("add", &old, step) }
        }
    })
}
