//! What may be written to, and what lowering must know of each write.

use super::Checker;
use crate::tree::{Direction, Effect, Expr, ExprId, ExprKind, Storage};
use crate::types::Ty;

impl Checker<'_> {
    /// Why an expression cannot be written to, if it cannot.
    pub(super) fn why_unwritable(&self, target: ExprId) -> Option<&'static str> {
        let (Expr { kind, ty, .. }, types) =
            (self.program.expressions[target], &self.program.types);
        let is_writable = |object| {
            types.object(self.type_of(object)).is_some_and(|object| object.kind.is_writable())
        };
        match kind {
            _ if ty == Ty::Error => None,
            ExprKind::Variable(id) => match self.program.variables[id].storage {
                Storage::Uniform(Some(_))
                    if self.options.is_backwards_compatible
                        && !self.program.variables[id].is_const =>
                {
                    None
                }
                Storage::Uniform(_)
                | Storage::Block(_)
                | Storage::Numbered { is_output: false, .. } => {
                    Some("it is given by the application; a global that changes must be `static`")
                }
                _ if self.program.variables[id].is_const => Some("it is `const`"),
                Storage::Specialization(_) | Storage::Heap => Some("it is a constant"),
                _ => None,
            },
            ExprKind::Slot(base, slot) => match self.type_of(base) {
                Ty::Struct(id) if types.structs[id].slots[slot as usize].is_const => {
                    Some("it is `const`")
                }
                _ => self.why_unwritable(base),
            },
            ExprKind::Index(base, _) if matches!(self.type_of(base), Ty::Object(_)) => {
                Some("a patch is read-only")
            }
            ExprKind::Swizzle(_, picks)
                if (1..picks.as_slice().len())
                    .any(|at| picks.indices[..at].contains(&picks.indices[at])) =>
            {
                Some("it names a component twice")
            }
            ExprKind::Index(base, _) | ExprKind::Swizzle(base, _) | ExprKind::BitField(base, _) => {
                self.why_unwritable(base)
            }
            ExprKind::Contents(object) | ExprKind::Element { object, .. } => {
                (!is_writable(object)).then_some("its resource is read-only")
            }
            ExprKind::Convert(whole) => match (self.type_of(whole), ty) {
                (Ty::Numeric(from), Ty::Numeric(to))
                    if from.kind == to.kind
                        && from.shape.rows() >= to.shape.rows()
                        && from.shape.columns() >= to.shape.columns() =>
                {
                    self.why_unwritable(whole)
                }
                (from, to) if self.is_prefix(to, from) => self.why_unwritable(whole),
                _ => Some("it is a converted value"),
            },
            ExprKind::Assign(..) | ExprKind::Update { gives_old_value: false, .. } => None,
            ExprKind::Constant(_) => Some("it is a constant"),
            _ => Some("it is a temporary value"),
        }
    }

    /// Whether the scalars of a struct or array have the types of the first ones of another.
    fn is_prefix(&self, part: Ty, whole: Ty) -> bool {
        let is_plain = |ty: Ty| {
            matches!(ty, Ty::Array(_) | Ty::Struct(_))
                && self.program.types.contents(ty).objects == 0
        };
        is_plain(part)
            && is_plain(whole)
            && self
                .leaves(part)
                .zip(self.leaves(whole))
                .is_some_and(|(part, whole)| whole.starts_with(&part))
    }

    /// Checks that an expression can be written to, and notes that it is.
    pub(super) fn write_to(&mut self, target: ExprId) {
        if let Some(reason) = self.why_unwritable(target) {
            return self
                .error(self.span_of(target), format!("this cannot be written to: {reason}"));
        }
        if let Some(root) = self.program.root_variable(target) {
            let last_write = &mut self.program.variables[root].last_write;
            *last_write = Some(target).max(*last_write);
            self.body.effects.push(Effect::Writes(root));
            self.note_output_set(root);
        }
    }

    /// Notes that an expression is used where it lies, so that a parameter in it may not be a copy.
    pub(super) fn take_address(&mut self, target: ExprId) {
        if let Some(root) = self.program.root_variable(target) {
            let variable = &mut self.program.variables[root];
            variable.needs_address |= matches!(
                variable.storage,
                Storage::Local | Storage::Parameter(Direction::Out | Direction::InOut)
            );
        }
    }
}
