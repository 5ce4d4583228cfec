//! The functions whose results are exact: remainders, and the parts of a float.

use lanec_ir::{Op, Scalar, Type};

use super::precision;
use crate::term::Term;

pub(super) fn quiet_nan(code: Term) -> Option<Term> {
    let ty = Type::float(code.ty.bits())?;
    let quiet = Scalar::from_float(ty, f64::NAN).bits as i64;
    let payload = (quiet & -quiet) - 1;
    Some((code & payload | quiet).bitcast(ty))
}

pub(super) fn next_after<'c>(x: Term<'c>, y: Term<'c>) -> Term<'c> {
    // The order of floats of one sign is that of their bits.
    let bits = x.bits();
    let goes_inwards = x.below(y) ^ x.above(0.0);
    let neighbour = (bits + 1).unless(goes_inwards, bits - 1).bitcast(x.ty);
    let least = bits.like(1).bitcast(x.ty).with_sign_of(y);
    neighbour
        .unless(x.equals(0.0), least)
        .unless(x.equals(y), y)
        .unless(x.is_nan() | y.is_nan(), x + y)
}

/// Replaces 1 by the float before it.
pub(super) fn below_one(fraction: Term) -> Term {
    fraction.unless(fraction.equals(1.0), (fraction.like(1.0).bits() - 1).bitcast(fraction.ty))
}

/// The distance above the floor, and the floor.
pub(super) fn fraction(x: Term) -> [Term; 2] {
    let floor = x.unary(Op::Floor);
    let zero = x.like(0.0).with_sign_of(x);
    [below_one(x - floor).unless(x.is_infinite() | x.equals(0.0), zero), floor]
}

/// The fractional and the whole part, each with the sign of `x`.
pub(super) fn split(x: Term) -> [Term; 2] {
    let whole = x.unary(Op::RoundToZero);
    [(x - whole).unless(x.is_infinite(), 0.0).with_sign_of(x), whole]
}

pub(super) fn whole_exponent(x: Term) -> Term {
    (x.exponent() - 1)
        .unless(!x.is_finite(), i64::from(i32::MAX))
        .unless(x.equals(0.0), i64::from(i32::MIN))
}

pub(super) fn float_exponent(x: Term) -> Term {
    (x.exponent() - 1)
        .to(x.ty)
        .unless(!x.is_finite(), x.abs())
        .unless(x.equals(0.0), f64::NEG_INFINITY)
}

/// Divides the magnitudes, as in long division with digits of many bits. Gives the remainder, and
/// the low bits of the quotient.
fn divide<'c>(x: Term<'c>, y: Term<'c>) -> [Term<'c>; 2] {
    let [dividend, divisor] = [x, y].map(Term::abs);
    let unit = divisor.mantissa();
    let reciprocal = unit.reciprocal();
    // With so few bits in a digit, its estimate is right or one too high.
    let digit_bits = i64::from(precision(x) / 2);
    let distance = dividend.exponent() - divisor.exponent();
    // Half of the dividend's mantissa is less than 1, as each later remainder is.
    let initial = [dividend.mantissa() * 0.5, distance.like(0), distance + 1];
    let [rest, quotient, _] = Term::repeat(
        initial,
        |[.., bits_left]| bits_left.above(0),
        |[rest, quotient, bits_left]| {
            let bits = bits_left.min(digit_bits);
            let raised = rest.scaled(bits);
            let digit = (raised * reciprocal).nearest();
            let rest = (-digit).fma(unit, raised);
            let quotient = (quotient << bits) + digit.to(Type::I32);
            let is_over = rest.below(0.0);
            [
                rest.unless(is_over, rest + unit),
                quotient.unless(is_over, quotient - 1),
                bits_left - bits,
            ]
        },
    );
    let is_less = dividend.below(divisor);
    let is_undefined = !dividend.is_finite() | !divisor.above(0.0);
    let rest = rest.scaled(divisor.exponent()).unless(is_less, dividend);
    [rest.unless(is_undefined, f64::NAN), quotient.unless(is_less | is_undefined, 0)]
}

/// The remainder of a quotient that is rounded towards zero.
pub(super) fn remainder<'c>(x: Term<'c>, y: Term<'c>) -> Term<'c> {
    divide(x, y)[0].with_sign_of(x)
}

/// The remainder of a quotient that is rounded to the nearest, and the quotient's last seven bits.
pub(super) fn nearest_remainder<'c>(x: Term<'c>, y: Term<'c>) -> [Term<'c>; 2] {
    let [rest, quotient] = divide(x, y);
    let missing = y.abs() - rest;
    let rounds_up = missing.below(rest) | missing.equals(rest) & quotient.has_bits(1);
    let quotient = quotient.unless(rounds_up, quotient + 1) & 0x7f;
    [
        rest.unless(rounds_up, -missing).negated_if(x.has_sign()),
        quotient.negated_if(x.has_sign() ^ y.has_sign()),
    ]
}
