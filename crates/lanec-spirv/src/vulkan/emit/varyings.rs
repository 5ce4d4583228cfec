//! The variables of a stage's signature.
//!
//! Most have the type that the IR gives them. A built-in whose type or meaning differs in Vulkan is *reshaped*: each
//! access goes scalar by scalar, to the scalar with the same position in the built-in.

use lanec_ir::{Global, GlobalKind, Interpolation, NumberKind, Op, Rate, Sampling, Stage, Type, TypeData, Varying};
use spirv::{BuiltIn, Capability, Decoration, StorageClass};

use super::block_types::Form;
use super::descriptors::Chain;
use super::memory::Place;
use super::{Shader, Variable};
use crate::vulkan::Slot;
use crate::vulkan::locations::{is_arrayed, own_type, semantic};
use crate::vulkan::usage::Path;
use crate::writer::{Id, Numbers, Words};

/// The type of a built-in for one vertex or primitive.
#[derive(Clone, Copy)]
struct Shape {
    numbers: Numbers,
    /// The length, if it is an array of scalars.
    length: Option<u32>,
}

/// Where in a reshaped built-in an access begins.
pub(super) struct Reshaped {
    built_in: BuiltIn,
    shape: Shape,
    /// Leads to the built-in of one vertex or primitive.
    chain: Chain,
    /// The position of the first scalar is the sum of these two.
    known_position: u32,
    run_time_position: Option<Id>,
}

fn class_of(varying: &Varying) -> StorageClass {
    if varying.is_output { StorageClass::Output } else { StorageClass::Input }
}

impl<'m> Shader<'m> {
    fn varying(&self, global: Global) -> Option<(&'m Varying, Slot)> {
        let GlobalKind::Varying(varying) = &self.module.globals[global].kind else { return None };
        Some((varying, *self.flavour.entry.slots.get(&global)?))
    }

    fn innermost_scalar(&self, ty: Type) -> Type {
        self.module.types.part(ty, 0).map_or(ty, |part| self.innermost_scalar(part))
    }

    fn scalar_count(&self, ty: Type) -> u32 {
        match self.module.types[ty] {
            TypeData::Array(array) => self.scalar_count(array.element).saturating_mul(array.length.unwrap_or(1)),
            _ => self.module.types.lanes(ty),
        }
    }

    /// Clip or cull distances share one array, in the order of their indices. Gives its length and where `own` starts.
    fn distances(&self, own: &Varying, slot: Slot) -> (u32, u32) {
        let (mut length, mut start) = (0u32, 0u32);
        for &global in &self.flavour.entry.point.interface {
            if let Some((other, _)) =
                self.varying(global).filter(|other| other.1 == slot && other.0.is_output == own.is_output)
            {
                let count = self.scalar_count(own_type(self.module, self.module.globals[global].ty, other));
                length = length.saturating_add(count);
                start = start.saturating_add(if other.semantic_index < own.semantic_index { count } else { 0 });
            }
        }
        (length, start)
    }

    /// The built-in's shape, and the position in it of the element's first scalar.
    fn shape(&self, built_in: BuiltIn, varying: &Varying) -> (Shape, u32) {
        use BuiltIn::*;
        let (scalar, lanes, length) = match built_in {
            ClipDistance | CullDistance => {
                let (length, start) = self.distances(varying, Slot::BuiltIn(built_in));
                return (Shape { numbers: Numbers::new(Type::F32, 1), length: Some(length) }, start);
            }
            Position | FragCoord => (Type::F32, 4, None),
            TessCoord | BaryCoordKHR | BaryCoordNoPerspKHR => (Type::F32, 3, None),
            PointSize | FragDepth => (Type::F32, 1, None),
            TessLevelOuter => (Type::F32, 1, Some(4)),
            TessLevelInner => (Type::F32, 1, Some(2)),
            SampleMask | ViewportMaskNV => (Type::I32, 1, Some(1)),
            FrontFacing | HelperInvocation | FullyCoveredEXT | CullPrimitiveEXT => (Type::BOOL, 1, None),
            PrimitiveLineIndicesEXT => (Type::I32, 2, None),
            PrimitiveTriangleIndicesEXT => (Type::I32, 3, None),
            _ => (Type::I32, 1, None),
        };
        let start = if matches!(built_in, TessLevelOuter | TessLevelInner) { varying.semantic_index } else { 0 };
        (Shape { numbers: Numbers::new(scalar, lanes), length }, start)
    }

