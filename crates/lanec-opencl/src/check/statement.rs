//! Statements. One that has an error is reported and left out.

use lanec_source::{Diagnostic, Span, Symbol};
use lanec_syntax::{ExprId, Name, Parse, Stmt, StmtId, StmtKind};
use rustc_hash::FxHashSet;

use super::operators::promoted;
use crate::parse::Parser;
use crate::program::{Kind, Loop, NodeId, Statement};
use crate::types::{Ty, VOID, scalar};

/// The state with which a function's jumps are checked.
#[derive(Default)]
pub(crate) struct Jumps {
    pub(crate) needs_flat_graph: bool,
    labels: FxHashSet<Symbol>,
    gotos: Vec<Name>,
    loops: u32,
    /// The type and the cases so far of each open `switch`.
    switches: Vec<(Ty, FxHashSet<Option<u64>>)>,
}

const NOTHING: Statement = Statement::Sequence(Vec::new());

impl Parser<'_> {
    fn jumps(&mut self) -> &mut Jumps {
        &mut self.open_functions.last_mut().expect("statements are in a function").jumps
    }

    pub(crate) fn body(&mut self, body: StmtId) -> Statement {
        let body = self.statement(body);
        let Jumps { labels, gotos, .. } = self.jumps();
        for missing in
            gotos.iter().filter(|name| !labels.contains(&name.symbol)).copied().collect::<Vec<_>>()
        {
            self.error(missing.span, format!("there is no label `{}`", self.text(missing.symbol)));
        }
        body
    }

    /// `({ ... })`, whose value is that of its last statement. No jump but `return` may leave it.
    pub(crate) fn statement_expression(&mut self, body: StmtId, span: Span) -> Parse<NodeId> {
        if self.open_functions.is_empty() {
            return Err(self.error(span, "statements can stand only in a function"));
        }
        let outer = std::mem::take(self.jumps());
        let mut statements = self.items(body);
        if std::mem::replace(self.jumps(), outer).needs_flat_graph {
            return Err(self.cursor.report(Diagnostic::unsupported(
                span,
                "a `goto` or a fall-through inside an expression",
            )));
        }
        let value = if let Some(&Statement::Evaluate(value)) = statements.last() {
            Some(value)
        } else {
            None
        };
        statements.truncate(statements.len() - usize::from(value.is_some()));
        let body = self.program.inner_bodies.push(statements);
        let ty = value.map_or(VOID, |value| self.program[value].ty);
        Ok(self.node(Kind::Statements(body, value), ty, span))
    }

    fn items(&mut self, id: StmtId) -> Vec<Statement> {
        match self.statement(id) {
            Statement::Sequence(items) => items,
            only => vec![only],
        }
    }

    fn statement(&mut self, id: StmtId) -> Statement {
        let outer = self.may_contract;
        self.may_contract = self.tree[id].attributes.may_contract.unwrap_or(outer);
        let statement = self.checked_statement(id).unwrap_or(NOTHING);
        self.may_contract = outer;
        statement
    }

    fn checked_statement(&mut self, id: StmtId) -> Parse<Statement> {
        let Stmt { kind, span, .. } = self.tree[id];
        if matches!(kind, StmtKind::Block(_) | StmtKind::For { .. }) {
            self.open_functions.last_mut().expect("statements are in a function").blocks.push(span);
        }
        Ok(match kind {
            StmtKind::Empty => NOTHING,
            StmtKind::Expr(expression) => Statement::Evaluate(self.value(expression)?),
            StmtKind::Declaration(variables) => match self.declared[variables] {
                [only] => Statement::Declare(only),
                ref all => {
                    Statement::Sequence(all.iter().copied().map(Statement::Declare).collect())
                }
            },
            StmtKind::Block(items) => Statement::Sequence(
                (0..items.len()).map(|index| self.statement(self.tree[items][index])).collect(),
            ),
            StmtKind::If { condition, then, otherwise } => {
                let condition = self.condition(condition);
                let arms = [
                    self.statement(then),
                    otherwise.map_or(NOTHING, |otherwise| self.statement(otherwise)),
                ];
                Statement::If(condition?, Box::new(arms))
            }
            StmtKind::While { condition, body } => {
                self.any_loop(id, Some(condition), None, body, true)?
            }
            StmtKind::DoWhile { body, condition } => {
                self.any_loop(id, Some(condition), None, body, false)?
            }
            StmtKind::For { init, condition, step, body } => {
                let init = init.map_or(NOTHING, |init| self.statement(init));
                Statement::Sequence(vec![init, self.any_loop(id, condition, step, body, true)?])
            }
            StmtKind::Switch { selector, body } => self.switch(selector, body)?,
            StmtKind::Case(value) => self.case(Some(value), span)?,
            StmtKind::Default => self.case(None, span)?,
            StmtKind::Label(name) if self.jumps().labels.insert(name.symbol) => {
                Statement::Label(name.symbol)
            }
            StmtKind::Label(name) => {
                return Err(self.error(name.span, "this label is defined twice"));
            }
            StmtKind::Goto(name) => {
                self.jumps().gotos.push(name);
                self.jumps().needs_flat_graph = true;
                Statement::Goto(name)
            }
            StmtKind::Break if self.jumps().loops > 0 || !self.jumps().switches.is_empty() => {
                Statement::Break(span)
            }
            StmtKind::Break => {
                return Err(self.error(span, "this `break` is in no loop or `switch`"));
            }
            StmtKind::Continue if self.jumps().loops > 0 => Statement::Continue(span),
            StmtKind::Continue => return Err(self.error(span, "this `continue` is in no loop")),
            StmtKind::Return(value) => self.return_statement(value, span)?,
            StmtKind::Extension(index) => self.assemblies[index as usize]
                .take()
                .map_or(NOTHING, |each| Statement::Assembly(each.into())),
        })
    }

    fn condition(&mut self, expression: ExprId) -> Parse<NodeId> {
        self.value(expression).and_then(|value| self.truth(value))
    }

    fn any_loop(
        &mut self,
        id: StmtId,
        condition: Option<ExprId>,
        step: Option<ExprId>,
        body: StmtId,
        tests_first: bool,
    ) -> Parse<Statement> {
        let condition = condition.map(|each| self.condition(each));
        let step = step.map(|each| self.value(each));
        self.jumps().loops += 1;
        let body = self.statement(body);
        let attributes = self.tree[id].attributes;
        self.jumps().loops -= 1;
        let condition = condition.transpose()?;
        let step = step.transpose()?;
        let places = attributes.first_place..self.place_of(id) + 1;
        Ok(Statement::Loop(Box::new(Loop {
            condition,
            tests_first,
            step,
            body,
            hint: attributes.hint,
            places,
        })))
    }

    fn switch(&mut self, selector: ExprId, body: StmtId) -> Parse<Statement> {
        let selector = self.value(selector)?;
        let number = self
            .program
            .types
            .as_scalar(self.program[selector].ty)
            .filter(|number| !number.is_float());
        let ty = scalar(promoted(number.ok_or_else(|| {
            self.error(self.program[selector].span, "a `switch` chooses by an integer")
        })?));
        self.jumps().switches.push((ty, FxHashSet::default()));
        let items = self.items(body);
        let case_count = self.jumps().switches.pop().map_or(0, |open| open.1.len());

        let is_case = |item: &Statement| matches!(item, Statement::Case(_));
        let falls_through = items
            .windows(2)
            .any(|pair| is_case(&pair[1]) && !is_case(&pair[0]) && !always_jumps(&pair[0]));
        let last_case = items.iter().rposition(is_case).unwrap_or(0);
        let declares = |&each: &StmtId| matches!(self.tree[each].kind, StmtKind::Declaration(_));
        let shares_variables = matches!(self.tree[body].kind, StmtKind::Block(list) if self.tree[list].iter().take(last_case).any(declares));
        let has_inner_cases = items.iter().filter(|item| is_case(item)).count() != case_count;
        self.jumps().needs_flat_graph |= falls_through || shares_variables || has_inner_cases;
        Ok(Statement::Switch(self.converted(selector, ty), items))
    }

    fn case(&mut self, value: Option<ExprId>, span: Span) -> Parse<Statement> {
        let value = value.map(|value| self.checked_integer(value)).transpose()?;
        let Some(&(ty, _)) = self.jumps().switches.last() else {
            return Err(self.error(span, "this label is in no `switch`"));
        };
        let bits =
            value.map(|value| value as u64 & u64::MAX >> (64 - 8 * self.program.types.size(ty)));
        if self.jumps().switches.last_mut().is_some_and(|open| !open.1.insert(bits)) {
            return Err(self.error(span, "the `switch` has this label already"));
        }
        Ok(Statement::Case(bits))
    }

    fn return_statement(&mut self, value: Option<ExprId>, span: Span) -> Parse<Statement> {
        let value = value.map(|value| self.value(value)).transpose()?;
        let given = value.map_or(VOID, |value| self.program[value].ty);
        let wanted = *self
            .open_functions
            .last_mut()
            .expect("statements are in a function")
            .result
            .get_or_insert(given);
        match value {
            Some(value) if wanted == VOID && given == VOID => Ok(Statement::Sequence(vec![
                Statement::Evaluate(value),
                Statement::Return(None, span),
            ])),
            Some(_) if wanted == VOID => Err(self.error(span, "this function returns no value")),
            Some(value) => Ok(Statement::Return(Some(self.convert(value, wanted)?), span)),
            None if wanted == VOID => Ok(Statement::Return(None, span)),
            None => {
                Err(self
                    .error(span, format!("this function must return a `{}`", self.spell(wanted))))
            }
        }
    }
}

/// Whether control plainly never reaches the end of a statement.
fn always_jumps(statement: &Statement) -> bool {
    match statement {
        Statement::Break(_)
        | Statement::Continue(_)
        | Statement::Return(..)
        | Statement::Goto(_) => true,
        Statement::Sequence(items) => items.iter().any(always_jumps),
        Statement::If(_, arms) => arms.iter().all(always_jumps),
        _ => false,
    }
}
