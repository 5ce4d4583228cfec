//! Images and samplers. An image stays in the general layout, which serves every use.

use super::Session;
use super::formats::vulkan_format;
use super::memory::HostBuffer;
use crate::description::buffer::{Buffer, TextureLayout};
use crate::description::resource::Dimension;
use crate::description::sampler::{AddressMode, Comparison, Filter, Sampler};
use crate::error::{Position, Result};
use ash::vk;

pub(super) const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;

pub(super) struct Texture {
    pub image: Image,
    /// The buffer through which the texels go to the device and come back.
    pub staging: HostBuffer,
    regions: Vec<vk::BufferImageCopy>,
}

#[derive(Clone, Copy)]
pub(super) struct Image {
    handle: vk::Image,
    pub view: vk::ImageView,
    pub format: vk::Format,
}

fn aspect(format: vk::Format) -> vk::ImageAspectFlags {
    if format == vk::Format::D32_SFLOAT {
        vk::ImageAspectFlags::DEPTH
    } else {
        vk::ImageAspectFlags::COLOR
    }
}

fn extent([width, height, depth]: [u32; 3]) -> vk::Extent3D {
    vk::Extent3D { width, height, depth }
}

fn image_types(dimension: Dimension) -> (vk::ImageType, vk::ImageViewType, vk::ImageCreateFlags) {
    use vk::{ImageType as Type, ImageViewType as View};
    let plain = vk::ImageCreateFlags::empty();
    let cube = vk::ImageCreateFlags::CUBE_COMPATIBLE;
    match dimension {
        Dimension::Line => (Type::TYPE_1D, View::TYPE_1D, plain),
        Dimension::LineArray => (Type::TYPE_1D, View::TYPE_1D_ARRAY, plain),
        Dimension::Plane => (Type::TYPE_2D, View::TYPE_2D, plain),
        Dimension::PlaneArray => (Type::TYPE_2D, View::TYPE_2D_ARRAY, plain),
        Dimension::Volume => (Type::TYPE_3D, View::TYPE_3D, plain),
        Dimension::Cube => (Type::TYPE_2D, View::CUBE, cube),
        Dimension::CubeArray => (Type::TYPE_2D, View::CUBE_ARRAY, cube),
    }
}

/// Where each mip level of each slice lies in the description's buffer.
fn copy_regions(
    shape: TextureLayout,
    texel_size: u64,
    aspect_mask: vk::ImageAspectFlags,
) -> Vec<vk::BufferImageCopy> {
    let mut regions = Vec::new();
    let mut offset = 0;
    for base_array_layer in 0..shape.slices {
        for mip_level in 0..shape.mip_levels {
            let layers = vk::ImageSubresourceLayers {
                aspect_mask,
                mip_level,
                base_array_layer,
                layer_count: 1,
            };
            let region =
                vk::BufferImageCopy::default().buffer_offset(offset).image_subresource(layers);
            regions.push(region.image_extent(extent(shape.mip_extent(mip_level))));
            offset += shape.mip_texels(mip_level) * texel_size;
        }
    }
    regions
}

