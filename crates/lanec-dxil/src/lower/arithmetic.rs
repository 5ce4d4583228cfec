//! Arithmetic, one lane at a time.

use std::f64::consts::{FRAC_PI_2, LN_2, LOG2_E, PI};

use lanec_ir::{Op, Operation, Scalar, Value};
use smallvec::SmallVec;

use super::{Lanes, Lowerer};
use crate::llvm::{Binary, Cast, Kind, Predicate, Ty, Val};
use crate::operations::DxOp;

/// The one instruction that does an operation.
enum Direct {
    Integer(Binary),
    Float(Binary),
    Compare(Predicate),
    Call(DxOp),
    /// An operation that has no form for doubles.
    NarrowCall(DxOp),
}

fn direct(op: Op) -> Option<Direct> {
    use Direct::{Call, Compare, Float, Integer, NarrowCall};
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
        Op::Floor => NarrowCall(DxOp::Floor),
        Op::Ceiling => NarrowCall(DxOp::Ceiling),
        Op::RoundToZero => NarrowCall(DxOp::RoundToZero),
        Op::RoundToEven => NarrowCall(DxOp::RoundToEven),
        Op::Fraction => NarrowCall(DxOp::Fraction),
        Op::SquareRoot => NarrowCall(DxOp::Sqrt),
        Op::InverseSquareRoot => NarrowCall(DxOp::Rsqrt),
        Op::Exp2 => NarrowCall(DxOp::Exp2),
        Op::Log2 => NarrowCall(DxOp::Log2),
        Op::Sin => NarrowCall(DxOp::Sin),
        Op::Cos => NarrowCall(DxOp::Cos),
        Op::Tan => NarrowCall(DxOp::Tan),
        Op::Asin => NarrowCall(DxOp::Asin),
        Op::Acos => NarrowCall(DxOp::Acos),
        Op::Atan => NarrowCall(DxOp::Atan),
        Op::Sinh => NarrowCall(DxOp::Sinh),
        Op::Cosh => NarrowCall(DxOp::Cosh),
        Op::Tanh => NarrowCall(DxOp::Tanh),
        _ => return None,
    })
}

impl Lowerer<'_, '_> {
    pub(super) fn lanewise(&mut self, operation: Operation, operands: &[Value]) -> Lanes {
        let ty = self.scalar_type(operation.ty);
        let mut starts = [self.range(operands[0]).start; 3];
        starts
            .iter_mut()
            .zip(operands)
            .for_each(|(start, &operand)| *start = self.range(operand).start);
        let lanes = (0..self.scalar_count(operation.ty) as usize).map(|lane| {
            let arguments = starts.map(|start| self.scalars[start + lane]);
            self.compute(operation.op, ty, &arguments[..operands.len()])
        });
        lanes.collect()
    }

    /// Some lanes of a vector are often constants that the vector as a whole is not.
    fn simplify(&mut self, op: Op, ty: Ty, arguments: &[Val]) -> Option<Val> {
        let numbers = arguments.iter().map(|&argument| self.code.as_number(argument));
        if let Some(numbers) = numbers.collect::<Option<SmallVec<[Scalar; 3]>>>()
            && let Some(folded) = op.info().fold.and_then(|fold| fold(&numbers, ty.scalar()))
        {
            return Some(self.code.module.number(ty, folded.bits));
        }
        let (other, constant) = match *arguments {
            [a, b] if a.is_constant() && op.has(lanec_ir::Traits::COMMUTATIVE) => (b, a),
            [a, b] => (a, b),
            [a, b, c] if op == Op::MultiplyAdd && !self.is_precise => {
                let is = |value, wanted| {
                    self.code.as_number(value).is_some_and(|number| number.float() == wanted)
                };
                let is_trivial = is(c, 0.0)
                    || [a, b].into_iter().any(|factor| is(factor, 0.0) || is(factor, 1.0));
                return (is_trivial || a.is_constant() && b.is_constant()).then(|| {
                    let product = self.compute(Op::FloatMultiply, ty, &[a, b]);
                    self.compute(Op::FloatAdd, ty, &[product, c])
                });
            }
            _ => return None,
        };
        let number = self.code.as_number(constant)?;
        match (op, number.bits) {
            (Op::Add | Op::Subtract | Op::Or | Op::Xor, 0) | (Op::Multiply, 1) => Some(other),
            (Op::ShiftLeft | Op::SignedShiftRight | Op::UnsignedShiftRight, 0) => Some(other),
            (Op::Multiply | Op::And, 0) => Some(constant),
            (Op::NotEqual, 0) => Some(self.code.is_nonzero(other)),
            // The validator refuses the division, and this is what Direct3D defines as its result.
            (Op::SignedDivide | Op::UnsignedDivide, 0) => {
                Some(self.code.module.number(ty, u64::MAX))
            }
            (Op::FloatAdd | Op::FloatSubtract, 0) if !self.is_precise => Some(other),
            // The instruction would be marked `fast`, which promises that there is no NaN.
            (Op::FloatMultiply, 0) if !self.is_precise => Some(constant),
            (Op::FloatMultiply | Op::FloatDivide, _)
                if !self.is_precise && number.float() == 1.0 =>
            {
                Some(other)
            }
            _ => None,
        }
    }

