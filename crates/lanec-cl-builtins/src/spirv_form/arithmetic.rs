//! SPIR-V's core instructions on numbers.

use lanec_ir::{Builder, Op as Ir, Operation, Type, Value};
use spirv::Op;

use super::{Conversion, SpirvInstruction};
use crate::{Number, Overload};

/// The operation with the same operands and result.
fn counterpart(op: Op) -> Option<Ir> {
    Some(match op {
        Op::IAdd => Ir::Add,
        Op::ISub => Ir::Subtract,
        Op::IMul => Ir::Multiply,
        Op::SDiv => Ir::SignedDivide,
        Op::UDiv => Ir::UnsignedDivide,
        Op::SRem => Ir::SignedRemainder,
        Op::UMod => Ir::UnsignedRemainder,
        Op::BitwiseAnd | Op::LogicalAnd => Ir::And,
        Op::BitwiseOr | Op::LogicalOr => Ir::Or,
        Op::BitwiseXor => Ir::Xor,
        Op::Not | Op::LogicalNot => Ir::Not,
        Op::ShiftLeftLogical => Ir::ShiftLeft,
        Op::ShiftRightArithmetic => Ir::SignedShiftRight,
        Op::ShiftRightLogical => Ir::UnsignedShiftRight,
        Op::FAdd => Ir::FloatAdd,
        Op::FSub => Ir::FloatSubtract,
        Op::FMul => Ir::FloatMultiply,
        Op::FDiv => Ir::FloatDivide,
        Op::FRem => Ir::FloatRemainder,
        Op::FNegate => Ir::FloatNegate,
        Op::FmaKHR => Ir::FusedMultiplyAdd,
        Op::Dot => Ir::Dot,
        Op::IsNan => Ir::IsNan,
        Op::IsInf => Ir::IsInfinite,
        Op::VectorExtractDynamic => Ir::ExtractComponent,
        Op::VectorInsertDynamic => Ir::InsertComponent,
        _ => return None,
    })
}

fn comparison(builder: &mut Builder, op: Op, a: Value, b: Value) -> Option<Value> {
    let relations = match op {
        Op::IEqual | Op::LogicalEqual | Op::PtrEqual => {
            return builder.try_compare(Ir::Equal, a, b);
        }
        Op::INotEqual | Op::LogicalNotEqual | Op::PtrNotEqual => {
            return builder.try_compare(Ir::NotEqual, a, b);
        }
        Op::SLessThan => return builder.try_compare(Ir::SignedLess, a, b),
        Op::SLessThanEqual => return builder.try_compare(Ir::SignedLessEqual, a, b),
        Op::SGreaterThan => return builder.try_compare(Ir::SignedLess, b, a),
        Op::SGreaterThanEqual => return builder.try_compare(Ir::SignedLessEqual, b, a),
        Op::ULessThan => return builder.try_compare(Ir::UnsignedLess, a, b),
        Op::ULessThanEqual => return builder.try_compare(Ir::UnsignedLessEqual, a, b),
        Op::UGreaterThan => return builder.try_compare(Ir::UnsignedLess, b, a),
        Op::UGreaterThanEqual => return builder.try_compare(Ir::UnsignedLessEqual, b, a),
        Op::FOrdEqual => 1,
        Op::FOrdGreaterThan => 2,
        Op::FOrdGreaterThanEqual => 3,
        Op::FOrdLessThan => 4,
        Op::FOrdLessThanEqual => 5,
        Op::FOrdNotEqual | Op::LessOrGreater => 6,
        Op::Ordered => 7,
        Op::Unordered => 8,
        Op::FUnordEqual => 9,
        Op::FUnordGreaterThan => 10,
        Op::FUnordGreaterThanEqual => 11,
        Op::FUnordLessThan => 12,
        Op::FUnordLessThanEqual => 13,
        Op::FUnordNotEqual => 14,
        _ => return None,
    };
    builder.try_compare_floats(relations, a, b)
}

pub(super) fn build(
    builder: &mut Builder,
    op: Op,
    instruction: &SpirvInstruction,
) -> Option<Value> {
    let (ty, operands) = (instruction.result, instruction.operands);
    let component = builder.module.types.component_type(ty);
    let first_component = builder.module.types.component_type(builder.type_of(*operands.first()?));
    match (op, counterpart(op), operands) {
        (
            _,
            Some(shift @ (Ir::ShiftLeft | Ir::SignedShiftRight | Ir::UnsignedShiftRight)),
            &[value, count],
        ) => {
            let are_integers = component.is_int()
                && builder.module.types.component_type(builder.type_of(count)).is_int();
            let count = are_integers.then(|| builder.resize(count, component, false))?;
            builder.try_instruction(
                Operation::new(shift, ty).with_flags(instruction.decorations.wrapping),
                &[value, count],
            )
        }
        (_, Some(same), _) if component.is_float() => builder.try_emit(same, ty, operands),
        (_, Some(same), _) => builder.try_instruction(
            Operation::new(same, ty).with_flags(instruction.decorations.wrapping),
            operands,
        ),
        (Op::SNegate, _, &[value]) if component.is_int() => {
            let zero = builder.zero(ty);
            builder.try_emit(Ir::Subtract, ty, &[zero, value])
        }
        (Op::SMod, _, &[dividend, divisor]) => modulo(
            builder,
            ty,
            dividend,
            divisor,
            [Ir::SignedRemainder, Ir::Add, Ir::SignedLess, Ir::NotEqual],
        ),
        (Op::FMod, _, &[dividend, divisor]) => modulo(
            builder,
            ty,
            dividend,
            divisor,
            [Ir::FloatRemainder, Ir::FloatAdd, Ir::FloatLess, Ir::FloatNotEqual],
        ),
        (Op::VectorTimesScalar, _, &[vector, scalar]) if builder.type_of(scalar).is_float() => {
            let factor = builder.splat(scalar, builder.module.types.components(ty));
            builder.try_emit(Ir::FloatMultiply, ty, &[vector, factor])
        }
        (Op::BitCount, _, &[value]) if component.is_int() && first_component.is_int() => {
            let count = builder.convert(Ir::CountBits, value, Type::I32);
            Some(builder.resize(count, component, false))
        }
        (Op::Any | Op::All, _, &[truths]) if first_component == Type::BOOL => {
            let join = if op == Op::Any { Ir::Or } else { Ir::And };
            builder.parts(truths).into_iter().reduce(|a, b| builder.binary(join, a, b))
        }
        (Op::Select, _, &[condition, yes, no]) => builder.try_select(condition, yes, no),
        (Op::CopyObject | Op::ExpectKHR, _, &[value, ..]) => Some(value),
        (Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended, _, &[a, b]) => {
            with_overflow(builder, op, ty, a, b)
        }
        (
            Op::SDot | Op::UDot | Op::SUDot | Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat,
            _,
            &[a, b, ref rest @ ..],
        ) => integer_dot(builder, op, ty, [a, b], rest.first().copied()),
        (_, _, &[value]) => conversion(builder, op, instruction, value),
        (_, _, &[a, b]) => comparison(builder, op, a, b),
        _ => None,
    }
}

