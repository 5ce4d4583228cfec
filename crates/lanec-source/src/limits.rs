//! The bounds on what one compilation reads and expands. Passing one is an error that names it.

/// Bytes of source, counting a file again each time it is included.
pub const SOURCE_BYTES: usize = 64 << 20;
/// Tokens that leave the preprocessor.
pub const TOKENS: usize = 1 << 23;
/// Files open at once.
pub const INCLUDE_DEPTH: usize = 200;
/// Tokens that macro expansion reads and writes, in all.
pub const MACRO_EXPANSION_TOKENS: usize = 1 << 23;
/// Macro calls inside the arguments of other calls, and operators inside one another in `#if`.
pub const PREPROCESSOR_NESTING: usize = 1024;
/// Errors that are kept, and apart from them, warnings.
pub const DIAGNOSTICS: usize = 100;
/// The stack that a compilation needs for the most deeply nested source that it accepts.
pub const STACK_BYTES: usize = if cfg!(debug_assertions) { 512 << 20 } else { 128 << 20 };
