//! The operations of single graphics stages.

use lanec_ir::{Op, Operation, Value};
use smallvec::smallvec;

use super::pointers::Memory;
use super::{Scalars, Selector};
use crate::llvm::{Ty, Val};
use crate::operations::DxOp;

impl Selector<'_, '_> {
    /// A helper lane covers no sample, or has been discarded.
    pub(super) fn track_helpers(&mut self) {
        let flag = self.code.alloca(Ty::I32);
        let coverage = self.call(DxOp::Coverage, Ty::I32, &[]);
        self.code.store(flag, coverage);
        self.helper_flag = Some(flag);
    }

    pub(super) fn stage_operation(&mut self, value: Value) -> Scalars {
        let operation = self.function[value];
        let operands = self.function.operands(value);
        let arguments = self.all_scalars(operands);
        let interpolation = match operation.op {
            Op::InterpolateAtCentroid => DxOp::EvalCentroid,
            Op::InterpolateAtSample => DxOp::EvalSampleIndex,
            Op::InterpolateAtOffset => DxOp::EvalSnapped,
            Op::IsHelperLane => {
                let Some(flag) = self.helper_flag else {
                    return smallvec![self.call(DxOp::IsHelperLane, Ty::I1, &[])];
                };
                let coverage = self.code.load(flag);
                return smallvec![self.code.equals(coverage, 0)];
            }
            _ => {
                self.stage_effect(operation, operands, &arguments);
                return Scalars::new();
            }
        };
        match self.chain(operands[0]) {
            Some((Memory::Varying, chain)) => {
                self.load_varying(value, &chain, Some((interpolation, &arguments)))
            }
            _ => {
                self.error("only an input of the pixel shader can be interpolated");
                Scalars::new()
            }
        }
    }

    fn stage_effect(&mut self, operation: Operation, operands: &[Value], arguments: &[Val]) {
        let truth = self.code.bool(true);
        let zero = self.code.i32(0);
        match operation.op {
            Op::Discard => {
                self.helper_flag.into_iter().for_each(|flag| self.code.store(flag, zero));
                self.call(DxOp::Discard, Ty::VOID, &[truth])
            }
            Op::EmitVertex | Op::EndPrimitive => {
                self.needs.streams |= 1 << operation.stream();
                let stream = self.code.i8(operation.stream());
                let op =
                    if operation.op == Op::EmitVertex { DxOp::EmitStream } else { DxOp::CutStream };
                self.call(op, Ty::VOID, &[stream])
            }
            Op::SetMeshCounts => self.call(DxOp::SetMeshOutputCounts, Ty::VOID, arguments),
            _ => self.call_with_payload(DxOp::DispatchMesh, operands),
        };
    }
}
