//! Switches and their labels.

use lanec_ir::{Hint, Scalar};
use lanec_source::{Diagnostic, Span};
use rustc_hash::FxHashSet;

use super::Checker;
use super::constant::converted_scalar;
use super::nested_labels::Search;
use super::scope::Entity;
use crate::ast::{self, StmtId};
use crate::tree::{Arm, Statement, Switch, VariableId};
use crate::types::{EnumId, Kind, Ty};

#[derive(Clone)]
pub(super) struct Labels {
    selector: Ty,
    arms: Vec<Arm>,
    /// The values of the labels so far, where `None` stands for `default`.
    seen: FxHashSet<Option<u64>>,
    shared: Vec<VariableId>,
    /// The variables from this one on are declared after the last label.
    next_variable: VariableId,
    search: Option<Search>,
}

impl Checker<'_> {
    pub(super) fn switch(
        &mut self,
        selector: ast::ExprId,
        body: StmtId,
        hint: Hint,
        out: &mut Vec<Statement>,
    ) {
        let span = self.unit[selector].span;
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
        let written_type = self.type_of(selector);
        let selector = self.converted(selector, ty);
        let labels = Box::new(Labels {
            selector: ty,
            search: self.search_in(body, span),
            arms: Vec::new(),
            seen: FxHashSet::default(),
            shared: Vec::new(),
            next_variable: self.program.variables.next_key(),
        });
        let outer =
            (self.body.labels.replace(labels), std::mem::replace(&mut self.body.can_break, true));
        let mut statements = Vec::new();
        self.with_lenient_outputs(|this| this.statement(body, &mut statements));
        self.body.can_break = outer.1;
        let labels =
            std::mem::replace(&mut self.body.labels, outer.0).expect("they were set above");
        let covers_enum = match written_type {
            Ty::Enum(id) if !labels.seen.contains(&None) => self.covers(id, &labels, span),
            _ => false,
        };
        let Labels { arms, mut shared, search, .. } = *labels;
        shared.sort_unstable();
        let mut switch = Switch { selector, arms, shared, covers_enum, body: statements, hint };
        if let Some(search) = search {
            return out.extend(self.searching(switch, &search));
        }
        for arm in 0..switch.arms.len() {
            switch.arms[arm].falls_through = self.may_complete(switch.statements(arm));
        }
        out.push(Statement::Switch(Box::new(switch)));
    }

    pub(super) fn label(
        &mut self,
        value: Option<ast::ExprId>,
        span: Span,
        out: &mut Vec<Statement>,
    ) {
        let Some(selector) = self.body.labels.as_ref().map(|labels| labels.selector) else {
            return self.error(span, "this label belongs in a switch");
        };
        let case = match value.map(|value| self.constant_of_type(value, selector)) {
            Some(None) => return,
            case => case.flatten(),
        };
        let Some(labels) = &mut self.body.labels else { return };
        if !labels.seen.insert(case) {
            return self.error(span, "the switch has this label already");
        }
        let first_new =
            std::mem::replace(&mut labels.next_variable, self.program.variables.next_key());
        let variables = self.locals.in_scope().filter_map(|(_, entity)| match entity {
            Entity::Variable(id) => Some(id),
            _ => None,
        });
        labels.shared.extend(variables.take_while(|&id| id >= first_new));
        let start = out.len();
        if labels.search.is_some() || labels.arms.last().is_none_or(|arm| arm.start != start) {
            labels.arms.push(Arm {
                cases: Vec::new(),
                is_default: false,
                start,
                falls_through: true,
            });
        }
        if let Some(arm) = labels.arms.last_mut() {
            arm.cases.extend(case);
            arm.is_default |= case.is_none();
        }
        if let Some(mut search) = labels.search.take() {
            out.push(self.end_of_search(&mut search));
            self.body.labels.as_mut().expect("they were there above").search = Some(search);
        }
    }

    /// Says whether each enumerator has a label, and warns of those that nothing handles.
    fn covers(&mut self, id: EnumId, labels: &Labels, span: Span) -> bool {
        let kind = self.program.types.enums[id].kind;
        let selector = labels.selector.numeric();
        let is_handled = |bits| {
            let wide = selector
                .and_then(|to| converted_scalar(Scalar::new(kind.ir(), bits), kind, to.kind));
            wide.is_none_or(|wide| labels.seen.contains(&Some(wide.bits)))
        };
        let missing = self.enumerators[id].iter().find(|&&(_, bits)| !is_handled(bits));
        let Some(&(name, _)) = missing else { return true };
        let message =
            format!("this switch has no `default`, and no label for `{}`", self.text(name));
        self.report(Diagnostic::warning("switch", span, message));
        false
    }
}
