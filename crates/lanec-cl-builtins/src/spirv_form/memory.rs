//! SPIR-V's pointer conversions, atomics and barriers.

use lanec_ir::{AtomicOp, Builder, Op as Ir, Operation, Type, Value, atomic_opcode};
use spirv::Op;

use super::SpirvInstruction;
use crate::Encoding;
use crate::plain::is_nonzero;

pub(super) fn build(
    builder: &mut Builder,
    op: Op,
    instruction: &SpirvInstruction,
) -> Option<Value> {
    let ty = instruction.result;
    match (op, instruction.operands) {
        (Op::Bitcast, &[value]) => bitcast(builder, value, ty),
        (Op::ConvertPtrToU, &[value]) => builder.try_emit(Ir::PointerToInt, ty, &[value]),
        (Op::ConvertUToPtr, &[value]) => builder.try_emit(Ir::IntToPointer, ty, &[value]),
        (Op::PtrCastToGeneric | Op::GenericCastToPtr, &[pointer, ..])
        | (Op::PtrCastToCrossWorkgroupALTERA | Op::CrossWorkgroupCastToPtrALTERA, &[pointer]) => {
            builder.try_cast_pointer(pointer, ty)
        }
        (Op::ControlBarrier | Op::MemoryBarrier, &[ref scopes @ .., semantics]) => {
            let scopes = scopes.iter().map(|&scope| (Encoding::SPIRV_SCOPE, scope));
            let parts = scopes
                .chain([(Encoding::SPIRV_ORDERING, semantics), (Encoding::SPIRV_FENCE, semantics)]);
            let operands: Vec<Value> = parts
                .map(|(encoding, word)| decode(builder, encoding, word))
                .collect::<Option<_>>()?;
            builder.try_emit(
                if op == Op::ControlBarrier { Ir::Barrier } else { Ir::Fence },
                ty,
                &operands,
            )
        }
        (_, &[pointer, scope, semantics, ref data @ ..])
            if builder.module.types.space(builder.type_of(pointer)).is_some() =>
        {
            let scope = decode(builder, Encoding::SPIRV_SCOPE, scope)?;
            let ordering = decode(builder, Encoding::SPIRV_ORDERING, semantics)?;
            atomic(builder, op, ty, [pointer, scope, ordering], data)
        }
        _ => None,
    }
}

fn decode(builder: &mut Builder, encoding: Encoding, word: Value) -> Option<Value> {
    builder.type_of(word).is_int().then(|| encoding.decode(builder, word))
}

fn bitcast(builder: &mut Builder, value: Value, ty: Type) -> Option<Value> {
    let types = &builder.module.types;
    let address = builder.module.address_type();
    match (types.space(builder.type_of(value)), types.space(ty)) {
        _ if builder.type_of(value) == ty => Some(value),
        (Some(_), Some(_)) => builder.try_cast_pointer(value, ty),
        (Some(_), None) => {
            let number = builder.emit(Ir::PointerToInt, address, &[value]);
            builder.try_emit(Ir::Bitcast, ty, &[number])
        }
        (None, Some(_)) => {
            let number = builder.try_emit(Ir::Bitcast, address, &[value])?;
            Some(builder.emit(Ir::IntToPointer, ty, &[number]))
        }
        (None, None) => builder.try_emit(Ir::Bitcast, ty, &[value]),
    }
}

fn atomic(
    builder: &mut Builder,
    op: Op,
    ty: Type,
    place: [Value; 3],
    data: &[Value],
) -> Option<Value> {
    let [pointer, scope, ordering] = place;
    let update = |builder: &mut Builder, op: AtomicOp, value: Value| {
        let ty = builder.type_of(value);
        let is_float = matches!(op, AtomicOp::FloatAdd | AtomicOp::FloatMin | AtomicOp::FloatMax);
        let suits =
            ty.is_int() && !is_float || ty.is_float() && (is_float || op == AtomicOp::Exchange);
        suits.then(|| {
            builder.instruction(
                Operation::new(Ir::Atomic, ty).with_atomic_op(op),
                &[pointer, value, scope, ordering],
            )
        })
    };
    let is_number = |ty: Type| ty.is_int() || ty.is_float();
    match (op, data) {
        (Op::AtomicLoad, []) if is_number(ty) => builder.try_emit(Ir::AtomicLoad, ty, &place),
        (Op::AtomicStore, &[value]) if is_number(builder.type_of(value)) => {
            builder.try_emit(Ir::AtomicStore, ty, &[pointer, value, scope, ordering])
        }
        (
            Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak,
            &[failure, desired, expected],
        ) if is_number(ty) => {
            let failure = decode(builder, Encoding::SPIRV_ORDERING, failure)?;
            builder.try_emit(
                Ir::CompareExchange,
                ty,
                &[pointer, expected, desired, scope, ordering, failure],
            )
        }
        (Op::AtomicIIncrement | Op::AtomicIDecrement, []) if ty.is_int() => {
            let one = builder.int(ty, 1);
            update(
                builder,
                if op == Op::AtomicIIncrement { AtomicOp::Add } else { AtomicOp::Subtract },
                one,
            )
        }
        (Op::AtomicFlagTestAndSet, []) => {
            let one = builder.i32(1);
            let old = update(builder, AtomicOp::Exchange, one)?;
            Some(is_nonzero(builder, old))
        }
        (Op::AtomicFlagClear, []) => {
            let zero = builder.i32(0);
            builder.try_emit(Ir::AtomicStore, ty, &[pointer, zero, scope, ordering])
        }
        (_, &[value]) => update(
            builder,
            *AtomicOp::ALL.iter().find(|&&each| atomic_opcode(each) == Some(op))?,
            value,
        ),
        _ => None,
    }
}
