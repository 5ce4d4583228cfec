//! Buffers in memory that both the host and the device see.

use super::Session;
use crate::error::{Error, Result};
use ash::vk;

/// A buffer that the host can read and write. It is valid for as long as the session that made it.
#[derive(Clone, Copy)]
pub(super) struct HostBuffer {
    pub handle: vk::Buffer,
    pub address: vk::DeviceAddress,
    mapped: *mut u8,
    size: usize,
}

impl HostBuffer {
    /// Fills a part of the buffer, before the device has started.
    pub(super) fn write(&mut self, offset: usize, source: &[u8]) {
        // SAFETY: the session keeps `size` coherent bytes mapped, and has not submitted its
        // commands yet.
        let bytes = unsafe { std::slice::from_raw_parts_mut(self.mapped, self.size) };
        bytes[offset..][..source.len()].copy_from_slice(source);
    }

    /// Copies the buffer's first bytes, once the device has finished.
    pub(super) fn read(&self, destination: &mut [u8]) {
        // SAFETY: the session keeps `size` coherent bytes mapped, and reads them only after its
        // fence.
        let bytes = unsafe { std::slice::from_raw_parts(self.mapped, self.size) };
        destination.copy_from_slice(&bytes[..destination.len()]);
    }
}

impl Session<'_> {
    pub(super) fn allocate(
        &mut self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> Result<vk::DeviceMemory> {
        let types = self.device.memory.memory_types_as_slice();
        let is_suitable = |&index: &usize| {
            needs.memory_type_bits & 1 << index != 0 && types[index].property_flags.contains(flags)
        };
        let index = (0..types.len())
            .find(is_suitable)
            .ok_or_else(|| Error::new(format!("the device has no {flags:?} memory")))?;
        let mut addressable =
            vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let info = vk::MemoryAllocateInfo::default()
            .allocation_size(needs.size)
            .memory_type_index(index as u32)
            .push_next(&mut addressable);
        // SAFETY: the memory type exists, and Vulkan 1.3 has device addresses.
        let memory = unsafe { self.raw.allocate_memory(&info, None) }?;
        Ok(self.own(memory, ash::Device::free_memory))
    }

    pub(super) fn upload(
        &mut self,
        contents: &[u8],
        usage: vk::BufferUsageFlags,
    ) -> Result<HostBuffer> {
        self.create_buffer(contents, contents.len() as u64, usage)
    }

    /// Makes a buffer of at least `size` bytes, which holds `contents` and then zeros.
    pub(super) fn create_buffer(
        &mut self,
        contents: &[u8],
        size: u64,
        usage: vk::BufferUsageFlags,
    ) -> Result<HostBuffer> {
        // Vulkan has no empty buffers.
        let size = (size as usize).max(contents.len()).max(1);
        let info = vk::BufferCreateInfo::default()
            .size(size as u64)
            .usage(usage | vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS);
        let visible =
            vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        // SAFETY: the memory meets the buffer's requirements, so its mapping holds `size` bytes
        // that nothing else uses.
        unsafe {
            let handle =
                self.own(self.raw.create_buffer(&info, None)?, ash::Device::destroy_buffer);
            let memory = self.allocate(self.raw.get_buffer_memory_requirements(handle), visible)?;
            self.raw.bind_buffer_memory(handle, memory, 0)?;
            let mapped = self
                .raw
                .map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())?
                .cast::<u8>();
            mapped.write_bytes(0, size);
            mapped.copy_from_nonoverlapping(contents.as_ptr(), contents.len());
            let address = self
                .raw
                .get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(handle));
            Ok(HostBuffer { handle, address, mapped, size })
        }
    }
}
