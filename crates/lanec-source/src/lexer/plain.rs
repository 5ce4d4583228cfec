//! The loop that most tokens take, from the text straight to the preprocessor's output. Its state
//! stays in registers.

use super::{Lexer, Text};
use crate::{Interner, Span, Symbol, Token, TokenKind};

/// What the first byte of a token, or of the space before one, tells.
#[derive(Clone, Copy)]
enum Start {
    Blank,
    LineBreak,
    Name,
    Digit,
    Slash,
    /// The byte is a whole token, whatever follows it.
    Single(TokenKind),
    /// The byte starts a punctuator that may be longer.
    Operator,
    Rare,
}

static STARTS: [Start; 256] = {
    let (mut table, mut byte) = ([Start::Rare; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = match byte {
            b' ' | b'\t' | b'\r' => Start::Blank,
            b'\n' => Start::LineBreak,
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => Start::Name,
            b'0'..=b'9' => Start::Digit,
            b'/' => Start::Slash,
            b'(' => Start::Single(TokenKind::OpenParen),
            b')' => Start::Single(TokenKind::CloseParen),
            b'[' => Start::Single(TokenKind::OpenBracket),
            b']' => Start::Single(TokenKind::CloseBracket),
            b'{' => Start::Single(TokenKind::OpenBrace),
            b'}' => Start::Single(TokenKind::CloseBrace),
            b',' => Start::Single(TokenKind::Comma),
            b';' => Start::Single(TokenKind::Semicolon),
            b'!' | b'%' | b'&' | b'*'..=b'.' | b':'..=b'?' | b'^' | b'|' | b'~' => Start::Operator,
            _ => Start::Rare,
        };
        byte += 1;
    }
    table
};

/// Why [`Lexer::copy_simple`] has stopped.
#[derive(PartialEq, Eq)]
enum Stop {
    /// The next token is for the preprocessor to look at.
    Unwanted,
    /// What comes next needs the whole lexer: a block comment, a splice, a string, the end.
    Rare,
}

impl Lexer {
    /// Adds tokens to `output` until it has `most`. It stops before a `#`, the end, and a name that
    /// `is_plain` refuses.
    #[inline(always)]
    pub(crate) fn copy_plain(
        &mut self,
        names: &mut Interner,
        output: &mut Vec<Token>,
        most: usize,
        mut is_plain: impl FnMut(Symbol, &Interner) -> bool,
    ) {
        while self.copy_simple(names, output, most, &mut is_plain) == Stop::Rare {
            self.skip_trivia::<true>();
            let start = self.bookmark();
            let token = self.rare_token(names);
            let is_wanted = match token.kind {
                TokenKind::Identifier => is_plain(token.text, names),
                kind => !matches!(kind, TokenKind::Hash | TokenKind::End),
            };
            if !is_wanted || output.len() >= most {
                return self.go_to(start);
            }
            output.push(token);
        }
    }

    #[inline(never)]
    fn rare_token(&mut self, names: &mut Interner) -> Token {
        self.token(names)
    }

    #[inline(always)]
    fn copy_simple(
        &mut self,
        names: &mut Interner,
        output: &mut Vec<Token>,
        most: usize,
        mut is_plain: impl FnMut(Symbol, &Interner) -> bool,
    ) -> Stop {
        let text = Text(&self.text);
        let mut at = self.position;
        let mut flags = self.flags;
        let bytes = text.0.as_bytes();
        let base = self.base;
        let stop = loop {
            let Some(&byte) = bytes.get(at) else { break Stop::Rare };
            let (kind, end, symbol) = match STARTS[byte as usize] {
                Start::Blank => {
                    (at, flags) = (at + 1, flags | Token::FOLLOWS_SPACE);
                    continue;
                }
                Start::LineBreak => {
                    (at, flags) = (at + 1, Token::STARTS_LINE);
                    continue;
                }
                Start::Single(kind) => (kind, at + 1, Symbol::EMPTY),
                Start::Name => {
                    let Some(end) = text.plain_word_end(at) else { break Stop::Rare };
                    let symbol = names.intern_range(text.0, at..end);
                    if !is_plain(symbol, names) {
                        break Stop::Unwanted;
                    }
                    (TokenKind::Identifier, end, symbol)
                }
                Start::Digit => {
                    let Some(end) = text.plain_number_end(at) else { break Stop::Rare };
                    (TokenKind::Number, end, names.intern_range(text.0, at..end))
                }
                Start::Slash if matches!(text.byte(at + 1), b'/' | b'*' | b'\\') => {
                    break Stop::Rare;
                }
                Start::Slash | Start::Operator => match text.scan(at) {
                    (TokenKind::Number, _) => break Stop::Rare,
                    (kind, end) => (kind, end, Symbol::EMPTY),
                },
                Start::Rare if byte == b'#' && flags & Token::STARTS_LINE != 0 => {
                    break Stop::Unwanted;
                }
                Start::Rare => break Stop::Rare,
            };
            if output.len() >= most {
                break Stop::Unwanted;
            }
            let span = Span { start: base + at as u32, end: base + end as u32 };
            output.push(Token { kind, text: symbol, span, flags });
            (at, flags) = (end, 0);
        };
        (self.position, self.flags) = (at, flags);
        stop
    }
}
