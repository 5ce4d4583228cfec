//! Built-in functions in terms of the overloads that every build of the device libraries has.
//!
//! The builds differ in how they mangle a generic pointer, and none has a group's functions of narrow integers.

use lanec_cl_builtins::{Number, Overload};
use lanec_ir::{
    AddressSpace, Builder, FencedMemory, Flags, Op, Operation, Ordering, Scope, Type, Value, Values,
};

use super::conversions::saturate;

pub(super) fn lower(
    builder: &mut Builder,
    overload: Overload,
    name: &str,
    ty: Type,
    operands: &[Value],
) -> Option<Value> {
    match name {
        "fract" | "frexp" | "lgamma_r" | "modf" | "remquo" | "sincos" => {
            through_private_memory(builder, overload, name, ty, operands)
        }
        // The libraries' copies are done when they return, but each work-item has done only its share.
        "wait_group_events" => {
            let (group, memory) =
                (Scope::Workgroup as u32, FencedMemory::WORKGROUP | FencedMemory::DEVICE);
            let operands = [group, group, Ordering::AcquireRelease as u32, memory.bits()]
                .map(|each| builder.i32(each));
            Some(builder.emit(Op::Barrier, Type::VOID, &operands))
        }
        _ if name.starts_with("work_group_") && matches!(ty, Type::I8 | Type::I16) => {
            let (number, mut arguments) = (overload.number(), Values::from_slice(operands));
            let is_signed = number.is_signed();
            arguments[0] = builder.resize(arguments[0], Type::I32, is_signed);
            let wide = Overload::matching(builder, name, is_signed, Type::I32, &arguments)?.call(
                builder,
                Type::I32,
                &arguments,
            );
            // The identity of a minimum or a maximum must become the narrow one.
            Some(match name.ends_with("_min") || name.ends_with("_max") {
                true => saturate(builder, wide, Number::integer(32, is_signed), number),
                false => builder.resize(wide, ty, is_signed),
            })
        }
        _ => None,
    }
}

/// For a function whose last operand is the address of a second result.
fn through_private_memory(
    builder: &mut Builder,
    overload: Overload,
    name: &str,
    ty: Type,
    operands: &[Value],
) -> Option<Value> {
    let (&address, numbers) = operands.split_last()?;
    if builder.module.types.space(builder.type_of(address)) != Some(AddressSpace::Generic) {
        return None;
    }
    let second = overload.signature(64).parameters.last()?.pointee(&mut builder.module.types, 64);
    // Room and alignment for the whole vector, which the library writes as one.
    let bytes = builder.module.types.components(second).next_power_of_two()
        * builder.module.types.component_type(second).bits()
        / 8;
    let pointer = builder.module.types.pointer(AddressSpace::Function);
    let place = builder.instruction(
        Operation::new(Op::Local, pointer).with_accessed_type(second).with_local_alignment(bytes),
        &[],
    );
    let arguments = [numbers, &[place]].concat();
    let first =
        Overload::matching(builder, name, true, ty, &arguments)?.call(builder, ty, &arguments);
    let value = builder.load(place, second, Flags::empty());
    builder.store(address, value);
    Some(first)
}
