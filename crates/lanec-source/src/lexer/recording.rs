//! The tokens of a file that many compilations include, lexed once and replayed in each.
//!
//! The lexer is a function of its position, so a recorded token stands in for it wherever the token before has just
//! ended. Anywhere else, as after a skipped group or a header's name, one token is lexed afresh.

use std::sync::Arc;

use cranelift_entity::SecondaryMap;

use super::Lexer;
use crate::{Interner, SourceText, Symbol, Token, TokenKind};

/// Spans are offsets into the text, and symbols belong to `names`.
pub(crate) struct Recording {
    tokens: Vec<Token>,
    names: Interner,
}

impl Recording {
    /// Tokens take sixteen times the room of the densest text, so a larger one is not worth keeping.
    const MOST_BYTES: usize = 4 << 20;

    pub(crate) fn of(source: &SourceText) -> Option<Recording> {
        (source.text.len() <= Self::MOST_BYTES).then(|| {
            let (mut lexer, mut names) = (Lexer::new(source, 0), Interner::default());
            let tokens = std::iter::repeat_with(|| lexer.next(&mut names));
            Recording {
                tokens: tokens.take_while(|token| token.kind != TokenKind::End).collect(),
                names,
            }
        })
    }
}

/// One inclusion's way through a recording.
pub(super) struct Replay {
    recording: Arc<Recording>,
    /// No token before this one can come next.
    next: usize,
    /// The compilation's symbol for each recorded one that has been met.
    symbols: SecondaryMap<Symbol, Symbol>,
}

impl Replay {
    pub(super) fn new(recording: Arc<Recording>) -> Replay {
        Replay { next: 1, symbols: SecondaryMap::with_capacity(recording.names.len()), recording }
    }

    /// The token after the one that ends at `position`, which never goes back.
    #[inline(always)]
    pub(super) fn token_after(&mut self, position: usize, names: &mut Interner) -> Option<Token> {
        let Recording { tokens, names: recorded_names } = &*self.recording;
        let mut token = loop {
            let &[previous, token] = tokens.get(self.next - 1..)?.first_chunk()?;
            match (previous.span.end as usize).cmp(&position) {
                std::cmp::Ordering::Less => self.next += 1,
                std::cmp::Ordering::Equal => break token,
                std::cmp::Ordering::Greater => return None,
            }
        };
        let symbol = &mut self.symbols[token.text];
        if *symbol == Symbol::EMPTY && token.text != Symbol::EMPTY {
            *symbol = names.intern(recorded_names.resolve(token.text));
        }
        token.text = *symbol;
        Some(token)
    }
}
