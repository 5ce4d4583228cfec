//! Spans that count tokens instead of bytes.
//!
//! A front end sees token `n` at the same addresses wherever it was written. So what it makes of a
//! sequence of tokens holds for every source that begins with that sequence, whatever comments,
//! directives and macros lie between them. Only diagnostics and debug information look up where
//! a token really is.

use std::sync::Arc;

use crate::{Span, Token};

/// Files and macro expansions take the addresses below this one, and tokens those from it on.
pub(crate) const FIRST_TOKEN_ADDRESS: u32 = 1 << 31;

/// The lower half of a token's addresses count bytes from its start, and the upper half count
/// back from its end. So `span.start + 1` and `span.end - 1` mean what they would in a file.
const ADDRESSES_PER_TOKEN: u32 = 128;

/// The span in the source of each token that the front end was given.
#[derive(Clone, Default)]
pub(crate) struct TokenSpans(Arc<[Span]>);

impl TokenSpans {
    pub(crate) fn of(tokens: &[Token]) -> TokenSpans {
        TokenSpans(tokens.iter().map(|token| token.span).collect())
    }

    /// The span that a front end sees for the token at `index`.
    pub(crate) fn numbered(index: usize) -> Span {
        let start = FIRST_TOKEN_ADDRESS + index as u32 * ADDRESSES_PER_TOKEN;
        Span { start, end: start + (ADDRESSES_PER_TOKEN - 1) }
    }

    /// `span` in the addresses of files and expansions. One that is there already stays as it is.
    #[inline]
    pub(crate) fn resolve(&self, span: Span) -> Span {
        Span { start: self.resolve_address(span.start), end: self.resolve_address(span.end) }
    }

    fn resolve_address(&self, address: u32) -> u32 {
        let Some(&Span { start, end }) = token_index(address).and_then(|index| self.0.get(index))
        else {
            return address;
        };
        match address % ADDRESSES_PER_TOKEN {
            offset if offset < ADDRESSES_PER_TOKEN / 2 => (start + offset).min(end.max(start)),
            offset => end.saturating_sub(ADDRESSES_PER_TOKEN - 1 - offset),
        }
    }
}

/// How many tokens, counting from the start of the source, come before the one at `address`.
pub fn token_index(address: u32) -> Option<usize> {
    Some((address.checked_sub(FIRST_TOKEN_ADDRESS)? / ADDRESSES_PER_TOKEN) as usize)
}
