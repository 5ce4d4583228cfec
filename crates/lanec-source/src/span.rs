//! Positions in the source.

/// A range in the one address space that all files and macro expansions of a compilation share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// No position: address 0 belongs to no file.
    pub const NONE: Span = Span { start: 0, end: 0 };

    /// The span from the start of `self` to the end of `last`. The two may lie in different files
    /// or expansions.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }

    /// Its last token or byte, such as the brace that closes a block.
    pub fn last(self) -> Span {
        Span { start: self.end.saturating_sub(1), end: self.end }
    }
}
