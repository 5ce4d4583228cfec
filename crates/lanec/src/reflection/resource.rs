//! Resources and their bindings.

use lanec_ir::{BufferKind, GlobalData, ImageType, ResourceCount, TypeData, Types};

use super::Type;
use super::types::Describer;

/// A buffer, an image, a sampler or the like, or an array of them.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Resource {
    /// Its name in the source.
    pub name: String,
    /// What is bound to it.
    pub kind: ResourceKind,
    /// What its type lets the program do.
    pub access: Access,
    /// The length of an array of resources, which is `None` if it has no bound. A single resource
    /// has 1.
    pub count: Option<u32>,
    /// Where it is bound, unless it is pushed or comes from a shader record.
    pub binding: Option<Binding>,
    /// Where its counter is bound, if that is a resource of its own.
    pub counter: Option<Binding>,
    /// Whether the optimised code refers to it.
    pub used: bool,
    /// What a buffer holds, or an image's texel.
    pub contents: Option<Type>,
    /// The shape of an image.
    pub image: Option<Image>,
}

/// Where a resource is bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Binding {
    /// Vulkan's descriptor set, or Direct3D's register space.
    pub set: u32,
    /// Vulkan's binding, or Direct3D's register.
    pub index: u32,
}

/// What is bound to a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum ResourceKind {
    /// `cbuffer`, `ConstantBuffer` and the loose globals: a uniform buffer.
    ConstantBuffer,
    /// `tbuffer` and `TextureBuffer`: a storage buffer.
    TextureBuffer,
    /// Structured, append and consume buffers: a storage buffer.
    StructuredBuffer,
    /// A storage buffer that has no type.
    ByteAddressBuffer,
    /// `Buffer` and `RWBuffer`.
    TexelBuffer,
    /// A sampled image if it is only read, and otherwise a storage image.
    Texture,
    /// An image that brings its own sampler.
    CombinedTextureSampler,
    /// A subpass input.
    InputAttachment,
    /// A sampler.
    Sampler,
    /// A scene to trace rays through.
    AccelerationStructure,
    /// A block that is declared with `vk::push_constant`.
    PushConstant,
    /// A block that is declared with `vk::shader_record_ext`.
    ShaderRecord,
    /// The array of descriptors behind `ResourceDescriptorHeap`.
    ResourceHeap,
    /// The array of descriptors behind `SamplerDescriptorHeap`.
    SamplerHeap,
}

/// What a program may do with a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "kebab-case"))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Access {
    Read,
    Write,
    ReadWrite,
}

/// The shape of an image.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Image {
    /// The image's dimensionality.
    pub dimension: Dimension,
    /// Whether it has layers.
    pub arrayed: bool,
    /// Whether each texel has several samples.
    pub multisampled: bool,
    /// Which attachment a subpass input reads.
    pub input_attachment: Option<u32>,
}

/// The axes of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "kebab-case"))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Dimension {
    One,
    Two,
    Three,
    Cube,
}

impl Resource {
    /// Makes a read-only resource, whose other fields the caller fills in.
    pub(crate) fn new(
        name: &str,
        kind: ResourceKind,
        count: Option<u32>,
        binding: Option<Binding>,
    ) -> Resource {
        let name = name.to_owned();
        let access = Access::Read;
        Resource {
            name,
            kind,
            access,
            count,
            binding,
            counter: None,
            used: true,
            contents: None,
            image: None,
        }
    }

    /// Describes a resource as far as its declaration alone tells.
    pub(super) fn declared(
        global: &GlobalData,
        declared: &lanec_ir::Resource,
        types: &Types,
        describer: &mut Describer,
    ) -> Resource {
        let count = match declared.count {
            ResourceCount::One => Some(1),
            ResourceCount::Array(length) => Some(length),
            ResourceCount::Unbounded => None,
        };
        let handle = &types[global.ty];
        let mut resource = Resource::new(&global.name, ResourceKind::of(handle), count, None);
        let (access, contents, kind) = match handle {
            TypeData::Buffer(buffer) => (buffer.access, buffer.contents, buffer.element_kind),
            TypeData::Image(image) | TypeData::SampledImage(image) => {
                resource.image = Image::of(image, declared.input_attachment);
                (image.access, image.texel, Some(image.texel_kind))
            }
            _ => return resource,
        };
        resource.contents =
            (contents != lanec_ir::Type::VOID).then(|| describer.describe(contents, kind));
        resource.access = match access {
            lanec_ir::Access::Read => Access::Read,
            lanec_ir::Access::Write => Access::Write,
            lanec_ir::Access::ReadWrite | lanec_ir::Access::RasterizerOrdered => Access::ReadWrite,
        };
        resource
    }
}

impl ResourceKind {
    fn of(handle: &TypeData) -> ResourceKind {
        match handle {
            TypeData::Buffer(buffer) => match buffer.kind {
                BufferKind::Constant => Self::ConstantBuffer,
                BufferKind::Texture => Self::TextureBuffer,
                BufferKind::PushConstant => Self::PushConstant,
                BufferKind::ShaderRecord => Self::ShaderRecord,
                BufferKind::Structured | BufferKind::Append | BufferKind::Consume => {
                    Self::StructuredBuffer
                }
                BufferKind::Bytes => Self::ByteAddressBuffer,
            },
            TypeData::Image(image) => match image.dimension {
                lanec_ir::Dimension::Buffer => Self::TexelBuffer,
                lanec_ir::Dimension::Subpass => Self::InputAttachment,
                _ => Self::Texture,
            },
            TypeData::SampledImage(_) => Self::CombinedTextureSampler,
            TypeData::AccelerationStructure => Self::AccelerationStructure,
            _ => Self::Sampler,
        }
    }
}

impl Image {
    fn of(image: &ImageType, input_attachment: Option<u32>) -> Option<Image> {
        let dimension = match image.dimension {
            lanec_ir::Dimension::D1 => Dimension::One,
            lanec_ir::Dimension::D2 | lanec_ir::Dimension::Subpass => Dimension::Two,
            lanec_ir::Dimension::D3 => Dimension::Three,
            lanec_ir::Dimension::Cube => Dimension::Cube,
            lanec_ir::Dimension::Buffer => return None,
        };
        Some(Image {
            dimension,
            arrayed: image.arrayed,
            multisampled: image.multisampled,
            input_attachment,
        })
    }
}
