//! Finds the kind and the end of the token at a position.

use crate::{Interner, Symbol, TokenKind};

static IS_WORD_BYTE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
        byte += 1;
    }
    table
};

/// The kind of the token that `text` spells, if it spells exactly one.
pub(crate) fn single_token_kind(text: &str) -> Option<TokenKind> {
    let (kind, end) = Text(text).scan(0);
    (end == text.len() && !matches!(kind, TokenKind::Unknown | TokenKind::End)).then_some(kind)
}

/// How many of eight bytes are ASCII letters, digits or underscores before the first that is not.
/// All are tested at once, each in its top bit, since a loop's exit would be mispredicted.
#[inline(always)]
fn leading_word_bytes(bytes: [u8; 8]) -> usize {
    let each = |byte: u8| u64::from_le_bytes([byte; 8]);
    let word = u64::from_le_bytes(bytes);
    let ascii = word & each(0x7f);
    let within = |bytes: u64, first: u8, last: u8| {
        (bytes + each(0x80 - first)) & !(bytes + each(0x7f - last))
    };
    let is_word_byte = within(ascii | each(0x20), b'a', b'z')
        | within(ascii, b'0', b'9')
        | within(ascii, b'_', b'_');
    ((!is_word_byte | word) & each(0x80)).trailing_zeros() as usize / 8
}

/// A source text that reads as if line breaks followed its end.
#[derive(Clone, Copy)]
pub(super) struct Text<'a>(pub(super) &'a str);

