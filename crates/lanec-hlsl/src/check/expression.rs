//! Expressions by their kind, and names.

use lanec_ir::Major;
use lanec_source::Span;

use super::Checker;
use super::scope::{Entity, Resolved};
use crate::ast::{self, HlslExpr, Name, PathSegment};
use crate::layout::{Rules, TypeMaker};
use crate::tree::{Effect, ExprId, ExprKind, Storage, VariableId};
use crate::types::Ty;

impl Checker<'_> {
    pub(super) fn expression(&mut self, written: ast::ExprId) -> ExprId {
        let &ast::Expr { ref kind, span } = &self.unit[written];
        match *kind {
            ast::ExprKind::Name(symbol) if let Some(id) = self.locals.variable(symbol) => {
                self.variable_use(id, span)
            }
            _ => self
                .nested(span, |this| this.expression_of_kind(kind, span))
                .unwrap_or_else(|| self.poison(span)),
        }
    }

    /// An expression whose use gives no type to a literal.
    pub(super) fn concrete_expression(&mut self, written: ast::ExprId) -> ExprId {
        let value = self.expression(written);
        self.concrete(value)
    }

    /// The type of an expression that is not evaluated.
    pub(super) fn unevaluated(&mut self, written: ast::ExprId) -> Ty {
        let effects = self.body.effects.len();
        let value = self.concrete_expression(written);
        self.body.effects.truncate(effects);
        self.type_of(value)
    }

    #[inline(never)]
    fn expression_of_kind(&mut self, kind: &ast::ExprKind, span: Span) -> ExprId {
        use ast::ExprKind as Written;
        match *kind {
            Written::Integer(literal) => self.integer_literal(literal, span),
            Written::Float(literal) => self.float_literal(literal, span),
            Written::Char(code) => self.constant(Ty::INT, u64::from(code as u32), span),
            Written::Extension(HlslExpr::Bool(truth)) => {
                self.constant(Ty::BOOL, truth.into(), span)
            }
            Written::String(bytes) => {
                self.program.strings.push(String::from_utf8_lossy(&self.unit[bytes]).into_owned());
                self.add(ExprKind::String(self.program.strings.len() as u32 - 1), Ty::String, span)
            }
            Written::Name(_) | Written::Extension(HlslExpr::Path(_)) => {
                match self.resolve_name(*kind, span) {
                    Some(resolved) => self.named_value(resolved, span),
                    None => self.poison(span),
                }
            }
            Written::Extension(HlslExpr::This) => self.this(span),
            Written::Unary { op, operand } => self.unary(op, operand, span),
            Written::Step { op, is_postfix, operand } => self.step(op, is_postfix, operand, span),
            Written::Binary { op, left, right } => {
                self.lint_precedence(op, left, right);
                let (left, right) = (self.expression(left), self.expression(right));
                self.binary(op, left, right, span)
            }
            Written::Logical { op, left, right } => self.logical(op, left, right, span),
            Written::Assign { op, target, value } => self.assignment(op, target, value, span),
            Written::Conditional { condition, if_true, if_false } => {
                self.conditional(condition, if_true, if_false, span)
            }
            Written::Comma { left, right } => {
                let left = self.concrete_expression(left);
                let right = self.expression(right);
                self.add(ExprKind::Comma(left, right), self.type_of(right), span)
            }
            Written::Call { callee, arguments } => self.call(callee, arguments, span),
            Written::Index { base, index } => self.subscript(base, index, span),
            Written::Member { base, name } => {
                let base = self.expression(base);
                self.member(base, name, span)
            }
            Written::Extension(HlslExpr::MemberPath { base, path }) => {
                let base = self.expression(base);
                self.qualified_member(base, path, span)
            }
            Written::Cast { ty, operand } => {
                self.lint_comma(operand);
                let written = self.type_under_pragma(ty, None);
                let operand = self.expression(operand);
                let value = self.cast(operand, written.ty, span);
                self.written_as(value, written)
            }
            Written::Extension(HlslExpr::Construct { ty, arguments }) => {
                let written = self.type_under_pragma(ty, None);
                let value = self.construct(written.ty, arguments, span);
                self.written_as(value, written)
            }
            Written::SizeOfType(ty) => {
                let ty = self.type_name(ty).ty;
                self.size_of(ty, span)
            }
            Written::SizeOfExpr(operand) => {
                let ty = self.unevaluated(operand);
                self.size_of(ty, span)
            }
            Written::AddressOf(_) | Written::Dereference(_) => {
                self.invalid(span, "HLSL has no pointers")
            }
            Written::InitializerList(_) => {
                self.invalid(span, "braces can only initialise a variable")
            }
            Written::Extension(HlslExpr::Declare(_)) => {
                self.invalid(span, "a variable cannot be declared here")
            }
        }
    }

    /// What an expression that is a name or a path means. `None` after an error.
    pub(super) fn resolve_name(&mut self, kind: ast::ExprKind, span: Span) -> Option<Resolved> {
        match kind {
            ast::ExprKind::Name(symbol) => self.resolve_segment(
                None,
                &PathSegment { name: Name { symbol, span }, arguments: None },
                |_| true,
            ),
            ast::ExprKind::Extension(HlslExpr::Path(path)) => self.resolve(path),
            _ => None,
        }
    }

    pub(super) fn named_value(&mut self, resolved: Resolved, span: Span) -> ExprId {
        match resolved.entity {
            Entity::Variable(id) => self.variable_use(id, span),
            Entity::Constant(ty, bits) => self.constant(ty, bits, span),
            Entity::Field(owner, index) => {
                let this = self.this(span);
                self.field_of(this, owner, index, span)
            }
            Entity::Functions(_) => self.invalid(
                span,
                format!("`{}` is a function, and must be called", self.text(resolved.name.symbol)),
            ),
            _ => {
                self.invalid(span, format!("`{}` is not a value", self.text(resolved.name.symbol)))
            }
        }
    }

    #[inline]
    pub(super) fn variable_use(&mut self, id: VariableId, span: Span) -> ExprId {
        self.body.dependent_uses += u32::from(self.dependent_variables.contains(id));
        let variable = &self.program.variables[id];
        let ty = variable.ty;
        let known = variable.initializer.filter(|_| variable.is_known);
        match (known.map(|value| self.program.expressions[value].kind), variable.storage) {
            (Some(constant @ (ExprKind::Constant(_) | ExprKind::String(_))), _) => {
                return self.add(constant, ty, span);
            }
            (None, Storage::Static) => self.body.effects.push(Effect::Uses(id)),
            (_, Storage::Heap) if self.options.shader_model < (6, 6) => {
                return self.invalid(span, "the descriptor heaps need Shader Model 6.6");
            }
            _ => {}
        }
        self.add(ExprKind::Variable(id), ty, span)
    }

    pub(super) fn this(&mut self, span: Span) -> ExprId {
        match self
            .body
            .function
            .map(|id| &self.program.functions[id])
            .filter(|function| function.is_method)
        {
            Some(method) => self.variable_use(method.parameters[0], span),
            None => self.invalid(
                span,
                "there is no object here, as this is not a method or is a static one",
            ),
        }
    }

    #[inline(never)]
    fn size_of(&mut self, ty: Ty, span: Span) -> ExprId {
        let contents = self.program.types.contents(ty);
        if ty == Ty::Error || !self.require_complete(ty, span) {
            return self.poison(span);
        }
        if contents.objects > 0 || ty == Ty::String {
            return self.invalid(span, format!("{} has no size", self.quote(ty)));
        }
        let (target, cache, errors) = &mut Default::default();
        let mut maker = TypeMaker {
            source: &self.program.types,
            names: &self.context.names,
            options: self.options,
            target,
            cache,
            errors,
        };
        let size = if contents.numbers == 0 {
            0
        } else {
            maker.laid(ty, Major::Row, Rules::PACKED).extent.size
        };
        self.constant(Ty::UINT, size.into(), span)
    }
}
