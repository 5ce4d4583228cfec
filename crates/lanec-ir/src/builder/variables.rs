//! Mutable variables that become SSA values as the code is built.
//!
//! Each variable holds its current value. The first write in a region logs the value before it, so
//! the log above a construct's mark names exactly the variables that a jump to that construct must
//! carry, and undoing it restores the state for the next arm.

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};

use super::Builder;
use crate::{Region, Value};

/// Lives until the end of the region in which it is declared.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variable(u32);
entity_impl!(Variable, "variable");

#[derive(Clone, Copy)]
struct State {
    value: Value,
    /// The last region that logged or declared the variable.
    logged_in: Region,
}

#[derive(Default)]
pub(super) struct Variables {
    states: PrimaryMap<Variable, State>,
    log: Vec<(Variable, State)>,
}

/// The state of the variables where a construct begins.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    variable_count: usize,
    log_length: usize,
}

/// Variables with their values at one point, sorted.
pub(super) type Snapshot = Vec<(Variable, Value)>;

impl Variables {
    pub(super) fn mark(&self) -> Mark {
        Mark { variable_count: self.states.len(), log_length: self.log.len() }
    }

    /// The variables from before `mark` that have been written since.
    pub(super) fn written_since(&self, mark: Mark) -> Snapshot {
        let written = self.log[mark.log_length..].iter().map(|entry| entry.0);
        let outer = written.filter(|variable| variable.index() < mark.variable_count);
        let mut snapshot: Snapshot =
            outer.map(|variable| (variable, self.states[variable].value)).collect();
        snapshot.sort_unstable();
        snapshot.dedup();
        snapshot
    }

    pub(super) fn undo(&mut self, mark: Mark) {
        for (variable, state) in self.log.drain(mark.log_length..).rev() {
            self.states[variable] = state;
        }
    }
}

impl Builder<'_> {
    pub fn declare(&mut self, value: Value) -> Variable {
        self.variables.states.push(State { value, logged_in: self.region })
    }

    pub fn read(&self, variable: Variable) -> Value {
        self.variables.states[variable].value
    }

    /// Whether it is declared in the innermost construct, so that no jump has to carry it yet.
    pub fn is_declared_here(&self, variable: Variable) -> bool {
        self.frames.last().is_none_or(|frame| variable.index() >= frame.mark.variable_count)
    }

    /// Inside a loop, a variable from outside it may be written only if [`Builder::begin_loop`] was
    /// told of it.
    pub fn write(&mut self, variable: Variable, value: Value) {
        let state = &mut self.variables.states[variable];
        if !self.is_reachable || state.value == value {
            return;
        }
        if state.logged_in != self.region {
            self.variables.log.push((variable, *state));
        }
        *state = State { value, logged_in: self.region };
        if self.function.debug.is_some() {
            self.record_write(variable, value);
        }
    }
}
