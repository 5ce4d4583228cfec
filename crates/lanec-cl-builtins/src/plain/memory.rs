//! Vector loads and stores, atomics, and the sizes of images.

use lanec_ir::{
    AddressSpace, AtomicOp, Builder, Dimension, Flags, Hint, ImageOperands, Op, Operation, Ordering,
};
use lanec_ir::{Scope, Type, Value, Values};

use super::{Call, bits_of, is_nonzero};
use crate::Encoding;
use crate::variant::Axis;

/// Lists the accesses, with their types and alignment, that reach the vector at an index. A vector
/// of three components is not padded here, so its components are accessed one by one.
fn pieces(call: &mut Call, vector: Type, index: Value, base: Value) -> (Values, Type, u32) {
    let builder = &mut *call.builder;
    let component = call.overload.number().ir();
    let components = builder.module.types.components(vector);
    let step = Operation::new(Op::Offset, builder.type_of(base))
        .with_accessed_type(component)
        .with_flags(Flags::IN_BOUNDS);
    let first = builder.binary_with(Op::Multiply, index, components.into());
    let start = builder.instruction(step, &[base, first]);
    let addresses = (0..if components == 3 { 3 } else { 1 }).map(|offset| {
        let offset = builder.int(builder.type_of(index), offset);
        builder.instruction(step, &[start, offset])
    });
    (addresses.collect(), if components == 3 { component } else { vector }, component.bits() / 8)
}

pub(crate) fn load_vector(call: &mut Call) -> Option<Value> {
    let (addresses, ty, alignment) =
        pieces(call, call.result, call.arguments[0], call.arguments[1]);
    let is_constant = call.overload.variant.space(Axis::SPACE) == AddressSpace::Constant;
    let flags = if is_constant { Flags::INVARIANT } else { Flags::empty() };
    let load = Operation::new(Op::Load, ty).with_alignment(alignment).with_flags(flags);
    let parts: Values =
        addresses.iter().map(|&address| call.builder.instruction(load, &[address])).collect();
    Some(call.builder.vector(&parts))
}

pub(crate) fn store_vector(call: &mut Call) -> Option<Value> {
    let vector = call.arguments[0];
    let (addresses, ty, alignment) =
        pieces(call, call.builder.type_of(vector), call.arguments[1], call.arguments[2]);
    let parts =
        if ty.is_scalar() { call.builder.parts(vector) } else { Values::from_slice(&[vector]) };
    let store = Operation::new(Op::Store, Type::VOID).with_alignment(alignment);
    addresses
        .into_iter()
        .zip(parts)
        .map(|(address, part)| call.builder.instruction(store, &[address, part]))
        .last()
}

/// The atomics of OpenCL 1.x order nothing, but are atomic for everything that can reach their
/// memory.
fn old_scope_and_ordering(call: &mut Call) -> [Value; 2] {
    let is_local = call.overload.variant.space(Axis::SPACE) == AddressSpace::Workgroup;
    [if is_local { Scope::Workgroup } else { Scope::Device } as u32, Ordering::Relaxed as u32]
        .map(|each| call.builder.i32(each))
}

/// Builds an atomic of OpenCL 1.x. An increment or a decrement has no operand.
pub(crate) fn old_atomic(call: &mut Call, ops: [AtomicOp; 3]) -> Option<Value> {
    let operand =
        call.arguments.get(1).copied().unwrap_or_else(|| call.builder.int(call.result, 1));
    let [scope, ordering] = old_scope_and_ordering(call);
    Some(update(
        call.builder,
        call.overload.number().choose(ops),
        [call.arguments[0], operand, scope, ordering],
    ))
}

pub(crate) fn old_compare_exchange(call: &mut Call) -> Option<Value> {
    let [scope, ordering] = old_scope_and_ordering(call);
    let operands = [call.arguments, &[scope, ordering, ordering]].concat();
    Some(call.builder.emit(Op::CompareExchange, call.result, &operands))
}

fn update(builder: &mut Builder, mut op: AtomicOp, mut operands: [Value; 4]) -> Value {
    let ty = builder.type_of(operands[1]);
    if op == AtomicOp::Subtract && ty.is_float() {
        (op, operands[1]) = (AtomicOp::FloatAdd, builder.unary(Op::FloatNegate, operands[1]));
    }
    builder.instruction(Operation::new(Op::Atomic, ty).with_atomic_op(op), &operands)
}

