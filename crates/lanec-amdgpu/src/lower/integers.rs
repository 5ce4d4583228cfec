//! OpenCL's integer functions and shuffles, so that a kernel needs no library for them.

use lanec_cl_builtins::Number;
use lanec_ir::{Builder, Op, Type, Value};

use super::each_lane;

pub(super) fn lower(
    builder: &mut Builder,
    number: Number,
    name: &str,
    operands: &[Value],
) -> Option<Value> {
    let (minimum, maximum, shift_right) = match number.is_signed() {
        true => (Op::SignedMin, Op::SignedMax, Op::SignedShiftRight),
        false => (Op::UnsignedMin, Op::UnsignedMax, Op::UnsignedShiftRight),
    };
    Some(match (name, operands) {
        ("abs_diff", &[left, right]) => {
            let (greater, less) =
                (builder.binary(maximum, left, right), builder.binary(minimum, left, right));
            builder.binary(Op::Subtract, greater, less)
        }
        ("hadd" | "rhadd", &[left, right]) => {
            let (shared, join) =
                if name == "hadd" { (Op::And, Op::Add) } else { (Op::Or, Op::Subtract) };
            let (shared, differing) =
                (builder.binary(shared, left, right), builder.binary(Op::Xor, left, right));
            let half = builder.binary_with(shift_right, differing, 1);
            builder.binary(join, shared, half)
        }
        ("upsample", &[high, low]) => {
            let wide = Type::int(2 * number.bits())?;
            let (high, low) = (builder.resize(high, wide, false), builder.resize(low, wide, false));
            let high = builder.binary_with(Op::ShiftLeft, high, number.bits().into());
            builder.binary(Op::Or, high, low)
        }
        ("mul24" | "mad24", &[left, right, ref addend @ ..]) => {
            let [left, right] = [left, right].map(|factor| {
                let raised = builder.binary_with(Op::ShiftLeft, factor, 8);
                builder.binary_with(shift_right, raised, 8)
            });
            let product = builder.binary(Op::Multiply, left, right);
            addend.first().map_or(product, |&addend| builder.binary(Op::Add, product, addend))
        }
        ("bitfield_extract_signed", &[value, offset, count]) => {
            field(builder, Op::SignedShiftRight, value, offset, count)
        }
        ("bitfield_extract_unsigned", &[value, offset, count]) => {
            field(builder, Op::UnsignedShiftRight, value, offset, count)
        }
        ("bitfield_insert", &[base, inserted, offset, count]) => {
            let (ones, bottom) = (builder.int(builder.type_of(base), u64::MAX), builder.i32(0));
            let mask = field(builder, Op::UnsignedShiftRight, ones, bottom, count);
            let [mask, inserted] =
                [mask, inserted].map(|bits| shift(builder, Op::ShiftLeft, bits, offset));
            let differing = builder.binary(Op::Xor, base, inserted);
            let flipped = builder.binary(Op::And, differing, mask);
            builder.binary(Op::Xor, base, flipped)
        }
        ("shuffle" | "shuffle2", &[ref sources @ .., picks]) => {
            each_lane(builder, &[picks], |builder, pick| picked(builder, sources, pick[0]))
        }
        _ => return None,
    })
}

/// Shifts each lane by one `i32`, modulo its width.
fn shift(builder: &mut Builder, op: Op, value: Value, count: Value) -> Value {
    let (ty, types) = (builder.type_of(value), &builder.module.types);
    let (lane, lanes) = (types.component_type(ty), types.components(ty));
    let count = builder.binary_with(Op::And, count, u64::from(lane.bits()) - 1);
    let count = builder.resize(count, lane, false);
    let counts = builder.splat(count, lanes);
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
    let (no_bits, zero) = (builder.i32(0), builder.zero(builder.type_of(value)));
    let others = builder.binary(Op::Subtract, no_bits, count);
    let above = builder.binary(Op::Subtract, others, offset);
    let raised = shift(builder, Op::ShiftLeft, value, above);
    let (lowered, is_empty) =
        (shift(builder, shift_right, raised, others), builder.compare(Op::Equal, count, no_bits));
    builder.select(is_empty, zero, lowered)
}

/// The lane that the low bits of `pick` name, in one vector or in two side by side.
fn picked(builder: &mut Builder, sources: &[Value], pick: Value) -> Value {
    let (ty, types) = (builder.type_of(sources[0]), &builder.module.types);
    let (lane, lanes) = (types.component_type(ty), u64::from(types.components(ty)));
    let pick = builder.resize(pick, Type::I32, false);
    let (index, side) =
        (builder.binary_with(Op::And, pick, lanes - 1), builder.binary_with(Op::And, pick, lanes));
    let [first, last] = [0, sources.len() - 1]
        .map(|at| builder.emit(Op::ExtractComponent, lane, &[sources[at], index]));
    let zero = builder.i32(0);
    let is_first = builder.compare(Op::Equal, side, zero);
    builder.select(is_first, first, last)
}
