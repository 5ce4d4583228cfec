//! The values that the system gives to each invocation outside the stage's signature.

use lanec_ir::{Builtin, Value};
use smallvec::smallvec;

use super::{Scalars, Selector};
use crate::llvm::Ty;
use crate::operations::DxOp;

impl Selector<'_, '_> {
    pub(super) fn builtin(&mut self, value: Value) -> Scalars {
        let builtin = self.function[value].builtin();
        let op = match builtin {
            Builtin::LaneIndex => {
                return smallvec![self.call(DxOp::WaveGetLaneIndex, Ty::VOID, &[])];
            }
            Builtin::LaneCount => {
                return smallvec![self.call(DxOp::WaveGetLaneCount, Ty::VOID, &[])];
            }
            Builtin::RenderTargetSampleCount => {
                return smallvec![self.call(DxOp::RenderTargetSampleCount, Ty::VOID, &[])];
            }
            Builtin::RemainingRecursion => {
                return smallvec![self.call(DxOp::GetRemainingRecursionLevels, Ty::VOID, &[])];
            }
            Builtin::GlobalId => return self.grid_position(value, DxOp::ThreadId),
            Builtin::LocalId => return self.grid_position(value, DxOp::ThreadIdInGroup),
            Builtin::GroupId => return self.grid_position(value, DxOp::GroupId),
            Builtin::LocalIndex => DxOp::FlattenedThreadIdInGroup,
            Builtin::ControlPoint => DxOp::OutputControlPointId,
            Builtin::LaunchId => DxOp::DispatchRaysIndex,
            Builtin::LaunchSize => DxOp::DispatchRaysDimensions,
            Builtin::WorldRayOrigin => DxOp::WorldRayOrigin,
            Builtin::WorldRayDirection => DxOp::WorldRayDirection,
            Builtin::ObjectRayOrigin => DxOp::ObjectRayOrigin,
            Builtin::ObjectRayDirection => DxOp::ObjectRayDirection,
            Builtin::RayMin => DxOp::RayTMin,
            Builtin::RayCurrent => DxOp::RayTCurrent,
            Builtin::RayFlags => DxOp::RayFlags,
            Builtin::InstanceIndex => DxOp::InstanceIndex,
            Builtin::InstanceId => DxOp::InstanceId,
            Builtin::GeometryIndex => DxOp::GeometryIndex,
            Builtin::PrimitiveIndex => DxOp::PrimitiveIndex,
            Builtin::HitKind => DxOp::HitKind,
            Builtin::ObjectToWorld => DxOp::ObjectToWorld,
            Builtin::WorldToObject => DxOp::WorldToObject,
            _ => {
                self.unsupported(format_args!("the built-in value `{builtin:?}`"));
                return Scalars::new();
            }
        };
        self.property(value, op, &[])
    }

    fn grid_position(&mut self, value: Value, op: DxOp) -> Scalars {
        self.each_used(value, |selector, axis| {
            let axis = selector.code.i32(axis);
            selector.call(op, Ty::I32, &[axis])
        })
    }
}
