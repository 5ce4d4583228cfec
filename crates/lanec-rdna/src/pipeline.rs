//! The order of the passes, with the reason for each place in it.

use crate::allocate::{self, Allocation};
use crate::isa::Processor;
use crate::mir::{Function, Stage, verify};
use crate::passes::*;

/// Takes a function from selection to its layout. Gives nothing if its registers do not suffice.
pub(crate) fn run(
    function: &mut Function,
    processor: &Processor,
    settings: &allocate::Settings,
) -> Option<Allocation> {
    check(function, "selection", Stage::Selected);
    let mut pass = |name, stage, run: fn(&mut Function)| {
        run(function);
        check(function, name, stage);
    };
    pass("value numbering", Stage::Selected, number_values::run);
    // Combining counts uses, so the dead ones must be gone.
    pass("dead code", Stage::Selected, dead_code::run);
    pass("combining", Stage::Selected, combine::run);
    // Numbering has given neighbouring accesses one base, and dead code has trimmed them.
    pass("merging", Stage::Selected, merge_accesses::run);
    pass("scheduling", Stage::Selected, schedule::run);
    // Its copies come last, so that they stay next to their readers.
    pass("constraining", Stage::Constrained, constrain::run);

    let allocation = allocate::run(function, settings)?;
    check(function, "allocation", Stage::Allocated);

    // A block is known to be empty only now that most moves have vanished.
    branches::run(function);
    shorten::run(function);
    waits::run(function);
    // No instruction moves past a wait, so pairing cannot make one come earlier.
    pair::run(function);
    // These count instructions as they are issued.
    hazards::run(function, processor, allocation.used.vectors);
    hints::run(function);
    check(function, "hazards", Stage::Allocated);
    crate::emit::lay_out(function);
    Some(allocation)
}

fn check(function: &Function, pass: &str, stage: Stage) {
    if cfg!(debug_assertions)
        && let Err(broken) = verify(function, stage)
    {
        panic!("after {pass}, {broken}\n{function}");
    }
}
