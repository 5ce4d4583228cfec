//! Integer operations that Vulkan has only for 32 bits, only for positive numbers, or only with an extension.

use lanec_ir::{Builder, Op, Operation, Type, Value};

/// Extends 8 or 16 bits to a word.
pub(super) fn bits_of_part_word(
    builder: &mut Builder,
    operation: Operation,
    operands: &[Value],
) -> Value {
    let lane = builder.module.types.lane_type(builder.type_of(operands[0]));
    let word = builder.resize(operands[0], Type::I32, operation.op == Op::SignedHighestBit);
    let result = builder.unary(operation.op, word);
    if operation.op != Op::ReverseBits {
        return result;
    }
    let lowered = builder.binary_with(Op::UnsignedShiftRight, result, (32 - lane.bits()).into());
    builder.resize(lowered, lane, false)
}

/// Works on each half of 64 bits.
pub(super) fn bits_of_two_words(
    builder: &mut Builder,
    operation: Operation,
    operands: &[Value],
) -> Value {
    let (mut op, mut whole) = (operation.op, operands[0]);
    if op == Op::SignedHighestBit {
        let signs = builder.binary_with(Op::SignedShiftRight, whole, 63);
        (op, whole) = (Op::UnsignedHighestBit, builder.binary(Op::Xor, whole, signs));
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
            builder.binary(
                if op == Op::LowestBit { Op::UnsignedMin } else { Op::SignedMax },
                low,
                high,
            )
        }
    }
}

/// `a - a / b * b`, since `OpSRem` is undefined for negative operands.
pub(super) fn signed_remainder(builder: &mut Builder, _: Operation, operands: &[Value]) -> Value {
    let quotient = builder.binary(Op::SignedDivide, operands[0], operands[1]);
    let multiple = builder.binary(Op::Multiply, quotient, operands[1]);
    builder.binary(Op::Subtract, operands[0], multiple)
}

pub(super) fn dot_of_bytes(
    builder: &mut Builder,
    operation: Operation,
    operands: &[Value],
) -> Value {
    let shift_down = if operation.op == Op::SignedDot4Add {
        Op::SignedShiftRight
    } else {
        Op::UnsignedShiftRight
    };
    (0..4).fold(operands[2], |sum, byte| {
        let [left, right] = [operands[0], operands[1]].map(|word| {
            let on_top = builder.binary_with(Op::ShiftLeft, word, 8 * byte);
            builder.binary_with(shift_down, on_top, 24)
        });
        let product = builder.binary(Op::Multiply, left, right);
        builder.binary(Op::Add, sum, product)
    })
}
