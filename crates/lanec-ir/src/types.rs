//! Interned types. Two types are the same exactly when their handles are equal.

use std::hash::BuildHasher;
use std::ops::Index;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::sizes::Measures;
use crate::{BufferType, ImageType, MemoryModel, OpaqueType};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub struct Type(u32);
entity_impl!(Type, "type");

impl Type {
    pub const VOID: Type = Type(0);
    pub const BOOL: Type = Type(1);
    pub const I8: Type = Type(2);
    pub const I16: Type = Type(3);
    pub const I32: Type = Type(4);
    pub const I64: Type = Type(5);
    pub const F16: Type = Type(6);
    pub const F32: Type = Type(7);
    pub const F64: Type = Type(8);
    pub const I32X2: Type = Type(Type::I32.0 + SCALAR_COUNT);
    pub const SCALARS: [Type; SCALAR_COUNT as usize] =
        [Type::BOOL, Type::I8, Type::I16, Type::I32, Type::I64, Type::F16, Type::F32, Type::F64];

    /// Like `EntityRef::index`, for constant tables.
    pub(crate) const fn number(self) -> usize {
        self.0 as usize
    }

    pub fn int(bits: u32) -> Option<Type> {
        (bits.is_power_of_two() && (8..=64).contains(&bits))
            .then(|| Type(Type::I8.0 + bits.ilog2() - 3))
    }

    pub fn float(bits: u32) -> Option<Type> {
        (bits.is_power_of_two() && (16..=64).contains(&bits))
            .then(|| Type(Type::F16.0 + bits.ilog2() - 4))
    }

    /// A boolean, an integer or a float.
    pub fn is_scalar(self) -> bool {
        (Type::BOOL..=Type::F64).contains(&self)
    }

    pub fn is_int(self) -> bool {
        (Type::I8..=Type::I64).contains(&self)
    }

    pub fn is_float(self) -> bool {
        (Type::F16..=Type::F64).contains(&self)
    }

    /// The width of a scalar, and 0 for any other type.
    pub fn bits(self) -> u32 {
        [0, 1, 8, 16, 32, 64, 16, 32, 64].get(self.0 as usize).copied().unwrap_or(0)
    }
}

