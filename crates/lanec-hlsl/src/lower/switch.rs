//! Switches. The IR's arms do not fall through, so a run of arms that do becomes one arm of the IR.
//! Within it each is guarded by whether the selector has met its label yet. The code and its
//! nesting are those of the source, and the lanes that fall through meet those that enter at each
//! label.

use std::ops::Range;

use lanec_ir::{Hint, Op, Type, Value};

use super::{Lowerer, Place};
use crate::tree::{Arm, Statement, Storage, Switch, VariableId};

impl Lowerer<'_, '_> {
    pub(super) fn switch(&mut self, switch: &Switch) {
        let selector = self.value(switch.selector);
        // A jump to a label passes over the declarations before it, whose variables it may still
        // use.
        let shared = switch.shared.iter().filter_map(|&id| {
            let variable = &self.program.variables[id];
            (!variable.is_known && variable.storage == Storage::Local)
                .then(|| (id, self.allocate(variable.ty, variable.decorations.is_precise)))
        });
        let shared: Vec<_> = shared.collect();
        self.places.extend(shared.iter().cloned());
        for &(id, _) in &shared {
            self.describe_variable(id, lanec_ir::VariableRole::Local);
        }

        if let Some(constant) = self.ir.function.scalar(selector) {
            let chosen = (switch.arms.iter().find(|arm| arm.cases.contains(&constant.bits)))
                .or_else(|| switch.arms.iter().find(|arm| arm.is_default));
            self.frame.breaks.push(self.ir.begin_block());
            self.statements(chosen.map_or(&[], |arm| &switch.body[arm.start..]));
        } else {
            self.frame.breaks.push(self.ir.begin_switch(selector, switch.hint));
            let mut start = 0;
            for run in switch.arms.split_inclusive(|arm| !arm.falls_through) {
                let cases: Vec<u64> = run.iter().flat_map(|arm| &arm.cases).copied().collect();
                self.ir.begin_case(if run.iter().any(|arm| arm.is_default) { &[] } else { &cases });
                self.run_of_arms(switch, start..start + run.len(), selector, &shared);
                start += run.len();
            }
        }
        self.frame.breaks.pop();
        self.ir.end();
    }

    fn run_of_arms(
        &mut self,
        switch: &Switch,
        run: Range<usize>,
        selector: Value,
        shared: &[(VariableId, Place)],
    ) {
        let (always, mut has_entered) = (self.ir.int(Type::BOOL, 1), self.ir.int(Type::BOOL, 0));
        for index in run.clone() {
            let (arm, later) = (&switch.arms[index], &switch.arms[index + 1..run.end]);
            has_entered = if later.is_empty() {
                always
            } else if arm.is_default {
                let enters_later = self.is_among(selector, later);
                self.ir.unary(Op::Not, enters_later)
            } else {
                let enters_here = self.is_among(selector, std::slice::from_ref(arm));
                self.ir.binary(Op::Or, has_entered, enters_here)
            };
            let statements = switch.statements(index);
            let declared = || {
                statements.iter().filter_map(|statement| {
                    let Statement::Declare(id) = statement else { return None };
                    shared.binary_search_by_key(id, |each| each.0).ok().map(|found| &shared[found])
                })
            };
            self.when(has_entered, Hint::None, |this| {
                this.statements(statements);
                // The next arm finds a variable in the place that a jump to its label would.
                let falls = !later.is_empty() && this.ir.is_reachable();
                for (id, place) in declared().filter(|_| falls) {
                    let own = this.places[id].clone();
                    this.store(place, this.program.variables[*id].ty, &own);
                }
            });
            self.places.extend(declared().cloned());
        }
    }

    /// Whether the selector equals a case of some arms.
    fn is_among(&mut self, selector: Value, arms: &[Arm]) -> Value {
        let none = self.ir.int(Type::BOOL, 0);
        arms.iter().flat_map(|arm| &arm.cases).fold(none, |found, &case| {
            let case = self.ir.int(self.ir.type_of(selector), case);
            let equals = self.ir.compare(Op::Equal, selector, case);
            self.ir.binary(Op::Or, found, equals)
        })
    }
}
