//! Types. A struct is packed, with its padding spelt out, so that its members lie where our layout
//! puts them.

use lanec_ir::{AddressSpace, StructType, Type, TypeData};

use super::Writer;
use crate::tree::{self, FloatType, Struct, TypeKind};

/// A field of an LLVM struct.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Slot {
    Member(usize),
    Padding(u64),
}

impl Writer<'_> {
    pub fn ty(&mut self, ty: Type) -> tree::Type {
        self.types[ty].unwrap_or_else(|| {
            let made = self.new_type(ty);
            self.types[ty] = Some(made);
            made
        })
    }

    pub fn pointer_type(&mut self, space: AddressSpace) -> tree::Type {
        let number = self.dialect.space_number(space);
        if number.is_none() {
            self.unsupported(format_args!("memory of the kind `{}` on this target", space.name()));
        }
        self.out.tree.types.pointer(number.unwrap_or(0))
    }

    fn new_type(&mut self, ty: Type) -> tree::Type {
        let module = self.module;
        let kind = match &module.types[ty] {
            TypeData::Void => TypeKind::Void,
            TypeData::Bool | TypeData::Int(_) => TypeKind::Integer(ty.bits()),
            TypeData::Float(16) => TypeKind::Float(FloatType::Half),
            TypeData::Float(32) => TypeKind::Float(FloatType::Float),
            TypeData::Float(_) => TypeKind::Float(FloatType::Double),
            &TypeData::Vector(scalar, count) => {
                TypeKind::Vector { length: count.into(), element: self.ty(scalar) }
            }
            TypeData::Array(array) => TypeKind::Array {
                length: array.length.unwrap_or(0).into(),
                element: self.padded_element(ty),
            },
            TypeData::Struct(fields) => self.named_struct(ty, fields),
            object if let Some(own) = self.dialect.object_type(&mut self.out, object) => {
                return own;
            }
            _ if let Some(space) = self.space_of(ty) => return self.pointer_type(space),
            _ => {
                let stand_in = self.unsupported("this kind of object on this target");
                return self.out.type_of(stand_in);
            }
        };
        self.out.tree.types.intern(kind)
    }

    fn named_struct(&mut self, ty: Type, fields: &StructType) -> TypeKind {
        let slots = self.slots(ty, fields).into_iter().map(|slot| match slot {
            Slot::Member(index) => self.ty(fields.members[index].ty),
            Slot::Padding(bytes) => self.out.bytes_type(bytes),
        });
        let body = Struct { fields: slots.collect(), packed: true };
        let name = self.out.symbol(&format!("struct.{}.{}", fields.name, ty.as_u32()));
        self.out.tree.types.definitions.insert(name, Some(body));
        TypeKind::Named(name)
    }

    /// The type of an array's element. Where the stride is longer, it is a pair with the padding.
    pub(super) fn padded_element(&mut self, array: Type) -> tree::Type {
        let element = self.ty(self.module.types.placed_part(array, 0).1);
        match self.element_padding(array) {
            0 => element,
            bytes => {
                let padding = self.out.bytes_type(bytes);
                self.out.struct_type(&[element, padding], true)
            }
        }
    }

    fn space_of(&self, ty: Type) -> Option<AddressSpace> {
        self.module.types.space(ty).or_else(|| self.dialect.object_space(self.module, ty))
    }

    pub(super) fn is_narrow(&self, ty: Type) -> bool {
        self.module.types.space(ty).is_some_and(|space| self.dialect.is_narrow(space))
    }

    pub(super) fn size(&self, ty: Type) -> u64 {
        self.module.types.padded_size(ty) as u64
    }

    /// The bytes that LLVM sets aside for the type. They may be fewer than our layout gives it.
    fn occupied(&self, ty: Type) -> u64 {
        match &self.module.types[ty] {
            TypeData::Vector(Type::BOOL, count) => count.div_ceil(8).into(),
            _ if self.space_of(ty).is_some_and(|space| self.dialect.is_narrow(space)) => 4,
            _ => self.size(ty),
        }
    }

    /// An alignment that an instruction states, where 0 means that of the type's widest scalar.
    pub(super) fn alignment_or_natural(&self, stated: u32, ty: Type) -> u32 {
        match stated {
            0 => self
                .module
                .types
                .alignment(ty)
                .min(self.occupied(ty).max(1).next_power_of_two() as u32),
            _ => stated,
        }
    }

    pub(super) fn element_padding(&mut self, array: Type) -> u64 {
        let element = self.module.types.placed_part(array, 0).1;
        self.gap(self.occupied(element), self.module.types.stride(array) as u64)
    }

    fn gap(&mut self, end: u64, start: u64) -> u64 {
        start.checked_sub(end).unwrap_or_else(|| {
            self.unsupported("a whole value whose parts are packed more tightly than LLVM's types");
            0
        })
    }

    pub(super) fn slots(&mut self, ty: Type, fields: &StructType) -> Vec<Slot> {
        let mut slots = Vec::new();
        let mut end = 0;
        for (index, member) in fields.members.iter().enumerate() {
            let start = self.module.types.placed_part(ty, index as u32).0 as u64;
            slots.extend([Slot::Padding(self.gap(end, start)), Slot::Member(index)]);
            end = start + self.occupied(member.ty);
        }
        slots.push(Slot::Padding(self.gap(end, self.size(ty))));
        slots.retain(|&slot| slot != Slot::Padding(0));
        slots
    }

    /// The indices by which `extractvalue` reaches a member or an element.
    pub(super) fn part_path(&mut self, whole: Type, index: u32) -> Box<[u32]> {
        let module = self.module;
        match &module.types[whole] {
            TypeData::Struct(fields) => {
                let slots = self.slots(whole, fields).into_iter();
                [slots.take_while(|&slot| slot != Slot::Member(index as usize)).count() as u32]
                    .into()
            }
            _ if self.element_padding(whole) > 0 => [index, 0].into(),
            _ => [index].into(),
        }
    }
}
