//! Ray-tracing pipelines and ray queries.

use lanec_ir::{Op, RayProperty, Type, Value};
use smallvec::smallvec;

use super::{Scalars, Selector};
use crate::llvm::{Binary, Ty, Val};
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

impl Selector<'_, '_> {
    pub(super) fn ray_operation(&mut self, value: Value) -> Scalars {
        let operation = self.function[value];
        let operands = self.function.operands(value);
        let arguments = self.all_scalars(operands);
        let result = match operation.op {
            Op::TraceRay => self.call_with_payload(DxOp::TraceRay, operands),
            Op::ReportHit => self.call_with_payload(DxOp::ReportHit, operands),
            Op::CallShader => self.call_with_payload(DxOp::CallShader, operands),
            Op::RayQueryNew => {
                let flags = self.code.i32(operation.ray_flags());
                match operation.query_flags() {
                    0 => self.call(DxOp::AllocateRayQuery, Ty::VOID, &[flags]),
                    own => {
                        let own = self.code.i32(own);
                        self.call(DxOp::AllocateRayQuery2, Ty::VOID, &[flags, own])
                    }
                }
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
                let op = readers(operation.ray_property())[usize::from(operation.is_committed())];
                let scalars = self.property(value, op, &arguments);
                if op != DxOp::CandidateProceduralNonOpaque {
                    return scalars;
                }
                self.code.binary_with(Binary::Xor, scalars[0], 1)
            }
        };
        if operation.ty == Type::VOID { Scalars::new() } else { smallvec![result] }
    }

    /// The last operand is the payload's address.
    pub(super) fn call_with_payload(&mut self, op: DxOp, operands: &[Value]) -> Val {
        let mut arguments = self.all_scalars(operands);
        let (pointer, ty) = self.payload(self.function[operands[operands.len() - 1]].global());
        arguments.push(pointer);
        self.note_sharing(pointer);
        self.call(op, ty, &arguments)
    }

    /// Reads a scalar, a vector, or the four columns of a transform, one scalar at a time.
    pub(super) fn property(&mut self, value: Value, op: DxOp, subject: &[Val]) -> Scalars {
        let ty = self.function[value].ty;
        let is_transform = self.types.is_aggregate(ty);
        let overload = if is_transform { Ty::F32 } else { self.scalar_type(ty) };
        let scalars = (0..self.scalar_count(ty)).map(|at| {
            if !self.used.is_used(value, if is_transform { at / 3 } else { at }) {
                return self.code.undefined(overload);
            }
            let mut arguments = Scalars::from_slice(subject);
            // Only the operations on hit objects take a component's number as a word.
            let number = if self.function[value].op == Op::HitGet { Ty::I32 } else { Ty::I8 };
            if is_transform {
                arguments.extend([
                    self.code.i32(at % 3),
                    self.code.module.number(number, (at / 3).into()),
                ]);
            } else if !ty.is_scalar() {
                arguments.push(self.code.module.number(number, at.into()));
            }
            self.call(op, overload, &arguments)
        });
        scalars.collect()
    }
}
