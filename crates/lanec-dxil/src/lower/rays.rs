//! Ray-tracing pipelines and ray queries.

use lanec_ir::{Op, Operation, RayProperty, Type, Value};
use smallvec::smallvec;

use super::{Lanes, Lowerer};
use crate::llvm::{Ty, Val};
use crate::operations::DxOp;

/// What reads it of the candidate, and of the committed hit.
fn readers(property: RayProperty) -> [DxOp; 2] {
    use DxOp::*;
    match property {
        RayProperty::Status => [CandidateType, CommittedStatus],
        RayProperty::Flags => [QueryFlags; 2],
        RayProperty::WorldOrigin => [QueryWorldOrigin; 2],
        RayProperty::WorldDirection => [QueryWorldDirection; 2],
        RayProperty::Min => [QueryTMin; 2],
        RayProperty::Distance => [CandidateDistance, CommittedDistance],
        RayProperty::InstanceIndex => [CandidateInstanceIndex, CommittedInstanceIndex],
        RayProperty::InstanceId => [CandidateInstanceId, CommittedInstanceId],
        RayProperty::HitGroupOffset => [CandidateHitGroupOffset, CommittedHitGroupOffset],
        RayProperty::GeometryIndex => [CandidateGeometryIndex, CommittedGeometryIndex],
        RayProperty::PrimitiveIndex => [CandidatePrimitiveIndex, CommittedPrimitiveIndex],
        RayProperty::ObjectOrigin => [CandidateObjectOrigin, CommittedObjectOrigin],
        RayProperty::ObjectDirection => [CandidateObjectDirection, CommittedObjectDirection],
        RayProperty::ObjectToWorld => [CandidateObjectToWorld, CommittedObjectToWorld],
        RayProperty::WorldToObject => [CandidateWorldToObject, CommittedWorldToObject],
        RayProperty::Barycentrics => [CandidateBarycentrics, CommittedBarycentrics],
        RayProperty::FrontFace => [CandidateFrontFace, CommittedFrontFace],
        RayProperty::ProceduralIsOpaque => [CandidateProceduralNonOpaque; 2],
    }
}

impl Lowerer<'_, '_> {
    pub(super) fn ray_operation(&mut self, operation: Operation, operands: &[Value]) -> Lanes {
        let arguments = self.all_lanes(operands);
        let result = match operation.op {
            Op::TraceRay => self.call_with_payload(DxOp::TraceRay, operands),
            Op::ReportHit => self.call_with_payload(DxOp::ReportHit, operands),
            Op::CallShader => self.call_with_payload(DxOp::CallShader, operands),
            Op::RayQueryNew => {
                let flags = self.code.i32(operation.immediates[0]);
                self.call(DxOp::AllocateRayQuery, Ty::VOID, &[flags])
            }
            Op::RayQueryStart => self.call(DxOp::QueryTraceRayInline, Ty::VOID, &arguments),
            Op::RayQueryProceed => self.call(DxOp::QueryProceed, Ty::I1, &arguments),
            Op::RayQueryAbort => self.call(DxOp::QueryAbort, Ty::VOID, &arguments),
            Op::RayQueryCommitTriangle => {
                self.call(DxOp::QueryCommitTriangle, Ty::VOID, &arguments)
            }
            Op::RayQueryCommitProcedural => {
                self.call(DxOp::QueryCommitProcedural, Ty::VOID, &arguments)
            }
            _ => {
                let [property, is_committed] =
                    operation.immediates.map(|immediate| immediate as usize);
                let op = readers(RayProperty::ALL[property])[is_committed];
                let lanes = self.property(op, operation.ty, &arguments);
                if op != DxOp::CandidateProceduralNonOpaque {
                    return lanes;
                }
                self.compute(Op::Not, Ty::I1, &lanes)
            }
        };
        if operation.ty == Type::VOID { Lanes::new() } else { smallvec![result] }
    }

    /// The last operand is the payload's address.
    pub(super) fn call_with_payload(&mut self, op: DxOp, operands: &[Value]) -> Val {
        let mut arguments = self.all_lanes(operands);
        let (pointer, ty) = self.payload(self.function[operands[operands.len() - 1]].global());
        arguments.push(pointer);
        let call = self.call(op, ty, &arguments);
        self.note_sharing(call, pointer);
        call
    }

    /// Reads a scalar, a vector, or the four columns of a transform, one scalar at a time.
    pub(super) fn property(&mut self, op: DxOp, ty: Type, subject: &[Val]) -> Lanes {
        let is_transform = self.types.is_aggregate(ty);
        let overload = if is_transform { Ty::F32 } else { self.scalar_type(ty) };
        let lanes = (0..self.scalar_count(ty)).map(|at| {
            let mut arguments = Lanes::from_slice(subject);
            if is_transform {
                arguments.extend([self.code.i32(at % 3), self.code.i8(at / 3)]);
            } else if !ty.is_scalar() {
                arguments.push(self.code.i8(at));
            }
            self.call(op, overload, &arguments)
        });
        lanes.collect()
    }
}
