//! The error functions and the gamma functions.

use std::f64::consts::PI;

use lanec_ir::{Op, Type};

use super::exponential::{Accuracy, EXACT_LOG2_E, log, log2_as_pair, split_exp2};
use super::pair::Pair;
use super::polynomials::{ERF, ERFC, LOG_GAMMA, STIRLING};
use super::precision;
use super::trigonometric::of_half_turns;
use crate::term::Term;

/// Limits `x` to a bound, but keeps a NaN, which `min` would not.
fn at_most(x: Term, bound: f64) -> Term {
    x.unless(x.above(bound), bound)
}

/// `erfc(|x|)`, by one polynomial for the whole range as in Shepherd and Laframboise, "Chebyshev
/// approximation of (1 + 2x) exp(x^2) erfc x in 0 <= x < infinity" (1981).
fn tail(x: Term) -> Term {
    let x = at_most(x.abs(), 28.0);
    let (factor, exponent) = split_exp2(-(Pair::product(x, x) * Pair::constant(EXACT_LOG2_E, x)));
    let scaled = ERFC.at((x - 3.0).over(x + 3.0)).over(x.fma(2.0, 1.0));
    (factor * scaled).scaled(exponent)
}

pub(super) fn error_function(x: Term) -> Term {
    (1.0 - tail(x)).with_sign_of(x).unless(x.abs().below(1.0), x * ERF.at(x * x))
}

pub(super) fn error_complement(x: Term) -> Term {
    let tail = tail(x).unless(x.equals(0.0), 1.0);
    tail.unless(x.below(0.0), 2.0 - tail)
}

/// What Stirling's formula must be multiplied by, from 1 up.
fn stirling_factor(x: Term) -> Term {
    STIRLING.at((x + 2.0).reciprocal().fma(-4.0, 1.0))
}

/// Whether `x` is so near zero that gamma is its reciprocal.
fn is_tiny(x: Term) -> Term {
    x.abs().below(2f64.powi(-precision(x)))
}

/// Whether `x` is zero, a negative whole number or the negative infinity.
fn is_pole(x: Term) -> Term {
    x.compare(Op::FloatLessEqual, 0.0) & x.nearest().equals(x)
}

pub(super) fn gamma(x: Term) -> Term {
    // Beyond 200 the result is an infinity or a zero in any precision.
    let magnitude = at_most(x.abs(), 200.0);
    let is_small = magnitude.below(1.0);
    let z = magnitude.unless(is_small, magnitude + 1.0);
    let logarithm = log2_as_pair(z, None, Accuracy::ForPowers) * (z - 0.5)
        + Pair::constant(EXACT_LOG2_E, x) * -z;
    let (factor, exponent) = split_exp2(logarithm);
    let mantissa = factor * stirling_factor(z);
    let positive = mantissa.over(x.like(1.0).unless(is_small, magnitude)).scaled(exponent);
    // gamma(x) = pi / (sin(pi x) gamma(1 - x))
    let divisor = of_half_turns(x)[0] * mantissa * magnitude.unless(is_small, 1.0);
    let negative = x.like(PI).over(divisor).scaled(-exponent);
    positive.unless(x.below(0.0), negative).unless(is_pole(x), f64::NAN).unless(is_tiny(x), 1.0 / x)
}

/// The logarithm of gamma's magnitude, and gamma's sign.
pub(super) fn log_gamma(x: Term) -> [Term; 2] {
    let magnitude = x.abs();
    let is_small = magnitude.below(1.0);
    let logarithm = log(magnitude);
    // Up to 3 the two zeros, at 1 and 2, are factors. Below 1 the argument is one more.
    let from_first = (magnitude - 1.0).unless(is_small, magnitude);
    let from_second = (magnitude - 2.0).unless(is_small, magnitude - 1.0);
    let near_zeros = from_first * from_second * LOG_GAMMA.at(from_second) + 0.0;
    let correction = log(stirling_factor(at_most(magnitude, 2f64.powi(64)))) - 0.5;
    let beyond = (magnitude - 0.5).fma(logarithm - 1.0, correction);
    let positive =
        near_zeros.unless(is_small, near_zeros - logarithm).unless(magnitude.above(3.0), beyond);

    let sine = of_half_turns(x)[0];
    let negative = (PI.ln() - log(sine.abs() * magnitude)) - positive;
    let result =
        positive.unless(x.below(0.0) & !is_tiny(x), negative).unless(is_pole(x), f64::INFINITY);
    let sign = x.integer(Type::I32, 1).unless(x.below(0.0) & sine.below(0.0), -1);
    [result, sign.unless(is_pole(x) | x.is_nan(), 0)]
}
