//! HLSL's types. A matrix's order belongs to the declaration that stores it, not to its type.

mod name;
mod numeric;
mod object;

use cranelift_entity::{PrimaryMap, entity_impl};
use lanec_ir::Major;
use lanec_source::{Span, Symbol};
use lanec_syntax::Arena;
use rustc_hash::FxHashMap;

pub(crate) use self::numeric::{Kind, Numeric, NumericShape};
pub(crate) use self::object::{EMPTY_NODES, Object, ObjectKind, TextureKind};
use crate::tree::Decorations;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Ty {
    /// Stands in after an error has been reported, and fits everywhere.
    Error,
    Void,
    String,
    Numeric(Numeric),
    Enum(EnumId),
    Struct(StructId),
    Array(ArrayId),
    Object(ObjectId),
}

impl Ty {
    pub(crate) const BOOL: Ty = Ty::scalar(Kind::Bool);
    pub(crate) const INT: Ty = Ty::scalar(Kind::Int);
    pub(crate) const UINT: Ty = Ty::scalar(Kind::Uint);
    pub(crate) const FLOAT: Ty = Ty::scalar(Kind::Float);

    pub(crate) const fn scalar(kind: Kind) -> Ty {
        Ty::Numeric(Numeric { kind, shape: NumericShape::Scalar })
    }

    pub(crate) const fn vector(kind: Kind, components: u8) -> Ty {
        Ty::Numeric(Numeric { kind, shape: NumericShape::Vector(components as u16) })
    }

    pub(crate) fn is_long_vector(self) -> bool {
        self.numeric().is_some_and(|number| number.shape.is_long())
    }

    pub(crate) fn numeric(self) -> Option<Numeric> {
        if let Ty::Numeric(numeric) = self { Some(numeric) } else { None }
    }
}

macro_rules! handles {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $name(u32);
        entity_impl!($name);
    )*};
}
pub(crate) use handles;

handles!(EnumId, StructId, ArrayId, ObjectId, NamespaceId);

/// The namespace or struct that a name is declared in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Home {
    #[default]
    Global,
    Namespace(NamespaceId),
    Struct(StructId),
}

#[derive(Clone, Copy)]
pub(crate) struct Namespace {
    pub(crate) name: Symbol,
    pub(crate) home: Home,
}

/// What a template was given to make a struct or a function.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TemplateArgument {
    Type(Ty),
    Value(i128),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Array {
    pub(crate) element: Ty,
    pub(crate) length: Option<u32>,
}

