//! Switches with a label inside an `if` or a loop. Structured code cannot jump there, so the switch
//! only notes the number of the label that it seeks. Its body then runs with each statement guarded,
//! and the label clears the note.

use lanec_ir::{Hint, Op};
use lanec_source::Span;

use super::Checker;
use crate::ast::{Name, StmtId, StmtKind};
use crate::tree::{
    Arm, Decorations, Effect, ExprId, ExprKind, Operator, Statement, Storage, Switch, VariableId,
};
use crate::types::Ty;

#[derive(Clone)]
pub(super) struct Search {
    /// Holds the number of the label, counted from 1, or 0 once that has been reached.
    sought: VariableId,
    /// The test at each label so far, by which the label is known among the statements. Sorted.
    tests: Vec<ExprId>,
    span: Span,
}

impl Checker<'_> {
    /// Starts the search for a label, if the switch with this body needs one.
    pub(super) fn search_in(&mut self, body: StmtId, span: Span) -> Option<Search> {
        if !self.holds_nested_label(body, false) {
            return None;
        }
        let name = Name { symbol: self.context.names.get("switch")?, span };
        let sought =
            self.new_variable(name, Ty::UINT.into(), Storage::Local, Decorations::default());
        Some(Search { sought, tests: Vec::new(), span })
    }

    fn holds_nested_label(&self, statement: StmtId, is_nested: bool) -> bool {
        let within = |inner| self.holds_nested_label(inner, true);
        match self.unit[statement].kind {
            StmtKind::Case(_) | StmtKind::Default => is_nested,
            StmtKind::Block(list) => {
                self.unit[list].iter().any(|&inner| self.holds_nested_label(inner, is_nested))
            }
            StmtKind::If { then, otherwise, .. } => within(then) || otherwise.is_some_and(within),
            StmtKind::While { body, .. }
            | StmtKind::DoWhile { body, .. }
            | StmtKind::For { body, .. } => within(body),
            _ => false,
        }
    }

    /// The statement that stands for the next label.
    pub(super) fn end_of_search(&mut self, search: &mut Search) -> Statement {
        let condition = self.seeks_at_most(search, search.tests.len() + 1);
        search.tests.push(condition);
        only_if(condition, vec![self.seek(search, 0)])
    }

    /// Replaces a switch that has an arm for each label by statements that have the same effect.
    pub(super) fn searching(&mut self, switch: Switch, search: &Search) -> Vec<Statement> {
        let Switch { selector, mut arms, covers_enum, body, hint, .. } = switch;
        let has_default = arms.iter().any(|arm| arm.is_default);
        let mut choices = Vec::new();
        for (arm, number) in arms.iter_mut().zip(1..) {
            (arm.start, arm.falls_through) = (choices.len(), false);
            choices.extend([self.seek(search, number), Statement::Break(search.span)]);
        }
        let shared = Vec::new();
        let choice = Switch { selector, arms, shared, covers_enum, body: choices, hint };
        // `break` needs a switch to leave.
        let mut rest = Statement::Switch(Box::new(Switch {
            selector: self.constant(Ty::UINT, 0, search.span),
            arms: vec![Arm { cases: Vec::new(), is_default: true, start: 0, falls_through: true }],
            shared: Vec::new(),
            covers_enum: false,
            body: self.guarded(body, search, 0),
            hint: Hint::None,
        }));
        if !has_default {
            rest = only_if(self.seeks_at_most(search, search.tests.len()), vec![rest]);
        }
        let nothing = self.seek(search, search.tests.len() + 1);
        vec![Statement::Declare(search.sought), nothing, Statement::Switch(Box::new(choice)), rest]
    }

    /// Guards what precedes the last label of some statements, which follow `passed` labels.
    fn guarded(
        &mut self,
        statements: Vec<Statement>,
        search: &Search,
        mut passed: usize,
    ) -> Vec<Statement> {
        let last = search.last_label(&statements).unwrap_or(passed);
        let mut out = Vec::new();
        for mut statement in statements {
            if passed == last {
                out.push(statement);
                continue;
            }
            if let Some(reached) = search.last_label(std::slice::from_ref(&statement)) {
                self.open_to_search(&mut statement, search, passed);
                passed = reached;
            }
            // A jump may pass over a variable's initialiser and still use the variable.
            if let Statement::Declare(id) = statement {
                out.push(statement);
                let Some(assignment) = self.initializer_as_assignment(id) else { continue };
                statement = Statement::Expression(assignment);
            }
            out.push(match passed == last {
                true => statement,
                false => only_if(self.seeks_at_most(search, passed), vec![statement]),
            });
        }
        out
    }

    /// While a label is sought, the conditions on the way to it are not evaluated.
    fn open_to_search(&mut self, statement: &mut Statement, search: &Search, passed: usize) {
        let unless_seeking = |this: &mut Self, condition: &mut ExprId, label| {
            let kind = ExprKind::Conditional(
                this.seeks_at_most(search, 0),
                *condition,
                this.seeks_at_most(search, label),
            );
            *condition = this.add(kind, Ty::BOOL, this.span_of(*condition));
        };
        match statement {
            Statement::If { condition, yes, no, .. } if search.label(*condition).is_none() => {
                let last_of_yes = search.last_label(yes).unwrap_or(passed);
                unless_seeking(self, condition, last_of_yes);
                *yes = self.guarded(std::mem::take(yes), search, passed);
                *no = self.guarded(std::mem::take(no), search, last_of_yes);
            }
            Statement::Loop(repeated) => {
                if let (Some(condition), true) = (&mut repeated.condition, repeated.tests_first) {
                    unless_seeking(self, condition, search.tests.len());
                }
                repeated.body = self.guarded(std::mem::take(&mut repeated.body), search, passed);
            }
            _ => {}
        }
    }

    fn seeks_at_most(&mut self, search: &Search, label: usize) -> ExprId {
        let sought = self.variable_use(search.sought, search.span);
        let bound = self.constant(Ty::UINT, label as u64, search.span);
        let operator = Operator { op: Op::UnsignedLessEqual, is_reversed: false };
        self.add(ExprKind::Binary(operator, sought, bound), Ty::BOOL, search.span)
    }

    fn seek(&mut self, search: &Search, label: usize) -> Statement {
        let number = self.constant(Ty::UINT, label as u64, search.span);
        Statement::Expression(self.assigned(search.sought, number, search.span))
    }

    /// Takes a local's initialiser away, and gives an expression that assigns it.
    pub(super) fn initializer_as_assignment(&mut self, id: VariableId) -> Option<ExprId> {
        let variable = &mut self.program.variables[id];
        let (is_known, span) = (variable.is_known, variable.span);
        let value = variable.initializer.take_if(|_| !is_known)?;
        Some(self.assigned(id, value, span))
    }

    fn assigned(&mut self, id: VariableId, value: ExprId, span: Span) -> ExprId {
        let target = self.variable_use(id, span);
        self.program.variables[id].last_write = Some(target);
        self.body.effects.push(Effect::Writes(id));
        self.add(ExprKind::Assign(target, value), self.type_of(value), span)
    }
}

impl Search {
    fn label(&self, condition: ExprId) -> Option<usize> {
        self.tests.binary_search(&condition).ok().map(|index| index + 1)
    }

    fn last_label(&self, statements: &[Statement]) -> Option<usize> {
        statements.iter().rev().find_map(|statement| match statement {
            Statement::If { condition, yes, no, .. } => (self.label(*condition))
                .or_else(|| self.last_label(no))
                .or_else(|| self.last_label(yes)),
            Statement::Loop(repeated) => self.last_label(&repeated.body),
            _ => None,
        })
    }
}

fn only_if(condition: ExprId, yes: Vec<Statement>) -> Statement {
    Statement::If { condition, yes, no: Vec::new(), hint: Hint::None }
}
