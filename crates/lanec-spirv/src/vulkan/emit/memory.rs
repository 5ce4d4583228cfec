//! Loads and stores through pointers that lead back to a variable.

use lanec_ir::{AddressSpace, Flags, Global, GlobalKind, Op, Type, TypeData, Value};
use spirv::{Capability, MemoryAccess, StorageClass};

use super::block_types::{Form, block_members};
use super::descriptors::{Chain, View};
use super::{Shader, Variable};
use crate::vulkan::usage::Path;
use crate::writer::{Id, Words};

/// Memory that holds a value of an IR type.
pub(super) struct TypedChain {
    pub(super) chain: Chain,
    pub(super) ty: Type,
    pub(super) form: Form,
}

fn storage_class(space: AddressSpace) -> Option<StorageClass> {
    Some(match space {
        AddressSpace::Private => StorageClass::Private,
        AddressSpace::Workgroup => StorageClass::Workgroup,
        AddressSpace::RayPayload => StorageClass::RayPayloadKHR,
        AddressSpace::IncomingRayPayload => StorageClass::IncomingRayPayloadKHR,
        AddressSpace::HitAttribute => StorageClass::HitAttributeKHR,
        AddressSpace::CallableData => StorageClass::CallableDataKHR,
        AddressSpace::IncomingCallableData => StorageClass::IncomingCallableDataKHR,
        AddressSpace::TaskPayload => StorageClass::TaskPayloadWorkgroupEXT,
        _ => return None,
    })
}

