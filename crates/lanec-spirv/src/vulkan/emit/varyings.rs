//! The variables of a stage's signature.
//!
//! Most have the type that the IR gives them. The built-ins that do not are reached through
//! [`super::reshaped`].

use lanec_ir::{
    Global, GlobalKind, Interpolation, NumberKind, Rate, Sampling, Stage, Type, TypeData, Varying,
};
use spirv::{BuiltIn, Capability, Decoration, StorageClass};

use super::block_types::Form;
use super::descriptors::Chain;
use super::memory::TypedChain;
use super::{Shader, Variable};
use crate::vulkan::Slot;
use crate::vulkan::locations::{is_arrayed, own_type, semantic};

use crate::writer::{Id, Numbers};

/// The type of a built-in for one vertex or primitive.
#[derive(Clone, Copy)]
pub(super) struct VaryingForm {
    pub(super) numbers: Numbers,
    /// The length, if it is an array of scalars.
    pub(super) length: Option<u32>,
}

pub(super) fn class_of(varying: &Varying) -> StorageClass {
    if varying.is_output { StorageClass::Output } else { StorageClass::Input }
}

impl<'m> Shader<'m> {
    pub(super) fn varying(&self, global: Global) -> Option<(&'m Varying, Slot)> {
        let GlobalKind::Varying(varying) = &self.module.globals[global].kind else { return None };
        Some((varying, *self.flavour.entry.slots.get(&global)?))
    }

    fn innermost_scalar(&self, ty: Type) -> Type {
        self.module.types.part(ty, 0).map_or(ty, |part| self.innermost_scalar(part))
    }

    pub(super) fn scalar_count(&self, ty: Type) -> u32 {
        match self.module.types[ty] {
            TypeData::Array(array) => {
                self.scalar_count(array.element).saturating_mul(array.length.unwrap_or(1))
            }
            _ => self.module.types.components(ty),
        }
    }

    /// Clip or cull distances share one array, in the order of their indices. Gives its length and
    /// where `own` starts.
    fn distances(&self, own: &Varying, slot: Slot) -> (u32, u32) {
        let (mut length, mut start) = (0u32, 0u32);
        for &global in &self.flavour.entry.point.interface {
            if let Some((other, _)) = self
                .varying(global)
                .filter(|other| other.1 == slot && other.0.is_output == own.is_output)
            {
                let count =
                    self.scalar_count(own_type(self.module, self.module.globals[global].ty, other));
                length = length.saturating_add(count);
                start = start.saturating_add(if other.semantic_index < own.semantic_index {
                    count
                } else {
                    0
                });
            }
        }
        (length, start)
    }

    /// The built-in's shape, and the position in it of the element's first scalar.
    pub(super) fn shape(&self, built_in: BuiltIn, varying: &Varying) -> (VaryingForm, u32) {
        use BuiltIn::*;
        let (scalar, components, length) = match built_in {
            ClipDistance | CullDistance => {
                let (length, start) = self.distances(varying, Slot::BuiltIn(built_in));
                return (
                    VaryingForm { numbers: Numbers::new(Type::F32, 1), length: Some(length) },
                    start,
                );
            }
            Position | FragCoord => (Type::F32, 4, None),
            TessCoord | BaryCoordKHR | BaryCoordNoPerspKHR => (Type::F32, 3, None),
            PointSize | FragDepth => (Type::F32, 1, None),
            TessLevelOuter => (Type::F32, 1, Some(4)),
            TessLevelInner => (Type::F32, 1, Some(2)),
            SampleMask | ViewportMaskNV => (Type::I32, 1, Some(1)),
            FrontFacing | HelperInvocation | FullyCoveredEXT | CullPrimitiveEXT => {
                (Type::BOOL, 1, None)
            }
            PrimitiveIndicesNV => {
                let modes = &self.flavour.entry.point.modes;
                let corners = modes.output_primitive.map_or(1, |primitive| primitive as u32 + 1);
                (Type::I32, 1, Some(modes.output_primitives.unwrap_or(1).saturating_mul(corners)))
            }
            PrimitiveLineIndicesEXT => (Type::I32, 2, None),
            PrimitiveTriangleIndicesEXT => (Type::I32, 3, None),
            _ => (Type::I32, 1, None),
        };
        let start = if matches!(built_in, TessLevelOuter | TessLevelInner) {
            varying.semantic_index
        } else {
            0
        };
        (VaryingForm { numbers: Numbers::new(scalar, components), length }, start)
    }

