//! The values of integer, character and string literals, which `#if` needs as much as the parsers
//! do.

/// What is wrong with a literal.
pub type LiteralError = &'static str;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntegerLiteral {
    pub value: u64,
    /// 2, 8, 10 or 16. C gives only decimal literals a signed type at any size.
    pub radix: u8,
    /// Whether the suffix has a `u`.
    pub is_unsigned: bool,
    /// How many `l`s the suffix has.
    pub longs: u8,
}

pub fn parse_integer(text: &str) -> Result<IntegerLiteral, LiteralError> {
    let (radix, rest) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &text[2..]),
        [b'0', b'0'..=b'9', ..] => (8, text),
        _ => (10, text),
    };
    let length = rest.bytes().take_while(|&byte| char::from(byte).is_digit(radix.max(10))).count();
    let (digits, suffix) = rest.split_at(length);
    let value = u64::from_str_radix(digits, radix).map_err(|error| match error.kind() {
        std::num::IntErrorKind::PosOverflow => "this integer does not fit in 64 bits",
        std::num::IntErrorKind::Empty => "this number has no digits",
        _ => "this number has a digit that its base lacks",
    })?;
    let without_u = suffix.strip_prefix(['u', 'U']).or_else(|| suffix.strip_suffix(['u', 'U']));
    let longs = match without_u.unwrap_or(suffix) {
        "" => 0,
        "l" | "L" => 1,
        "ll" | "LL" => 2,
        _ => return Err("this integer has an invalid suffix"),
    };
    Ok(IntegerLiteral { value, radix: radix as u8, is_unsigned: without_u.is_some(), longs })
}

/// The value of a character literal, given with its quotes. `char` is signed; several characters
/// pack into an `int`.
pub fn parse_character(text: &str) -> Result<i32, LiteralError> {
    match parse_string(text)?[..] {
        [] => Err("this character literal is empty"),
        [byte] => Ok((byte as i8).into()),
        ref bytes if bytes.len() <= 4 => {
            Ok(bytes.iter().fold(0, |value, &byte| value << 8 | i32::from(byte)))
        }
        _ => Err("this character literal is too long"),
    }
}

/// The bytes of a string literal, given with its quotes.
pub fn parse_string(text: &str) -> Result<Vec<u8>, LiteralError> {
    let inside = text.strip_prefix("u8").unwrap_or(text).strip_prefix(['"', '\'']);
    let mut rest = inside.ok_or("a wide literal is not supported yet")?;
    rest = rest.strip_suffix(['"', '\'']).unwrap_or(rest);
    let mut bytes = Vec::with_capacity(rest.len());
    while let Some((plain, escaped)) = rest.split_once('\\') {
        bytes.extend_from_slice(plain.as_bytes());
        rest = escape_sequence(escaped, &mut bytes)?;
    }
    bytes.extend_from_slice(rest.as_bytes());
    Ok(bytes)
}

/// Appends what the text after a backslash stands for, and returns the text after that.
fn escape_sequence<'a>(text: &'a str, bytes: &mut Vec<u8>) -> Result<&'a str, LiteralError> {
    const OUT_OF_RANGE: LiteralError = "this escape sequence is out of range";
    let number = |text: &'a str, radix: u32, most: usize| {
        let (digits, rest) =
            text.split_at(text.chars().take(most).take_while(|c| c.is_digit(radix)).count());
        u32::from_str_radix(digits, radix)
            .map(|value| (value, rest))
            .map_err(|_| "this escape sequence is malformed")
    };
    let mut characters = text.chars();
    let first = characters.next().unwrap_or('\\');
    let after = characters.as_str();
    let (value, rest) = match first {
        '0'..='7' => number(text, 8, 3)?,
        'x' => number(after, 16, usize::MAX)?,
        'u' | 'U' => {
            let (value, rest) = number(after, 16, if first == 'u' { 4 } else { 8 })?;
            bytes.extend(
                char::from_u32(value).ok_or(OUT_OF_RANGE)?.encode_utf8(&mut [0; 4]).bytes(),
            );
            return Ok(rest);
        }
        'a' => (7, after),
        'b' => (8, after),
        't' => (9, after),
        'n' => (10, after),
        'v' => (11, after),
        'f' => (12, after),
        'r' => (13, after),
        'e' => (27, after),
        '\\' => (92, after),
        // Quotes, `?` and unknown escapes stand for themselves.
        _ => return Ok(text),
    };
    bytes.push(u8::try_from(value).map_err(|_| OUT_OF_RANGE)?);
    Ok(rest)
}
