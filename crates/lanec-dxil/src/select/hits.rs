//! Hit objects, and the reordering of threads by them.

use lanec_ir::{HitProperty, Op, Type, Value};
use smallvec::smallvec;

use super::{Scalars, Selector};
use crate::llvm::Ty;
use crate::operations::DxOp;

fn reader(property: HitProperty) -> DxOp {
    match property {
        HitProperty::IsMiss => DxOp::HitIsMiss,
        HitProperty::IsHit => DxOp::HitIsHit,
        HitProperty::IsNop => DxOp::HitIsNop,
        HitProperty::RayFlags => DxOp::HitRayFlags,
        HitProperty::RayMin => DxOp::HitRayMin,
        HitProperty::Distance => DxOp::HitDistance,
        HitProperty::WorldOrigin => DxOp::HitWorldOrigin,
        HitProperty::WorldDirection => DxOp::HitWorldDirection,
        HitProperty::ObjectOrigin => DxOp::HitObjectOrigin,
        HitProperty::ObjectDirection => DxOp::HitObjectDirection,
        HitProperty::ObjectToWorld => DxOp::HitObjectToWorld,
        HitProperty::WorldToObject => DxOp::HitWorldToObject,
        HitProperty::GeometryIndex => DxOp::HitGeometryIndex,
        HitProperty::InstanceIndex => DxOp::HitInstanceIndex,
        HitProperty::InstanceId => DxOp::HitInstanceId,
        HitProperty::PrimitiveIndex => DxOp::HitPrimitiveIndex,
        HitProperty::Kind => DxOp::HitHitKind,
        HitProperty::ShaderIndex => DxOp::HitShaderIndex,
    }
}

impl Selector<'_, '_> {
    pub(super) fn hit_operation(&mut self, value: Value) -> Scalars {
        let operation = self.function[value];
        let operands = self.function.operands(value);
        let arguments = self.all_scalars(operands);
        let result = match operation.op {
            Op::HitGet => {
                return self.property(value, reader(operation.hit_property()), &arguments);
            }
            Op::HitNop => self.call(DxOp::MakeNop, Ty::VOID, &[]),
            Op::HitMiss => self.call(DxOp::MakeMiss, Ty::VOID, &arguments),
            Op::HitFromQuery if operands.len() == 1 => {
                self.call(DxOp::HitFromQuery, Ty::VOID, &arguments)
            }
            Op::HitFromQuery => self.call_with_payload(DxOp::HitFromQueryWithAttributes, operands),
            Op::HitTrace => self.call_with_payload(DxOp::HitTraceRay, operands),
            Op::HitInvoke => self.call_with_payload(DxOp::HitInvoke, operands),
            Op::HitAttributes => self.call_with_payload(DxOp::HitAttributes, operands),
            Op::HitWithShader => self.call(DxOp::HitSetShaderIndex, Ty::VOID, &arguments),
            Op::HitRecordWord => {
                if self.code.as_number(arguments[1]).is_some_and(|offset| offset.bits % 4 != 0) {
                    self.error("an offset in a shader record is a multiple of 4");
                }
                self.call(DxOp::HitLoadRootConstant, Ty::VOID, &arguments)
            }
            _ => self.call(DxOp::MaybeReorderThread, Ty::VOID, &arguments),
        };
        if operation.ty == Type::VOID { Scalars::new() } else { smallvec![result] }
    }
}
