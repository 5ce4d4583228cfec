//! The resources that the code uses, each with its kind, register and space.

use std::collections::BTreeSet;

use lanec_ir::{
    Access, BufferKind, Dimension, Global, GlobalKind, Module, Normalization, NumberKind, Op,
};
use lanec_ir::{RegisterClass, ResourceCount, Type, TypeData, Types};
use lanec_source::Diagnostic;
use rustc_hash::FxHashMap;

use crate::Options;

/// A count with no end, or a register or space that is not yet chosen.
pub(crate) const UNBOUNDED: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ResourceKind {
    Texture1D = 1,
    Texture2D,
    Texture2DMS,
    Texture3D,
    TextureCube,
    Texture1DArray,
    Texture2DArray,
    Texture2DMSArray,
    TextureCubeArray,
    Buffer,
    RawBuffer,
    StructuredBuffer,
    ConstantBuffer,
    Sampler,
    TextureBuffer,
    AccelerationStructure,
    FeedbackTexture2D,
    FeedbackTexture2DArray,
}

impl ResourceKind {
    /// Every kind, in the order of their numbers.
    #[rustfmt::skip]
    pub(crate) const ALL: [ResourceKind; 18] = {
        use ResourceKind::*;
        [
            Texture1D, Texture2D, Texture2DMS, Texture3D, TextureCube, Texture1DArray,
            Texture2DArray, Texture2DMSArray, TextureCubeArray, Buffer, RawBuffer, StructuredBuffer,
            ConstantBuffer, Sampler, TextureBuffer, AccelerationStructure, FeedbackTexture2D,
            FeedbackTexture2DArray,
        ]
    };

    /// Whether it is a texture or a typed buffer.
    pub(crate) fn has_texels(self) -> bool {
        self as u32 <= ResourceKind::Buffer as u32
    }
}

/// DXIL's number for a type of scalar.
pub(crate) fn component_type(
    scalar: Type,
    kind: NumberKind,
    normalization: Option<Normalization>,
) -> u32 {
    let width = (scalar.bits() / 32).min(2);
    match (kind, normalization) {
        (NumberKind::Bool, _) => 1,
        (NumberKind::Signed, _) => 2 + 2 * width,
        (NumberKind::Unsigned, _) => 3 + 2 * width,
        (NumberKind::Float, None) => 8 + width,
        (NumberKind::Float, Some(Normalization::Signed)) => 11 + 2 * width,
        (NumberKind::Float, Some(Normalization::Unsigned)) => 12 + 2 * width,
    }
}

/// What the type of a handle says about its resource.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ResourceForm {
    pub(crate) class: RegisterClass,
    pub(crate) kind: ResourceKind,
    pub(crate) access: Access,
    /// The type and number of a texel's components.
    pub(crate) texel: Option<(u32, u32)>,
    /// The stride of a structured buffer, or the size of a constant buffer.
    pub(crate) bytes: u32,
    pub(crate) compares: bool,
    /// What a multisampled texture declares, or 0.
    pub(crate) samples: u32,
    /// The number of what a feedback map records.
    pub(crate) feedback: Option<u32>,
}

