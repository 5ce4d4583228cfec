//! What instructions and constant expressions compute.

use smallvec::SmallVec;

use super::{
    AtomicOperator, BinaryOperator, Block, Cast, Constant, FloatPredicate, IntegerPredicate,
    Interface, Local, Ordering, Symbol, TailCall, Type,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Local(Local),
    Constant(Constant),
}

pub type Operands = SmallVec<[Value; 4]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Operation {
    pub opcode: Opcode,
    pub flags: Flags,
    /// The operands, in the order of the text.
    pub operands: Operands,
}

impl Operation {
    pub fn new(opcode: Opcode, operands: &[Value]) -> Self {
        Operation { opcode, flags: Flags::empty(), operands: operands.into() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Opcode {
    Return,
    Branch(Block),
    /// The targets for true and for false.
    BranchIf([Block; 2]),
    /// The operands are the selector and then a constant for each target.
    Switch {
        default: Block,
        targets: Box<[Block]>,
    },
    Unreachable,
    FloatNegate,
    Freeze,
    Binary(BinaryOperator),
    /// A conversion to the type of the result.
    Cast(Cast),
    IntegerCompare(IntegerPredicate),
    FloatCompare(FloatPredicate),
    Select,
    /// The predecessor that each operand comes from.
    Phi(Box<[Block]>),
    ExtractElement,
    InsertElement,
    ShuffleVector,
    ExtractValue(Box<[u32]>),
    InsertValue(Box<[u32]>),
    /// The count is an optional operand, and the address space is that of the result.
    Alloca {
        ty: Type,
        align: Option<Align>,
    },
    /// Holds the type that the first index steps over.
    GetElementPointer(Type),
    Load(Access),
    /// The operands are the value and the pointer.
    Store(Access),
    Fence(Atomicity),
    /// The operands are the pointer, the expected value and its replacement.
    CompareExchange {
        access: Access,
        failure: Ordering,
    },
    /// The operands are the pointer and the value.
    AtomicUpdate(AtomicOperator, Access),
    /// The operands are the callee and then the arguments.
    Call(Box<Call>),
    /// An instruction that no GPU has. The first piece is its name.
    Foreign {
        pieces: Box<[Piece]>,
        ends_block: bool,
    },
}

/// A part of the text of something that is only carried from the parser to the printer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Piece {
    Text(Symbol),
    Type(Type),
    Constant(Constant),
    /// The index of one of the instruction's operands.
    Operand(usize),
    Block(Block),
}

impl Opcode {
    pub fn is_terminator(&self) -> bool {
        use Opcode::{Branch, BranchIf, Return, Switch, Unreachable};
        match self {
            Opcode::Call(call) => call.jump.is_some(),
            Opcode::Foreign { ends_block, .. } => *ends_block,
            _ => matches!(self, Return | Branch(_) | BranchIf(_) | Switch { .. } | Unreachable),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub function_type: Type,
    pub tail: Option<TailCall>,
    pub interface: Interface,
    /// Each operand bundle's tag and size. Their operands follow the arguments.
    pub bundles: Vec<(Symbol, usize)>,
    /// `invoke` or `callbr`, and where it goes next.
    pub jump: Option<(&'static str, Box<[Piece]>)>,
    /// The arguments end in `...`, which passes on those of the caller.
    pub forwards_arguments: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access {
    pub align: Option<Align>,
    pub atomicity: Option<Atomicity>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Atomicity {
    /// The synchronisation scope, or `None` for the whole system.
    pub scope: Option<Symbol>,
    pub ordering: Ordering,
}

/// An alignment in bytes, which is a power of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Align(u8);

impl Align {
    pub fn new(bytes: u64) -> Option<Align> {
        (bytes.is_power_of_two() && bytes <= 1 << 32).then(|| Align(bytes.trailing_zeros() as u8))
    }

    pub fn bytes(self) -> u64 {
        1 << self.0
    }
}

macro_rules! flags {
    ($($name:ident = $bits:literal $text:literal,)*) => {
        bitflags::bitflags! {
            /// The words that may follow an opcode.
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
            pub struct Flags: u32 { $(const $name = $bits;)* }
        }

        impl Flags {
            /// The flags' keywords, in the order in which LLVM prints them.
            pub(crate) const KEYWORDS: &[(Flags, &str)] = &[$((Flags::$name, $text)),*];

            pub(crate) fn from_keyword(word: &str) -> Option<Flags> {
                match word {
                    $($text => Some(Flags::$name),)*
                    _ => None,
                }
            }
        }
    };
}

flags! {
    FAST = 0x7f "fast",
    REASSOCIATE = 0x1 "reassoc",
    NO_NANS = 0x2 "nnan",
    NO_INFINITIES = 0x4 "ninf",
    NO_SIGNED_ZEROS = 0x8 "nsz",
    RECIPROCAL = 0x10 "arcp",
    CONTRACT = 0x20 "contract",
    APPROXIMATE = 0x40 "afn",
    IN_BOUNDS = 0x80 "inbounds",
    NO_UNSIGNED_SIGNED_WRAP = 0x100 "nusw",
    NO_UNSIGNED_WRAP = 0x200 "nuw",
    NO_SIGNED_WRAP = 0x400 "nsw",
    EXACT = 0x800 "exact",
    DISJOINT = 0x1000 "disjoint",
    NON_NEGATIVE = 0x2000 "nneg",
    SAME_SIGN = 0x4000 "samesign",
    WEAK = 0x8000 "weak",
    VOLATILE = 0x10000 "volatile",
    HOLDS_ARGUMENTS = 0x20000 "inalloca",
    HOLDS_SWIFT_ERROR = 0x40000 "swifterror",
}
