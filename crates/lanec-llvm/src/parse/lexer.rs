//! Splits text into tokens, which borrow from it.

use memchr::memchr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A keyword, `iN` or `...`.
    Word,
    Number,
    String,
    /// `name:`
    Label,
    /// `%name`
    Local,
    /// `@name`
    Global,
    /// `$name`
    Comdat,
    /// `!name` or `!0`
    Metadata,
    /// `#0` or `#dbg_value`
    Hash,
    Punctuation(u8),
    UnclosedString,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    /// The token's text, without its sigil, quotes or colon.
    pub text: &'a str,
    pub quoted: bool,

    pub start: usize,
    pub end: usize,
}

pub(crate) fn is_name_byte(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0u8;
        while byte < 128 {
            table[byte as usize] =
                byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_');
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

/// Lexes the first token at or after `position`. Nearly all that a compiler prints is punctuation,
/// a word or a numbered value after at most one space, so those have a fast path.
pub(super) fn token_at(source: &str, position: usize) -> Token<'_> {
    let bytes = source.as_bytes();
    let start = position + usize::from(bytes.get(position) == Some(&b' '));
    let token = |kind, text, end| Token { kind, text, quoted: false, start, end };
    let (kind, from) = match bytes.get(start) {
        Some(&sign @ (b',' | b'(' | b')' | b'=' | b'<' | b'>' | b'[' | b']')) => {
            return token(Kind::Punctuation(sign), "", start + 1);
        }
        Some(b'%') => (Kind::Local, start + 1),
        Some(b'a'..=b'z') => (Kind::Word, start),
        _ => return any_token_at(source, position),
    };
    let end = name_end(bytes, from);
    match source.get(from..end) {
        Some(text) if end > from && bytes.get(end) != Some(&b':') => token(kind, text, end),
        _ => any_token_at(source, position),
    }
}

fn name_end(bytes: &[u8], mut end: usize) -> usize {
    while bytes.get(end).is_some_and(|&byte| is_name_byte(byte)) {
        end += 1;
    }
    end
}

fn block_comment(bytes: &[u8]) -> Option<usize> {
    Some(memchr::memmem::find(bytes.strip_prefix(b"/*")?, b"*/")? + 4)
}

#[inline(never)]
fn any_token_at(source: &str, mut position: usize) -> Token<'_> {
    let bytes = source.as_bytes();

    loop {
        match bytes.get(position) {
            Some(b' ' | b'\t' | b'\r' | b'\n' | 0) => position += 1,

            Some(b'/') if let Some(length) = block_comment(&bytes[position..]) => {
                position += length
            }
            Some(b';') => {
                position = memchr(b'\n', &bytes[position..])
                    .map_or(bytes.len(), |length| position + length)
            }
            _ => break,
        }
    }
    let start = position;
    let token = |kind, text, quoted, end| Token { kind, text, quoted, start, end };
    let Some(&first) = bytes.get(start) else { return token(Kind::End, "", false, start) };
    let next = bytes.get(start + 1).copied().unwrap_or(0);
    let (kind, from) = match first {
        b'%' => (Kind::Local, start + 1),
        b'@' => (Kind::Global, start + 1),
        b'$' if bytes.get(name_end(bytes, start)) != Some(&b':') => (Kind::Comdat, start + 1),
        b'#' => (Kind::Hash, start + 1),
        b'!' if is_name_byte(next) || next == b'\\' => (Kind::Metadata, start + 1),
        b'"' => (Kind::String, start),
        b'0'..=b'9' | b'-' => (Kind::Number, start),
        b'+' if next.is_ascii_digit() => (Kind::Number, start + 1),
        _ if is_name_byte(first) => (Kind::Word, start),
        _ => {
            return token(
                Kind::Punctuation(first),
                "",
                false,
                source.ceil_char_boundary(start + 1),
            );
        }
    };
    let quoted = bytes.get(from) == Some(&b'"');
    let (text, end) = if quoted {
        let Some(length) = memchr(b'"', &bytes[from + 1..]) else {
            return token(Kind::UnclosedString, "", false, from + 1);
        };
        (&source[from + 1..from + 1 + length], from + length + 2)
    } else {
        let mut end = name_end(bytes, from);
        if kind == Kind::Number && bytes.get(end) == Some(&b'+') {
            end = name_end(bytes, end + 1);
        }
        // The name of metadata keeps its escapes.
        while kind == Kind::Metadata && bytes.get(end) == Some(&b'\\') {
            end = name_end(bytes, end + 1);
        }
        if end == from {
            return token(Kind::Punctuation(first), "", false, end);
        }
        (&source[from..end], end)
    };
    if from == start && bytes.get(end) == Some(&b':') {
        return token(Kind::Label, text, quoted, end + 1);
    }
    token(kind, text, quoted, end)
}

/// Replaces `\\` and `\XX`. Any other backslash stands for itself.
pub(super) fn unescape(text: &str) -> Vec<u8> {
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text.as_bytes();
    loop {
        let (byte, length) = match *rest {
            [] => return bytes,
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] if let Some((high, low)) = digit(high).zip(digit(low)) => {
                ((high << 4 | low) as u8, 3)
            }
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

/// A symbol is a string, but a name in LLVM is any bytes. Where they are not UTF-8, each byte from
/// 128 on becomes a character of the last private plane.
const RAW_BYTES: u32 = 0x10_fe00;

pub(super) fn as_symbol(bytes: &[u8]) -> String {
    match std::str::from_utf8(bytes) {
        Ok(text) if text.chars().all(|each| raw_byte(each).is_none()) => text.to_owned(),
        _ => {
            let codes =
                bytes.iter().map(|&byte| u32::from(byte) + u32::from(byte >> 7) * RAW_BYTES);
            codes.filter_map(char::from_u32).collect()
        }
    }
}

pub(crate) fn raw_byte(character: char) -> Option<u8> {
    u8::try_from(u32::from(character).checked_sub(RAW_BYTES)?).ok().filter(|&byte| byte >= 128)
}