impl ResourceForm {
    /// `None` for what Direct3D does not have.
    pub(crate) fn of(
        types: &Types,
        handle: Type,
        normalization: Option<Normalization>,
    ) -> Option<ResourceForm> {
        use ResourceKind::*;
        let class = RegisterClass::of(&types[handle]);
        let plain = |kind| ResourceForm {
            class,
            kind,
            access: Access::Read,
            texel: None,
            bytes: 0,
            compares: false,
            samples: 0,
            feedback: None,
        };
        Some(match types[handle] {
            TypeData::Sampler { comparison } => {
                ResourceForm { compares: comparison, ..plain(Sampler) }
            }
            TypeData::AccelerationStructure => plain(AccelerationStructure),
            TypeData::Buffer(buffer) => {
                let kind = match buffer.kind {
                    BufferKind::Bytes => RawBuffer,
                    BufferKind::Structured | BufferKind::Append | BufferKind::Consume => {
                        StructuredBuffer
                    }
                    BufferKind::Texture => TextureBuffer,
                    BufferKind::Constant | BufferKind::PushConstant | BufferKind::ShaderRecord => {
                        ConstantBuffer
                    }
                };
                let bytes = match &types[buffer.contents] {
                    TypeData::Array(array) => array.stride,
                    TypeData::Struct(fields) => fields.size,
                    _ => None,
                };
                ResourceForm { access: buffer.access, bytes: bytes.unwrap_or(0), ..plain(kind) }
            }
            TypeData::Image(image) if let Some(feedback) = image.feedback => {
                let kind = if image.arrayed { FeedbackTexture2DArray } else { FeedbackTexture2D };
                ResourceForm {
                    access: image.access,
                    feedback: Some(feedback as u32),
                    ..plain(kind)
                }
            }
            TypeData::Image(image) => {
                let kinds = match image.dimension {
                    Dimension::D1 => [Texture1D, Texture1DArray],
                    Dimension::D2 if image.multisampled => [Texture2DMS, Texture2DMSArray],
                    Dimension::D2 => [Texture2D, Texture2DArray],
                    Dimension::D3 => [Texture3D; 2],
                    Dimension::Cube => [TextureCube, TextureCubeArray],
                    Dimension::Buffer => [Buffer; 2],
                    Dimension::Subpass => return None,
                };
                // Booleans and 64-bit numbers lie in 32-bit words.
                let component = match (types.component_type(image.texel), image.texel_kind) {
                    (Type::I64 | Type::F64, _) | (_, NumberKind::Bool) => {
                        (Type::I32, NumberKind::Unsigned)
                    }
                    // The validator knows no normalised type of 16 bits.
                    (Type::F16, kind) if normalization.is_some() => (Type::F32, kind),
                    other => other,
                };
                let texel = (
                    component_type(component.0, component.1, normalization),
                    types.components(image.texel),
                );
                ResourceForm {
                    access: image.access,
                    texel: Some(texel),
                    ..plain(kinds[usize::from(image.arrayed)])
                }
            }
            _ => return None,
        })
    }

    pub(crate) fn is_multisampled(&self) -> bool {
        matches!(self.kind, ResourceKind::Texture2DMS | ResourceKind::Texture2DMSArray)
    }

