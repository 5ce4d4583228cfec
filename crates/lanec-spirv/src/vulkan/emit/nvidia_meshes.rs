//! Mesh and amplification shaders where the target lacks `SPV_EXT_mesh_shader`:
//! <https://github.khronos.org/SPIRV-Registry/extensions/NV/SPV_NV_mesh_shader.html>.
//!
//! As with DXC, each member of the payload is a variable of the interface. The amplification shader
//! builds the payload in group-shared memory, and its first thread copies it out.

use lanec_ir::{self as ir, Global, Type, TypeData, Types, Value};
use spirv::{BuiltIn, Decoration, Op, StorageClass};

use super::block_types::Form;
use super::descriptors::{Chain, View};
use super::memory::TypedChain;
use super::{Shader, Variable};
use crate::vulkan::usage::Path;
use crate::writer::Id;

/// Gives the size and the alignment of a type under the rules of `std430`.
fn extent(types: &Types, ty: Type) -> (u32, u32) {
    match &types[ty] {
        TypeData::Array(array) => {
            let (size, alignment) = extent(types, array.element);
            (size.next_multiple_of(alignment).saturating_mul(array.length.unwrap_or(1)), alignment)
        }
        TypeData::Struct(fields) => {
            let alignment =
                fields.members.iter().map(|it| extent(types, it.ty).1).max().unwrap_or(1);
            (end_of(types, &fields.members).next_multiple_of(alignment), alignment)
        }
        _ => (types.size(ty) as u32, types.padded_size(ty) as u32),
    }
}

fn end_of(types: &Types, members: &[ir::Member]) -> u32 {
    let extents = members.iter().map(|member| extent(types, member.ty));
    extents.fold(0, |end, (size, alignment)| {
        end.next_multiple_of(alignment).saturating_add(size).min(1 << 30)
    })
}

impl Shader<'_> {
    pub(super) fn payload_member(
        &mut self,
        payload: Global,
        member: u32,
        class: StorageClass,
    ) -> Option<TypedChain> {
        let types = &self.module.types;
        let TypeData::Struct(fields) = &types[self.module.globals[payload].ty] else { return None };
        let ty = fields.members[member as usize].ty;
        let offset =
            end_of(types, &fields.members[..member as usize]).next_multiple_of(extent(types, ty).1);
        let mut holds_boolean = false;
        types.visit_leaves(ty, 0, &mut |_, leaf| {
            holds_boolean |= types.component_type(leaf) == Type::BOOL
        });
        if holds_boolean {
            self.error(
                "a payload can hold a `bool` only with `SPV_EXT_mesh_shader`, from Vulkan 1.2 on",
            );
        }
        let variable =
            self.variable(Variable::PayloadMember(payload, member, class), class, |writer| {
                let pointee = writer.ty(ty);
                let id = writer.new_variable(class, pointee, None, "payload");
                writer.decorate(id, Decoration::PerTaskNV, &[]);
                writer.decorate(id, Decoration::Offset, &[offset]);
                id
            });
        Some(TypedChain { chain: Chain::new(variable, class), ty, form: Form::default() })
    }

    fn store_count(&mut self, built_in: BuiltIn, count: Id) -> Id {
        let word = self.ty(Type::I32);
        effect!(self, Store, self.built_in(built_in, StorageClass::Output, word, |_, _| {}), count)
    }

    pub(super) fn set_primitive_count(&mut self, instruction: Value) -> Id {
        let count = self.operand(instruction, 1);
        self.store_count(BuiltIn::PrimitiveCountNV, count)
    }

    pub(super) fn dispatch_tasks(&mut self, instruction: Value) -> Id {
        let function = self.function;
        let &[x, y, z, payload] = function.operands(instruction) else { return 0 };
        if [y, z].iter().any(|&count| function.scalar(count).is_none_or(|it| it.bits != 1)) {
            return self.error("`SPV_NV_mesh_shader` dispatches only one row of groups; for more, choose Vulkan 1.2 or later");
        }
        let word = self.ty(Type::I32);
        let thread = self.load_built_in(BuiltIn::LocalInvocationIndex, word);
        let is_first = value!(self, IEqual, self.ty(Type::BOOL), thread, self.word(0));
        self.when(is_first, |writer| {
            let count = writer.id(x);
            writer.store_count(BuiltIn::TaskCountNV, count);
            let Some(shared) = writer.place(&Path::of(function, payload), View::Declared) else {
                return;
            };
            let whole = writer.load_from(&shared, shared.ty, &[]);
            for member in 0..writer.module.types.part_count(shared.ty).unwrap_or(0) {
                if let Some(output) =
                    writer.payload_member(function[payload].global(), member, StorageClass::Output)
                {
                    let ty = writer.ty(output.ty);
                    let value = writer.value(Op::CompositeExtract, ty, &[whole, member]);
                    writer.store_to(&output, value, output.ty, &[]);
                }
            }
        });
        0
    }
}
