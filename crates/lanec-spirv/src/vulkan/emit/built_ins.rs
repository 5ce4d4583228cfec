//! Built-in variables: what each needs, and those that the IR reads outside a stage's signature.

use lanec_ir::{Builtin, Stage, Type, Value};
use spirv::{BuiltIn, Capability, Decoration, StorageClass};

use super::stages::GROUP_STAGES;
use super::{Shader, Variable};
use crate::writer::{Id, Numbers, Version};

pub(super) const RAY_STAGES: &[Stage] = &[
    Stage::Intersection,
    Stage::AnyHit,
    Stage::ClosestHit,
    Stage::Miss,
    Stage::RayGeneration,
    Stage::Callable,
];

/// The variable that holds a system value, and the stages that have it.
fn counterpart(builtin: Builtin) -> Option<(BuiltIn, &'static [Stage])> {
    let (with_object, with_ray) = (&RAY_STAGES[..3], &RAY_STAGES[..4]);
    Some(match builtin {
        Builtin::GlobalId => (BuiltIn::GlobalInvocationId, GROUP_STAGES),
        Builtin::LocalId => (BuiltIn::LocalInvocationId, GROUP_STAGES),
        Builtin::GroupId => (BuiltIn::WorkgroupId, GROUP_STAGES),
        Builtin::GroupCount => (BuiltIn::NumWorkgroups, GROUP_STAGES),
        Builtin::LocalIndex => (BuiltIn::LocalInvocationIndex, GROUP_STAGES),
        Builtin::WaveIndex => (BuiltIn::SubgroupId, GROUP_STAGES),
        Builtin::WaveCount => (BuiltIn::NumSubgroups, GROUP_STAGES),
        Builtin::LaneIndex => (BuiltIn::SubgroupLocalInvocationId, Stage::ALL),
        Builtin::LaneCount => (BuiltIn::SubgroupSize, Stage::ALL),
        Builtin::ControlPoint => (BuiltIn::InvocationId, &[Stage::Hull]),
        Builtin::RemainingRecursion => (BuiltIn::RemainingRecursionLevelsAMDX, &[Stage::Node]),
        Builtin::LaunchId => (BuiltIn::LaunchIdKHR, RAY_STAGES),
        Builtin::LaunchSize => (BuiltIn::LaunchSizeKHR, RAY_STAGES),
        Builtin::WorldRayOrigin => (BuiltIn::WorldRayOriginKHR, with_ray),
        Builtin::WorldRayDirection => (BuiltIn::WorldRayDirectionKHR, with_ray),
        Builtin::RayMin => (BuiltIn::RayTminKHR, with_ray),
        Builtin::RayCurrent => (BuiltIn::RayTmaxKHR, with_ray),
        Builtin::RayFlags => (BuiltIn::IncomingRayFlagsKHR, with_ray),
        Builtin::ObjectRayOrigin => (BuiltIn::ObjectRayOriginKHR, with_object),
        Builtin::ObjectRayDirection => (BuiltIn::ObjectRayDirectionKHR, with_object),
        Builtin::InstanceIndex => (BuiltIn::InstanceId, with_object),
        Builtin::InstanceId => (BuiltIn::InstanceCustomIndexKHR, with_object),
        Builtin::GeometryIndex => (BuiltIn::RayGeometryIndexKHR, with_object),
        Builtin::PrimitiveIndex => (BuiltIn::PrimitiveId, with_object),
        Builtin::ObjectToWorld => (BuiltIn::ObjectToWorldKHR, with_object),
        Builtin::WorldToObject => (BuiltIn::WorldToObjectKHR, with_object),
        Builtin::HitKind => (BuiltIn::HitKindKHR, &RAY_STAGES[1..3]),
        _ => return None,
    })
}

