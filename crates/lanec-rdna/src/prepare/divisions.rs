//! Gives a 64-bit division a short path for operands that fit in 32 bits.
//!
//! Most such divisions are of a `size_t`, whose values are small, and the full one takes over a
//! hundred instructions.

use lanec_ir::{Builder, Function, Hint, Op, Type, Value};

/// Selection does better by itself with a constant divisor, or with operands that it sees are short.
pub(super) fn may_be_short(function: &Function, instruction: Value) -> bool {
    use Op::{SignedDivide, SignedRemainder, UnsignedDivide, UnsignedRemainder};
    let operation = &function[instruction];
    let is_short = |&operand: &Value| function[operand].op == Op::ZeroExtend;
    matches!(operation.op, SignedDivide | SignedRemainder | UnsignedDivide | UnsignedRemainder)
        && operation.ty == Type::I64
        && !function[function.operands(instruction)[1]].op.is_constant()
        && !function.operands(instruction).iter().all(is_short)
}

pub(super) fn with_short_path(builder: &mut Builder, op: Op, operands: [Value; 2]) -> Value {
    let both = builder.binary(Op::Or, operands[0], operands[1]);
    let high = builder.binary_with(Op::UnsignedShiftRight, both, 32);
    let high = builder.resize(high, Type::I32, false);
    let zero = builder.i32(0);
    let is_short = builder.compare(Op::Equal, high, zero);
    let construct = builder.begin_if(is_short, Hint::None);
    // Neither operand is negative here.
    let unsigned = match op {
        Op::SignedDivide | Op::UnsignedDivide => Op::UnsignedDivide,
        _ => Op::UnsignedRemainder,
    };
    let [dividend, divisor] = operands.map(|operand| builder.resize(operand, Type::I32, false));
    let short = builder.binary(unsigned, dividend, divisor);
    let short = builder.resize(short, Type::I64, false);
    builder.exit(construct, &[short]);
    builder.begin_else();
    let long = builder.binary(op, operands[0], operands[1]);
    builder.exit(construct, &[long]);
    builder.end()[0]
}
