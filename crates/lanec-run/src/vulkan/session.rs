//! One run: its command buffer, the objects it owns, and the results it brings back.

use super::Device;
use super::memory::HostBuffer;
use super::texture::Texture;
use crate::description::Pipeline;
use crate::error::{Error, Result};
use ash::vk;
use std::sync::PoisonError;

pub(super) struct Session<'a> {
    pub device: &'a Device,
    pub raw: &'a ash::Device,
    /// The command buffer, which records from the session's start until `finish`.
    pub commands: vk::CommandBuffer,
    pub outputs: Vec<Output>,
    /// These destroy the session's objects, and run in reverse order when it is dropped.
    destructors: Vec<Box<dyn FnOnce() + 'a>>,
}

/// Something the shaders may write, and the element of a description's buffer that it goes back to.
pub(super) struct Output {
    pub source: Source,
    pub buffer: usize,
    pub element: u32,
}

pub(super) enum Source {
    Buffer(HostBuffer),
    Counter(HostBuffer),
    Texture(Texture),
}

type Destroy<Owner, Handle> = unsafe fn(&Owner, Handle, Option<&vk::AllocationCallbacks>);

impl<'a> Session<'a> {
    pub(super) fn new(device: &'a Device) -> Result<Self> {
        let raw = &device.raw;
        let mut session = Self {
            device,
            raw,
            commands: vk::CommandBuffer::null(),
            outputs: Vec::new(),
            destructors: Vec::new(),
        };
        let pool_info =
            vk::CommandPoolCreateInfo::default().queue_family_index(device.queue_family);
        // SAFETY: the pool is this session's alone, and frees its command buffer with it.
        unsafe {
            let pool = session
                .own(raw.create_command_pool(&pool_info, None)?, ash::Device::destroy_command_pool);
            let info =
                vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            session.commands = raw.allocate_command_buffers(&info)?[0];
            raw.begin_command_buffer(session.commands, &vk::CommandBufferBeginInfo::default())?;
        }
        Ok(session)
    }

    /// Takes over a newly created object of the device.
    pub(super) fn own<Handle: Copy + 'a>(
        &mut self,
        handle: Handle,
        destroy: Destroy<ash::Device, Handle>,
    ) -> Handle {
        let raw = self.raw;
        // SAFETY: this runs once, after the device's work and after the objects made later are
        // gone.
        self.on_drop(move || unsafe { destroy(raw, handle, None) });
        handle
    }

    pub(super) fn on_drop(&mut self, destructor: impl FnOnce() + 'a) {
        self.destructors.push(Box::new(destructor));
    }

    pub(super) fn bind_pipeline(
        &mut self,
        created: Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>,
        bind_point: vk::PipelineBindPoint,
    ) -> Result<vk::Pipeline> {
        let refused = |(_, result)| {
            Error::new(format!("the Vulkan driver cannot compile the shaders ({result:?})"))
        };
        let pipeline = self.own(created.map_err(refused)?[0], ash::Device::destroy_pipeline);
        // SAFETY: the pipeline was created for this bind point.
        unsafe { self.raw.cmd_bind_pipeline(self.commands, bind_point, pipeline) };
        Ok(pipeline)
    }

    /// Orders all earlier work before all later work, the host's reads included.
    pub(super) fn barrier(&self) {
        let barriers = [vk::MemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS | vk::PipelineStageFlags2::HOST)
            .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)];
        // SAFETY: the command buffer is recording, outside any rendering.
        unsafe {
            self.raw.cmd_pipeline_barrier2(
                self.commands,
                &vk::DependencyInfo::default().memory_barriers(&barriers),
            )
        };
    }

    /// Submits the commands, waits for them, and copies the outputs into the pipeline's buffers.
    pub(super) fn finish(mut self, pipeline: &mut Pipeline) -> Result<()> {
        self.barrier();
        for output in &self.outputs {
            if let Source::Texture(texture) = &output.source {
                self.download(texture);
            }
        }
        self.barrier();
        self.submit()?;
        for Output { source, buffer, element } in &self.outputs {
            let buffer = &mut pipeline.buffers[*buffer];
            match source {
                Source::Buffer(host) | Source::Texture(Texture { staging: host, .. }) => {
                    let range = buffer.element_range(*element);
                    host.read(&mut buffer.bytes[range]);
                }
                Source::Counter(host) => {
                    let mut bytes = [0; 4];
                    host.read(&mut bytes);
                    buffer.counters.resize(buffer.array_size as usize, 0);
                    buffer.counters[*element as usize] = u32::from_le_bytes(bytes);
                }
            }
        }
        Ok(())
    }

    fn submit(&mut self) -> Result<()> {
        // Work that the layer has found fault with may crash the driver.
        self.device.instance.take_validation_errors()?;
        let commands = [self.commands];
        // SAFETY: the lock gives this thread the queue, and the wait keeps every object alive while
        // it is in use.
        unsafe {
            self.raw.end_command_buffer(self.commands)?;
            let fence = self.own(
                self.raw.create_fence(&vk::FenceCreateInfo::default(), None)?,
                ash::Device::destroy_fence,
            );
            let queue = self.device.queue.lock().unwrap_or_else(PoisonError::into_inner);
            self.raw.queue_submit(
                *queue,
                &[vk::SubmitInfo::default().command_buffers(&commands)],
                fence,
            )?;
            Ok(self.raw.wait_for_fences(&[fence], true, u64::MAX)?)
        }
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.destructors.drain(..).rev().for_each(|destructor| destructor());
    }
}
