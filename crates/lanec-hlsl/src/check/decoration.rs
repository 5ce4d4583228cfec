//! What modifiers, annotations and `vk::` attributes say about a variable, field or buffer.

use lanec_ir::{
    BufferKind, Interpolation, Primitive, Register, RegisterClass, Sampling, SystemValue,
};

use super::Checker;
use crate::ast::{Annotation, AnnotationKind, Attribute, List, Modifiers, RegisterSlot};
use crate::layout::REGISTER_BYTES;
use crate::tree::{Decorations, Role, Storage};

#[derive(Default)]
pub(super) struct Decorated {
    pub(super) decorations: Decorations,
    /// The kind of block that `vk::push_constant` or `vk::shader_record_ext` asks for.
    pub(super) block_kind: Option<BufferKind>,
    /// The storage that `vk::constant_id` or an attribute of inline SPIR-V asks for.
    pub(super) storage: Option<Storage>,
}

const INTERPOLATIONS: [(Modifiers, Interpolation); 3] = [
    (Modifiers::NO_INTERPOLATION, Interpolation::Flat),
    (Modifiers::NO_PERSPECTIVE, Interpolation::Linear),
    (Modifiers::LINEAR, Interpolation::Perspective),
];

const SAMPLINGS: [(Modifiers, Sampling); 2] =
    [(Modifiers::SAMPLE, Sampling::Sample), (Modifiers::CENTROID, Sampling::Centroid)];

const ROLES: [(Modifiers, Role); 9] = [
    (Modifiers::POINT, Role::Primitive(Primitive::Point)),
    (Modifiers::LINE, Role::Primitive(Primitive::Line)),
    (Modifiers::TRIANGLE, Role::Primitive(Primitive::Triangle)),
    (Modifiers::LINE_ADJ, Role::Primitive(Primitive::LineWithAdjacency)),
    (Modifiers::TRIANGLE_ADJ, Role::Primitive(Primitive::TriangleWithAdjacency)),
    (Modifiers::VERTICES, Role::Vertices),
    (Modifiers::PRIMITIVES, Role::Primitives),
    (Modifiers::INDICES, Role::Indices),
    (Modifiers::PAYLOAD, Role::Payload),
];

const VULKAN_BUILTINS: [(&str, SystemValue); 7] = [
    ("PointSize", SystemValue::PointSize),
    ("HelperInvocation", SystemValue::HelperInvocation),
    ("BaseVertex", SystemValue::BaseVertex),
    ("BaseInstance", SystemValue::BaseInstance),
    ("DrawIndex", SystemValue::DrawIndex),
    ("DeviceIndex", SystemValue::DeviceIndex),
    ("ViewportMaskNV", SystemValue::ViewportMask),
];

fn first_of<T: Copy>(modifiers: Modifiers, table: &[(Modifiers, T)]) -> Option<T> {
    table.iter().find(|row| modifiers.contains(row.0)).map(|row| row.1)
}

