//! Scalars, vectors and matrices.

use lanec_ir::{NumberKind, Type};

/// The kind of a scalar, in the order of rank: of two kinds, arithmetic mostly takes the later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Kind {
    Bool,
    /// An integer literal with no suffix, which takes its type from its use.
    LiteralInt,
    Min12Int,
    Min16Int,
    Min16Uint,
    /// With 16-bit types, each name of minimum precision is a 16-bit type that only overloads,
    /// templates and mangled names tell from the others.
    NativeMin12Int,
    NativeMin16Int,
    Int16,
    NativeMin16Uint,
    Uint16,
    Int,
    Int8x4,
    Uint8x4,
    Uint,
    Int64,
    Uint64,
    LiteralFloat,
    Min10Float,
    Min16Float,
    NativeMin10Float,
    NativeMin16Float,
    Float16,
    /// `half` without 16-bit types: a `float` that overloads can tell apart.
    Half,
    Float,
    Double,
}

impl Kind {
    #[inline]
    pub(crate) fn ir(self) -> Type {
        use Kind::*;
        match self {
            Bool => Type::BOOL,
            NativeMin12Int | NativeMin16Int | Int16 | NativeMin16Uint | Uint16 => Type::I16,
            Min12Int | Min16Int | Min16Uint | Int | Uint | Int8x4 | Uint8x4 => Type::I32,
            LiteralInt | Int64 | Uint64 => Type::I64,
            NativeMin10Float | NativeMin16Float | Float16 => Type::F16,
            Min10Float | Min16Float | Half | Float => Type::F32,
            LiteralFloat | Double => Type::F64,
        }
    }

    /// The type in buffers and between stages, where a boolean takes 32 bits.
    pub(crate) fn stored(self) -> Type {
        if self == Kind::Bool { Type::I32 } else { self.ir() }
    }

    #[inline]
    pub(crate) fn class(self) -> NumberKind {
        match self {
            Kind::Bool => NumberKind::Bool,
            Kind::LiteralInt
            | Kind::Min12Int
            | Kind::Min16Int
            | Kind::NativeMin12Int
            | Kind::NativeMin16Int
            | Kind::Int16
            | Kind::Int
            | Kind::Int64 => NumberKind::Signed,
            _ if self.is_float() => NumberKind::Float,
            _ => NumberKind::Unsigned,
        }
    }

    pub(crate) fn is_float(self) -> bool {
        self >= Kind::LiteralFloat
    }

    pub(crate) fn is_integer(self) -> bool {
        self != Kind::Bool && !self.is_float()
    }

    pub(crate) fn is_signed(self) -> bool {
        self.class() == NumberKind::Signed
    }

    pub(crate) fn is_literal(self) -> bool {
        matches!(self, Kind::LiteralInt | Kind::LiteralFloat)
    }

    pub(crate) fn is_minimum_precision(self) -> bool {
        use Kind::*;
        matches!(self, Min12Int | Min16Int | Min16Uint | Min10Float | Min16Float)
    }

    /// Whether a name of minimum precision spells it, even if it is a 16-bit type.
    pub(crate) fn is_spelled_minimum(self) -> bool {
        self.name().starts_with("min")
    }

    /// The kind that a literal takes when nothing else decides. Any other kind stays as it is.
    pub(crate) fn concrete(self) -> Kind {
        match self {
            Kind::LiteralInt => Kind::Int,
            Kind::LiteralFloat => Kind::Float,
            other => other,
        }
    }

    /// The kind in which arithmetic on two kinds is done. Unlike in C, an unsigned operand makes it
    /// unsigned even if the other is wider.
    pub(crate) fn common(self, other: Kind) -> Kind {
        match (self.min(other), self.max(other)) {
            (low, high) if low == high || low.is_literal() => high,
            (Kind::Bool, high) => high.concrete(),
            (low, Kind::Int) if low.class() == NumberKind::Unsigned => Kind::Uint,
            (low, Kind::Int64) if low.class() == NumberKind::Unsigned => Kind::Uint64,
            (low, Kind::Half) if !low.is_float() => Kind::Float,
            (_, high) => high.concrete(),
        }
    }

