//! Literals and constant expressions.
//!
//! Scalar operations are folded as they are checked, by the IR's own rules. Anything else that must
//! be constant is evaluated by lowering it, so a value is never computed in two ways.

use lanec_ir::{Op, Scalar};
use lanec_source::{Diagnostic, Span};
use lanec_syntax::literal::{FloatLiteral, FloatSuffix, IntegerLiteral};

use super::Checker;
use crate::lower::{self, Source};
use crate::tree::{Expr, ExprId, ExprKind};
use crate::types::{Kind, NumericShape, Ty};
use crate::{Version, ast};

impl Checker<'_> {
    #[inline]
    pub(super) fn constant(&mut self, ty: Ty, bits: u64, span: Span) -> ExprId {
        self.add(ExprKind::Constant(bits), ty, span)
    }

    pub(super) fn integer_literal(&mut self, literal: IntegerLiteral, span: Span) -> ExprId {
        if self.options.version < Version::V202x {
            return self.legacy_integer_literal(literal, span);
        }
        let fits = |greatest: u64| literal.value <= greatest && literal.longs == 0;
        let kind = match literal {
            IntegerLiteral { is_unsigned: true, .. } if fits(u32::MAX.into()) => Kind::Uint,
            IntegerLiteral { is_unsigned: true, .. }
            | IntegerLiteral { value: 0x8000_0000_0000_0000.., .. } => Kind::Uint64,
            _ if fits(i32::MAX as u64) => Kind::Int,
            _ if fits(u32::MAX.into()) && literal.radix != 10 => Kind::Uint,
            _ => Kind::Int64,
        };
        self.constant(Ty::scalar(kind), literal.value, span)
    }

    /// Before HLSL 202x the suffix alone decides, and only `ll` has 64 bits.
    fn legacy_integer_literal(&mut self, literal: IntegerLiteral, span: Span) -> ExprId {
        let kind = match (literal.is_unsigned, literal.longs) {
            (false, 0) => Kind::LiteralInt,
            (false, 1) if literal.radix == 10 => Kind::Int,
            (_, 0 | 1) => Kind::Uint,
            (false, _) => Kind::Int64,
            (true, _) => Kind::Uint64,
        };
        let bits = Scalar::new(kind.ir(), literal.value).bits;
        if bits != literal.value {
            let message = format!("with this suffix the literal has 32 bits, and is {bits}");
            let warning = Diagnostic::warning("constant-conversion", span, message);
            self.report(warning.with_help("for 64 bits, end it with `ll` or `ull`"));
        }
        self.constant(Ty::scalar(kind), bits, span)
    }

    pub(super) fn float_literal(&mut self, literal: FloatLiteral, span: Span) -> ExprId {
        let kind = match literal.suffix {
            FloatSuffix::None if self.options.version < Version::V202x => Kind::LiteralFloat,
            FloatSuffix::Half if self.options.native_16_bit_types => Kind::Float16,
            FloatSuffix::Half if self.options.version >= Version::V202x => Kind::Half,
            FloatSuffix::None | FloatSuffix::Half | FloatSuffix::Float => Kind::Float,
            FloatSuffix::Long => Kind::Double,
        };
        let constant = self.constant(
            Ty::scalar(kind),
            Scalar::from_float(kind.ir(), literal.value).bits,
            span,
        );
        self.float_literals.insert(constant);
        constant
    }

    /// The value of an expression that has been folded.
    #[inline]
    pub(super) fn scalar_of(&self, expression: ExprId) -> Option<Scalar> {
        let Expr { kind: ExprKind::Constant(bits), ty, .. } = self.program.expressions[expression]
        else {
            return None;
        };
        self.program.types.arithmetic(ty).map(|number| Scalar { ty: number.kind.ir(), bits })
    }

    pub(super) fn fold(
        &mut self,
        op: Op,
        operands: &[Scalar],
        result: Ty,
        span: Span,
    ) -> Option<ExprId> {
        let folded = op.info().fold?(operands, self.program.types.arithmetic(result)?.kind.ir())?;
        Some(self.constant(result, folded.bits, span))
    }

    /// Whether an expression depends on nothing but literals and constants.
    pub(super) fn is_known(&self, expression: ExprId) -> bool {
        let all_known =
            |operands: &[ExprId]| operands.iter().all(|&operand| self.is_known(operand));
        match self.program.expressions[expression].kind {
            ExprKind::Constant(_) | ExprKind::String(_) => true,
            ExprKind::Variable(id) => self.program.variables[id].is_known,
            ExprKind::Slot(operand, _)
            | ExprKind::BitField(operand, _)
            | ExprKind::Swizzle(operand, _)
            | ExprKind::Unary(_, operand) => self.is_known(operand),
            ExprKind::Convert(operand) => {
                self.program.types.contents(self.type_of(expression)).objects == 0
                    && self.is_known(operand)
            }
            ExprKind::Index(left, right)
            | ExprKind::Binary(_, left, right)
            | ExprKind::Comma(left, right) => all_known(&[left, right]),
            ExprKind::Conditional(condition, yes, no) | ExprKind::Select(condition, yes, no) => {
                all_known(&[condition, yes, no])
            }
            ExprKind::Flatten(operands) => all_known(self.program.list(operands)),
            ExprKind::Intrinsic(intrinsic, arguments) => {
                intrinsic.is_pure() && all_known(self.program.list(arguments))
            }
            _ => false,
        }
    }

    /// A known scalar as a `Constant`, where it has a value; anything else as it is.
    #[inline(never)]
    pub(super) fn folded(&mut self, known: ExprId) -> ExprId {
        let Expr { kind, ty, span } = self.program.expressions[known];
        let is_scalar = self
            .program
            .types
            .arithmetic(ty)
            .is_some_and(|number| number.shape == NumericShape::Scalar);
        if !is_scalar || matches!(kind, ExprKind::Constant(_)) {
            return known;
        }
        let source =
            Source { program: &self.program, names: &self.context.names, options: self.options };
        lower::evaluate(source, known).map_or(known, |value| self.constant(ty, value.bits, span))
    }

    /// Gives the value of an expression that must be a constant scalar, or `None` after an error.
    pub(super) fn require_constant(&mut self, value: ExprId) -> Option<Scalar> {
        let folded = if self.is_known(value) { self.folded(value) } else { value };
        let constant = self.scalar_of(folded);
        if constant.is_none() && self.type_of(value) != Ty::Error {
            self.error(self.span_of(value), "this must be a constant scalar");
        }
        constant
    }

    pub(super) fn constant_of_type(&mut self, written: ast::ExprId, ty: Ty) -> Option<u64> {
        let value = self.expression(written);
        let value = self.cast(value, ty, self.span_of(value));
        self.require_constant(value).map(|constant| constant.bits)
    }

    pub(super) fn integer_constant(&mut self, written: ast::ExprId) -> Option<i128> {
        let value = self.expression(written);
        let constant = self.require_constant(value)?;
        let kind = self.program.types.arithmetic(self.type_of(value))?.kind;
        if kind.is_float() {
            self.error(self.span_of(value), "this must be an integer");
            return None;
        }
        Some(if kind.is_signed() { constant.signed().into() } else { constant.bits.into() })
    }
}

/// Converts a constant from one kind to another.
pub(super) fn converted_scalar(value: Scalar, from: Kind, to: Kind) -> Option<Scalar> {
    match (from, to) {
        (_, Kind::Bool) => Some(Scalar::new(
            to.ir(),
            if from.is_float() { value.float() != 0.0 } else { value.bits != 0 }.into(),
        )),
        (Kind::Bool, _) if to.is_float() => Some(Scalar::from_float(to.ir(), value.bits as f64)),
        _ => {
            lower::conversion(from, to).map_or(Some(value), |op| op.info().fold?(&[value], to.ir()))
        }
    }
}
