//! What passes need to know about a function, and cannot read off one instruction.

pub(crate) mod counters;
pub(crate) mod iteration;
pub(crate) mod layout;
pub(crate) mod memory;
pub(crate) mod outline;
pub(crate) mod pointers;
pub(crate) mod slice;
pub(crate) mod survey;

use cranelift_entity::SecondaryMap;
use lanec_ir::{Function, Region, Value};

/// A side table with an entry for each value that the function has now. Later values read as the default.
pub(crate) fn value_table<T: Clone + Default>(function: &Function) -> SecondaryMap<Value, T> {
    let mut table = SecondaryMap::new();
    table.resize(function.instructions.len());
    table
}

/// How often each value is an operand of an instruction that a region holds.
pub fn use_counts(function: &Function) -> SecondaryMap<Value, u32> {
    let mut counts = value_table(function);
    function.walk(Region::BODY, &mut |user| function.operands(user).iter().for_each(|&used| counts[used] += 1));
    counts
}