    pub(super) fn compute(&mut self, op: Op, ty: Ty, arguments: &[Val]) -> Val {
        if arguments.iter().any(|argument| argument.is_constant())
            && let Some(simple) = self.simplify(op, ty, arguments)
        {
            return simple;
        }
        // One order lets equal values be found.
        let arguments = match *arguments {
            [a, b] if a > b && op.has(lanec_ir::Traits::COMMUTATIVE) => &[b, a],
            _ => arguments,
        };
        match direct(op) {
            Some(Direct::Float(Binary::FRem) | Direct::NarrowCall(_)) if ty == Ty::F64 => {
                let narrow: Lanes = arguments
                    .iter()
                    .map(|&it| self.code.cast(Cast::FpTrunc, it, Ty::F32))
                    .collect();
                let result = self.compute(op, Ty::F32, &narrow);
                self.code.cast(Cast::FpExt, result, ty)
            }
            Some(Direct::Integer(op)) => self.code.binary(op, arguments[0], arguments[1]),
            Some(Direct::Float(op)) => {
                self.code.emit_pure(Kind::Binary { op, is_fast: !self.is_precise }, ty, arguments)
            }
            Some(Direct::Compare(predicate)) => {
                self.code.compare(predicate, arguments[0], arguments[1])
            }
            Some(Direct::Call(op) | Direct::NarrowCall(op)) => self.call(op, ty, arguments),
            None => self.expand(op, ty, arguments),
        }
    }

    fn with_float(&mut self, op: Op, value: Val, number: f64) -> Val {
        let ty = self.code.type_of(value);
        let (number, result) = (
            self.code.float(ty, number),
            if op.info().result == lanec_ir::Pattern::Bools { Ty::I1 } else { ty },
        );
        self.compute(op, result, &[value, number])
    }

    /// The operations that take several instructions, or one that depends on the type.
    fn expand(&mut self, op: Op, ty: Ty, arguments: &[Val]) -> Val {
        let (a, source) = (arguments[0], self.code.type_of(arguments[0]));
        match op {
            Op::Select => self.code.select(a, arguments[1], arguments[2]),
            Op::Not => self.code.binary_with(Binary::Xor, a, u64::MAX),
            Op::Abs => {
                let zero = self.code.module.number(ty, 0);
                let negated = self.code.binary(Binary::Sub, zero, a);
                self.call(DxOp::IMax, ty, &[a, negated])
            }
            Op::CountBits | Op::LowestBit | Op::UnsignedHighestBit | Op::SignedHighestBit => {
                self.find_bits(op, a)
            }
            Op::IsNan if source == Ty::F64 => self.code.compare(Predicate::FloatNotEqual, a, a),
            Op::IsInfinite if source == Ty::F64 => {
                let magnitude = self.call(DxOp::FAbs, source, &[a]);
                self.with_float(Op::FloatEqual, magnitude, f64::INFINITY)
            }
            // Drivers do not take the forms for halves.
            Op::IsNan | Op::IsInfinite => {
                let wide = self.code.cast(Cast::FpExt, a, Ty::F32);
                self.call(
                    if op == Op::IsNan { DxOp::IsNan } else { DxOp::IsInfinite },
                    Ty::F32,
                    &[wide],
                )
            }
            Op::FloatNegate => {
                let zero = self.code.float(ty, -0.0);
                self.compute(Op::FloatSubtract, ty, &[zero, a])
            }
            Op::FusedMultiplyAdd => {
                self.call(if ty == Ty::F64 { DxOp::Fma } else { DxOp::FMad }, ty, arguments)
            }
            Op::Exp => {
                let exponent = self.with_float(Op::FloatMultiply, a, LOG2_E);
                self.compute(Op::Exp2, ty, &[exponent])
            }
            Op::Log => {
                let logarithm = self.compute(Op::Log2, ty, &[a]);
                self.with_float(Op::FloatMultiply, logarithm, LN_2)
            }
            Op::Power => {
                let logarithm = self.compute(Op::Log2, ty, &[a]);
                let exponent = self.compute(Op::FloatMultiply, ty, &[logarithm, arguments[1]]);
                self.compute(Op::Exp2, ty, &[exponent])
            }
            Op::Atan2 => self.angle(a, arguments[1], ty),
            _ => self.convert(op, a, ty),
        }
    }

