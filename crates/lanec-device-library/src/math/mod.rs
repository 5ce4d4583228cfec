//! The math and common functions of scalars, with the bounds and the special cases of chapter 7 of
//! <https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_C.html>.
//!
//! One piece of code serves `float` and `double`, with a polynomial for each. A `half` is computed
//! as a `float`.

mod exact;
mod exponential;
mod pair;
mod polynomials;
mod special;
mod trigonometric;

use std::f64::consts::{LOG2_10, LOG2_E, LOG10_2, PI};

use lanec_cl_builtins::spirv::OpenclStd100Op as Std;
use lanec_ir::{Op, Type};

pub(crate) use self::exponential::inverse_root;
use self::polynomials::Polynomial;
use self::trigonometric::Unit;
use crate::term::Term;

impl Polynomial {
    /// Evaluates the polynomial by Horner's rule.
    fn at<'c>(&self, x: Term<'c>) -> Term<'c> {
        let singles = || self.single.iter().map(|&coefficient| coefficient.into()).collect();
        let mut coefficients: Vec<f64> = if x.is_double() { self.double.into() } else { singles() };
        let highest = x.like(coefficients.pop().expect("a polynomial has coefficients"));
        coefficients.into_iter().rfold(highest, |sum, coefficient| sum.fma(x, coefficient))
    }

    /// `x + x^3 P(x^2)`, the form of an odd function whose slope is 1 at zero.
    fn odd<'c>(&self, x: Term<'c>) -> Term<'c> {
        let square = x * x;
        x.fma(square * self.at(square), x)
    }
}

/// How many bits a float's significand has.
fn precision(x: Term) -> i32 {
    if x.is_double() { 53 } else { 24 }
}

/// The function that may stand for another on floats, under `-cl-unsafe-math-optimizations`.
pub(crate) fn relaxed(function: Std) -> Std {
    match function {
        Std::exp => Std::native_exp,
        Std::exp2 => Std::native_exp2,
        Std::log => Std::native_log,
        Std::log2 => Std::native_log2,
        Std::powr => Std::native_powr,
        Std::rsqrt => Std::native_rsqrt,
        other => other,
    }
}

/// Gives the function's result, and then the one that it stores through a pointer.
pub(crate) fn build<'c>(function: Std, arguments: &[Term<'c>]) -> Option<Vec<Term<'c>>> {
    if let Some(result) = at_any_width(function, arguments) {
        return Some(vec![result]);
    } else if arguments[0].ty != Type::F16 {
        return two_results(function, arguments)
            .map(Vec::from)
            .or_else(|| Some(vec![one_result(function, arguments)?]));
    }
    let widened: Vec<Term> = arguments
        .iter()
        .map(|&it| if it.ty == Type::F16 { it.to(Type::F32) } else { it })
        .collect();
    let results = build(function, &widened)?.into_iter();
    let mut results: Vec<Term> =
        results.map(|it| if it.ty == Type::F32 { it.narrowed() } else { it }).collect();
    if function == Std::fract {
        results[0] = exact::below_one(results[0]);
    }
    Some(results)
}

/// The functions that need no more precision than their operands have.
fn at_any_width<'c>(function: Std, arguments: &[Term<'c>]) -> Option<Term<'c>> {
    Some(match (function, arguments) {
        (Std::copysign, &[x, y]) => x.with_sign_of(y),
        (Std::round, &[x]) => x.intrinsic("round.$r", x.ty, &[]),
        (Std::nextafter, &[x, y]) => exact::next_after(x, y),
        (Std::nan, &[code]) => exact::quiet_nan(code)?,
        (Std::fdim, &[x, y]) => (x - y).unless(x.compare(Op::FloatLessEqual, y), 0.0),
        (Std::maxmag, &[x, y]) => {
            x.max(y).unless(x.abs().above(y.abs()), x).unless(y.abs().above(x.abs()), y)
        }
        (Std::minmag, &[x, y]) => {
            x.min(y).unless(x.abs().below(y.abs()), x).unless(y.abs().below(x.abs()), y)
        }
        (Std::sign, &[x]) => {
            x.like(1.0).unless(x.equals(0.0), 0.0).with_sign_of(x).unless(x.is_nan(), 0.0)
        }
        (Std::step, &[edge, x]) => x.like(1.0).unless(x.below(edge), 0.0),
        _ => return None,
    })
}

fn hypotenuse<'c>(x: Term<'c>, y: Term<'c>) -> Term<'c> {
    let length =
        crate::geometry::length(&[x, y]).unless(x.equals(0.0) | y.equals(0.0), (x + y).abs());
    length.unless(x.is_infinite() | y.is_infinite(), f64::INFINITY)
}

fn two_results<'c>(function: Std, arguments: &[Term<'c>]) -> Option<[Term<'c>; 2]> {
    Some(match (function, arguments) {
        (Std::sincos, &[x]) => trigonometric::sine_and_cosine(x),
        (Std::lgamma_r, &[x]) => special::log_gamma(x),
        (Std::frexp, &[x]) => [x.mantissa(), x.exponent()],
        (Std::fract, &[x]) => exact::fraction(x),
        (Std::modf, &[x]) => exact::split(x),
        (Std::remquo, &[x, y]) => exact::nearest_remainder(x, y),
        _ => return None,
    })
}

