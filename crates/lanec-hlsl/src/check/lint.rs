//! Warnings about valid code that is probably not what was meant. Each has DXC's name, and keeps
//! quiet where DXC does, so that a build with `-WX` survives the change of compiler.

use lanec_ir::Scalar;
use lanec_source::{Diagnostic, LayoutQuestion, Span};
use lanec_syntax::{BinaryOp, UnaryOp};

use super::Checker;
use super::constant::converted_scalar;
use crate::ast::{self, ExprKind as Written, StmtId, StmtKind};
use crate::tree::{ExprId, ExprKind, VariableId};
use crate::types::{Kind, Numeric, Ty};

/// The bits that DXC counts for a kind, or `None` if it has no fixed width.
fn width(kind: Kind) -> Option<u32> {
    match kind {
        _ if kind == Kind::Bool || kind.is_literal() => None,
        _ if kind.is_minimum_precision() => Some(16),
        _ => Some(kind.ir().bits()),
    }
}

impl Checker<'_> {
    #[cold]
    fn warn(&mut self, name: &'static str, span: Span, message: impl Into<String>, help: &str) {
        self.report(Diagnostic::warning(name, span, message).with_help(help));
    }

    /// An expression's form, unless parentheses show that it is meant.
    fn bare(&self, written: ast::ExprId) -> Option<Written> {
        (!self.unit.tree.parenthesized.contains(written)).then(|| self.unit[written].kind)
    }

    fn bare_operator(&self, written: ast::ExprId) -> Option<BinaryOp> {
        if let Written::Binary { op, .. } = self.bare(written)? { Some(op) } else { None }
    }

    pub(super) fn lint_condition(&mut self, written: ast::ExprId) {
        if let Some(Written::Assign { op: None | Some(BinaryOp::BitOr), .. }) = self.bare(written) {
            let help = "compare with `==`, or put parentheses around the assignment";
            self.warn(
                "parentheses",
                self.unit[written].span,
                "this condition is an assignment",
                help,
            );
        }
    }

    /// `a & 1 == 0` and `a << 1 + 2`
    #[inline]
    pub(super) fn lint_precedence(&mut self, op: BinaryOp, left: ast::ExprId, right: ast::ExprId) {
        if !op.is_bitwise() {
            return;
        }
        let inner = [left, right].map(|operand| self.bare_operator(operand));
        // `a == 1 & b == 2` is a logical operation that evaluates both sides.
        let is_logical = inner
            .iter()
            .all(|op| op.is_some_and(|op| op.is_comparison() || op.is_bitwise() && !op.is_shift()));
        for (operand, inner) in [left, right].into_iter().zip(inner) {
            let (name, inner) = match inner {
                Some(inner @ (BinaryOp::Add | BinaryOp::Subtract)) if op.is_shift() => {
                    ("shift-op-parentheses", inner)
                }
                Some(inner) if inner.is_comparison() && !is_logical => ("parentheses", inner),
                _ => continue,
            };
            let message = format!("`{}` is evaluated before `{}`", inner.spelling(), op.spelling());
            self.warn(name, self.unit[operand].span, message, "say what is meant with parentheses");
        }
    }

    /// `a + (b > 1) ? 1 : 2`
    pub(super) fn lint_choice(&mut self, condition: ast::ExprId) {
        let Some(Written::Binary { op, right, .. }) = self.bare(condition) else { return };
        let looks_boolean = match self.unit[right].kind {
            Written::Binary { op, .. } => op.is_comparison(),
            kind => {
                matches!(kind, Written::Logical { .. } | Written::Unary { op: UnaryOp::Not, .. })
            }
        };
        if looks_boolean && !op.is_comparison() && (op.is_shift() || !op.is_bitwise()) {
            let message = format!("`{}` is evaluated before `?:`", op.spelling());
            self.warn(
                "parentheses",
                self.unit[condition].span,
                message,
                "say what is meant with parentheses",
            );
        }
    }

    /// `float2 v = (a, 1);`
    #[inline]
    pub(super) fn lint_comma(&mut self, written: ast::ExprId) {
        if let ast::Expr { kind: Written::Comma { .. }, span } = self.unit[written] {
            let message = "this comma discards all but the last value";
            self.warn(
                "comma-in-init",
                span,
                message,
                "for a vector, write its type before the parentheses",
            );
        }
    }

    /// `a == 1;`
    pub(super) fn lint_unused(&mut self, written: ast::ExprId) {
        let span = self.unit[written].span;
        if self.bare_operator(written).is_some_and(BinaryOp::is_comparison)
            && !self.context.ask(LayoutQuestion::IsFromMacro(span))
        {
            self.warn(
                "unused-comparison",
                span,
                "the result of this comparison is unused",
                "assign with `=`",
            );
        }
    }

    /// `if (a);`
    pub(super) fn lint_empty_body(&mut self, condition: ast::ExprId, body: StmtId) {
        let ast::Stmt { kind: StmtKind::Empty, span, .. } = self.unit[body] else { return };
        // A wider gap may have held a macro that expands to nothing.
        let first = self.unit[condition].span;
        let gap = " ) ".len() as u32;
        if self.context.ask(LayoutQuestion::AreClose { first, second: span, gap }) {
            self.warn("empty-body", span, "this `if` has an empty body", "remove the `;`");
        }
    }

    /// An implicit conversion that loses bits, or changes a constant's value.
    pub(super) fn lint_conversion(&mut self, value: ExprId, from: Numeric, to: Numeric) {
        if let Some(constant) = self.scalar_of(value) {
            self.lint_constant_conversion(value, constant, from.kind, to.kind);
        } else if width(from.kind).zip(width(to.kind)).is_some_and(|(from, to)| to < from)
            && !self.is_known(value)
        {
            let message = format!(
                "{} is narrowed to {}, which may lose data",
                self.quote(from.into()),
                self.quote(to.into())
            );
            self.warn("conversion", self.span_of(value), message, "a cast says that this is meant");
        }
    }

    fn lint_constant_conversion(&mut self, value: ExprId, constant: Scalar, from: Kind, to: Kind) {
        let (name, spelling) = if from.is_float() {
            // Arithmetic such as `3.0 / 2` is left alone.
            if to.is_float() || !self.float_literals.contains(value) {
                return;
            }
            let round_trip =
                converted_scalar(constant, from, to).and_then(|it| converted_scalar(it, to, from));
            if round_trip.is_some_and(|back| back.float() == constant.float()) {
                return;
            }
            ("literal-conversion", constant.float().to_string())
        } else {
            let Some(bits) = width(to).filter(|&bits| to.is_integer() && bits < from.ir().bits())
            else {
                return;
            };
            // A change of sign alone loses nothing.
            if (-(1 << bits)..1 << bits).contains(&constant.signed()) {
                return;
            }
            ("constant-conversion", constant.signed().to_string())
        };
        let message = format!("{spelling} changes its value as `{}`", to.name());
        self.warn(name, self.span_of(value), message, "a cast says that this is meant");
    }

    /// Coherence belongs to a resource's binding, so a variable that is given one cannot add it.
    #[inline]
    pub(super) fn lint_coherence(&mut self, target: VariableId, value: ExprId) {
        let is_coherent = |id: VariableId| self.program.variables[id].decorations.is_coherent;
        if is_coherent(target)
            && let ExprKind::Variable(_) | ExprKind::Index(..) =
                self.program.expressions[value].kind
            && let Some(root) = self.program.root_variable(value)
            && !is_coherent(root)
            && let Ty::Object(_) = self.program.types.innermost(self.program.variables[root].ty).0
        {
            let message = "this resource does not become `globallycoherent` by being passed on";
            self.warn("conversion", self.span_of(value), message, "say so where it is declared");
        }
    }
}