#[derive(Clone)]
pub(crate) struct Enum {
    pub(crate) name: Symbol,
    pub(crate) kind: Kind,
    pub(crate) home: Home,
    pub(crate) is_scoped: bool,
    /// Whether a bit-field of it has a sign. With no underlying type, only a negative enumerator
    /// gives it one.
    pub(crate) has_sign: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Struct {
    pub(crate) name: String,
    pub(crate) home: Home,
    pub(crate) template_arguments: Vec<TemplateArgument>,
    /// Whether it is declared with `class`, which only its mangled name shows.
    pub(crate) is_class: bool,
    /// Whether it has the attribute `NodeTrackRWInputSharing`.
    pub(crate) tracks_sharing: bool,
    /// Each base class comes first, as a field of its own.
    pub(crate) fields: Vec<Field>,
    /// What is stored: one slot a field, except that adjacent bit-fields share one.
    pub(crate) slots: Vec<Slot>,
    /// Each direct base with its slot. A nameless member counts as one.
    pub(crate) bases: Vec<(u32, StructId)>,
    pub(crate) is_complete: bool,
    /// Whether members with no offset of their own come after all that have one, as loose globals
    /// do.
    pub(crate) fixed_members_first: bool,
    /// Whether the members are the variables of a `cbuffer` or `tbuffer`, or the loose globals.
    pub(crate) is_block: bool,
    pub(crate) contents: Contents,
    pub(crate) holds_array: bool,
    pub(crate) holds_precise: bool,
    pub(crate) holds_long_vector: bool,
    /// The depth to which structs and arrays nest in this struct.
    pub(crate) depth: u32,
    /// The number of its slots, and of their slots in turn. An array counts as one element.
    pub(crate) member_count: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Field {
    pub(crate) ty: Ty,
    pub(crate) slot: u32,
    pub(crate) bits: Option<Bits>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Bits {
    pub(crate) has_sign: bool,
    pub(crate) offset: u8,
    pub(crate) width: u8,
}

#[derive(Clone)]
pub(crate) struct Slot {
    pub(crate) name: Symbol,
    pub(crate) ty: Ty,
    pub(crate) order: Major,
    pub(crate) is_const: bool,
    pub(crate) decorations: Decorations,
    /// Its index among the slots that hold numbers, which alone a buffer stores.
    pub(crate) stored_index: Option<u32>,
    /// The number of values of the slot's type that `sizeof` counts. That is 1, except for
    /// bit-fields that Vulkan packs otherwise.
    pub(crate) copies_in_c: u8,
    /// The number of values of the slot's type that count towards its struct's stride in a Vulkan
    /// buffer.
    pub(crate) copies_in_stride: u8,
    /// The name and the width of each bit-field that it holds, with those that only pad.
    pub(crate) bit_fields: Vec<(Symbol, u8)>,
    pub(crate) span: Span,
}

/// What `vk::SpirvType`, `vk::SpirvOpaqueType` or `vk::ext_type` names.
#[derive(Clone, Default)]
pub(crate) struct InlineType {
    /// The number of a `vk::ext_type`, whose opcode is 0 until a call defines it.
    pub(crate) defined_as: Option<u32>,
    pub(crate) opcode: u32,
    /// Both are 0 for an opaque type.
    pub(crate) size: u32,
    pub(crate) alignment: u32,
    pub(crate) operands: Vec<Ty>,
    pub(crate) requirements: lanec_ir::SpirvRequirements,
}

/// What a type holds once arrays and structs are flattened. The counts saturate.
#[derive(Clone, Copy, Default)]
pub(crate) struct Contents {
    pub(crate) numbers: u32,
    pub(crate) objects: u32,
}

impl Contents {
    pub(crate) fn total(self) -> u32 {
        self.numbers.saturating_add(self.objects)
    }

    pub(crate) fn plus(self, other: Contents) -> Contents {
        let numbers = self.numbers.saturating_add(other.numbers);
        let objects = self.objects.saturating_add(other.objects);
        Contents { numbers, objects }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Types {
    pub(crate) namespaces: PrimaryMap<NamespaceId, Namespace>,
    pub(crate) enums: PrimaryMap<EnumId, Enum>,
    pub(crate) structs: Arena<StructId, Struct>,
    pub(crate) arrays: PrimaryMap<ArrayId, Array>,
    pub(crate) objects: PrimaryMap<ObjectId, Object>,
    pub(crate) inline_types: Vec<InlineType>,
    array_ids: FxHashMap<Array, ArrayId>,
    object_ids: FxHashMap<Object, ObjectId>,
}

impl Types {
    /// Freezes the structs, and estimates the memory that a clone will not share with earlier ones.
    pub(crate) fn freeze(&mut self) -> usize {
        // A struct's members take several times the room of the struct itself.
        self.structs.freeze() * 6
            + self.enums.len() * size_of::<Enum>()
            + self.arrays.len() * 3 * size_of::<Array>()
            + self.objects.len() * 3 * size_of::<Object>()
    }

    pub(crate) fn array_of(&mut self, element: Ty, length: Option<u32>) -> Ty {
        let array = Array { element, length };
        Ty::Array(*self.array_ids.entry(array).or_insert_with(|| self.arrays.push(array)))
    }

    pub(crate) fn object_type(&mut self, object: Object) -> Ty {
        Ty::Object(*self.object_ids.entry(object).or_insert_with(|| self.objects.push(object)))
    }

    pub(crate) fn inline_position(&mut self, wanted: InlineType) -> usize {
        let numbers = |it: &InlineType| [it.opcode, it.size, it.alignment];
        let is_wanted = |known: &InlineType| {
            known.defined_as == wanted.defined_as
                && (known.defined_as.is_some()
                    || numbers(known) == numbers(&wanted) && known.operands == wanted.operands)
        };
        self.inline_types.iter().position(is_wanted).unwrap_or_else(|| {
            self.inline_types.push(wanted);
            self.inline_types.len() - 1
        })
    }

    pub(crate) fn inline_type(&mut self, wanted: InlineType) -> Ty {
        let kind = ObjectKind::Spirv { is_opaque: wanted.size == 0 };
        let number = self.inline_position(wanted) as u32;
        self.object_type(Object { number, ..Object::new(kind, Ty::Void) })
    }

    /// Whether this is a type of inline SPIR-V, and if so, whether it is opaque.
    pub(crate) fn opacity(&self, ty: Ty) -> Option<bool> {
        if let ObjectKind::Spirv { is_opaque } = self.object(ty)?.kind {
            Some(is_opaque)
        } else {
            None
        }
    }

    #[inline]
    pub(crate) fn array(&self, ty: Ty) -> Option<Array> {
        if let Ty::Array(id) = ty { Some(self.arrays[id]) } else { None }
    }

    #[inline]
    pub(crate) fn object(&self, ty: Ty) -> Option<Object> {
        if let Ty::Object(id) = ty { Some(self.objects[id]) } else { None }
    }

    /// A number as itself, and an enum as its underlying type.
    #[inline]
    pub(crate) fn arithmetic(&self, ty: Ty) -> Option<Numeric> {
        match ty {
            Ty::Numeric(numeric) => Some(numeric),
            Ty::Enum(id) => {
                Some(Numeric { kind: self.enums[id].kind, shape: NumericShape::Scalar })
            }
            _ => None,
        }
    }

    /// The type inside any number of arrays, and how many of it there are, if that is known.
    #[inline]
    pub(crate) fn innermost(&self, mut ty: Ty) -> (Ty, Option<u32>) {
        let mut count = Some(1u32);
        while let Some(Array { element, length }) = self.array(ty) {
            (ty, count) =
                (element, count.zip(length).map(|(count, length)| count.saturating_mul(length)));
        }
        (ty, count)
    }

    #[inline]
    pub(crate) fn contents(&self, ty: Ty) -> Contents {
        match ty {
            Ty::Array(id) => self.contents_of_array(self.arrays[id]),
            Ty::Numeric(numeric) => Contents { numbers: numeric.shape.count(), objects: 0 },
            Ty::Enum(_) => Contents { numbers: 1, objects: 0 },
            Ty::Struct(id) => self.structs[id].contents,
            Ty::Object(id) if self.objects[id].kind.is_data() => {
                Contents { numbers: 1, objects: 0 }
            }
            Ty::Object(_) => Contents { numbers: 0, objects: 1 },
            _ => Contents::default(),
        }
    }

    #[inline(never)]
    fn contents_of_array(&self, array: Array) -> Contents {
        let (innermost, count) = self.innermost(array.element);
        let one = self.contents(innermost);
        let count = count.zip(array.length).map_or(1, |(a, b)| a.saturating_mul(b));
        Contents {
            numbers: one.numbers.saturating_mul(count),
            objects: one.objects.saturating_mul(count),
        }
    }

    /// Whether two types differ at most in the order in which an object stores its matrices.
    #[inline]
    pub(crate) fn are_alike(&self, first: Ty, second: Ty) -> bool {
        match (first, second) {
            _ if first == second => true,
            (Ty::Object(first), Ty::Object(second)) => {
                let second = self.objects[second];
                Object { order: second.order, ..self.objects[first] } == second
            }
            (Ty::Array(first), Ty::Array(second)) => {
                let (first, second) = (self.arrays[first], self.arrays[second]);
                first.length == second.length && self.are_alike(first.element, second.element)
            }
            _ => false,
        }
    }

    pub(crate) fn is_matrices(&self, ty: Ty) -> bool {
        self.innermost(ty).0.numeric().is_some_and(|number| number.shape.is_matrix())
    }

    /// The same type, except that an object whose elements are matrices stores them in `order`.
    pub(crate) fn with_order(&mut self, ty: Ty, order: Major) -> Ty {
        match (self.object(ty), self.array(ty)) {
            (Some(object), _) if self.is_matrices(object.element) => {
                self.object_type(Object { order, ..object })
            }
            (_, Some(Array { element, length })) => {
                let element = self.with_order(element, order);
                self.array_of(element, length)
            }
            _ => ty,
        }
    }

    pub(crate) fn holds_array(&self, ty: Ty) -> bool {
        matches!(ty, Ty::Array(_)) || matches!(ty, Ty::Struct(id) if self.structs[id].holds_array)
    }

    pub(crate) fn holds_long_vector(&self, ty: Ty) -> bool {
        match self.innermost(ty).0 {
            Ty::Struct(id) => self.structs[id].holds_long_vector,
            other => other.is_long_vector(),
        }
    }

    /// Whether some object within a type is of a kind that `is_sought`.
    pub(crate) fn holds_object(&self, ty: Ty, is_sought: fn(ObjectKind) -> bool) -> bool {
        match self.innermost(ty).0 {
            _ if self.contents(ty).objects == 0 => false,
            Ty::Struct(id) => {
                self.structs[id].slots.iter().any(|it| self.holds_object(it.ty, is_sought))
            }
            other => self.object(other).is_some_and(|object| is_sought(object.kind)),
        }
    }

    pub(crate) fn holds_precise(&self, ty: Ty) -> bool {
        matches!(self.innermost(ty).0, Ty::Struct(id) if self.structs[id].holds_precise)
    }

    pub(crate) fn member_count(&self, ty: Ty) -> u32 {
        if let Ty::Struct(id) = self.innermost(ty).0 { self.structs[id].member_count } else { 0 }
    }

    pub(crate) fn has_bit_fields(&self, ty: Ty) -> bool {
        matches!(ty, Ty::Struct(id) if self.structs[id].fields.iter().any(|field| field.bits.is_some()))
    }

    /// How many slots, elements, rows or components a type has.
    pub(crate) fn part_count(&self, ty: Ty) -> u32 {
        match ty {
            Ty::Struct(id) => self.structs[id].slots.len() as u32,
            Ty::Array(id) => self.arrays[id].length.unwrap_or(0),
            Ty::Numeric(Numeric { shape: NumericShape::Matrix(rows, _), .. }) => rows.into(),
            Ty::Numeric(Numeric { shape: NumericShape::Vector(count), .. }) => count.into(),
            _ => 1,
        }
    }

    /// The type of a slot, element, row or component. Only a struct looks at `index`.
    pub(crate) fn part(&self, ty: Ty, index: u32) -> Ty {
        match ty {
            Ty::Struct(id) => self.structs[id].slots[index as usize].ty,
            Ty::Array(id) => self.arrays[id].element,
            Ty::Numeric(Numeric { kind, shape: NumericShape::Matrix(_, columns) }) => {
                Ty::vector(kind, columns)
            }
            Ty::Numeric(numeric) => Ty::scalar(numeric.kind),
            Ty::Object(id) => self.objects[id].element,
            other => other,
        }
    }

    /// The slots that lead from a class to one of its bases.
    pub(crate) fn path_to_base(&self, derived: StructId, base: StructId) -> Option<Vec<u32>> {
        if derived == base {
            return Some(Vec::new());
        }
        self.structs[derived].bases.iter().find_map(|&(slot, inner)| {
            self.path_to_base(inner, base).map(|rest| std::iter::once(slot).chain(rest).collect())
        })
    }
}
