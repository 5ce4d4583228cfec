//! The geometric functions, which neither overflow nor lose precision to underflow on the way.

use lanec_cl_builtins::spirv::OpenclStd100Op as Std;
use lanec_ir::{Builder, Type, Value};

use crate::math::inverse_root;
use crate::term::{Term, with_term};

pub(crate) fn build(builder: &mut Builder, function: Std, operands: &[Value]) -> Option<Value> {
    use Std::*;
    if ![cross, distance, length, normalize, fast_distance, fast_length, fast_normalize]
        .contains(&function)
    {
        return None;
    }
    with_term(builder, operands, |terms| {
        let scalar = terms[0].components()[0].ty;
        let working = if scalar == Type::F16 { Type::F32 } else { scalar };
        let vectors: Vec<Vec<Term>> = terms
            .iter()
            .map(|term| term.components().into_iter().map(|it| it.to(working)).collect())
            .collect();
        let results: Vec<Term> = compute(function, &vectors)
            .into_iter()
            .map(|it| if scalar == Type::F16 { it.narrowed() } else { it })
            .collect();
        Some(Term::vector(&results))
    })
}

fn compute<'c>(function: Std, vectors: &[Vec<Term<'c>>]) -> Vec<Term<'c>> {
    let first = &vectors[0];
    let difference =
        || -> Vec<Term> { first.iter().zip(&vectors[1]).map(|(&a, &b)| a - b).collect() };
    match function {
        Std::cross => cross_product(first, &vectors[1]),
        Std::length => vec![length(first)],
        Std::distance => vec![length(&difference())],
        Std::normalize => normalized(first),
        Std::fast_length => vec![sum_of_squares(first).root()],
        Std::fast_distance => vec![sum_of_squares(&difference()).root()],
        _ => with_unit_length(first),
    }
}

fn cross_product<'c>(a: &[Term<'c>], b: &[Term<'c>]) -> Vec<Term<'c>> {
    let determinants = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i].fma(b[j], -(a[j] * b[i])));
    determinants.into_iter().chain(a.get(3).map(|fourth| fourth.like(0.0))).collect()
}

fn sum_of_squares<'c>(vector: &[Term<'c>]) -> Term<'c> {
    vector[1..].iter().fold(vector[0] * vector[0], |sum, &component| component.fma(component, sum))
}

fn greatest_magnitude<'c>(vector: &[Term<'c>]) -> Term<'c> {
    vector[1..].iter().fold(vector[0].abs(), |greatest, component| greatest.max(component.abs()))
}

/// Scales a vector by the power of two that brings its greatest component near 1.
fn near_unit<'c>(vector: &[Term<'c>]) -> Vec<Term<'c>> {
    let exponent = greatest_magnitude(vector).exponent();
    vector.iter().map(|component| component.scaled(-exponent)).collect()
}

pub(crate) fn length<'c>(vector: &[Term<'c>]) -> Term<'c> {
    if let [scalar] = vector {
        return scalar.abs();
    }
    sum_of_squares(&near_unit(vector)).root().scaled(greatest_magnitude(vector).exponent())
}

/// Divides a vector by its length. A vector of zeros stays as it is.
fn with_unit_length<'c>(vector: &[Term<'c>]) -> Vec<Term<'c>> {
    let square = sum_of_squares(vector);
    let factor = inverse_root(square).unless(square.equals(0.0), 1.0);
    vector.iter().map(|&component| component * factor).collect()
}

/// Builds `normalize`. If any component is infinite, the finite ones count as zero.
fn normalized<'c>(vector: &[Term<'c>]) -> Vec<Term<'c>> {
    let is_unbounded = greatest_magnitude(vector).is_infinite();
    let direction = |(&given, scaled): (&Term<'c>, Term<'c>)| {
        let limit = (given * 0.0).unless(given.is_infinite(), given.like(1.0).with_sign_of(given));
        scaled.unless(is_unbounded, limit)
    };
    with_unit_length(&vector.iter().zip(near_unit(vector)).map(direction).collect::<Vec<_>>())
}
