//! Exponentials, logarithms, powers, roots and the hyperbolic functions.
//!
//! Nearly all stand on two routines in base 2 that take and give twice the precision. LLVM already
//! expands the plain exponentials and logarithms of a `float` around the machine's instructions.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_10, LOG2_E, LOG10_2};

use lanec_ir::{Op, Type};

use super::pair::{Exact, Pair};
use super::polynomials::{ATANH, EXP2, EXPM1, SINH, TANH};
use super::precision;
use crate::term::Term;

pub(super) const EXACT_LOG2_E: Exact = [LOG2_E, 2.0355273740931033e-17];
const EXACT_LOG2_10: Exact = [LOG2_10, 1.661617516973592e-16];
const EXACT_LN_2: Exact = [LN_2, 2.3190468138462996e-17];
const EXACT_LOG10_2: Exact = [LOG10_2, -2.8037281277851704e-18];
const THIRD: Exact = [1.0 / 3.0, 1.850371707708594e-17];

/// Two to this power overflows, and two to its negative underflows, whatever factor follows.
const FAR: f64 = 2048.0;

/// `2^x`, as a factor near 1 and the exponent that scales it.
pub(super) fn split_exp2(x: Pair) -> (Term, Term) {
    let whole = x.high.nearest();
    let fraction = ((x.high - whole) + x.low).unless(x.high.abs().above(FAR), 0.0);
    let factor = match fraction.is_double() {
        true => fraction.fma(EXP2.at(fraction), 1.0),
        false => fraction.rough_exp2(),
    };
    (factor, whole.max(-FAR).min(FAR).to(Type::I32))
}

fn exp2_of_pair(x: Pair) -> Term {
    let (factor, exponent) = split_exp2(x);
    factor.scaled(exponent)
}

pub(super) fn exp(x: Term) -> Term {
    if x.is_double() { exp2_of_pair(Pair::constant(EXACT_LOG2_E, x) * x) } else { x.unary(Op::Exp) }
}

pub(super) fn exp2(x: Term) -> Term {
    if x.is_double() { exp2_of_pair(Pair { high: x, low: x.like(0.0) }) } else { x.unary(Op::Exp2) }
}

pub(super) fn exp10(x: Term) -> Term {
    exp2_of_pair(Pair::constant(EXACT_LOG2_10, x) * x)
}

pub(super) fn exp_minus_one(x: Term) -> Term {
    let ln_2 = Pair::constant(EXACT_LN_2, x);
    let whole = (x * LOG2_E).nearest();
    let reduced = (-whole).fma(ln_2.low, (-whole).fma(ln_2.high, x));
    let near_zero = (reduced * reduced).fma(EXPM1.at(reduced), reduced);
    // The last doubling keeps the power of two finite for as long as the result is.
    let half_scale = x.like(0.5).scaled(whole.to(Type::I32));
    let general = half_scale.fma(near_zero, half_scale - 0.5) * 2.0;
    let overflows = x.above(if x.is_double() { 710.0 } else { 89.0 });
    let result = general.unless(whole.equals(0.0), near_zero).unless(x.below(-40.0), -1.0);
    result.unless(overflows, f64::INFINITY).with_sign_of(x)
}

/// How accurate a logarithm must be. A power multiplies its error by up to a thousand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Accuracy {
    Plain,
    ForPowers,
}

/// `log2(x + extra)` for a positive, finite `x` and an `extra` below its last place.
///
/// With the mantissa `m` near 1, `ln(m) = 2 atanh(s)` for `s = (m - 1) / (m + 1)`.
pub(super) fn log2_as_pair<'c>(
    x: Term<'c>,
    extra: Option<Term<'c>>,
    accuracy: Accuracy,
) -> Pair<'c> {
    let exponent = x.exponent().unless(x.mantissa().below(FRAC_1_SQRT_2), x.exponent() - 1);
    let mantissa = x.scaled(-exponent);
    let mut numerator = Pair { high: mantissa - 1.0, low: x.like(0.0) };
    let mut denominator = Pair::ordered_sum(x.like(1.0), mantissa);
    if let Some(extra) = extra.map(|extra| extra.scaled(-exponent)) {
        numerator = Pair::ordered_sum(numerator.high, extra);
        denominator.low = denominator.low + extra;
    }
    let reciprocal = denominator.high.reciprocal();
    let s = numerator.high * reciprocal;
    let rest = (-s).fma(denominator.low, (-s).fma(denominator.high, numerator.high));
    let s = Pair { high: s, low: extra.map_or(rest, |_| rest + numerator.low) * reciprocal };

    let square = s.high * s.high;
    let series = ATANH.at(square);
    let atanh = if accuracy == Accuracy::ForPowers && x.is_double() {
        let third = Pair::constant(THIRD, x);
        let factor = Pair::ordered_sum(third.high, square.fma(series, third.low));
        let tail = s * s * s * factor;
        let leading = Pair::ordered_sum(s.high, tail.high);
        Pair { high: leading.high, low: leading.low + (s.low + tail.low) }
    } else {
        let slope = square.fma(s.low, s.low);
        Pair::ordered_sum(s.high, (s.high * square).fma(square.fma(series, THIRD[0]), slope))
    };
    let fraction = atanh * Pair::constant(EXACT_LOG2_E.map(|part| 2.0 * part), x);
    let leading = Pair::ordered_sum(exponent.to(x.ty), fraction.high);
    Pair { high: leading.high, low: leading.low + fraction.low }
}

