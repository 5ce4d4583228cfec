//! Descriptor sets, push constants, and the layout that holds both. All are visible to every stage.

use super::Session;
use crate::description::{Pipeline, Work};
use crate::error::{Error, Result};
use ash::{ext, vk};
use std::collections::BTreeMap;
use std::slice;

const STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::ALL;

/// The bindings of a pipeline, by their set and their number.
pub(super) type Bindings = BTreeMap<(u32, u32), Binding>;

#[derive(Default)]
pub(super) struct Binding {
    /// The types of its descriptors. Only a heap has more than one type.
    pub kinds: Vec<vk::DescriptorType>,
    pub slots: Vec<Slot>,
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub index: u32,
    pub kind: vk::DescriptorType,
    pub descriptor: Descriptor,
}

#[derive(Clone, Copy)]
pub(super) enum Descriptor {
    Buffer(vk::DescriptorBufferInfo),
    Texels(vk::BufferView),
    Image(vk::DescriptorImageInfo),
    Scene(vk::AccelerationStructureKHR),
}

impl Descriptor {
    pub(super) fn whole_buffer(buffer: vk::Buffer) -> Self {
        Self::Buffer(vk::DescriptorBufferInfo { buffer, offset: 0, range: vk::WHOLE_SIZE })
    }
}

impl Binding {
    fn is_mutable(&self) -> bool {
        self.kinds.len() > 1
    }

    fn pool_size(&self) -> vk::DescriptorPoolSize {
        let ty = if self.is_mutable() { vk::DescriptorType::MUTABLE_EXT } else { self.kinds[0] };
        vk::DescriptorPoolSize {
            ty,
            descriptor_count: self.slots.iter().map(|slot| slot.index + 1).max().unwrap_or(1),
        }
    }
}

