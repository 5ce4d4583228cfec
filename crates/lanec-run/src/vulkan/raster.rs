//! Draws into the render target, with Direct3D's conventions: Y points up in clip space, and row 0
//! is the top.

use super::session::{Output, Source};
use super::texture::LAYOUT;
use super::{Session, dispatch_size};
use crate::description::Pipeline;
use crate::description::raster::{Raster, Scissor, Topology, Viewport};
use crate::description::resource::Dimension;
use crate::error::Result;
use ash::ext::mesh_shader;
use ash::vk;

const DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT;

impl Session<'_> {
    pub(super) fn draw(
        &mut self,
        pipeline: &Pipeline,
        raster: &Raster,
        stages: &[vk::PipelineShaderStageCreateInfo],
        layout: vk::PipelineLayout,
    ) -> Result<()> {
        let mut mesh_groups = [0; 3];
        if raster.vertex_count.is_none() {
            let limits: vk::PhysicalDeviceMeshShaderPropertiesEXT =
                self.device.properties(mesh_shader::NAME)?;
            mesh_groups = dispatch_size(
                pipeline,
                limits.max_mesh_work_group_count,
                limits.max_mesh_work_group_total_count,
            )?;
        }
        let target = &pipeline.buffers[raster.render_target];
        let shape = target.texture_layout()?;
        let color = self.create_texture(
            target,
            0,
            Dimension::PlaneArray,
            vk::ImageUsageFlags::COLOR_ATTACHMENT,
        )?;
        let depth_usage = vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT;
        let depth = self.create_image(
            DEPTH_FORMAT,
            shape,
            Dimension::PlaneArray,
            depth_usage,
            target.position,
        )?;
        self.bind_graphics_pipeline(raster, stages, layout, color.image.format)?;
        if let Some(index) = raster.vertex_buffer {
            let vertices = self
                .upload(pipeline.buffers[index].element(0), vk::BufferUsageFlags::VERTEX_BUFFER)?;
            // SAFETY: the buffer was made for this use.
            unsafe { self.raw.cmd_bind_vertex_buffers(self.commands, 0, &[vertices.handle], &[0]) };
        }
        self.barrier();

        let cleared = |view| {
            vk::RenderingAttachmentInfo::default()
                .image_view(view)
                .image_layout(LAYOUT)
                .load_op(vk::AttachmentLoadOp::CLEAR)
        };
        let colors = [cleared(color.image.view)];
        let depth = cleared(depth.view).clear_value(vk::ClearValue {
            depth_stencil: vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 },
        });
        let area = vk::Extent2D { width: shape.extent[0], height: shape.extent[1] };
        let info = vk::RenderingInfo::default()
            .render_area(area.into())
            .layer_count(shape.slices)
            .color_attachments(&colors)
            .depth_attachment(&depth);
        // SAFETY: the attachments have the bound pipeline's formats and the area's size; the counts
        // have been checked.
        unsafe {
            self.raw.cmd_begin_rendering(self.commands, &info);
            match (raster.vertex_count, mesh_groups) {
                (Some(count), _) => self.raw.cmd_draw(self.commands, count, 1, 0, 0),
                (None, [x, y, z]) => mesh_shader::Device::new(&self.device.instance.raw, self.raw)
                    .cmd_draw_mesh_tasks(self.commands, x, y, z),
            }
            self.raw.cmd_end_rendering(self.commands);
        }
        self.outputs.push(Output {
            source: Source::Texture(color),
            buffer: raster.render_target,
            element: 0,
        });
        Ok(())
    }

    fn vertex_attributes(
        &self,
        raster: &Raster,
    ) -> Result<Vec<vk::VertexInputAttributeDescription>> {
        let limit = self.device.limits.max_vertex_input_attributes;
        let message = format_args!("the device takes at most {limit} VertexAttributes");
        raster.position.require(raster.attributes.len() <= limit as usize, message)?;
        let describe = (0..).zip(&raster.attributes).map(|(location, attribute)| {
            let feature = vk::FormatFeatureFlags::VERTEX_BUFFER;
            let format = self.device.buffer_format(
                attribute.format,
                attribute.channels,
                feature,
                attribute.position,
            )?;
            Ok(vk::VertexInputAttributeDescription {
                location,
                binding: 0,
                format,
                offset: attribute.offset,
            })
        });
        describe.collect()
    }

    fn bind_graphics_pipeline(
        &mut self,
        raster: &Raster,
        stages: &[vk::PipelineShaderStageCreateInfo],
        layout: vk::PipelineLayout,
        color_format: vk::Format,
    ) -> Result<()> {
        let attributes = self.vertex_attributes(raster)?;
        let buffer = vk::VertexInputBindingDescription::default().stride(raster.vertex_stride);
        let buffers = raster.vertex_buffer.map(|_| buffer);
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(buffers.as_slice())
            .vertex_attribute_descriptions(&attributes);
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(topology(raster.topology));
        let tessellation = vk::PipelineTessellationStateCreateInfo::default()
            .patch_control_points(raster.patch_control_points);
        let viewports: Vec<_> = raster.viewports.iter().map(flipped_viewport).collect();
        let scissors: Vec<_> = raster.scissors.iter().map(rectangle).collect();
        let viewport = vk::PipelineViewportStateCreateInfo::default()
            .viewports(&viewports)
            .scissors(&scissors);
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default()
            .front_face(vk::FrontFace::COUNTER_CLOCKWISE)
            .line_width(1.0);
        let multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(true)
            .depth_write_enable(true)
            .depth_compare_op(vk::CompareOp::LESS_OR_EQUAL);
        let writes = [vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::RGBA)];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&writes);
        let color_formats = [color_format];
        let mut formats = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&color_formats)
            .depth_attachment_format(DEPTH_FORMAT);
        let mut info = vk::GraphicsPipelineCreateInfo::default()
            .stages(stages)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .layout(layout)
            .push_next(&mut formats);
        if raster.vertex_count.is_some() {
            info = info
                .vertex_input_state(&input)
                .input_assembly_state(&assembly)
                .tessellation_state(&tessellation);
        }
        // SAFETY: the description's stages make a whole pipeline, and all that `info` points to
        // outlives the call.
        let created =
            unsafe { self.raw.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) };
        self.bind_pipeline(created, vk::PipelineBindPoint::GRAPHICS).map(drop)
    }
}

fn topology(topology: Topology) -> vk::PrimitiveTopology {
    match topology {
        Topology::PointList => vk::PrimitiveTopology::POINT_LIST,
        Topology::LineList => vk::PrimitiveTopology::LINE_LIST,
        Topology::LineStrip => vk::PrimitiveTopology::LINE_STRIP,
        Topology::TriangleList => vk::PrimitiveTopology::TRIANGLE_LIST,
        Topology::TriangleStrip => vk::PrimitiveTopology::TRIANGLE_STRIP,
        Topology::PatchList => vk::PrimitiveTopology::PATCH_LIST,
    }
}

fn flipped_viewport(
    &Viewport { origin: [x, y], size: [width, height], depths: [min_depth, max_depth] }: &Viewport,
) -> vk::Viewport {
    vk::Viewport { x, y: y + height, width, height: -height, min_depth, max_depth }
}

fn rectangle(&Scissor { origin: [x, y], size: [width, height] }: &Scissor) -> vk::Rect2D {
    vk::Rect2D {
        offset: vk::Offset2D { x: x as i32, y: y as i32 },
        extent: vk::Extent2D { width, height },
    }
}
