//! Operands that no instruction computes.

use super::{Constant, Global, Metadata, Operation, Piece, Symbol, Type};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConstantData {
    pub ty: Type,
    pub kind: ConstantKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstantKind {
    /// The value is sign-extended from the type's width, so `true` is -1.
    Integer(i128),
    /// One that does not fit the former, as the limbs of its type's width, with the lowest first.
    WideInteger(Box<[u64]>),
    /// The bits, in the type's own format.
    Float(u64),
    /// `null`, `none` or `zeroinitializer`. The parser gives a scalar number as `Integer` or
    /// `Float` instead.
    Zero,
    Undef,
    Poison,
    Global(Global),
    /// The members of a struct, array or vector.
    Aggregate(Box<[Constant]>),
    Splat(Constant),
    /// `c"..."`
    Bytes(Box<[u8]>),
    /// An operation whose operands are all constants.
    Expression(Box<Operation>),
    /// This can only be the callee of a call.
    InlineAssembly(InlineAssembly),
    /// This can only be an argument of a call.
    Metadata(Metadata),
    /// A constant that no GPU has, such as the address of a block.
    Foreign(Box<[Piece]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InlineAssembly {
    pub text: Symbol,
    pub constraints: Symbol,
    pub side_effects: bool,
    /// Such words as `alignstack`, as they were written.
    pub options: Option<Symbol>,
}
