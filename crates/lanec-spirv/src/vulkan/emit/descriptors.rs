//! The variables of resources and heaps.
//!
//! Vulkan cannot cast a pointer, so one binding may have several variables: a view of a buffer for
//! each type that its atomics need, and an array for each type of resource that is taken from a
//! heap.

use lanec_ir::{
    Access, BufferKind, Dimension, Flags, Global, GlobalKind, Op, Resource, ResourceCount, Type,
    TypeData, Value,
};
use spirv::{Capability, Decoration, StorageClass};

use super::block_types::buffer_type_name;
use super::memory_model::Coherence;
use super::{Shader, Variable};
use crate::vulkan::Binding;
use crate::vulkan::bindings::flattened_length;
use crate::writer::{Id, Numbers, Words};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Source {
    /// With an index if it is one element of a flattened array.
    Global(Global, Option<u32>),
    Heap {
        ty: Type,
        is_coherent: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum View {
    Declared,
    /// The contents, with integers in the place of floats.
    Bits,
    /// A byte-address buffer as an array of one type.
    Scalars(Type),
    Counter,
}

/// What a handle names.
#[derive(Clone, Copy)]
pub(super) struct Descriptor<'m> {
    source: Source,
    pub(super) ty: Type,
    /// `None` for one from a heap.
    pub(super) resource: Option<&'m Resource>,
    index: Option<Value>,
    pub(super) is_non_uniform: bool,
}

/// The makings of an access chain.
#[derive(Clone)]
pub(super) struct Chain {
    /// The variable and then the indices.
    pub(super) operands: Words,
    /// The index of a column of a transposed matrix, which must wait for that of the row.
    pub(super) column: Option<Id>,
    pub(super) class: StorageClass,
    pub(super) coherence: Coherence,
    pub(super) is_non_uniform: bool,
}

impl Chain {
    pub(super) fn new(variable: Id, class: StorageClass) -> Chain {
        Chain {
            operands: Words::from_slice(&[variable]),
            column: None,
            coherence: if class == StorageClass::Workgroup {
                Coherence::Group
            } else {
                Coherence::Private
            },
            class,
            is_non_uniform: false,
        }
    }

    pub(super) fn then(&self, index: Id) -> Chain {
        let mut longer = self.clone();
        longer.operands.push(index);
        longer
    }
}

impl<'m> Shader<'m> {
    pub(super) fn descriptor(&mut self, handle: Value) -> Descriptor<'m> {
        let operation = &self.function[handle];
        let source = match operation.op {
            Op::Resource if self.flattened_length(operation.global()).is_some() => {
                return self.flattened(handle);
            }
            Op::Resource => Source::Global(operation.global(), None),
            op => {
                if op != Op::HeapResource {
                    self.error("this resource is not set on every path, or Vulkan cannot tell which one it is");
                }
                Source::Heap { ty: operation.ty, is_coherent: operation.is_coherent() }
            }
        };
        let index = self.function.operands(handle).first().copied();
        let varies = index.is_some_and(|index| !self.function[index].op.is_constant());
        Descriptor {
            index,
            is_non_uniform: varies && operation.flags.contains(Flags::NON_UNIFORM),
            ..self.whole(source)
        }
    }

    fn flattened_length(&self, global: Global) -> Option<u32> {
        flattened_length(self.whole(Source::Global(global, None)).resource?, self.flavour.options)
    }

    fn flattened(&mut self, handle: Value) -> Descriptor<'m> {
        let global = self.function[handle].global();
        let index = self.function.scalar(self.function.operands(handle)[0]);
        let index = index
            .map(|index| index.bits as u32)
            .filter(|&index| Some(index) < self.flattened_length(global));
        if index.is_none() {
            self.error(
                "with `-fspv-flatten-resource-arrays`, an array of resources needs a constant index in its range",
            );
        }
        self.whole(Source::Global(global, index))
    }

    pub(super) fn whole(&self, source: Source) -> Descriptor<'m> {
        let (ty, resource) = match source {
            Source::Heap { ty, .. } => (ty, None),
            Source::Global(global, _) => match &self.module.globals[global] {
                lanec_ir::GlobalData { ty, kind: GlobalKind::Resource(resource), .. } => {
                    (*ty, Some(&**resource))
                }
                other => (other.ty, None),
            },
        };
        Descriptor { source, ty, resource, index: None, is_non_uniform: false }
    }

    pub(super) fn preserve_bindings(&mut self) {
        for global in self
            .module
            .globals
            .keys()
            .filter(|global| self.flavour.bindings.resources.contains_key(global))
        {
            let length = self.flattened_length(global);
            for element in 0..length.unwrap_or(1) {
                self.preserve(self.whole(Source::Global(global, length.map(|_| element))));
            }
        }
    }

    /// An entry point may have only one block of them, so an unused one never displaces a used one.
    pub(super) fn preserve_push_constants(&mut self) {
        let unused = self.module.globals.iter().find(|(_, data)| {
            matches!(self.module.types[data.ty], TypeData::Buffer(it) if it.kind == BufferKind::PushConstant)
        });
        if let Some((global, _)) =
            unused.filter(|_| !self.has_variable_of(StorageClass::PushConstant))
        {
            self.preserve(self.whole(Source::Global(global, None)));
        }
    }

    fn preserve(&mut self, descriptor: Descriptor<'m>) {
        let is_sampler = matches!(self.module.types[descriptor.ty], TypeData::Sampler { .. });
        if !(is_sampler && descriptor.resource.is_some_and(|resource| resource.is_combined)) {
            self.descriptor_chain(&descriptor, View::Declared);
        }
        if self.binding(&descriptor, View::Counter).is_some() {
            self.descriptor_chain(&descriptor, View::Counter);
        }
    }

    /// Leads to a buffer's block, or to another resource's handle.
    pub(super) fn descriptor_chain(
        &mut self,
        descriptor: &Descriptor<'m>,
        mut view: View,
    ) -> Chain {
        let data = &self.module.types[descriptor.ty];
        let mut class = StorageClass::UniformConstant;
        if let TypeData::Buffer(buffer) = data {
            class = self.buffer_class(buffer);
            if (buffer.kind, view) == (BufferKind::Bytes, View::Declared) {
                view = View::Scalars(Type::I32);
            }
        }
        self.flavour.entry.orders_pixels |= access_of(data) == Access::RasterizerOrdered;
        let key = Variable::Descriptor(descriptor.source, view);
        let variable =
            self.variable(key, class, |writer| writer.declare_descriptor(descriptor, view, class));
        let mut chain = Chain {
            is_non_uniform: descriptor.is_non_uniform,
            coherence: self.coherence(descriptor),
            ..Chain::new(variable, class)
        };
        chain.operands.extend(descriptor.index.map(|index| self.id(index)));
        if descriptor.is_non_uniform {
            // Some drivers look for the mark on the index.
            let index = value!(self, CopyObject, self.ty(Type::I32), chain.operands[1]);
            chain.operands[1] = self.mark_non_uniform(index, true);
            self.require(Capability::ShaderNonUniform);
            non_uniform_indexing(data).into_iter().for_each(|capability| self.require(capability));
        }
        chain
    }

    pub(super) fn access(&mut self, chain: &Chain, pointee: Id) -> Id {
        if let [variable] = chain.operands[..] {
            return variable;
        }
        let ty = self.pointer_type(chain.class, pointee);
        let pointer = self.value(spirv::Op::AccessChain, ty, &chain.operands);
        self.mark_non_uniform(pointer, chain.is_non_uniform)
    }

    pub(super) fn mark_non_uniform(&mut self, id: Id, is_non_uniform: bool) -> Id {
        if is_non_uniform {
            self.decorate(id, Decoration::NonUniform, &[]);
        }
        id
    }

    /// The address of a buffer's block or of another resource's handle, and the type that is there.
    pub(super) fn descriptor_pointer(
        &mut self,
        descriptor: &Descriptor<'m>,
        view: View,
    ) -> (Id, Id) {
        let chain = self.descriptor_chain(descriptor, view);
        let ty = self.descriptor_type(descriptor, view);
        (self.access(&chain, ty), ty)
    }

    pub(super) fn load_handle(&mut self, descriptor: &Descriptor<'m>) -> Id {
        let (pointer, ty) = self.descriptor_pointer(descriptor, View::Declared);
        let handle = value!(self, Load, ty, pointer);
        self.mark_non_uniform(handle, descriptor.is_non_uniform)
    }

    fn descriptor_name(&self, descriptor: &Descriptor<'m>) -> &'m str {
        match (descriptor.source, &self.module.types[descriptor.ty]) {
            (Source::Global(global, _), _) => &self.module.globals[global].name,
            (_, TypeData::Sampler { .. }) => "SamplerDescriptorHeap",
            _ => "ResourceDescriptorHeap",
        }
    }

    pub(super) fn descriptor_type(&mut self, descriptor: &Descriptor<'m>, view: View) -> Id {
        match &self.module.types[descriptor.ty] {
            TypeData::Buffer(buffer) => {
                let block = descriptor.resource.filter(|resource| resource.is_block);
                let name = block.map(|_| self.descriptor_name(descriptor));
                self.block_type(descriptor.ty, buffer, view, name)
            }
            TypeData::Sampler { .. } => {
                self.declare_named(spirv::Op::TypeSampler, &[], "type.sampler")
            }
            TypeData::Spirv(_) => self.ty(descriptor.ty),
            TypeData::AccelerationStructure => {
                if !self.has(Capability::RayTracingKHR) && !self.has(Capability::RayTracingNV) {
                    self.require(Capability::RayQueryKHR);
                }
                self.declare_named(
                    spirv::Op::TypeAccelerationStructureKHR,
                    &[],
                    "accelerationStructureNV",
                )
            }
            _ => {
                let image = self.image(*descriptor);
                if image.has_sampler { self.sampled_image_type(&image) } else { image.ty }
            }
        }
    }

    fn binding(&self, descriptor: &Descriptor<'m>, view: View) -> Option<Binding> {
        let bindings = self.flavour.bindings;
        match (descriptor.source, view, &self.module.types[descriptor.ty]) {
            (Source::Global(global, element), ..) => {
                let by_global =
                    if view == View::Counter { &bindings.counters } else { &bindings.resources };
                by_global.get(&global).map(|first| first.plus(element.unwrap_or(0)))
            }
            (_, View::Counter, _) => bindings.counter_heap,
            (_, _, TypeData::Sampler { .. }) => bindings.sampler_heap,
            _ => bindings.resource_heap,
        }
    }

    fn declare_descriptor(
        &mut self,
        descriptor: &Descriptor<'m>,
        view: View,
        class: StorageClass,
    ) -> Id {
        let data = &self.module.types[descriptor.ty];
        let element = self.descriptor_type(descriptor, view);
        let position =
            if let Source::Global(_, position) = descriptor.source { position } else { None };
        let pointee =
            match descriptor.resource.map_or(ResourceCount::Unbounded, |resource| resource.count) {
                ResourceCount::One => element,
                ResourceCount::Array(_) if position.is_some() => element,
                ResourceCount::Array(count) => self.array_type(element, Some(count)),
                ResourceCount::Unbounded => {
                    self.require(Capability::RuntimeDescriptorArray);
                    self.array_type(element, None)
                }
            };
        // A decoration may name only what is declared before its target.
        let is_described = self.flavour.options.reflect && view != View::Counter;
        let has_counter =
            descriptor.resource.is_some() && self.binding(descriptor, View::Counter).is_some();
        let counter = (is_described && has_counter)
            .then(|| self.descriptor_chain(descriptor, View::Counter).operands[0]);
        let prefix = if view == View::Counter { "counter.var." } else { "" };
        let suffix = position.map(|position| format!("[{position}]")).unwrap_or_default();
        let id = self.new_variable(
            class,
            pointee,
            None,
            &[prefix, self.descriptor_name(descriptor), &suffix].concat(),
        );
        if let Some(Binding { set, binding }) = self.binding(descriptor, view) {
            self.decorate(id, Decoration::DescriptorSet, &[set]);
            self.decorate(id, Decoration::Binding, &[binding]);
        }
        if is_described {
            self.describe(id, descriptor, counter);
        }
        if view == View::Counter {
            return id;
        }
        if let TypeData::Image(lanec_ir::ImageType { dimension: Dimension::Subpass, .. }) = data {
            let index = descriptor.resource.and_then(|resource| resource.input_attachment);
            let index = index.unwrap_or_else(|| {
                self.error("a subpass input needs `vk::input_attachment_index`")
            });
            self.decorate(id, Decoration::InputAttachmentIndex, &[index]);
        }
        if self.coherence(descriptor) == Coherence::Device && !self.flavour.has_memory_model {
            self.decorate(id, Decoration::Coherent, &[]);
        }
        if access_of(data) != Access::Read {
            self.mark_aliases(descriptor.source, id);
        }
        id
    }

    pub(super) fn coherence(&self, descriptor: &Descriptor<'m>) -> Coherence {
        let is_coherent = matches!(descriptor.source, Source::Heap { is_coherent: true, .. })
            || descriptor.resource.is_some_and(|resource| resource.is_coherent);
        match access_of(&self.module.types[descriptor.ty]) {
            Access::Read => Coherence::Private,
            access if is_coherent || access == Access::RasterizerOrdered => Coherence::Device,
            _ => Coherence::AtBarriers,
        }
    }

    fn mark_aliases(&mut self, source: Source, id: Id) {
        let (first, is_marked) = self.flavour.first_views.entry(source).or_insert((id, false));
        if *first != id {
            let unmarked = (!std::mem::replace(is_marked, true)).then_some(*first);
            unmarked
                .into_iter()
                .chain([id])
                .for_each(|view| self.decorate(view, Decoration::Aliased, &[]));
        }
    }

    /// Says what a variable was in HLSL.
    fn describe(&mut self, id: Id, descriptor: &Descriptor<'m>, counter: Option<Id>) {
        if let Some(counter) = counter {
            self.sections
                .decorations
                .push(spirv::Op::DecorateId, &[id, Decoration::CounterBuffer as u32, counter]);
        }
        let name = match &self.module.types[descriptor.ty] {
            TypeData::Buffer(buffer) if buffer.kind == BufferKind::Constant => "cbuffer".into(),
            TypeData::Buffer(buffer) => buffer_type_name(buffer),
            TypeData::Image(image) => super::image_types::image_type_name(image),
            TypeData::AccelerationStructure => "RaytracingAccelerationStructure".into(),
            _ => return,
        };
        self.declare_extension("SPV_GOOGLE_user_type");
        self.annotate(id, Decoration::UserTypeGOOGLE, &name.to_lowercase());
    }

    pub(super) fn buffer_length(&mut self, instruction: Value) -> Id {
        let descriptor = self.descriptor(self.function.operands(instruction)[0]);
        let is_bytes = matches!(self.module.types[descriptor.ty], TypeData::Buffer(buffer) if buffer.kind == BufferKind::Bytes);
        let (block, _) = self.descriptor_pointer(
            &descriptor,
            if is_bytes { View::Scalars(Type::I32) } else { View::Declared },
        );
        let word = self.ty(Type::I32);
        let length = value!(self, ArrayLength, word, block, 0);
        if is_bytes { value!(self, IMul, word, length, self.word(4)) } else { length }
    }

    pub(super) fn step_counter(&mut self, instruction: Value) -> Id {
        let descriptor = self.descriptor(self.function.operands(instruction)[0]);
        let chain = self.descriptor_chain(&descriptor, View::Counter).then(self.word(0));
        let unsigned = Numbers::new(Type::I32, 1);
        let signed = self.number_type(unsigned.signed(true));
        let relaxed = self.word(0);
        let device = self.device_scope();
        let counter = self.access(&chain, signed);
        if self.function[instruction].op == Op::IncrementCounter {
            let old = value!(self, AtomicIIncrement, signed, counter, device, relaxed);
            return self.reinterpret(old, unsigned.signed(true), unsigned);
        }
        let old = value!(self, AtomicIDecrement, signed, counter, device, relaxed);
        value!(self, ISub, self.ty(Type::I32), old, self.word(1))
    }
}

