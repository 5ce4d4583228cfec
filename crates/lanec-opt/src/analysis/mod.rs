//! What passes need to know about a function, and cannot read off one instruction.

pub(crate) mod counters;
pub(crate) mod divergence;
pub(crate) mod inspected;
pub(crate) mod iteration;
pub(crate) mod memory;
pub(crate) mod outline;
pub(crate) mod pointers;
pub(crate) mod slice;
pub(crate) mod survey;
pub(crate) mod used_components;

use cranelift_entity::SecondaryMap;
use lanec_ir::{Function, Value};

/// A side table with an entry for each value that the function has now. Later values read as the
/// default.
pub(crate) fn value_table<T: Clone + Default>(function: &Function) -> SecondaryMap<Value, T> {
    let mut table = SecondaryMap::new();
    table.resize(function.instructions.len());
    table
}
