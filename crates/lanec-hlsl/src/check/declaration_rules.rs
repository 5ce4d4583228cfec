//! The modifiers and attributes that contradict each other, or the variable that has them.

use lanec_ir::Dimension;
use lanec_source::Span;

use super::Checker;
use crate::ast::{self, Modifiers};
use crate::tree::{Storage, Variable, VariableId};
use crate::types::{ObjectKind, Ty};

impl Checker<'_> {
    /// Checks a variable that is no local, field or parameter.
    pub(super) fn check_global(&mut self, id: VariableId, written: &ast::Variable) {
        let Variable { ty, storage, span, name, ref decorations, is_const, .. } =
            self.program.variables[id];
        let types = &self.program.types;
        let is_static = written.modifiers.contains(Modifiers::STATIC);
        let texture = types.object(types.innermost(ty).0).and_then(|object| object.texture());
        let is_subpass = texture.is_some_and(|texture| texture.dimension == Dimension::Subpass);
        let is_heap =
            || matches!(self.text(name), "ResourceDescriptorHeap" | "SamplerDescriptorHeap");
        let complaint = match storage {
            _ if ty == Ty::Error => return,
            Storage::Numbered { is_output, .. } if !is_static || is_const == is_output => {
                "a built-in input is `static const`, and a built-in output is `static`"
            }
            Storage::Specialization(_) if is_static => {
                "the application sets a specialisation constant, so it cannot be `static`"
            }
            Storage::Static if is_subpass && decorations.input_attachment.is_some() => {
                "the application binds a subpass input, so it cannot be `static`"
            }
            Storage::Static if ty == Ty::String && written.initializer.is_none() => {
                "a `string` needs its text here"
            }
            Storage::Block(_) if decorations.binding.is_some() => {
                "push constants and shader records have no `vk::binding`"
            }
            Storage::Uniform(_)
                if decorations.binding.is_some()
                    && types.contents(ty).objects == 0
                    && self.block.is_none() =>
            {
                "this lies in `$Globals`, so it has no `vk::binding` of its own; `-fvk-bind-globals` places that buffer"
            }
            Storage::Uniform(_)
                if self.options.shader_model >= (6, 6)
                    && self.options.target.has_shader_models
                    && is_heap() =>
            {
                "from Shader Model 6.6 on, this is the name of a descriptor heap"
            }
            _ => return,
        };
        self.error(span, complaint);
    }

    pub(super) fn check_parameter(&mut self, ty: Ty, modifiers: Modifiers, span: Span) {
        let complaint = match self.program.types.object(ty).map(|object| object.kind) {
            _ if modifiers.contains(Modifiers::GROUPSHARED)
                && modifiers.intersects(Modifiers::INOUT) =>
            {
                "a `groupshared` parameter is its argument itself, so it is not `in` or `out`"
            }
            Some(ObjectKind::Stream(_)) if !modifiers.contains(Modifiers::INOUT) => {
                "a stream must be an `inout` parameter"
            }
            _ if modifiers
                .intersects(Modifiers::VERTICES | Modifiers::PRIMITIVES | Modifiers::INDICES)
                && !modifiers.contains(Modifiers::OUT)
                && modifiers.contains(Modifiers::IN) =>
            {
                "a mesh shader's vertices, primitives and indices are `out` parameters"
            }
            _ if modifiers.contains(Modifiers::PAYLOAD | Modifiers::OUT) => {
                "a mesh shader's payload is an `in` parameter"
            }
            Some(ObjectKind::Heap { .. }) => "a descriptor heap cannot be passed to a function",
            _ => return,
        };
        self.error(span, complaint);
    }
}
