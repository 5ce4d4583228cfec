//! The columns of the operation table.

use crate::{Category, Field, Op, Scalar, Type};

pub struct OpInfo {
    /// The name of the operation in the text form.
    pub name: &'static str,
    pub category: Category,
    pub result: Pattern,
    pub operands: &'static [Pattern],
    pub fields: &'static [Field],
    pub traits: Traits,
    /// The result in one component for constant operands.
    pub fold: Option<FoldingRule>,
}

type FoldingRule = fn(&[Scalar], Type) -> Option<Scalar>;

/// The types that a result or an operand may have. A plural takes a scalar or a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    Void,
    Any,
    Bool,
    I32,
    F32,
    Int,
    Float,
    Bools,
    Ints,
    Floats,
    /// Integers or booleans.
    Bits,
    /// Integers, booleans or floats.
    Numbers,
    Pointer,
    Handle,
    /// The result's type.
    Same,
    /// The first operand's type.
    First,
    /// Any number of further operands.
    Rest,
}

/// What one of an instruction's two immediates holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Immediate {
    Number,
    /// Both words together are the bits of a scalar.
    Bits,
    /// Both words together are a [`crate::ComponentList`].
    Components,
    Type,
    Global,
    Function,
    Construct,
    Hint,
    /// Which [`crate::ImageOperands`] follow the image.
    ImageMask,
    /// A variant of the enum with these names.
    Named(&'static [&'static str]),
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Traits: u16 {
        /// Belongs to no region and is visible everywhere.
        const FLOATING = 1 << 0;
        /// Depends on memory or other state, unless the instruction is `INVARIANT`.
        const READS = 1 << 1;
        /// Has an effect, so it stays even when its result is unused.
        const WRITES = 1 << 2;
        /// Depends on which lanes run it together: never merged, hoisted or sunk across control
        /// flow.
        const CONVERGENT = 1 << 3;
        /// Undefined for some operands, so it may not run where the source would not run it.
        const PARTIAL = 1 << 4;
        /// Each execution makes a new object.
        const ALLOCATES = 1 << 5;
        /// Works on each component of its vector operands alone.
        const COMPONENTWISE = 1 << 6;
        const COMMUTATIVE = 1 << 7;
        /// Has regions.
        const CONSTRUCT = 1 << 8;
        /// Ends its region.
        const TERMINATOR = 1 << 9;
        /// Gives all the lanes of a wave the same result, whatever their operands.
        const WAVE_UNIFORM = 1 << 10;
        /// May give lanes different results for the same operands, though it is pure. So may any
        /// other operation that reads or is convergent.
        const DIVERGENT = 1 << 11;
    }
}

impl Op {
    pub fn from_name(name: &str) -> Option<Op> {
        Op::ALL.iter().copied().find(|op| op.info().name == name)
    }

    pub fn category(self) -> Category {
        self.info().category
    }

    /// Whether the operation has any of `traits`.
    pub fn has(self, traits: Traits) -> bool {
        self.info().traits.intersects(traits)
    }

    pub fn is_constant(self) -> bool {
        matches!(self, Op::Scalar | Op::Composite | Op::Zero | Op::Undefined)
    }

    /// `Exit`, `Continue` or `Repeat`.
    pub fn is_jump(self) -> bool {
        matches!(self, Op::Exit | Op::Continue | Op::Repeat)
    }
}
