//! Makes the description's resources on the device, and matches them to what the shaders use.

use super::Session;
use super::descriptors::{Binding, Bindings, Descriptor, Slot};
use super::session::{Output, Source};
use super::texture::LAYOUT;
use crate::description::Pipeline;
use crate::description::buffer::Buffer;
use crate::description::resource::{Contents, DescriptorLocation, Resource};
use crate::error::{Position, Result};
use crate::interface::{Shader, UsedDescriptor};
use ash::vk::{self, DescriptorType as Kind};

/// By DXC's convention, the variable that holds a buffer's counter has this before its name.
const COUNTER_PREFIX: &str = "counter.var.";

/// The resources that have a `HeapIndex`, and their counters.
#[derive(Default)]
struct Heap {
    resources: Vec<Slot>,
    counters: Vec<Slot>,
}

fn descriptor_kind(resource: &Resource) -> Kind {
    match (resource.contents, resource.is_writable) {
        (Contents::ConstantBuffer(_), _) => Kind::UNIFORM_BUFFER,
        (Contents::RawBuffer(_), _) => Kind::STORAGE_BUFFER,
        (Contents::TypedBuffer(_), true) => Kind::STORAGE_TEXEL_BUFFER,
        (Contents::TypedBuffer(_), false) => Kind::UNIFORM_TEXEL_BUFFER,
        (Contents::Texture { sampler: Some(_), .. }, _) => Kind::COMBINED_IMAGE_SAMPLER,
        (Contents::Texture { .. }, true) => Kind::STORAGE_IMAGE,
        (Contents::Texture { .. }, false) => Kind::SAMPLED_IMAGE,
        (Contents::Sampler(_), _) => Kind::SAMPLER,
        (Contents::AccelerationStructure(_), _) => Kind::ACCELERATION_STRUCTURE_KHR,
    }
}

fn serves(given: Kind, wanted: Kind) -> bool {
    given == wanted
        || (given == Kind::COMBINED_IMAGE_SAMPLER
            && matches!(wanted, Kind::SAMPLED_IMAGE | Kind::SAMPLER))
}

fn slots(kind: Kind, descriptors: Vec<Descriptor>, first_index: u32) -> Vec<Slot> {
    (first_index..)
        .zip(descriptors)
        .map(|(index, descriptor)| Slot { index, kind, descriptor })
        .collect()
}

