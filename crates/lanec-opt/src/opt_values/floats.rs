//! Rules for floats: those that are exact, and those that an instruction's freedoms allow.
//!
//! ```text
//! %x / 4  =>  %x * 0.25        %x / 3 [ALLOW_RECIPROCAL]  =>  %x * 0.333        min(max(%x, 0), 1)  =>  saturate %x
//! ```

use lanec_ir::Op::*;
use lanec_ir::{Builder, Flags, Operation, Scalar, Value};

use super::{combine, made_by};

pub(super) fn combine_floats(
    builder: &mut Builder,
    operation: &Operation,
    operands: &[Value],
) -> Option<Value> {
    let negated = |value| made_by(builder, FloatNegate, value).map(|[positive]| positive);
    let allows = |freedoms| operation.flags.contains(freedoms);
    let made = |op| builder.function[operands[0]].op == op;
    let is_constant =
        |value, wanted| builder.function.splat_scalar(value).is_some_and(|it| it.float() == wanted);
    let (op, simpler) = match (operation.op, operands) {
        (FloatAbs, &[value]) if made(FloatAbs) || made(Saturate) => return Some(value),
        (Saturate, &[value]) if made(Saturate) => return Some(value),
        (Floor | Ceiling | RoundToZero | RoundToEven, &[value]) => {
            return [Floor, Ceiling, RoundToZero, RoundToEven]
                .into_iter()
                .any(made)
                .then_some(value);
        }
        (FloatAbs, &[value]) => (FloatAbs, &[negated(value)?][..]),
        (FloatConvert, &[value]) => {
            let [source] = made_by(builder, FloatConvert, value)?;
            let bits = |value| builder.module.types.component_type(builder.type_of(value)).bits();
            return (builder.type_of(source) == operation.ty && bits(source) < bits(value))
                .then_some(source);
        }
        (_, &[left, right]) if let Some(constant) = builder.function.splat_scalar(right) => {
            return if builder.function[left].op.is_constant() {
                None
            } else {
                with_constant(builder, operation, left, constant)
            };
        }
        (FloatAdd, &[left, right]) if let Some(positive) = negated(right) => {
            (FloatSubtract, &[left, positive][..])
        }
        (FloatAdd, &[left, right]) => (FloatSubtract, &[right, negated(left)?][..]),
        (FloatSubtract, &[left, right])
            if left == right && allows(Flags::NO_NANS | Flags::NO_INFINITIES) =>
        {
            return Some(builder.zero(operation.ty));
        }
        (FloatSubtract, &[left, right])
            if is_constant(left, 0.0) && allows(Flags::NO_SIGNED_ZEROS) =>
        {
            (FloatNegate, &[right][..])
        }
        (FloatSubtract, &[left, right]) => (FloatAdd, &[left, negated(right)?][..]),
        (FloatDivide, &[left, right])
            if is_constant(left, 1.0) && made_by::<1>(builder, SquareRoot, right).is_some() =>
        {
            let freedoms = Flags::ALLOW_APPROXIMATION | Flags::ALLOW_CONTRACTION;
            let is_free = allows(freedoms) && builder.function[right].flags.contains(freedoms);
            (InverseSquareRoot, &made_by::<1>(builder, SquareRoot, right).filter(|_| is_free)?[..])
        }
        (FloatMultiply | FloatDivide, &[left, right]) => {
            (operation.op, &[negated(left)?, negated(right)?][..])
        }
        (FloatMin | FloatMax, &[left, right]) => return (left == right).then_some(left),
        _ => return None,
    };
    Some(combine(builder, Operation { op, ..*operation }, simpler))
}

fn with_constant(
    builder: &mut Builder,
    operation: &Operation,
    left: Value,
    constant: Scalar,
) -> Option<Value> {
    let ty = operation.ty;
    let number = constant.float();
    let allows = |freedoms| operation.flags.contains(freedoms);
    let make = |builder: &mut Builder, op, operands: &[Value]| {
        Some(combine(builder, Operation { op, ..*operation }, operands))
    };
    // Devices may flush a subnormal constant to zero.
    let normal = |number: f64| {
        let least = [6.103515625e-5, f32::MIN_POSITIVE.into(), f64::MIN_POSITIVE]
            [constant.width().ilog2() as usize - 4];
        Some(Scalar::from_float(constant.ty, number).float())
            .filter(|it| it.is_finite() && it.abs() >= least)
    };
    match operation.op {
        FloatAdd | FloatSubtract if number == 0.0 => {
            let is_exact = number.is_sign_negative() == (operation.op == FloatAdd);
            (is_exact || allows(Flags::NO_SIGNED_ZEROS)).then_some(left)
        }
        FloatMultiply if number == 0.0 => {
            allows(Flags::NO_NANS | Flags::NO_SIGNED_ZEROS).then(|| builder.zero(ty))
        }
        FloatMultiply | FloatDivide if number == -1.0 => make(builder, FloatNegate, &[left]),
        FloatDivide => {
            let reciprocal = normal(1.0 / number)?;
            let is_power_of_two = number.to_bits() << 12 == 0;
            let reciprocal = (is_power_of_two || allows(Flags::ALLOW_RECIPROCAL))
                .then(|| builder.float(ty, reciprocal))?;
            make(builder, FloatMultiply, &[left, reciprocal])
        }
        FloatAdd | FloatMultiply => {
            let [inner, earlier] = made_by(builder, operation.op, left)?;
            let flags = operation.flags & builder.function[left].flags;
            let earlier = builder
                .function
                .splat_scalar(earlier)
                .filter(|_| flags.contains(Flags::ALLOW_REASSOCIATION))?;
            let both = builder.float(
                ty,
                normal(operation.op.info().fold?(&[earlier, constant], constant.ty)?.float())?,
            );
            Some(combine(builder, Operation { flags, ..*operation }, &[inner, both]))
        }
        FloatMin if number == 1.0 => {
            let [inner, floor] = made_by(builder, FloatMax, left)?;
            if builder.function.splat_scalar(floor).is_some_and(|floor| floor.bits == 0) {
                return make(builder, Saturate, &[inner]);
            }
            let is_not_negative =
                [inner, floor].iter().any(|&side| builder.function[side].op == Saturate);
            is_not_negative.then(|| make(builder, Saturate, &[left]))?
        }
        Power if allows(Flags::ALLOW_APPROXIMATION) => match number {
            0.5 => make(builder, SquareRoot, &[left]),
            1.0 => Some(left),
            2.0 => make(builder, FloatMultiply, &[left, left]),
            _ => None,
        },
        _ => None,
    }
}
