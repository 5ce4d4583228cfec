//! Functions of each scalar that are not one operation of the IR.

use lanec_ir::{Builder, Hint, Op, Type, Value};

use super::{Call, nothing};
use crate::Version;
use crate::lower::{Lowerer, Place};
use crate::types::Kind;

/// A float constant with the type of `like`.
pub(super) fn constant(builder: &mut Builder, like: Value, value: f64) -> Value {
    builder.float(builder.type_of(like), value)
}

pub(super) fn scale(builder: &mut Builder, value: Value, factor: f64) -> Value {
    let factor = constant(builder, value, factor);
    builder.binary(Op::FloatMultiply, value, factor)
}

fn is_float(builder: &Builder, value: Value) -> bool {
    builder.module.types.component_type(builder.type_of(value)).is_float()
}

pub(super) fn add(builder: &mut Builder, left: Value, right: Value) -> Value {
    builder.binary(if is_float(builder, left) { Op::FloatAdd } else { Op::Add }, left, right)
}

/// A scalar on the right multiplies each component.
pub(super) fn multiply(builder: &mut Builder, left: Value, mut right: Value) -> Value {
    if builder.type_of(right).is_scalar() {
        right = builder.splat(right, builder.module.types.components(builder.type_of(left)));
    }
    builder.binary(
        if is_float(builder, left) { Op::FloatMultiply } else { Op::Multiply },
        left,
        right,
    )
}

pub(super) fn abs(builder: &mut Builder, kind: Kind, x: &[Value]) -> Value {
    kind.choose(Some(Op::Abs), None, Some(Op::FloatAbs)).map_or(x[0], |op| builder.unary(op, x[0]))
}

pub(super) fn clamp(builder: &mut Builder, kind: Kind, x: &[Value]) -> Value {
    let raised =
        builder.binary(kind.choose(Op::SignedMax, Op::UnsignedMax, Op::FloatMax), x[0], x[1]);
    builder.binary(kind.choose(Op::SignedMin, Op::UnsignedMin, Op::FloatMin), raised, x[2])
}

pub(super) fn is_finite(builder: &mut Builder, _: Kind, x: &[Value]) -> Value {
    let [is_nan, is_infinite] =
        [Op::IsNan, Op::IsInfinite].map(|op| builder.convert(op, x[0], Type::BOOL));
    let is_either = builder.binary(Op::Or, is_nan, is_infinite);
    builder.unary(Op::Not, is_either)
}

/// Looks at the bits, since a device may flush a denormal before it compares it.
pub(super) fn is_normal(builder: &mut Builder, kind: Kind, x: &[Value]) -> Value {
    let (integer, exponent_mask) = match kind.ir() {
        Type::F16 => (Type::I16, 0x7c00),
        Type::F32 => (Type::I32, 0x7f80_0000),
        _ => (Type::I64, 0x7ff << 52),
    };
    // DXIL cannot look into a `min16float`.
    let is_narrow = builder.module.types.component_type(builder.type_of(x[0])) != kind.ir();
    let value = if is_narrow { builder.convert(Op::FloatConvert, x[0], kind.ir()) } else { x[0] };
    let bits = builder.convert(Op::Bitcast, value, integer);
    let exponent = builder.binary_with(Op::And, bits, exponent_mask);
    let [above_least, below_greatest] = [0, exponent_mask].map(|end| {
        let end = builder.int(builder.type_of(bits), end);
        builder.compare(Op::NotEqual, exponent, end)
    });
    builder.binary(Op::And, above_least, below_greatest)
}

pub(super) fn ldexp(builder: &mut Builder, _: Kind, x: &[Value]) -> Value {
    let power = builder.unary(Op::Exp2, x[1]);
    multiply(builder, x[0], power)
}

pub(super) fn lerp(builder: &mut Builder, _: Kind, x: &[Value]) -> Value {
    let span = builder.binary(Op::FloatSubtract, x[1], x[0]);
    builder.emit(Op::MultiplyAdd, builder.type_of(span), &[span, x[2], x[0]])
}

pub(super) fn log10(builder: &mut Builder, _: Kind, x: &[Value]) -> Value {
    let binary = builder.unary(Op::Log2, x[0]);
    scale(builder, binary, std::f64::consts::LOG10_2)
}

/// `left * right + sum`, where a scalar on the right multiplies each component.
pub(super) fn multiply_add(builder: &mut Builder, left: Value, right: Value, sum: Value) -> Value {
    let ty = builder.type_of(left);
    if !is_float(builder, left) {
        let product = multiply(builder, left, right);
        return add(builder, product, sum);
    }
    let right = if builder.type_of(right) == ty {
        right
    } else {
        builder.splat(right, builder.module.types.components(ty))
    };
    builder.emit(Op::MultiplyAdd, ty, &[left, right, sum])
}

/// Shaders count on a square, and on a power of constants, being right for a negative base too, as
/// with DXC.
pub(super) fn pow(lowerer: &mut Lowerer, call: &Call) -> Place {
    // HLSL 2016 follows FXC, which multiplies out every small whole exponent.
    let follows_fxc = lowerer.options.version < Version::V2017;
    call.by_rows(lowerer, |builder, _, x| {
        match [x[0], x[1]].map(|it| builder.function.splat_scalar(it).map(|scalar| scalar.float()))
        {
            [Some(base), Some(exponent)] => constant(builder, x[0], libm::pow(base, exponent)),
            [_, Some(2.0)] => multiply(builder, x[0], x[0]),
            [_, Some(exponent)]
                if follows_fxc && exponent.fract() == 0.0 && exponent.abs() <= 32.0 =>
            {
                whole_power(builder, x[0], exponent as i32)
            }
            _ => builder.binary(Op::Power, x[0], x[1]),
        }
    })
}

