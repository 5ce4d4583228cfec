//! What the types of resource handles say about their resources.

use crate::{AddressSpace, NumberKind, Type};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct BufferType {
    pub kind: BufferKind,
    /// A struct with a layout; for a structured buffer an array of unknown length; `VOID` for
    /// bytes.
    pub contents: Type,
    /// What the source calls the scalars of a structured buffer whose elements are not structs.
    pub element_kind: Option<NumberKind>,
    pub access: Access,
}

named_enum! {
    BufferKind { Constant, Texture, PushConstant, ShaderRecord, Structured, Append, Consume, Bytes }
}

impl BufferKind {
    /// Whether its members are laid out and read as a constant buffer's are.
    pub fn has_registers(self) -> bool {
        use BufferKind::*;
        matches!(self, Constant | Texture | PushConstant | ShaderRecord)
    }

    /// The space of pointers into such a buffer.
    pub fn space(self) -> AddressSpace {
        match self {
            BufferKind::Constant => AddressSpace::Uniform,
            BufferKind::PushConstant => AddressSpace::PushConstant,
            BufferKind::ShaderRecord => AddressSpace::ShaderRecord,
            _ => AddressSpace::Storage,
        }
    }
}

named_enum! {
    Access {
        /// Nothing writes the resource while the program runs.
        Read,
        Write,
        ReadWrite,
        /// Read and written, with the pixels that overlap taking turns in the order of their
        /// primitives.
        RasterizerOrdered,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ImageType {
    pub dimension: Dimension,
    pub arrayed: bool,
    pub multisampled: bool,
    /// Set only where the language has a type for depth images.
    pub depth: bool,
    pub access: Access,
    /// The scalar or vector that the source declares as a texel, or `VOID` where each access
    /// chooses.
    pub texel: Type,
    pub texel_kind: NumberKind,
    /// Set for a map in which sampling leaves its feedback.
    pub feedback: Option<Feedback>,
}

named_enum! {
    /// What a feedback map records of each region of its texture.
    Feedback { LowestLevel, LevelsUsed }
}

named_enum! {
    Dimension { D1, D2, D3, Cube, Buffer, Subpass }
}

named_enum! {
    Normalization { Unsigned, Signed }
}

impl ImageType {
    /// The components of a coordinate, without the array layer.
    pub fn axes(&self) -> u32 {
        match self.dimension {
            Dimension::D1 | Dimension::Buffer => 1,
            Dimension::D2 | Dimension::Subpass => 2,
            Dimension::D3 | Dimension::Cube => 3,
        }
    }

    /// The components of `Op::ImageSize`, with the number of layers last.
    pub fn size_components(&self) -> u32 {
        self.axes() - u32::from(self.dimension == Dimension::Cube) + u32::from(self.arrayed)
    }
}

named_enum! {
    /// Objects of kernel languages that only library functions look into.
    OpaqueType {
        Event, DeviceEvent, Queue, ReserveId, ReadPipe, WritePipe, PipeStorage,
        AvcMcePayload, AvcImePayload, AvcRefPayload, AvcSicPayload,
        AvcMceResult, AvcImeResult, AvcRefResult, AvcSicResult,
        AvcSingleStreamOut, AvcDualStreamOut, AvcSingleStreamIn, AvcDualStreamIn,
    }
}
