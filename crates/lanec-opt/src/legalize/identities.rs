//! Identities for one component of a vector, which is often a constant where the whole is not.

use lanec_ir::{Builder, Flags, Op, Operation, TargetDescription, Value};

const IGNORES_SPECIAL_VALUES: Flags = Flags::NO_NANS.union(Flags::NO_SIGNED_ZEROS);

pub(super) fn simplify_component(
    target: &TargetDescription,
    builder: &mut Builder,
    operation: &Operation,
    operands: &[Value],
) -> Option<Value> {
    let is_precise = !operation.flags.contains(Flags::ALLOW_CONTRACTION);
    if is_precise || !(operation.flags | target.implied_freedoms).contains(IGNORES_SPECIAL_VALUES) {
        return None;
    }
    let is = |value, wanted| builder.function.scalar(value).is_some_and(|it| it.float() == wanted);
    match (operation.op, operands) {
        (Op::FloatAdd | Op::FloatSubtract, &[other, zero]) if is(zero, 0.0) => Some(other),
        (Op::FloatAdd, &[zero, other]) if is(zero, 0.0) => Some(other),
        (Op::FloatMultiply, &[a, b]) => [a, b].into_iter().find(|&factor| is(factor, 0.0)),
        (Op::MultiplyAdd, &[a, b, addend]) => {
            let is_trivial = |factor| is(factor, 0.0) || is(factor, 1.0);
            let are_constant =
                [a, b].iter().all(|&factor| builder.function.scalar(factor).is_some());
            (is(addend, 0.0) || is_trivial(a) || is_trivial(b) || are_constant).then(|| {
                let mut emit = |op, operands: &[Value]| {
                    let operation = Operation { op, ..*operation };
                    simplify_component(target, builder, &operation, operands)
                        .unwrap_or_else(|| builder.instruction(operation, operands))
                };
                let product = emit(Op::FloatMultiply, &[a, b]);
                emit(Op::FloatAdd, &[product, addend])
            })
        }
        _ => None,
    }
}
