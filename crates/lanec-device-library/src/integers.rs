//! The integer functions and shuffles.

use lanec_cl_builtins::Number;
use lanec_cl_builtins::spirv::{Op as Core, OpenclStd100Op as Std};
use lanec_ir::{Builder, Op, Type, Value};

use crate::each_component;
use crate::term::{Term, with_term};

/// Builds an integer function. `function` is the signed one of each pair, and `number` gives the
/// sign.
pub(crate) fn build(
    builder: &mut Builder,
    function: Std,
    number: Number,
    operands: &[Value],
) -> Option<Value> {
    let ty = builder.type_of(operands[0]);
    let sign = if number.is_signed() { 's' } else { 'u' };
    let (minimum, maximum, shift_right) = match number.is_signed() {
        true => (Op::SignedMin, Op::SignedMax, Op::SignedShiftRight),
        false => (Op::UnsignedMin, Op::UnsignedMax, Op::UnsignedShiftRight),
    };
    Some(match (function, operands) {
        (Std::clz | Std::ctz, &[value]) => {
            let is_zero_poison = builder.bool(false);
            let name = if function == Std::clz { "ctlz.$r" } else { "cttz.$r" };
            builder.intrinsic(Op::Intrinsic, name, ty, &[value, is_zero_poison])
        }
        (Std::s_add_sat, _) => {
            builder.intrinsic(Op::Intrinsic, &format!("{sign}add.sat.$r"), ty, operands)
        }
        (Std::s_sub_sat, _) => {
            builder.intrinsic(Op::Intrinsic, &format!("{sign}sub.sat.$r"), ty, operands)
        }
        (Std::rotate, &[value, count]) => {
            builder.intrinsic(Op::Intrinsic, "fshl.$r", ty, &[value, value, count])
        }
        (Std::s_mul_hi | Std::s_mad_hi | Std::s_mad_sat, _) => {
            each_component(builder, operands, |builder, scalars| {
                let result = with_term(builder, scalars, |terms| {
                    Some(wide_product(function, number.is_signed(), terms))
                });
                result.expect("each width has a product")
            })
        }
        (Std::s_abs_diff, &[left, right]) => {
            let greater = builder.binary(maximum, left, right);
            let less = builder.binary(minimum, left, right);
            builder.binary(Op::Subtract, greater, less)
        }
        (Std::s_hadd | Std::s_rhadd, &[left, right]) => {
            let (shared, join) =
                if function == Std::s_hadd { (Op::And, Op::Add) } else { (Op::Or, Op::Subtract) };
            let shared = builder.binary(shared, left, right);
            let differing = builder.binary(Op::Xor, left, right);
            let half = builder.binary_with(shift_right, differing, 1);
            builder.binary(join, shared, half)
        }
        (Std::s_upsample, &[high, low]) => {
            let wide = Type::int(2 * number.bits())?;
            let (high, low) = (builder.resize(high, wide, false), builder.resize(low, wide, false));
            let high = builder.binary_with(Op::ShiftLeft, high, number.bits().into());
            builder.binary(Op::Or, high, low)
        }
        (Std::s_mul24 | Std::s_mad24, &[left, right, ref addend @ ..]) => {
            let [left, right] = [left, right].map(|factor| {
                let raised = builder.binary_with(Op::ShiftLeft, factor, 8);
                builder.binary_with(shift_right, raised, 8)
            });
            let product = builder.binary(Op::Multiply, left, right);
            addend.first().map_or(product, |&addend| builder.binary(Op::Add, product, addend))
        }
        (Std::shuffle | Std::shuffle2, &[ref sources @ .., picks]) => {
            each_component(builder, &[picks], |builder, pick| picked(builder, sources, pick[0]))
        }
        _ => return None,
    })
}

/// The upper half of a product, which may be wider than any integer of the IR.
fn upper_half<'c>(a: Term<'c>, b: Term<'c>, is_signed: bool) -> Term<'c> {
    let bits = a.ty.bits();
    if let Some(wide) = Type::int(2 * bits) {
        let [wide_a, wide_b] =
            [a, b].map(|it| it.make(|builder| builder.resize(it.value, wide, is_signed)));
        return (wide_a * wide_b).binary(Op::UnsignedShiftRight, i64::from(bits)).to(a.ty);
    }
    let high = |term: Term<'c>| term.binary(Op::UnsignedShiftRight, 32);
    let low = |term: Term<'c>| term & 0xffff_ffff;
    let first = high(a) * low(b) + high(low(a) * low(b));
    let second = low(a) * high(b) + low(first);
    let unsigned = high(a) * high(b) + high(first) + high(second);
    if is_signed { unsigned - (a >> 63 & b) - (b >> 63 & a) } else { unsigned }
}

