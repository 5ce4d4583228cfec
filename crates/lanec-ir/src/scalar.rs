//! Scalar constants, as the table's folding rules see them.

use half::f16;

use crate::Type;

/// The bits of a boolean, integer or float, zero above its width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scalar {
    pub ty: Type,
    pub bits: u64,
}

impl Scalar {
    /// Keeps the low bits that fit `ty`.
    pub fn new(ty: Type, bits: u64) -> Scalar {
        Scalar { ty, bits: bits & (u64::MAX >> (64 - ty.bits())) }
    }

    /// The float of type `ty` nearest to `value`.
    pub fn from_float(ty: Type, value: f64) -> Scalar {
        let bits = match ty {
            Type::F16 => f16::from_f32(round_to_odd(value)).to_bits().into(),
            Type::F32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        };
        Scalar { ty, bits }
    }

    pub fn width(self) -> u32 {
        self.ty.bits()
    }

    pub fn signed(self) -> i64 {
        let unused = 64 - self.width();
        (self.bits << unused) as i64 >> unused
    }

    pub fn float(self) -> f64 {
        match self.ty {
            Type::F16 => f16::from_bits(self.bits as u16).to_f64(),
            Type::F32 => f32::from_bits(self.bits as u32).into(),
            _ => f64::from_bits(self.bits),
        }
    }

    pub fn sign_bit(self) -> u64 {
        1 << (self.width() - 1)
    }

    pub fn is_all_ones(self) -> bool {
        self.signed() == -1
    }
}

/// Narrows so that rounding the result again gives what one rounding would.
fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    if f64::from(nearest) == value || !nearest.is_finite() {
        return nearest;
    }
    let toward_zero = nearest.to_bits() - u32::from(f64::from(nearest).abs() > value.abs());
    f32::from_bits(toward_zero | 1)
}

/// What a folding rule may return, and how it becomes a constant of the instruction's type.
pub(crate) trait Folded {
    fn into_scalar(self, ty: Type) -> Option<Scalar>;
}

/// Raw bits.
impl Folded for u64 {
    fn into_scalar(self, ty: Type) -> Option<Scalar> {
        Some(Scalar::new(ty, self))
    }
}

impl Folded for i64 {
    fn into_scalar(self, ty: Type) -> Option<Scalar> {
        Some(Scalar::new(ty, self as u64))
    }
}

impl Folded for bool {
    fn into_scalar(self, ty: Type) -> Option<Scalar> {
        Some(Scalar::new(ty, self.into()))
    }
}

impl Folded for f64 {
    fn into_scalar(self, ty: Type) -> Option<Scalar> {
        Some(Scalar::from_float(ty, self))
    }
}

/// A whole number to be rounded, once, to a float.
impl Folded for i128 {
    fn into_scalar(self, ty: Type) -> Option<Scalar> {
        Some(Scalar::from_float(
            ty,
            if ty == Type::F32 { (self as f32).into() } else { self as f64 },
        ))
    }
}

/// A float to be cut to an integer, saturating as Direct3D's conversions do.
pub(crate) struct Truncated {
    pub(crate) value: f64,
    pub(crate) signed: bool,
}

impl Folded for Truncated {
    fn into_scalar(self, ty: Type) -> Option<Scalar> {
        let count = 1i128 << ty.bits();
        let least = if self.signed { -count / 2 } else { 0 };
        Some(Scalar::new(ty, (self.value as i128).clamp(least, least + count - 1) as u64))
    }
}

impl<T: Folded> Folded for Option<T> {
    fn into_scalar(self, ty: Type) -> Option<Scalar> {
        self?.into_scalar(ty)
    }
}