    /// DXIL counts to the highest bit from the top, and the IR from the bottom.
    fn find_bits(&mut self, op: Op, value: Val) -> Val {
        let ty = self.code.type_of(value).max(Ty::I32);
        let value = self.code.cast(
            if op == Op::SignedHighestBit { Cast::SExt } else { Cast::ZExt },
            value,
            ty,
        );
        let from_top = match op {
            Op::CountBits => return self.call(DxOp::CountBits, ty, &[value]),
            Op::LowestBit => return self.call(DxOp::FirstBitLow, ty, &[value]),
            Op::SignedHighestBit => self.call(DxOp::FirstBitSignedHigh, ty, &[value]),
            _ => self.call(DxOp::FirstBitHigh, ty, &[value]),
        };
        let (top, is_none) = (self.code.i32(ty.bits() - 1), self.code.equals(from_top, u64::MAX));
        let from_bottom = self.code.binary(Binary::Sub, top, from_top);
        self.code.select(is_none, from_top, from_bottom)
    }

    fn angle(&mut self, y: Val, x: Val, ty: Ty) -> Val {
        let slope = self.compute(Op::FloatDivide, ty, &[y, x]);
        let in_right_half = self.compute(Op::Atan, ty, &[slope]);
        let is_below = self.with_float(Op::FloatLess, y, 0.0);
        let [half_turn, quarter_turn] = [PI, FRAC_PI_2].map(|turn| {
            let (down, up) = (self.code.float(ty, -turn), self.code.float(ty, turn));
            self.code.select(is_below, down, up)
        });
        let in_left_half = self.compute(Op::FloatAdd, ty, &[in_right_half, half_turn]);
        let (is_left, is_upright) =
            (self.with_float(Op::FloatLess, x, 0.0), self.with_float(Op::FloatEqual, x, 0.0));
        let slanted = self.code.select(is_left, in_left_half, in_right_half);
        let is_level = self.with_float(Op::FloatEqual, y, 0.0);
        let upright = self.code.select(is_level, y, quarter_turn);
        self.code.select(is_upright, upright, slanted)
    }

    pub(super) fn dot(&mut self, operation: Operation, operands: &[Value]) -> Val {
        let (lanes, ty) = (self.all_lanes(operands), self.scalar_type(operation.ty));
        let op = match (operation.op, lanes.len() / 2) {
            (Op::SignedDot4Add, _) => {
                return self.call(DxOp::Dot4AddI8Packed, ty, &[lanes[2], lanes[0], lanes[1]]);
            }
            (Op::UnsignedDot4Add, _) => {
                return self.call(DxOp::Dot4AddU8Packed, ty, &[lanes[2], lanes[0], lanes[1]]);
            }
            (_, count @ 2..=4) if ty != Ty::F64 => [DxOp::Dot2, DxOp::Dot3, DxOp::Dot4][count - 2],
            (_, count) => {
                let first = self.compute(Op::FloatMultiply, ty, &[lanes[0], lanes[count]]);
                return (1..count).fold(first, |sum, at| {
                    self.call(DxOp::FMad, ty, &[lanes[at], lanes[count + at], sum])
                });
            }
        };
        self.call(op, ty, &lanes)
    }
}
