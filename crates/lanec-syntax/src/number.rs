//! Arithmetic on constants, by C's rules. The language converts the operands first.

use std::cmp::Ordering;

use half::f16;

use crate::{BinaryOp, UnaryOp};

/// A scalar type, with its width in bits: 1 to 64 for integers; 16, 32 or 64 for floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NumberKind {
    Bool,
    Signed(u8),
    Unsigned(u8),
    Float(u8),
}

impl NumberKind {
    pub fn width(self) -> u8 {
        match self {
            NumberKind::Bool => 1,
            NumberKind::Signed(width) | NumberKind::Unsigned(width) | NumberKind::Float(width) => {
                width
            }
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, NumberKind::Float(_))
    }
}

/// A scalar constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Number {
    pub kind: NumberKind,
    /// Its bits as they would lie in memory, with zeros above the width.
    pub bits: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArithmeticError {
    DivisionByZero,
    /// A bitwise operator met a float.
    NotAnInteger,
}

impl Number {
    pub fn from_bool(value: bool) -> Number {
        Number { kind: NumberKind::Bool, bits: value.into() }
    }

    /// `value` converted to `kind`: an integer wraps, a float rounds to nearest even.
    pub fn from_integer(kind: NumberKind, value: impl Into<i128>) -> Number {
        let value = value.into();
        match kind {
            NumberKind::Bool => Number::from_bool(value != 0),
            // Converting through a double would round twice.
            NumberKind::Float(32) => Number { kind, bits: (value as f32).to_bits().into() },
            NumberKind::Float(_) => Number::from_float(kind, value as f64),
            _ => Number { kind, bits: value as u64 & u64::MAX >> (64 - kind.width()) },
        }
    }

    /// `value` converted to `kind`. An integer is rounded towards zero and saturates, and NaN gives
    /// 0.
    pub fn from_float(kind: NumberKind, value: f64) -> Number {
        let saturated = |least: i128, most: i128| {
            Number::from_integer(kind, (value as i128).clamp(least, most))
        };
        match kind {
            NumberKind::Bool => Number::from_bool(value != 0.0),
            NumberKind::Signed(width) => saturated(-1 << (width - 1), (1 << (width - 1)) - 1),
            NumberKind::Unsigned(width) => saturated(0, (1 << width) - 1),
            NumberKind::Float(16) => {
                Number { kind, bits: f16::from_f32(round_to_odd(value)).to_bits().into() }
            }
            NumberKind::Float(32) => Number { kind, bits: (value as f32).to_bits().into() },
            NumberKind::Float(_) => Number { kind, bits: value.to_bits() },
        }
    }

    /// The value, unless it is a float.
    pub fn to_integer(self) -> Option<i128> {
        match self.kind {
            NumberKind::Float(_) => None,
            NumberKind::Signed(width) => {
                Some(i128::from(self.bits) << (128 - width) >> (128 - width))
            }
            _ => Some(self.bits.into()),
        }
    }

    pub fn to_f64(self) -> f64 {
        match (self.to_integer(), self.kind.width()) {
            (Some(integer), _) => integer as f64,
            (None, 16) => f16::from_bits(self.bits as u16).to_f64(),
            (None, 32) => f32::from_bits(self.bits as u32).into(),
            (None, _) => f64::from_bits(self.bits),
        }
    }

    pub fn is_true(self) -> bool {
        self.to_f64() != 0.0
    }

    pub fn convert(self, kind: NumberKind) -> Number {
        match self.to_integer() {
            _ if kind == self.kind => self,
            Some(integer) => Number::from_integer(kind, integer),
            None => Number::from_float(kind, self.to_f64()),
        }
    }

