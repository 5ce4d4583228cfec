//! The types of memory that the application sees: with offsets and strides, signs, matrices and
//! names.

use lanec_ir::{
    Access, ArrayType, BufferKind, BufferType, Major, Member, NumberKind, Type, TypeData,
};
use spirv::{Capability, Decoration, Op, StorageClass};

use super::Shader;
use super::descriptors::View;
use crate::writer::{Id, Numbers, Version, Words};

/// How memory holds the values of an IR type. By default it has their own types.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Form {
    pub(super) has_layout: bool,
    pub(super) has_matrices: bool,
    pub(super) is_signed: bool,
    pub(super) floats_are_bits: bool,
    /// `ColMajor` matrices must be arrays, since something lies in their padding.
    pub(super) is_crowded: bool,
}

impl Form {
    pub(super) fn of_block(view: View) -> Form {
        Form {
            has_layout: true,
            has_matrices: true,
            floats_are_bits: view == View::Bits,
            ..Form::default()
        }
    }

    /// Signs are declared only where the application sees them.
    pub(super) fn with_kind(self, kind: Option<NumberKind>) -> Form {
        Form { is_signed: self.has_matrices && kind == Some(NumberKind::Signed), ..self }
    }

    /// SPIR-V counts the padding after a matrix's last column as part of it, where Direct3D packs
    /// the next member.
    pub(super) fn of_member(
        self,
        types: &lanec_ir::Types,
        members: &[Member],
        index: usize,
    ) -> Form {
        let member = &members[index];
        let next = members.get(index + 1);
        let padded = member.offset..member.offset.saturating_add(padded_size(types, member.ty));
        let is_crowded = self.has_layout && next.is_some_and(|next| padded.contains(&next.offset));
        Form { is_crowded: self.is_crowded || is_crowded, ..self.with_kind(member.kind) }
    }

    /// Whether an array of vectors is declared as a matrix.
    fn is_matrix(self, types: &lanec_ir::Types, array: &ArrayType) -> bool {
        let has_room = !self.is_crowded || array.matrix == Some(Major::Column);
        matches!((array.matrix, array.length), (Some(_), Some(2..=4)))
            && matches!(types[array.element], TypeData::Vector(scalar, 2..=4) if scalar.is_float())
            && self.has_matrices
            && !self.floats_are_bits
            && has_room
    }

    /// As in DXC, the columns of a SPIR-V matrix are HLSL's rows. A matrix that a buffer stores by
    /// columns is thus `RowMajor`, and takes the two indices of the IR's array in reverse.
    pub(super) fn is_transposed(self, types: &lanec_ir::Types, ty: Type) -> bool {
        matches!(&types[ty], TypeData::Array(array)
            if self.has_layout && array.matrix == Some(Major::Column) && self.is_matrix(types, array))
    }

    pub(super) fn apply(self, numbers: Numbers) -> Numbers {
        if self.floats_are_bits { numbers.as_bits() } else { numbers }.signed(self.is_signed)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Stored {
    pub(super) id: Id,
    pub(super) has_16_bits: bool,
    /// The stride and order of a matrix or of arrays of them, which the member that holds them
    /// states.
    matrix: Option<(u32, Decoration)>,
}

/// The size of an aggregate that ends in an array, with the padding of its last element; otherwise
/// 0.
fn padded_size(types: &lanec_ir::Types, ty: Type) -> u32 {
    match &types[ty] {
        TypeData::Array(array) => {
            array.stride.unwrap_or(0).saturating_mul(array.length.unwrap_or(1))
        }
        TypeData::Struct(fields) => fields
            .members
            .last()
            .map_or(0, |last| last.offset.saturating_add(padded_size(types, last.ty))),
        _ => 0,
    }
}

/// The members of a buffer's block, if its contents are a struct. Other contents are the block's
/// only member.
pub(super) fn block_members<'m>(
    types: &'m lanec_ir::Types,
    buffer: &BufferType,
) -> Option<&'m [Member]> {
    if let TypeData::Struct(fields) = &types[buffer.contents] {
        Some(&fields.members)
    } else {
        None
    }
}

