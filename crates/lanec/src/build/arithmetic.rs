//! Constants, operators, conversions and vectors.

use lanec_ir::{self as ir, NumberKind, Op, Operation, Values};

use super::{Kernel, Type, Value, require};
use crate::Error;

/// An operator on one value, component by component.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "they mean what they do in Rust")]
pub enum Unary {
    Negate,
    Not,
    Abs,
    SquareRoot,
    Floor,
    Ceiling,
    RoundToEven,
}

/// An operator on two values of one type, component by component. Integers wrap, a shift's count is
/// taken modulo the width, and dividing one by zero makes the whole run undefined.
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
    /// An integer constant, which must fit its type. A vector has it in each component.
    pub fn integer(&mut self, ty: Type, value: i128) -> Result<Value<'k>, Error> {
        let bits = ty.check_integer(value)?;
        let whole = self.ir_type(ty);
        Ok(Value::new(self.builder.int(whole, bits), ty))
    }

    /// The float of a type that is nearest to `value`. A vector has it in each component.
    pub fn float(&mut self, ty: Type, value: f64) -> Result<Value<'k>, Error> {
        require(ty.scalar.is_float(), format_args!("`{ty}` is not a type of floats"))?;
        let whole = self.ir_type(ty);
        Ok(Value::new(self.builder.float(whole, value), ty))
    }

    /// A constant of type [`BOOL`](Type::BOOL).
    pub fn bool(&mut self, truth: bool) -> Value<'k> {
        Value::new(self.builder.bool(truth), Type::BOOL)
    }

    /// Applies an operator to one value.
    pub fn unary(&mut self, operator: Unary, value: Value<'k>) -> Result<Value<'k>, Error> {
        let op = match (operator, value.ty.kind) {
            (Unary::Negate, NumberKind::Signed) => {
                return self
                    .integer(value.ty, 0)
                    .and_then(|zero| self.binary(Binary::Subtract, zero, value));
            }
            (Unary::Abs, NumberKind::Signed) => Op::Abs,
            (Unary::Not, NumberKind::Bool | NumberKind::Signed | NumberKind::Unsigned) => Op::Not,
            (Unary::Negate, NumberKind::Float) => Op::FloatNegate,
            (Unary::Abs, NumberKind::Float) => Op::FloatAbs,
            (Unary::SquareRoot, NumberKind::Float) => Op::SquareRoot,
            (Unary::Floor, NumberKind::Float) => Op::Floor,
            (Unary::Ceiling, NumberKind::Float) => Op::Ceiling,
            (Unary::RoundToEven, NumberKind::Float) => Op::RoundToEven,
            _ => return Err(Error::new(format!("`{operator:?}` does not take `{}`", value.ty))),
        };
        let operand = self.operand(value, value.ty)?;
        Ok(self.compute(op, value.ty, &[operand]))
    }

    /// Applies an operator to two values. A comparison gives a [`BOOL`](Type::BOOL) for each
    /// component.
    pub fn binary(
        &mut self,
        operator: Binary,
        left: Value<'k>,
        right: Value<'k>,
    ) -> Result<Value<'k>, Error> {
        let (ty, left, mut right) =
            (left.ty, self.operand(left, left.ty)?, self.operand(right, left.ty)?);
        let op = operator
            .op(ty.kind)
            .ok_or_else(|| Error::new(format!("`{operator:?}` does not take `{ty}`")))?;
        if matches!(operator, Binary::ShiftLeft | Binary::ShiftRight) {
            right = self.builder.binary_with(Op::And, right, u64::from(ty.scalar.bits()) - 1);
        }
        let compares =
            matches!(operator, Binary::Equal | Binary::NotEqual | Binary::Less | Binary::LessEqual);
        Ok(self.compute(
            op,
            if compares { Type { components: ty.components, ..Type::BOOL } } else { ty },
            &[left, right],
        ))
    }

    /// `left * right + addend` of floats, rounded once.
    pub fn fused_multiply_add(
        &mut self,
        left: Value<'k>,
        right: Value<'k>,
        addend: Value<'k>,
    ) -> Result<Value<'k>, Error> {
        let ty = left.ty;
        require(ty.scalar.is_float(), format_args!("`{ty}` is not a type of floats"))?;
        let operands =
            [self.operand(left, ty)?, self.operand(right, ty)?, self.operand(addend, ty)?];
        Ok(self.compute(Op::FusedMultiplyAdd, ty, &operands))
    }

    /// Chooses one of two values. The condition is one [`BOOL`](Type::BOOL), or one for each
    /// component.
    pub fn select(
        &mut self,
        condition: Value<'k>,
        yes: Value<'k>,
        no: Value<'k>,
    ) -> Result<Value<'k>, Error> {
        let ty = yes.ty;
        let components = if condition.ty.components == 1 { 1 } else { yes.ty.components };
        let condition = self.operand(condition, Type { components, ..Type::BOOL })?;
        let (yes, no) = (self.operand(yes, ty)?, self.operand(no, ty)?);
        Ok(Value::new(self.builder.select(condition, yes, no), ty))
    }

    /// Converts each component as C does. A float that no integer of the type holds gives any
    /// value.
    pub fn convert(&mut self, value: Value<'k>, to: Type) -> Result<Value<'k>, Error> {
        let from = value.ty;
        let value = self.operand(value, value.ty)?;
        require(
            from.components == to.components,
            format_args!("`{from}` and `{to}` differ in their components"),
        )?;
        let op = match (from.kind, to.kind) {
            _ if from == to => return Ok(Value::new(value, to)),
            (NumberKind::Bool, _) | (_, NumberKind::Bool) => {
                return Err(Error::new("a `bool` does not convert: compare, or select"));
            }
            (NumberKind::Float, NumberKind::Float) => Op::FloatConvert,
            (NumberKind::Float, NumberKind::Signed) => Op::FloatToSigned,
            (NumberKind::Float, NumberKind::Unsigned) => Op::FloatToUnsigned,
            (NumberKind::Signed, NumberKind::Float) => Op::SignedToFloat,
            (NumberKind::Unsigned, NumberKind::Float) => Op::UnsignedToFloat,
            _ => {
                return Ok(Value::new(self.builder.resize(value, to.scalar, from.is_signed()), to));
            }
        };
        Ok(self.compute(op, to, &[value]))
    }

    /// Reads the same bits as another type. Component 0 holds the lowest.
    pub fn bitcast(&mut self, value: Value<'k>, to: Type) -> Result<Value<'k>, Error> {
        let from = value.ty;
        let bits = |ty: Type| ty.bytes().map(|_| ty.scalar.bits() * ty.components);
        require(bits(from)? == bits(to)?, format_args!("`{from}` and `{to}` differ in size"))?;
        let value = self.operand(value, from)?;
        Ok(self.compute(Op::Bitcast, to, &[value]))
    }

    /// Makes a vector of scalars of one type.
    pub fn vector(&mut self, components: &[Value<'k>]) -> Result<Value<'k>, Error> {
        let component = components.first().map_or(Type::BOOL, |first| first.ty);
        let ty = component.vector(components.len().try_into().unwrap_or(u32::MAX))?;
        let components = components
            .iter()
            .map(|&each| self.operand(each, component))
            .collect::<Result<Values, _>>()?;
        Ok(Value::new(self.builder.vector(&components), ty))
    }

    /// Takes one component of a vector.
    pub fn lane(&mut self, vector: Value<'k>, index: u32) -> Result<Value<'k>, Error> {
        require(
            index < vector.ty.components,
            format_args!("a `{}` has no component {index}", vector.ty),
        )?;
        let whole = self.operand(vector, vector.ty)?;
        Ok(Value::new(self.builder.extract(whole, index), vector.ty.component()))
    }

    fn compute(&mut self, op: Op, ty: Type, operands: &[ir::Value]) -> Value<'k> {
        let mut operation = Operation::new(op, self.ir_type(ty));
        if ty.scalar.is_float() && op != Op::Bitcast {
            operation.flags = self.builder.float_freedoms;
        }
        if matches!(op, Op::FloatDivide | Op::SquareRoot) {
            let facts = ir::Facts { accuracy: self.accuracy, ..ir::Facts::default() };
            operation.facts = self.builder.module.intern_facts(facts);
        }
        Value::new(self.builder.instruction(operation, operands), ty)
    }
}
