//! OpenCL's conversions that round or saturate, and its loads and stores of halves.

use lanec_cl_builtins::spirv::OpenclStd100Op as Std;
use lanec_cl_builtins::{Conversion, Number, Overload, Rounding};
use lanec_ir::{Builder, Flags, Op, Operation, Type, Value};

pub(crate) fn convert(builder: &mut Builder, conversion: Conversion, value: Value) -> Value {
    let Conversion { from, to, saturates, rounding, .. } = conversion;
    if to.is_float() {
        return to_float(builder, value, from, to, rounding);
    }
    let whole = match rounding {
        Rounding::ToEven if from.is_float() => builder.unary(Op::RoundToEven, value),
        Rounding::Up if from.is_float() => builder.unary(Op::Ceiling, value),
        Rounding::Down if from.is_float() => builder.unary(Op::Floor, value),
        _ => value,
    };
    if !saturates {
        return from.convert(builder, whole, to);
    } else if !from.is_float() {
        return saturate(builder, value, from, to);
    }
    let ty = builder.module.types.with_component_type(builder.function[value].ty, to.ir());
    let name = if to.is_signed() { "fptosi.sat.$r.$0" } else { "fptoui.sat.$r.$0" };
    builder.intrinsic(Op::Intrinsic, name, ty, &[whole])
}

fn saturate(builder: &mut Builder, mut value: Value, from: Number, to: Number) -> Value {
    let greatest =
        |number: Number| u64::MAX >> (64 - number.bits() + u32::from(number.is_signed()));
    if from.is_signed() && (!to.is_signed() || to.bits() < from.bits()) {
        value = builder.binary_with(
            Op::SignedMax,
            value,
            if to.is_signed() { !greatest(to) } else { 0 },
        );
    }
    if greatest(to) < greatest(from) {
        let minimum = if from.is_signed() { Op::SignedMin } else { Op::UnsignedMin };
        value = builder.binary_with(minimum, value, greatest(to));
    }
    builder.resize(value, to.ir(), from.is_signed())
}

/// Rounds to the nearest float, and steps to its neighbour if that went the wrong way.
fn to_float(
    builder: &mut Builder,
    value: Value,
    from: Number,
    to: Number,
    rounding: Rounding,
) -> Value {
    let op = match (from.is_float(), from.is_signed()) {
        (true, _) => Op::FloatConvert,
        (false, true) => Op::SignedToFloat,
        (false, false) => Op::UnsignedToFloat,
    };
    let nearest = builder.convert(op, value, to.ir());
    if matches!(rounding, Rounding::Default | Rounding::ToEven) {
        return nearest;
    }
    let [is_above, is_below] = compare_exactly(builder, nearest, value, from);
    let bits = builder.convert(Op::Bitcast, nearest, Number::integer(to.bits(), true).ir());
    let [inwards, zero, outwards] =
        [u64::MAX, 0, 1].map(|step| builder.int(builder.type_of(bits), step));
    let is_negative = builder.compare(Op::SignedLess, bits, zero);
    let (is_wrong, step) = match rounding {
        Rounding::Up => (is_below, builder.select(is_negative, inwards, outwards)),
        Rounding::Down => (is_above, builder.select(is_negative, outwards, inwards)),
        _ => (builder.select(is_negative, is_below, is_above), inwards),
    };
    let step = builder.select(is_wrong, step, zero);
    let bits = builder.binary(Op::Add, bits, step);
    builder.convert(Op::Bitcast, bits, to.ir())
}

/// Whether a float is above the number that was rounded to it, and whether it is below.
fn compare_exactly(
    builder: &mut Builder,
    rounded: Value,
    exact: Value,
    from: Number,
) -> [Value; 2] {
    let (convert, less) = match (from.is_float(), from.is_signed()) {
        (true, _) => (Op::FloatConvert, Op::FloatLess),
        (false, true) => (Op::FloatToSigned, Op::SignedLess),
        (false, false) => (Op::FloatToUnsigned, Op::UnsignedLess),
    };
    let back = builder.convert(convert, rounded, from.ir());
    let is_above = builder.compare(less, exact, back);
    let is_below = builder.compare(less, back, exact);
    if from.is_float() {
        return [is_above, is_below];
    }
    // Rounding may have gone past the integer type's range, and such a float cannot be converted
    // back.
    let beyond = 2f64.powi(from.bits() as i32 - i32::from(from.is_signed()));
    let [beyond, bottom] =
        [beyond, f64::NEG_INFINITY].map(|bound| builder.float(builder.type_of(rounded), bound));
    let is_too_high = builder.compare(Op::FloatLessEqual, beyond, rounded);
    let is_too_low = builder.compare(Op::FloatEqual, rounded, bottom);
    let is_outside = builder.binary(Op::Or, is_too_high, is_too_low);
    [
        builder.select(is_outside, is_too_high, is_above),
        builder.select(is_outside, is_too_low, is_below),
    ]
}

/// Builds `vload_half`, `vstorea_half4_rtz` and the like.
pub(crate) fn access_halves(
    builder: &mut Builder,
    function: Std,
    overload: Overload,
    ty: Type,
    operands: &[Value],
) -> Option<Value> {
    let is_aligned = match function {
        Std::vloada_halfn | Std::vstorea_halfn | Std::vstorea_halfn_r => true,
        Std::vload_half | Std::vload_halfn => false,
        Std::vstore_half | Std::vstore_halfn | Std::vstore_half_r | Std::vstore_halfn_r => false,
        _ => return None,
    };
    let &[ref stored @ .., index, base] = operands else { return None };
    let ty = stored.first().map_or(ty, |&value| builder.type_of(value));
    let components = builder.module.types.components(ty);
    let stride = if is_aligned { components.next_power_of_two() } else { components };
    let alignment = if is_aligned { 2 * stride } else { 2 };
    let first = builder.binary_with(Op::Multiply, index, stride.into());
    let step = Operation::new(Op::Offset, builder.type_of(base)).with_accessed_type(Type::F16);
    let address = builder.instruction(step.with_flags(Flags::IN_BOUNDS), &[base, first]);

    let Some(&value) = stored.first() else {
        let ty = builder.module.types.with_component_type(ty, Type::F16);
        let halves =
            builder.instruction(Operation::new(Op::Load, ty).with_alignment(alignment), &[address]);
        return Some(builder.convert(Op::FloatConvert, halves, Type::F32));
    };
    let halves = to_float(builder, value, overload.number(), Number::Half, overload.rounding());
    Some(builder.instruction(
        Operation::new(Op::Store, Type::VOID).with_alignment(alignment),
        &[address, halves],
    ))
}
