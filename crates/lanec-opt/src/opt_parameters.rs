//! Replaces each parameter that can hold only one value, a constant for one, by that value.
//!
//! ```text
//! loop 4 (%n) {                                   loop 4 (%n) {
//!   %m = if %c { exit %n } { exit 4 }       =>      %m = if %c { exit 4 } { exit 4 }
//!   use %m; continue %m                             use 4; continue 4
//! } (%k) { repeat %k }                            } (%k) { repeat 4 }
//! ```
//!
//! Each round assumes that a loop's parameters keep their initial values, except those that an
//! earlier round saw change. That sees through cycles of any length.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use lanec_ir::{Function, Op, Value};

use crate::analysis::outline::{Join, Outline, Point};
use crate::analysis::value_table;

/// Values that shift from one parameter to the next are found one a round.
const MOST_ROUNDS: usize = 12;

/// Leaves the parameters in place, unused.
pub(crate) fn bypass_redundant_parameters(function: &mut Function, outline: &Outline) {
    let joins = outline.order.iter().filter_map(|&value| match function[value].op {
        Op::Parameter => Some((value, outline.join(function, value)?)),
        _ => None,
    });
    let parameters: Vec<(Value, Join)> = joins.collect();
    if parameters.is_empty() {
        return;
    }
    let mut state =
        State { function, outline, equals: value_table(function), varies: value_table(function) };
    for round in 0.. {
        for &(parameter, join) in &parameters {
            state.varies[parameter] |= round == MOST_ROUNDS;
            state.equals[parameter] = state.only_value(parameter, join).into();
        }
        let mut is_settled = true;
        for &(parameter, _) in parameters.iter().filter(|(_, join)| join.point == Point::Body) {
            let Some(assumed) = state.equals[parameter].expand() else { continue };
            if outline.incoming(function, parameter).any(|value| state.resolve(value) != assumed) {
                (state.varies[parameter], is_settled) = (true, false);
            }
        }
        if is_settled {
            break;
        }
    }
    let equals = state.equals;
    if parameters.iter().any(|&(parameter, _)| equals[parameter].is_some()) {
        function.map_operands(|operand| equals[operand].expand().unwrap_or(operand));
    }
}

struct State<'f> {
    function: &'f Function,
    outline: &'f Outline,
    equals: SecondaryMap<Value, PackedOption<Value>>,
    varies: SecondaryMap<Value, bool>,
}

impl State<'_> {
    fn resolve(&self, value: Value) -> Value {
        self.equals[value].expand().unwrap_or(value)
    }

    fn only_value(&self, parameter: Value, join: Join) -> Option<Value> {
        let (function, outline) = (self.function, self.outline);
        let incoming = || outline.incoming(function, parameter).map(|value| self.resolve(value));
        if join.point == Point::Body {
            return incoming().last().filter(|_| !self.varies[parameter]);
        }
        let mut defined = incoming().filter(|&value| function[value].op != Op::Undefined);
        let only = defined.next().or_else(|| incoming().next())?;
        let is_visible = outline.position(only)
            < outline.position(outline.instruction(join.construct))
            || join.point == Point::Continuing
                && outline.join(function, only) == Some(Join { point: Point::Body, ..join });
        (is_visible && defined.all(|other| other == only)).then_some(only)
    }
}
