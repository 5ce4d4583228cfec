//! The operations on numbers and composites that core SPIR-V has.

use lanec_ir::{self as ir, Type, Value};
use spirv::Op;

use super::{Flavour, Id, Words, Writer};

/// The instruction with the same operands and result.
fn counterpart(op: ir::Op, on_booleans: bool) -> Option<Op> {
    use ir::Op::*;
    Some(match op {
        And if on_booleans => Op::LogicalAnd,
        Or if on_booleans => Op::LogicalOr,
        Not if on_booleans => Op::LogicalNot,
        Equal if on_booleans => Op::LogicalEqual,
        Xor | NotEqual if on_booleans => Op::LogicalNotEqual,
        Construct => Op::CompositeConstruct,
        ExtractComponent => Op::VectorExtractDynamic,
        InsertComponent => Op::VectorInsertDynamic,
        Select => Op::Select,
        Add => Op::IAdd,
        Subtract => Op::ISub,
        Multiply => Op::IMul,
        SignedDivide => Op::SDiv,
        UnsignedDivide => Op::UDiv,
        SignedRemainder => Op::SRem,
        UnsignedRemainder => Op::UMod,
        And => Op::BitwiseAnd,
        Or => Op::BitwiseOr,
        Xor => Op::BitwiseXor,
        Not => Op::Not,
        ShiftLeft => Op::ShiftLeftLogical,
        SignedShiftRight => Op::ShiftRightArithmetic,
        UnsignedShiftRight => Op::ShiftRightLogical,
        ReverseBits => Op::BitReverse,
        CountBits => Op::BitCount,
        Equal => Op::IEqual,
        NotEqual => Op::INotEqual,
        SignedLess => Op::SLessThan,
        SignedLessEqual => Op::SLessThanEqual,
        UnsignedLess => Op::ULessThan,
        UnsignedLessEqual => Op::ULessThanEqual,
        FloatEqual => Op::FOrdEqual,
        FloatNotEqual => Op::FUnordNotEqual,
        FloatLess => Op::FOrdLessThan,
        FloatLessEqual => Op::FOrdLessThanEqual,
        IsNan => Op::IsNan,
        IsInfinite => Op::IsInf,
        FloatAdd => Op::FAdd,
        FloatSubtract => Op::FSub,
        FloatMultiply => Op::FMul,
        FloatDivide => Op::FDiv,
        FloatRemainder => Op::FRem,
        FloatNegate => Op::FNegate,
        Dot => Op::Dot,
        Truncate | ZeroExtend => Op::UConvert,
        SignExtend => Op::SConvert,
        FloatConvert => Op::FConvert,
        FloatToSigned => Op::ConvertFToS,
        FloatToUnsigned => Op::ConvertFToU,
        SignedToFloat => Op::ConvertSToF,
        UnsignedToFloat => Op::ConvertUToF,
        Bitcast => Op::Bitcast,
        _ => return None,
    })
}

impl<'m, F: Flavour<'m>> Writer<'m, F> {
    /// `None` for an operation that is the flavour's to write.
    pub(crate) fn arithmetic(&mut self, instruction: Value) -> Option<Id> {
        let operation = &self.function[instruction];
        let operands = self.function.operands(instruction);

        Some(match operation.op {
            ir::Op::Extract => {
                value!(
                    self,
                    CompositeExtract,
                    self.ty(operation.ty),
                    self.id(operands[0]),
                    operation.index()
                )
            }
            ir::Op::Insert => {
                value!(
                    self,
                    CompositeInsert,
                    self.ty(operation.ty),
                    self.id(operands[1]),
                    self.id(operands[0]),
                    operation.index()
                )
            }
            ir::Op::Swizzle => {
                let ty = self.ty(operation.ty);
                let vector = self.id(operands[0]);
                let components = (0..self.module.types.components(operation.ty))
                    .map(|component| operation.components().get(component).into());
                self.value(
                    Op::VectorShuffle,
                    ty,
                    &[vector, vector].into_iter().chain(components).collect::<Words>(),
                )
            }
            op => {
                let on_booleans = operands
                    .first()
                    .is_some_and(|&first| self.numbers_of(first).scalar == Type::BOOL);
                self.as_is(counterpart(op, on_booleans)?, instruction)
            }
        })
    }
}