    /// `!` gives a `Bool`; the others keep the kind.
    pub fn unary(self, op: UnaryOp) -> Result<Number, ArithmeticError> {
        Ok(match (op, self.to_integer()) {
            (UnaryOp::Plus, _) => self,
            (UnaryOp::Not, _) => Number::from_bool(!self.is_true()),
            (UnaryOp::Negate, Some(integer)) => Number::from_integer(self.kind, -integer),
            (UnaryOp::Negate, None) => {
                Number { bits: self.bits ^ 1 << (self.kind.width() - 1), ..self }
            }
            (UnaryOp::Complement, Some(integer)) => Number::from_integer(self.kind, !integer),
            (UnaryOp::Complement, None) => return Err(ArithmeticError::NotAnInteger),
        })
    }

    /// A comparison gives a `Bool`; the others keep the kind of `self`, which `right` shares unless
    /// it is a shift's count. Integers wrap, counts are taken modulo the width as on a GPU, and `%`
    /// of floats is `fmod`.
    pub fn binary(self, op: BinaryOp, right: Number) -> Result<Number, ArithmeticError> {
        let integers = self.to_integer().zip(right.to_integer());
        let order = integers
            .map_or_else(|| self.to_f64().partial_cmp(&right.to_f64()), |(a, b)| Some(a.cmp(&b)));
        let holds = match op {
            BinaryOp::Less => order.is_some_and(Ordering::is_lt),
            BinaryOp::LessEqual => order.is_some_and(Ordering::is_le),
            BinaryOp::Greater => order.is_some_and(Ordering::is_gt),
            BinaryOp::GreaterEqual => order.is_some_and(Ordering::is_ge),
            BinaryOp::Equal => order.is_some_and(Ordering::is_eq),
            BinaryOp::NotEqual => order.is_none_or(Ordering::is_ne),
            _ => {
                return Ok(match integers {
                    Some((a, b)) => Number::from_integer(
                        self.kind,
                        integer_arithmetic(op, a, b, self.kind.width())?,
                    ),
                    None => Number::from_float(
                        self.kind,
                        float_arithmetic(op, self.to_f64(), right.to_f64())?,
                    ),
                });
            }
        };
        Ok(Number::from_bool(holds))
    }
}

fn integer_arithmetic(
    op: BinaryOp,
    left: i128,
    right: i128,
    width: u8,
) -> Result<i128, ArithmeticError> {
    Ok(match op {
        BinaryOp::Add => left + right,
        BinaryOp::Subtract => left - right,
        BinaryOp::Multiply => left.wrapping_mul(right),
        BinaryOp::Divide => left.checked_div(right).ok_or(ArithmeticError::DivisionByZero)?,
        BinaryOp::Remainder => left.checked_rem(right).ok_or(ArithmeticError::DivisionByZero)?,
        BinaryOp::ShiftLeft => left << right.rem_euclid(width.into()),
        BinaryOp::ShiftRight => left >> right.rem_euclid(width.into()),
        BinaryOp::BitAnd => left & right,
        BinaryOp::BitOr => left | right,
        _ => left ^ right,
    })
}

/// A double has more than twice a float's digits, so rounding its result again gives the correctly
/// rounded float.
fn float_arithmetic(op: BinaryOp, left: f64, right: f64) -> Result<f64, ArithmeticError> {
    let result = match op {
        BinaryOp::Add => left + right,
        BinaryOp::Subtract => left - right,
        BinaryOp::Multiply => left * right,
        BinaryOp::Divide => left / right,
        BinaryOp::Remainder => left % right,
        _ => return Err(ArithmeticError::NotAnInteger),
    };
    // Processors disagree on the sign of a new NaN, and the output must not depend on the host.
    Ok(if result.is_nan() { f64::from_bits(0x7ff8 << 48) } else { result })
}

/// The odd one of the two floats around `value`, from which rounding to half is as right as
/// rounding `value` itself.
fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    match value.partial_cmp(&nearest.into()) {
        Some(Ordering::Less) if nearest.to_bits() & 1 == 0 => nearest.next_down(),
        Some(Ordering::Greater) if nearest.to_bits() & 1 == 0 => nearest.next_up(),
        _ => nearest,
    }
}