    /// Declares the variable of an input or output if need be. The place has the IR's type, so it does not serve to
    /// access a reshaped built-in.
    pub(super) fn varying_place(&mut self, global: Global) -> Option<Place> {
        let (data, (varying, slot)) = (&self.module.globals[global], self.varying(global)?);
        let (class, mut form) = (class_of(varying), Form::default());
        let variable = match slot {
            Slot::BuiltIn(built_in) if varying.numbered_builtin.is_some() => {
                let (pointee, scalar) = (self.ty(data.ty), self.innermost_scalar(data.ty));
                self.built_in(built_in, class, pointee, |writer, id| writer.decorate_varying(id, global, scalar))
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
                form = Form { has_matrices: true, is_signed: varying.kind == NumberKind::Signed, ..form };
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
        Some(Place { chain: Chain::new(variable, class), ty: data.ty, form })
    }

    fn decorate_varying(&mut self, id: Id, global: Global, scalar: Type) {
        let Some((varying, slot)) = self.varying(global) else { return };
        let is_pixel_input = self.stage() == Stage::Pixel && !varying.is_output;
        let is_of_vertex = is_pixel_input && varying.rate == Rate::PerVertex;
        let is_placed = matches!(slot, Slot::Location(_));
        // Only a pixel shader's count, but DXC repeats them on a vertex shader's outputs, and tools compare the two.
        let is_vertex_output = self.stage() == Stage::Vertex && varying.is_output && is_placed;
        let is_interpolated = is_pixel_input && !is_of_vertex || is_vertex_output;
        let is_flat =
            scalar.is_int() || scalar == Type::F64 || is_placed && varying.interpolation == Interpolation::Flat;
        let is_sampled = is_interpolated && !is_flat && scalar.is_float();
        let is_indices = varying.system_value == Some(lanec_ir::SystemValue::PrimitiveIndices);
        let is_factor = matches!(slot, Slot::BuiltIn(BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner));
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
            (Decoration::Invariant, varying.is_precise && varying.is_output && self.stage() != Stage::Pixel, None),
            (Decoration::RelaxedPrecision, varying.is_relaxed_precision && scalar.bits() == 32, None),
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
        if self.flavour.options.reflect {
            self.annotate(id, Decoration::UserSemantic, &semantic(self.module, global, varying));
        }
    }

    /// Whether the options give a built-in another value than Vulkan does.
    fn is_adjusted(&self, built_in: BuiltIn, class: StorageClass) -> bool {
        let options = self.flavour.options;
        match built_in {
            BuiltIn::Position => options.invert_y && class == StorageClass::Output && self.stage() != Stage::Hull,
            BuiltIn::FragCoord => options.direct3d_position_w,
            BuiltIn::InstanceIndex => options.nonzero_base_instance,
            BuiltIn::VertexIndex => options.nonzero_base_vertex,
            _ => false,
        }
    }

    pub(super) fn reshaped(&mut self, path: &Path) -> Option<Reshaped> {
        let function = self.function;
        let global = Some(&function[path.root]).filter(|root| root.op == Op::Address)?.global();
        let (varying @ Varying { numbered_builtin: None, .. }, Slot::BuiltIn(built_in)) = self.varying(global)? else {
            return None;
        };
        let (shape, mut known_position) = self.shape(built_in, varying);
        let own = own_type(self.module, self.module.globals[global].ty, varying);
        if shape.length.is_none()
            && shape.numbers == self.numbers(own)
            && !self.is_adjusted(built_in, class_of(varying))
        {
            return None;
        }
        if known_position.saturating_add(self.scalar_count(own)) > shape.length.unwrap_or(shape.numbers.lanes) {
            self.error(format!("`{}` has more components than Vulkan's {built_in:?}", varying.semantic));
        }
        let (mut chain, mut steps) = (self.varying_place(global)?.chain, path.steps.iter());
        if is_arrayed(varying) {
            let index = steps.next().map(|&step| self.operand(step, 1));
            chain
                .operands
                .push(index.unwrap_or_else(|| self.unsupported("reaching all copies of this system value at once")));
        }
        let mut run_time_position = None;
        for &step in steps {
            let stride = self.scalar_count(self.module.types.part(function[step].accessed_type(), 0)?);
            let (index, word) = (function.operands(step)[1], self.ty(Type::I32));
            if let Some(known) = function.scalar(index) {
                known_position = known_position.wrapping_add(stride.wrapping_mul(known.bits as u32));
            } else {
                let offset = value!(self, IMul, word, self.id(index), self.word(stride));
                run_time_position = Some(run_time_position.map_or(offset, |sum| value!(self, IAdd, word, sum, offset)));
            }
        }
        Some(Reshaped { built_in, shape, chain, known_position, run_time_position })
    }

    /// The address and the position of an access's `step`th scalar.
    fn reshaped_scalar(&mut self, place: &Reshaped, step: u32) -> (Id, Result<u32, Id>) {
        let known = place.known_position.wrapping_add(step);
        let mut index = self.word(known);
        if let Some(position) = place.run_time_position {
            index = value!(self, IAdd, self.ty(Type::I32), position, index);
        }
        let is_scalar = place.shape.length.is_none() && place.shape.numbers.lanes == 1;
        let chain = if is_scalar { place.chain.clone() } else { place.chain.then(index) };
        let scalar = self.ty(place.shape.numbers.scalar);
        (self.access(&chain, scalar), if place.run_time_position.is_some() { Err(index) } else { Ok(known) })
    }

    /// Goes between Vulkan's value of a scalar and Direct3D's. For outputs it is its own inverse.
    fn adjust(&mut self, place: &Reshaped, position: Result<u32, Id>, id: Id) -> Id {
        let lane = match place.built_in {
            _ if !self.is_adjusted(place.built_in, place.chain.class) => return id,
            BuiltIn::Position => 1,
            BuiltIn::FragCoord => 3,
            _ => 0,
        };
        if position.is_ok_and(|known| known != lane) {
            return id;
        }
        let ty = self.ty(place.shape.numbers.scalar);
        let adjusted = match place.built_in {
            BuiltIn::Position => value!(self, FNegate, ty, id),
            BuiltIn::FragCoord => value!(self, FDiv, ty, self.float(Numbers::new(Type::F32, 1), 1.0), id),
            BuiltIn::InstanceIndex => value!(self, ISub, ty, id, self.load_built_in(BuiltIn::BaseInstance, ty)),
            _ => value!(self, ISub, ty, id, self.load_built_in(BuiltIn::BaseVertex, ty)),
        };
        let Err(index) = position else { return adjusted };
        value!(self, Select, ty, value!(self, IEqual, self.ty(Type::BOOL), index, self.word(lane)), adjusted, id)
    }

    pub(super) fn load_reshaped(&mut self, place: &Reshaped, ty: Type) -> Id {
        self.load_reshaped_from(place, 0, ty)
    }

    fn load_reshaped_from(&mut self, place: &Reshaped, step: u32, ty: Type) -> Id {
        if let Some((part, count)) = self.module.types.part(ty, 0).zip(self.module.types.part_count(ty)) {
            let stride = self.scalar_count(part);
            let parts: Words =
                (0..count).map(|index| self.load_reshaped_from(place, step + index * stride, part)).collect();
            let ty = self.ty(ty);
            return self.value(spirv::Op::CompositeConstruct, ty, &parts);
        }
        let ((pointer, position), stored) = (self.reshaped_scalar(place, step), place.shape.numbers.with_lanes(1));
        let loaded = value!(self, Load, self.number_type(stored), pointer);
        let adjusted = self.adjust(place, position, loaded);
        self.convert(adjusted, stored, self.numbers(ty))
    }

    pub(super) fn store_reshaped(&mut self, place: &Reshaped, id: Id, ty: Type) {
        self.store_reshaped_from(place, 0, id, ty);
    }

    fn store_reshaped_from(&mut self, place: &Reshaped, step: u32, id: Id, ty: Type) {
        if let Some((part, count)) = self.module.types.part(ty, 0).zip(self.module.types.part_count(ty)) {
            for index in 0..count {
                let value = value!(self, CompositeExtract, self.ty(part), id, index);
                self.store_reshaped_from(place, step + index * self.scalar_count(part), value, part);
            }
            return;
        }
        let (pointer, position) = self.reshaped_scalar(place, step);
        let converted = self.convert(id, self.numbers(ty), place.shape.numbers.with_lanes(1));
        effect!(self, Store, pointer, self.adjust(place, position, converted));
    }
}
