//! Image types, their formats, and how texels differ between the IR and Vulkan.

use lanec_ir::{Access, Dimension, ImageType, NumberKind, Type, TypeData};
use spirv::{Capability, Dim, ImageFormat, Op};

use super::Shader;
use super::descriptors::Descriptor;
use crate::writer::{Id, Numbers};

pub(super) struct Image<'m> {
    pub(super) descriptor: Descriptor<'m>,
    pub(super) shape: ImageType,
    /// The `OpTypeImage`.
    pub(super) ty: Id,
    /// Its variable holds a sampled image.
    pub(super) has_sampler: bool,
    pub(super) format: ImageFormat,
    /// One component of what the image gives and takes. Texels of 16 bits are widened to it, and
    /// doubles and vectors of 64-bit integers are split into words.
    pub(super) component: Numbers,
}

impl Image<'_> {
    pub(super) fn is_storage(&self) -> bool {
        self.shape.access != Access::Read
    }

    pub(super) fn has_levels(&self) -> bool {
        !self.is_storage()
            && !self.shape.multisampled
            && !matches!(self.shape.dimension, Dimension::Buffer | Dimension::Subpass)
    }
}

/// The formats as `vk::image_format` spells them, in the order of SPIR-V's numbers.
const FORMAT_NAMES: &str = "unknown rgba32f rgba16f r32f rgba8 rgba8snorm rg32f rg16f r11g11b10f r16f rgba16 rgb10a2 \
    rg16 rg8 r16 r8 rgba16snorm rg16snorm rg8snorm r16snorm r8snorm rgba32i rgba16i rgba8i r32i rg32i rg16i rg8i r16i \
    r8i rgba32ui rgba16ui rgba8ui r32ui rgb10a2ui rg32ui rg16ui rg8ui r16ui r8ui r64ui r64i";

/// The format whose texels are exactly `components` components.
fn implied_format(component: Numbers, is_signed: bool, components: u32) -> ImageFormat {
    use ImageFormat::*;
    let by_components = match (component.scalar, is_signed) {
        (Type::F32, _) => [R32f, Rg32f, Unknown, Rgba32f],
        (Type::I32, true) => [R32i, Rg32i, Unknown, Rgba32i],
        (Type::I32, false) => [R32ui, Rg32ui, Unknown, Rgba32ui],
        (_, true) => [R64i; 4],
        (_, false) => [R64ui; 4],
    };
    by_components.get(components as usize - 1).copied().unwrap_or(Unknown)
}

/// What DXC takes texels of minimum precision to be.
fn halved_format(format: ImageFormat) -> ImageFormat {
    use ImageFormat::*;
    let full = [R32f, Rg32f, Rgba32f, R32i, Rg32i, Rgba32i, R32ui, Rg32ui, Rgba32ui];
    let halved = [R16f, Rg16f, Rgba16f, R16i, Rg16i, Rgba16i, R16ui, Rg16ui, Rgba16ui];
    full.iter().position(|&each| each == format).map_or(format, |position| halved[position])
}

fn is_extended(format: ImageFormat) -> bool {
    use ImageFormat::*;
    let is_in = |first: ImageFormat, last: ImageFormat| {
        (first as u32..=last as u32).contains(&(format as u32))
    };
    is_in(Rg32f, R8Snorm) || is_in(Rg32i, R8i) || is_in(Rgb10a2ui, R8ui)
}

/// What HLSL calls the kind of image.
pub(super) fn image_type_name(image: &ImageType) -> String {
    let access = ["", "RW", "RW", "RasterizerOrdered"][image.access as usize];
    let kind = ["Texture1D", "Texture2D", "Texture3D", "TextureCube", "Buffer", "SubpassInput"]
        [image.dimension as usize];
    [
        access,
        kind,
        if image.multisampled { "MS" } else { "" },
        if image.arrayed { "Array" } else { "" },
    ]
    .concat()
}