/// Gives the logarithm of each operand that is not positive and finite.
fn with_special_logarithms<'c>(x: Term<'c>, usual: Term<'c>) -> Term<'c> {
    usual
        .unless(x.is_infinite(), x)
        .unless(x.equals(0.0), f64::NEG_INFINITY)
        .unless(x.below(0.0), f64::NAN)
}

fn logarithm<'c>(x: Term<'c>, extra: Option<Term<'c>>, of_two: Exact) -> Term<'c> {
    let product = log2_as_pair(x, extra, Accuracy::Plain) * Pair::constant(of_two, x);
    with_special_logarithms(x, product.rounded())
}

pub(super) fn log(x: Term) -> Term {
    if x.is_double() { logarithm(x, None, EXACT_LN_2) } else { x.unary(Op::Log) }
}

pub(super) fn log2(x: Term) -> Term {
    match x.is_double() {
        true => with_special_logarithms(x, log2_as_pair(x, None, Accuracy::Plain).rounded()),
        false => x.unary(Op::Log2),
    }
}

pub(super) fn log10(x: Term) -> Term {
    if x.is_double() {
        logarithm(x, None, EXACT_LOG10_2)
    } else {
        x.intrinsic("log10.$r", x.ty, &[])
    }
}

pub(super) fn log_of_one_plus(x: Term) -> Term {
    let sum = Pair::sum(x, x.like(1.0));
    logarithm(sum.high, Some(sum.low), EXACT_LN_2)
        .unless(x.abs().below(2f64.powi(-precision(x))), x)
}

/// The magnitude of `x` to a power. It is a NaN where the logarithm and the exponent are a zero
/// and an infinity.
fn magnitude_to<'c>(x: Term<'c>, times_exponent: impl FnOnce(Pair<'c>) -> Pair<'c>) -> Term<'c> {
    let magnitude = x.abs();
    let Pair { high, low } = log2_as_pair(magnitude, None, Accuracy::ForPowers);
    let high = high.unless(x.is_infinite(), magnitude).unless(x.equals(0.0), f64::NEG_INFINITY);
    exp2_of_pair(times_exponent(Pair { high, low }))
}

pub(super) fn power_of_positive<'c>(x: Term<'c>, y: Term<'c>) -> Term<'c> {
    magnitude_to(x, |logarithm| logarithm * y).unless(x.below(0.0), f64::NAN)
}

pub(super) fn power<'c>(x: Term<'c>, y: Term<'c>) -> Term<'c> {
    let is_whole = |number: Term<'c>| number.unary(Op::RoundToZero).equals(number);
    let is_odd = is_whole(y) & !is_whole(y * 0.5);
    let is_complex = x.below(0.0) & x.is_finite() & !is_whole(y);
    let is_one = y.equals(0.0) | x.equals(1.0) | x.equals(-1.0) & y.is_infinite();
    let magnitude = magnitude_to(x, |logarithm| logarithm * y);
    magnitude
        .with_sign_of(x.like(1.0).unless(is_odd, x))
        .unless(is_complex, f64::NAN)
        .unless(is_one, 1.0)
}

pub(super) fn whole_power<'c>(x: Term<'c>, n: Term<'c>) -> Term<'c> {
    // A `float` cannot hold each `int`, but it holds these two parts.
    let exponent = Pair::ordered_sum((n & !0xff).to(x.ty), (n & 0xff).to(x.ty));
    let magnitude = magnitude_to(x, |logarithm| logarithm * exponent);
    magnitude.negated_if(n.has_bits(1) & x.has_sign()).unless(n.equals(0), 1.0)
}

