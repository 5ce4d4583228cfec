//! Reads and writes a built-in whose type or meaning in Vulkan differs from the IR's. Each access
//! goes scalar by scalar, to the scalar with the same position in the built-in.

use lanec_ir::{Op, Stage, Type, Varying};
use spirv::{BuiltIn, StorageClass};

use super::Shader;
use super::descriptors::Chain;
use super::varyings::{VaryingForm, class_of};
use crate::vulkan::Slot;
use crate::vulkan::locations::{is_arrayed, own_type};
use crate::vulkan::usage::Path;
use crate::writer::{Id, Numbers, Word, Words};

/// Where in a reshaped built-in an access begins.
pub(super) struct Reshaped {
    built_in: BuiltIn,
    shape: VaryingForm,
    /// Leads to the built-in of one vertex or primitive.
    chain: Chain,
    /// The position of the first scalar is the sum of these two.
    known_position: u32,
    run_time_position: Option<Id>,
}

impl Shader<'_> {
    /// Whether the options give a built-in another value than Vulkan does.
    fn is_adjusted(&self, built_in: BuiltIn, class: StorageClass) -> bool {
        let options = self.flavour.options;
        match built_in {
            BuiltIn::Position => {
                options.invert_y && class == StorageClass::Output && self.stage() != Stage::Hull
            }
            BuiltIn::FragCoord => options.direct3d_position_w,
            BuiltIn::InstanceIndex => options.nonzero_base_instance,
            BuiltIn::VertexIndex => options.nonzero_base_vertex,
            _ => false,
        }
    }

    pub(super) fn reshaped(&mut self, path: &Path) -> Option<Reshaped> {
        let function = self.function;
        let global = Some(&function[path.root]).filter(|root| root.op == Op::Address)?.global();
        let (varying @ Varying { numbered_builtin: None, .. }, Slot::BuiltIn(built_in)) =
            self.varying(global)?
        else {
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
        if known_position.saturating_add(self.scalar_count(own))
            > shape.length.unwrap_or(shape.numbers.components)
        {
            self.error(format!(
                "`{}` has more components than Vulkan's {built_in:?}",
                varying.semantic
            ));
        }
        let mut chain = self.varying_place(global)?.chain;
        let mut steps = path.steps.iter();
        if is_arrayed(varying) {
            let index = steps.next().map(|&step| self.operand(step, 1));
            chain.operands.push(index.unwrap_or_else(|| {
                self.unsupported("reaching all copies of this system value at once")
            }));
        }
        let mut run_time_position = None;
        for &step in steps {
            let stride =
                self.scalar_count(self.module.types.part(function[step].accessed_type(), 0)?);
            let index = function.operands(step)[1];
            let word = self.ty(Type::I32);
            if let Some(known) = function.scalar(index) {
                known_position =
                    known_position.wrapping_add(stride.wrapping_mul(known.bits as u32));
            } else {
                let offset = value!(self, IMul, word, self.id(index), self.word(stride));
                run_time_position = Some(
                    run_time_position.map_or(offset, |sum| value!(self, IAdd, word, sum, offset)),
                );
            }
        }
        Some(Reshaped { built_in, shape, chain, known_position, run_time_position })
    }

    /// The address and the position of an access's `step`th scalar.
    fn reshaped_scalar(&mut self, place: &Reshaped, step: u32) -> (Id, Word) {
        let known = place.known_position.wrapping_add(step);
        let mut index = self.word(known);
        if let Some(position) = place.run_time_position {
            index = value!(self, IAdd, self.ty(Type::I32), position, index);
        }
        let is_scalar = place.shape.length.is_none() && place.shape.numbers.components == 1;
        let chain = if is_scalar { place.chain.clone() } else { place.chain.then(index) };
        let scalar = self.ty(place.shape.numbers.scalar);
        (
            self.access(&chain, scalar),
            if place.run_time_position.is_some() {
                Word::Computed(index)
            } else {
                Word::Known(known)
            },
        )
    }

    /// Goes between Vulkan's value of a scalar and Direct3D's. For outputs it is its own inverse.
    fn adjust(&mut self, place: &Reshaped, position: Word, id: Id) -> Id {
        let component = match place.built_in {
            _ if !self.is_adjusted(place.built_in, place.chain.class) => return id,
            BuiltIn::Position => 1,
            BuiltIn::FragCoord => 3,
            _ => 0,
        };
        if matches!(position, Word::Known(known) if known != component) {
            return id;
        }
        let ty = self.ty(place.shape.numbers.scalar);
        let adjusted = match place.built_in {
            BuiltIn::Position => value!(self, FNegate, ty, id),
            BuiltIn::FragCoord => {
                value!(self, FDiv, ty, self.float(Numbers::new(Type::F32, 1), 1.0), id)
            }
            BuiltIn::InstanceIndex => {
                value!(self, ISub, ty, id, self.load_built_in(BuiltIn::BaseInstance, ty))
            }
            _ => value!(self, ISub, ty, id, self.load_built_in(BuiltIn::BaseVertex, ty)),
        };
        let Word::Computed(index) = position else { return adjusted };
        value!(
            self,
            Select,
            ty,
            value!(self, IEqual, self.ty(Type::BOOL), index, self.word(component)),
            adjusted,
            id
        )
    }

    pub(super) fn load_reshaped(&mut self, place: &Reshaped, ty: Type) -> Id {
        self.load_reshaped_from(place, 0, ty)
    }

    fn load_reshaped_from(&mut self, place: &Reshaped, step: u32, ty: Type) -> Id {
        if let Some((part, count)) =
            self.module.types.part(ty, 0).zip(self.module.types.part_count(ty))
        {
            let stride = self.scalar_count(part);
            let parts: Words = (0..count)
                .map(|index| self.load_reshaped_from(place, step + index * stride, part))
                .collect();
            let ty = self.ty(ty);
            return self.value(spirv::Op::CompositeConstruct, ty, &parts);
        }
        let ((pointer, position), stored) =
            (self.reshaped_scalar(place, step), place.shape.numbers.with_components(1));
        let loaded = value!(self, Load, self.number_type(stored), pointer);
        let adjusted = self.adjust(place, position, loaded);
        self.convert(adjusted, stored, self.numbers(ty))
    }

    pub(super) fn store_reshaped(&mut self, place: &Reshaped, id: Id, ty: Type) {
        self.store_reshaped_from(place, 0, id, ty);
    }

    fn store_reshaped_from(&mut self, place: &Reshaped, step: u32, id: Id, ty: Type) {
        if let Some((part, count)) =
            self.module.types.part(ty, 0).zip(self.module.types.part_count(ty))
        {
            for index in 0..count {
                let value = value!(self, CompositeExtract, self.ty(part), id, index);
                self.store_reshaped_from(
                    place,
                    step + index * self.scalar_count(part),
                    value,
                    part,
                );
            }
            return;
        }
        let (pointer, position) = self.reshaped_scalar(place, step);
        let converted = self.convert(id, self.numbers(ty), place.shape.numbers.with_components(1));
        effect!(self, Store, pointer, self.adjust(place, position, converted));
    }
}
