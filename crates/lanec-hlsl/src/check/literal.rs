//! Expressions of literal type, before HLSL 202x.
//!
//! A literal with no suffix has no width until its use gives it one. Constants are folded in 64
//! bits. What is made of them at run time, by choices, swizzles and arithmetic, stays literal too,
//! and its use then gives a kind to the whole expression. As in DXC, that has 64 bits only if the
//! use has them, so that a shader asks for no wide types that it does not name.

use super::Checker;
use super::call::Arguments;
use crate::tree::{Expr, ExprId, ExprKind};
use crate::types::{Kind, Numeric, Ty};

/// The deepest nesting of `?:` through which an operation is folded into each constant arm.
const MAX_FOLDED_CHOICES: u32 = 4;

impl Checker<'_> {
    /// An expression of literal type as one of the same shape and another kind.
    pub(super) fn retype_literal(&mut self, value: ExprId, kind: Kind) -> ExprId {
        let Expr { kind: form, ty, span } = self.program.expressions[value];
        let Some(own) = ty.numeric().filter(|own| own.kind != kind) else { return value };
        let form = match form {
            ExprKind::Binary(..)
                if kind == Kind::Bool
                    && let Some(choice) = self.as_choice(value) =>
            {
                return self.retype_literal(choice, kind);
            }
            ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Intrinsic(..) => {
                let working = match (own.kind, kind) {
                    (Kind::LiteralInt, Kind::Int64 | Kind::Uint64 | Kind::Double) => Kind::Int64,
                    (Kind::LiteralFloat, Kind::Double) => Kind::Double,
                    _ if matches!(form, ExprKind::Intrinsic(..)) => {
                        self.concrete_kind(value, own.kind)
                    }
                    _ => own.kind.concrete(),
                };
                let computed = self.compute_in(value, working);
                if working == kind {
                    return computed;
                }
                ExprKind::Convert(computed)
            }
            _ => self.with_operands(value, |this, operand| this.with_kind(operand, kind)),
        };
        self.add(form, own.with_kind(kind).into(), span)
    }

    /// Does all of a literal expression's arithmetic in one kind.
    fn compute_in(&mut self, value: ExprId, kind: Kind) -> ExprId {
        let Expr { kind: form, ty, span } = self.program.expressions[value];
        match ty {
            Ty::Numeric(own) if own.kind.is_literal() => {
                if own.kind.is_float() != kind.is_float() || matches!(form, ExprKind::Constant(_)) {
                    return self.with_kind(value, kind);
                }
                let form = self.with_operands(value, |this, each| this.compute_in(each, kind));
                self.add(form, own.with_kind(kind).into(), span)
            }
            _ => value,
        }
    }

    /// A literal expression's form, with each operand that gives it its value changed by `change`.
    fn with_operands(
        &mut self,
        value: ExprId,
        mut change: impl FnMut(&mut Self, ExprId) -> ExprId,
    ) -> ExprKind {
        match self.program.expressions[value].kind {
            ExprKind::Convert(operand) => ExprKind::Convert(change(self, operand)),
            ExprKind::Swizzle(base, picks) => ExprKind::Swizzle(change(self, base), picks),
            ExprKind::Index(base, index) => ExprKind::Index(change(self, base), index),
            ExprKind::Comma(first, second) => ExprKind::Comma(first, change(self, second)),
            ExprKind::Unary(op, operand) => ExprKind::Unary(op, change(self, operand)),
            ExprKind::Binary(operator, left, right) => {
                ExprKind::Binary(operator, change(self, left), change(self, right))
            }
            ExprKind::Conditional(condition, yes, no) => {
                ExprKind::Conditional(condition, change(self, yes), change(self, no))
            }
            ExprKind::Select(condition, yes, no) => {
                ExprKind::Select(condition, change(self, yes), change(self, no))
            }
            ExprKind::Intrinsic(row, list) => {
                let mut arguments = Arguments::from_slice(self.program.list(list));
                arguments.iter_mut().for_each(|argument| *argument = change(self, *argument));
                ExprKind::Intrinsic(row, self.list(&arguments))
            }
            _ => ExprKind::Convert(value),
        }
    }

    /// An expression as a small choice among scalar constants, if folding can make it one.
    pub(super) fn as_choice(&mut self, value: ExprId) -> Option<ExprId> {
        let Expr { kind: ExprKind::Binary(operator, left, right), ty, span } =
            self.program.expressions[value]
        else {
            return self.has_constant_arms(value, MAX_FOLDED_CHOICES).then_some(value);
        };
        let (choice, operands) = match [left, right].map(|operand| self.scalar_of(operand)) {
            operands @ [None, Some(_)] => (self.as_choice(left)?, operands),
            operands @ [Some(_), None] => (self.as_choice(right)?, operands),
            _ => return None,
        };
        self.for_each_choice(choice, &|this, arm| {
            let arm = this.scalar_of(arm)?;
            this.fold(operator.op, &operands.map(|known| known.unwrap_or(arm)), ty, span)
        })
    }

    fn has_constant_arms(&self, value: ExprId, depth: u32) -> bool {
        let is_arm = |arm| {
            self.scalar_of(arm).is_some() || depth > 1 && self.has_constant_arms(arm, depth - 1)
        };
        match self.program.expressions[value].kind {
            ExprKind::Conditional(_, yes, no) | ExprKind::Select(_, yes, no) => {
                is_arm(yes) && is_arm(no)
            }
            _ => false,
        }
    }

    /// Applies `operation` to each constant of such a choice, which keeps all 64 bits of it at no
    /// cost.
    pub(super) fn for_each_choice(
        &mut self,
        value: ExprId,
        operation: &impl Fn(&mut Self, ExprId) -> Option<ExprId>,
    ) -> Option<ExprId> {
        let (ExprKind::Conditional(condition, yes, no) | ExprKind::Select(condition, yes, no)) =
            self.program.expressions[value].kind
        else {
            return operation(self, value);
        };
        let yes = self.for_each_choice(yes, operation)?;
        let no = self.for_each_choice(no, operation)?;
        let choice = ExprKind::Conditional(condition, yes, no);
        Some(self.add(choice, self.type_of(yes), self.span_of(value)))
    }

    /// The kind that a literal has when nothing else decides: the first usual one that holds it.
    pub(super) fn concrete_kind(&self, value: ExprId, kind: Kind) -> Kind {
        let widest = |operands: &[ExprId]| {
            operands
                .iter()
                .map(|&operand| self.concrete_kind(operand, kind))
                .fold(Kind::Int, Kind::max)
        };
        match self.program.expressions[value].kind {
            _ if kind != Kind::LiteralInt => kind.concrete(),
            ExprKind::Constant(bits) if i32::try_from(bits as i64).is_ok() => Kind::Int,
            ExprKind::Constant(bits) if u32::try_from(bits).is_ok() => Kind::Uint,
            ExprKind::Constant(_) => Kind::Int64,
            _ if self.type_of(value).numeric().is_none_or(|own| own.kind != kind) => Kind::Int,
            ExprKind::Convert(operand)
            | ExprKind::Swizzle(operand, _)
            | ExprKind::Index(operand, _)
            | ExprKind::Comma(_, operand)
            | ExprKind::Unary(_, operand) => widest(&[operand]),
            ExprKind::Binary(_, left, right)
            | ExprKind::Conditional(_, left, right)
            | ExprKind::Select(_, left, right) => widest(&[left, right]),
            ExprKind::Intrinsic(_, arguments) => widest(self.program.list(arguments)),
            _ => Kind::Int,
        }
    }

    #[inline]
    pub(super) fn concrete(&mut self, value: ExprId) -> ExprId {
        match self.type_of(value) {
            Ty::Numeric(Numeric { kind, .. }) if kind.is_literal() => {
                self.with_kind(value, self.concrete_kind(value, kind))
            }
            _ => value,
        }
    }
}