fn ordering_at(call: &mut Call, index: usize) -> Value {
    match call.arguments.get(index) {
        Some(&given) => Encoding::OPENCL_ORDERING.decode(call.builder, given),
        None => call.builder.i32(Ordering::SequentiallyConsistent as u32),
    }
}

fn scope_at(call: &mut Call, index: usize) -> Value {
    match call.arguments.get(index) {
        Some(&given) => Encoding::OPENCL_SCOPE.decode(call.builder, given),
        None => call.builder.i32(Scope::Device as u32),
    }
}

pub(crate) fn initialize(call: &mut Call) -> Option<Value> {
    Some(call.builder.emit(Op::Store, Type::VOID, call.arguments))
}

pub(crate) fn load(call: &mut Call) -> Option<Value> {
    let operands = [call.arguments[0], scope_at(call, 2), ordering_at(call, 1)];
    Some(call.builder.emit(Op::AtomicLoad, call.result, &operands))
}

pub(crate) fn store(call: &mut Call) -> Option<Value> {
    let operands = [call.arguments[0], call.arguments[1], scope_at(call, 3), ordering_at(call, 2)];
    Some(call.builder.emit(Op::AtomicStore, Type::VOID, &operands))
}

pub(crate) fn fetch(call: &mut Call, ops: [AtomicOp; 3]) -> Option<Value> {
    let operands = [call.arguments[0], call.arguments[1], scope_at(call, 3), ordering_at(call, 2)];
    Some(update(call.builder, call.overload.number().choose(ops), operands))
}

pub(crate) fn set_flag(call: &mut Call) -> Option<Value> {
    let operands =
        [call.arguments[0], call.builder.i32(1), scope_at(call, 2), ordering_at(call, 1)];
    let old = update(call.builder, AtomicOp::Exchange, operands);
    Some(is_nonzero(call.builder, old))
}

pub(crate) fn clear_flag(call: &mut Call) -> Option<Value> {
    let operands =
        [call.arguments[0], call.builder.i32(0), scope_at(call, 2), ordering_at(call, 1)];
    Some(call.builder.emit(Op::AtomicStore, Type::VOID, &operands))
}

pub(crate) fn compare_exchange(call: &mut Call) -> Option<Value> {
    let scope = scope_at(call, 5);
    let success = ordering_at(call, 3);
    let failure = ordering_at(call, 4);
    let builder = &mut *call.builder;
    let expected_address = call.arguments[1];
    let desired = bits_of(builder, call.arguments[2]);
    let ty = builder.type_of(desired);
    let expected = builder.load(expected_address, ty, Flags::empty());
    let old = builder.emit(
        Op::CompareExchange,
        ty,
        &[call.arguments[0], expected, desired, scope, success, failure],
    );
    let has_succeeded = builder.compare(Op::Equal, old, expected);
    builder.begin_if(has_succeeded, Hint::None);
    builder.begin_else();
    builder.store(expected_address, old);
    builder.end();
    Some(has_succeeded)
}

fn size(call: &mut Call) -> Value {
    let (kind, access) = call.overload.variant.image();
    let builder = &mut *call.builder;
    let image = kind.ir(access);
    let level =
        (!image.multisampled && image.dimension != Dimension::Buffer).then(|| builder.i32(0));
    let operation = Operation::new(
        Op::ImageSize,
        builder.module.types.vector(Type::I32, image.size_components()),
    );
    builder.image(
        operation,
        call.arguments[0],
        &ImageOperands { level, ..ImageOperands::default() },
    )
}

/// Asks for an image's size along one axis, or for its number of layers if `axis` is absent.
pub(crate) fn image_size(call: &mut Call, axis: Option<u32>) -> Option<Value> {
    let size = size(call);
    let components = call.builder.parts(size);
    Some(call.builder.resize(
        components[axis.map_or(components.len() - 1, |axis| axis as usize)],
        call.result,
        false,
    ))
}

pub(crate) fn image_dimensions(call: &mut Call) -> Option<Value> {
    let size = size(call);
    let mut components = call.builder.parts(size);
    components
        .resize(call.builder.module.types.components(call.result) as usize, call.builder.i32(0));
    Some(call.builder.vector(&components))
}