impl Shader<'_> {
    pub(super) fn global_place(&mut self, global: Global) -> Option<TypedChain> {
        let data = &self.module.globals[global];
        let GlobalKind::Variable { space, initializer, .. } = &data.kind else {
            return self.varying_place(global);
        };
        let form = Form {
            floats_are_bits: self.flavour.usage.held_as_bits.contains(&global),
            ..Form::default()
        };
        let class = match space {
            AddressSpace::Inline => {
                let number = self.module.spirv_variables[&global].storage_class;
                StorageClass::from_u32(number).unwrap_or_else(|| {
                    self.error(format!("SPIR-V has no storage class {number}"));
                    StorageClass::Private
                })
            }
            AddressSpace::TaskPayload
                if self.has(Capability::MeshShadingNV) && self.stage() == lanec_ir::Stage::Mesh =>
            {
                return None;
            }
            AddressSpace::TaskPayload if self.has(Capability::MeshShadingNV) => {
                StorageClass::Workgroup
            }
            _ => storage_class(*space)?,
        };
        let variable = self.variable(Variable::Global(global), class, |writer| {
            let pointee = writer.stored_type(data.ty, form).id;
            let initializer = initializer.as_ref().filter(|_| class == StorageClass::Private);
            let initializer = initializer.map(|constant| writer.initializer(data.ty, constant));
            let id = writer.new_variable(class, pointee, initializer, &data.name);
            // NVIDIA's instructions name the data that they hand on by its location.
            if writer.has(Capability::RayTracingNV)
                && matches!(space, AddressSpace::RayPayload | AddressSpace::CallableData)
            {
                writer.decorate(id, spirv::Decoration::Location, &[global.as_u32()]);
            }
            id
        });
        Some(TypedChain { chain: Chain::new(variable, class), ty: data.ty, form })
    }

    /// `view` matters only in a buffer.
    pub(super) fn place(&mut self, path: &Path, view: View) -> Option<TypedChain> {
        let function = self.function;
        let root = &function[path.root];
        let mut steps = &path.steps[..];
        let is_task_input = self.module.types.space(root.ty) == Some(AddressSpace::TaskPayload)
            && self.has(Capability::MeshShadingNV)
            && self.stage() == lanec_ir::Stage::Mesh;
        let place = match root.op {
            Op::Address if is_task_input => steps.split_off_first().and_then(|&first| {
                self.payload_member(root.global(), function[first].member(), StorageClass::Input)
            }),
            Op::RecordAddress => self.record_place(path.root),
            Op::Local => {
                let chain = Chain::new(self.id(path.root), StorageClass::Function);
                Some(TypedChain { chain, ty: root.accessed_type(), form: Form::default() })
            }
            Op::Parameter => {
                function.parameters().iter().position(|&it| it == path.root).and_then(|position| {
                    let chain = Chain::new(self.id(path.root), StorageClass::Function);
                    Some(TypedChain {
                        chain,
                        ty: function.passing[position].pointee?,
                        form: Form::default(),
                    })
                })
            }
            Op::Address => self.global_place(root.global()),
            Op::Contents => self.contents_place(function.operands(path.root)[0], view),
            _ => None,
        };
        let Some(mut place) = place else {
            self.error(
                "Vulkan must know which variable this reaches, but it is chosen at run time",
            );
            return None;
        };
        for &step in steps {
            let member = function[step].member_or_first();
            let index = if function[step].op == Op::Member {
                self.word(member)
            } else {
                self.operand(step, 1)
            };
            self.descend(&mut place, member, index);
        }
        Some(place)
    }

    fn contents_place(&mut self, handle: Value, view: View) -> Option<TypedChain> {
        let descriptor = self.descriptor(handle);
        let TypeData::Buffer(buffer) = &self.module.types[descriptor.ty] else { return None };
        let mut chain = self.descriptor_chain(&descriptor, view);
        if block_members(&self.module.types, buffer).is_none() {
            chain.operands.push(self.word(0));
        }
        Some(TypedChain {
            chain,
            ty: buffer.contents,
            form: Form::of_block(view).with_kind(buffer.element_kind),
        })
    }

    /// Only a struct looks at `member`.
    fn descend(&self, place: &mut TypedChain, member: u32, index: Id) {
        if place.form.is_transposed(&self.module.types, place.ty) {
            place.chain.column = Some(index);
        } else {
            place.chain.operands.push(index);
            place.chain.operands.extend(place.chain.column.take());
        }
        if let TypeData::Struct(fields) = &self.module.types[place.ty] {
            place.form = place.form.of_member(&self.module.types, &fields.members, member as usize);
        }
        place.ty = self.module.types.part(place.ty, member).unwrap_or(place.ty);
    }

    pub(super) fn pointer_to(&mut self, place: &TypedChain) -> (Id, Id) {
        let pointee = self.stored_type(place.ty, place.form).id;
        (self.access(&place.chain, pointee), pointee)
    }

    /// The parts of an aggregate or a column that is not held in the type of its value.
    pub(super) fn parts_of(&mut self, whole: &TypedChain) -> Option<Vec<TypedChain>> {
        let is_converted = whole.form != Form::default()
            && self.module.types.is_aggregate(whole.ty)
            || whole.chain.column.is_some();
        let parts =
            (0..self.module.types.part_count(whole.ty).filter(|_| is_converted)?).map(|member| {
                let mut part = TypedChain { chain: whole.chain.clone(), ..*whole };
                let index = self.word(member);
                self.descend(&mut part, member, index);
                part
            });
        Some(parts.collect())
    }

    pub(super) fn memory_operands(&self, instruction: Value) -> &'static [u32] {
        const VOLATILE: &[u32] = &[MemoryAccess::VOLATILE.bits()];
        if self.function[instruction].flags.contains(Flags::VOLATILE) { VOLATILE } else { &[] }
    }

    pub(super) fn load(&mut self, instruction: Value) -> Id {
        let pointer = self.function.operands(instruction)[0];
        let ty = self.function[instruction].ty;
        if self.is_device_address(pointer) {
            return self.load_at_address(instruction);
        }
        let path = Path::of(self.function, pointer);
        if self.function[path.root].op == Op::ByteAddress {
            return self.load_bytes(instruction);
        }
        if let Some(reshaped) = self.reshaped(&path) {
            return self.load_reshaped(&reshaped, ty);
        }
        let Some(place) = self.place(&path, View::Declared) else { return 0 };
        self.load_from(&place, ty, self.memory_operands(instruction))
    }

    pub(super) fn load_from(
        &mut self,
        place: &TypedChain,
        ty: Type,
        memory_operands: &[u32],
    ) -> Id {
        if let Some(parts) = self.parts_of(place) {
            let parts: Words =
                parts.iter().map(|part| self.load_from(part, part.ty, memory_operands)).collect();
            let ty = self.ty(ty);
            return self.value(spirv::Op::CompositeConstruct, ty, &parts);
        }
        let (pointer, pointee) = self.pointer_to(place);
        let mut operands = Words::from_slice(&[pointer]);
        self.push_memory_operands(&mut operands, memory_operands, place.chain.coherence, false);
        let loaded = self.value(spirv::Op::Load, pointee, &operands);
        if self.module.types.is_aggregate(ty) {
            return loaded;
        }
        self.reinterpret(loaded, place.form.apply(self.numbers(place.ty)), self.numbers(ty))
    }

    pub(super) fn store(&mut self, instruction: Value) -> Id {
        let &[pointer, value] = self.function.operands(instruction) else { return 0 };
        if self.is_device_address(pointer) {
            return self.store_at_address(instruction);
        }
        let path = Path::of(self.function, pointer);
        let id = self.id(value);
        let ty = self.function[value].ty;
        if self.function[path.root].op == Op::ByteAddress {
            self.store_bytes(instruction);
        } else if let Some(reshaped) = self.reshaped(&path) {
            self.store_reshaped(&reshaped, id, ty);
        } else if let Some(place) = self.place(&path, View::Declared) {
            self.store_to(&place, id, ty, self.memory_operands(instruction));
        }
        0
    }

    pub(super) fn store_to(
        &mut self,
        place: &TypedChain,
        mut id: Id,
        ty: Type,
        memory_operands: &[u32],
    ) {
        if let Some(parts) = self.parts_of(place) {
            for (part, index) in parts.iter().zip(0..) {
                let value = value!(self, CompositeExtract, self.ty(part.ty), id, index);
                self.store_to(part, value, part.ty, memory_operands);
            }
            return;
        }
        if !self.module.types.is_aggregate(ty) {
            id = self.reinterpret(id, self.numbers(ty), place.form.apply(self.numbers(place.ty)));
        }
        let (pointer, _) = self.pointer_to(place);
        let mut operands = Words::from_slice(&[pointer, id]);
        self.push_memory_operands(&mut operands, memory_operands, place.chain.coherence, true);
        self.effect(spirv::Op::Store, &operands);
    }
}
