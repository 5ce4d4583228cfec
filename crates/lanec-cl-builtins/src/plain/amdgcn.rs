//! The functions of AMD's processors, as the machine's intrinsics or as plain operations.

use lanec_ir::{
    AtomicOp, Builder, Builtin, FencedMemory, Op, Operation, Ordering, Scope, Type, Value, Values,
};

use super::Call;
use super::arithmetic::{MAXIMA, MINIMA};
use crate::Encoding;
use crate::variant::Axis;

/// Calls an intrinsic with the function's own arguments. A row for vectors of any length has one
/// call for each component.
pub(super) fn intrinsic(call: &mut Call, op: Op, name: &str) -> Value {
    let builder = &mut *call.builder;
    let count = call.overload.variant.components(Axis::N);
    if count == 1 {
        return builder.intrinsic(op, name, call.result, call.arguments);
    }
    let scalar = builder.module.types.component_type(call.result);
    let components = (0..count.into()).map(|index| {
        let scalars: Values =
            call.arguments.iter().map(|&argument| builder.extract(argument, index)).collect();
        builder.intrinsic(op, name, scalar, &scalars)
    });
    let components: Values = components.collect();
    builder.vector(&components)
}

pub(crate) fn along_axis(call: &mut Call, builtin: Builtin) -> Option<Value> {
    let builder = &mut *call.builder;
    let ty = builder.module.types.vector(Type::I64, 3);
    let all = builder.builtin(builtin, ty);
    let value = builder.extract(all, call.overload.variant.get(Axis::OPTIONAL) as u32);
    Some(builder.resize(value, call.result, false))
}

/// The bits of the execution mask from `first` on.
pub(crate) fn active_lanes(call: &mut Call, first: u64) -> Option<Value> {
    let builder = &mut *call.builder;
    let always = builder.bool(true);
    let mask = builder.intrinsic(Op::IntrinsicWave, "amdgcn.ballot.$r", Type::I64, &[always]);
    let mask = builder.binary_with(Op::UnsignedShiftRight, mask, first);
    Some(builder.resize(mask, call.result, false))
}

/// It is an update whose old value does not matter.
pub(crate) fn move_across_lanes(call: &mut Call) -> Option<Value> {
    let operands = [&[call.builder.undefined(call.result)], call.arguments].concat();
    Some(call.builder.intrinsic(Op::IntrinsicWave, "amdgcn.update.dpp.$r", call.result, &operands))
}

/// The last two arguments are C's ordering, and the [`Scope`] that the front end has found for
/// LLVM's name.
fn scope_and_ordering(call: &mut Call) -> Option<[Value; 2]> {
    let &[.., ordering, scope] = call.arguments else { return None };
    Some([scope, Encoding::OPENCL_ORDERING.decode(call.builder, ordering)])
}

pub(crate) fn fence(call: &mut Call) -> Option<Value> {
    let [scope, ordering] = scope_and_ordering(call)?;
    let memory = call.builder.i32(FencedMemory::all().bits());
    Some(call.builder.emit(Op::Fence, Type::VOID, &[scope, ordering, memory]))
}

fn update(call: &mut Call, op: AtomicOp, [scope, ordering]: [Value; 2]) -> Value {
    let atomic = Operation::new(Op::Atomic, call.result).with_atomic_op(op);
    call.builder.instruction(atomic, &[call.arguments[0], call.arguments[1], scope, ordering])
}

pub(crate) fn scoped_atomic(call: &mut Call, op: AtomicOp) -> Option<Value> {
    let demands = scope_and_ordering(call)?;
    Some(update(call, op, demands))
}

pub(crate) fn relaxed_atomic(call: &mut Call, op: AtomicOp) -> Option<Value> {
    let demands = [Scope::Device as u32, Ordering::Relaxed as u32].map(|it| call.builder.i32(it));
    Some(update(call, op, demands))
}

fn on_words(builder: &mut Builder, name: &str, operands: [Value; 3]) -> Value {
    builder.intrinsic(Op::Intrinsic, name, Type::I32, &operands)
}

pub(crate) fn pack(call: &mut Call) -> Option<Value> {
    let builder = &mut *call.builder;
    Some((0..4).fold(builder.i32(0), |word, index| {
        let operands = [builder.extract(call.arguments[0], index), builder.i32(index), word];
        on_words(builder, "amdgcn.cvt.pk.u8.f32", operands)
    }))
}

pub(crate) fn unpack(call: &mut Call, index: u64) -> Option<Value> {
    let builder = &mut *call.builder;
    let lowered = builder.binary_with(Op::UnsignedShiftRight, call.arguments[0], 8 * index);
    let byte = builder.binary_with(Op::And, lowered, 0xff);
    Some(builder.convert(Op::UnsignedToFloat, byte, Type::F32))
}

/// Sums the absolute differences of sixteen bytes.
pub(crate) fn sum_of_differences(call: &mut Call) -> Option<Value> {
    let builder = &mut *call.builder;
    Some((0..4).fold(call.arguments[2], |sum, index| {
        let [a, b] = [0, 1].map(|side| builder.extract(call.arguments[side], index));
        on_words(builder, "amdgcn.sad.u8", [a, b, sum])
    }))
}

/// The lesser and the greater of the first two arguments.
fn ordered(call: &mut Call) -> [Value; 2] {
    let number = call.overload.number();
    [MINIMA, MAXIMA]
        .map(|ops| call.builder.binary(number.choose(ops), call.arguments[0], call.arguments[1]))
}

pub(crate) fn add_difference(call: &mut Call) -> Option<Value> {
    let [less, greater] = ordered(call);
    let difference = call.builder.binary(Op::Subtract, greater, less);
    Some(call.builder.binary(Op::Add, difference, call.arguments[2]))
}

/// The least, the middle or the greatest of three, by its rank from 0.
pub(crate) fn ranked(call: &mut Call, rank: usize) -> Option<Value> {
    let [less, greater] = ordered(call);
    let [minimum, maximum] = [MINIMA, MAXIMA].map(|ops| call.overload.number().choose(ops));
    let third = call.arguments[2];
    Some(match rank {
        0 => call.builder.binary(minimum, less, third),
        1 => {
            let bounded = call.builder.binary(minimum, greater, third);
            call.builder.binary(maximum, less, bounded)
        }
        _ => call.builder.binary(maximum, greater, third),
    })
}

/// So many set bits, at an offset.
pub(crate) fn field_mask(call: &mut Call) -> Option<Value> {
    let builder = &mut *call.builder;
    let [count, offset] = [0, 1].map(|at| builder.binary_with(Op::And, call.arguments[at], 31));
    let one = builder.int(call.result, 1);
    let bound = builder.binary(Op::ShiftLeft, one, count);
    let mask = builder.binary(Op::Subtract, bound, one);
    Some(builder.binary(Op::ShiftLeft, mask, offset))
}

/// RDNA 4 packs the halves of a product tightly, so the intrinsic's choice of half is fixed.
pub(crate) fn without_selection(call: &mut Call, name: &str) -> Option<Value> {
    let operands = [call.arguments, &[call.builder.bool(false)]].concat();
    Some(call.builder.intrinsic(Op::IntrinsicWave, name, call.result, &operands))
}
