//! Says what was expected, and finds a place to go on after a syntax error.

use lanec_source::{Diagnostic, Span, TokenKind};

use crate::{Cursor, Mark, Parse, Reported};

impl Cursor<'_> {
    /// Reports "expected `what`, found ..." at the current token.
    #[cold]
    pub fn expected(&mut self, what: &str) -> Reported {
        let message = match (self.kind(), self.spelling()) {
            (TokenKind::End, _) => format!("expected {what}, found the end of the input"),
            (TokenKind::Unknown, text) if text.contains(['"', '\'']) => {
                "this literal has no closing quote".into()
            }
            (TokenKind::Unknown, text) => format!("stray character `{}`", text.escape_debug()),
            (_, text) => format!("expected {what}, found `{text}`"),
        };
        self.error(self.span(), message)
    }

    #[cold]
    pub(crate) fn expected_punctuator(&mut self, kind: TokenKind) -> Reported {
        self.expected(&format!("`{}`", kind.punctuation().unwrap_or_default()))
    }

    /// Takes the bracket `kind` that closes the one at `opening`.
    #[inline]
    pub(crate) fn expect_closing(&mut self, kind: TokenKind, opening: Span) -> Parse<()> {
        if self.eat(kind) {
            Ok(())
        } else if self.at(TokenKind::End) {
            Err(self.error(
                opening,
                format!("this bracket has no closing `{}`", kind.punctuation().unwrap_or_default()),
            ))
        } else {
            Err(self.expected_punctuator(kind))
        }
    }

    /// Takes a `;`. One that is missing at the end of a line or block is reported, and parsing goes
    /// on as if it were there.
    #[inline]
    pub fn expect_semicolon(&mut self) -> Parse<()> {
        if self.eat(TokenKind::Semicolon) { Ok(()) } else { self.missing_semicolon() }
    }

    #[cold]
    fn missing_semicolon(&mut self) -> Parse<()> {
        let end = self.span_from(self.span()).end;
        let gap = Span { start: end, end };
        let sources = &self.context.sources;
        if sources.line(gap) == sources.line(self.span()) && !self.at(TokenKind::CloseBrace) {
            return Err(self.expected_punctuator(TokenKind::Semicolon));
        }
        self.report(Diagnostic::error(gap, "expected `;`"));
        Ok(())
    }

    /// Skips the rest of the statement or declaration that began at `start` and has a syntax error.
    /// It stops after a `;` or a block, or before the `}` of the block around it, and always gets
    /// past `start`.
    #[cold]
    pub(crate) fn recover(&mut self, start: Mark) {
        let mut open = OpenBrackets::default();
        for token in self.tokens.get(start.position..self.mark().position).unwrap_or_default() {
            open.count(token.kind);
        }
        let is_for = self.tokens[start.position].spelling(&self.context.names) == "for";
        loop {
            let kind = self.kind();
            let has_moved = self.mark().position > start.position;
            let closes_outer_block = kind == TokenKind::CloseBrace && open.braces == 0;
            if kind == TokenKind::End || closes_outer_block && has_moved {
                return;
            }
            self.advance();
            open.count(kind);
            let is_finished = match kind {
                TokenKind::Semicolon => !is_for || open.parentheses == 0,
                TokenKind::CloseBrace => !matches!(
                    self.kind(),
                    TokenKind::Semicolon | TokenKind::Comma | TokenKind::CloseParen
                ),
                _ => false,
            };
            if is_finished && open.braces == 0 && self.spelling() != "else" {
                return;
            }
        }
    }

    /// Skips from the current token, which is `open`, through the `close` that matches it.
    pub fn skip_balanced(&mut self, open: TokenKind, close: TokenKind) -> Parse<()> {
        let opening = self.span();
        self.expect(open)?;
        let mut depth = 1usize;
        let inside = self.tokens[self.mark().position..].iter().take_while(|token| {
            depth = depth + usize::from(token.kind == open) - usize::from(token.kind == close);
            depth > 0 && token.kind != TokenKind::End
        });
        self.skip(inside.count());
        self.expect_closing(close, opening)
    }
}

#[derive(Default)]
struct OpenBrackets {
    braces: usize,
    parentheses: usize,
}

impl OpenBrackets {
    fn count(&mut self, kind: TokenKind) {
        match kind {
            TokenKind::OpenBrace => self.braces += 1,
            TokenKind::CloseBrace => self.braces = self.braces.saturating_sub(1),
            TokenKind::OpenParen => self.parentheses += 1,
            TokenKind::CloseParen => self.parentheses = self.parentheses.saturating_sub(1),
            _ => {}
        }
    }
}