fn access_of(handle: &TypeData) -> Access {
    match handle {
        TypeData::Buffer(buffer) => buffer.access,
        TypeData::Image(image) => image.access,
        _ => Access::Read,
    }
}

fn non_uniform_indexing(handle: &TypeData) -> Option<Capability> {
    Some(match handle {
        TypeData::Buffer(buffer) if buffer.kind == BufferKind::Constant => {
            Capability::UniformBufferArrayNonUniformIndexing
        }
        TypeData::Buffer(_) => Capability::StorageBufferArrayNonUniformIndexing,
        TypeData::Image(image) => match (image.dimension, image.access) {
            (Dimension::Subpass, _) => Capability::InputAttachmentArrayNonUniformIndexing,
            (Dimension::Buffer, Access::Read) => {
                Capability::UniformTexelBufferArrayNonUniformIndexing
            }
            (Dimension::Buffer, _) => Capability::StorageTexelBufferArrayNonUniformIndexing,
            (_, Access::Read) => Capability::SampledImageArrayNonUniformIndexing,
            _ => Capability::StorageImageArrayNonUniformIndexing,
        },
        TypeData::SampledImage(_) | TypeData::Sampler { .. } => {
            Capability::SampledImageArrayNonUniformIndexing
        }
        _ => return None,
    })
}
