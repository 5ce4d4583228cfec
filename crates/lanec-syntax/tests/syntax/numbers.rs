//! Constant arithmetic, judged by Rust's own.

use lanec_syntax::NumberKind::{Bool, Float, Signed, Unsigned};
use lanec_syntax::{ArithmeticError, BinaryOp, Number, UnaryOp};

macro_rules! check_integers {
    ($type:ty, $kind:expr) => {
        let number = |value: $type| Number::from_integer($kind, value);
        let values = [0, 1, 7, 33, !0, !6, <$type>::MIN, <$type>::MAX];
        for (a, b) in values.into_iter().flat_map(|a| values.map(|b| (a, b))) {
            let apply = |op| number(a).binary(op, number(b));
            let unless_zero = |divide: fn($type, $type) -> $type| {
                (b != 0).then(|| number(divide(a, b))).ok_or(ArithmeticError::DivisionByZero)
            };
            assert_eq!(apply(BinaryOp::Add), Ok(number(a.wrapping_add(b))));
            assert_eq!(apply(BinaryOp::Subtract), Ok(number(a.wrapping_sub(b))));
            assert_eq!(apply(BinaryOp::Multiply), Ok(number(a.wrapping_mul(b))));
            assert_eq!(apply(BinaryOp::Divide), unless_zero(<$type>::wrapping_div));
            assert_eq!(apply(BinaryOp::Remainder), unless_zero(<$type>::wrapping_rem));
            assert_eq!(apply(BinaryOp::ShiftLeft), Ok(number(a.wrapping_shl(b as u32))));
            assert_eq!(apply(BinaryOp::ShiftRight), Ok(number(a.wrapping_shr(b as u32))));
            assert_eq!(apply(BinaryOp::BitXor), Ok(number(a ^ b)));
            assert_eq!(apply(BinaryOp::Less), Ok(Number::from_bool(a < b)));
            assert_eq!(apply(BinaryOp::GreaterEqual), Ok(Number::from_bool(a >= b)));
            assert_eq!(number(a).unary(UnaryOp::Negate), Ok(number(a.wrapping_neg())));
            assert_eq!(number(a).unary(UnaryOp::Complement), Ok(number(!a)));
            assert_eq!(number(a).to_integer(), Some(a.into()));
            assert_eq!(number(a).convert(Float(32)).bits, (a as f32).to_bits().into());
        }
    };
}

#[test]
fn integers_wrap_at_their_width() {
    check_integers!(i8, Signed(8));
    check_integers!(u16, Unsigned(16));
    check_integers!(i32, Signed(32));
    check_integers!(i64, Signed(64));
    check_integers!(u64, Unsigned(64));
}

#[test]
fn floats_round_at_their_width() {
    let single = |value: f32| Number::from_float(Float(32), value.into());
    assert_eq!(single(0.1).binary(BinaryOp::Add, single(0.2)), Ok(single(0.1 + 0.2)));
    assert_eq!(single(-7.5).binary(BinaryOp::Remainder, single(2.0)), Ok(single(-1.5)));
    assert_eq!(single(0.0).unary(UnaryOp::Negate).map(|zero| zero.bits), Ok(0x8000_0000));
    assert_eq!(
        single(1.0).binary(BinaryOp::BitOr, single(1.0)),
        Err(ArithmeticError::NotAnInteger)
    );
    let nan = single(0.0).binary(BinaryOp::Divide, single(0.0)).unwrap();
    assert_eq!(nan.bits, 0x7fc0_0000);
    let compared = [BinaryOp::Equal, BinaryOp::NotEqual, BinaryOp::LessEqual]
        .map(|op| nan.binary(op, nan).unwrap().is_true());
    assert_eq!(compared, [false, true, false]);
}

#[test]
fn halves_are_rounded_once() {
    let midpoint = 1.0 + 2f64.powi(-11);
    let values = [
        midpoint,
        midpoint.next_up(),
        65519.0,
        65520.0,
        2f64.powi(-25),
        2f64.powi(-25).next_up(),
        -1e300,
    ];
    assert_eq!(
        values.map(|value| Number::from_float(Float(16), value).bits),
        [0x3c00, 0x3c01, 0x7bff, 0x7c00, 0, 1, 0xfc00]
    );
}

#[test]
fn conversions_extend_truncate_and_saturate() {
    assert_eq!(Number::from_integer(Signed(16), -2).convert(Unsigned(64)).bits, u64::MAX - 1);
    assert_eq!(Number::from_integer(Unsigned(32), 256).convert(Bool), Number::from_bool(true));
    let to = |kind, value| Number::from_float(Float(64), value).convert(kind).to_integer().unwrap();
    assert_eq!([-2.9, 1e20, f64::NAN].map(|value| to(Signed(32), value)), [-2, i32::MAX.into(), 0]);
    assert_eq!([to(Unsigned(8), -1.0), to(Bool, 0.25), to(Bool, -0.0)], [0, 1, 0]);
}
