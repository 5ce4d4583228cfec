//! What a function has in the debug module besides its code. Instructions are named by their index
//! in the order of their making.

use lanec_ir::{Site, VariablePart};
use lanec_source::Span;

use super::{Md, Ty, Val};

/// What selection has noted. It adds nothing to the module.
pub(crate) struct Notes {
    pub(crate) root: Site,
    /// Where the instructions come from, from each index on.
    pub(crate) origins: Vec<(u32, Span, Site)>,
    pub(crate) variables: Vec<Note>,
}

#[derive(Clone, Copy)]
pub(crate) struct Note {
    pub(crate) before: u32,
    /// A scalar, unless nothing holds it.
    pub(crate) part: VariablePart,
    pub(crate) holder: Holder,
}

#[derive(Clone, Copy)]
pub(crate) enum Holder {
    Value(Val, Ty),
    Bits(u64),
    /// An `alloca` of this length, whose first element is the part.
    Array(Val, u32),
    Nothing,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Location {
    pub(crate) line: u32,
    pub(crate) column: u16,
    pub(crate) scope: Md,
    pub(crate) inlined_at: Md,
}

/// A call of `llvm.dbg.value`, which has an offset, or of `llvm.dbg.declare`.
#[derive(Clone, Copy)]
pub(crate) struct DebugCall {
    pub(crate) before: u32,
    pub(crate) callee: Val,
    pub(crate) subject: Val,
    /// The module's metadata for a subject that is a constant.
    pub(crate) constant: Option<Md>,
    pub(crate) offset: Option<Val>,
    pub(crate) variable: Md,
    pub(crate) expression: Md,
    pub(crate) location: Location,
    /// How an `alloca` is spread over its variable, if there are gaps.
    pub(crate) layout: Option<Md>,
}

#[derive(Default)]
pub(crate) struct DebugCode {
    /// The location of the instructions from each index on.
    pub(crate) locations: Vec<(u32, Option<Location>)>,
    pub(crate) calls: Vec<DebugCall>,
}
