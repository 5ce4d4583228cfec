//! Steps over what makes no tokens: white space, comments, and the lines of a false `#if` group.

use super::{Lexer, Text};
use crate::Token;

static ENDS_PLAIN_TEXT: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = matches!(byte, b'\n' | b'/' | b'\\' | b'"' | b'\'');
        byte += 1;
    }
    table
};

impl Lexer {
    #[inline(always)]
    pub(super) fn skip_trivia<const ACROSS_LINES: bool>(&mut self) {
        let (mut at, mut flags) = (self.position, self.flags);
        while let Some(&byte) = self.text.as_bytes().get(at) {
            match byte {
                b'0'..=b'Z' | b']'.. => break,
                b' ' | b'\t' | b'\r' | 0x0b | 0x0c | 0 | 0x1a => {
                    (at, flags) = (at + 1, flags | Token::FOLLOWS_SPACE)
                }
                b'\n' if ACROSS_LINES => (at, flags) = (at + 1, Token::STARTS_LINE),
                b'/' => match self.comment_end(at) {
                    Some(end) => (at, flags) = (end, flags | Token::FOLLOWS_SPACE),
                    None => break,
                },
                b'\\' => match Text(&self.text).splice_end(at) {
                    Some(end) => at = end,
                    None => break,
                },
                _ => break,
            }
        }
        (self.position, self.flags) = (at, flags);
    }

    /// Moves to the line break that ends this logical line.
    pub(crate) fn skip_line(&mut self) {
        let mut at = self.position;
        loop {
            let rest = &self.text.as_bytes()[at..];
            at +=
                rest.iter().position(|&byte| ENDS_PLAIN_TEXT[byte as usize]).unwrap_or(rest.len());
            let text = Text(&self.text);
            at = match text.byte(at) {
                b'\n' => break,
                b'\\' => text.splice_end(at).unwrap_or(at + 1),
                b'/' => self.comment_end(at).unwrap_or(at + 1),
                _ => text.quoted(at).1,
            };
        }
        self.position = at;
    }

    /// Moves to the `#` that opens the next directive, or to the end of the text.
    pub(crate) fn skip_to_directive(&mut self) {
        loop {
            self.skip_line();
            self.skip_idle_lines();
            if self.next_byte().is_none_or(|byte| byte == b'#') {
                return;
            }
        }
    }

    /// Passes the lines that can open neither a directive nor a block comment. It starts and stops
    /// at the end of a logical line.
    fn skip_idle_lines(&mut self) {
        let text = Text(&self.text);
        let start = self.position;
        let rest = &text.0.as_bytes()[start..];
        let matters = |&at: &usize| rest[at] == b'#' || text.peek(start + at + 1).0 == b'*';
        let first = memchr::memchr2_iter(b'#', b'/', rest).find(matters).unwrap_or(rest.len());
        let ends_logical_line = |&at: &usize| {
            rest[..at].iter().rfind(|byte| !matches!(byte, b' ' | b'\t' | b'\r')) != Some(&b'\\')
        };
        self.position +=
            memchr::memrchr_iter(b'\n', &rest[..first]).find(ends_logical_line).unwrap_or(0);
    }

    /// The end of the comment that the slash at `start` opens, if it opens one.
    fn comment_end(&mut self, start: usize) -> Option<usize> {
        let text = Text(&self.text);
        let bytes = self.text.as_bytes();
        match text.peek(start + 1) {
            (b'/', mut at) => loop {
                let Some(distance) = memchr::memchr2(b'\n', b'\\', &bytes[at..]) else {
                    return Some(bytes.len());
                };
                at += distance;
                if bytes[at] == b'\n' {
                    return Some(at);
                }
                at = text.splice_end(at).unwrap_or(at + 1);
            },
            (b'*', inside) => {
                let mut after_stars = memchr::memchr_iter(b'*', &bytes[inside..])
                    .map(|at| text.peek(inside + at + 1));
                let end = after_stars.find(|&(byte, _)| byte == b'/').map(|(_, end)| end);
                if end.is_none() {
                    self.unclosed_comment = Some(self.span(start, inside));
                }
                end.or(Some(bytes.len()))
            }
            _ => None,
        }
    }
}
