//! Floating-point literals.

use lanec_syntax::literal::{FloatSuffix, NumberLiteral, parse_number, split_swizzle};

#[track_caller]
fn float(text: &str) -> (f64, FloatSuffix) {
    match parse_number(text) {
        Ok(NumberLiteral::Float(literal)) => (literal.value, literal.suffix),
        other => panic!("{text} is {other:?}"),
    }
}

#[test]
fn decimal_floats_are_rounded_once() {
    assert_eq!(float("1."), (1.0, FloatSuffix::None));
    assert_eq!(float(".5h"), (0.5, FloatSuffix::Half));
    assert_eq!(float("25E-2L"), (0.25, FloatSuffix::Long));
    assert_eq!(float("1.#INF"), (f64::INFINITY, FloatSuffix::None));
    // Just above the midpoint of two floats, which is the nearest double.
    assert_eq!(
        float("1.00000005960464477539062500001f"),
        (1f32.next_up().into(), FloatSuffix::Float)
    );
}

#[test]
fn hexadecimal_floats_round_to_nearest_even() {
    let cases = [
        ("0x1.8p1", 3.0),
        ("0x.Fp+4f", 15.0),
        ("0x0p0", 0.0),
        ("0x1.fffffep127f", f32::MAX.into()),
        ("0x1.ffffffp127f", f64::INFINITY),
        ("0x1.000001p0f", 1.0),
        ("0x1.000003p0f", 1f32.next_up().next_up().into()),
        ("0x1.0000010000000000000000000000000000000001p0f", 1f32.next_up().into()),
        ("0x1p-1074", f64::from_bits(1)),
        ("0x1p-1075", 0.0),
        ("0x1.1p-150f", f32::from_bits(1).into()),
        ("0x1p-99999", 0.0),
    ];
    for (text, value) in cases {
        assert_eq!(float(text).0, value, "{text}");
    }
}

#[test]
fn malformed_numbers_are_refused() {
    for text in ["1e", "1e+", "1.0q", "1.2.3", "0x1.8", "0x.p1", "2.#INF"] {
        assert!(parse_number(text).is_err(), "{text}");
    }
    assert!(
        matches!(parse_number("0x1e"), Ok(NumberLiteral::Integer(literal)) if literal.value == 30)
    );
}

#[test]
fn swizzles_come_off_literals() {
    assert_eq!(
        ["1.xxx", "1.0f.rr", "2..x"].map(split_swizzle),
        [("1", "xxx"), ("1.0f", "rr"), ("2.", "x")].map(Some)
    );
    assert_eq!(["0xab", "1.", "1.f"].map(split_swizzle), [None; 3]);
}
