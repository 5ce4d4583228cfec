//! Which locals unrolling could free from memory: those whose every index follows from the counters
//! of loops.
//!
//! This is a guess, so use it only to decide what pays.

use cranelift_entity::SecondaryMap;
use lanec_ir::{Construct, Function, Hint, Op, Value};

use super::iteration::terminator;
use super::outline::{Outline, Point};
use super::pointers::root;
use super::value_table;

/// Whether each local has an index that no unrolling makes a constant.
pub(crate) fn pinned_locals(function: &Function, outline: &Outline) -> SecondaryMap<Value, bool> {
    // The first round assumes that every loop is counted, and finds those that then have a
    // countable way out.
    let counted_loops = Counters::new(function, outline, &|_| true).counted_loops();
    let counters = Counters::new(function, outline, &|construct| counted_loops[construct]);
    let mut is_pinned = SecondaryMap::new();
    for &step in outline
        .order
        .iter()
        .filter(|&&value| matches!(function[value].op, Op::Element | Op::Offset))
    {
        if !counters.is_countable(function.operands(step)[1]) {
            is_pinned[root(function, step)] = true;
        }
    }
    is_pinned
}

struct Counters<'a> {
    function: &'a Function,
    outline: &'a Outline,
    countable: SecondaryMap<Value, bool>,
}

impl<'a> Counters<'a> {
    fn new(
        function: &'a Function,
        outline: &'a Outline,
        is_counted: &dyn Fn(Construct) -> bool,
    ) -> Self {
        let mut counters = Counters { function, outline, countable: value_table(function) };
        for &value in &outline.order {
            counters.countable[value] = match function[value].op {
                Op::Parameter => counters.is_countable_parameter(value, is_counted),
                op if op.info().fold.is_some()
                    || matches!(op, Op::Select | Op::Construct | Op::Extract) =>
                {
                    function.operands(value).iter().all(|&operand| counters.is_countable(operand))
                }
                _ => false,
            };
        }
        counters
    }

    fn is_countable(&self, value: Value) -> bool {
        self.countable[value] || self.function[value].op.is_constant()
    }

    fn is_countable_parameter(
        &self,
        parameter: Value,
        is_counted: &dyn Fn(Construct) -> bool,
    ) -> bool {
        let (function, outline) = (self.function, self.outline);
        let Some(join) = outline.join(function, parameter) else { return false };
        let construct = outline.instruction(join.construct);
        let mut incoming = outline.incoming(function, parameter);
        if join.point != Point::Body {
            let is_decided = function[construct].op == Op::If
                && self.is_countable(function.operands(construct)[0]);
            return is_decided && incoming.all(|value| self.is_countable(value));
        }
        let is_step = |next: Value| {
            function[next].op.info().fold.is_some()
                && function
                    .operands(next)
                    .iter()
                    .all(|&operand| operand == parameter || self.is_countable(operand))
        };
        is_counted(join.construct)
            && function[construct].hint() != Hint::KeepLoop
            && incoming.all(|value| self.is_countable(value) || is_step(value))
    }

    fn counted_loops(&self) -> SecondaryMap<Construct, bool> {
        let function = self.function;
        let mut is_counted = SecondaryMap::new();
        for &branch in self.outline.order.iter().filter(|&&value| function[value].op == Op::If) {
            let condition = function.operands(branch)[0];
            let is_joined = matches!(function[condition].op, Op::And | Op::Or);
            let tests = if is_joined { function.operands(condition) } else { &[condition] };
            for &arm in &function[function[branch].construct()].regions {
                let last = &function[terminator(function, arm)];
                if last.op == Op::Exit && tests.iter().any(|&test| self.is_countable(test)) {
                    is_counted[last.construct()] = true;
                }
            }
        }
        is_counted
    }
}
