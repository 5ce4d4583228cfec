//! The variables in buffers, and their types.
//!
//! A module describes a struct twice: its LLVM type gives the arrays and the nesting, and its
//! annotation gives each member's name, scalar, shape and offset in a constant buffer.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::resources::Declaration;
use super::{Binding, append};
use crate::bindings::ResourceKind;
use crate::features::Features;
use crate::metadata::annotations::{
    BIT_FIELDS_TAG, BIT_WIDTH_TAG, COMPONENT_TAG, MATRIX_TAG, NAME_TAG, OFFSET_TAG, ROW_MAJOR,
    STRUCTS_TAG, USED_TAG, VECTOR_SIZE_TAG,
};
use crate::read::metadata::{Name, Node, name};
use crate::read::module::{Module, Type, TypeId};
use crate::read::{Result, item};

const REGISTER_BYTES: u32 = 16;

/// These are the values of `D3D_CBUFFER_TYPE`.
const CONSTANT_BUFFER: u32 = 0;
const TEXTURE_BUFFER: u32 = 1;
const STRUCTURED_BUFFER: u32 = 3;

/// These are the values of `D3D_SHADER_VARIABLE_CLASS`.
const SCALAR: u32 = 0;
const VECTOR: u32 = 1;
const MATRIX_BY_ROWS: u32 = 2;
const MATRIX_BY_COLUMNS: u32 = 3;
const STRUCT: u32 = 5;
const BIT_FIELD: u32 = 8;

/// `D3D12_SHADER_BUFFER_DESC`
pub struct Buffer {
    pub name: Name,
    pub kind: u32,
    pub size: u32,
    /// These are indices into [`Reflection::variables`](super::Reflection::variables).
    pub variables: Range<usize>,
}

impl Buffer {
    pub(super) fn is_structured(&self) -> bool {
        self.kind == STRUCTURED_BUFFER
    }
}

/// `D3D12_SHADER_VARIABLE_DESC`
pub struct Variable {
    pub name: Name,
    pub offset: u32,
    pub size: u32,
    pub is_used: bool,
    /// DXC gives 0 for both the first texture and the first sampler in a constant buffer, and
    /// `u32::MAX` elsewhere.
    pub first_texture_and_sampler: u32,
    /// This is an index into [`Reflection::buffers`](super::Reflection::buffers).
    pub buffer: usize,
    /// This is an index into [`Reflection::types`](super::Reflection::types).
    pub ty: usize,
}

/// `D3D12_SHADER_TYPE_DESC`, for one variable or member.
#[derive(Clone, Default)]
pub struct TypeDescription {
    pub class: u32,
    pub scalar: u32,
    pub rows: u32,
    /// A struct has the number of its scalars here, and a bit-field its width.
    pub columns: u32,
    /// All of an array's dimensions are multiplied. Anything else has 0.
    pub elements: u32,
    pub offset: u32,
    pub name: Option<Name>,
    pub member_name: Name,
    /// These are indices into [`Reflection::types`](super::Reflection::types). An integer that
    /// holds bit-fields has them as its members.
    pub members: Range<usize>,
    /// The bytes that it takes in a constant buffer.
    size: u32,
}

/// The size and the alignment of an LLVM type, in bytes.
#[derive(Clone, Copy)]
struct Extent(u32, u32);

pub(super) struct BufferReader<'m> {
    module: &'m Module<'m>,
    has_native_16_bit_types: bool,
    knows_usage: bool,
    annotations: FxHashMap<TypeId, Node<'m>>,
    extents: Vec<Extent>,
    /// The description of each struct that has been read, and whether it was for a constant buffer.
    structs: FxHashMap<(TypeId, bool), TypeDescription>,
    pub(super) buffers: Vec<Buffer>,
    pub(super) variables: Vec<Variable>,
    pub(super) types: Vec<TypeDescription>,
}

/// The sizes come from the input, so they wrap around and do not panic.
fn align(offset: u32, alignment: u32) -> u32 {
    offset.wrapping_add(alignment - 1) & !(alignment - 1)
}

/// The bytes from the first of some elements to the end of the last.
fn array_size(count: u32, stride: u32, last: u32) -> u32 {
    count.saturating_sub(1).wrapping_mul(stride).wrapping_add(last)
}

/// DXC trims the letters of each prefix, and not the prefix. So it calls `struct scene` "ene".
fn struct_name(mut name: &[u8]) -> &[u8] {
    for letters in [&b"dx.alignment.legacy."[..], b"hostlayout.", b"struct."] {
        name = &name[name.iter().take_while(|letter| letters.contains(letter)).count()..];
    }
    name
}

