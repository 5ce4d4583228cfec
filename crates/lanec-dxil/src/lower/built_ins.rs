//! The values that the system gives to each invocation outside the stage's signature.

use lanec_ir::{Builtin, Operation};
use smallvec::smallvec;

use super::{Lanes, Lowerer};
use crate::llvm::Ty;
use crate::operations::DxOp;

impl Lowerer<'_, '_> {
    pub(super) fn builtin(&mut self, operation: Operation) -> Lanes {
        let builtin = Builtin::ALL[operation.immediates[0] as usize];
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
            Builtin::GlobalId => return self.grid_position(DxOp::ThreadId),
            Builtin::LocalId => return self.grid_position(DxOp::ThreadIdInGroup),
            Builtin::GroupId => return self.grid_position(DxOp::GroupId),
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
                return Lanes::new();
            }
        };
        self.property(op, operation.ty, &[])
    }

    fn grid_position(&mut self, op: DxOp) -> Lanes {
        let axes = [0, 1, 2].map(|axis| self.code.i32(axis));
        axes.into_iter().map(|axis| self.call(op, Ty::I32, &[axis])).collect()
    }
}
