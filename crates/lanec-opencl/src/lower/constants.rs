//! Initialisers that are worked out before the program runs.

use lanec_ir::{Builder, Constant, Function, Module, Type, TypeData, Value};
use lanec_source::{Diagnostic, Span};

use super::{Frame, Lowerer, Unit};
use crate::program::{Initializer, Kind, NodeId};
use crate::types::{Ty, TypeKind};

/// The most zeros that are spelt out around the given elements of one array.
const MOST_FILLED_ELEMENTS: u32 = 1 << 22;
/// The longest chain of constants in which each reads the one before. Scalars do not count, since
/// checking has folded them.
const LONGEST_CHAIN: u32 = 64;

impl Unit<'_> {
    /// Lowers an initialiser into a function that is thrown away, so that the builder's folding
    /// does the arithmetic.
    pub(super) fn constant(
        &mut self,
        module: &mut Module,
        ty: Ty,
        initializer: &Initializer,
    ) -> Option<Constant> {
        let mut builder = Builder::new(module, Function::default());
        let mut frame = Frame { is_constant: true, ..Frame::default() };
        self.lowerer(&mut builder, &mut frame).constant(ty, initializer)
    }
}

impl Lowerer<'_, '_, '_> {
    fn constant(&mut self, ty: Ty, initializer: &Initializer) -> Option<Constant> {
        let program = self.program;
        let types = &self.program.types;
        let parts = match *initializer {
            Initializer::Value(node) => {
                return match program[node].kind {
                    Kind::Number(bits) => Some(Constant::Scalar(bits)),
                    Kind::Read(object) => {
                        let initializer = program.known_initializer(object)?;
                        self.within_read(program[node].span, |this| this.constant(ty, initializer))?
                    }
                    _ if types.is_aggregate(ty) => None,
                    _ => {
                        let value = self.value(node);
                        if types.numbers(ty).is_some() {
                            self.builder.as_constant(value)
                        } else {
                            self.builder.as_initializer(value)
                        }
                    }
                };
            }
            Initializer::Parts(ref parts) if parts.is_empty() => return Some(Constant::Zero),
            Initializer::Parts(ref parts) => parts,
        };
        let count = match types.kind(ty) {
            TypeKind::Record(_) if types.is_union(ty) => {
                return self.constant_union(ty, types.part(ty, parts[0].0)?, &parts[0].1);
            }
            TypeKind::Record(record) => types.records[record].fields.len() as u32,
            TypeKind::Array(_, length) => {
                length.filter(|length| length - (parts.len() as u32) < MOST_FILLED_ELEMENTS)?
            }
            _ => return None,
        };
        let mut given = parts.iter().peekable();
        let mut constants = Vec::with_capacity(count as usize);
        let is_array = matches!(types.kind(ty), TypeKind::Array(..));
        for index in 0..count {
            let (part, initializer) =
                (types.part(ty, index)?, given.next_if(|part| part.0 == index));
            if is_array || types.size(part) > 0 {
                constants.push(
                    initializer
                        .map_or(Some(Constant::Zero), |given| self.constant(part, &given.1))?,
                );
            }
        }
        Some(Constant::Composite(constants))
    }

    /// The value of a constant object, by its initialiser.
    pub(super) fn initial_value(&mut self, initial: NodeId) -> Value {
        if let Some(&known) = self.frame.initial_values.get(&initial) {
            return known;
        }
        let ty = self.value_type(self.program[initial].ty);
        let value = self.within_read(self.program[initial].span, |this| this.value(initial));
        let value = value.unwrap_or_else(|| self.builder.undefined(ty));
        *self.frame.initial_values.entry(initial).or_insert(value)
    }

    fn within_read<T>(&mut self, span: Span, read: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.frame.open_reads == LONGEST_CHAIN {
            let message = format!(
                "constants that are defined by one another exceed the limit of {LONGEST_CHAIN}"
            );
            self.unit.report(Diagnostic::limit(span, message));
            return None;
        }
        self.frame.open_reads += 1;
        let result = read(self);
        self.frame.open_reads -= 1;
        Some(result)
    }

    fn constant_union(
        &mut self,
        union: Ty,
        member: Ty,
        initializer: &Initializer,
    ) -> Option<Constant> {
        let constant = self.constant(member, initializer)?;
        let ty = self.memory_type(member);
        let types = &self.program.types;
        let mut bytes =
            vec![0; Some(types.size(union)).filter(|&size| size < MOST_FILLED_ELEMENTS)? as usize];
        serialize(&self.builder.module.types, ty, &constant, &mut bytes)?;
        let word = |bytes: &[u8]| {
            Constant::Scalar(bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
        };
        let words =
            bytes.chunks(types.alignment(union.unqualified()).min(8) as usize).map(word).collect();
        Some(Constant::Composite(vec![Constant::Composite(words)]))
    }
}

/// Writes a constant at the start of zeroed bytes. Gives `None` if it holds an address.
fn serialize(
    types: &lanec_ir::Types,
    ty: Type,
    constant: &Constant,
    bytes: &mut [u8],
) -> Option<()> {
    match constant {
        Constant::Zero | Constant::Undefined => {}
        Constant::Address { .. } => return None,
        Constant::Scalar(bits) => bytes
            .iter_mut()
            .zip(bits.to_le_bytes())
            .take(ty.bits() as usize / 8)
            .for_each(|(to, byte)| *to = byte),
        Constant::Composite(parts) => {
            for (part, index) in parts.iter().zip(0..) {
                let offset = match &types[ty] {
                    TypeData::Struct(fields) => fields.members[index as usize].offset,
                    TypeData::Array(array) => array.stride? * index,
                    _ => types.component_type(ty).bits() / 8 * index,
                };
                serialize(types, types.part(ty, index)?, part, &mut bytes[offset as usize..])?;
            }
        }
    }
    Some(())
}
