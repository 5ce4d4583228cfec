//! `ProcessTriTessFactorsAvg` and its kin: factors as the tessellator will round them, and inside
//! factors to match.

use lanec_ir::{Builder, Op, Partitioning, Type, Value};

use super::math::{constant, multiply, reduce, scale};
use super::{Call, nothing};
use crate::lower::{Lowerer, Place};

/// How an inside factor follows from the edges.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Inside {
    Average,
    Greatest,
    Least,
}

/// Below this, odd partitioning would fold the inside of a patch whose edges are divided.
const SMALL_FACTOR: f64 = 3.0;

fn limit(builder: &mut Builder, op: Op, value: Value, bound: f64) -> Value {
    let bound = constant(builder, value, bound);
    builder.binary(op, value, bound)
}

fn clamp(builder: &mut Builder, factors: Value, partitioning: Partitioning) -> Value {
    let raised = limit(
        builder,
        Op::FloatMax,
        factors,
        if partitioning == Partitioning::FractionalEven { 2.0 } else { 1.0 },
    );
    limit(
        builder,
        Op::FloatMin,
        raised,
        if partitioning == Partitioning::FractionalOdd { 63.0 } else { 64.0 },
    )
}

fn round_up(builder: &mut Builder, factors: Value, partitioning: Partitioning) -> Value {
    const MANTISSA: u64 = 0x7f_ffff;
    match partitioning {
        Partitioning::Integer => builder.unary(Op::Ceiling, factors),
        Partitioning::PowerOfTwo => {
            let bits = builder.convert(Op::Bitcast, factors, Type::I32);
            let carried = builder.binary_with(Op::Add, bits, MANTISSA);
            let power = builder.binary_with(Op::And, carried, !MANTISSA);
            builder.convert(Op::Bitcast, power, Type::F32)
        }
        Partitioning::FractionalEven | Partitioning::FractionalOdd => factors,
    }
}

/// One factor from all edges, or one for each axis from its two edges.
fn inside_of(builder: &mut Builder, edges: Value, axes: u32, rule: Inside) -> Value {
    let op = [Op::FloatAdd, Op::FloatMax, Op::FloatMin][rule as usize];
    let joined = if axes == 1 {
        reduce(builder, op, &[edges])
    } else {
        let [first, second] =
            [[0, 2], [1, 3]].map(|components| builder.swizzle(edges, &components));
        builder.binary(op, first, second)
    };
    let count = builder.module.types.components(builder.type_of(edges)) / axes;
    if rule == Inside::Average { scale(builder, joined, 1.0 / f64::from(count)) } else { joined }
}

fn unless_small(builder: &mut Builder, factors: Value, fallback: Value) -> Value {
    let small = constant(builder, factors, SMALL_FACTOR);
    let is_small = builder.compare(Op::FloatLess, factors, small);
    let fallback = builder.binary(Op::FloatMin, fallback, small);
    builder.select(is_small, fallback, factors)
}

fn partitioning(lowerer: &mut Lowerer) -> Partitioning {
    lowerer.interface.modes.partitioning.unwrap_or_else(|| {
        lowerer.error(lowerer.ir.span, "only a hull shader can process tessellation factors");
        Partitioning::Integer
    })
}

pub(super) fn process(lowerer: &mut Lowerer, call: &Call, axes: u32, rule: Inside) -> Place {
    let ([edges, scales], partitioning) = (call.values(lowerer), partitioning(lowerer));
    let builder = &mut lowerer.ir;
    let clamped_edges = clamp(builder, edges, partitioning);
    let edges = limit(builder, Op::FloatMax, edges, 1.0);
    let scales = builder.unary(Op::Saturate, scales);
    let unscaled = inside_of(builder, edges, axes, rule);
    let scaled = multiply(builder, unscaled, scales);
    let mut inside = clamp(builder, scaled, partitioning);
    if partitioning == Partitioning::FractionalOdd {
        let fallback = inside_of(
            builder,
            edges,
            axes,
            if rule == Inside::Least { Inside::Average } else { rule },
        );
        inside = unless_small(builder, inside, fallback);
        if axes == 2 {
            let greater = reduce(builder, Op::FloatMax, &[inside]);
            let greater = builder.splat(greater, 2);
            inside = unless_small(builder, inside, greater);
        }
    }
    if axes == 1 {
        inside = builder.splat(inside, call.numeric(3).shape.count());
    }
    let [rounded_edges, rounded_inside] =
        [clamped_edges, inside].map(|factors| round_up(builder, factors, partitioning));
    for (position, factors) in [(2, rounded_edges), (3, rounded_inside), (4, inside)] {
        call.write(lowerer, position, &Place::Value(factors));
    }
    nothing(lowerer)
}

pub(super) fn process_isoline(lowerer: &mut Lowerer, call: &Call) -> Place {
    let partitioning = partitioning(lowerer);
    for position in 0..2 {
        let raw = call.value(lowerer, position);
        let clamped = clamp(&mut lowerer.ir, raw, partitioning);
        let rounded = round_up(&mut lowerer.ir, clamped, partitioning);
        call.write(lowerer, position + 2, &Place::Value(rounded));
    }
    nothing(lowerer)
}
