//! Spells values: the names of globals and locals, and constants in full.

use lanec_ir::Scalar;

use super::{Printer, Value, WRONG_TYPE, identifier, keyword, list, quoted};
use crate::llvm::codes::constant;
use crate::read::module::{Definition, Type, TypeId, bytes, signed};
use crate::read::{Malformed, Result, item};

/// A constant nests no deeper than an array's dimensions, or a cast of an element's address.
const MOST_CONSTANT_DEPTH: u32 = 64;

pub(super) const CASTS: &str = "trunc zext sext fptoui fptosi uitofp sitofp fptrunc fpext ptrtoint \
                                inttoptr bitcast addrspacecast";

/// LLVM takes a decimal only if it is exact, and otherwise wants the bits of the equal double.
fn float(ty: lanec_ir::Type, bits: u64) -> String {
    match Scalar::new(ty, bits).float() {
        value if value.abs() < 1e9 && (value * 1024.0).fract() == 0.0 => format!("{value:?}"),
        value => format!("0x{:016X}", value.to_bits()),
    }
}

impl Printer<'_> {
    pub(super) fn type_of(&self, value: u64) -> Result<TypeId> {
        Ok(item(&self.values, value)?.0)
    }

    pub(super) fn integer(&self, value: u64) -> Option<u64> {
        match item(&self.values, value) {
            Ok((_, Value::Constant(constant))) => constant.integer(),
            _ => None,
        }
    }

    pub(super) fn value(&self, value: u64) -> Result<String> {
        self.value_within(value, 0)
    }

    /// Spells a value after its type.
    pub(super) fn typed(&self, value: u64) -> Result<String> {
        self.typed_within(value, 0)
    }

    fn typed_within(&self, value: u64, depth: u32) -> Result<String> {
        Ok(format!("{} {}", self.ty(self.type_of(value)?)?, self.value_within(value, depth)?))
    }

    /// A value that has no number yet is an instruction further on.
    fn value_within(&self, value: u64, depth: u32) -> Result<String> {
        self.spend(match item(&self.values, value).map_or(Value::Local, |known| known.1) {
            Value::Global => {
                format!("@{}", identifier(item(&self.module.names, value)?, "global.", value))
            }
            Value::Local => {
                let name = self.local_names[0].get(&value).map_or(&[][..], |name| name);
                let number = value
                    .wrapping_sub((self.module.globals.len() + self.module.constants.len()) as u64);
                format!("%{}", identifier(name, "v.", number))
            }
            Value::Constant(_) if depth == MOST_CONSTANT_DEPTH => {
                return Err(Malformed("its constants nest too deeply"));
            }
            Value::Constant(constant) => self.constant(constant, depth + 1)?,
        })
    }

    fn number(&self, ty: TypeId, bits: u64) -> Result<String> {
        Ok(match *self.type_data(ty)? {
            Type::Integer { bits: 1 } => (bits != 0).to_string(),
            Type::Integer { bits: width } => {
                ((bits << (64 - width)) as i64 >> (64 - width)).to_string()
            }
            Type::Float { bits: 16 } => format!("0xH{:04X}", bits as u16),
            Type::Float { bits: 32 } => float(lanec_ir::Type::F32, bits & u64::from(u32::MAX)),
            Type::Float { .. } => float(lanec_ir::Type::F64, bits),
            Type::Pointer { .. } if bits == 0 => "null".into(),
            _ if bits == 0 => "zeroinitializer".into(),
            _ => return Err(WRONG_TYPE),
        })
    }

    fn aggregate(&self, ty: TypeId, parts: &str) -> Result<String> {
        Ok(match self.type_data(ty)? {
            Type::Array { .. } => format!("[{parts}]"),
            Type::Vector { .. } => format!("<{parts}>"),
            Type::Struct { is_packed: true, .. } => format!("<{{ {parts} }}>"),
            _ => format!("{{ {parts} }}"),
        })
    }

    fn constant(&self, Definition { ty, record }: Definition, depth: u32) -> Result<String> {
        let typed = |&value: &u64| self.typed_within(value, depth);
        match record.code {
            constant::NULL => self.number(ty, 0),
            constant::UNDEFINED => Ok("undef".into()),
            constant::INTEGER => self.number(ty, signed(record.get(0)?) as u64),
            constant::FLOAT => self.number(ty, record.get(0)?),
            constant::AGGREGATE => self.aggregate(ty, &list(record.values.iter().map(typed))?),
            constant::DATA => {
                let element = self.part(ty, 0)?;
                let number =
                    |&bits| Ok(format!("{} {}", self.ty(element)?, self.number(element, bits)?));
                self.aggregate(ty, &list(record.values.iter().map(number))?)
            }
            constant::STRING | constant::TERMINATED_STRING => {
                let mut text = bytes(&record.values);
                text.extend((record.code == constant::TERMINATED_STRING).then_some(0));
                Ok(format!("c{}", quoted(&text)))
            }
            constant::CAST => {
                let cast = keyword(CASTS, record.get(0)?)?;
                let source = typed(&record.get(2)?)?;
                Ok(format!("{cast} ({source} to {})", self.ty(ty)?))
            }
            // The record holds the type that is pointed to, and then each operand after its type.
            constant::ELEMENT_POINTER | constant::ELEMENT_POINTER_IN_BOUNDS => Ok(format!(
                "getelementptr {}({}, {})",
                if record.code == constant::ELEMENT_POINTER { "" } else { "inbounds " },
                self.ty(record.get(0)?)?,
                list(record.from(2).iter().step_by(2).map(typed))?,
            )),
            _ => Err(Malformed("it has a constant that DXIL does not have")),
        }
    }
}
