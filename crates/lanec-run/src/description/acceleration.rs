//! `AccelerationStructures`: the geometry that rays hit. Every count is checked against its buffer.

use super::buffer::{self, Buffer, MAXIMUM_ARRAY_SIZE};
use super::format::Format;
use crate::error::{Position, Result};
use crate::yaml::{Fields, keywords};

const MAXIMUM_24_BITS: u32 = (1 << 24) - 1;
const BOX_SIZE: u32 = 24;

/// An affine transform, as three rows of four floats.
type Transform = [f32; 12];
const IDENTITY: Transform = [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0];

keywords! {
    #[allow(clippy::enum_variant_names, reason = "the format's own spellings")]
    enum VertexFormat { RG32Float, RGB32Float, RGBA32Float, RG16Float, RGBA16Float }
}
keywords! { enum IndexFormat { Uint16, Uint32 } }
keywords! {
    /// The flags are in the order of their bits, which Vulkan and Direct3D number alike.
    enum InstanceFlag { TriangleCullDisable, TriangleFrontCounterclockwise, ForceOpaque, ForceNonOpaque }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct AccelerationStructures {
    pub bottom: Vec<BottomLevel>,
    pub top: Vec<TopLevel>,
}

#[derive(Clone, Debug)]
pub(crate) struct BottomLevel {
    name: String,
    pub geometries: Vec<Geometry>,
}

#[derive(Clone, Debug)]
pub(crate) struct Geometry {
    pub position: Position,
    /// The buffer of vertices or boxes, their stride and their count.
    pub buffer: usize,
    pub stride: u32,
    pub count: u32,
    pub is_opaque: bool,
    /// This is `None` for a geometry of bounding boxes.
    pub triangles: Option<Triangles>,
}

#[derive(Clone, Debug)]
pub(crate) struct Triangles {
    pub format: Format,
    pub channels: u32,
    pub indices: Option<Indices>,
    pub transform: Transform,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Indices {
    pub buffer: usize,
    pub format: Format,
    pub count: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct TopLevel {
    pub name: String,
    /// The instances in each element of an array of top-level structures.
    pub elements: Vec<Vec<Instance>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Instance {
    pub bottom_level: usize,
    pub transform: Transform,
    pub id: u32,
    pub mask: u32,
    pub hit_group_offset: u32,
    pub flags: u32,
}

impl AccelerationStructures {
    pub(super) fn read(fields: &mut Fields, buffers: &[Buffer]) -> Result<Self> {
        let bottom = fields.list("BLAS", |fields| {
            let triangles =
                fields.list("Triangles", |fields| Geometry::read_triangles(fields, buffers))?;
            let boxes = fields.list("AABBs", |fields| Geometry::read_boxes(fields, buffers))?;
            fields.position.require(
                triangles.is_empty() != boxes.is_empty(),
                "a BLAS holds either Triangles or AABBs",
            )?;
            Ok(BottomLevel {
                name: fields.required("Name")?,
                geometries: [triangles, boxes].concat(),
            })
        })?;
        let top = fields.list("TLAS", |fields| {
            let array_size = fields.bounded("ArraySize", 1..=MAXIMUM_ARRAY_SIZE, Some(1))?;
            let mut elements = Vec::new();
            for list in fields.required_node("Instances")?.array_elements(array_size)? {
                let instances = list
                    .items()?
                    .iter()
                    .map(|item| item.fields(|fields| Instance::read(fields, &bottom)));
                elements.push(instances.collect::<Result<_>>()?);
            }
            Ok(TopLevel { name: fields.required("Name")?, elements })
        })?;
        Ok(Self { bottom, top })
    }
}

impl Geometry {
    fn read_triangles(fields: &mut Fields, buffers: &[Buffer]) -> Result<Self> {
        let (format, channels) = match fields.or("VertexFormat", VertexFormat::RGB32Float)? {
            VertexFormat::RG32Float => (Format::Float32, 2),
            VertexFormat::RGB32Float => (Format::Float32, 3),
            VertexFormat::RGBA32Float => (Format::Float32, 4),
            VertexFormat::RG16Float => (Format::Float16, 2),
            VertexFormat::RGBA16Float => (Format::Float16, 4),
        };
        let count = fields.bounded("VertexCount", 1..=u32::MAX, None)?;
        let indices = Indices::read(fields, buffers, count)?;
        let geometry = Self {
            position: fields.position,
            buffer: buffer::resolve(fields.required_node("VertexBuffer")?, buffers)?,
            stride: fields.bounded("VertexStride", 1..=u32::MAX, Some(12))?,
            count,
            is_opaque: fields.or("Opaque", true)?,
            triangles: Some(Triangles {
                format,
                channels,
                indices,
                transform: fields.or("Transform", IDENTITY)?,
            }),
        };
        geometry.check(buffers, format.size() as u32 * channels, format.size() as u32)
    }

    fn read_boxes(fields: &mut Fields, buffers: &[Buffer]) -> Result<Self> {
        let geometry = Self {
            position: fields.position,
            buffer: buffer::resolve(fields.required_node("AABBBuffer")?, buffers)?,
            stride: fields.bounded("AABBStride", 1..=u32::MAX, Some(BOX_SIZE))?,
            count: fields.bounded("AABBCount", 1..=u32::MAX, None)?,
            is_opaque: fields.or("Opaque", true)?,
            triangles: None,
        };
        geometry.check(buffers, BOX_SIZE, 8)
    }

    fn check(self, buffers: &[Buffer], item_size: u32, alignment: u32) -> Result<Self> {
        let message = format_args!("the stride must be a multiple of {alignment}");
        self.position.require(self.stride.is_multiple_of(alignment), message)?;
        let size = u64::from(self.count - 1) * u64::from(self.stride) + u64::from(item_size);
        require_size(self.position, &buffers[self.buffer], size)?;
        Ok(self)
    }
}

fn require_size(position: Position, buffer: &Buffer, size: u64) -> Result<()> {
    let held = buffer.element_size() as u64;
    position.require(
        size <= held,
        format_args!("this geometry reads {size} bytes, but '{}' has {held}", buffer.name),
    )
}

impl Indices {
    fn read(fields: &mut Fields, buffers: &[Buffer], vertex_count: u32) -> Result<Option<Self>> {
        let format = match fields.or("IndexFormat", IndexFormat::Uint32)? {
            IndexFormat::Uint16 => Format::UInt16,
            IndexFormat::Uint32 => Format::UInt32,
        };
        let count: u32 = fields.or("IndexCount", 0)?;
        let Some(name) = fields.node("IndexBuffer") else { return Ok(None) };
        let buffer = buffer::resolve(name, buffers)?;
        require_size(name.position, &buffers[buffer], u64::from(count) * format.size() as u64)?;
        let highest = format.values(&buffers[buffer].bytes).take(count as usize).max().unwrap_or(0);
        let message = format_args!("index {highest} is beyond the VertexCount of {vertex_count}");
        name.position.require(highest < vertex_count.into(), message)?;
        Ok(Some(Self { buffer, format, count }))
    }
}

impl Instance {
    fn read(fields: &mut Fields, bottom: &[BottomLevel]) -> Result<Self> {
        let flags: Vec<InstanceFlag> = fields.or("InstanceFlags", Vec::new())?;
        Ok(Self {
            bottom_level: fields
                .required_node("BLAS")?
                .resolve("BLAS", bottom.iter().map(|level| &level.name))?,
            transform: fields.or("Transform", IDENTITY)?,
            id: fields.bounded("InstanceID", 0..=MAXIMUM_24_BITS, Some(0))?,
            mask: fields.bounded("InstanceMask", 0..=0xFF, Some(0xFF))?,
            hit_group_offset: fields.bounded(
                "InstanceContributionToHitGroupIndex",
                0..=MAXIMUM_24_BITS,
                Some(0),
            )?,
            flags: flags.into_iter().fold(0, |bits, flag| bits | 1 << flag as u32),
        })
    }
}