    /// Picks whichever of three alternatives suits this kind.
    pub(crate) fn choose<T>(self, signed: T, unsigned: T, float: T) -> T {
        match self.class() {
            NumberKind::Signed => signed,
            NumberKind::Float => float,
            NumberKind::Unsigned | NumberKind::Bool => unsigned,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        use Kind::*;
        match self {
            Bool => "bool",
            LiteralInt => "literal int",
            Min12Int | NativeMin12Int => "min12int",
            Min16Int | NativeMin16Int => "min16int",
            Min16Uint | NativeMin16Uint => "min16uint",
            Int16 => "int16_t",
            Uint16 => "uint16_t",
            Int => "int",
            Int8x4 => "int8_t4_packed",
            Uint8x4 => "uint8_t4_packed",
            Uint => "uint",
            Int64 => "int64_t",
            Uint64 => "uint64_t",
            LiteralFloat => "literal float",
            Min10Float | NativeMin10Float => "min10float",
            Min16Float | NativeMin16Float => "min16float",
            Float16 => "float16_t",
            Half => "half",
            Float => "float",
            Double => "double",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum NumericShape {
    Scalar,
    Vector(u16),
    /// A matrix of so many rows and columns.
    Matrix(u8, u8),
}

impl NumericShape {
    /// A scalar or vector counts as one row.
    pub(crate) fn rows(self) -> u32 {
        if let NumericShape::Matrix(rows, _) = self { rows.into() } else { 1 }
    }

    pub(crate) fn columns(self) -> u32 {
        match self {
            NumericShape::Scalar => 1,
            NumericShape::Vector(components) => components.into(),
            NumericShape::Matrix(_, columns) => columns.into(),
        }
    }

    #[inline]
    pub(crate) fn count(self) -> u32 {
        self.rows() * self.columns()
    }

    pub(crate) fn is_matrix(self) -> bool {
        matches!(self, NumericShape::Matrix(..))
    }

    /// Whether this is a vector of more than four components, as Shader Model 6.9 allows.
    pub(crate) fn is_long(self) -> bool {
        matches!(self, NumericShape::Vector(5..))
    }

    /// A scalar for one component, and a vector for more.
    pub(crate) fn of_components(components: u32) -> NumericShape {
        if components == 1 { NumericShape::Scalar } else { NumericShape::Vector(components as u16) }
    }

    /// Whether a value of this shape becomes one of `target` by splatting, truncating or
    /// regrouping.
    pub(crate) fn converts_to(self, target: NumericShape) -> bool {
        let is_line = |shape: NumericShape| shape.rows() == 1 || shape.columns() == 1;
        match (self, target) {
            (NumericShape::Scalar, _) => true,
            _ if self.count() == 1 || target.count() == 1 => true,
            (NumericShape::Matrix(..), NumericShape::Matrix(..)) => {
                self.rows() >= target.rows() && self.columns() >= target.columns()
            }
            _ if is_line(self) && is_line(target) => self.count() >= target.count(),
            _ => self.count() == target.count(),
        }
    }

    /// The shape in which an operation on two shapes is done.
    pub(crate) fn common(self, other: NumericShape) -> Option<NumericShape> {
        match (self, other) {
            (NumericShape::Scalar, _) => Some(other),
            _ if self == other => Some(self),
            _ if other.count() == 1 => Some(self),
            _ if self.count() == 1 => Some(other),
            _ if other.converts_to(self) => Some(self),
            _ => self.converts_to(other).then_some(other),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Numeric {
    pub(crate) kind: Kind,
    pub(crate) shape: NumericShape,
}

impl Numeric {
    pub(crate) fn with_kind(self, kind: Kind) -> Numeric {
        Numeric { kind, ..self }
    }
}

impl From<Numeric> for super::Ty {
    fn from(numeric: Numeric) -> Self {
        super::Ty::Numeric(numeric)
    }
}
