//! Traces rays. Each record of the shader binding table gets a shader group of its own, in the
//! table's order.

use super::{Session, dispatch_size};
use crate::description::Pipeline;
use crate::description::ray_tracing::{Group, RayTracing, Record};
use crate::error::Result;
use ash::khr::ray_tracing_pipeline;
use ash::vk::{self, RayTracingShaderGroupTypeKHR as GroupType};

type Limits = vk::PhysicalDeviceRayTracingPipelinePropertiesKHR<'static>;

fn group_info(group: Group) -> vk::RayTracingShaderGroupCreateInfoKHR<'static> {
    let (kind, shaders) = match group {
        Group::General(shader) => (GroupType::GENERAL, [Some(shader), None, None, None]),
        Group::Hit { closest_hit, any_hit, intersection } => {
            let kind = if intersection.is_some() {
                GroupType::PROCEDURAL_HIT_GROUP
            } else {
                GroupType::TRIANGLES_HIT_GROUP
            };
            (kind, [None, closest_hit, any_hit, intersection])
        }
    };
    let [general, closest_hit, any_hit, intersection] =
        shaders.map(|shader| shader.map_or(vk::SHADER_UNUSED_KHR, |index| index as u32));
    vk::RayTracingShaderGroupCreateInfoKHR::default()
        .ty(kind)
        .general_shader(general)
        .closest_hit_shader(closest_hit)
        .any_hit_shader(any_hit)
        .intersection_shader(intersection)
}

impl Session<'_> {
    pub(super) fn trace_rays(
        &mut self,
        pipeline: &Pipeline,
        tracing: &RayTracing,
        stages: &[vk::PipelineShaderStageCreateInfo],
        layout: vk::PipelineLayout,
    ) -> Result<()> {
        let limits: Limits = self.device.properties(ray_tracing_pipeline::NAME)?;
        let [width, height, depth] =
            dispatch_size(pipeline, [u32::MAX; 3], limits.max_ray_dispatch_invocation_count)?;
        let message = format_args!(
            "the device's MaxTraceRecursionDepth is {}",
            limits.max_ray_recursion_depth
        );
        tracing
            .position
            .require(tracing.recursion_depth <= limits.max_ray_recursion_depth, message)?;

        let functions = ray_tracing_pipeline::Device::new(&self.device.instance.raw, self.raw);
        let groups: Vec<_> =
            tracing.tables.iter().flatten().map(|record| group_info(record.group)).collect();
        let info = vk::RayTracingPipelineCreateInfoKHR::default()
            .stages(stages)
            .groups(&groups)
            .max_pipeline_ray_recursion_depth(tracing.recursion_depth)
            .layout(layout);
        // SAFETY: each group names shaders of the right stages among `stages`.
        let created = unsafe {
            functions.create_ray_tracing_pipelines(
                Default::default(),
                vk::PipelineCache::null(),
                &[info],
                None,
            )
        };
        let created = self.bind_pipeline(created, vk::PipelineBindPoint::RAY_TRACING_KHR)?;

        let handle_size = limits.shader_group_handle_size as usize;
        // SAFETY: the pipeline has this many groups.
        let handles = unsafe {
            functions.get_ray_tracing_shader_group_handles(
                created,
                0,
                groups.len() as u32,
                groups.len() * handle_size,
            )
        }?;
        let mut handles = handles.chunks(handle_size);
        let mut regions = [vk::StridedDeviceAddressRegionKHR::default(); 4];
        for (region, records) in regions.iter_mut().zip(&tracing.tables) {
            let Some(data_size) = records.iter().map(|record| record.data.len()).max() else {
                continue;
            };
            let stride = (handle_size + data_size)
                .next_multiple_of(limits.shader_group_handle_alignment as usize);
            let message = format_args!(
                "a record may hold at most {} bytes on this device",
                limits.max_shader_group_stride
            );
            tracing.position.require(stride <= limits.max_shader_group_stride as usize, message)?;
            *region = self.upload_table(
                records.iter().zip(&mut handles),
                stride,
                limits.shader_group_base_alignment,
            )?;
        }
        let [generation, misses, hits, callables] = &regions;
        // SAFETY: the regions hold the bound pipeline's handles, aligned as the device asks.
        unsafe {
            functions.cmd_trace_rays(
                self.commands,
                generation,
                misses,
                hits,
                callables,
                width,
                height,
                depth,
            )
        };
        Ok(())
    }

    fn upload_table<'r>(
        &mut self,
        records: impl Iterator<Item = (&'r Record, &'r [u8])>,
        stride: usize,
        alignment: u32,
    ) -> Result<vk::StridedDeviceAddressRegionKHR> {
        let mut bytes = Vec::new();
        for (record, handle) in records {
            bytes.extend(handle.iter().chain(&record.data));
            bytes.resize(bytes.len().next_multiple_of(stride), 0);
        }
        let size = bytes.len() as u64;
        // A buffer's address need not meet the table's alignment, and is not known until the buffer
        // exists.
        let mut table = self.create_buffer(
            &[],
            size + u64::from(alignment),
            vk::BufferUsageFlags::SHADER_BINDING_TABLE_KHR,
        )?;
        let device_address = table.address.next_multiple_of(alignment.into());
        table.write((device_address - table.address) as usize, &bytes);
        Ok(vk::StridedDeviceAddressRegionKHR { device_address, stride: stride as u64, size })
    }
}