impl Session<'_> {
    pub(super) fn create_resources(
        &mut self,
        pipeline: &Pipeline,
        shaders: &[Shader],
    ) -> Result<Bindings> {
        let scenes = self.build_acceleration_structures(pipeline)?;
        let mut bindings = Bindings::new();
        let mut heap = Heap::default();
        for resource in &pipeline.resources {
            let kind = descriptor_kind(resource);
            let descriptors = self.create_descriptors(resource, pipeline, &scenes)?;
            let counters = self.create_counters(resource, pipeline)?;
            match resource.place {
                DescriptorLocation::Heap { index } => {
                    heap.resources.extend(slots(kind, descriptors, index));
                    heap.counters.extend(slots(kind, counters, index));
                }
                DescriptorLocation::Binding { binding, counter_binding } => {
                    for (binding, descriptors) in [(binding, descriptors)]
                        .into_iter()
                        .chain(counter_binding.zip(Some(counters)))
                    {
                        let slots = slots(kind, descriptors, 0);
                        let is_free = bindings
                            .insert((resource.set, binding), Binding { kinds: vec![kind], slots })
                            .is_none();
                        let message = format_args!(
                            "'{}' takes binding {binding}, which is in use",
                            resource.name
                        );
                        resource.position.require(is_free, message)?;
                    }
                }
            }
        }
        let mut heap_bindings = Bindings::new();
        for (shader, description) in shaders.iter().zip(&pipeline.shaders) {
            for used in &shader.descriptors {
                match bindings.get(&(used.set, used.binding)) {
                    Some(binding) => {
                        check_fit(used, binding, description.position)?;
                        check_dimension(used, &pipeline.resources)?;
                    }
                    None => heap.bind(used, &mut heap_bindings, description.position)?,
                }
            }
        }
        bindings.extend(heap_bindings);
        Ok(bindings)
    }

    /// Makes one descriptor for each element of the resource's array.
    fn create_descriptors(
        &mut self,
        resource: &Resource,
        pipeline: &Pipeline,
        scenes: &[Vec<vk::AccelerationStructureKHR>],
    ) -> Result<Vec<Descriptor>> {
        let index = match resource.contents {
            Contents::Sampler(index) => {
                let sampler = self.create_sampler(&pipeline.samplers[index])?;
                return Ok(vec![Descriptor::Image(
                    vk::DescriptorImageInfo::default().sampler(sampler),
                )]);
            }
            Contents::AccelerationStructure(index) => {
                return Ok(scenes[index].iter().copied().map(Descriptor::Scene).collect());
            }
            Contents::ConstantBuffer(buffer)
            | Contents::RawBuffer(buffer)
            | Contents::TypedBuffer(buffer)
            | Contents::Texture { buffer, .. } => buffer,
        };
        let buffer = &pipeline.buffers[index];
        let mut descriptors = Vec::new();
        for element in 0..buffer.array_size {
            let (descriptor, source) = match resource.contents {
                Contents::Texture { dimension, sampler, .. } => {
                    let usage = if resource.is_writable {
                        vk::ImageUsageFlags::STORAGE
                    } else {
                        vk::ImageUsageFlags::SAMPLED
                    };
                    let texture = self.create_texture(buffer, element, dimension, usage)?;
                    let sampler = sampler
                        .map(|index| self.create_sampler(&pipeline.samplers[index]))
                        .transpose()?;
                    let info = vk::DescriptorImageInfo {
                        sampler: sampler.unwrap_or_default(),
                        image_view: texture.image.view,
                        image_layout: LAYOUT,
                    };
                    (Descriptor::Image(info), Source::Texture(texture))
                }
                Contents::TypedBuffer(_) => {
                    self.create_typed_buffer(buffer, element, resource.is_writable)?
                }
                _ => self.create_plain_buffer(buffer, element, descriptor_kind(resource))?,
            };
            descriptors.push(descriptor);
            if resource.is_writable {
                self.outputs.push(Output { source, buffer: index, element });
            }
        }
        Ok(descriptors)
    }

    fn create_plain_buffer(
        &mut self,
        buffer: &Buffer,
        element: u32,
        kind: Kind,
    ) -> Result<(Descriptor, Source)> {
        let size = buffer.element_size() as u64;
        let limits = &self.device.limits;
        // A shader may load a whole row of a constant buffer to use a part of it.
        let (size, limit, usage) = match kind {
            Kind::UNIFORM_BUFFER => (
                size.next_multiple_of(16),
                limits.max_uniform_buffer_range,
                vk::BufferUsageFlags::UNIFORM_BUFFER,
            ),
            _ => (size, limits.max_storage_buffer_range, vk::BufferUsageFlags::STORAGE_BUFFER),
        };
        let message = format_args!(
            "'{}' exceeds the device's limit of {limit} bytes for a {kind:?}",
            buffer.name
        );
        buffer.position.require(size <= limit.into(), message)?;
        let host = self.create_buffer(buffer.element(element), size, usage)?;
        Ok((Descriptor::whole_buffer(host.handle), Source::Buffer(host)))
    }

    fn create_typed_buffer(
        &mut self,
        buffer: &Buffer,
        element: u32,
        is_writable: bool,
    ) -> Result<(Descriptor, Source)> {
        let (usage, feature) = if is_writable {
            (
                vk::BufferUsageFlags::STORAGE_TEXEL_BUFFER,
                vk::FormatFeatureFlags::STORAGE_TEXEL_BUFFER,
            )
        } else {
            (
                vk::BufferUsageFlags::UNIFORM_TEXEL_BUFFER,
                vk::FormatFeatureFlags::UNIFORM_TEXEL_BUFFER,
            )
        };
        let format =
            self.device.buffer_format(buffer.format, buffer.channels, feature, buffer.position)?;
        let limit = self.device.limits.max_texel_buffer_elements;
        let message =
            format_args!("'{}' exceeds the device's limit of {limit} texels", buffer.name);
        buffer
            .position
            .require(buffer.element_size() as u64 / buffer.texel_size() <= limit.into(), message)?;
        let host = self.upload(buffer.element(element), usage)?;
        let info = vk::BufferViewCreateInfo::default()
            .buffer(host.handle)
            .format(format)
            .range(vk::WHOLE_SIZE);
        // SAFETY: the device supports this format for the buffer's usage.
        let view = unsafe { self.raw.create_buffer_view(&info, None) }?;
        Ok((
            Descriptor::Texels(self.own(view, ash::Device::destroy_buffer_view)),
            Source::Buffer(host),
        ))
    }

    fn create_counters(
        &mut self,
        resource: &Resource,
        pipeline: &Pipeline,
    ) -> Result<Vec<Descriptor>> {
        let (Contents::RawBuffer(buffer), true) = (resource.contents, resource.has_counter) else {
            return Ok(Vec::new());
        };
        let create = |element| {
            let host = self.upload(&[0; 4], vk::BufferUsageFlags::STORAGE_BUFFER)?;
            self.outputs.push(Output { source: Source::Counter(host), buffer, element });
            Ok(Descriptor::whole_buffer(host.handle))
        };
        (0..pipeline.buffers[buffer].array_size).map(create).collect()
    }
}

