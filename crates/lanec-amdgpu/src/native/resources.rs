//! Turns a shader's buffers into loads from its arguments, and a kernel's constant samplers into
//! the addresses of their descriptors.

use lanec_cl_builtins::spirv::Op as Core;
use lanec_cl_builtins::{Identity, Overload};
use lanec_device_library::{ImageUnit, sampler_descriptor};
use lanec_ir::{
    AddressSpace, AtomicOp, Builder, Category, Constant, Copier, Flags, GlobalData, GlobalKind,
    Module, Op, Operation, Ordering, Region, Scope, Type, Value, rewrite_function,
};
use lanec_source::{Diagnostic, Span};

use super::arguments::{Arguments, Passed};
use crate::abi::buffers::{Part, ROW_BYTES, describe};

/// `arguments` has those of each entry point. A shader has no function but that.
pub(super) fn lower_resources(
    module: &mut Module,
    arguments: &[Arguments],
    images: ImageUnit,
) -> Result<(), Vec<Diagnostic>> {
    let mut errors = Vec::new();
    for id in module.functions.keys() {
        let function = &module.functions[id];
        let mut has_work = false;
        function.walk(Region::BODY, &mut |value| {
            has_work |= function[value].op.category() == Category::Buffer
                || Overload::of(&function[value]).is_some();
        });
        if !has_work {
            continue;
        }
        let own = module
            .entry_points
            .iter()
            .position(|entry| entry.function == id)
            .map(|at| &arguments[at]);
        rewrite_function(
            module,
            id,
            &mut |copier: &mut Copier, builder: &mut Builder, instruction: Value| {
                let Some(overload) = Overload::of(&copier.source[instruction]) else {
                    return buffer_operation(own?, copier, builder, instruction);
                };
                let made = constant_sampler(overload, images, copier, builder, instruction);
                errors.extend(made.is_none().then(|| {
                    lanec_rdna::lacks(builder.span, format_args!("`{}`", overload.name()))
                }));
                made
            },
        );
    }
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

fn constant_sampler(
    overload: Overload,
    images: ImageUnit,
    copier: &Copier,
    builder: &mut Builder,
    instruction: Value,
) -> Option<Value> {
    let flags =
        copier.source.operands(instruction).first().and_then(|&flags| copier.source.scalar(flags));
    let flags =
        flags.filter(|_| overload.identity() == Some(Identity::Core(Core::ConstantSampler)))?;
    let words =
        sampler_descriptor(images, flags.bits as u32).map(|word| Constant::Scalar(word.into()));
    let initializer = Some(Constant::Composite(words.into()));
    let descriptor = GlobalData {
        name: "sampler".into(),
        ty: builder.module.types.array(Type::I32, 4),
        kind: GlobalKind::Variable {
            space: AddressSpace::Constant,
            initializer,
            is_constant: true,
            alignment: 16,
        },
        span: Span::NONE,
    };
    let descriptor = builder.module.globals.push(descriptor);
    let address = builder.address(descriptor);
    // A handle is its descriptor's address.
    Some(builder.intrinsic(Op::Intrinsic, "ssa.copy", copier.source[instruction].ty, &[address]))
}

fn moved(builder: &mut Builder, pointer: Value, bytes: Value) -> Value {
    let bytes = builder.resize(bytes, Type::I64, false);
    let step = Operation::new(Op::Offset, builder.type_of(pointer)).with_accessed_type(Type::I8);
    builder.instruction(step, &[pointer, bytes])
}

fn buffer_operation(
    arguments: &Arguments,
    copier: &mut Copier,
    builder: &mut Builder,
    instruction: Value,
) -> Option<Value> {
    let source = copier.source;
    let Operation { op, ty, .. } = source[instruction];
    let &handle =
        source.operands(instruction).first().filter(|_| op.category() == Category::Buffer)?;
    let global = (source[handle].op == Op::Resource).then(|| source[handle].global())?;
    let buffer = describe(builder.module, global)?;
    let index = copier.operands(builder, handle).pop();
    let constant = builder.module.types.pointer(AddressSpace::Constant);
    // Takes an argument, or reads from the table that an array of buffers is.
    let fetch = |builder: &mut Builder, part: Part, ty: Type| {
        let wanted = if index.is_some() { Part::Address } else { part };
        let is_wanted = |passed| matches!(passed, Passed::Buffer(owner, part, _) if (owner, part) == (global, wanted));
        let offset = arguments.list.iter().find(|argument| is_wanted(argument.passed))?.offset;
        let segment = builder.intrinsic(Op::Intrinsic, "amdgcn.kernarg.segment.ptr", constant, &[]);
        let offset = builder.i32(offset);
        let mut address = moved(builder, segment, offset);
        if let Some(index) = index {
            let table = builder.load(address, constant, Flags::INVARIANT);
            let row = builder.binary_with(Op::Multiply, index, ROW_BYTES);
            let row = moved(builder, table, row);
            let column = builder.i32(part as u32);
            address = moved(builder, row, column);
        }
        Some(builder.load(address, ty, Flags::INVARIANT))
    };
    Some(match op {
        Op::Contents => fetch(builder, Part::Address, ty)?,
        Op::ByteAddress => {
            let start = fetch(builder, Part::Address, ty)?;
            let offset = copier.get(builder, source.operands(instruction)[1]);
            moved(builder, start, offset)
        }
        Op::BufferLength => {
            let bytes = fetch(builder, Part::Bytes, Type::I32)?;
            builder.binary_with(Op::UnsignedDivide, bytes, buffer.stride?.into())
        }
        Op::IncrementCounter | Op::DecrementCounter => {
            let pointer = builder.module.types.pointer(buffer.space);
            let counter = fetch(builder, Part::Counter, pointer)?;
            let step = if op == Op::IncrementCounter { 1 } else { u32::MAX };
            let [step, scope, ordering] =
                [step, Scope::Device as u32, Ordering::Relaxed as u32].map(|it| builder.i32(it));
            let add = Operation::new(Op::Atomic, Type::I32).with_atomic_op(AtomicOp::Add);
            let old = builder.instruction(add, &[counter, step, scope, ordering]);
            if op == Op::IncrementCounter { old } else { builder.binary(Op::Add, old, step) }
        }
        _ => return None,
    })
}
