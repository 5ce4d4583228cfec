//! The trigonometric functions and their inverses, in radians and in half turns.

use std::f64::consts::{FRAC_1_PI, FRAC_2_PI, FRAC_PI_2, PI};

use lanec_ir::Type;

use super::pair::{Exact, Pair};
use super::polynomials::{ASIN, ATAN, COS, SIN, TAN};
use crate::term::Term;

/// pi/2 as the sum of three doubles.
const QUARTER_TURN: [f64; 3] = [FRAC_PI_2, 6.123233995736766e-17, -1.4973849048591698e-33];
const EXACT_QUARTER_TURN: Exact = [QUARTER_TURN[0], QUARTER_TURN[1]];

/// An angle as a number of quarter turns, of which the last two bits are right, and what remains in
/// radians. That is little more than an eighth of a turn either way.
struct Reduced<'c> {
    quarters: Term<'c>,
    rest: Term<'c>,
}

impl<'c> Reduced<'c> {
    /// Subtracts the multiple of pi/2 in three parts, after Cody and Waite.
    fn of_radians(angle: Term<'c>) -> Reduced<'c> {
        let parts = if angle.is_double() {
            QUARTER_TURN
        } else {
            let first = f64::from(FRAC_PI_2 as f32);
            let second = f64::from((FRAC_PI_2 - first) as f32);
            [first, second, FRAC_PI_2 - first - second + QUARTER_TURN[1]]
        };
        let whole = (angle * FRAC_2_PI).nearest();
        let rest = parts.into_iter().fold(angle, |rest, part| whole.fma(-part, rest));
        let is_large = angle.above(2f64.powi(if angle.is_double() { 30 } else { 17 }));
        let [quarters, rest] = is_large.branch([whole.to(Type::I32), rest], || reduce_large(angle));
        Reduced { quarters, rest }
    }

    fn of_half_turns(angle: Term<'c>) -> Reduced<'c> {
        let within_turn = (angle * 0.5).nearest().fma(-2.0, angle);
        let whole = (within_turn * 2.0).nearest();
        Reduced { quarters: whole.to(Type::I32), rest: whole.fma(-0.5, within_turn) * PI }
    }

    fn sine_and_cosine(&self) -> [Term<'c>; 2] {
        let square = self.rest * self.rest;
        let sine = SIN.odd(self.rest);
        let cosine = square.fma(COS.at(square), 1.0);
        let is_odd = self.quarters.has_bits(1);
        [
            sine.unless(is_odd, cosine).negated_if(self.quarters.has_bits(2)),
            cosine.unless(is_odd, sine).negated_if((self.quarters + 1).has_bits(2)),
        ]
    }

    fn tangent(&self) -> Term<'c> {
        let tangent = TAN.odd(self.rest);
        tangent.unless(self.quarters.has_bits(1), tangent.like(-1.0).over(tangent))
    }
}

/// Multiplies by only those bits of 2/pi that matter, after Payne and Hanek. The machine has an
/// instruction that gives them, 53 at a time.
fn reduce_large(angle: Term) -> [Term; 2] {
    let x = angle.to(Type::F64);
    let segment =
        |index| x.intrinsic("amdgcn.trig.preop.$r", Type::F64, &[x.integer(Type::I32, index)]);
    // The instruction scales its result up for such an operand, lest it be a denormal.
    let scaled = x.unless(!x.below(2f64.powi(945)), x * 2f64.powi(-128));
    let first = Pair::product(segment(0), scaled);
    let within_turn = (first.high * 0.25).nearest().fma(-4.0, first.high);
    let whole = segment(1).fma(scaled, within_turn + first.low).nearest();
    let rest = if angle.is_double() {
        // The leading bits may cancel, so each rounding error is kept.
        let [second, third] = [1, 2].map(|index| Pair::product(segment(index), scaled));
        let start = Pair::sum(within_turn, -whole);
        let start = Pair { low: segment(3).fma(scaled, start.low + third.low), ..start };
        let mut errors = Vec::new();
        let sum = [first.low, second.high].into_iter().fold(start.high, |sum, term| {
            let next = Pair::sum(sum, term);
            errors.push(next.low);
            next.high
        });
        let sum = errors.into_iter().chain([second.low, third.high]).fold(
            Pair { high: sum, ..start },
            |sum, term| {
                let next = Pair::sum(sum.high, term);
                Pair { high: next.high, low: sum.low + next.low }
            },
        );
        (sum * Pair::constant(EXACT_QUARTER_TURN, x)).rounded()
    } else {
        let fraction = [1, 2]
            .into_iter()
            .fold((within_turn - whole) + first.low, |sum, index| segment(index).fma(scaled, sum));
        (fraction * FRAC_PI_2).to(Type::F32)
    };
    [whole.to(Type::I32), rest]
}

pub(super) fn sine_and_cosine(x: Term) -> [Term; 2] {
    let [sine, cosine] = Reduced::of_radians(x.abs()).sine_and_cosine();
    [sine.negated_if(x.has_sign()), cosine]
}

pub(super) fn tangent(x: Term) -> Term {
    Reduced::of_radians(x.abs()).tangent().negated_if(x.has_sign())
}

/// `sinpi` and `cospi`.
pub(super) fn of_half_turns(x: Term) -> [Term; 2] {
    // The addition makes each zero positive.
    let [sine, cosine] = Reduced::of_half_turns(x.abs()).sine_and_cosine().map(|value| value + 0.0);
    [sine.negated_if(x.has_sign()), cosine]
}

pub(super) fn tangent_of_half_turns(x: Term) -> Term {
    let reduced = Reduced::of_half_turns(x.abs());
    let on_axis = x.like(0.0).unless(reduced.quarters.has_bits(1), f64::INFINITY);
    let on_axis = on_axis.negated_if(reduced.quarters.has_bits(2));
    reduced.tangent().unless(reduced.rest.equals(0.0), on_axis).negated_if(x.has_sign())
}

/// The unit in which an inverse function gives its angle.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unit {
    Radians,
    HalfTurns,
}