pub(super) fn whole_root<'c>(x: Term<'c>, n: Term<'c>) -> Term<'c> {
    let degree = n.to(x.ty);
    let high = degree.reciprocal();
    let exponent = Pair { high, low: (-high).fma(degree, 1.0) * high };
    let magnitude = magnitude_to(x, |logarithm| logarithm * exponent);
    let is_undefined = n.equals(0) | x.below(0.0) & !n.has_bits(1);
    magnitude.negated_if(n.has_bits(1) & x.has_sign()).unless(is_undefined, f64::NAN)
}

pub(super) fn cube_root(x: Term) -> Term {
    let third = (x.exponent().to(Type::F32) * THIRD[0]).nearest().to(Type::I32);
    let reduced = x.abs().scaled(third * -3);
    let logarithm = reduced.to(Type::F32).intrinsic("amdgcn.log.$r", Type::F32, &[]);
    let mut root = (logarithm * THIRD[0]).rough_exp2().to(x.ty);
    // Each of Newton's steps doubles the bits that are right.
    let slope = (root * root).reciprocal() * THIRD[0];
    for _ in 0..precision(x) / 24 {
        root = (-root * root).fma(root, reduced).fma(slope, root);
    }
    root.scaled(third).with_sign_of(x).unless(x.equals(0.0) | x.is_infinite(), x)
}

pub(crate) fn inverse_root(x: Term) -> Term {
    if x.is_double() {
        let estimate = x.intrinsic("amdgcn.rsq.$r", x.ty, &[]);
        let error = (-x * estimate).fma(estimate, 1.0);
        let refined = (estimate * error).fma(error.fma(0.375, 0.5), estimate);
        return refined.unless(refined.is_nan(), estimate);
    }
    // The machine takes a denormal `float` as zero.
    let is_tiny = x.below(f64::from(f32::MIN_POSITIVE));
    let estimate = x.unless(is_tiny, x * 2f64.powi(24)).intrinsic("amdgcn.rsq.$r", x.ty, &[]);
    estimate.unless(is_tiny, estimate * 2f64.powi(12))
}

/// `e^|x| / 2` and `e^-|x| / 2`. The second is right only where it matters beside the first.
fn half_exponentials(x: Term) -> [Term; 2] {
    let (factor, exponent) = split_exp2(Pair::constant(EXACT_LOG2_E, x) * x.abs());
    let growing = factor.scaled(exponent - 1);
    [growing, growing.min(2f64.powi(64)).reciprocal() * 0.25]
}

pub(super) fn sinh(x: Term) -> Term {
    let [growing, falling] = half_exponentials(x);
    (growing - falling).unless(x.abs().below(1.0), SINH.odd(x)).with_sign_of(x)
}

pub(super) fn cosh(x: Term) -> Term {
    let [growing, falling] = half_exponentials(x);
    growing + falling
}

pub(super) fn tanh(x: Term) -> Term {
    let doubled = x.abs() * 2.0;
    // Beyond 40 the result is 1 in any precision.
    let growing = exp(doubled.unless(doubled.above(40.0), 40.0));
    let general = (growing + 1.0).reciprocal().fma(-2.0, 1.0);
    general.unless(x.abs().below(0.625), TANH.odd(x)).with_sign_of(x)
}

/// `ln(1 + excess)`, which is `ln(2x)` where `x` is so large that its square might overflow.
fn area<'c>(x: Term<'c>, excess: Term<'c>) -> Term<'c> {
    let is_large = x.above(2f64.powi(precision(x)));
    let logarithm = log_of_one_plus(excess.unless(is_large, x));
    logarithm.unless(is_large, logarithm + LN_2)
}

pub(super) fn asinh(x: Term) -> Term {
    let square = x * x;
    area(x.abs(), x.abs() + square.over(x.fma(x, 1.0).root() + 1.0)).with_sign_of(x)
}

pub(super) fn acosh(x: Term) -> Term {
    let t = x - 1.0;
    area(x, t + t.fma(t, t + t).root()).unless(x.below(1.0), f64::NAN)
}

pub(super) fn atanh(x: Term) -> Term {
    let t = x.abs();
    let doubled = log_of_one_plus((t + t) / (1.0 - t));
    (doubled * 0.5).unless(t.above(1.0), f64::NAN).with_sign_of(x)
}
