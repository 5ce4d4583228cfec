//! The bindings of resources.

use lanec_ir::RegisterClass::{self, ConstantBuffer, Sampler, ShaderResource, UnorderedAccess};

use super::Reflection;
use super::buffers::BufferReader;
use crate::bindings::{ResourceKind as Kind, UNBOUNDED};
use crate::metadata::TEXEL_TYPE_TAG;
use crate::read::metadata::{Name, Node, WRONG_METADATA, name};
use crate::read::module::{Module, Type, TypeId};
use crate::read::{Result, item};

/// `D3D12_SHADER_INPUT_BIND_DESC`
#[derive(Clone)]
pub struct Binding {
    pub name: Name,
    pub input_type: u32,
    pub register: u32,
    /// An unbounded array has 0 here, unless it is one of constant buffers.
    pub count: u32,
    pub flags: u32,
    pub return_type: u32,
    pub dimension: u32,
    /// A structured buffer has its stride here.
    pub samples: u32,
    pub space: u32,
    pub id: u32,
    pub(crate) class: RegisterClass,
    pub(crate) kind: Kind,
    pub(crate) has_counter: bool,
}

/// A resource's record, and the struct by which the module describes one element of it.
pub(super) struct Declaration<'m> {
    pub(super) record: Node<'m>,
    pub(super) ty: TypeId,
    /// This is 0 for a single resource.
    pub(super) array_dimensions: usize,
}

impl<'m> Declaration<'m> {
    fn read(module: &Module, record: Node<'m>) -> Result<Self> {
        let Type::Pointer { pointee: mut ty, .. } = *module.ty(record.at(1).value()?.0)? else {
            return Err(WRONG_METADATA);
        };
        let mut array_dimensions = 0;
        while let Type::Array { element, .. } = *module.ty(ty)? {
            (ty, array_dimensions) = (element, array_dimensions + 1);
        }
        Ok(Declaration { record, ty, array_dimensions })
    }
}

/// Gives the `D3D_SHADER_INPUT_TYPE`.
fn input_type(kind: Kind, class: RegisterClass, has_counter: bool) -> u32 {
    let by_access =
        |read_only, writable| if class == UnorderedAccess { writable } else { read_only };
    match kind {
        Kind::ConstantBuffer => 0,
        Kind::TextureBuffer => 1,
        Kind::Sampler => 3,
        Kind::StructuredBuffer => by_access(5, if has_counter { 11 } else { 6 }),
        Kind::RawBuffer => by_access(7, 8),
        Kind::AccelerationStructure => 12,
        Kind::FeedbackTexture2D | Kind::FeedbackTexture2DArray => 13,
        _ => by_access(2, 4),
    }
}

/// Gives the `D3D_SRV_DIMENSION`.
fn dimension(kind: Kind) -> u32 {
    match kind {
        Kind::Buffer | Kind::RawBuffer | Kind::StructuredBuffer => 1,
        Kind::Texture1D => 2,
        Kind::Texture1DArray => 3,
        Kind::Texture2D | Kind::FeedbackTexture2D => 4,
        Kind::Texture2DArray | Kind::FeedbackTexture2DArray => 5,
        Kind::Texture2DMS => 6,
        Kind::Texture2DMSArray => 7,
        Kind::Texture3D => 8,
        Kind::TextureCube => 9,
        Kind::TextureCubeArray => 10,
        _ => 0,
    }
}

/// Gives the `D3D_RESOURCE_RETURN_TYPE` for one of DXIL's scalars.
fn return_type(scalar: u32) -> u32 {
    const MIXED: u32 = 6;
    match scalar {
        12 | 14 | 16 => 1,
        11 | 13 | 15 => 2,
        2 | 4 | 6 => 3,
        3 | 5 | 7 | 17 | 18 => 4,
        8 | 9 => 5,
        10 => 7,
        _ => MIXED,
    }
}

impl Binding {
    fn read(
        module: &Module,
        class: RegisterClass,
        declared: &Declaration,
        element_bytes: u32,
    ) -> Result<Binding> {
        const IS_PACKED: u32 = 1;
        const COMPARES: u32 = 2;
        let record = declared.record;
        let is_view = matches!(class, ShaderResource | UnorderedAccess);
        let number = |index| record.at(index).number();
        let kind = match class {
            ConstantBuffer => Kind::ConstantBuffer,
            Sampler => Kind::Sampler,
            _ => *item(&Kind::ALL, u64::from(number(6)?).wrapping_sub(1))?,
        };
        let has_counter = class == UnorderedAccess && number(8)? != 0;
        let extras = record.at(if class == UnorderedAccess { 10 } else { 8 });
        let flags = match kind {
            Kind::ConstantBuffer | Kind::TextureBuffer => IS_PACKED,
            Kind::Sampler if number(6)? == 1 => COMPARES,
            // Two bits hold the number of a texel's components, less one.
            _ if kind.has_texels() => {
                match module.ty(*item(module.ty(declared.ty)?.parts(), 0)?)? {
                    Type::Vector { length: length @ 2..=4, .. } => (*length as u32 - 1) << 2,
                    _ => 0,
                }
            }
            _ => 0,
        };
        let samples = match kind {
            Kind::Texture2DMS | Kind::Texture2DMSArray if class == ShaderResource => number(7)?,
            Kind::Texture2DMS | Kind::Texture2DMSArray => 0,
            Kind::StructuredBuffer => element_bytes,
            Kind::ConstantBuffer | Kind::Sampler | Kind::RawBuffer | Kind::TextureBuffer => 0,
            _ => u32::MAX,
        };
        let count = number(5)?;
        Ok(Binding {
            name: name(record.at(2).text()),
            input_type: input_type(kind, class, has_counter),
            register: number(4)?,
            count: if count == UNBOUNDED && class != ConstantBuffer { 0 } else { count },
            flags,
            return_type: match is_view && kind != Kind::TextureBuffer {
                true => return_type(extras.tagged(TEXEL_TYPE_TAG).number_or_zero()),
                false => 0,
            },
            dimension: dimension(kind),
            samples,
            space: number(3)?,
            id: number(0)?,
            class,
            kind,
            has_counter,
        })
    }

    pub(crate) fn last_register(&self) -> u32 {
        match self.count {
            0 | UNBOUNDED => UNBOUNDED,
            count => self.register.saturating_add(count - 1),
        }
    }
}

impl Reflection {
    pub(super) fn read_resources(&mut self, module: &Module, knows_usage: bool) -> Result<()> {
        let mut reader = BufferReader::new(module, self.features, knows_usage)?;
        let mut declarations = Vec::new();
        for class in [ConstantBuffer, Sampler, ShaderResource, UnorderedAccess] {
            for record in module.first_named("dx.resources").at(class as usize).operands() {
                let declared = Declaration::read(module, record)?;
                let binding = Binding::read(module, class, &declared, reader.size_of(declared.ty))?;
                self.bindings.push(binding);
                declarations.push(declared);
            }
        }
        for class in [ConstantBuffer, UnorderedAccess, ShaderResource] {
            let resources = self.bindings.iter().zip(&declarations);
            for (binding, declared) in resources.filter(|(binding, _)| binding.class == class) {
                reader.add(binding, declared)?;
            }
        }
        (self.buffers, self.variables, self.types) =
            (reader.buffers, reader.variables, reader.types);
        Ok(())
    }
}
