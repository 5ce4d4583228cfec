//! Resources: which data a shader sees at which binding, and as what.

use super::acceleration::AccelerationStructures;
use super::buffer::{self, Buffer, MAXIMUM_ARRAY_SIZE};
use super::sampler::Sampler;
use crate::error::{Position, Result};
use crate::yaml::{Fields, Node};

#[derive(Clone, Debug)]
pub(crate) struct Resource {
    pub name: String,
    pub position: Position,
    pub contents: Contents,
    pub is_writable: bool,
    pub has_counter: bool,
    pub set: u32,
    pub place: DescriptorLocation,
}

/// What a resource is, with indices into the pipeline's lists.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Contents {
    ConstantBuffer(usize),
    RawBuffer(usize),
    TypedBuffer(usize),
    Texture { buffer: usize, dimension: Dimension, sampler: Option<usize> },
    Sampler(usize),
    AccelerationStructure(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dimension {
    Line,
    LineArray,
    Plane,
    PlaneArray,
    Volume,
    Cube,
    CubeArray,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum DescriptorLocation {
    Binding { binding: u32, counter_binding: Option<u32> },
    Heap { index: u32 },
}

const KINDS: &str = "a kind of resource: [RW]Buffer, [RW]StructuredBuffer, [RW]ByteAddressBuffer, ConstantBuffer, \
    [RW|Sampled]Texture{1D,2D,Cube}[Array], [RW|Sampled]Texture3D, Sampler or AccelerationStructure";

pub(super) fn read_sets(
    fields: &mut Fields,
    buffers: &[Buffer],
    samplers: &[Sampler],
    acceleration: &AccelerationStructures,
) -> Result<Vec<Resource>> {
    let mut resources = Vec::new();
    let mut set = 0;
    fields.list("DescriptorSets", |fields| {
        resources.extend(fields.list("Resources", |fields| {
            let (name, kind) = (fields.required_node("Name")?, fields.required_node("Kind")?);
            let contents = read_contents(name, kind, buffers, samplers, acceleration)?;
            let has_counter = fields.or("HasCounter", false)?;
            let is_raw = matches!(contents, Contents::RawBuffer(_));
            fields
                .position
                .require(is_raw || !has_counter, "only a structured buffer can have a counter")?;
            let is_sparse = fields.optional::<u32>("TilesMapped")?.is_some()
                | fields.or("IsReserved", false)?;
            fields.position.require(!is_sparse, "partly mapped resources are not supported")?;
            Ok(Resource {
                name: name.text()?.into(),
                position: fields.position,
                contents,
                is_writable: kind.text()?.starts_with("RW"),
                has_counter,
                set,
                place: read_place(fields, has_counter)?,
            })
        })?);
        set += 1;
        Ok(())
    })?;
    Ok(resources)
}

fn read_place(fields: &mut Fields, has_counter: bool) -> Result<DescriptorLocation> {
    fields.section("DirectXBinding", |fields| {
        Ok([fields.required::<u32>("Register")?, fields.required("Space")?])
    })?;
    let binding = fields.section("VulkanBinding", |fields| {
        let binding = fields.bounded("Binding", 0..=MAXIMUM_ARRAY_SIZE, None)?;
        let counter_binding = if has_counter {
            Some(fields.bounded("CounterBinding", 0..=MAXIMUM_ARRAY_SIZE, None)?)
        } else {
            fields.node("CounterBinding");
            None
        };
        Ok(DescriptorLocation::Binding { binding, counter_binding })
    })?;
    match (binding, fields.optional("HeapIndex")?) {
        (Some(binding), None) => Ok(binding),
        (None, Some(index @ ..MAXIMUM_ARRAY_SIZE)) => Ok(DescriptorLocation::Heap { index }),
        (None, Some(_)) => {
            Err(fields.position.error(format!("HeapIndex must be below {MAXIMUM_ARRAY_SIZE}")))
        }
        _ => Err(fields.position.error("a resource needs either a VulkanBinding or a HeapIndex")),
    }
}

fn read_contents(
    name: &Node,
    kind: &Node,
    buffers: &[Buffer],
    samplers: &[Sampler],
    acceleration: &AccelerationStructures,
) -> Result<Contents> {
    let buffer = || buffer::resolve(name, buffers);
    let sampler = || name.resolve("sampler", samplers.iter().map(|sampler| &sampler.name));
    Ok(match kind.text()? {
        "ConstantBuffer" => Contents::ConstantBuffer(buffer()?),
        "StructuredBuffer" | "RWStructuredBuffer" | "ByteAddressBuffer" | "RWByteAddressBuffer" => {
            Contents::RawBuffer(buffer()?)
        }
        "Buffer" | "RWBuffer" => Contents::TypedBuffer(buffer()?),
        "Sampler" | "SamplerComparison" => Contents::Sampler(sampler()?),
        "AccelerationStructure" => Contents::AccelerationStructure(
            name.resolve("TLAS", acceleration.top.iter().map(|top| &top.name))?,
        ),
        text => {
            let dimension = kind.convert(KINDS, Dimension::of_kind)?;
            let buffer = buffer()?;
            dimension.check(&buffers[buffer], text)?;
            Contents::Texture {
                buffer,
                dimension,
                sampler: text.starts_with("Sampled").then(sampler).transpose()?,
            }
        }
    })
}

impl Dimension {
    fn of_kind(kind: &str) -> Option<Self> {
        let ("" | "RW" | "Sampled", suffix) = kind.split_once("Texture")? else { return None };
        Some(match suffix {
            "1D" => Self::Line,
            "1DArray" => Self::LineArray,
            "2D" => Self::Plane,
            "2DArray" => Self::PlaneArray,
            "3D" => Self::Volume,
            "Cube" => Self::Cube,
            "CubeArray" => Self::CubeArray,
            _ => return None,
        })
    }

    pub(super) fn check(self, buffer: &Buffer, kind: &str) -> Result<()> {
        let shape = buffer.texture_layout()?;
        let ([width, height, depth], slices) = (shape.extent, shape.slices);
        let is_square = width == height && depth == 1;
        let (fits, need) = match self {
            Self::Line => {
                ([height, depth, slices] == [1; 3], "a Height, Depth and ArraySlices of 1")
            }
            Self::LineArray => ([height, depth] == [1; 2], "a Height and Depth of 1"),
            Self::Plane => ([depth, slices] == [1; 2], "a Depth and ArraySlices of 1"),
            Self::PlaneArray => (depth == 1, "a Depth of 1"),
            Self::Volume => (slices == 1, "an ArraySlices of 1"),
            Self::Cube => (is_square && slices == 6, "6 square ArraySlices"),
            Self::CubeArray => (is_square && slices % 6 == 0, "a multiple of 6 square ArraySlices"),
        };
        buffer.position.require(fits, format_args!("as a {kind}, '{}' needs {need}", buffer.name))
    }
}
