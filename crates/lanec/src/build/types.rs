//! The types of values.

use std::fmt;

use lanec_ir::{self as ir, NumberKind};

use super::require;
use crate::Error;

/// A scalar, or a vector of them. It displays as in OpenCL C.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type {
    pub(super) scalar: ir::Type,
    pub(super) kind: NumberKind,
    pub(super) components: u32,
}

#[expect(missing_docs, reason = "they are named as in Rust")]
impl Type {
    /// The type of a comparison's result. It cannot be a parameter or lie in memory.
    pub const BOOL: Type = Type::new(ir::Type::BOOL, NumberKind::Bool);
    pub const I8: Type = Type::new(ir::Type::I8, NumberKind::Signed);
    pub const U8: Type = Type::new(ir::Type::I8, NumberKind::Unsigned);
    pub const I16: Type = Type::new(ir::Type::I16, NumberKind::Signed);
    pub const U16: Type = Type::new(ir::Type::I16, NumberKind::Unsigned);
    pub const I32: Type = Type::new(ir::Type::I32, NumberKind::Signed);
    pub const U32: Type = Type::new(ir::Type::I32, NumberKind::Unsigned);
    pub const I64: Type = Type::new(ir::Type::I64, NumberKind::Signed);
    pub const U64: Type = Type::new(ir::Type::I64, NumberKind::Unsigned);
    pub const F16: Type = Type::new(ir::Type::F16, NumberKind::Float);
    pub const F32: Type = Type::new(ir::Type::F32, NumberKind::Float);
    pub const F64: Type = Type::new(ir::Type::F64, NumberKind::Float);

    const fn new(scalar: ir::Type, kind: NumberKind) -> Type {
        Type { scalar, kind, components: 1 }
    }

    /// A vector of 2, 3, 4, 8 or 16 of this scalar. In memory it is aligned to its size, and three
    /// components take the room of four.
    pub fn vector(self, components: u32) -> Result<Type, Error> {
        require(self.components == 1, format_args!("a vector holds scalars, not `{self}`"))?;
        require(
            matches!(components, 2 | 3 | 4 | 8 | 16),
            format_args!("a vector cannot have {components} components"),
        )?;
        Ok(Type { components, ..self })
    }

    pub(super) fn component(self) -> Type {
        Type { components: 1, ..self }
    }

    pub(super) fn is_signed(self) -> bool {
        self.kind == NumberKind::Signed
    }

    /// Gives the type's size in memory.
    pub(super) fn bytes(self) -> Result<u32, Error> {
        require(self.kind != NumberKind::Bool, format_args!("a `{self}` has no form in memory"))?;
        Ok(self.scalar.bits() / 8 * self.components.next_power_of_two())
    }

    pub(super) fn check_integer(self, value: i128) -> Result<u64, Error> {
        let count = 1i128 << self.scalar.bits();
        let least = if self.is_signed() { -count / 2 } else { 0 };
        let fits = self.scalar.is_int() && (least..least + count).contains(&value);
        require(fits, format_args!("{value} is no integer of type `{self}`"))
            .map(|()| value.rem_euclid(count) as u64)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let width = self.scalar.bits().max(8).ilog2() as usize - 3;
        let integer = ["char", "short", "int", "long"][width];
        match self.kind {
            NumberKind::Bool => write!(formatter, "bool"),
            NumberKind::Signed => write!(formatter, "{integer}"),
            NumberKind::Unsigned => write!(formatter, "u{integer}"),
            NumberKind::Float => formatter.write_str(["half", "float", "double"][width - 1]),
        }?;
        if self.components > 1 { write!(formatter, "{}", self.components) } else { Ok(()) }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
