//! C's types as those of the IR.

use lanec_cl_builtins::Number;
use lanec_ir::{AddressSpace, ArrayType, Member, StructType, Type, TypeData, Types};

use super::{Lowerer, Unit};
use crate::types::{RecordId, Ty, TypeKind};

impl Unit<'_> {
    /// The type of a value. That of a `bool` differs from its type in memory.
    pub(super) fn value_type(&mut self, types: &mut Types, ty: Ty) -> Type {
        match self.program.types.kind(ty) {
            TypeKind::Void => Type::VOID,
            TypeKind::Number(number, components) => types.vector(number.ir(), components.into()),
            _ => self.memory_type(types, ty),
        }
    }

    /// The type in memory. A type that has no size counts as one byte.
    pub(super) fn memory_type(&mut self, types: &mut Types, ty: Ty) -> Type {
        if let Some(known) = self.types[ty.id] {
            return known;
        }
        let own = &self.program.types;
        let lowered = match own.kind(ty) {
            TypeKind::Void | TypeKind::Function(_) | TypeKind::Number(Number::Bool, _) => Type::I8,
            TypeKind::Pointer(pointee) => {
                types.pointer(pointee.space.unwrap_or(AddressSpace::Function))
            }
            TypeKind::Block(_) => types.pointer(AddressSpace::Generic),
            TypeKind::Array(element, length) => {
                let stride = Some(own.size(element));
                let element = self.memory_type(types, element);
                types.intern(TypeData::Array(ArrayType {
                    element,
                    length: Some(length.unwrap_or(0)),
                    stride,
                    matrix: None,
                }))
            }
            TypeKind::Record(record) => self.record_type(types, record),
            _ => own
                .as_builtin(ty)
                .expect("the table knows the other types")
                .ir(types, self.options.address_bits),
        };
        *self.types[ty.id].insert(lowered)
    }

    /// The IR type of a struct or a union. A union becomes words as wide as its alignment, so that
    /// copying its value loses no member's bytes.
    fn record_type(&mut self, types: &mut Types, id: RecordId) -> Type {
        let record = &self.program.types.records[id];
        let Some(layout) = record.layout else { return Type::I8 };
        let mut members = Vec::new();
        if record.is_union && layout.size > 0 {
            let word = layout.alignment.min(8);
            let element = Number::integer(8 * word, false).ir();
            let length = Some(layout.size as u32 / word);
            members.push(Member::unnamed(types.intern(TypeData::Array(ArrayType {
                element,
                length,
                stride: Some(word),
                matrix: None,
            }))));
        }
        for field in record.fields.iter().filter(|field| field.member.is_some()) {
            let name = self.context.names.resolve(field.name).into();
            let ty = self.memory_type(types, field.ty);
            members.push(Member { name, offset: field.offset, ..Member::unnamed(ty) });
        }
        let name = self.context.names.resolve(record.name).into();
        types.intern(TypeData::Struct(Box::new(StructType {
            name,
            members,
            size: Some(layout.size as u32),
            ..StructType::default()
        })))
    }
}

impl Lowerer<'_, '_, '_> {
    pub(super) fn value_type(&mut self, ty: Ty) -> Type {
        self.unit.value_type(&mut self.builder.module.types, ty)
    }

    pub(super) fn memory_type(&mut self, ty: Ty) -> Type {
        self.unit.memory_type(&mut self.builder.module.types, ty)
    }

    pub(super) fn size_constant(&mut self, bytes: u32) -> lanec_ir::Value {
        self.builder.int(Number::integer(self.unit.options.address_bits, false).ir(), bytes.into())
    }
}
