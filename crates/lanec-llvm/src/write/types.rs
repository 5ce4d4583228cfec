//! Types and their layouts. A struct is packed, with its padding spelt out.

use std::fmt::Write;

use lanec_ir::{AddressSpace, StructType, Type, TypeData};

use super::{Writer, list};

impl Writer<'_> {
    pub fn ty(&mut self, ty: Type) -> String {
        if self.type_names[ty].is_none() {
            self.type_names[ty] = Some(self.spell(ty));
        }
        self.type_names[ty].clone().unwrap_or_default()
    }

    pub fn pointer_type(&mut self, space: AddressSpace) -> String {
        match self.dialect.space_number(space) {
            Some(0) => "ptr".into(),
            Some(number) => format!("ptr addrspace({number})"),
            None => {
                self.unsupported(format_args!(
                    "memory of the kind `{}` on this target",
                    space.name()
                ))
                .ty
            }
        }
    }

    fn spell(&mut self, ty: Type) -> String {
        let module = self.module;
        match &module.types[ty] {
            TypeData::Void => "void".into(),
            TypeData::Bool | TypeData::Int(_) => format!("i{}", ty.bits()),
            TypeData::Float(bits) => ["half", "float", "double"][bits.ilog2() as usize - 4].into(),
            TypeData::Vector(lane, lanes) => format!("<{lanes} x {}>", self.ty(*lane)),
            TypeData::Array(array) => {
                let (length, element) = (array.length.unwrap_or(0), self.ty(array.element));
                match self.element_padding(ty) {
                    0 => format!("[{length} x {element}]"),
                    padding => format!("[{length} x <{{ {element}, [{padding} x i8] }}>]"),
                }
            }
            TypeData::Struct(fields) => {
                let slots = self.slots(ty, fields).into_iter().map(|slot| match slot {
                    Slot::Member(index) => self.ty(fields.members[index].ty),
                    Slot::Padding(bytes) => format!("[{bytes} x i8]"),
                });
                let (slots, name) = (
                    list(slots),
                    format!(
                        "%{}",
                        super::quoted(format!("struct.{}.{}", fields.name, ty.as_u32()))
                    ),
                );
                _ = writeln!(self.type_definitions, "{name} = type <{{ {slots} }}>");
                name
            }
            object if let Some(name) = self.dialect.object_type(object) => name,
            _ => match self.space_of(ty) {
                Some(space) => self.pointer_type(space),
                None => self.unsupported("this kind of object on this target").ty,
            },
        }
    }

    /// How intrinsics name a scalar or vector type.
    pub fn suffix(&self, ty: Type) -> String {
        let (lane, lanes) =
            (self.module.types.component_type(ty), self.module.types.components(ty));
        let scalar = format!("{}{}", if lane.is_float() { 'f' } else { 'i' }, lane.bits());
        if lanes == 1 { scalar } else { format!("v{lanes}{scalar}") }
    }

    pub(super) fn space_of(&self, ty: Type) -> Option<AddressSpace> {
        self.module.types.space(ty).or_else(|| self.dialect.object_space(self.module, ty))
    }

    pub(super) fn is_narrow(&self, ty: Type) -> bool {
        self.module.types.space(ty).is_some_and(|space| self.dialect.is_narrow(space))
    }

    /// With the padding after a vector of three lanes.
    pub fn size(&self, ty: Type) -> u64 {
        match &self.module.types[ty] {
            TypeData::Vector(lane, lanes) => {
                self.size(*lane) * u64::from(lanes.next_power_of_two())
            }
            TypeData::Array(array) => {
                self.stride(ty).saturating_mul(array.length.unwrap_or(0).into())
            }
            TypeData::Struct(fields) => fields
                .size
                .map_or_else(|| self.member_offset(fields, fields.members.len()), u64::from),
            _ if ty.is_scalar() => ty.bits().div_ceil(8).into(),
            // What the source sets aside for a pointer or an object, even where the machine's is narrower.
            _ => self.module.size_of(ty).into(),
        }
    }

    /// The bytes that LLVM sets aside for the type.
    fn occupied(&self, ty: Type) -> u64 {
        match &self.module.types[ty] {
            TypeData::Vector(Type::BOOL, lanes) => lanes.div_ceil(8).into(),
            _ if self.space_of(ty).is_some_and(|space| self.dialect.is_narrow(space)) => 4,
            _ => self.size(ty),
        }
    }

    /// That of the type's widest scalar.
    pub(super) fn alignment(&self, ty: Type) -> u32 {
        match &self.module.types[ty] {
            TypeData::Vector(lane, _) => self.alignment(*lane),
            TypeData::Array(array) => self.alignment(array.element),
            TypeData::Struct(fields) => {
                fields.members.iter().map(|each| self.alignment(each.ty)).max().unwrap_or(1)
            }
            _ => self.occupied(ty) as u32,
        }
    }

    pub(super) fn stride(&self, sequence: Type) -> u64 {
        match self.module.types[sequence] {
            TypeData::Array(array) => {
                array.stride.map_or_else(|| self.size(array.element), u64::from)
            }
            _ => self.size(self.module.types.component_type(sequence)),
        }
    }

    /// A struct with no visible layout gets C's. The index past the last member gives its size.
    pub(super) fn member_offset(&self, fields: &StructType, index: usize) -> u64 {
        if fields.size.is_some() {
            return fields.members[index].offset.into();
        }
        let aligned = |offset: u64, ty| {
            offset.checked_next_multiple_of(self.alignment(ty).into()).unwrap_or(offset)
        };
        let before = fields.members[..index].iter();
        let end = before
            .fold(0, |end, member| aligned(end, member.ty).saturating_add(self.size(member.ty)));
        let following = fields.members.get(index..=index).unwrap_or(&fields.members);
        following.iter().fold(end, |end, member| aligned(end, member.ty))
    }

    pub(super) fn element_padding(&mut self, array: Type) -> u64 {
        let element = self.module.types.part(array, 0).expect("an array has elements");
        self.gap(self.occupied(element), self.stride(array))
    }

    fn gap(&mut self, end: u64, start: u64) -> u64 {
        start.checked_sub(end).unwrap_or_else(|| {
            self.unsupported("a whole value whose parts are packed more tightly than LLVM's types");
            0
        })
    }

    pub(super) fn slots(&mut self, ty: Type, fields: &StructType) -> Vec<Slot> {
        let (mut slots, mut end) = (Vec::new(), 0);
        for (index, member) in fields.members.iter().enumerate() {
            let start = self.member_offset(fields, index);
            slots.extend([Slot::Padding(self.gap(end, start)), Slot::Member(index)]);
            end = start.saturating_add(self.occupied(member.ty));
        }
        slots.push(Slot::Padding(self.gap(end, self.size(ty))));
        slots.retain(|&slot| slot != Slot::Padding(0));
        slots
    }

    /// The indices by which `extractvalue` reaches a member or an element.
    pub(super) fn part_indices(&mut self, whole: Type, index: u32) -> String {
        let module = self.module;
        match &module.types[whole] {
            TypeData::Struct(fields) => {
                let slots = self.slots(whole, fields);
                slots
                    .iter()
                    .take_while(|&&slot| slot != Slot::Member(index as usize))
                    .count()
                    .to_string()
            }
            _ if self.element_padding(whole) > 0 => format!("{index}, 0"),
            _ => index.to_string(),
        }
    }
}

/// A member of an LLVM struct.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Slot {
    Member(usize),
    Padding(u64),
}
