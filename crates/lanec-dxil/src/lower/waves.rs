//! Operations across the lanes of a wave or a quad.

use lanec_ir::{DerivativeKind, Op, Operation, Reduction, Value};
use smallvec::smallvec;

use super::{Lanes, Lowerer};
use crate::llvm::{Binary, Ty, Val};
use crate::operations::DxOp;

impl Lowerer<'_, '_> {
    pub(super) fn wave(&mut self, operation: Operation, operands: &[Value]) -> Lanes {
        let (values, rest) = operands.split_at(operands.len().min(1));
        let (values, mut rest) = (self.all_lanes(values), self.all_lanes(rest));
        let vote = match operation.op {
            Op::WaveIsFirst => Some(DxOp::WaveIsFirstLane),
            Op::WaveAll => Some(DxOp::WaveAllTrue),
            Op::WaveAny => Some(DxOp::WaveAnyTrue),
            Op::WaveCount => Some(DxOp::WaveAllBitCount),
            Op::WavePrefixCount => Some(DxOp::WavePrefixBitCount),
            Op::WaveBallot => {
                return self.ballot(DxOp::WaveActiveBallot, Ty::VOID, values[0]).into();
            }
            Op::WaveMatch => return self.matching_lanes(&values),
            _ => None,
        };
        if let Some(op) = vote {
            return smallvec![self.call(op, Ty::VOID, &values)];
        }
        let (op, choices) = exchange(operation);
        rest.extend(choices.into_iter().flatten().map(|choice| self.code.i8(choice)));
        if op == DxOp::QuadReadLaneAt
            && self.code.as_number(rest[0]).is_some_and(|lane| lane.bits > 3)
        {
            self.error("a quad has only the lanes 0 to 3");
        }
        let ty = self.scalar_type(operation.ty);
        let lanes = values.into_iter().map(|value| {
            // The validator refuses the derivative of an infinity.
            if operation.op == Op::Derivative && value.is_constant() {
                return self.compute(Op::FloatSubtract, ty, &[value, value]);
            }
            let arguments: Lanes =
                [self.code.widen_boolean(value)].into_iter().chain(rest.iter().copied()).collect();
            let result = self.call_on(op, &arguments);
            if self.code.type_of(result) == ty {
                result
            } else {
                self.code.restore_boolean(result, ty)
            }
        });
        lanes.collect()
    }

    fn ballot(&mut self, op: DxOp, overload: Ty, value: Val) -> [Val; 4] {
        let ballot = self.call(op, overload, &[value]);
        [0, 1, 2, 3].map(|word| self.code.extract(ballot, word))
    }

    fn matching_lanes(&mut self, values: &[Val]) -> Lanes {
        let mut common: Option<[Val; 4]> = None;
        for &value in values {
            let value = self.code.widen_boolean(value);
            let own = self.ballot(DxOp::WaveMatch, self.code.type_of(value), value);
            common = Some(common.map_or(own, |so_far| {
                [0, 1, 2, 3].map(|at| self.code.binary(Binary::And, so_far[at], own[at]))
            }));
        }
        common.into_iter().flatten().collect()
    }
}

/// The operation that moves or combines one scalar, and the constants that end its arguments.
fn exchange(operation: Operation) -> (DxOp, [Option<u32>; 2]) {
    use Reduction::*;
    let choice = operation.immediates[0];
    let reduction = Reduction::from_index(choice).unwrap_or_default();
    let is_unsigned = Some(matches!(reduction, UnsignedMin | UnsignedMax).into());
    let (arithmetic, partitioned) = match reduction {
        Add | FloatAdd => (0, 0),
        Multiply | FloatMultiply => (1, 4),
        SignedMin | UnsignedMin | FloatMin => (2, 0),
        SignedMax | UnsignedMax | FloatMax => (3, 0),
        And => (0, 1),
        Or => (1, 2),
        Xor => (2, 3),
    };
    let op = match operation.op {
        Op::WaveReduce if matches!(reduction, And | Or | Xor) => {
            return (DxOp::WaveActiveBit, [Some(arithmetic), None]);
        }
        Op::WaveReduce => return (DxOp::WaveActiveOp, [Some(arithmetic), is_unsigned]),
        Op::WavePrefix => return (DxOp::WavePrefixOp, [Some(arithmetic), is_unsigned]),
        Op::WaveMultiPrefix => return (DxOp::WaveMultiPrefixOp, [Some(partitioned), is_unsigned]),
        Op::QuadSwap => return (DxOp::QuadOp, [Some(choice), None]),
        Op::WaveAllEqual => DxOp::WaveActiveAllEqual,
        Op::WaveReadFirst => DxOp::WaveReadLaneFirst,
        Op::WaveRead => DxOp::WaveReadLaneAt,
        Op::QuadRead => DxOp::QuadReadLaneAt,
        _ => match DerivativeKind::ALL[choice as usize] {
            DerivativeKind::X | DerivativeKind::CoarseX => DxOp::DerivCoarseX,
            DerivativeKind::Y | DerivativeKind::CoarseY => DxOp::DerivCoarseY,
            DerivativeKind::FineX => DxOp::DerivFineX,
            DerivativeKind::FineY => DxOp::DerivFineY,
        },
    };
    (op, [None; 2])
}
