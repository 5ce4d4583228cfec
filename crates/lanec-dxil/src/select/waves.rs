//! Operations across the lanes of a wave or a quad.

use lanec_ir::{DerivativeKind, Op, Operation, Reduction, Value};
use smallvec::smallvec;

use super::{Scalars, Selector};
use crate::llvm::{Binary, Ty};
use crate::operations::DxOp;

impl Selector<'_, '_> {
    pub(super) fn wave(&mut self, value: Value) -> Scalars {
        let operation = self.function[value];
        let operands = self.function.operands(value);
        let (values, rest) = operands.split_at(operands.len().min(1));
        let (values, mut rest) = (self.all_scalars(values), self.all_scalars(rest));
        let vote = match operation.op {
            Op::WaveIsFirst => Some(DxOp::WaveIsFirstLane),
            Op::WaveAll => Some(DxOp::WaveAllTrue),
            Op::WaveAny => Some(DxOp::WaveAnyTrue),
            Op::WaveCount => Some(DxOp::WaveAllBitCount),
            Op::WavePrefixCount => Some(DxOp::WavePrefixBitCount),
            Op::WaveBallot => {
                let ballot = self.call(DxOp::WaveActiveBallot, Ty::VOID, &values);
                return self.extract_used(value, ballot);
            }
            Op::WaveMatch => {
                let matched = self.code.widen_boolean(values[0]);
                let ballot = self.call_on(DxOp::WaveMatch, &[matched]);
                return self.extract_used(value, ballot);
            }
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
        // The validator refuses the derivative of an infinity.
        if operation.op == Op::Derivative && values[0].is_constant() {
            return smallvec![self.code.binary(Binary::FSub, values[0], values[0])];
        }
        rest.insert(0, self.code.widen_boolean(values[0]));
        let result = self.call_on(op, &rest);
        smallvec![if self.code.type_of(result) == ty {
            result
        } else {
            self.code.restore_boolean(result, ty)
        }]
    }
}

/// The operation that moves or combines one scalar, and the constants that end its arguments.
fn exchange(operation: Operation) -> (DxOp, [Option<u32>; 2]) {
    use Reduction::*;
    let reduces = matches!(operation.op, Op::WaveReduce | Op::WavePrefix | Op::WaveMultiPrefix);
    let reduction = if reduces { operation.reduction() } else { Add };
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
        Op::QuadSwap => return (DxOp::QuadOp, [Some(operation.quad_direction() as u32), None]),
        Op::WaveAllEqual => DxOp::WaveActiveAllEqual,
        Op::WaveReadFirst => DxOp::WaveReadLaneFirst,
        Op::WaveRead => DxOp::WaveReadLaneAt,
        Op::QuadRead => DxOp::QuadReadLaneAt,
        _ => match operation.derivative_kind() {
            DerivativeKind::X | DerivativeKind::CoarseX => DxOp::DerivCoarseX,
            DerivativeKind::Y | DerivativeKind::CoarseY => DxOp::DerivCoarseY,
            DerivativeKind::FineX => DxOp::DerivFineX,
            DerivativeKind::FineY => DxOp::DerivFineY,
        },
    };
    (op, [None; 2])
}
