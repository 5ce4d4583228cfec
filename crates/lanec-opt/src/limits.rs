//! The bounds on how far a function grows. Inlining past one is an error; unrolling stops short of
//! them.

/// Instructions in one function with its calls inlined.
pub const INLINED_INSTRUCTIONS: u64 = 1 << 20;
/// Calls and constructs inside one another, in a function with its calls inlined.
pub const INLINED_NESTING: u32 = 8192;
/// Instructions that unrolling copies in one function.
pub const UNROLLED_INSTRUCTIONS: usize = 1 << 19;
/// Iterations of one loop that is unrolled fully.
pub const UNROLLED_ITERATIONS: usize = 1 << 14;