    /// Declares the variable of an input or output if need be. The place has the IR's type, so it
    /// does not serve to access a reshaped built-in.
    pub(super) fn varying_place(&mut self, global: Global) -> Option<TypedChain> {
        let (data, (varying, slot)) = (&self.module.globals[global], self.varying(global)?);
        self.check_varying(global);
        let class = class_of(varying);
        let mut form = Form::default();
        let variable = match slot {
            Slot::BuiltIn(built_in) if varying.numbered_builtin.is_some() => {
                let pointee = self.ty(data.ty);
                let scalar = self.innermost_scalar(data.ty);
                self.built_in(built_in, class, pointee, |writer, id| {
                    writer.decorate_varying(id, global, scalar)
                })
            }
            Slot::BuiltIn(built_in) => {
                let (shape, _) = self.shape(built_in, varying);
                let mut pointee = self.number_type(shape.numbers);
                let copies = self.module.types.part_count(data.ty).filter(|_| is_arrayed(varying));
                for length in [shape.length, copies].into_iter().flatten() {
                    pointee = self.array_type(pointee, Some(length));
                }
                self.built_in(built_in, class, pointee, |writer, id| {
                    writer.decorate_varying(id, global, shape.numbers.scalar)
                })
            }
            Slot::Location(location) => {
                form = Form {
                    has_matrices: true,
                    is_signed: varying.kind == NumberKind::Signed,
                    ..form
                };
                self.variable(Variable::Global(global), class, |writer| {
                    let stored = writer.stored_type(data.ty, form);
                    let side = if varying.is_output { "out" } else { "in" };
                    let name = format!("{side}.var.{}", semantic(writer.module, global, varying));
                    let id = writer.new_variable(class, stored.id, None, &name);
                    writer.decorate(id, Decoration::Location, &[location]);
                    varying
                        .blend_index
                        .filter(|_| varying.is_output)
                        .into_iter()
                        .for_each(|index| writer.decorate(id, Decoration::Index, &[index]));
                    if stored.has_16_bits {
                        writer.require(Capability::StorageInputOutput16);
                    }
                    writer.decorate_varying(id, global, writer.innermost_scalar(data.ty));
                    id
                })
            }
        };
        Some(TypedChain { chain: Chain::new(variable, class), ty: data.ty, form })
    }

    fn decorate_varying(&mut self, id: Id, global: Global, scalar: Type) {
        let Some((varying, slot)) = self.varying(global) else { return };
        let is_pixel_input = self.stage() == Stage::Pixel && !varying.is_output;
        let is_of_vertex = is_pixel_input && varying.rate == Rate::PerVertex;
        let is_placed = matches!(slot, Slot::Location(_));
        // Only a pixel shader's count, but DXC repeats them on a vertex shader's outputs, and tools
        // compare the two.
        let is_vertex_output = self.stage() == Stage::Vertex && varying.is_output && is_placed;
        let is_interpolated = is_pixel_input && !is_of_vertex || is_vertex_output;
        let is_flat = scalar.is_int()
            || scalar == Type::F64
            || is_placed && varying.interpolation == Interpolation::Flat;
        let is_sampled = is_interpolated && !is_flat && scalar.is_float();
        let is_indices = varying.system_value == Some(lanec_ir::SystemValue::PrimitiveIndices);
        let is_factor =
            matches!(slot, Slot::BuiltIn(BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner));
        for (decoration, applies, capability) in [
            (Decoration::Flat, is_interpolated && is_flat, None),
            (
                Decoration::NoPerspective,
                is_sampled && is_placed && varying.interpolation == Interpolation::Linear,
                None,
            ),
            (Decoration::Centroid, is_sampled && varying.sampling == Sampling::Centroid, None),
            (
                Decoration::Sample,
                is_sampled && varying.sampling == Sampling::Sample,
                Some(Capability::SampleRateShading),
            ),
            (Decoration::PerVertexKHR, is_of_vertex, Some(Capability::FragmentBarycentricKHR)),
            (Decoration::Patch, is_factor || is_placed && varying.rate == Rate::PerPatch, None),
            (Decoration::PerPrimitiveEXT, varying.rate == Rate::PerPrimitive && !is_indices, None),
            (
                Decoration::Invariant,
                varying.is_precise && varying.is_output && self.stage() != Stage::Pixel,
                None,
            ),
            (
                Decoration::RelaxedPrecision,
                varying.is_relaxed_precision && scalar.bits() == 32,
                None,
            ),
        ] {
            if applies {
                self.decorate(id, decoration, &[]);
                capability.into_iter().for_each(|capability| self.require(capability));
            }
        }
        if varying.is_output && self.has_several_streams() {
            self.require(Capability::GeometryStreams);
            self.decorate(id, Decoration::Stream, &[varying.stream]);
        }
        // A variable at a location is decorated where it is declared.
        if !is_placed {
            let mut decorations = self.prepare_decorations(global).to_vec();
            decorations.retain(|it| it.number != lanec_ir::decorations::BUILT_IN);
            self.decorate_inline(&[id], &decorations);
        }
        if self.flavour.options.reflect {
            self.annotate(id, Decoration::UserSemantic, &semantic(self.module, global, varying));
        }
    }
}
