//! Functions across the lanes of a wave or quad.

use lanec_ir::{Builder, DerivativeKind, Op, Operation, QuadDirection, Reduction, Type, Value};

use super::Call;
use crate::lower::{Lowerer, Place};
use crate::types::Kind;

/// `reductions` are the signed, the unsigned and the float one, or one for all.
pub(super) fn combine(
    lowerer: &mut Lowerer,
    call: &Call,
    op: Op,
    reductions: &[Reduction],
) -> Place {
    let reduction = reductions[call.numeric(0).kind.choose(0, 1, 2) % reductions.len()];
    call.by_rows(lowerer, |builder, ty, x| {
        builder.instruction(Operation::new(op, ty).with_reduction(reduction), x)
    })
}

pub(super) fn matching_lanes(lowerer: &mut Lowerer, call: &Call) -> Place {
    let rows = call.rows(lowerer, 0);
    let ballot = lowerer.plain(call.result);
    let builder = &mut lowerer.ir;
    let first = builder.emit(Op::WaveMatch, ballot, &rows[..1]);
    Place::Value(rows[1..].iter().fold(first, |so_far, &row| {
        let matching = builder.emit(Op::WaveMatch, ballot, &[row]);
        builder.binary(Op::And, so_far, matching)
    }))
}

pub(super) fn multi_prefix_count(lowerer: &mut Lowerer, call: &Call) -> Place {
    let [truth, mask] = call.values(lowerer);
    let count = lowerer.convert_components(truth, Kind::Bool, Kind::Uint);
    let operation = Operation::new(Op::WaveMultiPrefix, Type::I32).with_reduction(Reduction::Add);
    Place::Value(lowerer.ir.instruction(operation, &[count, mask]))
}

pub(super) fn swap_in_quad(builder: &mut Builder, direction: QuadDirection, value: Value) -> Value {
    let swap = Operation::new(Op::QuadSwap, builder.type_of(value));
    builder.instruction(swap.with_quad_direction(direction), &[value])
}

pub(super) fn derivative(builder: &mut Builder, kind: DerivativeKind, value: Value) -> Value {
    let derivative = Operation::new(Op::Derivative, builder.type_of(value));
    builder.instruction(derivative.with_derivative_kind(kind), &[value])
}

pub(super) fn quad_vote(lowerer: &mut Lowerer, call: &Call, op: Op) -> Place {
    let own = call.value(lowerer, 0);
    Place::Value(QuadDirection::ALL.iter().fold(own, |so_far, &direction| {
        let other = swap_in_quad(&mut lowerer.ir, direction, own);
        lowerer.ir.binary(op, so_far, other)
    }))
}

pub(super) fn filter_width(lowerer: &mut Lowerer, call: &Call) -> Place {
    call.by_rows(lowerer, |builder, _, x| {
        let [across, down] = [DerivativeKind::X, DerivativeKind::Y].map(|kind| {
            let slope = derivative(builder, kind, x[0]);
            builder.unary(Op::FloatAbs, slope)
        });
        builder.binary(Op::FloatAdd, across, down)
    })
}
