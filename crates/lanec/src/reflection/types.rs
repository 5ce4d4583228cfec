//! Types, with the layout that the host must follow.

use lanec_ir::{AddressSpace, Major, NumberKind, TypeData, Types};

/// A number or a boolean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "kebab-case"))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names are Rust's")]
pub enum Scalar {
    /// A boolean takes 32 bits in a shader's memory.
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F16,
    F32,
    F64,
}

/// A type. Sizes, strides and offsets are in bytes, and given only in memory that the host shares.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize),
    serde(rename_all = "kebab-case", tag = "kind")
)]
#[non_exhaustive]
pub enum Type {
    /// One number or boolean.
    #[non_exhaustive]
    Scalar {
        /// The type of the scalar.
        scalar: Scalar,
    },
    /// A vector of scalars.
    #[non_exhaustive]
    Vector {
        /// The type of each component.
        scalar: Scalar,
        /// The number of components.
        length: u32,
    },
    /// A matrix, as the source sees it.
    #[non_exhaustive]
    Matrix {
        /// The type of each element.
        scalar: Scalar,
        /// The number of rows, which is 4 for `float4x3`.
        rows: u32,
        /// The number of columns, which is 3 for `float4x3`.
        columns: u32,
        /// Whether each row is stored whole, or else each column.
        row_major: bool,
        /// The distance from one stored row or column to the next.
        stride: Option<u32>,
    },
    /// An array.
    #[non_exhaustive]
    Array {
        /// The type of each element.
        element: Box<Type>,
        /// The number of elements, or `None` where the size of the bound buffer decides it.
        length: Option<u32>,
        /// The distance from one element to the next.
        stride: Option<u32>,
    },
    /// A struct, or the contents of a constant buffer.
    #[non_exhaustive]
    Struct {
        /// Its name in the source.
        name: String,
        /// The size of the struct.
        size: Option<u32>,
        /// The members, in the order of their declarations.
        members: Vec<Member>,
    },
    /// An address.
    #[non_exhaustive]
    Pointer {
        /// The memory that it points into.
        space: Space,
    },
    /// An image, a sampler or another object that has no bytes to show.
    Opaque,
}

/// A kind of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "kebab-case"))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names are OpenCL's")]
pub enum Space {
    Global,
    Constant,
    Local,
    Private,
    Generic,
}

/// A member of a struct.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Member {
    /// Its name in the source.
    pub name: String,
    /// The member's offset from the start of the struct.
    pub offset: u32,
    /// The member's type.
    #[cfg_attr(feature = "serde", serde(rename = "type"))]
    pub ty: Type,
}

impl Scalar {
    /// The IR's integers have no sign, so `kind` says what the source called them.
    pub(super) fn new(ty: lanec_ir::Type, kind: Option<NumberKind>) -> Scalar {
        use Scalar::*;
        if ty == lanec_ir::Type::BOOL || kind == Some(NumberKind::Bool) {
            return Bool;
        }
        let width = ty.bits().ilog2() as usize - 3;
        match kind {
            _ if ty.is_float() => [F16, F32, F64][width - 1],
            Some(NumberKind::Signed) => [I8, I16, I32, I64][width],
            _ => [U8, U16, U32, U64][width],
        }
    }
}

/// Describes types. Structs that hold each other twice make a tree that doubles at each level, so
/// their total is bounded.
pub(super) struct Describer<'m> {
    types: &'m Types,
    members_left: usize,
}

impl<'m> Describer<'m> {
    pub(super) const MOST_MEMBERS: usize = 1 << 20;

    pub(super) fn new(types: &'m Types) -> Self {
        Describer { types, members_left: Self::MOST_MEMBERS }
    }

    pub(super) fn is_exhausted(&self) -> bool {
        self.members_left == 0
    }

    pub(super) fn describe(&mut self, ty: lanec_ir::Type, kind: Option<NumberKind>) -> Type {
        let types = self.types;
        let scalar = |ty| Scalar::new(types.component_type(ty), kind);
        match &types[ty] {
            _ if ty.is_scalar() => Type::Scalar { scalar: scalar(ty) },
            TypeData::Vector(..) => {
                Type::Vector { scalar: scalar(ty), length: types.components(ty) }
            }
            TypeData::Array(array)
                if let (Some(major), Some(vectors)) = (array.matrix, array.length) =>
            {
                let row_major = major == Major::Row;
                let components = types.components(array.element);
                let (rows, columns) =
                    if row_major { (vectors, components) } else { (components, vectors) };
                Type::Matrix {
                    scalar: scalar(array.element),
                    rows,
                    columns,
                    row_major,
                    stride: array.stride,
                }
            }
            TypeData::Array(array) => Type::Array {
                element: self.describe(array.element, kind).into(),
                length: array.length,
                stride: array.stride,
            },
            TypeData::Struct(data) => {
                let members = data.members.iter().map_while(|member| self.member(member)).collect();
                Type::Struct { name: data.name.to_string(), size: data.size, members }
            }
            TypeData::Pointer(space) => Type::Pointer {
                space: match space {
                    AddressSpace::Function | AddressSpace::Private => Space::Private,
                    AddressSpace::Workgroup => Space::Local,
                    AddressSpace::Constant => Space::Constant,
                    AddressSpace::Generic => Space::Generic,
                    _ => Space::Global,
                },
            },
            _ => Type::Opaque,
        }
    }

    fn member(&mut self, member: &lanec_ir::Member) -> Option<Member> {
        self.members_left = self.members_left.checked_sub(1)?;
        Some(Member {
            name: member.name.to_string(),
            offset: member.offset,
            ty: self.describe(member.ty, member.kind),
        })
    }
}
