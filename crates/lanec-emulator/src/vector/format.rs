//! The formats of numbers that mnemonics end in, such as `f32` and `u24`.

use std::cmp::Ordering;

use half::f16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Signed(u32),
    /// This also serves for plain bits.
    Unsigned(u32),
    Float(u32),
    /// A scalar register with one bit for each lane.
    Mask,
}

impl Format {
    fn parse(text: &str) -> Option<Format> {
        let (kind, bits) = text.split_at_checked(1)?;
        let bits = bits.parse().ok()?;
        match kind {
            "i" => Some(Format::Signed(bits)),
            "u" | "b" => Some(Format::Unsigned(bits)),
            "f" => Some(Format::Float(bits)),
            _ => None,
        }
    }

    pub(crate) fn bits(self) -> u32 {
        match self {
            Format::Signed(bits) | Format::Unsigned(bits) | Format::Float(bits) => bits,
            Format::Mask => 32,
        }
    }

    /// An integer of the same sign and another width.
    pub(crate) fn with_bits(self, bits: u32) -> Format {
        if let Format::Signed(_) = self { Format::Signed(bits) } else { Format::Unsigned(bits) }
    }

    /// The integer that the low bits hold.
    #[inline]
    pub(crate) fn integer(self, bits: u64) -> i128 {
        let spare = 64 - self.bits();
        match self {
            Format::Signed(_) => ((bits << spare) as i64 >> spare).into(),
            _ => (bits << spare >> spare).into(),
        }
    }

    pub(crate) fn saturate(self, number: i128) -> i128 {
        match self {
            Format::Signed(bits) => number.clamp(-1 << (bits - 1), (1 << (bits - 1)) - 1),
            _ => number.clamp(0, (1 << self.bits()) - 1),
        }
    }

    /// The float that the low bits hold.
    #[inline]
    pub(crate) fn float(self, bits: u64) -> f64 {
        match self.bits() {
            16 => f16::from_bits(bits as u16).to_f64(),
            32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    /// The bits of the nearest float.
    #[inline]
    pub(crate) fn round(self, number: f64) -> u64 {
        match self.bits() {
            16 => {
                // Rounding to odd first makes two roundings give what one would.
                let single = number as f32;
                let is_inexact = f64::from(single) != number && single.is_finite();
                let overshoots = f64::from(single.abs()) > number.abs();
                let odd = (single.to_bits() - u32::from(is_inexact && overshoots))
                    | u32::from(is_inexact);
                f16::from_f32(f32::from_bits(odd)).to_bits().into()
            }
            32 => (number as f32).to_bits().into(),
            _ => number.to_bits(),
        }
    }

    pub(crate) fn least_normal(self) -> f64 {
        match self.bits() {
            16 => f16::MIN_POSITIVE.to_f64(),
            32 => f32::MIN_POSITIVE.into(),
            _ => f64::MIN_POSITIVE,
        }
    }

    pub(crate) fn is_denormal(self, number: f64) -> bool {
        number != 0.0 && number.abs() < self.least_normal()
    }

    pub(crate) fn flush(self, number: f64) -> f64 {
        if self.is_denormal(number) { 0f64.copysign(number) } else { number }
    }
}

/// Splits `cvt_f32_u32` into its stem, the format of its result and that of its operands.
pub(crate) fn split_formats(name: &str) -> Option<(&str, Format, Format)> {
    let last = |name| {
        str::rsplit_once(name, '_').and_then(|(stem, end)| Some((stem, Format::parse(end)?)))
    };
    let (stem, operands) = last(name)?;
    let (stem, result) = last(stem).unwrap_or((stem, operands));
    Some((stem, result, operands))
}

/// A predicate on the order of two numbers, which is `None` if one is a NaN.
pub(crate) fn comparison(name: &str) -> Option<impl Fn(Option<Ordering>) -> bool + use<>> {
    // The position of a name has a bit each for less, equal, greater and unordered.
    const NAMES: [&str; 16] = [
        "f", "lt", "eq", "le", "gt", "lg", "ge", "o", "u", "nge", "nlg", "ngt", "nle", "neq",
        "nlt", "t",
    ];
    let outcomes =
        NAMES.iter().position(|&known| known == if name == "ne" { "lg" } else { name })?;
    Some(move |order: Option<Ordering>| {
        outcomes >> order.map_or(3, |order| order as i32 + 1) & 1 == 1
    })
}

/// Counts trailing zeros. This and the next function give -1 for zero.
pub(crate) fn trailing_zeros(bits: u64) -> i64 {
    if bits == 0 { -1 } else { bits.trailing_zeros().into() }
}

pub(crate) fn leading_zeros(bits: u64, width: u32) -> i64 {
    bits.checked_ilog2().map_or(-1, |highest| (width - 1 - highest).into())
}
