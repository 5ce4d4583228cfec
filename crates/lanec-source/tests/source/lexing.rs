//! Bytes to tokens, and tokens back to text.

use lanec_source::literal::{parse_character, parse_integer, parse_string};
use lanec_source::print_tokens;

use crate::{Run, check, check_error};

#[test]
fn the_longest_token_wins() {
    check("a+++b>>=c<<=d->e...f..g::h", "a ++ + b >>= c <<= d -> e ... f . . g :: h");
    check("1e+5-0x1p-2+.5f 1.#INF 1.0.xx", "1e+5 - 0x1p-2 + .5f 1.#INF 1.0.xx");
    check(r#""a\"//" '\'' L"w" größe"#, r#""a\"//" '\'' L"w" größe"#);
}

#[test]
fn a_splice_may_fall_between_any_two_characters() {
    let source = "#define AB(x) x>>=1.5e+3 /* c */\nAB(\"s\\\"\") // d\n#if 0\n'\"' /*\n#else */\n#endif\n...";
    for splice in ["\\\n", "\\\r\n", "\\ \n\\\n"] {
        for at in 0..=source.len() {
            check(
                &format!("{}{splice}{}", &source[..at], &source[at..]),
                "\"s\\\"\" >>= 1.5e+3 ...",
            );
        }
    }
}

#[test]
fn encodings_and_line_ends_do_not_matter() {
    let source = "#define A 1\r\n// é\r\nA __LINE__\r\n";
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{source}").encode_utf16().flat_map(bytes).collect()
    };
    let windows_1252 = b"#define A 1\n// \xe9\xa9\nA /*\xe2*/__LINE__".to_vec();
    for bytes in [
        format!("\u{feff}{source}").into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        windows_1252,
    ] {
        assert_eq!(Run::of(bytes).clean_text(), "1 3");
    }
}

#[test]
fn an_open_comment_is_an_error() {
    check_error("a\n /*/ b", "2:2: this comment has no closing");
}

#[test]
fn printed_text_lexes_to_the_same_tokens() {
    let run = Run::of(
        "#define I(x) x\n-I(-)1 I(a)I(b) I(/)I(*) I(1)I(.) I(.)I(.)I(.) I(L)\"s\"\nc _Pragma(\"p q\") d",
    );
    assert_eq!(
        Run::of(print_tokens(&run.context, &run.tokens, false)).clean_text(),
        run.clean_text()
    );
}

#[test]
fn printed_text_keeps_its_lines() {
    let run = Run::with("a\n\n  b\n#include \"h\"\nc", &Default::default(), &[("h", "\nx")]);
    let expected = "#line 1 \"main.c\"\na\n\n  b\n#line 2 \"h\"\nx\n#line 5 \"main.c\"\nc\n";
    assert_eq!(print_tokens(&run.context, &run.tokens, true), expected);
}

#[test]
fn literals_have_their_values() {
    let integer =
        |text| parse_integer(text).map(|it| (it.value, it.radix, it.is_unsigned, it.longs));
    assert_eq!(integer("0"), Ok((0, 10, false, 0)));
    assert_eq!(integer("017lu"), Ok((15, 8, true, 1)));
    assert_eq!(integer("0b101"), Ok((5, 2, false, 0)));
    assert_eq!(integer("0xFFFFffffFFFFffffULL"), Ok((u64::MAX, 16, true, 2)));
    for wrong in ["08", "0x", "1lL", "1uu", "1f", "18446744073709551616"] {
        assert!(integer(wrong).is_err(), "{wrong}");
    }
    assert_eq!(parse_string(r#""a\n\101\x42\\\"\u00e9\0""#), Ok(b"a\nAB\\\"\xc3\xa9\0".to_vec()));
    assert!(parse_string(r#""\x100""#).is_err());
    assert_eq!([r"'\xff'", "'ab'"].map(parse_character), [Ok(-1), Ok(0x6162)]);
}