fn one_result<'c>(function: Std, arguments: &[Term<'c>]) -> Option<Term<'c>> {
    use Unit::{HalfTurns, Radians};
    Some(match (function, arguments) {
        (Std::exp | Std::half_exp, &[x]) => exponential::exp(x),
        (Std::exp2 | Std::half_exp2, &[x]) => exponential::exp2(x),
        (Std::exp10 | Std::half_exp10, &[x]) => exponential::exp10(x),
        (Std::expm1, &[x]) => exponential::exp_minus_one(x),
        (Std::log | Std::half_log, &[x]) => exponential::log(x),
        (Std::log2 | Std::half_log2, &[x]) => exponential::log2(x),
        (Std::log10 | Std::half_log10, &[x]) => exponential::log10(x),
        (Std::log1p, &[x]) => exponential::log_of_one_plus(x),
        (Std::pow, &[x, y]) => exponential::power(x, y),
        (Std::powr | Std::half_powr, &[x, y]) => exponential::power_of_positive(x, y),
        (Std::pown, &[x, n]) => exponential::whole_power(x, n),
        (Std::rootn, &[x, n]) => exponential::whole_root(x, n),
        (Std::cbrt, &[x]) => exponential::cube_root(x),
        (Std::rsqrt, &[x]) => inverse_root(x),
        (Std::hypot, &[x, y]) => hypotenuse(x, y),
        (Std::sinh, &[x]) => exponential::sinh(x),
        (Std::cosh, &[x]) => exponential::cosh(x),
        (Std::tanh, &[x]) => exponential::tanh(x),
        (Std::asinh, &[x]) => exponential::asinh(x),
        (Std::acosh, &[x]) => exponential::acosh(x),
        (Std::atanh, &[x]) => exponential::atanh(x),

        (Std::sin | Std::half_sin, &[x]) => trigonometric::sine_and_cosine(x)[0],
        (Std::cos | Std::half_cos, &[x]) => trigonometric::sine_and_cosine(x)[1],
        (Std::tan | Std::half_tan, &[x]) => trigonometric::tangent(x),
        (Std::sinpi, &[x]) => trigonometric::of_half_turns(x)[0],
        (Std::cospi, &[x]) => trigonometric::of_half_turns(x)[1],
        (Std::tanpi, &[x]) => trigonometric::tangent_of_half_turns(x),
        (Std::asin, &[x]) => Radians.arcsine(x),
        (Std::asinpi, &[x]) => HalfTurns.arcsine(x),
        (Std::acos, &[x]) => Radians.arccosine(x),
        (Std::acospi, &[x]) => HalfTurns.arccosine(x),
        (Std::atan, &[x]) => Radians.arctangent(x),
        (Std::atanpi, &[x]) => HalfTurns.arctangent(x),
        (Std::atan2, &[y, x]) => Radians.angle(y, x),
        (Std::atan2pi, &[y, x]) => HalfTurns.angle(y, x),

        (Std::erf, &[x]) => special::error_function(x),
        (Std::erfc, &[x]) => special::error_complement(x),
        (Std::tgamma, &[x]) => special::gamma(x),
        (Std::lgamma, &[x]) => special::log_gamma(x)[0],

        (Std::fmod, &[x, y]) => exact::remainder(x, y),
        (Std::remainder, &[x, y]) => exact::nearest_remainder(x, y)[0],
        (Std::ldexp, &[x, exponent]) => x.scaled(exponent),
        (Std::ilogb, &[x]) => exact::whole_exponent(x),
        (Std::logb, &[x]) => exact::float_exponent(x),

        (Std::degrees, &[x]) => x * (180.0 / PI),
        (Std::radians, &[x]) => x * (PI / 180.0),
        (Std::mix, &[x, y, weight]) => (y - x).fma(weight, x),
        (Std::smoothstep, &[low, high, x]) => {
            let t = ((x - low) / (high - low)).max(0.0).min(1.0);
            t * t * t.fma(-2.0, 3.0)
        }

        (Std::native_exp, &[x]) => (x * LOG2_E).rough_exp2(),
        (Std::native_exp2, &[x]) => x.rough_exp2(),
        (Std::native_exp10, &[x]) => (x * LOG2_10).rough_exp2(),
        (Std::native_log, &[x]) => x.roughly(Op::Log, &[]),
        (Std::native_log2, &[x]) => x.roughly(Op::Log2, &[]),
        (Std::native_log10, &[x]) => x.roughly(Op::Log2, &[]) * LOG10_2,
        (Std::native_powr, &[x, y]) => (x.roughly(Op::Log2, &[]) * y).rough_exp2(),
        (Std::native_sin, &[x]) => x.roughly(Op::Sin, &[]),
        (Std::native_cos, &[x]) => x.roughly(Op::Cos, &[]),
        (Std::native_tan, &[x]) => x.roughly(Op::Sin, &[]) * x.roughly(Op::Cos, &[]).reciprocal(),
        (Std::native_sqrt | Std::half_sqrt, &[x]) => x.root(),
        (Std::native_rsqrt | Std::half_rsqrt, &[x]) => x.intrinsic("amdgcn.rsq.$r", x.ty, &[]),
        (Std::native_recip | Std::half_recip, &[x]) => x.reciprocal(),
        (Std::native_divide, &[x, y]) => x.roughly(Op::FloatDivide, &[y]),
        (Std::half_divide, &[x, y]) => x / y,
        _ => return None,
    })
}
