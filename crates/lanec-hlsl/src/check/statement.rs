//! Statements. Blocks leave no trace in the typed tree, since each variable has a handle of its own.

use lanec_ir::Hint;
use lanec_source::{Diagnostic, Span};
use rustc_hash::FxHashSet;

use super::Checker;
use crate::Version;
use crate::ast::{self, HlslExpr, HlslStmt, List, StmtId, StmtKind};
use crate::tree::{Arm, Effect, ExprId, FunctionId, Loop, Statement, Switch, VariableId};
use crate::types::{Kind, Ty};

/// The state of the function being checked.
#[derive(Default)]
pub(super) struct Body {
    pub(super) function: Option<FunctionId>,
    /// False outside functions, and among the members of a local struct.
    pub(super) declares_locals: bool,
    /// Whether this is no body, but the default of a parameter.
    pub(super) is_default_argument: bool,
    pub(super) effects: Vec<Effect>,
    pub(super) returns: u32,
    /// Before HLSL 2021 a `for` loop's variables outlive it, and the next loop may declare them again. Sorted.
    pub(super) loop_variables: Vec<VariableId>,
    can_break: bool,
    can_continue: bool,
    /// Those of the switch whose own statements are being checked.
    labels: Option<Box<Labels>>,
}

struct Labels {
    selector: Ty,
    arms: Vec<Arm>,
    /// `None` stands for `default`.
    seen: FxHashSet<Option<u64>>,
}