fn whole_power(builder: &mut Builder, base: Value, exponent: i32) -> Value {
    match exponent {
        0 => constant(builder, base, 1.0),
        1 => base,
        ..0 => {
            let (one, power) =
                (constant(builder, base, 1.0), whole_power(builder, base, -exponent));
            builder.binary(Op::FloatDivide, one, power)
        }
        _ => {
            let root = whole_power(builder, base, exponent / 2);
            let square = multiply(builder, root, root);
            if exponent % 2 == 1 { multiply(builder, square, base) } else { square }
        }
    }
}

pub(super) fn reciprocal(builder: &mut Builder, _: Kind, x: &[Value]) -> Value {
    let one = constant(builder, x[0], 1.0);
    builder.binary(Op::FloatDivide, one, x[0])
}

pub(super) fn sign(builder: &mut Builder, kind: Kind, x: &[Value]) -> Value {
    let less = kind.choose(Op::SignedLess, Op::UnsignedLess, Op::FloatLess);
    let origin = builder.zero(builder.type_of(x[0]));
    let is_positive = builder.compare(less, origin, x[0]);
    let is_negative = builder.compare(less, x[0], origin);
    let result = builder.module.types.with_component_type(builder.function[x[0]].ty, Type::I32);
    let [one, zero, minus_one] = [1, 0, u64::MAX].map(|bits| builder.int(result, bits));
    let otherwise = if kind.choose(true, false, true) {
        builder.select(is_negative, minus_one, zero)
    } else {
        zero
    };
    builder.select(is_positive, one, otherwise)
}

pub(super) fn smoothstep(builder: &mut Builder, _: Kind, x: &[Value]) -> Value {
    let [span, offset] = [x[1], x[2]].map(|end| builder.binary(Op::FloatSubtract, end, x[0]));
    let ratio = builder.binary(Op::FloatDivide, offset, span);
    let t = builder.unary(Op::Saturate, ratio);
    let three = constant(builder, t, 3.0);
    let twice = scale(builder, t, 2.0);
    let square = multiply(builder, t, t);
    let falling = builder.binary(Op::FloatSubtract, three, twice);
    multiply(builder, square, falling)
}

pub(super) fn step(builder: &mut Builder, _: Kind, x: &[Value]) -> Value {
    let is_below = builder.compare(Op::FloatLess, x[1], x[0]);
    let [zero, one] = [0.0, 1.0].map(|value| constant(builder, x[0], value));
    builder.select(is_below, zero, one)
}

/// Zero gives zero for both. The fraction keeps the sign, so that `ldexp` undoes this.
pub(super) fn frexp(lowerer: &mut Lowerer, call: &Call) -> Place {
    fn unless_zero(
        builder: &mut Builder,
        value: Value,
        of_bits: impl Fn(&mut Builder, Value) -> Value,
    ) -> Value {
        let bits = builder.convert(Op::Bitcast, value, Type::I32);
        let zero = builder.zero(builder.type_of(value));
        let result = of_bits(builder, bits);
        let is_zero = builder.compare(Op::FloatEqual, value, zero);
        builder.select(is_zero, zero, result)
    }
    call.write_rows(lowerer, 1, |builder, value| {
        unless_zero(builder, value, |builder, bits| {
            let shifted = builder.binary_with(Op::UnsignedShiftRight, bits, 23);
            let biased = builder.binary_with(Op::And, shifted, 0xff);
            let exponent = builder.binary_with(Op::Subtract, biased, 126);
            builder.convert(Op::SignedToFloat, exponent, Type::F32)
        })
    });
    call.by_rows(lowerer, |builder, ty, x| {
        unless_zero(builder, x[0], |builder, bits| {
            let kept = builder.binary_with(Op::And, bits, 0x807f_ffff);
            let fraction = builder.binary_with(Op::Or, kept, 0.5f32.to_bits().into());
            builder.bitcast(fraction, ty)
        })
    })
}

pub(super) fn modf(lowerer: &mut Lowerer, call: &Call) -> Place {
    call.write_rows(lowerer, 1, |builder, value| builder.unary(Op::RoundToZero, value));
    call.by_rows(lowerer, |builder, _, x| {
        let whole = builder.unary(Op::RoundToZero, x[0]);
        builder.binary(Op::FloatSubtract, x[0], whole)
    })
}

pub(super) fn sincos(lowerer: &mut Lowerer, call: &Call) -> Place {
    call.write_rows(lowerer, 1, |builder, value| builder.unary(Op::Sin, value));
    call.write_rows(lowerer, 2, |builder, value| builder.unary(Op::Cos, value));
    nothing(lowerer)
}

/// Joins every component of some rows with an operation.
pub(super) fn reduce(builder: &mut Builder, op: Op, rows: &[Value]) -> Value {
    let joined = rows[1..].iter().fold(rows[0], |joined, &row| builder.binary(op, joined, row));
    let components = builder.parts(joined);
    components[1..]
        .iter()
        .fold(components[0], |joined, &component| builder.binary(op, joined, component))
}

pub(super) fn reduce_truth(lowerer: &mut Lowerer, call: &Call, op: Op) -> Place {
    let rows = call.rows(lowerer, 0);
    Place::Value(reduce(&mut lowerer.ir, op, &rows))
}

/// `select` of structs, arrays and objects.
pub(super) fn select_whole(lowerer: &mut Lowerer, call: &Call) -> Place {
    let condition = call.value(lowerer, 0);
    let result = lowerer.allocate(call.result, false);
    lowerer.ir.begin_if(condition, Hint::Flatten);
    lowerer.store(&result, call.result, &call.arguments[1].place);
    lowerer.ir.begin_else();
    lowerer.store(&result, call.result, &call.arguments[2].place);
    lowerer.ir.end();
    result
}
