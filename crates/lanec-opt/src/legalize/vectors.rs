//! Splits operations on vectors into operations on their components.

use lanec_ir::{Builder, Op, Operation, TargetDescription, Traits, Type, Value, Values};

use super::identities::simplify_component;
use super::{emit_legal, emit_like};

/// Whether an operation that has a vector as its first operand or its result computes with it, and
/// does not only move it.
pub(crate) fn must_split(operation: &Operation, operand_type: Type, is_vector: bool) -> bool {
    match operation.op {
        // These are how a double is made and taken apart without 64-bit integers.
        Op::Bitcast => ![(Type::F64, Type::I32X2), (Type::I32X2, Type::F64)]
            .contains(&(operand_type, operation.ty)),
        Op::Insert | Op::ExtractComponent | Op::InsertComponent | Op::WaveMatch => is_vector,
        op => op.has(Traits::COMPONENTWISE) || splits_first_operand(op),
    }
}

/// Whether a target that has long vectors keeps them whole in this operation.
pub(super) fn takes_long_vectors(op: Op) -> bool {
    op.has(Traits::COMPONENTWISE)
        || splits_first_operand(op)
        || matches!(op, Op::Insert | Op::Bitcast)
}

/// Whether the operation works on each component of its first operand, with the others whole.
fn splits_first_operand(op: Op) -> bool {
    matches!(op, Op::WaveReadFirst | Op::WaveRead | Op::WaveMultiPrefix | Op::QuadRead)
}

pub(crate) fn split(
    target: &TargetDescription,
    builder: &mut Builder,
    operation: Operation,
    operands: &[Value],
) -> Value {
    let scalar = builder.module.types.component_type(operation.ty);
    let components: Values = match (operation.op, operands) {
        (Op::Bitcast, &[value]) => {
            let parts = builder.parts(value);
            reinterpret(builder, &parts, scalar)
        }
        (Op::Insert, &[vector, component]) => {
            let mut parts = builder.parts(vector);
            parts[operation.index() as usize] = component;
            parts
        }
        (Op::ExtractComponent, &[vector, index]) => {
            let parts = builder.parts(vector);
            let later = (1..).zip(&parts[1..]);
            return later
                .fold(parts[0], |so_far, (at, &part)| select_at(builder, index, at, part, so_far));
        }
        (Op::InsertComponent, &[vector, component, index]) => {
            let parts = (0..).zip(builder.parts(vector));
            parts.map(|(at, old)| select_at(builder, index, at, component, old)).collect()
        }
        (Op::WaveMatch, &[vector]) => {
            let parts = builder.parts(vector).into_iter();
            let ballots: Values =
                parts.map(|part| builder.instruction(operation, &[part])).collect();
            let both = |a, b| emit_like(target, builder, Op::And, &[a, b]);
            return ballots.into_iter().reduce(both).expect("a vector has components");
        }
        (op, _) => {
            let split_count = if splits_first_operand(op) { 1 } else { operands.len() };
            let operation = Operation { ty: scalar, ..operation };
            let mut scalars = Values::from_slice(operands);
            let count = builder.module.types.components(builder.type_of(operands[0]));
            let component = |at| {
                for (scalar, &operand) in scalars.iter_mut().zip(&operands[..split_count]) {
                    *scalar = builder.extract(operand, at);
                }
                simplify_component(target, builder, &operation, &scalars)
                    .unwrap_or_else(|| emit_legal(target, builder, operation, &scalars))
            };
            (0..count).map(component).collect()
        }
    };
    builder.vector(&components)
}

fn select_at(
    builder: &mut Builder,
    index: Value,
    position: u64,
    chosen: Value,
    other: Value,
) -> Value {
    let position = builder.int(builder.type_of(index), position);
    let is_chosen = builder.compare(Op::Equal, index, position);
    builder.select(is_chosen, chosen, other)
}

/// The same bits as scalars of another type, the lowest first. It needs no vectors, but for the two
/// words of a double.
pub fn reinterpret(builder: &mut Builder, scalars: &[Value], ty: Type) -> Values {
    let source = builder.type_of(scalars[0]);
    if source.bits() < ty.bits() {
        let groups = scalars.chunks((ty.bits() / source.bits()) as usize);
        return groups.map(|parts| join(builder, parts, ty)).collect();
    }
    scalars.iter().flat_map(|&whole| divide(builder, whole, ty)).collect()
}

fn integer_like(ty: Type) -> Type {
    Type::int(ty.bits()).expect("only numbers have bits")
}

fn join(builder: &mut Builder, parts: &[Value], ty: Type) -> Value {
    if ty == Type::F64 {
        let words = reinterpret(builder, parts, Type::I32);
        let words = builder.vector(&words);
        return builder.bitcast(words, ty);
    }
    let (narrow, wide) = (integer_like(builder.type_of(parts[0])), integer_like(ty));
    let zero = builder.zero(wide);
    let whole = (0..).zip(parts).fold(zero, |whole, (position, &part)| {
        let bits = builder.bitcast(part, narrow);
        let bits = builder.resize(bits, wide, false);
        let moved = builder.binary_with(Op::ShiftLeft, bits, position * u64::from(narrow.bits()));
        builder.binary(Op::Or, whole, moved)
    });
    builder.bitcast(whole, ty)
}

fn divide(builder: &mut Builder, whole: Value, ty: Type) -> Values {
    let source = builder.type_of(whole);
    if source.bits() == ty.bits() {
        return Values::from_slice(&[builder.bitcast(whole, ty)]);
    }
    if source == Type::F64 {
        let words = builder.bitcast(whole, Type::I32X2);
        let words = builder.parts(words);
        return reinterpret(builder, &words, ty);
    }
    let bits = builder.bitcast(whole, integer_like(source));
    let part = |distance: u32| {
        let moved = builder.binary_with(Op::UnsignedShiftRight, bits, distance.into());
        let part = builder.resize(moved, integer_like(ty), false);
        builder.bitcast(part, ty)
    };
    (0..source.bits()).step_by(ty.bits() as usize).map(part).collect()
}
