//! A function's instructions.

use super::{DebugCode, Md, Notes, Ty, Val};
use crate::operations::DxOp;

macro_rules! coded_enum {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $code:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum $name { $($variant),* }

        impl $name {
            /// The number that stands for the operator in bitcode.
            pub(super) fn code(self) -> u64 {
                match self { $($name::$variant => $code),* }
            }
        }
    };
}

coded_enum!(Binary {
    Add = 0, Sub = 1, Mul = 2, UDiv = 3, SDiv = 4, URem = 5, SRem = 6,
    Shl = 7, LShr = 8, AShr = 9, And = 10, Or = 11, Xor = 12,
    FAdd = 0, FSub = 1, FMul = 2, FDiv = 4, FRem = 6,
});

coded_enum!(Cast {
    Trunc = 0, ZExt = 1, SExt = 2, FpToUi = 3, FpToSi = 4,
    UiToFp = 5, SiToFp = 6, FpTrunc = 7, FpExt = 8, Bitcast = 11,
});

coded_enum!(Predicate {
    FloatEqual = 1, FloatLess = 4, FloatLessEqual = 5, FloatNotEqual = 14,
    Equal = 32, NotEqual = 33, UnsignedLess = 36, UnsignedLessEqual = 37,
    SignedLess = 40, SignedLessEqual = 41,
});

impl Predicate {
    pub(crate) fn is_float(self) -> bool {
        self.code() < Predicate::Equal.code()
    }
}

coded_enum!(
    /// What an `atomicrmw` does.
    Update {
        Exchange = 0, Add = 1, And = 3, Or = 5, Xor = 6,
        SignedMax = 7, SignedMin = 8, UnsignedMax = 9, UnsignedMin = 10,
    }
);

coded_enum!(
    /// The kinds of metadata that an instruction can carry.
    Attachment { Precise = 0, BranchHint = 1, LoopHint = 2, NonUniform = 3, VariableLayout = 4 }
);

impl Attachment {
    /// The name of each kind, in the order of their numbers.
    pub(super) const NAMES: [&str; 5] =
        ["dx.precise", "dx.controlflow.hints", "llvm.loop", "dx.nonuniform", "dx.dbg.varlayout"];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Argument,
    /// Starts the block that is its operand.
    Label,
    Binary {
        op: Binary,
        is_fast: bool,
    },
    Cast(Cast),
    Compare(Predicate),
    /// The operands are the condition and then the two choices.
    Select,
    Extract(u8),
    /// The operands are the function, the operation's number, and its arguments.
    Call {
        op: DxOp,
        is_precise: bool,
    },
    /// A function of the source, and its arguments.
    CallRoutine,
    /// A vector and an index.
    ExtractComponent,
    /// A vector, a scalar and an index.
    InsertComponent,
    /// Two vectors, and a constant one that picks from their components.
    Shuffle,
    /// The operands are pairs of a value and the block that it comes from.
    Phi,
    /// Its operand is the constant 1.
    Alloca,
    ElementPointer,
    Load,
    /// The operands are the pointer and then the value.
    Store,
    Update(Update),
    CompareExchange,
    /// The operands are one block, or two blocks and a condition.
    Branch,
    /// The operands are the selector, the default block, and pairs of a constant and a block.
    Switch,
    Return,
    Unreachable,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Instruction {
    pub(crate) kind: Kind,
    pub(crate) ty: Ty,
    pub(super) first_operand: u32,
    pub(super) operand_count: u32,
}

impl Instruction {
    pub(super) fn operand_range(self) -> std::ops::Range<usize> {
        self.first_operand as usize..(self.first_operand + self.operand_count) as usize
    }
}

#[derive(Default)]
pub(crate) struct Body {
    pub(super) instructions: Vec<Instruction>,
    pub(super) operand_pool: Vec<Val>,
    /// The instructions in the order of the code. Only a phi uses a value that comes later.
    pub(crate) order: Vec<Val>,

    pub(super) block_count: u32,
    /// The metadata attached to instructions. Once the body is finished, it is sorted by
    /// instruction.
    pub(super) hints: Vec<(Val, Attachment, Md)>,
    /// The metadata node that is attached to each precise call.
    pub(super) precise_mark: Option<Md>,
    /// How many of the first instructions were put there out of the order of their making.
    pub(super) prologue_length: usize,
    /// The first becomes the second once the module without debug information has been written.
    pub(crate) notes: Option<Box<Notes>>,
    pub(crate) debug: Option<DebugCode>,
}

impl Body {
    pub(crate) fn instruction(&self, value: Val) -> Instruction {
        self.instructions[value.index()]
    }

    pub(crate) fn instruction_count(&self) -> usize {
        self.instructions.len()
    }

    pub(crate) fn operands(&self, value: Val) -> &[Val] {
        &self.operand_pool[self.instruction(value).operand_range()]
    }

    pub(super) fn attachment(&self, value: Val) -> Option<(Attachment, Md)> {
        match self.instruction(value).kind {
            Kind::Call { is_precise: true, .. } => Some((Attachment::Precise, self.precise_mark?)),
            Kind::Branch | Kind::Switch | Kind::ElementPointer => {
                let (_, kind, node) =
                    self.hints[self.hints.binary_search_by_key(&value, |hint| hint.0).ok()?];
                Some((kind, node))
            }
            _ => None,
        }
    }

    /// The number of each block, and of each value counting from `first_value`, in the order of the
    /// code.
    pub(super) fn numbering(&self, first_value: u32) -> Numbering {
        let mut values = vec![0; self.instructions.len()];
        let mut blocks = vec![0; self.block_count as usize];
        let (mut next_value, mut block_count) = (first_value, 0);
        for &value in &self.order {
            let instruction = self.instruction(value);
            if instruction.kind == Kind::Label {
                blocks[self.operands(value)[0].index()] = block_count;
                block_count += 1;
            }
            values[value.index()] = next_value;
            next_value += u32::from(instruction.ty != Ty::VOID);
        }
        Numbering { values, blocks, block_count }
    }
}

pub(super) struct Numbering {
    /// An instruction without a value has the number of the next one.
    pub(super) values: Vec<u32>,
    pub(super) blocks: Vec<u32>,
    pub(super) block_count: u32,
}
