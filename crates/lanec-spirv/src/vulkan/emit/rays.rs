//! Ray-tracing pipelines and ray queries.

use lanec_ir::{self as ir, RayProperty, Type, Value};
use spirv::{Capability, Op, RayFlags};

use super::Shader;
use super::descriptors::View;
use crate::vulkan::usage::Path;
use crate::writer::{Id, Numbers, Words};

/// The instruction that reads a property, and whether it is told which hit.
fn getter(property: RayProperty) -> (Op, bool) {
    match property {
        RayProperty::Flags => (Op::RayQueryGetRayFlagsKHR, false),
        RayProperty::WorldOrigin => (Op::RayQueryGetWorldRayOriginKHR, false),
        RayProperty::WorldDirection => (Op::RayQueryGetWorldRayDirectionKHR, false),
        RayProperty::Min => (Op::RayQueryGetRayTMinKHR, false),
        RayProperty::ProceduralIsOpaque => {
            (Op::RayQueryGetIntersectionCandidateAABBOpaqueKHR, false)
        }
        RayProperty::Status => (Op::RayQueryGetIntersectionTypeKHR, true),
        RayProperty::Distance => (Op::RayQueryGetIntersectionTKHR, true),
        RayProperty::InstanceIndex => (Op::RayQueryGetIntersectionInstanceIdKHR, true),
        RayProperty::InstanceId => (Op::RayQueryGetIntersectionInstanceCustomIndexKHR, true),
        RayProperty::HitGroupOffset => {
            (Op::RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR, true)
        }
        RayProperty::GeometryIndex => (Op::RayQueryGetIntersectionGeometryIndexKHR, true),
        RayProperty::PrimitiveIndex => (Op::RayQueryGetIntersectionPrimitiveIndexKHR, true),
        RayProperty::ObjectOrigin => (Op::RayQueryGetIntersectionObjectRayOriginKHR, true),
        RayProperty::ObjectDirection => (Op::RayQueryGetIntersectionObjectRayDirectionKHR, true),
        RayProperty::ObjectToWorld => (Op::RayQueryGetIntersectionObjectToWorldKHR, true),
        RayProperty::WorldToObject => (Op::RayQueryGetIntersectionWorldToObjectKHR, true),
        RayProperty::Barycentrics => (Op::RayQueryGetIntersectionBarycentricsKHR, true),
        RayProperty::FrontFace => (Op::RayQueryGetIntersectionFrontFaceKHR, true),
    }
}

impl Shader<'_> {
    /// The operands, with acceleration structures loaded and pointers as their variables.
    pub(super) fn resolved_operands(&mut self, instruction: Value) -> Words {
        let resolved = self.function.operands(instruction).iter().map(|&operand| {
            match self.module.types[self.function[operand].ty] {
                ir::TypeData::AccelerationStructure => {
                    let descriptor = self.descriptor(operand);
                    self.load_handle(&descriptor)
                }
                ir::TypeData::Pointer(_) => self
                    .place(&Path::of(self.function, operand), View::Declared)
                    .map_or(0, |place| self.pointer_to(&place).0),
                _ => self.id(operand),
            }
        });
        resolved.collect()
    }

    fn require_for_flags(&mut self, flags: Value) {
        let culling = u64::from((RayFlags::SKIP_TRIANGLES_KHR | RayFlags::SKIP_AAB_BS_KHR).bits());
        if self.function.scalar(flags).is_some_and(|flags| flags.bits & culling != 0) {
            self.require(Capability::RayTraversalPrimitiveCullingKHR);
        }
    }

    pub(super) fn ray_operation(&mut self, instruction: Value) -> Id {
        let mut operands = self.resolved_operands(instruction);
        let op = self.function[instruction].op;
        if self.has(Capability::RayTracingNV) && op != ir::Op::ReportHit {
            if let Some(&data) = self.function.operands(instruction).last() {
                operands.pop();
                operands.push(self.word(self.function[data].global().as_u32()));
            }
            return match op {
                ir::Op::TraceRay => self.effect(Op::TraceNV, &operands),
                ir::Op::CallShader => self.effect(Op::ExecuteCallableNV, &operands),
                _ => {
                    self.effect(
                        if op == ir::Op::IgnoreHit {
                            Op::IgnoreIntersectionNV
                        } else {
                            Op::TerminateRayNV
                        },
                        &[],
                    );
                    self.terminate(Op::Return, &[])
                }
            };
        }
        match op {
            ir::Op::TraceRay => {
                self.require_for_flags(self.function.operands(instruction)[1]);
                self.effect(Op::TraceRayKHR, &operands)
            }
            ir::Op::CallShader => self.effect(Op::ExecuteCallableKHR, &operands),
            ir::Op::ReportHit => {
                value!(self, ReportIntersectionKHR, self.ty(Type::BOOL), operands[0], operands[1])
            }
            ir::Op::IgnoreHit => self.terminate(Op::IgnoreIntersectionKHR, &[]),
            _ => self.terminate(Op::TerminateRayKHR, &[]),
        }
    }

    pub(super) fn ray_query(&mut self, instruction: Value) -> Id {
        self.require(Capability::RayQueryKHR);
        let operation = &self.function[instruction];
        match operation.op {
            ir::Op::RayQueryNew => {
                let query = self.declare(Op::TypeRayQueryKHR, &[]);
                self.local(query)
            }
            ir::Op::RayQueryStart => {
                self.require_for_flags(self.function.operands(instruction)[2]);
                let operands = self.resolved_operands(instruction);
                self.effect(Op::RayQueryInitializeKHR, &operands)
            }
            ir::Op::RayQueryProceed => self.as_is(Op::RayQueryProceedKHR, instruction),
            ir::Op::RayQueryAbort => self.as_is(Op::RayQueryTerminateKHR, instruction),
            ir::Op::RayQueryCommitTriangle => {
                self.as_is(Op::RayQueryConfirmIntersectionKHR, instruction)
            }
            ir::Op::RayQueryCommitProcedural => {
                self.as_is(Op::RayQueryGenerateIntersectionKHR, instruction)
            }
            _ => {
                let (op, names_hit) = getter(operation.ray_property());
                let mut operands = Words::from_slice(&[self.operand(instruction, 0)]);
                operands.extend(names_hit.then(|| self.word(operation.is_committed().into())));
                self.read_ray_value(operation.ty, |writer, ty| writer.value(op, ty, &operands))
            }
        }
    }

    /// Has `read` make a value of the type that SPIR-V has for `ty`, which for a transform is a
    /// matrix.
    pub(super) fn read_ray_value(
        &mut self,
        ty: Type,
        read: impl FnOnce(&mut Self, Id) -> Id,
    ) -> Id {
        let result_type = self.ty(ty);
        if !self.module.types.is_aggregate(ty) {
            return read(self, result_type);
        }
        let column = self.number_type(Numbers::new(Type::F32, 3));
        let matrix_type = self.declare(Op::TypeMatrix, &[column, 4]);
        let matrix = read(self, matrix_type);
        let columns =
            [0, 1, 2, 3].map(|index| value!(self, CompositeExtract, column, matrix, index));
        self.value(Op::CompositeConstruct, result_type, &columns)
    }
}