/// What HLSL calls the kind of buffer.
pub(super) fn buffer_type_name(buffer: &BufferType) -> String {
    let prefix = match buffer.access {
        _ if !matches!(buffer.kind, BufferKind::Structured | BufferKind::Bytes) => "",
        Access::Read => "",
        Access::RasterizerOrdered => "RasterizerOrdered",
        Access::Write | Access::ReadWrite => "RW",
    };
    let kind = match buffer.kind {
        BufferKind::Constant => "ConstantBuffer",
        BufferKind::Texture => "TextureBuffer",
        BufferKind::PushConstant => "PushConstant",
        BufferKind::ShaderRecord => "ShaderRecordBufferKHR",
        BufferKind::Structured => "StructuredBuffer",
        BufferKind::Append => "AppendStructuredBuffer",
        BufferKind::Consume => "ConsumeStructuredBuffer",
        BufferKind::Bytes => "ByteAddressBuffer",
    };
    [prefix, kind].concat()
}

impl Shader<'_> {
    pub(super) fn stored_type(&mut self, ty: Type, form: Form) -> Stored {
        if !self.module.types.is_aggregate(ty) && self.module.types.space(ty).is_none() {
            let numbers = form.apply(self.numbers(ty));
            return Stored {
                id: self.number_type(numbers),
                has_16_bits: numbers.scalar.bits() == 16,
                matrix: None,
            };
        }
        if let Some(&known) = self.flavour.stored_types.get(&(ty, form)) {
            return known;
        }
        let stored = match &self.module.types[ty] {
            TypeData::Array(array) if form != Form::default() => self.stored_array(array, form),
            TypeData::Struct(fields) if form != Form::default() => {
                let stored = self.stored_struct(&fields.members, form);
                self.name(stored.id, &fields.name);
                stored
            }
            _ => Stored { id: self.ty(ty), ..Stored::default() },
        };
        self.flavour.stored_types.insert((ty, form), stored);
        stored
    }

    fn stored_array(&mut self, array: &ArrayType, form: Form) -> Stored {
        let element = self.stored_type(array.element, form);
        if let Some(count) = array.length.filter(|_| form.is_matrix(&self.module.types, array)) {
            let vector = self.numbers(array.element);
            let (operands, order) = if form.has_layout && array.matrix == Some(Major::Column) {
                (
                    [self.number_type(vector.with_components(count)), vector.components],
                    Decoration::RowMajor,
                )
            } else {
                ([element.id, count], Decoration::ColMajor)
            };
            let matrix = array.stride.map(|stride| (stride, order));
            return Stored { id: self.declare(Op::TypeMatrix, &operands), matrix, ..element };
        }
        let Some(stride) = array.stride.filter(|_| form.has_layout) else {
            return Stored { id: self.array_type(element.id, array.length), ..element };
        };
        let (op, operands) = self.array_declaration(element.id, array.length);
        let id = self.declare_distinct(op, &operands);
        self.decorate(id, Decoration::ArrayStride, &[stride]);
        Stored { id, ..element }
    }

    pub(super) fn stored_struct(&mut self, members: &[Member], form: Form) -> Stored {
        self.check_limit(super::rules::MEMBERS, members.len());
        let parts: Vec<Stored> = (0..members.len())
            .map(|at| {
                self.stored_type(members[at].ty, form.of_member(&self.module.types, members, at))
            })
            .collect();
        let id = self
            .declare_distinct(Op::TypeStruct, &parts.iter().map(|part| part.id).collect::<Words>());
        for ((member, part), index) in
            members.iter().zip(&parts).zip(0..).filter(|_| form.has_layout)
        {
            if !member.name.is_empty() {
                self.sections.names.push_text(Op::MemberName, &[id, index], &member.name, &[]);
            }
            self.decorate_member(id, index, Decoration::Offset, &[member.offset]);
            if let Some((stride, order)) = part.matrix {
                self.decorate_member(id, index, Decoration::MatrixStride, &[stride]);
                self.decorate_member(id, index, order, &[]);
            }
            if member.is_relaxed_precision {
                self.decorate_member(id, index, Decoration::RelaxedPrecision, &[]);
            }
        }
        for (member, index) in members.iter().zip(0..) {
            let mut decorations = member.inline_decorations.clone();
            decorations.retain(|it| !form.has_layout || it.number != lanec_ir::decorations::OFFSET);
            self.decorate_inline(&[id, index], &decorations);
        }
        Stored { id, has_16_bits: parts.iter().any(|part| part.has_16_bits), matrix: None }
    }

    pub(super) fn buffer_class(&self, buffer: &BufferType) -> StorageClass {
        match buffer.kind {
            BufferKind::Constant => StorageClass::Uniform,
            BufferKind::PushConstant => StorageClass::PushConstant,
            BufferKind::ShaderRecord => StorageClass::ShaderRecordBufferKHR,
            _ if self.version < Version(3) => StorageClass::Uniform,
            _ => StorageClass::StorageBuffer,
        }
    }

    /// The struct that a variable of a buffer holds. `name` is that of a `cbuffer` or `tbuffer`.
    pub(super) fn block_type(
        &mut self,
        ty: Type,
        buffer: &BufferType,
        view: View,
        name: Option<&str>,
    ) -> Id {
        if let Some(known) = self.flavour.block_types.get(&(ty, view)) {
            return known.id;
        }
        let only =
            |name: &str, ty, kind| [Member { name: name.into(), kind, ..Member::unnamed(ty) }];
        let form = Form::of_block(view);
        let members = block_members(&self.module.types, buffer);
        let block = match (view, members) {
            (View::Counter, _) => {
                self.stored_struct(&only("counter", Type::I32, Some(NumberKind::Signed)), form)
            }
            (View::Scalars(scalar), _) => self.block_of_scalars(scalar),
            (_, Some(members)) => self.stored_struct(members, form),
            (_, None) => self.stored_struct(&only("", buffer.contents, buffer.element_kind), form),
        };
        let block_name = if view == View::Counter {
            "ACSBuffer.counter".into()
        } else {
            name.map_or_else(|| self.block_name(buffer), str::to_owned)
        };
        self.name(block.id, &format!("type.{block_name}"));

        let is_storage = buffer.kind.space() == lanec_ir::AddressSpace::Storage;
        let is_old_storage = is_storage && self.buffer_class(buffer) == StorageClass::Uniform;
        self.decorate(
            block.id,
            if is_old_storage { Decoration::BufferBlock } else { Decoration::Block },
            &[],
        );
        if is_storage && buffer.access == Access::Read && view != View::Counter {
            for member in 0..members.map_or(1, <[Member]>::len) {
                self.decorate_member(block.id, member as u32, Decoration::NonWritable, &[]);
            }
        }
        if block.has_16_bits {
            self.require(match buffer.kind {
                BufferKind::Constant => Capability::UniformAndStorageBuffer16BitAccess,
                BufferKind::PushConstant => Capability::StoragePushConstant16,
                _ => Capability::StorageBuffer16BitAccess,
            });
        }
        self.flavour.block_types.insert((ty, view), block);
        block.id
    }

    fn block_of_scalars(&mut self, scalar: Type) -> Stored {
        let array = ArrayType {
            element: scalar,
            length: None,
            stride: Some(scalar.bits() / 8),
            matrix: None,
        };
        let scalars = self.stored_array(&array, Form::of_block(View::Declared));
        let id = self.declare_distinct(Op::TypeStruct, &[scalars.id]);
        self.decorate_member(id, 0, Decoration::Offset, &[0]);
        Stored { id, ..scalars }
    }

    fn block_name(&self, buffer: &BufferType) -> String {
        let types = &self.module.types;
        let element = if let TypeData::Array(array) = types[buffer.contents] {
            array.element
        } else {
            buffer.contents
        };
        let element_name = match &types[element] {
            TypeData::Struct(fields) => fields.name.to_string(),
            TypeData::Void | TypeData::Array(_) => return buffer_type_name(buffer),
            _ => number_name(self.numbers(element), buffer.element_kind),
        };
        format!("{}.{element_name}", buffer_type_name(buffer))
    }
}

fn number_name(numbers: Numbers, kind: Option<NumberKind>) -> String {
    let sign = if numbers.scalar.is_int() && kind != Some(NumberKind::Signed) { "u" } else { "" };
    let scalar = match numbers.scalar {
        Type::I16 => "short",
        Type::I64 => "long",
        Type::F16 => "half",
        Type::F32 => "float",
        Type::F64 => "double",
        _ => "int",
    };
    if numbers.components == 1 {
        format!("{sign}{scalar}")
    } else {
        format!("v{}{sign}{scalar}", numbers.components)
    }
}
