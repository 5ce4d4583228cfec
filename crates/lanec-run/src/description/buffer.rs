//! Named data: the contents of buffers and textures, and the values expected of them.

use super::format::Format;
use crate::error::{Position, Result};
use crate::yaml::{Fields, Node};

/// This limits the size of all of a description's buffers together.
const MAXIMUM_BYTES: u64 = 1 << 31;
pub(crate) const MAXIMUM_ARRAY_SIZE: u32 = 1 << 16;
const MAXIMUM_EXTENT: u32 = 1 << 16;

#[derive(Clone, Debug)]
pub(crate) struct Buffer {
    pub name: String,
    pub position: Position,
    pub format: Format,
    pub channels: u32,
    stride: u32,
    pub array_size: u32,
    /// The elements of the array, one after another.
    pub bytes: Vec<u8>,
    /// The value of each array element's counter, after a run that bound the buffer with counters.
    pub counters: Vec<u32>,
    shape: Option<TextureLayout>,
}

/// How a buffer is laid out as a texture: for each slice, all of its mip levels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TextureLayout {
    pub extent: [u32; 3],
    pub mip_levels: u32,
    pub slices: u32,
}

impl TextureLayout {
    fn read(fields: &mut Fields) -> Result<Self> {
        let mut side = |key, default| fields.bounded(key, 1..=MAXIMUM_EXTENT, default);
        let width = side("Width", None)?;
        let height = side("Height", None)?;
        let depth = side("Depth", Some(1))?;
        let slices = side("ArraySlices", Some(1))?;
        let mip_levels =
            fields.bounded("MipLevels", 1..=width.max(height).max(depth).ilog2() + 1, Some(1))?;
        Ok(Self { extent: [width, height, depth], mip_levels, slices })
    }

    pub(crate) fn mip_extent(&self, level: u32) -> [u32; 3] {
        self.extent.map(|side| (side >> level).max(1))
    }

    pub(crate) fn mip_texels(&self, level: u32) -> u64 {
        self.mip_extent(level).into_iter().map(u64::from).product()
    }

    fn texels(&self) -> u64 {
        (0..self.mip_levels)
            .map(|level| self.mip_texels(level))
            .sum::<u64>()
            .saturating_mul(self.slices.into())
    }

    fn to_node(self) -> Node {
        let [width, height, depth] = self.extent;
        let counts = [("MipLevels", self.mip_levels), ("ArraySlices", self.slices)];
        let entries = [("Height", height), ("Width", width), ("Depth", depth)]
            .into_iter()
            .chain(counts.into_iter().filter(|&(_, count)| count != 1));
        Node::mapping(entries.map(|(key, value)| (key, Node::scalar(value))))
    }
}

pub(super) fn read_all(fields: &mut Fields) -> Result<Vec<Buffer>> {
    let mut room = MAXIMUM_BYTES;
    fields.list("Buffers", |fields| {
        let buffer = Buffer::read(fields, room)?;
        room = room.saturating_sub(buffer.bytes.len() as u64);
        Ok(buffer)
    })
}

/// The index of the buffer that `name` refers to.
pub(super) fn resolve(name: &Node, buffers: &[Buffer]) -> Result<usize> {
    name.resolve("buffer", buffers.iter().map(|buffer| &buffer.name))
}

impl Buffer {
    fn read(fields: &mut Fields, room: u64) -> Result<Self> {
        let position = fields.position;
        let name = fields.required("Name")?;
        let format = fields.required("Format")?;
        let channels = fields.bounded("Channels", 1..=u16::MAX.into(), Some(1))?;
        let stride = fields.or("Stride", 0)?;
        position.require(
            stride == 0 || channels == 1,
            "a buffer cannot have both a Stride and several Channels",
        )?;
        let array_size = fields.bounded("ArraySize", 1..=MAXIMUM_ARRAY_SIZE, Some(1))?;
        let bytes = read_contents(fields, format, array_size, room)?;
        let shape = fields.section("OutputProps", TextureLayout::read)?;
        let buffer = Self {
            name,
            position,
            format,
            channels,
            stride,
            array_size,
            bytes,
            counters: Vec::new(),
            shape,
        };
        if let Some(shape) = shape {
            let texel_size = if stride == 0 { buffer.texel_size() } else { stride.into() };
            let size = buffer.element_size() as u64;
            let wanted = shape.texels().saturating_mul(texel_size);
            let message = format_args!(
                "'{}' has {size} bytes, but its OutputProps need {wanted}",
                buffer.name
            );
            position.require(size == wanted, message)?;
        }
        Ok(buffer)
    }

