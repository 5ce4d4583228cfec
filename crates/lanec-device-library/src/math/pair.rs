//! Numbers of twice the precision, each the unevaluated sum of two floats. The algorithms are those
//! of Dekker, "A floating-point technique for extending the available precision" (1971).

use std::ops::{Add, Mul, Neg};

use crate::term::Term;

#[derive(Clone, Copy)]
pub(super) struct Pair<'c> {
    pub(super) high: Term<'c>,
    pub(super) low: Term<'c>,
}

/// A constant as the sum of two doubles.
pub(super) type Exact = [f64; 2];

impl<'c> Pair<'c> {
    pub(super) fn constant([high, low]: Exact, like: Term<'c>) -> Pair<'c> {
        let rounded = if like.is_double() { high } else { (high as f32).into() };
        Pair { high: like.like(rounded), low: like.like(high - rounded + low) }
    }

    /// An exact sum.
    pub(super) fn sum(a: Term<'c>, b: Term<'c>) -> Pair<'c> {
        let high = a + b;
        let from_b = high - a;
        Pair { high, low: (a - (high - from_b)) + (b - from_b) }
    }

    /// An exact sum, where the first term is zero or has the greater exponent.
    pub(super) fn ordered_sum(greater: Term<'c>, less: Term<'c>) -> Pair<'c> {
        let high = greater + less;
        Pair { high, low: less - (high - greater) }
    }

    /// An exact product.
    pub(super) fn product(a: Term<'c>, b: Term<'c>) -> Pair<'c> {
        let high = a * b;
        Pair { high, low: a.fma(b, -high) }
    }

    pub(super) fn rounded(self) -> Term<'c> {
        self.high + self.low
    }
}

/// The high part of a product is right even where it is infinite.
impl<'c> Mul<Term<'c>> for Pair<'c> {
    type Output = Pair<'c>;

    fn mul(self, factor: Term<'c>) -> Pair<'c> {
        let leading = Pair::product(self.high, factor);
        Pair { high: leading.high, low: self.low.fma(factor, leading.low) }
    }
}

impl<'c> Mul for Pair<'c> {
    type Output = Pair<'c>;

    fn mul(self, factor: Pair<'c>) -> Pair<'c> {
        let leading = self * factor.high;
        Pair { high: leading.high, low: self.high.fma(factor.low, leading.low) }
    }
}

impl<'c> Add for Pair<'c> {
    type Output = Pair<'c>;

    fn add(self, other: Pair<'c>) -> Pair<'c> {
        let leading = Pair::sum(self.high, other.high);
        Pair { high: leading.high, low: leading.low + (self.low + other.low) }
    }
}

impl<'c> Neg for Pair<'c> {
    type Output = Pair<'c>;

    fn neg(self) -> Pair<'c> {
        Pair { high: -self.high, low: -self.low }
    }
}