impl Text<'_> {
    #[inline(always)]
    pub(super) fn byte(self, at: usize) -> u8 {
        self.0.as_bytes().get(at).copied().unwrap_or(b'\n')
    }

    /// The first byte from `at` on that is no part of a splice, and the position after it.
    #[inline(always)]
    pub(super) fn peek(self, mut at: usize) -> (u8, usize) {
        while let Some(end) = self.splice_end(at) {
            at = end;
        }
        (self.byte(at), at + 1)
    }

    /// The end of the splice at `at`. As in GCC and clang, blanks may follow its backslash.
    #[inline(always)]
    pub(super) fn splice_end(self, at: usize) -> Option<usize> {
        if self.byte(at) != b'\\' {
            return None;
        }
        let rest = &self.0.as_bytes()[at + 1..];
        let blanks = rest.iter().position(|byte| !matches!(byte, b' ' | b'\t' | b'\r'))?;
        (rest[blanks] == b'\n').then_some(at + blanks + 2)
    }

    pub(super) fn without_splices(self, start: usize, end: usize) -> String {
        let mut joined = String::new();
        let mut kept_from = start;
        for at in start..end {
            if let Some(after) = self.splice_end(at).filter(|&after| after <= end) {
                joined.push_str(&self.0[kept_from..at]);
                kept_from = after;
            }
        }
        joined + &self.0[kept_from..end]
    }

    pub(super) fn intern(self, start: usize, end: usize, names: &mut Interner) -> Symbol {
        let written = &self.0[start..end];
        match written.bytes().any(|byte| byte == b'\n') {
            true => names.intern(&self.without_splices(start, end)),
            false => names.intern(written),
        }
    }

    /// The end of an identifier of ASCII characters that nothing unusual follows: most tokens that
    /// have a text.
    #[inline(always)]
    pub(super) fn plain_identifier_end(self, start: usize) -> Option<usize> {
        let first = self.byte(start);
        if !IS_WORD_BYTE[first as usize] || first.is_ascii_digit() {
            return None;
        }
        self.plain_word_end(start)
    }

    /// The end of the ASCII letters, digits and underscores at `start`, unless what follows them
    /// might belong to the same token, or the text is about to end.
    #[inline(always)]
    pub(super) fn plain_word_end(self, start: usize) -> Option<usize> {
        let mut end = start;
        loop {
            let chunk = *self.0.as_bytes().get(end..)?.first_chunk()?;
            let length = leading_word_bytes(chunk);
            end += length;
            if let Some(&next) = chunk.get(length) {
                return (!matches!(next, b'\\' | b'"' | b'\'' | b'$' | 128..)).then_some(end);
            }
        }
    }

    /// The end of the number at `start`, unless it has a signed exponent or is otherwise unusual.
    #[inline(always)]
    pub(super) fn plain_number_end(self, start: usize) -> Option<usize> {
        let mut end = self.plain_word_end(start)?;
        while self.byte(end) == b'.' {
            end = self.plain_word_end(end + 1)?;
        }
        let is_exponent = || matches!(self.byte(end - 1), b'e' | b'E' | b'p' | b'P');
        match self.byte(end) {
            b'+' | b'-' if is_exponent() => None,
            b'#' => None,
            _ => Some(end),
        }
    }

    #[inline(always)]
    pub(super) fn scan(self, start: usize) -> (TokenKind, usize) {
        use TokenKind::*;
        let after = start + 1;
        // The longest of the punctuators that one more byte makes, or else `alone`.
        let extend = |from: usize, alone: TokenKind, longer: &[(u8, TokenKind)]| {
            let (next, end) = self.peek(from);
            longer
                .iter()
                .find(|(byte, _)| *byte == next)
                .map_or((alone, from), |&(_, kind)| (kind, end))
        };
        match self.byte(start) {
            b'\n' => (End, start),
            b'(' => (OpenParen, after),
            b')' => (CloseParen, after),
            b'[' => (OpenBracket, after),
            b']' => (CloseBracket, after),
            b'{' => (OpenBrace, after),
            b'}' => (CloseBrace, after),
            b',' => (Comma, after),
            b';' => (Semicolon, after),
            b'?' => (Question, after),
            b'~' => (Tilde, after),
            b':' => extend(after, Colon, &[(b':', ColonColon)]),
            b'#' => extend(after, Hash, &[(b'#', HashHash)]),
            b'=' => extend(after, Equal, &[(b'=', EqualEqual)]),
            b'!' => extend(after, Bang, &[(b'=', BangEqual)]),
            b'*' => extend(after, Star, &[(b'=', StarEqual)]),
            b'/' => extend(after, Slash, &[(b'=', SlashEqual)]),
            b'%' => extend(after, Percent, &[(b'=', PercentEqual)]),
            b'^' => extend(after, Caret, &[(b'=', CaretEqual)]),
            b'+' => extend(after, Plus, &[(b'=', PlusEqual), (b'+', PlusPlus)]),
            b'-' => extend(after, Minus, &[(b'=', MinusEqual), (b'-', MinusMinus), (b'>', Arrow)]),
            b'&' => extend(after, Ampersand, &[(b'=', AmpersandEqual), (b'&', AmpersandAmpersand)]),
            b'|' => extend(after, Pipe, &[(b'=', PipeEqual), (b'|', PipePipe)]),
            b'<' => match extend(after, Less, &[(b'=', LessEqual), (b'<', ShiftLeft)]) {
                (ShiftLeft, end) => extend(end, ShiftLeft, &[(b'=', ShiftLeftEqual)]),
                other => other,
            },
            b'>' => match extend(after, Greater, &[(b'=', GreaterEqual), (b'>', ShiftRight)]) {
                (ShiftRight, end) => extend(end, ShiftRight, &[(b'=', ShiftRightEqual)]),
                other => other,
            },
            b'.' => match self.peek(after) {
                (b'0'..=b'9', _) => (Number, self.number_end(start)),
                (b'.', end) if self.peek(end).0 == b'.' => (Ellipsis, self.peek(end).1),
                _ => (Dot, after),
            },
            b'0'..=b'9' => (Number, self.number_end(start)),
            b'"' | b'\'' => self.quoted(start),
            _ => self.word(start),
        }
    }

    #[inline(never)]
    fn number_end(self, start: usize) -> usize {
        let mut previous = self.byte(start);
        let mut end = start + 1;
        loop {
            let (byte, next) = self.peek(end);
            let continues = match byte {
                b'+' | b'-' => matches!(previous, b'e' | b'E' | b'p' | b'P'),
                b'#' => previous == b'.' && self.0[next..].starts_with("INF"),
                _ => byte == b'.' || IS_WORD_BYTE[byte as usize],
            };
            if !continues {
                return end;
            }
            (previous, end) = (byte, next);
        }
    }

    /// The literal whose opening quote is at `start`. Without a closing one it is `Unknown`, to the
    /// end of the line.
    pub(super) fn quoted(self, start: usize) -> (TokenKind, usize) {
        let quote = self.byte(start);
        let mut end = start + 1;
        let mut escaped = false;
        let rest = self.0.as_bytes().get(end..).unwrap_or_default();
        end += memchr::memchr3(quote, b'\\', b'\n', rest).unwrap_or(rest.len());
        loop {
            let (byte, next) = self.peek(end);
            if byte == b'\n' {
                return (TokenKind::Unknown, end);
            } else if byte == quote && !escaped {
                return (if quote == b'"' { TokenKind::String } else { TokenKind::Char }, next);
            }
            (escaped, end) = (byte == b'\\' && !escaped, next);
        }
    }

    /// An identifier of any form, a literal with a prefix, or a stray character.
    #[cold]
    fn word(self, start: usize) -> (TokenKind, usize) {
        let mut end = start;
        loop {
            let (byte, next) = self.peek(end);
            let character =
                self.0.get(next - 1..).and_then(|rest| rest.chars().next()).unwrap_or('\n');
            let after = next - 1 + character.len_utf8();
            if IS_WORD_BYTE[byte as usize] || character.is_alphanumeric() {
                end = after;
            } else if end == start {
                return (TokenKind::Unknown, after.min(self.0.len()));
            } else if matches!(byte, b'"' | b'\'')
                && matches!(&self.0[start..end], "L" | "u" | "U" | "u8")
            {
                return self.quoted(next - 1);
            } else {
                return (TokenKind::Identifier, end);
            }
        }
    }
}
