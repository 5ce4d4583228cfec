//! Builds acceleration structures on the device.

use super::Session;
use crate::description::Pipeline;
use crate::description::acceleration::{Geometry, Instance};
use crate::description::buffer::Buffer;
use crate::description::format::Format;
use crate::error::Result;
use ash::khr::acceleration_structure;
use ash::vk::{self, AccelerationStructureTypeKHR as Level};

/// A geometry, and the number of its primitives.
type Input = (vk::AccelerationStructureGeometryKHR<'static>, u32);

struct Builder<'s, 'a> {
    session: &'s mut Session<'a>,
    functions: acceleration_structure::Device,
    scratch_alignment: u64,
}

impl Session<'_> {
    /// Gives the elements of each top-level structure.
    pub(super) fn build_acceleration_structures(
        &mut self,
        pipeline: &Pipeline,
    ) -> Result<Vec<Vec<vk::AccelerationStructureKHR>>> {
        if pipeline.acceleration.top.is_empty() {
            return Ok(Vec::new());
        }
        let limits: vk::PhysicalDeviceAccelerationStructurePropertiesKHR =
            self.device.properties(acceleration_structure::NAME)?;
        let mut builder = Builder {
            functions: acceleration_structure::Device::new(&self.device.instance.raw, self.raw),
            scratch_alignment: limits.min_acceleration_structure_scratch_offset_alignment.into(),
            session: self,
        };
        let bottom = pipeline
            .acceleration
            .bottom
            .iter()
            .map(|level| builder.bottom_level(&level.geometries, &pipeline.buffers));
        let addresses = bottom.collect::<Result<Vec<_>>>()?;
        let top = pipeline.acceleration.top.iter();
        top.map(|level| {
            level
                .elements
                .iter()
                .map(|instances| builder.top_level(instances, &addresses))
                .collect()
        })
        .collect()
    }
}

fn transform_bytes(transform: [f32; 12]) -> Vec<u8> {
    transform.into_iter().flat_map(f32::to_le_bytes).collect()
}

impl Builder<'_, '_> {
    fn upload(&mut self, bytes: &[u8]) -> Result<vk::DeviceOrHostAddressConstKHR> {
        let buffer = self.session.upload(
            bytes,
            vk::BufferUsageFlags::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR,
        )?;
        Ok(vk::DeviceOrHostAddressConstKHR { device_address: buffer.address })
    }

    fn bottom_level(
        &mut self,
        geometries: &[Geometry],
        buffers: &[Buffer],
    ) -> Result<vk::DeviceAddress> {
        let inputs = geometries
            .iter()
            .map(|geometry| self.geometry(geometry, buffers))
            .collect::<Result<_>>()?;
        let structure = self.build(Level::BOTTOM_LEVEL, inputs)?;
        let info = vk::AccelerationStructureDeviceAddressInfoKHR::default()
            .acceleration_structure(structure);
        // SAFETY: the structure has just been created, in a buffer that has an address.
        Ok(unsafe { self.functions.get_acceleration_structure_device_address(&info) })
    }

    fn geometry(&mut self, geometry: &Geometry, buffers: &[Buffer]) -> Result<Input> {
        // Shaders with side effects need each any-hit shader to run once.
        let flags = if geometry.is_opaque {
            vk::GeometryFlagsKHR::OPAQUE
        } else {
            vk::GeometryFlagsKHR::NO_DUPLICATE_ANY_HIT_INVOCATION
        };
        let input = vk::AccelerationStructureGeometryKHR::default().flags(flags);
        let data = self.upload(buffers[geometry.buffer].element(0))?;
        let Some(mesh) = &geometry.triangles else {
            let aabbs = vk::AccelerationStructureGeometryAabbsDataKHR::default()
                .data(data)
                .stride(geometry.stride.into());
            let input = input.geometry_type(vk::GeometryTypeKHR::AABBS);
            return Ok((
                input.geometry(vk::AccelerationStructureGeometryDataKHR { aabbs }),
                geometry.count,
            ));
        };
        let feature = vk::FormatFeatureFlags::ACCELERATION_STRUCTURE_VERTEX_BUFFER_KHR;
        let mut triangles = vk::AccelerationStructureGeometryTrianglesDataKHR::default()
            .vertex_format(self.session.device.buffer_format(
                mesh.format,
                mesh.channels,
                feature,
                geometry.position,
            )?)
            .vertex_data(data)
            .vertex_stride(geometry.stride.into())
            .max_vertex(geometry.count - 1)
            .index_type(vk::IndexType::NONE_KHR)
            .transform_data(self.upload(&transform_bytes(mesh.transform))?);
        if let Some(indices) = mesh.indices {
            let index_type = if indices.format == Format::UInt16 {
                vk::IndexType::UINT16
            } else {
                vk::IndexType::UINT32
            };
            triangles = triangles
                .index_type(index_type)
                .index_data(self.upload(&buffers[indices.buffer].bytes)?);
        }
        let corner_count = mesh.indices.map_or(geometry.count, |indices| indices.count);
        let input = input.geometry_type(vk::GeometryTypeKHR::TRIANGLES);
        Ok((
            input.geometry(vk::AccelerationStructureGeometryDataKHR { triangles }),
            corner_count / 3,
        ))
    }

