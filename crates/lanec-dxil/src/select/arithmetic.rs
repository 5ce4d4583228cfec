//! Arithmetic on scalars, and conversions.

use lanec_ir::{Op, Operation, Type, Value};
use smallvec::smallvec;

use super::{Scalars, Selector};
use crate::llvm::{Binary, Cast, Kind, Predicate, Ty, Val};
use crate::operations::DxOp;

/// The one instruction that does an operation.
enum Direct {
    Integer(Binary),
    Float(Binary),
    Compare(Predicate),
    Call(DxOp),
    Cast(Cast),
}

fn direct(op: Op) -> Option<Direct> {
    use Direct::{Call, Compare, Float, Integer};
    Some(match op {
        Op::Add => Integer(Binary::Add),
        Op::Subtract => Integer(Binary::Sub),
        Op::Multiply => Integer(Binary::Mul),
        Op::SignedDivide => Integer(Binary::SDiv),
        Op::UnsignedDivide => Integer(Binary::UDiv),
        Op::SignedRemainder => Integer(Binary::SRem),
        Op::UnsignedRemainder => Integer(Binary::URem),
        Op::And => Integer(Binary::And),
        Op::Or => Integer(Binary::Or),
        Op::Xor => Integer(Binary::Xor),
        Op::ShiftLeft => Integer(Binary::Shl),
        Op::SignedShiftRight => Integer(Binary::AShr),
        Op::UnsignedShiftRight => Integer(Binary::LShr),
        Op::FloatAdd => Float(Binary::FAdd),
        Op::FloatSubtract => Float(Binary::FSub),
        Op::FloatMultiply => Float(Binary::FMul),
        Op::FloatDivide => Float(Binary::FDiv),
        Op::FloatRemainder => Float(Binary::FRem),
        Op::Equal => Compare(Predicate::Equal),
        Op::NotEqual => Compare(Predicate::NotEqual),
        Op::SignedLess => Compare(Predicate::SignedLess),
        Op::SignedLessEqual => Compare(Predicate::SignedLessEqual),
        Op::UnsignedLess => Compare(Predicate::UnsignedLess),
        Op::UnsignedLessEqual => Compare(Predicate::UnsignedLessEqual),
        Op::FloatEqual => Compare(Predicate::FloatEqual),
        Op::FloatNotEqual => Compare(Predicate::FloatNotEqual),
        Op::FloatLess => Compare(Predicate::FloatLess),
        Op::FloatLessEqual => Compare(Predicate::FloatLessEqual),
        Op::SignedMin => Call(DxOp::IMin),
        Op::SignedMax => Call(DxOp::IMax),
        Op::UnsignedMin => Call(DxOp::UMin),
        Op::UnsignedMax => Call(DxOp::UMax),
        Op::ReverseBits => Call(DxOp::ReverseBits),
        Op::FloatAbs => Call(DxOp::FAbs),
        Op::FloatMin => Call(DxOp::FMin),
        Op::FloatMax => Call(DxOp::FMax),
        Op::Saturate => Call(DxOp::Saturate),
        Op::MultiplyAdd => Call(DxOp::FMad),
        Op::Floor => Call(DxOp::Floor),
        Op::Ceiling => Call(DxOp::Ceiling),
        Op::RoundToZero => Call(DxOp::RoundToZero),
        Op::RoundToEven => Call(DxOp::RoundToEven),
        Op::Fraction => Call(DxOp::Fraction),
        Op::SquareRoot => Call(DxOp::Sqrt),
        Op::InverseSquareRoot => Call(DxOp::Rsqrt),
        Op::Exp2 => Call(DxOp::Exp2),
        Op::Log2 => Call(DxOp::Log2),
        Op::Sin => Call(DxOp::Sin),
        Op::Cos => Call(DxOp::Cos),
        Op::Tan => Call(DxOp::Tan),
        Op::Asin => Call(DxOp::Asin),
        Op::Acos => Call(DxOp::Acos),
        Op::Atan => Call(DxOp::Atan),
        Op::Sinh => Call(DxOp::Sinh),
        Op::Cosh => Call(DxOp::Cosh),
        Op::Tanh => Call(DxOp::Tanh),
        Op::IsNan => Call(DxOp::IsNan),
        Op::IsInfinite => Call(DxOp::IsInfinite),
        Op::CountBits => Call(DxOp::CountBits),
        Op::LowestBit => Call(DxOp::FirstBitLow),
        Op::Truncate => Direct::Cast(Cast::Trunc),
        Op::ZeroExtend => Direct::Cast(Cast::ZExt),
        Op::SignExtend => Direct::Cast(Cast::SExt),
        Op::FloatToSigned => Direct::Cast(Cast::FpToSi),
        Op::FloatToUnsigned => Direct::Cast(Cast::FpToUi),
        Op::SignedToFloat => Direct::Cast(Cast::SiToFp),
        Op::UnsignedToFloat => Direct::Cast(Cast::UiToFp),
        _ => return None,
    })
}

