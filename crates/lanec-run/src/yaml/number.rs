//! Numbers as C spells them, which is what the format uses in place of YAML's own rules.

fn split_sign(text: &str) -> (bool, &str) {
    match text.strip_prefix('-') {
        Some(magnitude) => (true, magnitude),
        None => (false, text.strip_prefix('+').unwrap_or(text)),
    }
}

pub(crate) fn parse_integer(text: &str) -> Option<i128> {
    let (is_negative, magnitude) = split_sign(text);
    let (radix, digits) = match magnitude.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &magnitude[2..]),
        [b'0', b'b' | b'B', ..] => (2, &magnitude[2..]),
        [b'0', b'o', ..] => (8, &magnitude[2..]),
        [b'0', ..] => (8, magnitude),
        _ => (10, magnitude),
    };
    let value = i128::from(u64::from_str_radix(digits, radix).ok()?);
    Some(if is_negative { -value } else { value })
}

pub(crate) fn parse_double(text: &str) -> Option<f64> {
    text.parse()
        .ok()
        .or_else(|| parse_hex_float(text))
        .or_else(|| Some(parse_integer(text)? as f64))
}

fn parse_hex_float(text: &str) -> Option<f64> {
    // The library's arithmetic overflows on a huge exponent.
    let exponent = text.split_once(['p', 'P']).map_or("0", |(_, exponent)| exponent);
    exponent.parse::<i16>().ok().and_then(|_| hexfloat2::parse(text).ok())
}

/// A decimal is rounded once, straight to 32 bits.
pub(crate) fn parse_float(text: &str) -> Option<f32> {
    text.parse().ok().or_else(|| Some(parse_double(text)? as f32))
}

/// Formats a float as C's `%g` does, with six significant digits and no trailing zeros.
pub(crate) fn format_float(value: f64) -> String {
    if value.is_nan() {
        return if value.is_sign_negative() { "-nan" } else { "nan" }.into();
    }
    let scientific = format!("{value:.5e}");
    let Some((mantissa, Ok(exponent))) =
        scientific.split_once('e').map(|(left, right)| (left, right.parse::<i32>()))
    else {
        return scientific;
    };
    let trim = |digits: &str| digits.trim_end_matches('0').trim_end_matches('.').to_owned();
    match exponent {
        -4..5 => trim(&format!("{value:.*}", (5 - exponent) as usize)),
        5 => format!("{value:.0}"),
        _ => format!("{}e{exponent:+03}", trim(mantissa)),
    }
}