/// The capability that a built-in needs beyond its stage's own.
fn capability_for(built_in: BuiltIn, stage: Stage, version: Version) -> Option<Capability> {
    use BuiltIn::*;
    let is_before_geometry = matches!(stage, Stage::Vertex | Stage::Domain);
    Some(match built_in {
        ClipDistance => Capability::ClipDistance,
        CullDistance => Capability::CullDistance,
        PointSize if stage == Stage::Geometry => Capability::GeometryPointSize,
        PointSize if matches!(stage, Stage::Hull | Stage::Domain) => {
            Capability::TessellationPointSize
        }
        BaseVertex | BaseInstance | DrawIndex => Capability::DrawParameters,
        DeviceIndex => Capability::DeviceGroup,
        ViewIndex => Capability::MultiView,
        Layer | ViewportIndex if is_before_geometry && version < Version(5) => {
            Capability::ShaderViewportIndexLayerEXT
        }
        Layer if is_before_geometry => Capability::ShaderLayer,
        ViewportIndex if is_before_geometry => Capability::ShaderViewportIndex,
        ViewportIndex if stage != Stage::Mesh => Capability::MultiViewport,
        PrimitiveId | Layer if stage == Stage::Pixel => Capability::Geometry,
        CullPrimitiveEXT => Capability::MeshShadingEXT,
        RayGeometryIndexKHR => Capability::RayTracingKHR,
        ViewportMaskNV => Capability::ShaderViewportMaskNV,
        ShadingRateKHR | PrimitiveShadingRateKHR => Capability::FragmentShadingRateKHR,
        SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask => {
            Capability::GroupNonUniformBallot
        }
        SampleId | SamplePosition => Capability::SampleRateShading,
        FullyCoveredEXT => Capability::FragmentFullyCoveredEXT,
        BaryCoordKHR | BaryCoordNoPerspKHR => Capability::FragmentBarycentricKHR,
        FragStencilRefEXT => Capability::StencilExportEXT,
        SubgroupId | NumSubgroups | SubgroupLocalInvocationId | SubgroupSize => {
            Capability::GroupNonUniform
        }
        _ => return None,
    })
}

impl Shader<'_> {
    fn may_change(&self, built_in: BuiltIn) -> bool {
        match built_in {
            BuiltIn::HelperInvocation => self.version >= Version(6),
            BuiltIn::RayTmaxKHR => self.stage() == Stage::Intersection,
            BuiltIn::SubgroupLocalInvocationId | BuiltIn::SubgroupSize => {
                RAY_STAGES.contains(&self.stage())
            }
            _ => false,
        }
    }

    /// `decorate` is called if the variable is new.
    pub(super) fn built_in(
        &mut self,
        built_in: BuiltIn,
        class: StorageClass,
        pointee: Id,
        decorate: impl FnOnce(&mut Self, Id),
    ) -> Id {
        let stage = self.stage();
        let key = Variable::BuiltIn(built_in, stage, self.pointer_type(class, pointee));
        self.check_single_type(built_in, class, pointee);
        self.variable(key, class, |writer| {
            let id = writer.new_variable(class, pointee, None, "");
            writer.decorate(id, Decoration::BuiltIn, &[built_in as u32]);
            capability_for(built_in, stage, writer.version)
                .into_iter()
                .for_each(|capability| writer.require(capability));
            let is_of_wave =
                matches!(built_in, BuiltIn::SubgroupLocalInvocationId | BuiltIn::SubgroupSize);
            if writer.may_change(built_in) && !writer.flavour.has_memory_model {
                writer.decorate(id, Decoration::Volatile, &[]);
            }
            if is_of_wave && stage == Stage::Pixel {
                writer.decorate(id, Decoration::Flat, &[]);
            }
            decorate(writer, id);
            id
        })
    }

    pub(super) fn load_built_in(&mut self, built_in: BuiltIn, ty: Id) -> Id {
        let variable = self.built_in(built_in, StorageClass::Input, ty, |_, _| {});
        match self.may_change(built_in) && self.flavour.has_memory_model {
            true => value!(self, Load, ty, variable, spirv::MemoryAccess::VOLATILE.bits()),
            false => value!(self, Load, ty, variable),
        }
    }

    pub(super) fn system_value(&mut self, instruction: Value) -> Id {
        let operation = &self.function[instruction];
        let builtin = operation.builtin();
        if let (Builtin::GroupSize, Some(size)) =
            (builtin, self.flavour.entry.point.modes.group_size)
        {
            return self.gather(Numbers::new(Type::I32, 3), |writer, axis| {
                writer.word(size[axis as usize])
            });
        }
        let Some((built_in, stages)) = counterpart(builtin) else {
            return self
                .error(format!("Vulkan does not give shaders the value {}", builtin.name()));
        };
        if !stages.contains(&self.stage()) {
            self.require_stage(&format!("read the value {}", builtin.name()), stages);
        }
        self.read_ray_value(operation.ty, |writer, ty| writer.load_built_in(built_in, ty))
    }
}