impl Session<'_> {
    /// Makes an image that holds one element of `buffer`.
    pub(super) fn create_texture(
        &mut self,
        buffer: &Buffer,
        element: u32,
        dimension: Dimension,
        usage: vk::ImageUsageFlags,
    ) -> Result<Texture> {
        let shape = buffer.texture_layout()?;
        let format = vulkan_format(buffer.format, buffer.channels, buffer.position)?;
        let usage = usage | vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST;
        let image = self.create_image(format, shape, dimension, usage, buffer.position)?;
        let staging = self.upload(
            buffer.element(element),
            vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST,
        )?;
        let regions = copy_regions(shape, buffer.texel_size(), aspect(format));
        // SAFETY: the regions cover the image, and the description's check makes them the size of
        // the buffer.
        unsafe {
            self.raw.cmd_copy_buffer_to_image(
                self.commands,
                staging.handle,
                image.handle,
                LAYOUT,
                &regions,
            )
        };
        Ok(Texture { image, staging, regions })
    }

    pub(super) fn download(&self, Texture { image, staging, regions }: &Texture) {
        // SAFETY: this reverses the copy that filled the texture.
        unsafe {
            self.raw.cmd_copy_image_to_buffer(
                self.commands,
                image.handle,
                LAYOUT,
                staging.handle,
                regions,
            )
        };
    }

    pub(super) fn create_image(
        &mut self,
        format: vk::Format,
        shape: TextureLayout,
        dimension: Dimension,
        usage: vk::ImageUsageFlags,
        position: Position,
    ) -> Result<Image> {
        let (image_type, view_type, flags) = image_types(dimension);
        let instance = &self.device.instance.raw;
        let adapter = self.device.adapter;
        let tiling = vk::ImageTiling::OPTIMAL;
        // SAFETY: the adapter belongs to the instance.
        let limits = unsafe {
            instance.get_physical_device_image_format_properties(
                adapter, format, image_type, tiling, usage, flags,
            )
        };
        let limits = limits.map_err(|_| {
            position.error(format!("the device has no {format:?} images for {usage:?}"))
        })?;
        let vk::Extent3D { width, height, depth } = limits.max_extent;
        let fits =
            shape.extent.iter().zip([width, height, depth]).all(|(&side, limit)| side <= limit);
        position.require(
            fits && shape.slices <= limits.max_array_layers,
            "this image is too large for the device",
        )?;

        let info = vk::ImageCreateInfo::default()
            .flags(flags)
            .image_type(image_type)
            .format(format)
            .extent(extent(shape.extent))
            .mip_levels(shape.mip_levels)
            .array_layers(shape.slices)
            .samples(vk::SampleCountFlags::TYPE_1)
            .tiling(tiling)
            .usage(usage);
        let range = vk::ImageSubresourceRange::default()
            .aspect_mask(aspect(format))
            .level_count(shape.mip_levels)
            .layer_count(shape.slices);
        // SAFETY: the device has just said that it supports this image, and its memory is bound
        // before any use.
        unsafe {
            let handle = self.own(self.raw.create_image(&info, None)?, ash::Device::destroy_image);
            let memory = self.allocate(
                self.raw.get_image_memory_requirements(handle),
                vk::MemoryPropertyFlags::DEVICE_LOCAL,
            )?;
            self.raw.bind_image_memory(handle, memory, 0)?;
            let transition = [vk::ImageMemoryBarrier2::default()
                .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
                .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)
                .new_layout(LAYOUT)
                .image(handle)
                .subresource_range(range)];
            self.raw.cmd_pipeline_barrier2(
                self.commands,
                &vk::DependencyInfo::default().image_memory_barriers(&transition),
            );
            let info = vk::ImageViewCreateInfo::default()
                .image(handle)
                .view_type(view_type)
                .format(format)
                .subresource_range(range);
            let view =
                self.own(self.raw.create_image_view(&info, None)?, ash::Device::destroy_image_view);
            Ok(Image { handle, view, format })
        }
    }

    pub(super) fn create_sampler(&mut self, sampler: &Sampler) -> Result<vk::Sampler> {
        let filter = |filter| {
            if filter == Filter::Linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST }
        };
        let mipmap_mode = match sampler.mip_filter {
            Filter::Nearest => vk::SamplerMipmapMode::NEAREST,
            Filter::Linear => vk::SamplerMipmapMode::LINEAR,
        };
        let address = match sampler.address {
            AddressMode::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
            AddressMode::Repeat => vk::SamplerAddressMode::REPEAT,
            AddressMode::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
            AddressMode::Border => vk::SamplerAddressMode::CLAMP_TO_BORDER,
            AddressMode::MirrorOnce => vk::SamplerAddressMode::MIRROR_CLAMP_TO_EDGE,
        };
        let info = vk::SamplerCreateInfo::default()
            .min_filter(filter(sampler.min_filter))
            .mag_filter(filter(sampler.mag_filter))
            .mipmap_mode(mipmap_mode)
            .address_mode_u(address)
            .address_mode_v(address)
            .address_mode_w(address)
            .min_lod(sampler.min_lod)
            .max_lod(sampler.max_lod)
            .mip_lod_bias(sampler.lod_bias)
            .compare_enable(sampler.comparison != Comparison::Never)
            .compare_op(vk::CompareOp::from_raw(sampler.comparison as i32));
        // SAFETY: `info` holds plain values only.
        let handle = unsafe { self.raw.create_sampler(&info, None) }?;
        Ok(self.own(handle, ash::Device::destroy_sampler))
    }
}
