//! Internal to lanec: the passes that make a module legal and fast.
//!
//! The `lower_*` passes run at every level. After them no call is left that the target cannot have,
//! no `Precise`, no dead code, no aggregate in a merge and no local that could be SSA values; and
//! in a shader each use of a handle leads straight back to a `Resource`, `HeapResource` or
//! `RayQueryNew`. The `opt_*` passes improve the code. None of them merges, moves or speculates a
//! `CONVERGENT` operation, or changes which lanes reach one together.
#![forbid(unsafe_code)]

mod analysis;
mod check_initialization;
mod legalize;
pub mod limits;
mod lower_aggregate_merges;
mod lower_calls;
mod lower_copies;
mod lower_handles;
mod lower_locals;
mod lower_long_vectors;
mod lower_non_uniform;
mod lower_overruns;
mod lower_precise;
mod lower_privates;
mod lower_spins;
mod opt_dead_code;
mod opt_exits;
mod opt_indexed_reads;
mod opt_loop_invariants;
mod opt_parameters;
mod opt_spaces;
mod opt_unroll;
mod opt_values;
mod passes;
mod pipeline;

pub use analysis::divergence::{Divergence, Uniformity};
pub use analysis::used_components::UsedComponents;
pub use legalize::{Lowering, differing_from_sign, emit_legal, legalize, reinterpret};
pub use opt_dead_code::remove_dead_code;
pub use passes::{Observer, Options, Pass, run_alone};
pub use pipeline::{optimize, optimize_observed};