/// Whether a struct of this name is a resource, which takes no room in a buffer.
fn is_object(name: &[u8]) -> bool {
    let name = String::from_utf8_lossy(name);
    let Some((_, bare)) = name.split('<').next().and_then(|it| it.split_once('.')) else {
        return false;
    };
    let families = ["RW", "RasterizerOrdered", "Append", "Consume"];
    let bare = families.iter().find_map(|family| bare.strip_prefix(family)).unwrap_or(bare);
    let templates = "Buffer ConstantBuffer StructuredBuffer Texture1D Texture2D Texture2DMS Texture3D \
                     TextureCube";
    matches!(bare, "ByteAddressBuffer" | "SamplerState" | "SamplerComparisonState")
        || name.contains('<') && templates.split(' ').any(|it| it == bare.trim_end_matches("Array"))
}

impl<'m> BufferReader<'m> {
    pub(super) fn new(
        module: &'m Module<'m>,
        features: Features,
        knows_usage: bool,
    ) -> Result<Self> {
        let lists = module.named("dx.typeAnnotations");
        let pairs =
            lists.filter(|it| it.at(0).number() == Ok(STRUCTS_TAG)).flat_map(|it| it.pairs_from(1));
        let annotations = pairs.map(|(specimen, members)| Ok((specimen.value()?.0, members)));
        let mut reader = BufferReader {
            module,
            has_native_16_bit_types: features.contains(Features::NATIVE_LOW_PRECISION),
            knows_usage,
            annotations: annotations.collect::<Result<_>>()?,
            extents: Vec::new(),
            structs: FxHashMap::default(),
            buffers: Vec::new(),
            variables: Vec::new(),
            types: Vec::new(),
        };
        for ty in &module.types {
            reader.extents.push(reader.measure(ty));
        }
        Ok(reader)
    }

    /// DXIL aligns a vector as its components.
    fn measure(&self, ty: &Type) -> Extent {
        match *ty {
            Type::Array { element, length } | Type::Vector { element, length } => {
                let Extent(size, alignment) = self.extents[element as usize];
                Extent(size.wrapping_mul(length as u32), alignment)
            }
            Type::Struct { ref members, .. } => {
                let extents = members.iter().map(|&member| self.extents[member as usize]);
                let Extent(end, alignment) =
                    extents.fold(Extent(0, 1), |all, Extent(size, alignment)| {
                        Extent(align(all.0, alignment).wrapping_add(size), alignment.max(all.1))
                    });
                Extent(align(end, alignment), alignment)
            }
            Type::Integer { bits: 64 } | Type::Float { bits: 64 } => Extent(8, 8),
            Type::Integer { bits: 8 } if self.has_native_16_bit_types => Extent(1, 1),
            Type::Integer { bits: 16 } | Type::Float { bits: 16 }
                if self.has_native_16_bit_types =>
            {
                Extent(2, 2)
            }
            _ => Extent(4, 4),
        }
    }

    pub(super) fn size_of(&self, ty: TypeId) -> u32 {
        item(&self.extents, ty).map_or(0, |extent| extent.0)
    }

    /// Each member's type with its annotation. A struct without an annotation has no members.
    fn members_of(&self, ty: TypeId) -> Result<Vec<(TypeId, Node<'m>)>> {
        let Type::Struct { members, .. } = self.module.ty(ty)? else { return Ok(Vec::new()) };
        let annotations =
            self.annotations.get(&ty).into_iter().flat_map(|it| it.operands().skip(1));
        Ok(members.iter().copied().zip(annotations).collect())
    }

    /// Describes a resource's contents, if it is a buffer that has members.
    pub(super) fn add(&mut self, binding: &Binding, declared: &Declaration) -> Result<()> {
        let (name, kind, variables) = match binding.kind {
            ResourceKind::ConstantBuffer => {
                (binding.name.clone(), CONSTANT_BUFFER, self.block(declared, 0)?)
            }
            ResourceKind::TextureBuffer => {
                (binding.name.clone(), TEXTURE_BUFFER, self.block(declared, u32::MAX)?)
            }
            ResourceKind::StructuredBuffer => {
                let indices = b"[0]".repeat(declared.array_dimensions);
                let name = name(&[binding.name.to_bytes(), &indices].concat());
                (name, STRUCTURED_BUFFER, vec![self.element(declared.ty)?])
            }
            _ => return Ok(()),
        };
        let end = variables.iter().map(|it| it.offset.wrapping_add(it.size)).max().unwrap_or(0);
        let size = match kind {
            CONSTANT_BUFFER => align(declared.record.at(6).number()?, REGISTER_BYTES),
            TEXTURE_BUFFER => align(end, REGISTER_BYTES),
            _ => end,
        };
        let variables = append(&mut self.variables, variables);
        self.buffers.push(Buffer { name, kind, size, variables });
        Ok(())
    }

