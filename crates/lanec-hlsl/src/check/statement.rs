//! Statements. Blocks leave no trace in the typed tree, since each variable has a handle of its
//! own.

use lanec_ir::{Hint, Major};
use lanec_source::{Diagnostic, Span};

use super::Checker;
use super::switch::Labels;
use crate::Version;
use crate::ast::{self, HlslExpr, HlslStmt, List, StmtId, StmtKind};
use crate::tree::{Effect, ExprId, ExprKind, FunctionId, Loop, Statement, VariableId};
use crate::types::Ty;

/// The state of the function being checked.
#[derive(Clone, Default)]
pub(super) struct Body {
    pub(super) function: Option<FunctionId>,
    /// False outside functions, and among the members of a local struct.
    pub(super) declares_locals: bool,
    /// Whether this is no body, but the default of a parameter.
    pub(super) is_default_argument: bool,
    pub(super) effects: Vec<Effect>,
    /// See [`crate::tree::Function::blocks`].
    pub(super) blocks: Vec<Span>,
    pub(super) returns: u32,
    /// Each cast to a matrix so far, with the order of the type that it names.
    pub(super) matrix_casts: Vec<(ExprId, Major)>,
    /// Grows with each use of a name that depends on a template's parameters.
    pub(super) dependent_uses: u32,
    /// Before HLSL 2021 a `for` loop's variables outlive it, and the next loop may declare them
    /// again. Sorted.
    pub(super) loop_variables: Vec<VariableId>,
    /// The `out` parameters that the path being checked has not written, as bits by position.
    pub(super) unset_outputs: u64,
    pub(super) can_break: bool,
    can_continue: bool,
    /// The labels of the innermost switch.
    pub(super) labels: Option<Box<Labels>>,
}