impl Unit {
    fn convert(self, radians: Term) -> Term {
        if self == Unit::Radians { radians } else { radians * FRAC_1_PI }
    }

    /// So many quarter turns, less an angle.
    fn complement(self, quarters: f64, angle: Term) -> Term {
        if self == Unit::HalfTurns {
            return 0.5 * quarters - angle;
        }
        let whole = Pair::constant(EXACT_QUARTER_TURN.map(|part| quarters * part), angle);
        whole.high - (angle - whole.low)
    }

    /// Gives whether `|x|` is over 1/2. Then gives its arccosine if so, and else its arcsine.
    fn nearer_angle(self, x: Term) -> [Term; 2] {
        let is_steep = x.abs().above(0.5);
        // acos(x) = 2 asin(sqrt((1 - x) / 2))
        let square = (x * x).unless(is_steep, x.abs().fma(-0.5, 0.5));
        let sine = x.abs().unless(is_steep, square.root());
        let angle = self.convert(sine.fma(square * ASIN.at(square), sine));
        [is_steep, angle.unless(is_steep, angle + angle)]
    }

    pub(super) fn arcsine(self, x: Term) -> Term {
        let [is_steep, angle] = self.nearer_angle(x);
        angle.unless(is_steep, self.complement(1.0, angle)).with_sign_of(x)
    }

    pub(super) fn arccosine(self, x: Term) -> Term {
        let [is_steep, angle] = self.nearer_angle(x);
        let when_steep = angle.unless(x.below(0.0), self.complement(2.0, angle));
        self.complement(1.0, angle.with_sign_of(x)).unless(is_steep, when_steep)
    }

    pub(super) fn arctangent(self, x: Term) -> Term {
        let is_steep = x.abs().above(1.0);
        let inverse = x.abs().min(2f64.powi(64)).reciprocal();
        let angle = self.convert(ATAN.odd(x.abs().unless(is_steep, inverse)));
        angle.unless(is_steep, self.complement(1.0, angle)).with_sign_of(x)
    }

    /// The angle of the point `(x, y)`.
    pub(super) fn angle<'c>(self, y: Term<'c>, x: Term<'c>) -> Term<'c> {
        let is_steep = y.abs().above(x.abs());
        let slope = y.abs().unless(is_steep, x.abs()) / x.abs().unless(is_steep, y.abs());
        let eighth_turn = if self == Unit::Radians { PI / 4.0 } else { 0.25 };
        let on_diagonal = x.like(eighth_turn).unless(x.equals(0.0), 0.0);
        let angle = self.convert(ATAN.odd(slope)).unless(x.abs().equals(y.abs()), on_diagonal);
        let in_quadrant = angle.unless(is_steep, self.complement(1.0, angle));
        in_quadrant.unless(x.has_sign(), self.complement(2.0, in_quadrant)).with_sign_of(y)
    }
}
