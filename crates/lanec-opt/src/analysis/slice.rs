//! Everything that some values depend on: their operands, what jumps hand to them, the branches
//! that decide whether they run, and the stores to the variables that they read.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use lanec_ir::{Function, Op, Traits, Value};

use super::outline::{Outline, Point};
use super::pointers::written_variable;
use super::value_table;

pub(crate) fn backward_slice(
    function: &Function,
    outline: &Outline,
    mut is_root: impl FnMut(Value) -> bool,
) -> SecondaryMap<Value, bool> {
    let mut slice = Slice { is_marked: value_table(function), pending: Vec::with_capacity(64) };
    // A list from each variable through its stores.
    let mut next_store = SecondaryMap::<Value, PackedOption<Value>>::new();
    for &value in &outline.order {
        if is_root(value) {
            slice.mark(value);
        } else if let Some(variable) = written_variable(function, value) {
            next_store[value] = std::mem::replace(&mut next_store[variable], value.into());
        }
    }

    while let Some(value) = slice.pending.pop() {
        let operation = &function[value];
        match operation.op {
            Op::Parameter => {
                slice.mark_all(
                    outline.join(function, value).map(|join| outline.instruction(join.construct)),
                );
                slice.mark_all(outline.incoming(function, value));
            }
            Op::Local | Op::Address => {
                slice.mark_all(std::iter::successors(next_store[value].expand(), |&store| {
                    next_store[store].expand()
                }));
            }
            // The operands of these count only for the parameters that are marked.
            Op::Exit | Op::Continue | Op::Repeat | Op::Loop => {}
            _ => slice.mark_all(function.operands(value).iter().copied()),
        }
        if operation.op.has(Traits::CONSTRUCT) {
            for point in [Point::End, Point::Body, Point::Continuing] {
                slice.mark_all(outline.jumps(operation.construct(), point));
            }
        }
        slice.mark_all(outline.owner(function.instructions[value].region));
    }
    slice.is_marked
}

struct Slice {
    is_marked: SecondaryMap<Value, bool>,
    pending: Vec<Value>,
}

impl Slice {
    fn mark(&mut self, value: Value) {
        if !std::mem::replace(&mut self.is_marked[value], true) {
            self.pending.push(value);
        }
    }

    fn mark_all(&mut self, values: impl IntoIterator<Item = Value>) {
        values.into_iter().for_each(|value| self.mark(value));
    }
}