    pub(crate) fn texel_size(&self) -> u64 {
        self.format.size() as u64 * u64::from(self.channels)
    }

    /// The size of one element of the array.
    pub(crate) fn element_size(&self) -> usize {
        self.bytes.len() / self.array_size as usize
    }

    pub(crate) fn element_range(&self, index: u32) -> std::ops::Range<usize> {
        let start = index as usize * self.element_size();
        start..start + self.element_size()
    }

    pub(crate) fn element(&self, index: u32) -> &[u8] {
        &self.bytes[self.element_range(index)]
    }

    /// The layout of a buffer that is used as an image.
    pub(crate) fn texture_layout(&self) -> Result<TextureLayout> {
        let name = &self.name;
        let shape = self.shape.ok_or_else(|| {
            self.position.error(format!("'{name}' needs OutputProps to be an image"))
        })?;
        let is_packed = self.stride == 0 || u64::from(self.stride) == self.texel_size();
        self.position.require(
            is_packed,
            format_args!("'{name}' is an image, so it needs Channels in place of Stride"),
        )?;
        Ok(shape)
    }

    pub(super) fn to_node(&self) -> Node {
        let per_element = |mut nodes: Vec<Node>| {
            if nodes.len() == 1 { nodes.remove(0) } else { Node::sequence(nodes) }
        };
        let mut entries = vec![
            ("Name", Node::scalar(&self.name)),
            ("Format", Node::scalar(format!("{:?}", self.format))),
        ];
        for (key, value, default) in [
            ("Channels", self.channels, 1),
            ("Stride", self.stride, 0),
            ("ArraySize", self.array_size, 1),
        ] {
            if value != default {
                entries.push((key, Node::scalar(value)));
            }
        }
        if !self.counters.is_empty() {
            let key = if self.array_size == 1 { "Counter" } else { "Counters" };
            entries.push((key, per_element(self.counters.iter().map(Node::scalar).collect())));
        }
        let values = |index| {
            self.format
                .values(self.element(index))
                .map(|bits| Node::scalar(self.format.print(bits)))
        };
        entries.push((
            "Data",
            per_element((0..self.array_size).map(|index| Node::sequence(values(index))).collect()),
        ));
        entries.extend(self.shape.map(|shape| ("OutputProps", shape.to_node())));
        Node::mapping(entries)
    }
}

fn read_contents(
    fields: &mut Fields,
    format: Format,
    array_size: u32,
    room: u64,
) -> Result<Vec<u8>> {
    let fill_size: u32 = fields.or("FillSize", 0)?;
    let fill_value = match fields.node("FillValue") {
        Some(node) => format.read_value(node)?.collect(),
        None => vec![0],
    };
    if fill_size > 0 {
        let fits = u64::from(fill_size) * u64::from(array_size) <= room;
        fields.position.require(
            fits,
            format_args!("the buffers hold more than {} GiB", MAXIMUM_BYTES >> 30),
        )?;
        let mut element = fill_value.repeat((fill_size as usize).div_ceil(fill_value.len()));
        element.truncate(fill_size as usize);
        return Ok(element.repeat(array_size as usize));
    }
    fields
        .position
        .require(fill_value.iter().all(|&byte| byte == 0), "FillValue needs a FillSize")?;
    let data = fields
        .node("Data")
        .ok_or_else(|| fields.position.error("a buffer needs Data or a FillSize"))?;
    let lists = data.array_elements(array_size)?;
    let mut bytes = Vec::new();
    for list in lists {
        list.position.require(
            list.items()?.len() == lists[0].items()?.len(),
            "the lists must be equally long",
        )?;
        bytes.extend(format.read_list(list)?);
    }
    Ok(bytes)
}
