//! The formats of a buffer's values: their sizes, and their text both ways.

use crate::error::Result;
use crate::yaml::{Node, format_float, keywords, parse_double, parse_float, parse_integer};
use half::f16;

keywords! {
    pub(crate) enum Format {
        Hex8, Hex16, Hex32, Hex64, UInt16, UInt32, UInt64, Int16, Int32, Int64,
        Float16, Float32, Float64, Depth32, Bool,
    }
}

impl Format {
    pub(crate) fn size(self) -> usize {
        match self {
            Self::Hex8 => 1,
            Self::Hex16 | Self::UInt16 | Self::Int16 | Self::Float16 => 2,
            Self::Hex32
            | Self::UInt32
            | Self::Int32
            | Self::Float32
            | Self::Depth32
            | Self::Bool => 4,
            Self::Hex64 | Self::UInt64 | Self::Int64 | Self::Float64 => 8,
        }
    }

    pub(crate) fn bits(self) -> u32 {
        self.size() as u32 * 8
    }

    pub(crate) fn is_signed_integer(self) -> bool {
        matches!(self, Self::Int16 | Self::Int32 | Self::Int64)
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::Float16 | Self::Float32 | Self::Float64 | Self::Depth32)
    }

    /// The bytes of one value. An integer given for a `Float16` is its bit pattern.
    pub(crate) fn parse(self, text: &str) -> Option<impl Iterator<Item = u8> + Clone + use<>> {
        let bits = match (self, text, parse_integer(text)) {
            (Self::Float32 | Self::Depth32, ..) => parse_float(text)?.to_bits().into(),
            (Self::Float64, ..) => parse_double(text)?.to_bits(),
            (Self::Float16, _, None) => f16::from_f64(parse_double(text)?).to_bits().into(),
            (Self::Bool, "true" | "false", _) => (text == "true").into(),
            (.., integer) => {
                let lowest = if self.is_signed_integer() { -1 << (self.bits() - 1) } else { 0 };
                integer.filter(|value| (lowest..lowest + (1 << self.bits())).contains(value))?
                    as u64
            }
        };
        Some(bits.to_le_bytes().into_iter().take(self.size()))
    }

    pub(crate) fn read_value(
        self,
        node: &Node,
    ) -> Result<impl Iterator<Item = u8> + Clone + use<>> {
        node.convert(&format!("a value of format {self:?}"), |text| self.parse(text))
    }

    pub(crate) fn read_list(self, list: &Node) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        for item in list.items()? {
            bytes.extend(self.read_value(item)?);
        }
        Ok(bytes)
    }

    /// The bit pattern of each value in `bytes`.
    pub(crate) fn values(self, bytes: &[u8]) -> impl Iterator<Item = u64> {
        bytes
            .chunks_exact(self.size())
            .map(|value| value.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)))
    }

    /// The number that a pattern of a float format stands for.
    pub(crate) fn float(self, bits: u64) -> f64 {
        match self {
            Self::Float16 => f16::from_bits(bits as u16).into(),
            Self::Float64 => f64::from_bits(bits),
            _ => f32::from_bits(bits as u32).into(),
        }
    }

    pub(crate) fn print(self, bits: u64) -> String {
        let spare_bits = 64 - self.bits();
        match self {
            Self::Hex8 | Self::Hex16 | Self::Hex32 | Self::Hex64 | Self::Float16 => {
                format!("{bits:#X}")
            }
            Self::UInt16 | Self::UInt32 | Self::UInt64 | Self::Bool => bits.to_string(),
            Self::Int16 | Self::Int32 | Self::Int64 => {
                ((bits << spare_bits) as i64 >> spare_bits).to_string()
            }
            Self::Float32 | Self::Float64 | Self::Depth32 => format_float(self.float(bits)),
        }
    }
}