    fn block(
        &mut self,
        declared: &Declaration,
        first_texture_and_sampler: u32,
    ) -> Result<Vec<Variable>> {
        let members = self.members_of(declared.ty)?;
        let are_all_used = members.len() == 1 || !self.knows_usage;
        let variable = |(ty, annotation): (TypeId, Node<'m>)| {
            let mut described = self.describe(ty, annotation, true)?;
            // As FXC did, DXC calls the contents of each buffer in an array an array of one.
            if declared.array_dimensions > 0 {
                described.elements = 1;
            }
            let variable = Variable {
                name: described.member_name.clone(),
                offset: std::mem::take(&mut described.offset),
                size: described.size,
                is_used: are_all_used || annotation.tagged(USED_TAG).number_or_zero() != 0,
                first_texture_and_sampler,
                buffer: self.buffers.len(),
                ty: self.types.len(),
            };
            self.types.push(described);
            Ok(variable)
        };
        members.into_iter().map(variable).collect()
    }

    /// A structured buffer is a struct whose one member is the element.
    fn element(&mut self, buffer: TypeId) -> Result<Variable> {
        let described = match self.members_of(buffer)?.first() {
            Some(&(ty, annotation)) => self.describe(ty, annotation, false)?,
            None => TypeDescription::default(),
        };
        self.types.push(TypeDescription { offset: 0, ..described });
        Ok(Variable {
            name: c"$Element".into(),
            offset: 0,
            size: self.size_of(buffer),
            is_used: true,
            first_texture_and_sampler: u32::MAX,
            buffer: self.buffers.len(),
            ty: self.types.len() - 1,
        })
    }

    /// Whether a type holds `count` scalars in at most `depth` levels of arrays and vectors.
    fn holds_exactly(&self, ty: TypeId, count: u64, depth: u32) -> bool {
        match self.module.ty(ty) {
            Ok(&Type::Array { element, length }) => {
                let fits =
                    depth > 0 && (1..=count).contains(&length) && count.is_multiple_of(length);
                fits && self.holds_exactly(element, count / length, depth - 1)
            }
            Ok(&Type::Vector { length, .. }) => depth > 0 && length == count,
            _ => count == 1,
        }
    }

    /// Describes a member, with the offset that it has in a constant buffer.
    fn describe(
        &mut self,
        mut ty: TypeId,
        annotation: Node,
        is_constant: bool,
    ) -> Result<TypeDescription> {
        let matrix = annotation.tagged(MATRIX_TAG);
        let mut shape = match annotation.tagged(VECTOR_SIZE_TAG).number_or_zero() {
            _ if !matrix.is_null() => {
                let is_by_rows = matrix.at(2).number()? == ROW_MAJOR;
                let class = if is_by_rows { MATRIX_BY_ROWS } else { MATRIX_BY_COLUMNS };
                Some(NumericShape {
                    class,
                    rows: matrix.at(0).number()?,
                    columns: matrix.at(1).number()?,
                })
            }
            0 => None,
            columns => Some(NumericShape { class: VECTOR, rows: 1, columns }),
        };
        // The innermost arrays may be the rows of the matrix or the components of the vector.
        let mut elements = 0_u32;
        while let Type::Array { element, length } = *self.module.ty(ty)?
            && !shape.is_some_and(|it| self.holds_exactly(ty, it.scalars(), it.stored().0.min(2)))
        {
            (ty, elements) = (element, elements.max(1).wrapping_mul(length as u32));
        }
        let (mut described, stride) = match self.module.ty(ty)? {
            Type::Struct { name, .. } if shape.is_none() => {
                let described =
                    self.structure(ty, name.as_deref().unwrap_or_default(), is_constant)?;
                let stride = align(described.size, REGISTER_BYTES);
                (described, stride)
            }
            other => {
                if let Type::Vector { length, .. } = *other {
                    shape.get_or_insert(NumericShape {
                        class: VECTOR,
                        rows: 1,
                        columns: length as u32,
                    });
                }
                let shape = shape.unwrap_or(NumericShape { class: SCALAR, rows: 1, columns: 1 });
                self.numbers(annotation.tagged(COMPONENT_TAG).number_or_zero(), shape)
            }
        };
        described.size = array_size(elements, stride, described.size);
        described.elements = elements;
        described.offset = annotation.tagged(OFFSET_TAG).number_or_zero();
        described.member_name = name(annotation.tagged(NAME_TAG).text());
        Ok(described)
    }

