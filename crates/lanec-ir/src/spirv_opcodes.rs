//! SPIR-V's opcodes for the IR's atomics, which its writers and its reader share.

use spirv::Op;

use crate::AtomicOp;

/// `None` for those that SPIR-V has no instruction for.
pub fn atomic_opcode(op: AtomicOp) -> Option<Op> {
    Some(match op {
        AtomicOp::Exchange => Op::AtomicExchange,
        AtomicOp::Add => Op::AtomicIAdd,
        AtomicOp::Subtract => Op::AtomicISub,
        AtomicOp::And => Op::AtomicAnd,
        AtomicOp::Or => Op::AtomicOr,
        AtomicOp::Xor => Op::AtomicXor,
        AtomicOp::SignedMin => Op::AtomicSMin,
        AtomicOp::SignedMax => Op::AtomicSMax,
        AtomicOp::UnsignedMin => Op::AtomicUMin,
        AtomicOp::UnsignedMax => Op::AtomicUMax,
        AtomicOp::FloatAdd => Op::AtomicFAddEXT,
        AtomicOp::FloatMin => Op::AtomicFMinEXT,
        AtomicOp::FloatMax => Op::AtomicFMaxEXT,
        AtomicOp::Nand | AtomicOp::IncrementWrap | AtomicOp::DecrementWrap => return None,
    })
}
