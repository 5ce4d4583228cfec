//! Objects: members, elements, components, addresses, and what may be assigned.

use lanec_ir::{AddressSpace, ComponentList};
use lanec_source::{Diagnostic, Span, Symbol};
use lanec_syntax::{BinaryOp, Name, Parse};
use smallvec::SmallVec;

use crate::parse::Parser;
use crate::program::{Kind, Node, NodeId};
use crate::types::{Ty, TypeKind, scalar};

pub(super) type FieldPath = SmallVec<[u32; 2]>;

impl Parser<'_> {
    pub(super) fn dereference(&mut self, pointer: NodeId, span: Span) -> Parse<NodeId> {
        let ty = self.program[pointer].ty;
        match self.program.types.pointee(ty) {
            Some(pointee) => Ok(self.node(Kind::Dereference(pointer), pointee, span)),
            None => Err(self.error(span, format!("this is a `{}`, not a pointer", self.spell(ty)))),
        }
    }

    pub(super) fn address_of(&mut self, object: NodeId, span: Span) -> Parse<NodeId> {
        let Node { kind, ty, .. } = self.program[object];
        let is_component = |base| matches!(self.type_kind_of(base), TypeKind::Number(..));
        let complaint = match (kind, self.program.types.kind(ty)) {
            (Kind::Components(base, _) | Kind::Element(base, _), _) if is_component(base) => {
                "a vector's component has no address"
            }
            (
                _,
                TypeKind::Image(..) | TypeKind::Sampler | TypeKind::Pipe(..) | TypeKind::Block(_),
            ) => "an image, sampler, pipe or block has no address",
            _ if ty.space.is_none() => "only an object has an address",
            _ => {
                if let Kind::Variable(variable, _) = kind {
                    self.program.variables[variable].is_address_taken = true;
                }
                let pointer = self.program.types.pointer(ty);
                return Ok(self.node(Kind::Address(object), pointer, span));
            }
        };
        Err(self.error(span, complaint))
    }

    pub(super) fn index(&mut self, base: NodeId, index: NodeId, span: Span) -> Parse<NodeId> {
        let types = &self.program.types;
        let whole = self.program[base].ty;
        let part = match types.kind(whole) {
            // An array that is part of a value has no address, so it is stored in a temporary.
            TypeKind::Array(element, _) => {
                element.within(whole.in_space(whole.space.unwrap_or(AddressSpace::Function)))
            }
            TypeKind::Number(number, 2..) => scalar(number).within(whole),
            _ if types.pointee(whole).or(types.pointee(self.program[index].ty)).is_some() => {
                let base = self.read(base)?;
                return self
                    .binary(BinaryOp::Add, base, index, span)
                    .and_then(|pointer| self.dereference(pointer, span));
            }
            _ => {
                return Err(
                    self.error(span, format!("a `{}` cannot be indexed", self.spell(whole)))
                );
            }
        };
        if !types.is_integer(self.program[index].ty) {
            return Err(self.error(self.program[index].span, "an index must be an integer"));
        }
        let index = self.converted(index, types.address(true));
        Ok(self.node(Kind::Element(base, index), part, span))
    }

    /// The indices of the fields that lead to a name, through anonymous structs and unions.
    pub(super) fn field_path(&self, whole: Ty, name: Symbol) -> Option<FieldPath> {
        let TypeKind::Record(record) = self.program.types.kind(whole) else { return None };
        let record = &self.program.types.records[record];
        if let Some(&index) = record.named.get(&name) {
            return Some(FieldPath::from_slice(&[index]));
        }
        record.fields.iter().zip(0..).filter(|(field, _)| field.name == Symbol::EMPTY).find_map(
            |(field, index)| {
                let mut path = self.field_path(field.ty, name)?;
                path.insert(0, index);
                Some(path)
            },
        )
    }

    pub(super) fn no_field(&mut self, whole: Ty, name: Name) -> lanec_syntax::Reported {
        let text = self.text(name.symbol);
        let error =
            Diagnostic::error(name.span, format!("`{}` has no member `{text}`", self.spell(whole)));
        let error = match self.program.types.kind(whole) {
            TypeKind::Record(record) => error.with_suggestion(
                text,
                self.program.types.records[record].fields.iter().map(|field| self.text(field.name)),
            ),
            TypeKind::Pointer(_) => error.with_help("use `->` after a pointer"),
            _ => error,
        };
        self.cursor.report(error)
    }

    pub(super) fn member_of(&mut self, base: NodeId, name: Name, span: Span) -> Parse<NodeId> {
        let whole = self.program[base].ty;
        if let TypeKind::Number(number, count @ 2..) = self.program.types.kind(whole) {
            let components = components(self.text(name.symbol), count)
                .ok_or_else(|| self.no_field(whole, name))?;
            let ty = self.program.types.vector(number, components.len() as u8).within(whole);
            return Ok(self.node(
                Kind::Components(base, ComponentList::new(&components)),
                ty,
                span,
            ));
        }
        let path = self.field_path(whole, name.symbol).ok_or_else(|| self.no_field(whole, name))?;
        Ok(path.into_iter().fold(base, |base, index| {
            let ty = self
                .program
                .types
                .part(self.program[base].ty, index)
                .expect("the record has the field");
            self.node(
                Kind::Member(base, index),
                if ty.space.is_some() { ty } else { ty.unqualified() },
                span,
            )
        }))
    }

    /// Checks that an object may be assigned, and notes that its variable is.
    pub(crate) fn require_modifiable(&mut self, object: NodeId) -> Parse<()> {
        let Node { ty, span, .. } = self.program[object];
        let complaint = match self.program.types.kind(ty) {
            _ if ty.space.is_none() => "only an object can be assigned".into(),
            _ if ty.space == Some(AddressSpace::Constant) => {
                "an object in the `constant` address space cannot be assigned".into()
            }
            TypeKind::Atomic(_) => {
                "an atomic object is written only by the atomic functions".into()
            }
            TypeKind::Array(..)
            | TypeKind::Image(..)
            | TypeKind::Pipe(..)
            | TypeKind::Block(_)
            | TypeKind::Void => {
                format!("a `{}` cannot be assigned", self.spell(ty))
            }
            _ if ty.is_const => "this object is `const`, so it cannot be assigned".into(),
            _ => return self.note_assignment(object),
        };
        Err(self.error(span, complaint))
    }

    fn note_assignment(&mut self, object: NodeId) -> Parse<()> {
        let Node { kind, ty, span } = self.program[object];
        match kind {
            Kind::Variable(variable, place) => {
                self.program.variables[variable].is_assigned = true;
                self.program.writes.push((place, variable));
                Ok(())
            }
            Kind::Components(base, components) => {
                let count = self.program.types.numbers(ty).map_or(1, |(_, count)| count).into();
                if (0..count)
                    .fold(0u32, |seen, position| seen | 1 << components.get(position))
                    .count_ones()
                    != count
                {
                    return Err(self.error(span, "components that repeat cannot be assigned"));
                }
                self.note_assignment(base)
            }
            Kind::Element(base, _) if !self.program.types.is_aggregate(self.program[base].ty) => {
                self.note_assignment(base)
            }
            _ => Ok(()),
        }
    }
}

/// The components that a name such as `xy`, `s0a` or `odd` picks. The halves of three components
/// are those of four.
fn components(name: &str, count: u8) -> Option<SmallVec<[u8; 16]>> {
    let half = count.div_ceil(2);
    let by_letters = |letters: &str, name: &str| {
        name.chars().map(|letter| letters.find(letter).map(|component| component as u8)).collect()
    };
    let components: Option<SmallVec<[u8; 16]>> = match name {
        "lo" => return Some((0..half).collect()),
        "hi" => return Some((half..2 * half).collect()),
        "even" => return Some((0..half).map(|component| 2 * component).collect()),
        "odd" => return Some((0..half).map(|component| 2 * component + 1).collect()),
        _ => match name.strip_prefix(['s', 'S']) {
            Some(digits) => digits
                .chars()
                .map(|digit| digit.to_digit(16).map(|component| component as u8))
                .collect(),
            None => by_letters(
                if name.starts_with(['x', 'y', 'z', 'w']) { "xyzw" } else { "rgba" },
                name,
            ),
        },
    };
    components.filter(|components| {
        matches!(components.len(), 1..=4 | 8 | 16)
            && components.iter().all(|&component| component < count)
    })
}
