//! The values of literals. Their types are each language's own business.

pub use lanec_source::literal::{
    IntegerLiteral, LiteralError, parse_character, parse_integer, parse_string,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FloatLiteral {
    /// Rounded once from the text: to single precision under the suffix `f`, otherwise to double.
    pub value: f64,
    pub suffix: FloatSuffix,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatSuffix {
    None,
    /// `h`
    Half,
    /// `f`
    Float,
    /// `l`, or `lf`
    Long,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NumberLiteral {
    Integer(IntegerLiteral),
    Float(FloatLiteral),
}

/// The value of a `Number` token.
pub fn parse_number(text: &str) -> Result<NumberLiteral, LiteralError> {
    let hexadecimal = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"));
    let exponent = if hexadecimal.is_some() { b'p' } else { b'e' };
    if !text.bytes().any(|byte| byte == b'.' || byte.to_ascii_lowercase() == exponent) {
        return parse_integer(text).map(NumberLiteral::Integer);
    }
    let float = match text.strip_prefix("1.#INF") {
        Some(suffix) => FloatLiteral { value: f64::INFINITY, suffix: float_suffix(suffix)? },
        None => {
            let text = hexadecimal.unwrap_or(text);
            let (number, suffix) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
            let suffix = float_suffix(suffix)?;
            let value = match (hexadecimal, suffix) {
                (Some(_), _) => hexadecimal_float(number, suffix),
                (None, FloatSuffix::Float) => number.parse::<f32>().ok().map(f64::from),
                (None, _) => number.parse().ok(),
            };
            FloatLiteral { value: value.ok_or("this floating-point number is malformed")?, suffix }
        }
    };
    Ok(NumberLiteral::Float(float))
}

/// Splits HLSL's `1.xxx` or `0.5f.rr.x`, which is one token, into the number and its swizzles.
pub fn split_swizzle(text: &str) -> Option<(&str, &str)> {
    let is_component = |byte: u8| b"xyzwrgba".contains(&byte);
    let is_swizzle = |part: &&str| !part.is_empty() && part.bytes().all(is_component);
    text.bytes().last().filter(|&last| is_component(last))?;
    let length: usize = text.rsplit('.').take_while(is_swizzle).map(|part| part.len() + 1).sum();
    let (number, swizzles) = text.split_at(text.len().checked_sub(length)?);
    Some((number, swizzles.strip_prefix('.')?))
}

fn float_suffix(text: &str) -> Result<FloatSuffix, LiteralError> {
    match text {
        "" => Ok(FloatSuffix::None),
        "f" | "F" => Ok(FloatSuffix::Float),
        "h" | "H" => Ok(FloatSuffix::Half),
        "l" | "L" | "lf" | "LF" => Ok(FloatSuffix::Long),
        _ => Err("this floating-point number has an invalid suffix"),
    }
}

/// The value of what follows `0x`, rounded to nearest even.
fn hexadecimal_float(text: &str, suffix: FloatSuffix) -> Option<f64> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut significand = 0u128;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u128::from(digit.to_digit(16)?);
        if significand >> 120 == 0 {
            significand = significand << 4 | digit;
        } else {
            // Far below the last bit that is kept, it only matters whether anything is there.
            significand |= u128::from(digit != 0);
            exponent += 4;
        }
    }
    let (precision, least_exponent) =
        if suffix == FloatSuffix::Float { (24, -149) } else { (53, -1074) };
    let width = i64::from(128 - significand.leading_zeros());
    let dropped = (width - precision).max(least_exponent - exponent).clamp(0, 127);
    if dropped > 0 {
        let is_odd = significand >> dropped & 1;
        significand = (significand + (1 << (dropped - 1)) - 1 + is_odd) >> dropped;
    }
    let value = libm::scalbn(significand as f64, (exponent + dropped).clamp(-4096, 4096) as i32);
    let value = if suffix == FloatSuffix::Float { f64::from(value as f32) } else { value };
    (whole.len() + fraction.len() > 0).then_some(value)
}
