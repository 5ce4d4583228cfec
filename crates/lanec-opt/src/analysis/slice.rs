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
    let mut roots = Vec::with_capacity(64);
    let dependences = Dependences::new(function, outline, |value| {
        let is_root = is_root(value);
        roots.extend(is_root.then_some(value));
        !is_root
    });
    let mut is_marked = value_table(function);
    dependences.mark_from(roots, &mut is_marked);
    is_marked
}

pub(crate) struct Dependences<'f> {
    function: &'f Function,
    outline: &'f Outline,
    /// A list from each variable through its stores.
    next_store: SecondaryMap<Value, PackedOption<Value>>,
}

impl<'f> Dependences<'f> {
    /// A variable depends only on the stores that `counts` accepts. It is asked of every value.
    pub(crate) fn new(
        function: &'f Function,
        outline: &'f Outline,
        mut counts: impl FnMut(Value) -> bool,
    ) -> Self {
        let mut next_store = value_table::<PackedOption<Value>>(function);
        for &value in &outline.order {
            if counts(value)
                && let Some(variable) = written_variable(function, value)
            {
                next_store[value] = std::mem::replace(&mut next_store[variable], value.into());
            }
        }
        Dependences { function, outline, next_store }
    }

    /// Marks some values and all that they depend on.
    pub(crate) fn mark_from(&self, roots: Vec<Value>, is_marked: &mut SecondaryMap<Value, bool>) {
        let mut pending = roots;
        pending.retain(|&root| !std::mem::replace(&mut is_marked[root], true));
        while let Some(value) = pending.pop() {
            self.visit(value, &mut |needed| {
                if !std::mem::replace(&mut is_marked[needed], true) {
                    pending.push(needed);
                }
            });
        }
    }

    /// Calls `visit` with each value on which this one depends directly.
    #[inline]
    pub(crate) fn visit(&self, value: Value, visit: &mut impl FnMut(Value)) {
        let Dependences { function, outline, next_store } = self;
        let operation = &function[value];
        match operation.op {
            Op::Parameter => {
                let join = outline.join(function, value);
                join.into_iter().for_each(|join| visit(outline.instruction(join.construct)));
                outline.incoming(function, value).for_each(&mut *visit);
            }
            Op::Local | Op::Address => {
                let next = |&store: &Value| next_store[store].expand();
                std::iter::successors(next(&value), next).for_each(&mut *visit);
            }
            // The operands of these count only for the parameters that are marked.
            Op::Exit | Op::Continue | Op::Repeat | Op::Loop => {}
            _ => function.operands(value).iter().copied().for_each(&mut *visit),
        }
        if operation.op.has(Traits::CONSTRUCT) {
            for point in [Point::End, Point::Body, Point::Continuing] {
                outline.jumps(operation.construct(), point).for_each(&mut *visit);
            }
        }
        outline.owner(function.instructions[value].region).into_iter().for_each(visit);
    }
}
