//! Constants, operators and conversions.

use lanec_ir::{NumberKind, Op};

use super::{Kernel, Type, Value, require};
use crate::Error;

/// An operator on two values of one type. Integers wrap, and a shift's count is taken modulo the width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "they mean what they do in C")]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Min,
    Max,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    LessEqual,
}

impl Binary {
    fn op(self, kind: NumberKind) -> Option<Op> {
        use Op::*;
        let numbers = |signed, unsigned, float| [None, Some(signed), Some(unsigned), Some(float)];
        let bits = |op| [Some(op), Some(op), Some(op), None];
        let by_kind = match self {
            Binary::Add => numbers(Add, Add, FloatAdd),
            Binary::Subtract => numbers(Subtract, Subtract, FloatSubtract),
            Binary::Multiply => numbers(Multiply, Multiply, FloatMultiply),
            Binary::Divide => numbers(SignedDivide, UnsignedDivide, FloatDivide),
            Binary::Remainder => [None, Some(SignedRemainder), Some(UnsignedRemainder), None],
            Binary::Min => numbers(SignedMin, UnsignedMin, FloatMin),
            Binary::Max => numbers(SignedMax, UnsignedMax, FloatMax),
            Binary::And => bits(And),
            Binary::Or => bits(Or),
            Binary::Xor => bits(Xor),
            Binary::ShiftLeft => [None, Some(ShiftLeft), Some(ShiftLeft), None],
            Binary::ShiftRight => [None, Some(SignedShiftRight), Some(UnsignedShiftRight), None],
            Binary::Equal => [Equal, Equal, Equal, FloatEqual].map(Some),
            Binary::NotEqual => [NotEqual, NotEqual, NotEqual, FloatNotEqual].map(Some),
            Binary::Less => numbers(SignedLess, UnsignedLess, FloatLess),
            Binary::LessEqual => numbers(SignedLessEqual, UnsignedLessEqual, FloatLessEqual),
        };
        by_kind[kind as usize]
    }
}

impl<'k> Kernel<'k> {
    /// An integer constant, which must fit its type.
    pub fn integer(&mut self, ty: Type, value: i128) -> Result<Value<'k>, Error> {
        let count = 1i128 << ty.ir().bits();
        let least = if ty.is_signed() { -count / 2 } else { 0 };
        require(
            ty.ir().is_int() && (least..least + count).contains(&value),
            format_args!("{value} is no integer of type `{ty:?}`"),
        )?;
        Ok(Value::new(self.builder.int(ty.ir(), value as u64), ty))
    }

    /// The float of a type that is nearest to `value`.
    pub fn float(&mut self, ty: Type, value: f64) -> Result<Value<'k>, Error> {
        require(ty.ir().is_float(), format_args!("`{ty:?}` is not a type of floats"))?;
        Ok(Value::new(self.builder.float(ty.ir(), value), ty))
    }

    /// Applies an operator. A comparison gives a `Bool`.
    pub fn binary(&mut self, operator: Binary, left: Value<'k>, right: Value<'k>) -> Result<Value<'k>, Error> {
        let (ty, left, mut right) = (left.ty, self.operand(left, left.ty)?, self.operand(right, left.ty)?);
        let op = operator.op(ty.row().1).ok_or_else(|| Error::new(format!("`{operator:?}` does not take `{ty:?}`")))?;
        if matches!(operator, Binary::ShiftLeft | Binary::ShiftRight) {
            right = self.builder.binary_with(Op::And, right, u64::from(ty.ir().bits()) - 1);
        }
        let compares = matches!(operator, Binary::Equal | Binary::NotEqual | Binary::Less | Binary::LessEqual);
        let result = if compares { Type::Bool } else { ty };
        Ok(Value::new(self.builder.emit(op, result.ir(), &[left, right]), result))
    }

    /// Chooses one of two values.
    pub fn select(&mut self, condition: Value<'k>, yes: Value<'k>, no: Value<'k>) -> Result<Value<'k>, Error> {
        let operands = [self.operand(condition, Type::Bool)?, self.operand(yes, yes.ty)?, self.operand(no, yes.ty)?];
        Ok(Value::new(self.builder.emit(Op::Select, yes.ty.ir(), &operands), yes.ty))
    }

    /// Converts a number as C does. A float that no integer of the type holds gives any value.
    pub fn convert(&mut self, value: Value<'k>, to: Type) -> Result<Value<'k>, Error> {
        let (from, value) = (value.ty, self.operand(value, value.ty)?);
        let op = match (from.row().1, to.row().1) {
            _ if from == to => return Ok(Value::new(value, to)),
            (NumberKind::Bool, _) | (_, NumberKind::Bool) => {
                return Err(Error::new("a `Bool` does not convert: compare, or select"));
            }
            (NumberKind::Float, NumberKind::Float) => Op::FloatConvert,
            (NumberKind::Float, NumberKind::Signed) => Op::FloatToSigned,
            (NumberKind::Float, NumberKind::Unsigned) => Op::FloatToUnsigned,
            (NumberKind::Signed, NumberKind::Float) => Op::SignedToFloat,
            (NumberKind::Unsigned, NumberKind::Float) => Op::UnsignedToFloat,
            _ => return Ok(Value::new(self.builder.resize(value, to.ir(), from.is_signed()), to)),
        };
        Ok(Value::new(self.builder.convert(op, value, to.ir()), to))
    }
}
