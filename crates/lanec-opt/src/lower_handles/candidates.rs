//! Finds the resources that each chosen handle may name, and whether lanes may choose differently.

use cranelift_entity::SecondaryMap;
use lanec_ir::{Flags, Function, Op, Scope, Types, Value, Values};
use lanec_source::Diagnostic;

use crate::analysis::divergence::Divergence;
use crate::analysis::outline::{Outline, Point};
use crate::analysis::pointers::is_into_resource;

pub(super) struct Candidates {
    /// For each handle that is or feeds a choice, one instruction for each resource or other handle
    /// that it may name.
    pub(super) of: SecondaryMap<Value, Values>,
    /// The number that stands for a candidate at run time.
    pub(super) tags: SecondaryMap<Value, u32>,
    /// Whether any index that flows into the handle is `NON_UNIFORM`.
    pub(super) is_non_uniform: SecondaryMap<Value, bool>,
    /// Whether any choice in the function may differ between lanes.
    pub(super) may_diverge: bool,
}

impl Candidates {
    /// `None` if no handle is chosen.
    pub(super) fn new(
        types: &Types,
        function: &Function,
    ) -> Result<Option<Candidates>, Box<Diagnostic>> {
        let outline = Outline::new(function);
        let is_choice = |value: Value| matches!(function[value].op, Op::Parameter | Op::Select);
        let is_handle = |value: Value| types.is_handle(function[value].ty);
        let alternatives = |choice: Value| -> Values {
            let selected = function.operands(choice).iter().skip(1).copied();
            outline.incoming(function, choice).chain(selected).collect()
        };
        let choices: Vec<Value> = outline
            .order
            .iter()
            .copied()
            .filter(|&each| is_choice(each) && is_handle(each))
            .collect();
        let (of, tags, is_non_uniform) = Default::default();
        let mut found = Candidates { of, tags, is_non_uniform, may_diverge: false };

        let mut distinct = Vec::new();
        for origin in choices.iter().flat_map(|&choice| alternatives(choice)) {
            let operation = &function[origin];
            let is_same = |&other: &Value| {
                other == origin
                    || !is_fixed(function, origin) && function[other].form() == operation.form()
            };
            if matches!(operation.op, Op::Resource | Op::HeapResource) || is_fixed(function, origin)
            {
                let tag = distinct.iter().position(is_same).unwrap_or_else(|| {
                    distinct.push(origin);
                    distinct.len() - 1
                });
                (found.of[origin], found.tags[origin]) =
                    (Values::from_slice(&[distinct[tag]]), tag as u32);
                found.is_non_uniform[origin] = operation.flags.contains(Flags::NON_UNIFORM);
            } else if operation.op != Op::Undefined
                && (!is_choice(origin) || outline.position(origin) == 0)
            {
                return Err(Diagnostic::unsupported(
                    function.span_of(origin),
                    "choosing a resource of unknown origin",
                )
                .into());
            }
        }
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for &choice in &choices {
                has_grown |= found.gather(choice, &alternatives(choice));
            }
        }
        outline
            .order
            .iter()
            .try_for_each(|&value| found.check(types, function, &outline, value))?;
        if choices.is_empty() {
            return Ok(None);
        }
        // A descriptor's index must be the same in all of a draw or a group, not only in a wave.
        let divergence = Divergence::new(types, function, Scope::Workgroup, true);
        found.may_diverge = choices.iter().any(|&choice| divergence.is_divergent(choice));
        Ok(Some(found))
    }

    /// Gives whether it learnt anything.
    fn gather(&mut self, choice: Value, alternatives: &[Value]) -> bool {
        let mut all: Values =
            alternatives.iter().flat_map(|&each| &self.of[each]).copied().collect();
        all.sort_unstable();
        all.dedup();
        let is_non_uniform = alternatives.iter().any(|&each| self.is_non_uniform[each]);
        let has_grown =
            all.len() > self.of[choice].len() || is_non_uniform != self.is_non_uniform[choice];
        (self.of[choice], self.is_non_uniform[choice]) = (all, is_non_uniform);
        has_grown
    }

    fn check(
        &self,
        types: &Types,
        function: &Function,
        outline: &Outline,
        value: Value,
    ) -> Result<(), Box<Diagnostic>> {
        let operation = &function[value];
        let span = function.span_of(value);
        match operation.op {
            Op::Parameter | Op::Select if is_into_resource(types, operation.ty) => {
                Err(Diagnostic::unsupported(span, "choosing between pointers into resources")
                    .into())
            }
            Op::Extract | Op::Load if types.is_handle(operation.ty) => {
                Err(Diagnostic::unsupported(
                    span,
                    "a resource kept in memory that is indexed at run time",
                )
                .into())
            }
            // All executions of a `RayQueryNew` will share one query.
            Op::Parameter
                if outline.join(function, value).is_some_and(|join| join.point == Point::Body) =>
            {
                let is_made_later = |&made: &Value| {
                    function[made].op == Op::RayQueryNew
                        && outline.position(made) > outline.position(value)
                };
                match self.of[value].iter().any(is_made_later) {
                    true => Err(Diagnostic::unsupported(
                        span,
                        "keeping a ray query for the loop's next iteration",
                    )
                    .into()),
                    false => Ok(()),
                }
            }
            Op::Select
            | Op::Loop
            | Op::Exit
            | Op::Continue
            | Op::Repeat
            | Op::Construct
            | Op::Insert => Ok(()),
            _ => {
                let is_unset = |&operand: &Value| {
                    let is_open =
                        matches!(function[operand].op, Op::Undefined | Op::Zero | Op::Select)
                            || outline.join(function, operand).is_some();
                    is_open && types.is_handle(function[operand].ty) && self.of[operand].is_empty()
                };
                match function.operands(value).iter().any(is_unset) {
                    true => Err(Diagnostic::error(
                        span,
                        "this resource is used before it is given a value",
                    )
                    .into()),
                    false => Ok(()),
                }
            }
        }
    }
}

/// Whether a handle is a ray query, or a kernel's parameter or constant sampler, none of which an
/// index can name.
pub(super) fn is_fixed(function: &Function, value: Value) -> bool {
    match function[value].op {
        Op::RayQueryNew => true,
        Op::Parameter => function.parameters().contains(&value),
        Op::Library => {
            function.operands(value).iter().all(|&operand| function[operand].op.is_constant())
        }
        _ => false,
    }
}
