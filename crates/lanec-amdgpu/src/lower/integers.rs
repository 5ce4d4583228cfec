//! OpenCL's integer functions and saturating conversions, so that a kernel needs no library for them.

use lanec_cl_builtins::{Conversion, Number, Overload};
use lanec_ir::{Builder, Op, Type, Value};

pub(super) fn lower(
    builder: &mut Builder,
    overload: Overload,
    name: &str,
    ty: Type,
    operands: &[Value],
) -> Option<Value> {
    let number = overload.number();
    let (is_signed, bits) = (number.is_signed(), u64::from(number.bits()));
    let (minimum, maximum, shift_right) = match is_signed {
        true => (Op::SignedMin, Op::SignedMax, Op::SignedShiftRight),
        false => (Op::UnsignedMin, Op::UnsignedMax, Op::UnsignedShiftRight),
    };
    let wide = Type::int(2 * number.bits());
    let product = match (name, operands) {
        ("abs_diff", &[left, right]) => {
            let (greater, less) = (builder.binary(maximum, left, right), builder.binary(minimum, left, right));
            builder.binary(Op::Subtract, greater, less)
        }
        ("hadd" | "rhadd", &[left, right]) => {
            let (shared, join) = if name == "hadd" { (Op::And, Op::Add) } else { (Op::Or, Op::Subtract) };
            let (shared, differing) = (builder.binary(shared, left, right), builder.binary(Op::Xor, left, right));
            let half = builder.binary_with(shift_right, differing, 1);
            builder.binary(join, shared, half)
        }
        ("upsample", &[high, low]) => {
            let (high, low) = (builder.resize(high, wide?, false), builder.resize(low, wide?, false));
            let high = builder.binary_with(Op::ShiftLeft, high, bits);
            builder.binary(Op::Or, high, low)
        }
        ("mul24" | "mad24", &[left, right, ..]) => {
            let [left, right] = [left, right].map(|factor| {
                let raised = builder.binary_with(Op::ShiftLeft, factor, 8);
                builder.binary_with(shift_right, raised, 8)
            });
            builder.binary(Op::Multiply, left, right)
        }
        ("mul_hi" | "mad_hi" | "mad_sat", &[left, right, ..]) => {
            let (left, right) = (builder.resize(left, wide?, is_signed), builder.resize(right, wide?, is_signed));
            let whole = builder.binary(Op::Multiply, left, right);
            if name == "mad_sat" {
                let addend = builder.resize(operands[2], wide?, is_signed);
                let sum = builder.binary(Op::Add, whole, addend);
                return Some(saturate(builder, sum, Number::of(wide?, is_signed)?, number));
            }
            let high = builder.binary_with(Op::UnsignedShiftRight, whole, bits);
            builder.resize(high, number.ir(), false)
        }
        (_, &[value]) => {
            let Conversion { from, to, saturates, .. } = overload.as_conversion()?;
            return (saturates && !from.is_float()).then(|| saturate(builder, value, from, to));
        }
        _ => return None,
    };
    Some(operands.get(2).map_or(product, |&addend| builder.emit(Op::Add, ty, &[product, addend])))
}

fn saturate(builder: &mut Builder, mut value: Value, from: Number, to: Number) -> Value {
    let greatest = |number: Number| u64::MAX >> (64 - number.bits() + u32::from(number.is_signed()));
    if from.is_signed() && (!to.is_signed() || to.bits() < from.bits()) {
        value = builder.binary_with(Op::SignedMax, value, if to.is_signed() { !greatest(to) } else { 0 });
    }
    if greatest(to) < greatest(from) {
        value =
            builder.binary_with(if from.is_signed() { Op::SignedMin } else { Op::UnsignedMin }, value, greatest(to));
    }
    builder.resize(value, to.ir(), from.is_signed())
}