impl Checker<'_> {
    pub(super) fn decorations(
        &mut self,
        attributes: List<Attribute>,
        annotations: List<Annotation>,
        modifiers: Modifiers,
    ) -> Decorated {
        let mut decorated = Decorated::default();
        if !(modifiers
            - Modifiers::CONST
            - Modifiers::STATIC
            - Modifiers::INOUT
            - Modifiers::INLINE)
            .is_empty()
        {
            let data = decorated.decorations.edit();
            data.is_precise = modifiers.contains(Modifiers::PRECISE);
            data.is_coherent = modifiers.intersects(Modifiers::COHERENT);
            data.interpolation = first_of(modifiers, &INTERPOLATIONS);
            data.sampling = first_of(modifiers, &SAMPLINGS);
            data.role = first_of(modifiers, &ROLES);
            data.is_group_shared = modifiers.contains(Modifiers::GROUPSHARED);
        }
        for annotation in &self.unit[annotations] {
            self.annotation(annotation, &mut decorated.decorations);
        }
        for attribute in &self.unit[attributes] {
            if self.text(attribute.name.symbol) == "maybe_unused" {
                decorated.decorations.edit().may_be_unused = true;
            } else if !self.vulkan_decoration(attribute, &mut decorated)
                && !self.port_attribute(attribute, &mut decorated.decorations)
            {
                self.other_attribute(attribute);
            }
        }
        decorated
    }

    #[inline(never)]
    fn annotation(&mut self, annotation: &Annotation, decorations: &mut Decorations) {
        let data = decorations.edit();
        match annotation.kind {
            AnnotationKind::Semantic(semantic) => data.semantic = Some(semantic),
            AnnotationKind::PackOffset { register, component } => {
                data.offset = Some(
                    register
                        .saturating_mul(REGISTER_BYTES)
                        .saturating_add(u32::from(component) * 4),
                );
            }
            // DXC looks at no profile. Of several registers it takes the first for Vulkan, and else the last.
            AnnotationKind::Register { profile: Some(_), .. }
                if self.options.target.follows_vulkan()
                    && (data.space.is_some() || !data.registers.is_empty()) => {}
            AnnotationKind::Register { profile, slot, space } => {
                if profile.is_some() {
                    data.registers.clear();
                    data.space = None;
                }
                data.space = space.or(data.space);
                let Some(RegisterSlot { class: letter, index }) = slot else { return };
                match RegisterClass::ALL.iter().find(|class| class.letter() == letter) {
                    Some(&class) => data.registers.push(Register { class, index }),
                    None if letter == 'c' && self.block.is_none() => {
                        data.offset = Some(index.saturating_mul(REGISTER_BYTES))
                    }
                    None => {}
                }
            }
            AnnotationKind::PayloadAccess { is_write, stages } => {
                let access = decorations.edit().payload_access.get_or_insert_default();
                let is_allowed = if is_write { &mut access.writes } else { &mut access.reads };
                for stage in &self.unit[stages] {
                    let text = self.text(stage.symbol);
                    if let Some(position) =
                        lanec_ir::PayloadAccess::STAGES.iter().position(|&known| known == text)
                    {
                        is_allowed[position] = true;
                    } else {
                        let access = if is_write { "written" } else { "read" };
                        self.error(
                            stage.span,
                            format!("a payload is {access} by `caller`, `anyhit`, `closesthit` or `miss`"),
                        );
                    }
                }
            }
        }
    }

    /// Applies a `vk::` attribute that decorates a declaration, and gives whether it was one.
    #[inline(never)]
    pub(super) fn vulkan_decoration(
        &mut self,
        attribute: &Attribute,
        decorated: &mut Decorated,
    ) -> bool {
        if !self.is_vulkan_attribute(attribute) {
            return false;
        }
        let data = decorated.decorations.edit();
        match self.text(attribute.name.symbol) {
            "binding" => {
                data.binding = self
                    .numbers(attribute, 1..=2)
                    .map(|numbers| (numbers[0], numbers.get(1).copied()))
            }
            "counter_binding" => data.counter_binding = self.number(attribute),
            "input_attachment_index" => data.input_attachment = self.number(attribute),
            "location" => data.location = self.number(attribute),
            "index" => data.blend_index = self.number(attribute),
            "offset" => data.offset = self.number(attribute),
            "constant_id" => {
                decorated.storage = self.number(attribute).map(Storage::Specialization)
            }
            "image_format" => data.image_format = self.string(attribute),
            "builtin" => data.builtin = self.choice(attribute, &VULKAN_BUILTINS),
            "combinedImageSampler" => data.is_combined = true,
            "push_constant" => decorated.block_kind = Some(BufferKind::PushConstant),
            "shader_record_ext" | "shader_record_nv" => {
                decorated.block_kind = Some(BufferKind::ShaderRecord)
            }
            // No access through a buffer pointer is assumed to be apart from another.
            "aliased_pointer" => {}
            _ => return self.inline_attribute(attribute, decorated),
        }
        true
    }
}