fn describe(used: &UsedDescriptor) -> String {
    let name = if used.name.is_empty() { String::new() } else { format!(" '{}'", used.name) };
    format!(
        "this shader uses a {:?}{name} at binding {} of set {}",
        used.kind, used.binding, used.set
    )
}

fn check_fit(used: &UsedDescriptor, binding: &Binding, position: Position) -> Result<()> {
    let given = binding.kinds[0];
    let count = binding.slots.len();
    position.require(
        serves(given, used.kind),
        format_args!("{}, where the description has a {given:?}", describe(used)),
    )?;
    let wanted = used.count.unwrap_or(0) as usize;
    position.require(
        wanted <= count,
        format_args!("{} with {wanted} elements, but its ArraySize is {count}", describe(used)),
    )
}

fn check_dimension(used: &UsedDescriptor, resources: &[Resource]) -> Result<()> {
    for resource in
        resources.iter().filter(|resource| resource.set == used.set && used.kind != Kind::SAMPLER)
    {
        if let (Contents::Texture { dimension, .. }, DescriptorLocation::Binding { binding, .. }) =
            (resource.contents, resource.place)
        {
            let message =
                format_args!("the shader uses '{}' as another Kind of texture", resource.name);
            resource
                .position
                .require(binding != used.binding || used.dimension == Some(dimension), message)?;
        }
    }
    Ok(())
}

impl Heap {
    /// A description does not say where the heaps are bound: they are the unbounded arrays that it
    /// leaves out.
    fn bind(
        &self,
        used: &UsedDescriptor,
        bindings: &mut Bindings,
        position: Position,
    ) -> Result<()> {
        let candidates =
            if used.name.starts_with(COUNTER_PREFIX) { &self.counters } else { &self.resources };
        let slots: Vec<_> =
            candidates.iter().copied().filter(|slot| slot.kind == used.kind).collect();
        let is_heap = used.count.is_none() && !slots.is_empty();
        position.require(
            is_heap,
            format_args!("{}, where the description has nothing", describe(used)),
        )?;
        let binding = bindings.entry((used.set, used.binding)).or_default();
        if !binding.kinds.contains(&used.kind) {
            binding.kinds.push(used.kind);
            binding.slots.extend(slots);
        }
        Ok(())
    }
}