    fn top_level(
        &mut self,
        instances: &[Instance],
        addresses: &[vk::DeviceAddress],
    ) -> Result<vk::AccelerationStructureKHR> {
        // The bytes follow the layout of `VkAccelerationStructureInstanceKHR`.
        let mut bytes = Vec::new();
        for instance in instances {
            bytes.extend(transform_bytes(instance.transform));
            bytes.extend((instance.id | instance.mask << 24).to_le_bytes());
            bytes.extend((instance.hit_group_offset | instance.flags << 24).to_le_bytes());
            bytes.extend(addresses[instance.bottom_level].to_le_bytes());
        }
        let data =
            vk::AccelerationStructureGeometryInstancesDataKHR::default().data(self.upload(&bytes)?);
        let input = vk::AccelerationStructureGeometryKHR::default()
            .geometry_type(vk::GeometryTypeKHR::INSTANCES)
            .geometry(vk::AccelerationStructureGeometryDataKHR { instances: data });
        self.build(Level::TOP_LEVEL, vec![(input, instances.len() as u32)])
    }

    fn build(&mut self, level: Level, inputs: Vec<Input>) -> Result<vk::AccelerationStructureKHR> {
        let (geometries, counts): (Vec<_>, Vec<_>) = inputs.into_iter().unzip();
        let info = vk::AccelerationStructureBuildGeometryInfoKHR::default()
            .ty(level)
            .geometries(&geometries);
        let mut sizes = vk::AccelerationStructureBuildSizesInfoKHR::default();
        let on_device = vk::AccelerationStructureBuildTypeKHR::DEVICE;
        // SAFETY: there is one count for each geometry.
        unsafe {
            self.functions
                .get_acceleration_structure_build_sizes(on_device, &info, &counts, &mut sizes)
        };

        let size = sizes.acceleration_structure_size;
        let storage = self.session.create_buffer(
            &[],
            size,
            vk::BufferUsageFlags::ACCELERATION_STRUCTURE_STORAGE_KHR,
        )?;
        let scratch_size = sizes.build_scratch_size + self.scratch_alignment;
        let scratch =
            self.session.create_buffer(&[], scratch_size, vk::BufferUsageFlags::STORAGE_BUFFER)?;
        let scratch = vk::DeviceOrHostAddressKHR {
            device_address: scratch.address.next_multiple_of(self.scratch_alignment),
        };
        let create_info = vk::AccelerationStructureCreateInfoKHR::default()
            .buffer(storage.handle)
            .size(size)
            .ty(level);
        let range =
            |&count| vk::AccelerationStructureBuildRangeInfoKHR::default().primitive_count(count);
        let ranges: Vec<_> = counts.iter().map(range).collect();
        // SAFETY: the buffers have the sizes that the device asked for, and the session destroys
        // the structure once.
        unsafe {
            let structure = self.functions.create_acceleration_structure(&create_info, None)?;
            let functions = self.functions.clone();
            self.session.on_drop(move || functions.destroy_acceleration_structure(structure, None));
            let info = info.dst_acceleration_structure(structure).scratch_data(scratch);
            self.functions.cmd_build_acceleration_structures(
                self.session.commands,
                &[info],
                &[&ranges],
            );
            self.session.barrier();
            Ok(structure)
        }
    }
}