impl Checker<'_> {
    pub(super) fn statements(&mut self, list: List<StmtId>, out: &mut Vec<Statement>) {
        out.reserve(list.len());
        self.unit[list].iter().for_each(|&statement| self.statement(statement, out));
    }

    /// The body of an `if` or a loop.
    fn substatement(&mut self, statement: StmtId) -> Vec<Statement> {
        let mut out = Vec::new();
        self.nested(self.unit[statement].span, |this| {
            this.in_block(|this| this.statement(statement, &mut out))
        });
        out
    }

    pub(super) fn statement(&mut self, id: StmtId, out: &mut Vec<Statement>) {
        let ast::Stmt { kind, attributes, span } = self.unit[id];
        let hint = if attributes.is_empty() { Hint::None } else { self.hint(attributes, &kind) };
        let is_scope = match kind {
            StmtKind::For { .. } => self.options.version >= Version::V2021,
            _ => matches!(kind, StmtKind::Block(_) | StmtKind::Switch { .. }),
        };
        self.body.blocks.extend(self.options.debugging.filter(|_| is_scope).map(|_| span));
        match kind {
            StmtKind::Empty => {}
            StmtKind::Expr(expression) => {
                self.lint_unused(expression);
                out.push(Statement::Expression(self.concrete_expression(expression)))
            }
            StmtKind::Declaration(list) => self.declarations(list, out),
            StmtKind::Block(list) => self.in_block(|this| this.statements(list, out)),
            StmtKind::If { condition, then, otherwise } => self.in_block(|this| {
                if otherwise.is_none() {
                    this.lint_empty_body(condition, then);
                }
                let condition = this.condition(condition, out);
                let before = this.body.unset_outputs;
                let truth = this.truth_of(condition);
                this.body.unset_outputs = if truth == Some(false) { 0 } else { before };
                let yes = this.substatement(then);
                let after_yes = this.body.unset_outputs;
                this.body.unset_outputs = if truth == Some(true) { 0 } else { before };
                let no = otherwise.map_or_else(Vec::new, |otherwise| this.substatement(otherwise));
                this.body.unset_outputs |= after_yes;
                out.push(Statement::If { condition, yes, no, hint });
            }),
            StmtKind::While { condition, body } => {
                self.loop_statement(Some(condition), None, body, true, (hint, span), out)
            }
            StmtKind::DoWhile { body, condition } => {
                self.loop_statement(Some(condition), None, body, false, (hint, span), out)
            }
            StmtKind::For { init, condition, step, body } => {
                let mut whole = |this: &mut Self| {
                    let start = out.len();
                    init.into_iter().for_each(|init| this.statement(init, out));
                    if this.options.version < Version::V2021 {
                        let declared = out[start..].iter().filter_map(|each| {
                            if let Statement::Declare(id) = *each { Some(id) } else { None }
                        });
                        this.body.loop_variables.extend(declared);
                    }
                    this.loop_statement(condition, step, body, true, (hint, span), out);
                };
                if self.options.version < Version::V2021 {
                    whole(self)
                } else {
                    self.in_block(whole)
                }
            }
            StmtKind::Switch { selector, body } => {
                self.in_block(|this| this.switch(selector, body, hint, out))
            }
            StmtKind::Case(value) => self.label(Some(value), span, out),
            StmtKind::Default => self.label(None, span, out),
            StmtKind::Break if self.body.can_break => self.jump(Statement::Break(span), out),
            StmtKind::Break => self.error(span, "`break` belongs in a loop or switch"),
            StmtKind::Continue if self.body.can_continue => {
                self.jump(Statement::Continue(span), out)
            }
            StmtKind::Continue => self.error(span, "`continue` belongs in a loop"),
            StmtKind::Return(value) => self.return_statement(value, span, out),
            StmtKind::Label(_) | StmtKind::Goto(_) => {
                self.error(span, "HLSL has no `goto` or labels")
            }
            StmtKind::Extension(HlslStmt::Discard) => out.push(Statement::Discard(span)),
        }
    }

    fn jump(&mut self, jump: Statement, out: &mut Vec<Statement>) {
        self.body.unset_outputs = 0;
        out.push(jump);
    }

    /// The expression at the head of a statement, which may declare a variable.
    pub(super) fn head(&mut self, written: ast::ExprId, out: &mut Vec<Statement>) -> ExprId {
        let ast::Expr { kind, span } = self.unit[written];
        let ast::ExprKind::Extension(HlslExpr::Declare(id)) = kind else {
            return self.concrete_expression(written);
        };
        let ast::DeclKind::Variable(variable) = self.unit[id].kind else {
            return self.poison(span);
        };
        match self.variable(&self.unit[id], &variable, out) {
            Some(declared) => self.variable_use(declared, span),
            None => self.poison(span),
        }
    }

    fn condition(&mut self, written: ast::ExprId, out: &mut Vec<Statement>) -> ExprId {
        self.lint_condition(written);
        let value = self.head(written, out);
        if self
            .program
            .types
            .arithmetic(self.type_of(value))
            .is_some_and(|number| number.shape.count() > 1)
        {
            let error = Diagnostic::error(
                self.span_of(value),
                format!("a condition is a scalar, and this is {}", self.quote(self.type_of(value))),
            );
            self.report(error.with_help("use `any` or `all`"));
            return self.poison(self.span_of(value));
        }
        self.implicit(value, Ty::BOOL)
    }

    fn loop_statement(
        &mut self,
        condition: Option<ast::ExprId>,
        step: Option<ast::ExprId>,
        body: StmtId,
        tests_first: bool,
        (hint, span): (Hint, Span),
        out: &mut Vec<Statement>,
    ) {
        self.in_block(|this| {
            let first_effect = this.body.effects.len();
            let mut declarations = Vec::new();
            let mut condition =
                condition.map(|condition| this.condition(condition, &mut declarations));
            // A variable in the condition is declared before the loop, and is set anew for each test.
            if let ([Statement::Declare(id)], Some(test)) = (&declarations[..], condition)
                && let Some(assignment) = this.initializer_as_assignment(*id)
            {
                condition = Some(this.add(ExprKind::Comma(assignment, test), Ty::BOOL, span));
            }
            out.append(&mut declarations);
            let first_variable = this.program.variables.next_key();
            let step = step.map(|step| this.concrete_expression(step));
            let outer = (
                std::mem::replace(&mut this.body.can_break, true),
                std::mem::replace(&mut this.body.can_continue, true),
            );
            let body = this.with_lenient_outputs(|this| this.substatement(body));
            (this.body.can_break, this.body.can_continue) = outer;
            let effects = first_effect..this.body.effects.len();
            out.push(Statement::Loop(Box::new(Loop {
                condition,
                tests_first,
                step,
                body,
                hint,
                effects,
                first_variable,
                span,
            })));
        });
    }

    fn return_statement(
        &mut self,
        value: Option<ast::ExprId>,
        span: Span,
        out: &mut Vec<Statement>,
    ) {
        let result = self
            .body
            .function
            .map_or(Ty::Error, |function| self.program.functions[function].result);
        let value = match (value, result) {
            (None, Ty::Void | Ty::Error) => None,
            (None, _) => {
                Some(self.invalid(span, format!("this function returns {}", self.quote(result))))
            }
            (Some(value), Ty::Void) => {
                let value = self.expression(value);
                if !matches!(self.type_of(value), Ty::Void | Ty::Error) {
                    self.error(span, "this function returns no value");
                }
                out.push(Statement::Expression(value));
                None
            }
            (Some(value), _) => Some(self.initializer(value, result)),
        };
        self.body.returns += 1;
        self.lint_unset_outputs(span);
        self.jump(Statement::Return(value, span), out);
    }
}
