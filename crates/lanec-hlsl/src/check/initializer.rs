//! Initialisers and constructors. Braces do not nest in HLSL: the operands are flattened, and must
//! fill the type.

use lanec_source::Span;
use smallvec::SmallVec;

use super::Checker;
use super::call::Arguments;
use crate::ast;
use crate::tree::{ExprId, ExprKind};
use crate::types::{Numeric, NumericShape, ObjectKind, Ty};

impl Checker<'_> {
    /// Has the given type, except that an array of unknown length gets the length that the operands
    /// fill.
    pub(super) fn initializer(&mut self, written: ast::ExprId, ty: Ty) -> ExprId {
        let ast::Expr { kind, span } = self.unit[written];
        if !matches!(kind, ast::ExprKind::InitializerList(_)) {
            self.lint_comma(written);
            let value = self.expression(written);
            let given = self.program.types.array(self.type_of(value));
            let wanted = self.program.types.array(ty);
            let takes_length = given.zip(wanted).is_some_and(|(given, wanted)| {
                wanted.length.is_none() && given.element == wanted.element
            });
            return if takes_length { value } else { self.implicit(value, ty) };
        }
        let mut operands = Arguments::new();
        self.list_operands(written, &mut operands);
        self.flattened(operands, ty, span)
    }

    fn list_operands(&mut self, written: ast::ExprId, operands: &mut Arguments) {
        match self.unit[written].kind {
            ast::ExprKind::InitializerList(list) => {
                self.unit[list].iter().for_each(|&item| self.list_operands(item, operands))
            }
            _ => operands.push(self.expression(written)),
        }
    }

    /// `T(arguments)`
    #[inline(never)]
    pub(super) fn construct(
        &mut self,
        ty: Ty,
        written: ast::List<ast::ExprId>,
        span: Span,
    ) -> ExprId {
        let operands: Arguments =
            self.unit[written].iter().map(|&operand| self.expression(operand)).collect();
        match (ty, &operands[..]) {
            (
                Ty::Numeric(Numeric {
                    shape: NumericShape::Vector(_) | NumericShape::Matrix(..),
                    ..
                })
                | Ty::Error,
                _,
            ) => self.flattened(operands, ty, span),
            (_, &[operand]) => self.cast(operand, ty, span),
            (_, [])
                if self
                    .program
                    .types
                    .object(ty)
                    .is_some_and(|object| object.kind == ObjectKind::RayQuery) =>
            {
                self.add(ExprKind::Fresh, ty, span)
            }
            (Ty::Numeric(_), _) => self.flattened(operands, ty, span),
            _ => self.invalid(span, format!("{} has no constructor; use braces", self.quote(ty))),
        }
    }

    /// How many scalars some operands have together, if all are plain numbers.
    fn scalars_in(&self, operands: &[ExprId]) -> Option<u32> {
        operands.iter().map(|&operand| Some(self.type_of(operand).numeric()?.shape.count())).sum()
    }

    fn flattened(&mut self, mut operands: Arguments, mut ty: Ty, span: Span) -> ExprId {
        if let Ty::Numeric(target) = ty
            && operands.len() > 1
            && self.scalars_in(&operands) == Some(target.shape.count())
        {
            for operand in &mut operands {
                if self.float_literals.contains(*operand)
                    && let Ty::Numeric(given) = self.type_of(*operand)
                {
                    self.lint_conversion(*operand, given, target);
                }
                *operand = self.with_kind(*operand, target.kind);
            }
            let list = self.list(&operands);
            return self.add(ExprKind::Flatten(list), ty, span);
        }
        if ty == Ty::Error || self.any_poisoned(&operands) {
            return self.poison(span);
        }
        let innermost = self.program.types.innermost(ty).0;
        let holds_objects = self.program.types.contents(ty).objects > 0;
        for operand in &mut operands {
            if !holds_objects {
                *operand = self.unwrapped(*operand);
            }
            if !self.require_complete(self.type_of(*operand), self.span_of(*operand)) {
                return self.poison(span);
            }
            *operand = match innermost {
                Ty::Numeric(target) => self.with_kind(*operand, target.kind),
                _ if self.scalar_of(*operand).is_some() => *operand,
                _ => self.concrete(*operand),
            };
        }
        let sources: SmallVec<[Ty; 8]> =
            operands.iter().map(|&operand| self.type_of(operand)).collect();
        let types = &mut self.program.types;
        let given = sources
            .iter()
            .fold(0u32, |sum, &source| sum.saturating_add(types.contents(source).total()));
        if let Some(array) = types.array(ty).filter(|array| array.length.is_none()) {
            let length = given.div_ceil(types.contents(array.element).total().max(1)).max(1);
            ty = types.array_of(array.element, Some(length));
        }
        let wanted = types.contents(ty).total();
        match sources[..] {
            _ if given != wanted => self.invalid(
                span,
                format!("{} takes {wanted} values, and is given {given}", self.quote(ty)),
            ),
            _ if sources.contains(&Ty::String) || !self.objects_line_up(&sources, ty) => {
                self.invalid(span, format!("these objects do not fit those of {}", self.quote(ty)))
            }
            [only]
                if only == ty || wanted == 1 && self.program.types.arithmetic(only).is_some() =>
            {
                self.converted(operands[0], ty)
            }
            _ => {
                let list = self.list(&operands);
                self.add(ExprKind::Flatten(list), ty, span)
            }
        }
    }
}