fn wide_product<'c>(function: Std, is_signed: bool, terms: &[Term<'c>]) -> Term<'c> {
    let upper = upper_half(terms[0], terms[1], is_signed);
    let Some(&addend) = terms.get(2) else { return upper };
    if function == Std::s_mad_hi {
        return upper + addend;
    }
    let lower = terms[0] * terms[1] + addend;
    let upper = upper.unless(lower.compare(Op::UnsignedLess, addend), upper + 1);
    if !is_signed {
        return lower.like(-1).unless(upper.equals(0), lower);
    }
    // The sum fits if its upper half only repeats the sign of its lower.
    let top = i64::from(lower.ty.bits()) - 1;
    let upper = upper + (addend >> top);
    let nearest_bound = (upper >> top) ^ (i64::MAX >> (63 - top));
    nearest_bound.unless(upper.equals(lower >> top), lower)
}

pub(crate) fn bit_field(builder: &mut Builder, op: Core, operands: &[Value]) -> Option<Value> {
    Some(match (op, operands) {
        (Core::BitFieldSExtract, &[value, offset, count]) => {
            field(builder, Op::SignedShiftRight, value, offset, count)
        }
        (Core::BitFieldUExtract, &[value, offset, count]) => {
            field(builder, Op::UnsignedShiftRight, value, offset, count)
        }
        (Core::BitFieldInsert, &[base, inserted, offset, count]) => {
            let ones = builder.int(builder.type_of(base), u64::MAX);
            let bottom = builder.i32(0);
            let mask = field(builder, Op::UnsignedShiftRight, ones, bottom, count);
            let [mask, inserted] =
                [mask, inserted].map(|bits| shift(builder, Op::ShiftLeft, bits, offset));
            let differing = builder.binary(Op::Xor, base, inserted);
            let flipped = builder.binary(Op::And, differing, mask);
            builder.binary(Op::Xor, base, flipped)
        }
        _ => return None,
    })
}

/// Shifts each component by one `i32`, modulo its width.
fn shift(builder: &mut Builder, op: Op, value: Value, count: Value) -> Value {
    let ty = builder.type_of(value);
    let types = &builder.module.types;
    let component = types.component_type(ty);
    let components = types.components(ty);
    let count = builder.binary_with(Op::And, count, u64::from(component.bits()) - 1);
    let count = builder.resize(count, component, false);
    let counts = builder.splat(count, components);
    builder.binary(op, value, counts)
}

/// Moves a field to the top and then down, which extends it.
fn field(
    builder: &mut Builder,
    shift_right: Op,
    value: Value,
    offset: Value,
    count: Value,
) -> Value {
    let no_bits = builder.i32(0);
    let zero = builder.zero(builder.type_of(value));
    let others = builder.binary(Op::Subtract, no_bits, count);
    let above = builder.binary(Op::Subtract, others, offset);
    let raised = shift(builder, Op::ShiftLeft, value, above);
    let lowered = shift(builder, shift_right, raised, others);
    let is_empty = builder.compare(Op::Equal, count, no_bits);
    builder.select(is_empty, zero, lowered)
}

/// The component that the low bits of `pick` name, in one vector or in two side by side.
fn picked(builder: &mut Builder, sources: &[Value], pick: Value) -> Value {
    let ty = builder.type_of(sources[0]);
    let types = &builder.module.types;
    let component = types.component_type(ty);
    let components = u64::from(types.components(ty));
    let pick = builder.resize(pick, Type::I32, false);
    let index = builder.binary_with(Op::And, pick, components - 1);
    let side = builder.binary_with(Op::And, pick, components);
    let [first, last] = [0, sources.len() - 1]
        .map(|at| builder.emit(Op::ExtractComponent, component, &[sources[at], index]));
    let zero = builder.i32(0);
    let is_first = builder.compare(Op::Equal, side, zero);
    builder.select(is_first, first, last)
}
