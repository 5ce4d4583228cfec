//! Cuts a text into preprocessing tokens.
//!
//! A line splice may fall anywhere, even inside a token. The text is never copied to remove them:
//! the common loops stop at a backslash, and `Text::peek` steps over splices.

mod plain;
mod scan;
mod trivia;

use std::sync::Arc;

use crate::{Interner, SourceText, Span, Symbol, Token, TokenKind};

use scan::Text;
pub(crate) use scan::single_token_kind;

pub(crate) struct Lexer {
    text: Arc<String>,
    position: usize,
    /// The address of the first byte.
    base: u32,
    /// The spacing flags of the next token, as far as known.
    flags: u8,
    /// The start of a `/*` that the text never closes.
    pub(crate) unclosed_comment: Option<Span>,
}

/// A lexer's place in its text.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Bookmark {
    position: u32,
    flags: u8,
}

impl Lexer {
    pub(crate) fn new(source: &SourceText, base: u32) -> Lexer {
        Lexer {
            text: source.text.clone(),
            position: 0,
            base,
            flags: Token::STARTS_LINE,
            unclosed_comment: None,
        }
    }

    /// The next token, on this line or a later one.
    #[inline]
    pub(crate) fn next(&mut self, names: &mut Interner) -> Token {
        self.skip_trivia::<true>();
        self.token(names)
    }

    /// The next token on this line, or `End`. The line break is not consumed.
    pub(crate) fn next_in_line(&mut self, names: &mut Interner) -> Token {
        self.skip_trivia::<false>();
        self.token(names)
    }

    /// The first byte of the next token, or `None` at the end of the text.
    pub(crate) fn next_byte(&mut self) -> Option<u8> {
        self.skip_trivia::<true>();
        self.text.as_bytes().get(self.position).copied()
    }

    /// Whether no token is left. Unlike `next_byte`, this does not move past the line break.
    pub(crate) fn is_exhausted(&mut self) -> bool {
        let (position, flags) = (self.position, self.flags);
        let is_exhausted = self.next_byte().is_none();
        (self.position, self.flags) = (position, flags);
        is_exhausted
    }

    /// The `"name"` or `<name>` of an `#include`, delimiters and all. Backslashes and `//` mean
    /// nothing in it.
    pub(crate) fn header_name(&mut self) -> Option<(String, Span)> {
        self.skip_trivia::<false>();
        let text = Text(&self.text);
        let start = self.position;
        let close = match text.byte(start) {
            b'"' => b'"',
            b'<' => b'>',
            _ => return None,
        };
        let mut end = start + 1;
        loop {
            let (byte, next) = text.peek(end);
            end = next;
            match byte {
                b'\n' => return None,
                _ if byte == close => break,
                _ => {}
            }
        }
        self.position = end;
        Some((text.without_splices(start, end), self.span(start, end)))
    }

    /// The addresses not yet read.
    pub(crate) fn rest(&self) -> Span {
        self.span(self.position, self.text.len())
    }

    pub(crate) fn base(&self) -> u32 {
        self.base
    }

    /// The text from `address` to the last token taken.
    pub(crate) fn text_since(&self, address: u32) -> &[u8] {
        &self.text.as_bytes()[(address - self.base) as usize..self.position]
    }

    pub(crate) fn bookmark(&self) -> Bookmark {
        Bookmark { position: self.position as u32, flags: self.flags }
    }

    pub(crate) fn go_to(&mut self, bookmark: Bookmark) {
        (self.position, self.flags) = (bookmark.position as usize, bookmark.flags);
    }

    #[inline(always)]
    fn token(&mut self, names: &mut Interner) -> Token {
        let text = Text(&self.text);
        let start = self.position;
        let (kind, end, symbol) = match text.plain_identifier_end(start) {
            Some(end) => (TokenKind::Identifier, end, names.intern_range(text.0, start..end)),
            None => {
                let (kind, end) = text.scan(start);
                let symbol = match kind {
                    TokenKind::Identifier
                    | TokenKind::Number
                    | TokenKind::Char
                    | TokenKind::String
                    | TokenKind::Unknown => text.intern(start, end, names),
                    _ => Symbol::EMPTY,
                };
                (kind, end, symbol)
            }
        };
        self.position = end;
        Token {
            kind,
            text: symbol,
            span: self.span(start, end),
            flags: std::mem::take(&mut self.flags),
        }
    }

    fn span(&self, start: usize, end: usize) -> Span {
        Span { start: self.base + start as u32, end: self.base + end as u32 }
    }
}