const SCALAR_COUNT: u32 = Type::F64.0;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeData {
    Void,
    Bool,
    /// Integers have no sign; operations do.
    Int(u8),
    Float(u8),
    /// From 2 to [`Types::MOST_COMPONENTS`] components of a scalar. Only what a library's function
    /// takes or gives may have 1.
    Vector(Type, u16),
    Array(ArrayType),
    Struct(Box<StructType>),
    /// Pointers have no pointee: loads, stores and access steps say what they expect.
    Pointer(AddressSpace),
    Buffer(BufferType),
    Image(ImageType),
    /// An image that brings its own sampler.
    SampledImage(ImageType),
    Sampler {
        comparison: bool,
    },
    AccelerationStructure,
    RayQuery,
    /// The outcome of a trace, which a shader can hold, reorder threads by, and shade later.
    HitObject,
    Node(crate::NodeType),
    Opaque(OpaqueType),
    Spirv(Box<crate::SpirvType>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ArrayType {
    pub element: Type,
    /// `None` where the length is known only at run time.
    pub length: Option<u32>,
    /// Bytes between elements, in memory whose layout the program can see.
    pub stride: Option<u32>,
    /// Set where the elements are the rows or columns of a source matrix. It matters only to
    /// interfaces.
    pub matrix: Option<Major>,
}

named_enum! {
    /// Which vectors of a matrix are stored whole.
    Major { Row, Column }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct StructType {
    pub name: Box<str>,
    /// The namespaces and structs around its declaration, as in `Outer::`, for reflection.
    pub qualifier: Box<str>,
    pub members: Vec<Member>,
    /// The members that hold no numbers, which only reflection lists. Each comes after as many of
    /// `members` as its number says.
    pub empty_members: Vec<(u32, Member)>,
    /// The size in bytes, in memory whose layout the program can see. Without it the offsets mean
    /// nothing.
    pub size: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Member {
    pub name: Box<str>,
    pub ty: Type,
    pub offset: u32,
    /// What the source calls the member's scalars, for reflection.
    pub kind: Option<NumberKind>,
    /// Whether the source gives those scalars minimum precision. They are stored in full.
    pub is_relaxed_precision: bool,
    /// Whether the source makes each of those scalars a vector, as in `float1`.
    pub is_vector_of_one: bool,
    /// The name and the width of each bit-field that an integer holds, from the lowest bit up.
    pub bit_fields: Vec<(Box<str>, u8)>,
    pub inline_decorations: Vec<crate::SpirvItem>,
}

impl Member {
    pub fn unnamed(ty: Type) -> Member {
        Member { ty, ..Member::default() }
    }
}

named_enum! {
    /// How the world outside the program reads a scalar. A `Bool` is stored as a 32-bit integer.
    NumberKind { Bool, Signed, Unsigned, Float }
}

named_enum! {
    AddressSpace {
        /// Made by `Op::Local`.
        Function,
        /// A global of which each invocation has its own copy.
        Private,
        Workgroup,
        /// Device memory reached by address.
        Global,
        GlobalDevice,
        GlobalHost,
        /// Read-only device memory reached by address.
        Constant,
        Generic,
        /// The contents of a constant buffer.
        Uniform,
        /// The contents of a structured, byte-address or texture buffer.
        Storage,
        PushConstant,
        ShaderRecord,
        /// One texel, for atomics only.
        Texel,
        Input,
        Output,
        RayPayload,
        IncomingRayPayload,
        HitAttribute,
        CallableData,
        IncomingCallableData,
        TaskPayload,
        /// A record of a work graph.
        NodeRecord,
        /// A storage class that inline SPIR-V names.
        Inline,
    }
}

#[derive(Clone, Debug)]
pub struct Types {
    data: PrimaryMap<Type, TypeData>,
    index: HashTable<Type>,
    pub(crate) measures: SecondaryMap<Type, Measures>,
    memory_model: MemoryModel,
}

impl Default for Types {
    fn default() -> Self {
        Types::new(MemoryModel::Logical)
    }
}

impl Index<Type> for Types {
    type Output = TypeData;

    fn index(&self, ty: Type) -> &TypeData {
        &self.data[ty]
    }
}

impl Types {
    pub const MOST_COMPONENTS: u32 = 1024;

    /// Scalars and their vectors of up to four components have fixed places, so the common types
    /// are never hashed.
    pub fn new(memory_model: MemoryModel) -> Types {
        use TypeData::{Bool, Float, Int, Vector, Void};
        let scalars =
            [Void, Bool, Int(8), Int(16), Int(32), Int(64), Float(16), Float(32), Float(64)];
        let vectors = (2..=4).flat_map(|components| {
            (1..=SCALAR_COUNT).map(move |scalar| Vector(Type(scalar), components))
        });
        Types {
            data: scalars.into_iter().chain(vectors).collect(),
            index: HashTable::new(),
            measures: SecondaryMap::new(),
            memory_model,
        }
    }

    pub fn memory_model(&self) -> MemoryModel {
        self.memory_model
    }

    pub fn intern(&mut self, wanted: TypeData) -> Type {
        let fixed = match wanted {
            TypeData::Void => Some(Type::VOID),
            TypeData::Bool => Some(Type::BOOL),
            TypeData::Int(bits) => Type::int(bits.into()),
            TypeData::Float(bits) => Type::float(bits.into()),
            TypeData::Vector(scalar, components @ 2..=4) if scalar.is_scalar() => {
                Some(self.vector(scalar, components.into()))
            }
            _ => None,
        };
        fixed.unwrap_or_else(|| {
            let hash = FxBuildHasher.hash_one(&wanted);
            self.index.find(hash, |&known| self.data[known] == wanted).copied().unwrap_or_else(
                || {
                    let ty = self.data.push(wanted);
                    if self.is_aggregate(ty) {
                        self.measures[ty] = self.measure(ty);
                    }
                    self.index.insert_unique(hash, ty, |&known| {
                        FxBuildHasher.hash_one(&self.data[known])
                    });
                    ty
                },
            )
        })
    }

    /// The handles count up from 0, and a type comes after its parts.
    pub fn count(&self) -> u32 {
        self.data.len() as u32
    }

    pub fn iter(&self) -> impl Iterator<Item = (Type, &TypeData)> {
        self.data.iter()
    }

    /// One component gives the scalar itself.
    pub fn vector(&mut self, scalar: Type, components: u32) -> Type {
        debug_assert!(scalar.is_scalar() && (1..=Types::MOST_COMPONENTS).contains(&components));
        match components {
            1..=4 => Type(scalar.0 + SCALAR_COUNT * (components - 1)),
            _ => self.intern(TypeData::Vector(scalar, components as u16)),
        }
    }

    /// An array with no visible layout.
    pub fn array(&mut self, element: Type, length: u32) -> Type {
        self.intern(TypeData::Array(ArrayType {
            element,
            length: Some(length),
            stride: None,
            matrix: None,
        }))
    }

    /// A struct with no names and no visible layout.
    pub fn tuple(&mut self, members: &[Type]) -> Type {
        let members = members.iter().copied().map(Member::unnamed).collect();
        self.intern(TypeData::Struct(Box::new(StructType { members, ..StructType::default() })))
    }

    pub fn pointer(&mut self, space: AddressSpace) -> Type {
        self.intern(TypeData::Pointer(space))
    }

    /// The type of a vector's components; any other type is its own.
    pub fn component_type(&self, ty: Type) -> Type {
        if let TypeData::Vector(scalar, _) = self[ty] { scalar } else { ty }
    }

    pub fn components(&self, ty: Type) -> u32 {
        if let TypeData::Vector(_, components) = self[ty] { components.into() } else { 1 }
    }

    /// Whether this is a vector with more components than every target takes: four in a shader,
    /// and sixteen in a kernel. No `Swizzle` takes or gives one.
    pub fn is_long_vector(&self, ty: Type) -> bool {
        self.components(ty) > if self.memory_model == MemoryModel::Logical { 4 } else { 16 }
    }

    /// Turns each long vector type into an array of its scalars, under the same handle. No size or
    /// offset within it changes.
    pub fn make_long_vectors_arrays(&mut self) {
        for ty in self.data.keys() {
            let TypeData::Vector(element, count) = self[ty] else { continue };
            if self.is_long_vector(ty) {
                let stride = self.has_visible_layout(ty).then(|| self.size(element) as u32);
                let length = Some(count.into());
                self.data[ty] =
                    TypeData::Array(ArrayType { element, length, stride, matrix: None });
                self.measures[ty] = self.measure(ty);
            }
        }
    }

    /// As many components of `scalar` as `shape` has.
    pub fn with_component_type(&mut self, shape: Type, scalar: Type) -> Type {
        self.vector(scalar, self.components(shape))
    }

    /// How many components, elements or members a composite has.
    pub fn part_count(&self, ty: Type) -> Option<u32> {
        match &self[ty] {
            TypeData::Vector(_, components) => Some((*components).into()),
            TypeData::Array(array) => array.length,
            TypeData::Struct(fields) => Some(fields.members.len() as u32),
            _ => None,
        }
    }

    /// The type of a composite's component, element or member. Only a struct looks at `index`.
    pub fn part(&self, ty: Type, index: u32) -> Option<Type> {
        match &self[ty] {
            TypeData::Vector(element, _) | TypeData::Array(ArrayType { element, .. }) => {
                Some(*element)
            }
            TypeData::Struct(fields) => fields.members.get(index as usize).map(|member| member.ty),
            _ => None,
        }
    }

    pub fn space(&self, ty: Type) -> Option<AddressSpace> {
        if let TypeData::Pointer(space) = self[ty] { Some(space) } else { None }
    }

    pub fn is_aggregate(&self, ty: Type) -> bool {
        matches!(self[ty], TypeData::Array(_) | TypeData::Struct(_))
    }

    /// Whether values of the type name a resource or another object that shaders cannot keep in
    /// memory.
    pub fn is_handle(&self, ty: Type) -> bool {
        use TypeData::{AccelerationStructure, Buffer, Image, RayQuery, SampledImage, Sampler};
        matches!(
            self[ty],
            Buffer(_)
                | Image(_)
                | SampledImage(_)
                | Sampler { .. }
                | AccelerationStructure
                | RayQuery
        )
    }

    pub fn holds_handle(&self, ty: Type) -> bool {
        match &self[ty] {
            TypeData::Array(array) => self.holds_handle(array.element),
            TypeData::Struct(fields) => {
                fields.members.iter().any(|member| self.holds_handle(member.ty))
            }
            _ => self.is_handle(ty),
        }
    }
}
