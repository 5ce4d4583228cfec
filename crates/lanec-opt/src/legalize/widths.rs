//! Computes an operation in 32 bits, for the targets that lack it at other widths.

use lanec_ir::{Builder, Op, Operation, TargetDescription, Type, Value, Values};

use super::emit_legal;
use super::expansions::differing_from_sign;

pub(super) fn in_32_bits(
    target: &TargetDescription,
    builder: &mut Builder,
    operation: Operation,
    operands: &[Value],
) -> Value {
    match builder.module.types.component_type(builder.type_of(operands[0])) {
        Type::I64 => bits_of_two_words(builder, operation.op, operands[0]),
        scalar if scalar.is_int() => bits_of_part_word(builder, operation.op, operands[0], scalar),
        _ => in_single_precision(target, builder, operation, operands),
    }
}

/// Direct3D has these only in single precision, so shaders expect no more.
fn in_single_precision(
    target: &TargetDescription,
    builder: &mut Builder,
    operation: Operation,
    operands: &[Value],
) -> Value {
    let singles: Values =
        operands.iter().map(|&each| builder.convert(Op::FloatConvert, each, Type::F32)).collect();
    if !builder.module.types.component_type(operation.ty).is_float() {
        return emit_legal(target, builder, operation, &singles);
    }
    let single = Operation { ty: builder.type_of(singles[0]), ..operation };
    let result = emit_legal(target, builder, single, &singles);
    builder.emit(Op::FloatConvert, operation.ty, &[result])
}

/// Counts, finds or reverses the bits of an 8-bit or 16-bit integer.
fn bits_of_part_word(builder: &mut Builder, op: Op, value: Value, scalar: Type) -> Value {
    let word = builder.resize(value, Type::I32, op == Op::SignedHighestBit);
    let result = builder.unary(op, word);
    if op != Op::ReverseBits {
        return result;
    }
    let lowered = builder.binary_with(Op::UnsignedShiftRight, result, (32 - scalar.bits()).into());
    builder.resize(lowered, scalar, false)
}

/// Counts, finds or reverses the bits of a 64-bit integer, one half at a time.
fn bits_of_two_words(builder: &mut Builder, mut op: Op, mut whole: Value) -> Value {
    if op == Op::SignedHighestBit {
        (op, whole) = (Op::UnsignedHighestBit, differing_from_sign(builder, whole));
    }
    let upper = builder.binary_with(Op::UnsignedShiftRight, whole, 32);
    let [low, high] = [whole, upper].map(|half| {
        let word = builder.resize(half, Type::I32, false);
        builder.unary(op, word)
    });
    match op {
        Op::CountBits => builder.binary(Op::Add, low, high),
        Op::ReverseBits => {
            let [new_high, new_low] =
                [low, high].map(|word| builder.resize(word, Type::I64, false));
            let raised = builder.binary_with(Op::ShiftLeft, new_high, 32);
            builder.binary(Op::Or, raised, new_low)
        }
        _ => {
            // Setting the bit adds 32 to an index and leaves -1 as it is.
            let high = builder.binary_with(Op::Or, high, 32);
            let better = if op == Op::LowestBit { Op::UnsignedMin } else { Op::SignedMax };
            builder.binary(better, low, high)
        }
    }
}
