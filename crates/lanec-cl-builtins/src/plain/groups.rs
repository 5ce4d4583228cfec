//! Work-item functions, barriers, fences and wave operations.

use lanec_ir::{Builtin, Op, Operation, Ordering, Reduction, Scope, Type, TypeData, Value, Values};

use super::{Call, is_nonzero, widen_truth};
use crate::variant::Axis;
use crate::{AVC_TYPES, Encoding, Overload};

pub(super) fn variable(call: &mut Call, builtin: Builtin) -> Value {
    let builder = &mut *call.builder;
    let ty = call.result;
    let &[dimension] = call.arguments else { return builder.builtin(builtin, ty) };
    let vector_type = builder.module.types.vector(ty, 3);
    let vector = builder.builtin(builtin, vector_type);
    let three = builder.i32(3);
    let is_size = !matches!(
        builtin,
        Builtin::GlobalId | Builtin::LocalId | Builtin::GroupId | Builtin::GlobalOffset
    );
    let beyond = builder.int(ty, is_size.into());
    let exists = builder.compare(Op::UnsignedLess, dimension, three);
    let index = builder.binary_with(Op::UnsignedMin, dimension, 2);
    let component = builder.emit(Op::ExtractComponent, ty, &[vector, index]);
    builder.select(exists, component, beyond)
}

/// A barrier that fences no memory orders nothing.
pub(crate) fn barrier(call: &mut Call, waiting: Scope) -> Option<Value> {
    let builder = &mut *call.builder;
    let flags = call.arguments[0];
    let scope = match call.arguments.get(1) {
        Some(&scope) => Encoding::OPENCL_SCOPE.decode(builder, scope),
        None => builder.i32(Scope::Workgroup as u32),
    };
    let is_bare = builder.function.scalar(flags).is_some_and(|flags| flags.bits == 0);
    let ordering =
        builder
            .i32(if is_bare { Ordering::Relaxed } else { Ordering::SequentiallyConsistent } as u32);
    let waiting = builder.i32(waiting as u32);
    Some(builder.emit(Op::Barrier, Type::VOID, &[waiting, scope, ordering, flags]))
}

pub(crate) fn fence(call: &mut Call, ordering: Ordering) -> Option<Value> {
    let scope = call.builder.i32(Scope::Workgroup as u32);
    let ordering = call.builder.i32(ordering as u32);
    Some(call.builder.emit(Op::Fence, Type::VOID, &[scope, ordering, call.arguments[0]]))
}

pub(crate) fn explicit_fence(call: &mut Call) -> Option<Value> {
    let ordering = Encoding::OPENCL_ORDERING.decode(call.builder, call.arguments[1]);
    let scope = Encoding::OPENCL_SCOPE.decode(call.builder, call.arguments[2]);
    Some(call.builder.emit(Op::Fence, Type::VOID, &[scope, ordering, call.arguments[0]]))
}

pub(crate) fn vote(call: &mut Call, op: Op) -> Option<Value> {
    let builder = &mut *call.builder;
    let operand = call
        .arguments
        .first()
        .map(|&each| if op == Op::WaveAllEqual { each } else { is_nonzero(builder, each) });
    let truth = builder.emit(op, Type::BOOL, operand.as_slice());
    Some(widen_truth(builder, truth, call.result))
}

pub(crate) fn ballot(call: &mut Call) -> Option<Value> {
    let truth = is_nonzero(call.builder, call.arguments[0]);
    Some(call.builder.emit(Op::WaveBallot, call.result, &[truth]))
}

/// Builds a reduction or a scan. The IR has no inclusive scan, so that is made from the exclusive
/// one.
pub(crate) fn scan(call: &mut Call, reductions: [Reduction; 3]) -> Option<Value> {
    let op =
        [Some(Op::WaveReduce), None, Some(Op::WavePrefix)][call.overload.variant.get(Axis::SCAN)]?;
    let operation =
        Operation::new(op, call.result).with_reduction(call.overload.number().choose(reductions));
    Some(call.builder.instruction(operation, call.arguments))
}

/// Calls a motion-estimation function that all stages share. SPIR-V has it only for the common
/// stage, so it needs conversions around it.
pub(crate) fn through_common_stage(call: &mut Call) -> Option<Value> {
    let stage = Some(call.overload.variant.get(Axis::STAGE)).filter(|&stage| stage != 0)?;
    let builder = &mut *call.builder;
    let mut arguments = Values::from_slice(call.arguments);
    let object = arguments.pop()?;
    let is_payload = builder.type_of(object) == call.result;
    let (common, own) = if is_payload { (0, stage) } else { (4, 4 + stage) };
    let common_type = builder.module.types.intern(TypeData::Opaque(AVC_TYPES[common].1));
    let convert = |builder: &mut _, from: usize, to: usize, ty, value| {
        let name = format!(
            "intel_sub_group_avc_{}_convert_to_{}",
            &AVC_TYPES[from].0[..3],
            AVC_TYPES[to].0
        );
        Some(Overload::matching(builder, &name, true, ty, &[value])?.call(builder, ty, &[value]))
    };
    arguments.push(convert(builder, own, common, common_type, object)?);
    let shared = Overload { variant: call.overload.variant.with(Axis::STAGE, 0), ..call.overload };
    let value =
        shared.call(builder, if is_payload { common_type } else { call.result }, &arguments);
    if is_payload { convert(builder, common, own, call.result, value) } else { Some(value) }
}