impl Checker<'_> {
    pub(super) fn statements(&mut self, list: List<StmtId>, out: &mut Vec<Statement>) {
        out.reserve(list.len());
        self.unit[list].iter().for_each(|&statement| self.statement(statement, out));
    }

    /// The body of an `if` or a loop.
    fn substatement(&mut self, statement: StmtId, mut out: Vec<Statement>) -> Vec<Statement> {
        let labels = self.body.labels.take();
        self.nested(self.unit[statement].span, |this| {
            this.in_block(|this| this.statement(statement, &mut out))
        });
        self.body.labels = labels;
        out
    }

    fn statement(&mut self, id: StmtId, out: &mut Vec<Statement>) {
        let ast::Stmt { kind, attributes, span } = self.unit[id];
        let hint = if attributes.is_empty() { Hint::None } else { self.hint(attributes) };
        match kind {
            StmtKind::Empty => {}
            StmtKind::Expr(expression) => {
                out.push(Statement::Expression(self.concrete_expression(expression)))
            }
            StmtKind::Declaration(list) => self.declarations(list, out),
            StmtKind::Block(list) => self.in_block(|this| this.statements(list, out)),
            StmtKind::If { condition, then, otherwise } => self.in_block(|this| {
                let (condition, yes) =
                    (this.condition(condition, out), this.substatement(then, Vec::new()));
                let no = otherwise
                    .map_or_else(Vec::new, |otherwise| this.substatement(otherwise, Vec::new()));
                out.push(Statement::If { condition, yes, no, hint });
            }),
            StmtKind::While { condition, body } => {
                out.push(self.loop_statement(Some(condition), None, body, true, hint, span))
            }
            StmtKind::DoWhile { body, condition } => {
                out.push(self.loop_statement(Some(condition), None, body, false, hint, span))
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
                    out.push(this.loop_statement(condition, step, body, true, hint, span));
                };
                if self.options.version < Version::V2021 {
                    whole(self)
                } else {
                    self.in_block(whole)
                }
            }
            StmtKind::Switch { selector, body } => self.in_block(|this| {
                let switch = this.switch(selector, body, hint, out);
                out.push(Statement::Switch(Box::new(switch)));
            }),
            StmtKind::Case(value) => self.label(Some(value), span, out.len()),
            StmtKind::Default => self.label(None, span, out.len()),
            StmtKind::Break if self.body.can_break => out.push(Statement::Break),
            StmtKind::Break => self.error(span, "`break` belongs in a loop or switch"),
            StmtKind::Continue if self.body.can_continue => out.push(Statement::Continue),
            StmtKind::Continue => self.error(span, "`continue` belongs in a loop"),
            StmtKind::Return(value) => self.return_statement(value, span, out),
            StmtKind::Label(_) | StmtKind::Goto(_) => {
                self.error(span, "HLSL has no `goto` or labels")
            }
            StmtKind::Extension(HlslStmt::Discard) => out.push(Statement::Discard(span)),
        }
    }

    /// The expression at the head of a statement, which may declare a variable.
    fn head(&mut self, written: ast::ExprId, out: &mut Vec<Statement>) -> ExprId {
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
        hint: Hint,
        span: Span,
    ) -> Statement {
        let (first_effect, first_variable) =
            (self.body.effects.len(), self.program.variables.next_key());
        self.in_block(|this| {
            let mut statements = Vec::new();
            let mut condition =
                condition.map(|condition| this.condition(condition, &mut statements));
            // A variable declared in the condition is made anew at the top of the body.
            if !statements.is_empty() {
                if step.is_some() {
                    this.report(Diagnostic::unsupported(
                        span,
                        "a declaration in the condition of a `for` loop with a step",
                    ));
                }
                let leave = |condition| Statement::If {
                    condition,
                    yes: Vec::new(),
                    no: vec![Statement::Break],
                    hint: Hint::None,
                };
                statements.extend(condition.take().map(leave));
            }
            let step = step.map(|step| this.concrete_expression(step));
            let outer = (
                std::mem::replace(&mut this.body.can_break, true),
                std::mem::replace(&mut this.body.can_continue, true),
            );
            let body = this.substatement(body, statements);
            (this.body.can_break, this.body.can_continue) = outer;
            let effects = first_effect..this.body.effects.len();
            Statement::Loop(Box::new(Loop {
                condition,
                tests_first,
                step,
                body,
                hint,
                effects,
                first_variable,
                span,
            }))
        })
    }

    fn switch(
        &mut self,
        selector: ast::ExprId,
        body: StmtId,
        hint: Hint,
        out: &mut Vec<Statement>,
    ) -> Switch {
        let selector = self.head(selector, out);
        let ty =
            match (self.type_of(selector), self.program.types.arithmetic(self.type_of(selector))) {
                (Ty::Error, _) => Ty::Error,
                (_, Some(number)) if number.shape.count() == 1 => {
                    Ty::scalar(if number.kind.is_integer() {
                        number.kind.max(Kind::Int)
                    } else {
                        Kind::Int
                    })
                }
                (other, _) => {
                    self.bad_type(
                        self.span_of(selector),
                        format!(
                            "a switch chooses by an integer, and this is {}",
                            self.quote(other)
                        ),
                    )
                    .ty
                }
            };
        let selector = self.converted(selector, ty);
        let labels =
            Box::new(Labels { selector: ty, arms: Vec::new(), seen: FxHashSet::default() });
        let outer =
            (self.body.labels.replace(labels), std::mem::replace(&mut self.body.can_break, true));
        let mut statements = Vec::new();
        self.statement(body, &mut statements);
        self.body.can_break = outer.1;
        let arms = std::mem::replace(&mut self.body.labels, outer.0)
            .map_or_else(Vec::new, |labels| labels.arms);
        Switch { selector, arms, body: statements, hint }
    }

    fn label(&mut self, value: Option<ast::ExprId>, span: Span, start: usize) {
        let Some(selector) = self.body.labels.as_ref().map(|labels| labels.selector) else {
            return match self.body.can_break {
                true => {
                    self.report(Diagnostic::unsupported(span, "a label inside an `if` or a loop"))
                }
                false => self.error(span, "this label belongs in a switch"),
            };
        };
        let case = match value.map(|value| self.constant_of_type(value, selector)) {
            Some(None) => return,
            case => case.flatten(),
        };
        let Some(labels) = &mut self.body.labels else { return };
        if !labels.seen.insert(case) {
            return self.error(span, "the switch has this label already");
        }
        if labels.arms.last().is_none_or(|arm| arm.start != start) {
            labels.arms.push(Arm { cases: Vec::new(), is_default: false, start });
        }
        if let Some(arm) = labels.arms.last_mut() {
            arm.cases.extend(case);
            arm.is_default |= case.is_none();
        }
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
        out.push(Statement::Return(value));
    }

    /// Whether control may reach the end of some statements. It errs towards no.
    pub(super) fn can_complete(&self, statements: &[Statement]) -> bool {
        statements.iter().all(|statement| match statement {
            Statement::Return(_) | Statement::Discard(_) => false,
            Statement::If { yes, no, .. } => self.can_complete(yes) || self.can_complete(no),
            Statement::Loop(repeated) => {
                repeated.tests_first
                    && repeated
                        .condition
                        .is_some_and(|condition| self.scalar_of(condition).is_none())
            }
            Statement::Switch(switch) => !switch.arms.iter().any(|arm| arm.is_default),
            _ => true,
        })
    }
}