impl Session<'_> {
    pub(super) fn bind_descriptors(
        &mut self,
        pipeline: &Pipeline,
        bindings: &Bindings,
    ) -> Result<vk::PipelineLayout> {
        let limits = &self.device.limits;
        let set_count = bindings.keys().next_back().map_or(0, |(set, _)| set.saturating_add(1));
        if set_count > limits.max_bound_descriptor_sets {
            return Err(Error::new(format!(
                "the device binds at most {} descriptor sets",
                limits.max_bound_descriptor_sets
            )));
        }
        let mut constants = pipeline.push_constants.clone();
        if constants.len() > limits.max_push_constants_size as usize {
            return Err(Error::new(format!(
                "the device has only {} bytes of push constants",
                limits.max_push_constants_size
            )));
        }
        // A shader may declare more than the description gives.
        constants.resize(limits.max_push_constants_size as usize, 0);

        let set_layouts = (0..set_count)
            .map(|set| self.create_set_layout(set, bindings))
            .collect::<Result<Vec<_>>>()?;
        let ranges = [vk::PushConstantRange {
            stage_flags: STAGES,
            offset: 0,
            size: constants.len() as u32,
        }];
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&set_layouts)
            .push_constant_ranges(&ranges);
        // SAFETY: the counts are within the device's limits, and the constants fill the layout's
        // one range.
        let layout = unsafe {
            let layout = self.own(
                self.raw.create_pipeline_layout(&info, None)?,
                ash::Device::destroy_pipeline_layout,
            );
            self.raw.cmd_push_constants(self.commands, layout, STAGES, 0, &constants);
            layout
        };
        if set_count > 0 {
            let sets = self.create_sets(&set_layouts, bindings)?;
            let bind_point = match pipeline.work {
                Work::Compute => vk::PipelineBindPoint::COMPUTE,
                Work::Raster(_) => vk::PipelineBindPoint::GRAPHICS,
                Work::RayTracing(_) => vk::PipelineBindPoint::RAY_TRACING_KHR,
            };
            // SAFETY: the sets were made from this layout's set layouts.
            unsafe {
                self.raw.cmd_bind_descriptor_sets(self.commands, bind_point, layout, 0, &sets, &[])
            };
        }
        Ok(layout)
    }

    fn create_set_layout(
        &mut self,
        set: u32,
        bindings: &Bindings,
    ) -> Result<vk::DescriptorSetLayout> {
        let (mut entries, mut flags, mut kind_lists) = (Vec::new(), Vec::new(), Vec::new());
        for (&(_, number), binding) in bindings.range((set, 0)..=(set, u32::MAX)) {
            let vk::DescriptorPoolSize { ty, descriptor_count } = binding.pool_size();
            let entry =
                vk::DescriptorSetLayoutBinding::default().binding(number).stage_flags(STAGES);
            entries.push(entry.descriptor_type(ty).descriptor_count(descriptor_count));
            let has_gaps = binding.slots.len() < descriptor_count as usize;
            flags.push(if has_gaps {
                vk::DescriptorBindingFlags::PARTIALLY_BOUND
            } else {
                Default::default()
            });
            let kinds = if binding.is_mutable() { &binding.kinds[..] } else { &[] };
            kind_lists.push(vk::MutableDescriptorTypeListEXT::default().descriptor_types(kinds));
        }
        let mut flags =
            vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&flags);
        let mut mutable = vk::MutableDescriptorTypeCreateInfoEXT::default()
            .mutable_descriptor_type_lists(&kind_lists);
        let mut info =
            vk::DescriptorSetLayoutCreateInfo::default().bindings(&entries).push_next(&mut flags);
        if bindings.values().any(Binding::is_mutable) {
            self.device.require_extension(ext::mutable_descriptor_type::NAME)?;
            info = info.push_next(&mut mutable);
        }
        // SAFETY: the binding numbers are distinct, and each list has one entry for each of them.
        let layout = unsafe { self.raw.create_descriptor_set_layout(&info, None) }?;
        Ok(self.own(layout, ash::Device::destroy_descriptor_set_layout))
    }

    fn create_sets(
        &mut self,
        layouts: &[vk::DescriptorSetLayout],
        bindings: &Bindings,
    ) -> Result<Vec<vk::DescriptorSet>> {
        let sizes: Vec<_> = bindings.values().map(Binding::pool_size).collect();
        let info = vk::DescriptorPoolCreateInfo::default()
            .max_sets(layouts.len() as u32)
            .pool_sizes(&sizes);
        // SAFETY: the pool has room for exactly these sets, and frees them with it.
        let sets = unsafe {
            let pool = self.own(
                self.raw.create_descriptor_pool(&info, None)?,
                ash::Device::destroy_descriptor_pool,
            );
            self.raw.allocate_descriptor_sets(
                &vk::DescriptorSetAllocateInfo::default()
                    .descriptor_pool(pool)
                    .set_layouts(layouts),
            )?
        };
        for (&(set, number), binding) in bindings {
            for slot in &binding.slots {
                self.write_descriptor(sets[set as usize], number, slot);
            }
        }
        Ok(sets)
    }

    fn write_descriptor(&self, set: vk::DescriptorSet, binding: u32, slot: &Slot) {
        let write = vk::WriteDescriptorSet::default()
            .dst_set(set)
            .dst_binding(binding)
            .dst_array_element(slot.index)
            .descriptor_type(slot.kind);
        let mut scenes = vk::WriteDescriptorSetAccelerationStructureKHR::default();
        let write = match &slot.descriptor {
            Descriptor::Buffer(info) => write.buffer_info(slice::from_ref(info)),
            Descriptor::Texels(view) => write.texel_buffer_view(slice::from_ref(view)),
            Descriptor::Image(info) => write.image_info(slice::from_ref(info)),
            Descriptor::Scene(scene) => {
                scenes = scenes.acceleration_structures(slice::from_ref(scene));
                write.descriptor_count(1).push_next(&mut scenes)
            }
        };
        // SAFETY: the set's layout was made from this slot's kind and index.
        unsafe { self.raw.update_descriptor_sets(&[write], &[]) };
    }
}
