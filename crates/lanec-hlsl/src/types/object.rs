//! The built-in object types: resources, patches, streams and ray queries.

use lanec_ir::{Access, BufferKind, Dimension, Major, NodeKind, Primitive};

use super::Ty;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Object {
    pub(crate) kind: ObjectKind,
    /// The first template argument, or `Void`.
    pub(crate) element: Ty,
    /// The number among the template arguments: control points, samples or an alignment. A query
    /// has its ray flags in the low half, and its own flags in the high half.
    pub(crate) number: u32,
    /// The order in which the elements are stored, if they are matrices.
    pub(crate) order: Major,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ObjectKind {
    Buffer(BufferKind, Access),
    Texture(TextureKind),
    Sampler {
        comparison: bool,
    },
    AccelerationStructure,
    RayQuery,
    /// `dx::HitObject`
    Hit,
    /// A map of sampler feedback. Its number says what it records.
    Feedback {
        arrayed: bool,
    },
    /// The records or an output of a work graph's node. They are empty if the element is `Void`.
    Node {
        kind: NodeKind,
        is_writable: bool,
    },
    InputPatch,
    OutputPatch,
    Stream(Primitive),
    /// A type of inline SPIR-V. Its number is its position in [`super::Types::inline_types`].
    Spirv {
        is_opaque: bool,
    },
    /// An operand of such a type: `vk::integral_constant`, or a `vk::Literal` of one.
    SpirvConstant {
        is_literal: bool,
    },
    /// `vk::BufferPointer`
    Pointer,
    /// `ResourceDescriptorHeap` and `SamplerDescriptorHeap`.
    Heap {
        of_samplers: bool,
    },
    /// An element of a heap, which becomes whichever resource it is assigned to.
    Descriptor {
        of_sampler: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TextureKind {
    pub(crate) dimension: Dimension,
    pub(crate) access: Access,
    pub(crate) arrayed: bool,
    pub(crate) multisampled: bool,
    /// `vk::SampledTexture2D` and its kin.
    pub(crate) has_sampler: bool,
}

impl TextureKind {
    /// The components of a coordinate, without the layer.
    pub(crate) fn axes(self) -> u32 {
        lanec_ir::ImageType { dimension: self.dimension, ..Default::default() }.axes()
    }

    pub(crate) fn coordinate_components(self) -> u32 {
        self.axes() + u32::from(self.arrayed)
    }

    pub(crate) fn has_levels(self) -> bool {
        self.access == Access::Read
            && !self.multisampled
            && !matches!(self.dimension, Dimension::Buffer | Dimension::Subpass)
    }

    fn from_name(access: Access, name: &str) -> Option<TextureKind> {
        let (has_sampler, name) =
            name.strip_prefix("vk::Sampled").map_or((false, name), |rest| (true, rest));
        let (arrayed, name) = name.strip_suffix("Array").map_or((false, name), |rest| (true, rest));
        let (multisampled, name) =
            name.strip_suffix("MS").map_or((false, name), |rest| (true, rest));
        let dimension = match (name, arrayed, multisampled) {
            ("Buffer", false, false) => Dimension::Buffer,
            ("Texture1D", _, false) => Dimension::D1,
            ("Texture2D", _, _) => Dimension::D2,
            ("Texture3D", false, false) => Dimension::D3,
            ("TextureCube" | "TextureCUBE", _, false) if access == Access::Read => Dimension::Cube,
            ("SubpassInput", false, _) if access == Access::Read => Dimension::Subpass,
            _ => return None,
        };
        Some(TextureKind { dimension, access, arrayed, multisampled, has_sampler })
    }
}

const PLAIN_NAMES: &[(&str, ObjectKind)] = &[
    ("ConstantBuffer", ObjectKind::Buffer(BufferKind::Constant, Access::Read)),
    ("TextureBuffer", ObjectKind::Buffer(BufferKind::Texture, Access::Read)),
    ("AppendStructuredBuffer", ObjectKind::Buffer(BufferKind::Append, Access::ReadWrite)),
    ("ConsumeStructuredBuffer", ObjectKind::Buffer(BufferKind::Consume, Access::ReadWrite)),
    ("SamplerState", ObjectKind::Sampler { comparison: false }),
    ("sampler", ObjectKind::Sampler { comparison: false }),
    ("SamplerComparisonState", ObjectKind::Sampler { comparison: true }),
    ("RaytracingAccelerationStructure", ObjectKind::AccelerationStructure),
    ("RayQuery", ObjectKind::RayQuery),
    ("InputPatch", ObjectKind::InputPatch),
    ("OutputPatch", ObjectKind::OutputPatch),
    ("PointStream", ObjectKind::Stream(Primitive::Point)),
    ("LineStream", ObjectKind::Stream(Primitive::Line)),
    ("TriangleStream", ObjectKind::Stream(Primitive::Triangle)),
    ("vk::BufferPointer", ObjectKind::Pointer),
    ("dx::HitObject", ObjectKind::Hit),
    ("FeedbackTexture2D", ObjectKind::Feedback { arrayed: false }),
    ("FeedbackTexture2DArray", ObjectKind::Feedback { arrayed: true }),
    ("DispatchNodeInputRecord", node(NodeKind::DispatchInput, false)),
    ("RWDispatchNodeInputRecord", node(NodeKind::DispatchInput, true)),
    ("GroupNodeInputRecords", node(NodeKind::GroupInput, false)),
    ("RWGroupNodeInputRecords", node(NodeKind::GroupInput, true)),
    ("ThreadNodeInputRecord", node(NodeKind::ThreadInput, false)),
    ("RWThreadNodeInputRecord", node(NodeKind::ThreadInput, true)),
    ("NodeOutput", node(NodeKind::Output, true)),
    ("NodeOutputArray", node(NodeKind::OutputArray, true)),
    ("GroupNodeOutputRecords", node(NodeKind::GroupRecords, true)),
    ("ThreadNodeOutputRecords", node(NodeKind::ThreadRecords, true)),
];

/// The inputs and outputs of nodes whose records are empty.
pub(crate) const EMPTY_NODES: [(&str, ObjectKind); 3] = [
    ("EmptyNodeInput", node(NodeKind::GroupInput, false)),
    ("EmptyNodeOutput", node(NodeKind::Output, false)),
    ("EmptyNodeOutputArray", node(NodeKind::OutputArray, false)),
];

const fn node(kind: NodeKind, is_writable: bool) -> ObjectKind {
    ObjectKind::Node { kind, is_writable }
}

const ACCESS_PREFIXES: [(&str, Access); 3] = [
    ("RW", Access::ReadWrite),
    ("RasterizerOrdered", Access::RasterizerOrdered),
    ("", Access::Read),
];

impl ObjectKind {
    pub(crate) fn from_name(name: &str) -> Option<ObjectKind> {
        if let Some(&(_, kind)) = PLAIN_NAMES.iter().find(|plain| plain.0 == name) {
            return Some(kind);
        }
        let (access, rest) = ACCESS_PREFIXES
            .iter()
            .find_map(|&(prefix, access)| Some((access, name.strip_prefix(prefix)?)))?;
        match rest {
            "StructuredBuffer" => Some(ObjectKind::Buffer(BufferKind::Structured, access)),
            "ByteAddressBuffer" => Some(ObjectKind::Buffer(BufferKind::Bytes, access)),
            _ => TextureKind::from_name(access, rest).map(ObjectKind::Texture),
        }
    }

    pub(crate) fn name(self) -> String {
        let prefix =
            |access| ACCESS_PREFIXES.iter().find(|each| each.1 == access).map_or("", |each| each.0);
        match self {
            ObjectKind::Buffer(BufferKind::Structured, access) => {
                format!("{}StructuredBuffer", prefix(access))
            }
            ObjectKind::Buffer(BufferKind::Bytes, access) => {
                format!("{}ByteAddressBuffer", prefix(access))
            }
            ObjectKind::Texture(texture) => {
                let stems = [
                    "Texture1D",
                    "Texture2D",
                    "Texture3D",
                    "TextureCube",
                    "Buffer",
                    "SubpassInput",
                ];
                let when = |holds, text| if holds { text } else { "" };
                let start =
                    if texture.has_sampler { "vk::Sampled" } else { prefix(texture.access) };
                let stem = stems[texture.dimension as usize];
                [start, stem, when(texture.multisampled, "MS"), when(texture.arrayed, "Array")]
                    .concat()
            }
            ObjectKind::Spirv { is_opaque } => {
                format!("vk::Spirv{}Type", if is_opaque { "Opaque" } else { "" })
            }
            ObjectKind::SpirvConstant { is_literal: true } => "vk::Literal".into(),
            ObjectKind::SpirvConstant { .. } => "vk::integral_constant".into(),
            ObjectKind::Heap { .. } => "descriptor heap".into(),
            ObjectKind::Descriptor { .. } => "descriptor".into(),
            _ => PLAIN_NAMES
                .iter()
                .find(|plain| plain.1 == self)
                .map_or("buffer", |plain| plain.0)
                .into(),
        }
    }

    /// Whether a global of this kind is bound by the application.
    pub(crate) fn is_resource(self) -> bool {
        use ObjectKind::{AccelerationStructure, Buffer, Sampler, Texture};
        matches!(
            self,
            Buffer(..)
                | Texture(_)
                | ObjectKind::Feedback { .. }
                | ObjectKind::Spirv { is_opaque: true }
                | Sampler { .. }
                | AccelerationStructure
        )
    }

    /// Whether a buffer holds one as it does a number.
    pub(crate) fn is_data(self) -> bool {
        matches!(self, ObjectKind::Pointer | ObjectKind::Spirv { is_opaque: false })
    }

    /// Whether this stands for a stage's inputs or outputs, and so has no value that could be
    /// copied.
    pub(crate) fn is_interface(self) -> bool {
        matches!(self, ObjectKind::InputPatch | ObjectKind::OutputPatch | ObjectKind::Stream(_))
    }

    pub(crate) fn is_writable(self) -> bool {
        match self {
            ObjectKind::Buffer(_, access) | ObjectKind::Texture(TextureKind { access, .. }) => {
                access != Access::Read
            }
            ObjectKind::Node { is_writable, .. } => is_writable,
            _ => matches!(self, ObjectKind::Pointer | ObjectKind::Feedback { .. }),
        }
    }
}

impl Object {
    pub(crate) fn new(kind: ObjectKind, element: Ty) -> Object {
        Object { kind, element, number: 0, order: Major::Column }
    }

    /// The name of the type, without its template arguments.
    pub(crate) fn name(self) -> String {
        let empty = EMPTY_NODES.iter().find(|it| it.1 == self.kind && self.element == Ty::Void);
        empty.map_or_else(|| self.kind.name(), |it| it.0.into())
    }

    pub(crate) fn node_kind(self) -> Option<NodeKind> {
        if let ObjectKind::Node { kind, .. } = self.kind { Some(kind) } else { None }
    }

    /// The texture whose coordinates its methods take. A feedback map takes those of its pair.
    pub(crate) fn addressed_texture(self) -> Option<TextureKind> {
        let ObjectKind::Feedback { arrayed } = self.kind else { return self.texture() };
        TextureKind::from_name(Access::Read, if arrayed { "Texture2DArray" } else { "Texture2D" })
    }

    pub(crate) fn texture(self) -> Option<TextureKind> {
        if let ObjectKind::Texture(texture) = self.kind { Some(texture) } else { None }
    }
}
