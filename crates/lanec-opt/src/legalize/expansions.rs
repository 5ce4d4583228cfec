//! Operations in terms of simpler ones. A description that asks for one must have what it is made
//! of.

use std::f64::consts::{FRAC_PI_2, LN_2, LOG2_E, PI};

use lanec_ir::{Builder, Op, Type, Value};

pub(crate) fn expand(builder: &mut Builder, op: Op, operands: &[Value]) -> Value {
    match (op, operands) {
        (Op::Abs, &[value]) => {
            let zero = builder.zero(builder.type_of(value));
            let negated = builder.binary(Op::Subtract, zero, value);
            builder.binary(Op::SignedMax, value, negated)
        }
        (Op::SignedRemainder, &[dividend, divisor]) => {
            let quotient = builder.binary(Op::SignedDivide, dividend, divisor);
            let multiple = builder.binary(Op::Multiply, quotient, divisor);
            builder.binary(Op::Subtract, dividend, multiple)
        }
        (Op::SignedHighestBit, &[value]) => {
            let differing = differing_from_sign(builder, value);
            builder.convert(Op::UnsignedHighestBit, differing, Type::I32)
        }
        (Op::SignedDot4Add | Op::UnsignedDot4Add, &[left, right, addend]) => {
            let shift_down =
                if op == Op::SignedDot4Add { Op::SignedShiftRight } else { Op::UnsignedShiftRight };
            (0..4).fold(addend, |sum, byte| {
                let [left, right] = [left, right].map(|word| {
                    let on_top = builder.binary_with(Op::ShiftLeft, word, 8 * byte);
                    builder.binary_with(shift_down, on_top, 24)
                });
                let product = builder.binary(Op::Multiply, left, right);
                builder.binary(Op::Add, sum, product)
            })
        }
        (Op::IsNan, &[value]) => builder.compare(Op::FloatNotEqual, value, value),
        (Op::IsInfinite, &[value]) => {
            let magnitude = builder.unary(Op::FloatAbs, value);
            compare_with(builder, Op::FloatEqual, magnitude, f64::INFINITY)
        }
        (Op::Saturate, &[value]) => {
            let raised = with_float(builder, Op::FloatMax, value, 0.0);
            with_float(builder, Op::FloatMin, raised, 1.0)
        }
        (Op::Fraction, &[value]) => {
            let whole = builder.unary(Op::Floor, value);
            builder.binary(Op::FloatSubtract, value, whole)
        }
        (Op::Exp, &[value]) => {
            let exponent = with_float(builder, Op::FloatMultiply, value, LOG2_E);
            builder.unary(Op::Exp2, exponent)
        }
        (Op::Log, &[value]) => {
            let logarithm = builder.unary(Op::Log2, value);
            with_float(builder, Op::FloatMultiply, logarithm, LN_2)
        }
        (Op::Power, &[base, exponent]) => {
            let logarithm = builder.unary(Op::Log2, base);
            let scaled = builder.binary(Op::FloatMultiply, logarithm, exponent);
            builder.unary(Op::Exp2, scaled)
        }
        (Op::Atan2, &[y, x]) => angle(builder, y, x),
        (Op::Dot, &[left, right]) => {
            let (left, right) = (builder.parts(left), builder.parts(right));
            let first = builder.binary(Op::FloatMultiply, left[0], right[0]);
            let ty = builder.type_of(first);
            let pairs = left.into_iter().zip(right).skip(1);
            pairs.fold(first, |sum, (left, right)| {
                builder.emit(Op::MultiplyAdd, ty, &[left, right, sum])
            })
        }
        (Op::PackHalf, &[value]) => {
            let half = builder.convert(Op::FloatConvert, value, Type::F16);
            let bits = builder.convert(Op::Bitcast, half, Type::I16);
            builder.resize(bits, Type::I32, false)
        }
        (Op::UnpackHalf, &[value]) => {
            let bits = builder.resize(value, Type::I16, false);
            let half = builder.convert(Op::Bitcast, bits, Type::F16);
            builder.convert(Op::FloatConvert, half, Type::F32)
        }
        _ => unreachable!("a description asks to expand {op:?}, which has no expansion"),
    }
}

/// Sets the bits of an integer that differ from its sign.
pub fn differing_from_sign(builder: &mut Builder, value: Value) -> Value {
    let top = builder.module.types.component_type(builder.type_of(value)).bits() - 1;
    let sign = builder.binary_with(Op::SignedShiftRight, value, top.into());
    builder.binary(Op::Xor, value, sign)
}

fn with_float(builder: &mut Builder, op: Op, value: Value, number: f64) -> Value {
    let number = builder.float(builder.type_of(value), number);
    builder.binary(op, value, number)
}

fn compare_with(builder: &mut Builder, op: Op, value: Value, number: f64) -> Value {
    let number = builder.float(builder.type_of(value), number);
    builder.compare(op, value, number)
}

/// Makes `atan2` from `atan`, which is right only where x is positive.
fn angle(builder: &mut Builder, y: Value, x: Value) -> Value {
    let ty = builder.type_of(y);
    let slope = builder.binary(Op::FloatDivide, y, x);
    let in_right_half = builder.unary(Op::Atan, slope);
    let is_below = compare_with(builder, Op::FloatLess, y, 0.0);
    let [half_turn, quarter_turn] = [PI, FRAC_PI_2].map(|turn| {
        let (down, up) = (builder.float(ty, -turn), builder.float(ty, turn));
        builder.select(is_below, down, up)
    });
    let in_left_half = builder.binary(Op::FloatAdd, in_right_half, half_turn);
    let is_left = compare_with(builder, Op::FloatLess, x, 0.0);
    let slanted = builder.select(is_left, in_left_half, in_right_half);
    let is_level = compare_with(builder, Op::FloatEqual, y, 0.0);
    let upright = builder.select(is_level, y, quarter_turn);
    let is_upright = compare_with(builder, Op::FloatEqual, x, 0.0);
    builder.select(is_upright, upright, slanted)
}