impl Selector<'_, '_> {
    /// Gives `None` after an error.
    pub(super) fn arithmetic(&mut self, operation: Operation, operands: &[Value]) -> Option<Val> {
        let op = operation.op;
        let ty = self.scalar_type(operation.ty);
        let arguments = self.all_scalars(operands);
        let is_zero =
            |selector: &Self, value| selector.code.as_number(value).is_some_and(|it| it.bits == 0);
        Some(match (op, direct(op), &arguments[..]) {
            // The validator refuses the division, and this is what Direct3D defines as its result.
            (Op::SignedDivide | Op::UnsignedDivide, _, &[_, divisor]) if is_zero(self, divisor) => {
                self.code.module.number(ty, u64::MAX)
            }
            (_, Some(Direct::Integer(op)), &[a, b]) => self.code.binary(op, a, b),
            (_, Some(Direct::Float(op)), _) => self.float_binary(op, &arguments),
            (_, Some(Direct::Compare(predicate)), &[a, b]) => self.code.compare(predicate, a, b),
            (_, Some(Direct::Call(op)), _) => self.call_on(op, &arguments),
            (_, Some(Direct::Cast(cast)), &[value]) => self.code.cast(cast, value, ty),
            (Op::Select, _, &[condition, yes, no]) => self.code.select(condition, yes, no),
            (Op::Not, _, &[value]) => self.code.binary_with(Binary::Xor, value, u64::MAX),
            (Op::FloatNegate, _, &[value]) => {
                let zero = self.code.float(ty, -0.0);
                self.float_binary(Binary::FSub, &[zero, value])
            }
            (Op::FusedMultiplyAdd, ..) => self.call(
                if self.code.module.component(ty) == Ty::F64 { DxOp::Fma } else { DxOp::FMad },
                ty,
                &arguments,
            ),
            (Op::UnsignedHighestBit, _, &[value]) => self.highest_bit(DxOp::FirstBitHigh, value),
            (Op::SignedHighestBit, _, &[value]) => {
                self.highest_bit(DxOp::FirstBitSignedHigh, value)
            }
            (Op::Dot, _, &[_, _]) => self.call_on(DxOp::Dot, &arguments),
            (Op::Dot, ..)
                if let Some(&op) =
                    [DxOp::Dot2, DxOp::Dot3, DxOp::Dot4].get(arguments.len() / 2 - 2) =>
            {
                self.call(op, ty, &arguments)
            }
            (Op::SignedDot4Add, _, &[a, b, sum]) => {
                self.call(DxOp::Dot4AddI8Packed, ty, &[sum, a, b])
            }
            (Op::UnsignedDot4Add, _, &[a, b, sum]) => {
                self.call(DxOp::Dot4AddU8Packed, ty, &[sum, a, b])
            }
            (Op::FloatConvert, _, &[value]) => self.code.resize(value, ty, Cast::ZExt),
            (Op::PackHalf, ..) => self.call(DxOp::F32ToF16, Ty::VOID, &arguments),
            (Op::UnpackHalf, ..) => self.call(DxOp::F16ToF32, Ty::VOID, &arguments),
            _ => {
                self.unsupported(format_args!("the operation `{}`", op.info().name));
                return None;
            }
        })
    }

    fn float_binary(&mut self, op: Binary, arguments: &[Val]) -> Val {
        let kind = Kind::Binary { op, is_fast: !self.is_precise };
        self.code.emit(kind, self.code.type_of(arguments[0]), arguments)
    }

    /// DXIL counts to the highest bit from the top, and the IR from the bottom.
    fn highest_bit(&mut self, op: DxOp, value: Val) -> Val {
        let from_top = self.call_on(op, &[value]);
        let bits = self.code.module.component(self.code.type_of(value)).bits();
        let top = self.code.module.number(self.code.type_of(from_top), (bits - 1).into());
        let is_none = self.code.equals(from_top, u64::MAX);
        let from_bottom = self.code.binary(Binary::Sub, top, from_top);
        self.code.select(is_none, from_top, from_bottom)
    }

    /// A double is made and taken apart without 64-bit integers, which are another feature of the
    /// device.
    pub(super) fn bitcast(&mut self, bitcast: Value, operand: Value) -> Scalars {
        let source = self.scalars_of(operand);
        let ty = self.function[bitcast].ty;
        match source[..] {
            [double] if ty == Type::I32X2 => {
                let halves = self.call(DxOp::SplitDouble, Ty::F64, &[double]);
                self.extract_used(bitcast, halves)
            }
            [scalar] => {
                let ty = self.scalar_type(ty);
                smallvec![self.code.cast(Cast::Bitcast, scalar, ty)]
            }
            _ => smallvec![self.call(DxOp::MakeDouble, Ty::F64, &source)],
        }
    }
}
