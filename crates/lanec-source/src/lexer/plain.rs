//! The loop that most tokens take, from the text straight to the preprocessor's output. Its state stays in registers.

use super::{Lexer, Text};
use crate::{Interner, Span, Symbol, Token, TokenKind};

impl Lexer {
    /// Adds up to `most` tokens to `output`. It stops before a `#`, the end, and a name that `is_plain` refuses.
    #[inline(always)]
    pub(crate) fn copy_plain(
        &mut self,
        names: &mut Interner,
        output: &mut Vec<Token>,
        most: usize,
        is_plain: impl Fn(Symbol) -> bool,
    ) {
        let is_wanted = |token: Token| match token.kind {
            TokenKind::Identifier => is_plain(token.text),
            kind => !matches!(kind, TokenKind::Hash | TokenKind::End),
        };
        while output.len() < most {
            self.copy_simple(names, output, most, &is_plain);
            let Some(token) = self.next_if(names, is_wanted) else { return };
            output.push(token);
        }
    }

    /// The same, but it also stops before anything rare: a comment, a splice, a string.
    #[inline(always)]
    fn copy_simple(
        &mut self,
        names: &mut Interner,
        output: &mut Vec<Token>,
        most: usize,
        is_plain: impl Fn(Symbol) -> bool,
    ) {
        let (text, mut at, mut flags) = (Text(&self.text), self.position, self.flags);
        while let Some(&byte) = text.0.as_bytes().get(at) {
            let (kind, end, symbol) = match byte {
                b' ' | b'\t' | b'\r' => {
                    (at, flags) = (at + 1, flags | Token::FOLLOWS_SPACE);
                    continue;
                }
                b'\n' => {
                    (at, flags) = (at + 1, Token::STARTS_LINE);
                    continue;
                }
                _ if output.len() + 1 >= most => break,
                b'a'..=b'z' | b'A'..=b'Z' | b'_' => {
                    let Some(end) = text.plain_identifier_end(at) else { break };
                    let symbol = names.intern(&text.0[at..end]);
                    if !is_plain(symbol) {
                        break;
                    }
                    (TokenKind::Identifier, end, symbol)
                }
                b'/' if text.byte(at + 1) != b' ' => break,
                b'!' | b'%' | b'&' | b'('..=b'?' | b'[' | b']' | b'^' | b'{'..=b'~' => {
                    match text.scan(at) {
                        (TokenKind::Number, end) => {
                            (TokenKind::Number, end, text.intern(at, end, names))
                        }
                        (kind, end) => (kind, end, Symbol::EMPTY),
                    }
                }
                _ => break,
            };
            let span = Span { start: self.base + at as u32, end: self.base + end as u32 };
            output.push(Token { kind, text: symbol, span, flags });
            (at, flags) = (end, 0);
        }
        (self.position, self.flags) = (at, flags);
    }
}
