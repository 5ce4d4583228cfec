//! The order in which DXC's DXIL stores a lone matrix to a byte-address buffer. That is the order of
//! the type as it was written, which DXC carries through operators and not through intrinsics.

use lanec_ir::{Access, BufferKind, Major};
use lanec_source::Span;

use super::Checker;
use super::overload::Candidate;
use super::template::Argument;
use super::type_name::Qualified;
use crate::intrinsics::FUNCTIONS;
use crate::tree::{ExprId, ExprKind};
use crate::types::{ObjectKind, Ty};

impl Checker<'_> {
    /// Notes the order of the type that a cast or a constructor names.
    pub(super) fn written_as(&mut self, value: ExprId, written: Qualified) -> ExprId {
        if self.program.types.is_matrices(written.ty) {
            self.body.matrix_casts.push((value, self.order_of(written)));
        }
        value
    }

    /// If a call of `Store` has a matrix that is not in the default order, gives its transpose. The
    /// default order puts that in the same bytes.
    pub(super) fn transposed_for_store(
        &mut self,
        explicit: &[Argument],
        arguments: &[ExprId],
        span: Span,
    ) -> Option<ExprId> {
        let &[buffer, _, value] = arguments else { return None };
        let kind = self.program.types.object(self.type_of(buffer))?.kind;
        let (ty, order) = match *explicit {
            [Argument::Type(named)] => (named.ty, self.order_of(named)),
            [] => (self.type_of(value), self.written_order(value)),
            _ => return None,
        };
        if !matches!(kind, ObjectKind::Buffer(BufferKind::Bytes, access) if access != Access::Read)
            || self.options.target.follows_vulkan()
            || order == self.options.matrix_order
            || !ty.numeric()?.shape.is_matrix()
        {
            return None;
        }
        let transpose = FUNCTIONS.iter().find(|row| row.name == "transpose")?;
        let value = self.implicit(value, ty);
        Some(self.intrinsic_call(&[Candidate::Intrinsic(transpose)], None, &[value], span))
    }

    fn written_order(&self, mut value: ExprId) -> Major {
        let program = &self.program;
        loop {
            let mut later = self.body.matrix_casts.iter().rev().take_while(|cast| cast.0 >= value);
            if let Some(&(_, order)) = later.find(|cast| cast.0 == value) {
                return order;
            }
            let is_matrix = |operand| program.types.is_matrices(self.written_type(operand));
            value = match program.expressions[value].kind {
                ExprKind::Variable(id) => return program.variables[id].order,
                ExprKind::Slot(base, slot) if let Ty::Struct(id) = self.type_of(base) => {
                    return program.types.structs[id].slots[slot as usize].order;
                }
                ExprKind::Call(id, _) => return program.functions[id].result_order,
                ExprKind::Binary(_, left, right) if !is_matrix(left) => right,
                ExprKind::Binary(_, operand, _)
                | ExprKind::Unary(_, operand)
                | ExprKind::Index(operand, _)
                | ExprKind::Assign(operand, _)
                | ExprKind::Update { target: operand, .. }
                | ExprKind::Comma(_, operand) => operand,
                _ => return self.options.matrix_order,
            };
        }
    }

    /// The type of an operand before it was converted for its operator.
    fn written_type(&self, operand: ExprId) -> Ty {
        match self.program.expressions[operand].kind {
            ExprKind::Convert(inner) => self.type_of(inner),
            _ => self.type_of(operand),
        }
    }
}
