//! Types. Equal types have equal handles; a named type is equal only to itself.

use std::ops::Index;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{FloatType, Interner, Symbol, Type};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Void,
    Metadata,
    Token,
    Label,
    /// A tile of x86's matrix extension.
    Tile,
    Integer(u32),
    Float(FloatType),
    /// Only a typed pointer has a pointee.
    Pointer {
        address_space: u32,
        pointee: Option<Type>,
    },
    Vector {
        /// It may have the bit [`SCALABLE`].
        length: u32,
        element: Type,
    },
    Array {
        length: u64,
        element: Type,
    },
    Struct(Struct),
    /// `%name`, whose body is in [`Types::definitions`].
    Named(Symbol),
    Function {
        result: Type,
        parameters: Box<[Type]>,
        variadic: bool,
    },
    /// `target("spirv.Image", void, 1, 0)`
    Target {
        name: Symbol,
        types: Box<[Type]>,
        integers: Box<[u32]>,
    },
}

/// This bit of a vector's length says that the rest is multiplied by `vscale`.
pub const SCALABLE: u32 = 1 << 31;

impl FloatType {
    pub fn bits(self) -> u32 {
        match self {
            FloatType::Half | FloatType::BFloat => 16,
            FloatType::Float => 32,
            FloatType::Double => 64,
            FloatType::X86Extended => 80,
            FloatType::Quad | FloatType::DoubleDouble => 128,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Struct {
    pub fields: Box<[Type]>,
    pub packed: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Types {
    kinds: Interner<Type, TypeKind>,
    /// The bodies of named types in the order of the text; an opaque type has none.
    pub definitions: IndexMap<Symbol, Option<Struct>, FxBuildHasher>,
}

impl Index<Type> for Types {
    type Output = TypeKind;

    fn index(&self, ty: Type) -> &TypeKind {
        &self.kinds[ty]
    }
}

impl Types {
    pub fn intern(&mut self, kind: TypeKind) -> Type {
        self.kinds.intern(&kind)
    }

    /// An opaque pointer.
    pub fn pointer(&mut self, address_space: u32) -> Type {
        self.intern(TypeKind::Pointer { address_space, pointee: None })
    }

    /// The body of a literal or named struct.
    pub fn as_struct(&self, ty: Type) -> Option<&Struct> {
        match &self[ty] {
            TypeKind::Struct(body) => Some(body),
            TypeKind::Named(name) => self.definitions.get(name)?.as_ref(),
            _ => None,
        }
    }

    /// The type of a struct's field, or of any element of an array or vector.
    pub fn member(&self, ty: Type, index: u64) -> Option<Type> {
        match self[ty] {
            TypeKind::Vector { element, .. } | TypeKind::Array { element, .. } => Some(element),
            _ => self.as_struct(ty)?.fields.get(usize::try_from(index).ok()?).copied(),
        }
    }

    /// How many members a struct, array or vector has.
    pub fn member_count(&self, ty: Type) -> Option<u64> {
        match self[ty] {
            TypeKind::Array { length, .. } => Some(length),
            TypeKind::Vector { length, .. } => Some(length.into()),
            _ => Some(self.as_struct(ty)?.fields.len() as u64),
        }
    }

    /// A vector's element, or else the type itself.
    pub fn scalar(&self, ty: Type) -> &TypeKind {
        match &self[ty] {
            TypeKind::Vector { element, .. } => &self[*element],
            other => other,
        }
    }

    pub fn vector_length(&self, ty: Type) -> Option<u32> {
        match self[ty] {
            TypeKind::Vector { length, .. } => Some(length),
            _ => None,
        }
    }

    /// A vector of `element`, or `element` itself if there is no length.
    pub fn vector_or_scalar(&mut self, length: Option<u32>, element: Type) -> Type {
        length.map_or(element, |length| self.intern(TypeKind::Vector { length, element }))
    }

    /// The size of a number or a vector of numbers.
    pub fn bits(&self, ty: Type) -> Option<u64> {
        let each = match *self.scalar(ty) {
            TypeKind::Integer(bits) => bits,
            TypeKind::Float(float) => float.bits(),
            TypeKind::Tile => 8192,
            _ => return None,
        };
        let length = self.vector_length(ty).unwrap_or(1);
        // The size of a scalable vector equals only that of another.
        Some((u64::from(each) * u64::from(length & !SCALABLE)) | u64::from(length & SCALABLE) << 32)
    }

    /// Whether two types are the same once pointees are forgotten, as they are by LLVM 15 and
    /// later.
    pub fn matches(&self, a: Type, b: Type) -> bool {
        use TypeKind::{Array, Pointer, Struct, Vector};
        a == b
            || match (&self[a], &self[b]) {
                (Pointer { address_space: a, .. }, Pointer { address_space: b, .. }) => a == b,
                (Vector { length: m, element: a }, Vector { length: n, element: b }) => {
                    m == n && self.matches(*a, *b)
                }
                (Array { length: m, element: a }, Array { length: n, element: b }) => {
                    m == n && self.matches(*a, *b)
                }
                (Struct(a), Struct(b)) => {
                    (a.packed, a.fields.len()) == (b.packed, b.fields.len())
                        && a.fields.iter().zip(&b.fields).all(|(a, b)| self.matches(*a, *b))
                }
                _ => false,
            }
    }
}