    pub(crate) fn is_writable(&self) -> bool {
        self.class == RegisterClass::UnorderedAccess
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Resource {
    pub(crate) global: Global,
    pub(crate) shape: ResourceForm,
    /// The number of the resource among those of its class.
    pub(crate) id: u32,
    pub(crate) space: u32,
    pub(crate) register: u32,
    pub(crate) count: u32,
    pub(crate) is_array: bool,
    pub(crate) is_coherent: bool,
    pub(crate) has_counter: bool,
    pub(crate) has_64_bit_atomics: bool,
    /// The offset and size of each scalar of a constant buffer that the code reads. One at a
    /// run-time index counts as in the array's first element.
    pub(crate) bytes_read: BTreeSet<(u32, u32)>,
}

impl Resource {
    pub(crate) fn last_register(&self) -> u32 {
        if self.count == UNBOUNDED {
            UNBOUNDED
        } else {
            self.register.wrapping_add(self.count).wrapping_sub(1)
        }
    }

    /// Whether the code reads any byte of a constant buffer from `start` up to `end`.
    pub(crate) fn reads(&self, start: u32, end: u32) -> bool {
        let before_end = self.bytes_read.range(..(end, 0)).next_back();
        start < end && before_end.is_some_and(|&(offset, size)| offset.saturating_add(size) > start)
    }

    fn overlaps(&self, other: &Resource) -> bool {
        (self.shape.class, self.space) == (other.shape.class, other.space)
            && self.register <= other.last_register()
            && other.register <= self.last_register()
    }
}

#[derive(Default)]
pub(crate) struct Bindings {
    /// In the container's order: constant buffers, samplers, read-only views and writable views.
    pub(crate) resources: Vec<Resource>,
    positions: FxHashMap<Global, usize>,
}

/// The resources that the IR names, and whether it uses each one's counter.
pub(crate) fn mentioned_resources(module: &Module) -> FxHashMap<Global, bool> {
    let mut mentioned = FxHashMap::default();
    for function in module.functions.values() {
        function.walk(lanec_ir::Region::BODY, &mut |value| {
            let counts = matches!(function[value].op, Op::IncrementCounter | Op::DecrementCounter);
            let handle = function[if counts { function.operands(value)[0] } else { value }];
            if handle.op == Op::Resource {
                *mentioned.entry(handle.global()).or_default() |= counts;
            }
        });
    }
    mentioned
}

impl Bindings {
    /// Each resource without a register takes the lowest that is free, in the order of declaration.
    /// As in DXC, those within structs come after the others.
    pub(crate) fn assign(
        module: &Module,
        used: &FxHashMap<Global, bool>,
        options: &Options,
    ) -> Result<Bindings, Box<Diagnostic>> {
        let (mut resources, mut reserved) = (Vec::new(), Vec::new());
        for (global, data) in &module.globals {
            let GlobalKind::Resource(declared) = &data.kind else { continue };
            let has_counter = used.get(&global).copied();
            if options.reserve_unused_registers && declared.count == ResourceCount::Unbounded {
                return Err(Diagnostic::error(data.span, "`-flegacy-resource-reservation` cannot reserve the registers of an array without an end").into());
            }
            if has_counter.is_none()
                && !(options.reserve_unused_registers && declared.register.is_some())
            {
                continue;
            }
            let shape = ResourceForm::of(&module.types, data.ty, declared.normalization)
                .ok_or_else(|| {
                    Diagnostic::error(data.span, "Direct3D has no resource of this type")
                })?;
            let default_space = match declared.register {
                Some(_) => 0,
                None if declared.is_globals || declared.is_member => 0,
                None => options.automatic_space.unwrap_or(if options.is_library {
                    UNBOUNDED
                } else {
                    0
                }),
            };
            let resource = Resource {
                global,
                shape: ResourceForm { samples: declared.sample_count, ..shape },
                id: 0,
                space: declared.space.unwrap_or(default_space),
                register: declared.register.map_or(UNBOUNDED, |register| register.index),
                count: match declared.count {
                    ResourceCount::One => 1,
                    ResourceCount::Array(count) => count,
                    ResourceCount::Unbounded => UNBOUNDED,
                },
                is_array: declared.count != ResourceCount::One,
                is_coherent: declared.is_coherent && shape.is_writable(),
                has_counter: has_counter == Some(true),
                has_64_bit_atomics: false,
                bytes_read: BTreeSet::new(),
            };
            check(&resource, data, declared.register.is_some(), options)?;
            let is_texture_buffer = shape.kind == ResourceKind::TextureBuffer;
            let order = (!declared.is_globals, is_texture_buffer, declared.is_member);
            if has_counter.is_some() {
                resources.push((order, resource))
            } else {
                reserved.push(resource)
            }
        }
        resources
            .sort_by_key(|(order, resource)| ([2, 3, 0, 1][resource.shape.class as usize], *order));
        let mut resources: Vec<Resource> =
            resources.into_iter().map(|(_, resource)| resource).collect();
        for class in resources.chunk_by_mut(|a, b| a.shape.class == b.shape.class) {
            (0..).zip(class.iter_mut()).for_each(|(id, resource)| resource.id = id);
            check_overlaps(module, class)?;
            if !options.is_library || options.automatic_space.is_some() {
                choose_registers(module, class, &reserved)?;
            }
        }
        let positions = resources
            .iter()
            .enumerate()
            .map(|(position, resource)| (resource.global, position))
            .collect();
        Ok(Bindings { resources, positions })
    }

    pub(crate) fn position(&self, global: Global) -> Option<usize> {
        self.positions.get(&global).copied()
    }
}

fn check(
    resource: &Resource,
    data: &lanec_ir::GlobalData,
    has_register: bool,
    options: &Options,
) -> Result<(), Box<Diagnostic>> {
    if has_register
        && (resource.register == UNBOUNDED || resource.last_register() < resource.register)
    {
        return Err(Diagnostic::error(
            data.span,
            format!("`{}` goes past the last register", data.name),
        )
        .into());
    }
    let is_structured = resource.shape.kind == ResourceKind::StructuredBuffer;
    if is_structured && !options.native_16_bit_types && !resource.shape.bytes.is_multiple_of(4) {
        return Err(Diagnostic::error(
            data.span,
            "an element of a structured buffer takes a multiple of 4 bytes",
        )
        .into());
    }
    if resource.is_coherent && resource.has_counter {
        return Err(Diagnostic::error(
            data.span,
            "a `globallycoherent` buffer cannot have a counter",
        )
        .into());
    }
    let (what, most) = match resource.shape.kind {
        ResourceKind::ConstantBuffer => ("a constant buffer", 65536),
        ResourceKind::StructuredBuffer => ("an element of a structured buffer", 2048),
        _ => return Ok(()),
    };
    match resource.shape.bytes {
        bytes if bytes <= most => Ok(()),
        bytes => Err(Diagnostic::error(
            data.span,
            format!("{what} holds at most {most} bytes, not {bytes}"),
        )
        .into()),
    }
}

/// Every two unbounded arrays in one space overlap too.
fn check_overlaps(module: &Module, class: &[Resource]) -> Result<(), Box<Diagnostic>> {
    let mut bound: Vec<&Resource> =
        class.iter().filter(|resource| resource.register != UNBOUNDED).collect();
    bound.sort_by_key(|resource| (resource.space, resource.register));
    let Some(&[first, second]) = bound.windows(2).find(|pair| pair[0].overlaps(pair[1])) else {
        return Ok(());
    };
    let (one, other) = (&module.globals[first.global], &module.globals[second.global]);
    let place =
        format!("{}{} of space {}", second.shape.class.letter(), second.register, second.space);
    let error = Diagnostic::error(
        other.span,
        format!("`{}` and `{}` both take register {place}", one.name, other.name),
    );
    Err(error.with_label(one.span, "the other is declared here").into())
}

fn choose_registers(
    module: &Module,
    class: &mut [Resource],
    reserved: &[Resource],
) -> Result<(), Box<Diagnostic>> {
    let range = |resource: &Resource| {
        (resource.space, u64::from(resource.register), resource.last_register().into())
    };
    let rivals = class
        .iter()
        .chain(reserved.iter().filter(|other| other.shape.class == class[0].shape.class));
    let mut taken: Vec<(u32, u64, u64)> =
        rivals.filter(|other| other.register != UNBOUNDED).map(range).collect();
    taken.sort_unstable();
    for resource in class.iter_mut().filter(|resource| resource.register == UNBOUNDED) {
        let mut start = 0;
        for &(_, first, last) in taken.iter().filter(|taken| taken.0 == resource.space) {
            if resource.count != UNBOUNDED && start + u64::from(resource.count) <= first {
                break;
            }
            start = start.max(last + 1);
        }
        let data = &module.globals[resource.global];
        resource.register = u32::try_from(start).map_err(|_| {
            let message =
                format!("space {} has no register left for `{}`", resource.space, data.name);
            Diagnostic::error(data.span, message)
                .with_help("an unbounded array takes all the registers from its first")
        })?;
        // Neighbours become one range, so that the search stays short.
        let place = taken.partition_point(|&other| other < range(resource));
        match taken[..place]
            .last_mut()
            .filter(|before| (before.0, before.2 + 1) == (resource.space, start))
        {
            Some(before) => before.2 = resource.last_register().into(),
            None => taken.insert(place, range(resource)),
        }
    }
    Ok(())
}
