//! `Bindings`: what a pipeline draws, and where to.

use super::buffer::{self, Buffer};
use super::format::Format;
use super::resource::Dimension;
use super::{ShaderDescription, Stage};
use crate::error::{Position, Result};
use crate::yaml::{Fields, keywords};

const MAXIMUM_VIEWPORTS: usize = 16;
/// This is the greatest offset of a vertex attribute that every Vulkan device takes.
const MAXIMUM_ATTRIBUTE_OFFSET: u32 = 2047;
const MAXIMUM_SCISSOR: u32 = 1 << 30;

keywords! { pub(crate) enum Topology { PointList, LineList, LineStrip, TriangleList, TriangleStrip, PatchList } }

#[derive(Clone, Debug)]
pub(crate) struct Raster {
    pub position: Position,
    pub render_target: usize,
    pub vertex_buffer: Option<usize>,
    /// The vertex attributes, in the order of their locations.
    pub attributes: Vec<Attribute>,
    pub vertex_stride: u32,
    /// The number of vertices to draw, which is `None` for a mesh pipeline.
    pub vertex_count: Option<u32>,
    pub topology: Topology,
    pub patch_control_points: u32,
    pub viewports: Vec<Viewport>,
    pub scissors: Vec<Scissor>,
}

#[derive(Clone, Debug)]
pub(crate) struct Attribute {
    pub position: Position,
    pub format: Format,
    pub channels: u32,
    pub offset: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Viewport {
    pub origin: [f32; 2],
    pub size: [f32; 2],
    pub depths: [f32; 2],
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Scissor {
    pub origin: [u32; 2],
    pub size: [u32; 2],
}

impl Raster {
    pub(super) fn read(
        fields: &mut Fields,
        shaders: &[ShaderDescription],
        buffers: &[Buffer],
        vertex_count: Option<u32>,
    ) -> Result<Self> {
        let position = fields.position;
        let has = |stage| shaders.iter().any(|shader| shader.stage == stage);

        let render_target = buffer::resolve(fields.required_node("RenderTarget")?, buffers)?;
        let target = &buffers[render_target];
        Dimension::PlaneArray.check(target, "RenderTarget")?;
        let shape = target.texture_layout()?;
        target.position.require(shape.mip_levels == 1, "a RenderTarget has one mip level")?;

        let vertex_buffer =
            fields.node("VertexBuffer").map(|name| buffer::resolve(name, buffers)).transpose()?;
        let attributes = fields.list("VertexAttributes", Attribute::read)?;
        position.require(
            attributes.is_empty() || vertex_buffer.is_some(),
            "VertexAttributes need a VertexBuffer",
        )?;
        let vertex_stride = attributes.iter().map(Attribute::size).sum();
        let stored = vertex_buffer
            .and_then(|index| (buffers[index].element_size() as u32).checked_div(vertex_stride));
        if let (Some(drawn), Some(stored)) = (vertex_count, stored) {
            position.require(
                drawn <= stored,
                format_args!("VertexCount is {drawn}, but the VertexBuffer holds {stored}"),
            )?;
        }
        let vertex_count = vertex_count.or(stored).filter(|_| has(Stage::Vertex));
        let message =
            "a vertex shader needs VertexAttributes, or a VertexCount under DispatchParameters";
        position.require(vertex_count.is_some() || has(Stage::Mesh), message)?;

        let topology = fields.or("Topology", Topology::TriangleList)?;
        let has_patches = topology == Topology::PatchList;
        let message = "a Hull shader, a Domain shader and the PatchList topology go together";
        position.require(
            has(Stage::Hull) == has_patches && has(Stage::Domain) == has_patches,
            message,
        )?;
        let patch_control_points =
            if has_patches { fields.bounded("PatchControlPoints", 1..=32, None)? } else { 0 };

        let mut viewports = fields.list("Viewports", Viewport::read)?;
        let mut scissors = fields.list("Scissors", Scissor::read)?;
        let message = format_args!(
            "Viewports and Scissors must be equally many, and at most {MAXIMUM_VIEWPORTS}"
        );
        position.require(
            viewports.len() == scissors.len() && viewports.len() <= MAXIMUM_VIEWPORTS,
            message,
        )?;
        if viewports.is_empty() {
            let size = [shape.extent[0], shape.extent[1]];
            viewports.push(Viewport {
                origin: [0.0; 2],
                size: size.map(|side| side as f32),
                depths: [0.0, 1.0],
            });
            scissors.push(Scissor { origin: [0; 2], size });
        }
        Ok(Self {
            position,
            render_target,
            vertex_buffer,
            attributes,
            vertex_stride,
            vertex_count,
            topology,
            patch_control_points,
            viewports,
            scissors,
        })
    }
}

impl Attribute {
    fn read(fields: &mut Fields) -> Result<Self> {
        // Vulkan knows an attribute by its location, not by its semantic.
        fields.optional::<String>("Name")?;
        Ok(Self {
            position: fields.position,
            format: fields.required("Format")?,
            channels: fields.bounded("Channels", 1..=4, None)?,
            offset: fields.bounded("Offset", 0..=MAXIMUM_ATTRIBUTE_OFFSET, None)?,
        })
    }

    fn size(&self) -> u32 {
        self.format.size() as u32 * self.channels
    }
}

impl Viewport {
    fn read(fields: &mut Fields) -> Result<Self> {
        let origin = [fields.or("X", 0.0)?, fields.or("Y", 0.0)?];
        let size = [fields.required("Width")?, fields.required("Height")?];
        let depths = [fields.or("MinDepth", 0.0)?, fields.or("MaxDepth", 1.0)?];
        let is_finite = origin.into_iter().chain(size).all(f32::is_finite);
        let has_area = size.iter().all(|&side| side > 0.0);
        fields.position.require(
            is_finite && has_area,
            "a viewport needs a finite place and a positive size",
        )?;
        let is_ordered = [0.0, depths[0], depths[1], 1.0].is_sorted();
        fields.position.require(is_ordered, "a viewport needs 0 <= MinDepth <= MaxDepth <= 1")?;
        Ok(Self { origin, size, depths })
    }
}

impl Scissor {
    fn read(fields: &mut Fields) -> Result<Self> {
        let mut number = |key, default| fields.bounded(key, 0..=MAXIMUM_SCISSOR - 1, default);
        Ok(Self {
            origin: [number("X", Some(0))?, number("Y", Some(0))?],
            size: [number("Width", None)?, number("Height", None)?],
        })
    }
}
