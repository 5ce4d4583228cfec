//! Arithmetic that is exact, tests of floats, selections and plain conversions.

use lanec_ir::{Builder, Op, Value, Values};

use super::{Call, bits_of, is_nonzero, widen_truth};
use crate::{Conversion, Number, Overload, Rounding};

pub(crate) const MINIMA: [Op; 3] = [Op::SignedMin, Op::UnsignedMin, Op::FloatMin];
pub(crate) const MAXIMA: [Op; 3] = [Op::SignedMax, Op::UnsignedMax, Op::FloatMax];

pub(crate) fn clamp(call: &mut Call) -> Option<Value> {
    let number = call.overload.number();
    let raised = call.builder.binary(number.choose(MAXIMA), call.arguments[0], call.arguments[1]);
    Some(call.builder.binary(number.choose(MINIMA), raised, call.arguments[2]))
}

pub(crate) fn abs(call: &mut Call) -> Option<Value> {
    let value = call.arguments[0];
    Some(if call.overload.number().is_signed() {
        call.builder.unary(Op::Abs, value)
    } else {
        value
    })
}

pub(crate) fn dot(call: &mut Call) -> Option<Value> {
    let is_scalar = call.builder.type_of(call.arguments[0]).is_scalar();
    Some(call.builder.emit(
        if is_scalar { Op::FloatMultiply } else { Op::Dot },
        call.result,
        call.arguments,
    ))
}

pub(crate) fn count_bits(call: &mut Call) -> Option<Value> {
    let count = call.builder.convert(Op::CountBits, call.arguments[0], Number::Int.ir());
    Some(call.builder.resize(count, call.overload.number().ir(), false))
}

/// Builds a comparison whose left operand is the argument at `first`.
pub(crate) fn compare(call: &mut Call, op: Op, first: usize) -> Option<Value> {
    let mut operands = Values::from_slice(call.arguments);
    operands.rotate_left(first);
    let ty = call.builder.module.types.with_component_type(call.result, Number::Bool.ir());
    let truth = call.builder.emit(op, ty, &operands);
    Some(widen_truth(call.builder, truth, call.result))
}

pub(crate) fn is_less_or_greater(call: &mut Call) -> Option<Value> {
    let builder = &mut *call.builder;
    let a = call.arguments[0];
    let b = call.arguments[1];
    let less = builder.compare(Op::FloatLess, a, b);
    let greater = builder.compare(Op::FloatLess, b, a);
    let either = builder.binary(Op::Or, less, greater);
    Some(widen_truth(builder, either, call.result))
}

pub(crate) fn is_unordered(call: &mut Call, wanted: bool) -> Option<Value> {
    let builder = &mut *call.builder;
    let [a, b] =
        [0, 1].map(|index| builder.convert(Op::IsNan, call.arguments[index], Number::Bool.ir()));
    let either = builder.binary(Op::Or, a, b);
    let truth = if wanted { either } else { builder.unary(Op::Not, either) };
    Some(widen_truth(builder, truth, call.result))
}

/// Tests the value's bits, so that no float freedom and no flushing of denormals changes the
/// answer.
pub(crate) fn is_finite(call: &mut Call, must_be_normal: bool) -> Option<Value> {
    let builder = &mut *call.builder;
    let width = call.overload.number().bits();
    let least_normal = 1u64 << [10, 23, 52][width.ilog2() as usize - 4];
    let exponent_mask = (1 << (width - 1)) - least_normal;
    let bits = bits_of(builder, call.arguments[0]);
    let least = if must_be_normal { least_normal } else { 0 };
    let exponent = builder.binary_with(Op::And, bits, exponent_mask);
    let above_least = builder.binary_with(Op::Subtract, exponent, least);
    let bound = builder.int(builder.type_of(bits), exponent_mask - least);
    let truth = builder.compare(Op::UnsignedLess, above_least, bound);
    Some(widen_truth(builder, truth, call.result))
}

fn is_sign_set(builder: &mut Builder, value: Value) -> Value {
    let bits = bits_of(builder, value);
    let zero = builder.zero(builder.type_of(bits));
    builder.compare(Op::SignedLess, bits, zero)
}

pub(crate) fn sign_bit(call: &mut Call) -> Option<Value> {
    let truth = is_sign_set(call.builder, call.arguments[0]);
    Some(widen_truth(call.builder, truth, call.result))
}

pub(crate) fn combine_signs(call: &mut Call, op: Op) -> Option<Value> {
    let builder = &mut *call.builder;
    let signs = is_sign_set(builder, call.arguments[0]);
    let truth = builder.parts(signs).into_iter().reduce(|a, b| builder.binary(op, a, b))?;
    Some(widen_truth(builder, truth, call.result))
}

pub(crate) fn select_bits(call: &mut Call) -> Option<Value> {
    let builder = &mut *call.builder;
    let [clear, set, mask] = [0, 1, 2].map(|index| bits_of(builder, call.arguments[index]));
    let differing = builder.binary(Op::Xor, clear, set);
    let flipped = builder.binary(Op::And, differing, mask);
    let bits = builder.binary(Op::Xor, clear, flipped);
    Some(builder.bitcast(bits, call.result))
}

pub(crate) fn select(call: &mut Call) -> Option<Value> {
    let test = if call.result.is_scalar() { is_nonzero } else { is_sign_set };
    let condition = test(call.builder, call.arguments[2]);
    Some(call.builder.select(condition, call.arguments[1], call.arguments[0]))
}

/// Builds a shuffle whose mask is constant. Any other is left to the library.
pub(crate) fn shuffle(call: &mut Call) -> Option<Value> {
    let (builder, (&mask, sources)) = (&mut *call.builder, call.arguments.split_last()?);
    let picks =
        builder.function.operands(mask).iter().map(|&component| builder.function.scalar(component));
    let picks: Vec<_> =
        picks.collect::<Option<_>>().filter(|_| builder.function[mask].op == Op::Composite)?;
    let width = builder.module.types.components(builder.type_of(sources[0]));
    let components = picks.iter().map(|pick| {
        builder.extract(
            sources[(pick.bits as u32 / width) as usize % sources.len()],
            pick.bits as u32 % width,
        )
    });
    let components: Values = components.collect();
    Some(builder.vector(&components))
}

/// Drops a saturation or a rounding mode that changes nothing. A conversion that then has neither
/// is a plain operation.
pub(crate) fn convert(call: &mut Call) -> Option<Value> {
    let asked @ Conversion { from, to, .. } = call.overload.as_conversion()?;
    let builder = &mut *call.builder;
    let value = call.arguments[0];
    let is_wider = to.bits() > from.bits();
    let holds_all =
        !from.is_float() && (from == to || is_wider && (to.is_signed() || !from.is_signed()));
    let rounds_as_default = match (from.is_float(), to.is_float()) {
        (false, false) => true,
        (true, false) => asked.rounding == Rounding::ToZero,
        (_, true) => asked.rounding == Rounding::ToEven || is_wider || from == to,
    };
    let rounding = if rounds_as_default { Rounding::Default } else { asked.rounding };
    let needed = Conversion { saturates: asked.saturates && !holds_all, rounding, ..asked };
    if needed.saturates || rounding != Rounding::Default {
        return Some(Overload::conversion(needed)?.call(builder, call.result, call.arguments));
    }
    Some(from.convert(builder, value, to))
}
