//! Where control may go: which statements complete, and which paths leave something unwritten.

use lanec_source::{Diagnostic, Span};

use super::Checker;
use crate::tree::{Direction, ExprId, FunctionId, Statement, Storage, VariableId};
use crate::types::{NumericShape, Ty};

bitflags::bitflags! {
    /// The ways in which control may leave some statements, other than by returning.
    #[derive(Clone, Copy)]
    struct Exits: u8 {
        const COMPLETES = 1;
        const BREAKS = 2;
        const CONTINUES = 4;
    }
}

/// Whether an enum is taken to hold one of its enumerators. A warning may assume so; code may not.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Enums {
    Trusted,
    Untrusted,
}

impl Checker<'_> {
    /// The value of a condition that is constant.
    pub(super) fn truth_of(&self, condition: ExprId) -> Option<bool> {
        self.scalar_of(condition).map(|truth| truth.bits != 0)
    }

    /// Whether control may reach the end of some statements. It errs towards yes.
    pub(super) fn may_complete(&self, statements: &[Statement]) -> bool {
        self.exits(statements, Enums::Untrusted).contains(Exits::COMPLETES)
    }

    fn exits(&self, statements: &[Statement], enums: Enums) -> Exits {
        let mut exits = Exits::COMPLETES;
        for statement in statements {
            exits = (exits - Exits::COMPLETES) | self.exits_of(statement, enums);
            if !exits.contains(Exits::COMPLETES) {
                break;
            }
        }
        exits
    }

    fn exits_of(&self, statement: &Statement, enums: Enums) -> Exits {
        let completes_if = |may: bool| if may { Exits::COMPLETES } else { Exits::empty() };
        match statement {
            Statement::Return(..) => Exits::empty(),
            Statement::Break(_) => Exits::BREAKS,
            Statement::Continue(_) => Exits::CONTINUES,
            Statement::If { condition, yes, no, .. } => match self.truth_of(*condition) {
                Some(truth) => self.exits(if truth { yes } else { no }, enums),
                None => self.exits(yes, enums) | self.exits(no, enums),
            },
            Statement::Loop(repeated) => {
                let body = self.exits(&repeated.body, enums);
                let may_fail =
                    repeated.condition.is_some_and(|test| self.truth_of(test) != Some(true));
                let is_tested =
                    repeated.tests_first || body.intersects(Exits::COMPLETES | Exits::CONTINUES);
                completes_if(body.contains(Exits::BREAKS) || may_fail && is_tested)
            }
            Statement::Switch(switch) => {
                let mut all = Exits::empty();
                let mut last = Exits::COMPLETES;
                for arm in 0..switch.arms.len() {
                    last = self.exits(switch.statements(arm), enums);
                    all |= last;
                }
                let always_enters = switch.arms.iter().any(|arm| arm.is_default)
                    || switch.covers_enum && enums == Enums::Trusted;
                let leaves = all.contains(Exits::BREAKS) || last.contains(Exits::COMPLETES);
                (all & Exits::CONTINUES) | completes_if(leaves || !always_enters)
            }
            Statement::Expression(_) | Statement::Declare(_) | Statement::Discard(_) => {
                Exits::COMPLETES
            }
        }
    }

    /// Checks the end of a function's body. Where a value is missing there, the function returns
    /// zero.
    pub(super) fn finish_body(
        &mut self,
        id: FunctionId,
        statements: &mut Vec<Statement>,
        end: Span,
    ) {
        let result = self.program.functions[id].result;
        let needs_value = !matches!(result, Ty::Void | Ty::Error);
        let owes_nothing = !needs_value && self.body.unset_outputs == 0;
        let ends_with_return = matches!(statements.last(), Some(Statement::Return(..)));
        if owes_nothing || ends_with_return || !self.may_complete(statements) {
            return;
        }
        if self.exits(statements, Enums::Trusted).contains(Exits::COMPLETES) {
            self.lint_unset_outputs(end);
            if needs_value {
                let message = match self.body.returns {
                    0 => "this function must return a value",
                    _ => "this function may end without returning a value",
                };
                let error = Diagnostic::error_by_default(
                    "return-type",
                    self.program.functions[id].span,
                    message,
                );
                self.report(error.with_help("end each path with a `return`"));
            }
        }
        if needs_value
            && self.is_complete(result)
            && self.program.types.contents(result).numbers > 0
        {
            let zero = self.constant(Ty::INT, 0, end);
            statements.push(Statement::Return(Some(self.converted(zero, result)), end));
            self.body.returns += 1;
        }
    }

    /// The function's parameters with their bits in `unset_outputs`.
    fn parameter_bits(&self) -> impl Iterator<Item = (VariableId, u64)> {
        let parameters =
            self.body.function.iter().flat_map(|&id| &self.program.functions[id].parameters);
        parameters.copied().zip((0..u64::BITS).map(|position| 1 << position))
    }

    fn bits_where(&self, is_wanted: impl Fn(VariableId) -> bool) -> u64 {
        self.parameter_bits().filter(|&(id, _)| is_wanted(id)).map(|(_, bit)| bit).sum()
    }

    /// As in DXC, only scalars are followed, since anything larger may be written in parts.
    pub(super) fn start_following_outputs(&mut self) {
        self.body.unset_outputs = self.bits_where(|id| {
            let parameter = &self.program.variables[id];
            parameter.storage == Storage::Parameter(Direction::Out)
                && !parameter.decorations.may_be_unused
                && self
                    .program
                    .types
                    .arithmetic(parameter.ty)
                    .is_some_and(|number| number.shape == NumericShape::Scalar)
        });
    }

    #[inline]
    pub(super) fn note_output_set(&mut self, variable: VariableId) {
        if self.body.unset_outputs != 0 {
            self.body.unset_outputs &= !self.bits_where(|id| id == variable);
        }
    }

    /// Checks the body of a loop or switch, after which any write in it counts as done.
    pub(super) fn with_lenient_outputs<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.body.unset_outputs;
        let start = self.program.expressions.next_key();
        let result = inner(self);
        if before != 0 {
            let written =
                self.bits_where(|id| self.program.variables[id].last_write >= Some(start));
            self.body.unset_outputs = before & !written;
        }
        result
    }

    /// Warns of the `out` parameters that are not set where the function returns.
    pub(super) fn lint_unset_outputs(&mut self, exit: Span) {
        let unset = self.body.unset_outputs;
        if unset == 0 {
            return;
        }
        for (id, _) in self.parameter_bits().filter(|(_, bit)| unset & bit != 0).collect::<Vec<_>>()
        {
            let parameter = &self.program.variables[id];
            let message =
                format!("the `out` parameter `{}` may not be set here", self.text(parameter.name));
            let warning = Diagnostic::warning("parameter-usage", exit, message);
            self.report(warning.with_label(parameter.span, "declared here"));
        }
    }
}