impl<'m> Shader<'m> {
    pub(super) fn image(&mut self, descriptor: Descriptor<'m>) -> Image<'m> {
        let (shape, has_sampler) = match self.module.types[descriptor.ty] {
            TypeData::Image(shape) => {
                // Nothing samples a typed buffer, and SPIR-V 1.6 forbids giving it a sampler.
                let is_combined = descriptor.resource.is_some_and(|resource| resource.is_combined);
                (shape, is_combined && shape.dimension != Dimension::Buffer)
            }
            TypeData::SampledImage(shape) => (shape, true),
            _ => (ImageType::default(), false),
        };
        let texel = self.numbers(shape.texel);
        let (component, is_split) = self.texel_component(&shape);
        let (scalar, is_signed) = (component.scalar, component.is_signed);
        let is_storage = shape.access != Access::Read;
        let dimension = shape.dimension;
        let is_implied = (is_storage || dimension == Dimension::Buffer)
            && texel.scalar.bits() >= 32
            && descriptor.resource.is_none_or(|resource| resource.normalization.is_none())
            && !self.flavour.options.unknown_image_format;
        let format = match descriptor.resource.and_then(|resource| resource.format.as_deref()) {
            Some(name) => self.named_format(name, component),
            None if is_implied
                && descriptor.resource.is_some_and(|resource| resource.is_relaxed_precision) =>
            {
                halved_format(implied_format(component, is_signed, texel.components))
            }
            None if is_implied => {
                implied_format(component, is_signed, texel.components << u32::from(is_split))
            }
            None => ImageFormat::Unknown,
        };

        let by_access = |storage, sampled| if is_storage { storage } else { sampled };
        let (dim, capability) = match dimension {
            Dimension::D1 => (Dim::Dim1D, by_access(Capability::Image1D, Capability::Sampled1D)),
            Dimension::D2 => (Dim::Dim2D, Capability::Shader),
            Dimension::D3 => (Dim::Dim3D, Capability::Shader),
            Dimension::Cube if shape.arrayed => {
                (Dim::DimCube, by_access(Capability::ImageCubeArray, Capability::SampledCubeArray))
            }
            Dimension::Cube => (Dim::DimCube, Capability::Shader),
            Dimension::Buffer => {
                (Dim::DimBuffer, by_access(Capability::ImageBuffer, Capability::SampledBuffer))
            }
            Dimension::Subpass => (Dim::DimSubpassData, Capability::InputAttachment),
        };
        self.require(capability);
        for (capability, is_needed) in [
            (Capability::StorageImageMultisample, is_storage && shape.multisampled),
            (Capability::ImageMSArray, is_storage && shape.multisampled && shape.arrayed),
            (Capability::StorageImageExtendedFormats, is_extended(format)),
            (Capability::Int64ImageEXT, scalar == Type::I64),
        ] {
            if is_needed {
                self.require(capability);
            }
        }
        const MAY_BE_DEPTH: u32 = 2;
        let sampled = if is_storage || dimension == Dimension::Subpass { 2 } else { 1 };
        let scalar = self.number_type(component);
        let arrayed = shape.arrayed.into();
        let multisampled = shape.multisampled.into();
        let name = match dimension {
            Dimension::D1 => "1d",
            Dimension::D2 => "2d",
            Dimension::D3 => "3d",
            Dimension::Cube => "cube",
            Dimension::Buffer => "buffer",
            Dimension::Subpass => "subpass",
        };
        let ty = self.declare_named(
            Op::TypeImage,
            &[scalar, dim as u32, MAY_BE_DEPTH, arrayed, multisampled, sampled, format as u32],
            &["type.", name, ".image", if shape.arrayed { ".array" } else { "" }].concat(),
        );
        Image { descriptor, shape, ty, has_sampler, format, component }
    }

    /// Gives one component of what an image gives and takes, and whether texels are split into words.
    fn texel_component(&self, shape: &ImageType) -> (Numbers, bool) {
        let texel = self.numbers(shape.texel);
        let is_split =
            texel.scalar.bits() == 64 && (texel.components > 1 || texel.scalar.is_float());
        let scalar = match texel.scalar {
            Type::F16 | Type::F32 => Type::F32,
            Type::I64 if !is_split => Type::I64,
            _ => Type::I32,
        };
        (
            Numbers::new(scalar, 1).signed(shape.texel_kind == NumberKind::Signed && !is_split),
            is_split,
        )
    }

    /// Checks the formats that the source names. As in DXC, an array's counts only once it is used.
    pub(super) fn check_formats(&mut self) {
        for data in self.module.globals.values() {
            if let (lanec_ir::GlobalKind::Resource(resource), TypeData::Image(shape)) =
                (&data.kind, &self.module.types[data.ty])
                && resource.count == lanec_ir::ResourceCount::One
                && let Some(name) = &resource.format
            {
                self.span = data.span;
                self.named_format(name, self.texel_component(shape).0);
            }
        }
    }

    pub(super) fn sampled_image_type(&mut self, image: &Image) -> Id {
        self.declare_named(Op::TypeSampledImage, &[image.ty], "type.sampled.image")
    }

    fn named_format(&mut self, name: &str, component: Numbers) -> ImageFormat {
        let number = FORMAT_NAMES.split(' ').position(|known| known.eq_ignore_ascii_case(name));
        let Some(format) = number.and_then(|number| ImageFormat::from_u32(number as u32)) else {
            self.error(format!("`{name}` is not an image format"));
            return ImageFormat::Unknown;
        };
        let name = name.to_ascii_lowercase();
        let scalar = if name.contains("64") {
            Type::I64
        } else if name.ends_with('i') {
            Type::I32
        } else {
            Type::F32
        };
        let is_signed_format = name.ends_with('i') && !name.ends_with("ui");
        if format != ImageFormat::Unknown
            && (scalar, is_signed_format) != (component.scalar, component.is_signed)
        {
            self.error(format!(
                "the image format `{name}` does not hold the type of this image's texels"
            ));
        }
        format
    }

    /// From the components that a read gives to the components that the IR wants.
    pub(super) fn texel_from_components(
        &mut self,
        id: Id,
        components: Numbers,
        wanted: Numbers,
    ) -> Id {
        if wanted.scalar.bits() > components.scalar.bits() {
            let two = self.reinterpret(id, components, wanted.with_components(2));
            return self.resize(two, wanted.with_components(2), wanted.components);
        }
        let converted = self.convert(id, components, wanted.with_components(components.components));
        self.resize(converted, wanted.with_components(components.components), wanted.components)
    }

    /// Always four, since the format in use may have more than the source declares.
    pub(super) fn components_from_texel(
        &mut self,
        id: Id,
        texel: Numbers,
        component: Numbers,
    ) -> Id {
        if texel.scalar.bits() > component.scalar.bits() {
            let two = self.resize(id, texel, 2);
            return self.reinterpret(two, texel.with_components(2), component.with_components(4));
        }
        let converted = self.convert(id, texel, component.with_components(texel.components));
        if texel.components == 4 {
            return converted;
        }
        // Drivers need no register for a component that is zero.
        let zero = self.splat(component.with_components(1), 0);
        let ty = self.number_type(component.with_components(4));
        let parts = [converted, zero, zero, zero];
        self.value(spirv::Op::CompositeConstruct, ty, &parts[..5 - texel.components as usize])
    }
}