    /// Describes a scalar, a vector or a matrix, and gives the stride of an array of them.
    fn numbers(&self, component: u32, shape: NumericShape) -> (TypeDescription, u32) {
        let (scalar, word, bytes) = match (component, self.has_native_16_bit_types) {
            (1, _) => (1, "bool", 4),
            (2, false) => (56, "min16int", 4),
            (2, true) => (58, "int16_t", 2),
            (3, false) => (57, "min16uint", 4),
            (3, true) => (59, "uint16_t", 2),
            (4, _) => (2, "int", 4),
            (5, _) => (19, if shape.class == SCALAR { "dword" } else { "uint" }, 4),
            (6, _) => (61, "int64_t", 8),
            (7, _) => (62, "uint64_t", 8),
            (8 | 11 | 12, false) => (54, "min16float", 4),
            (8 | 11 | 12, true) => (60, "float16_t", 2),
            (9 | 13 | 14, _) => (3, "float", 4),
            (10 | 15 | 16, _) => (39, "double", 8),
            _ => (0, "", 4),
        };
        let NumericShape { class, rows, columns } = shape;
        let text = match class {
            SCALAR => word.to_owned(),
            VECTOR => format!("{word}{columns}"),
            _ => format!("{word}{rows}x{columns}"),
        };
        let (vectors, components) = shape.stored();
        let vector_bytes = components.wrapping_mul(bytes);
        let vector_stride = if vector_bytes > REGISTER_BYTES { 2 } else { 1 } * REGISTER_BYTES;
        let name = Some(name(text.as_bytes()));
        let size = array_size(vectors, vector_stride, vector_bytes);
        let described = TypeDescription {
            class,
            scalar,
            rows,
            columns,
            name,
            size,
            ..TypeDescription::default()
        };
        (described, vectors.wrapping_mul(vector_stride))
    }

    fn structure(
        &mut self,
        ty: TypeId,
        llvm_name: &[u8],
        is_constant: bool,
    ) -> Result<TypeDescription> {
        if let Some(known) = self.structs.get(&(ty, is_constant)) {
            return Ok(known.clone());
        }
        let mut members = Vec::new();
        let mut scalars = 0_u32;
        let mut end = 0_u32;
        // DXC shows no members of a struct that takes no room, as one of nothing but resources.
        let takes_room = self.annotations.get(&ty).is_some_and(|it| it.at(0).number_or_zero() > 0);
        for (member, annotation) in self.members_of(ty)?.into_iter().filter(|_| takes_room) {
            let Extent(size, alignment) = self.extents[member as usize];
            let offset = align(end, alignment);
            end = offset.wrapping_add(size);
            if self.holds_objects(member)? {
                continue;
            }
            let mut described = self.describe(member, annotation, is_constant)?;
            if !is_constant {
                described.offset = offset;
            }
            let bit_fields = annotation.tagged(BIT_FIELDS_TAG);
            if !bit_fields.is_null() {
                described.members = self.bit_fields(&described, bit_fields);
            }
            if described.columns > 0 || described.elements > 0 {
                let counts = [described.rows, described.columns, described.elements];
                let count = counts.into_iter().fold(1_u32, |all, it| all.wrapping_mul(it.max(1)));
                scalars = scalars.wrapping_add(count);
            }
            members.push(described);
        }
        let described = TypeDescription {
            class: STRUCT,
            rows: 1,
            columns: scalars,
            name: Some(name(struct_name(llvm_name))),
            size: members.last().map_or(0, |last| last.offset.wrapping_add(last.size)),
            members: append(&mut self.types, members),
            ..TypeDescription::default()
        };
        self.structs.insert((ty, is_constant), described.clone());
        Ok(described)
    }

    fn holds_objects(&self, ty: TypeId) -> Result<bool> {
        match self.module.ty(ty)? {
            Type::Array { element, .. } => self.holds_objects(*element),
            Type::Struct { name: Some(name), .. } => Ok(is_object(name)),
            _ => Ok(false),
        }
    }

    /// Each bit-field has the type of the integer that holds it, and its offset counts bits.
    fn bit_fields(&mut self, holder: &TypeDescription, fields: Node) -> Range<usize> {
        let mut end = 0_u32;
        let described = fields.operands().map(|field| {
            let offset = end;
            let width = field.tagged(BIT_WIDTH_TAG).number_or_zero();
            end = end.wrapping_add(width);
            let member_name = name(field.tagged(NAME_TAG).text());
            TypeDescription {
                class: BIT_FIELD,
                columns: width,
                offset,
                member_name,
                ..holder.clone()
            }
        });
        append(&mut self.types, described.collect())
    }
}

/// The class and the dimensions of a scalar, a vector or a matrix.
#[derive(Clone, Copy)]
struct NumericShape {
    class: u32,
    rows: u32,
    columns: u32,
}

impl NumericShape {
    fn scalars(self) -> u64 {
        u64::from(self.rows) * u64::from(self.columns)
    }

    /// How many vectors memory holds, and how many components each has.
    fn stored(self) -> (u32, u32) {
        match self.class {
            MATRIX_BY_COLUMNS => (self.columns, self.rows),
            _ => (self.rows, self.columns),
        }
    }
}
