//! Constant scalars, and which expressions may initialise a variable that outlives a function.

use lanec_cl_builtins::Number;
use lanec_source::Span;
use lanec_syntax::{ExprId, NumberKind, Parse};

use crate::parse::Parser;
use crate::program::{Initializer, Kind, NodeId, Program, Storage};
use crate::types::{Ty, TypeKind};

pub(super) type Constant = lanec_syntax::Number;

pub(super) fn kind_of(number: Number) -> NumberKind {
    let kind = match number {
        Number::Bool => return NumberKind::Bool,
        _ if number.is_float() => NumberKind::Float,
        _ if number.is_signed() => NumberKind::Signed,
        _ => NumberKind::Unsigned,
    };
    kind(number.bits() as u8)
}

impl Parser<'_> {
    /// Makes a constant of the scalar type `ty` from an integer.
    pub(crate) fn integer(&mut self, ty: Ty, value: i128, span: Span) -> NodeId {
        let number = self.program.types.as_scalar(ty).expect("a constant is a scalar");
        self.node(Kind::Number(Constant::from_integer(kind_of(number), value).bits), ty, span)
    }

    pub(crate) fn constant(&self, node: NodeId) -> Option<Constant> {
        let Kind::Number(bits) = self.program[node].kind else { return None };
        Some(Constant { kind: kind_of(self.program.types.as_scalar(self.program[node].ty)?), bits })
    }

    pub(crate) fn integer_value(&self, node: NodeId) -> Option<i128> {
        self.constant(node)?.to_integer()
    }

    pub(crate) fn checked_integer(&mut self, expression: ExprId) -> Parse<i128> {
        let node = self.value(expression)?;
        self.integer_value(node).ok_or_else(|| {
            self.error(self.tree[expression].span, "this must be a constant integer")
        })
    }

    /// The address in a pointer that is made from a null one, as `offsetof` does.
    pub(super) fn offset_from_null(&self, node: NodeId) -> Option<i128> {
        let program = &self.program;
        let types = &self.program.types;
        match program[node].kind {
            Kind::Zero => Some(0),
            Kind::Address(inner) | Kind::Dereference(inner) => self.offset_from_null(inner),
            Kind::Member(base, index) => {
                let TypeKind::Record(record) = self.type_kind_of(base) else { return None };
                Some(
                    self.offset_from_null(base)?
                        + i128::from(types.records[record].fields[index as usize].offset),
                )
            }
            Kind::Element(base, index) => Some(
                self.offset_from_null(base)?
                    + self.integer_value(index)? * i128::from(types.size(program[node].ty)),
            ),
            _ => None,
        }
    }

    pub(crate) fn require_constant(&mut self, initializer: &Initializer) -> Parse<()> {
        match self.program.first_run_time_value(initializer) {
            Some(node) => {
                Err(self.error(self.program[node].span, "this initialiser must be a constant"))
            }
            None => Ok(()),
        }
    }
}

impl Program {
    pub(crate) fn first_run_time_value(&self, initializer: &Initializer) -> Option<NodeId> {
        initializer.find_value(&|node| !self.is_constant(node))
    }

    /// Whether a value, or the address of an object, is known before the program runs.
    fn is_constant(&self, node: NodeId) -> bool {
        let all = |nodes: &[NodeId]| nodes.iter().all(|&each| self.is_constant(each));
        match self[node].kind {
            Kind::Number(_) | Kind::Zero | Kind::Block(_) => true,
            Kind::Variable(variable, _) | Kind::Temporary(variable) => {
                matches!(self[variable].storage, Storage::Static | Storage::External)
                    && self[variable].ty.space != Some(lanec_ir::AddressSpace::Workgroup)
            }
            Kind::Read(object) => self.known_initializer(object).is_some(),
            Kind::Dereference(inner)
            | Kind::Member(inner, _)
            | Kind::Components(inner, _)
            | Kind::Address(inner) => all(&[inner]),
            Kind::Convert(inner)
            | Kind::Splat(inner)
            | Kind::Reinterpret(inner)
            | Kind::Unary(_, inner) => all(&[inner]),
            Kind::Binary { left, right, .. }
            | Kind::Element(left, right)
            | Kind::Offset(left, right) => all(&[left, right]),
            Kind::Conditional(condition, if_true, if_false) => all(&[condition, if_true, if_false]),
            Kind::Vector(parts) => all(&self[parts]),
            Kind::Builtin(..) => self.types.kind(self[node].ty) == TypeKind::Sampler,
            _ => false,
        }
    }

    /// The initialiser of an object that is constant and has static storage.
    pub(crate) fn known_initializer(&self, object: NodeId) -> Option<&Initializer> {
        let part = |base, index| self.known_initializer(base)?.part(index);
        let ty = self[object].ty;
        match self[object].kind {
            _ if ty.is_volatile => None,
            Kind::Temporary(variable) if self[variable].storage == Storage::Static => {
                self[variable].initializer.as_ref()
            }
            Kind::Variable(variable, _) if self[variable].storage == Storage::Static => self
                [variable]
                .initializer
                .as_ref()
                .filter(|_| ty.is_const || ty.space == Some(lanec_ir::AddressSpace::Constant)),
            Kind::Member(base, index) => part(base, index),
            Kind::Element(base, index) => match self[index].kind {
                Kind::Number(index) => part(base, index.try_into().ok()?),
                _ => None,
            },
            _ => None,
        }
    }
}