/// Builds the remainder that has the sign of the divisor.
fn modulo(
    builder: &mut Builder,
    ty: Type,
    dividend: Value,
    divisor: Value,
    ops: [Ir; 4],
) -> Option<Value> {
    let [remainder, add, less, not_equal] = ops;
    let remainder = builder.try_emit(remainder, ty, &[dividend, divisor])?;
    let zero = builder.zero(ty);
    let signs = [remainder, divisor].map(|each| builder.compare(less, each, zero));
    let differ = builder.binary(Ir::Xor, signs[0], signs[1]);
    let is_left = builder.compare(not_equal, remainder, zero);
    let is_wrong = builder.binary(Ir::And, differ, is_left);
    let corrected = builder.binary(add, remainder, divisor);
    Some(builder.select(is_wrong, corrected, remainder))
}

/// Builds an operation whose result is a struct of a low half and a high half.
fn with_overflow(builder: &mut Builder, op: Op, pair: Type, a: Value, b: Value) -> Option<Value> {
    let ty = builder.type_of(a);
    let plain = match op {
        Op::IAddCarry => Ir::Add,
        Op::ISubBorrow => Ir::Subtract,
        _ => Ir::Multiply,
    };
    let low = builder.try_emit(plain, ty, &[a, b])?;
    let high = if plain == Ir::Multiply {
        Overload::build_matching(builder, "mul_hi", op == Op::SMulExtended, ty, &[a, b])?
    } else {
        crate::add_with_carry(builder, plain, a, b)[1]
    };
    builder.try_emit(Ir::Construct, pair, &[low, high])
}

fn integer_dot(
    builder: &mut Builder,
    op: Op,
    ty: Type,
    factors: [Value; 2],
    addend: Option<Value>,
) -> Option<Value> {
    let signs = [!matches!(op, Op::UDot | Op::UDotAccSat), matches!(op, Op::SDot | Op::SDotAccSat)];
    let bytes = builder.module.types.vector(Type::I8, 4);
    let [a, b] = [0, 1].map(|index| {
        let factor = factors[index];
        let components = if builder.type_of(factor) == Type::I32 {
            builder.bitcast(factor, bytes)
        } else {
            factor
        };
        let are_integers = ty.is_int()
            && builder.module.types.component_type(builder.type_of(components)).is_int();
        are_integers.then(|| builder.resize(components, ty, signs[index]))
    });
    let products = builder.try_emit(Ir::Multiply, builder.type_of(a?), &[a?, b?])?;
    let sum = builder
        .parts(products)
        .into_iter()
        .reduce(|sum, product| builder.binary(Ir::Add, sum, product))?;
    match op {
        Op::SDot | Op::UDot | Op::SUDot => Some(sum),
        _ => Overload::build_matching(builder, "add_sat", signs[0], ty, &[sum, addend?]),
    }
}

fn conversion(
    builder: &mut Builder,
    op: Op,
    instruction: &SpirvInstruction,
    value: Value,
) -> Option<Value> {
    let (is_from_signed, is_to_signed) = match op {
        Op::SConvert | Op::ConvertSToF | Op::ConvertFToS | Op::FConvert => (true, true),
        Op::UConvert | Op::ConvertUToF | Op::ConvertFToU => (false, false),
        Op::SatConvertSToU => (true, false),
        Op::SatConvertUToS => (false, true),
        _ => return None,
    };
    let types = &builder.module.types;
    let source = builder.type_of(value);
    let ty = instruction.result;
    let conversion = Conversion {
        from: Number::of(types.component_type(source), is_from_signed)?,
        to: Number::of(types.component_type(ty), is_to_signed)?,
        components: Some(types.components(ty))
            .filter(|&components| components == types.components(source))?
            as u8,
        saturates: instruction.decorations.saturates || is_from_signed != is_to_signed,
        rounding: instruction.decorations.rounding,
    };
    let saturates = conversion.saturates && !conversion.to.is_float();
    let overload = Overload::conversion(Conversion { saturates, ..conversion })
        .filter(|_| conversion.opcode() == op)?;
    Some(overload.build(builder, ty, &[value]))
}
