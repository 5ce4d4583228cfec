//! What a built-in function does, whatever its name is. SPIR-V has an instruction for each that is
//! not plain IR, and that instruction is its identity.

use lanec_ir::{Reduction, Scope};
use spirv::{BuiltIn, Op, OpenclStd100Op};

use crate::variant::{Axis, COMPONENT_COUNTS};
use crate::{Conversion, Opcode, Operand, Overload, Rounding};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Identity {
    /// A function of the `OpenCL.std` set. Where that has one for each sign, this is the signed
    /// one.
    Standard(OpenclStd100Op),
    Conversion(Conversion),
    Scan(Scan),
    /// Any other instruction of SPIR-V.
    Core(Op),
    /// A built-in variable, such as a work-item's ID.
    Variable(BuiltIn),
}

/// A function that combines the values of a group's work-items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scan {
    pub kind: ScanKind,
    pub reduction: Reduction,
    /// Whether it takes any number but 0 as 1.
    pub is_logical: bool,
}

/// Whose values a work-item gets, in the order of SPIR-V's group operations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScanKind {
    Reduce,
    Inclusive,
    Exclusive,
    /// It gets the values of its cluster, whose size is the second argument.
    Clustered,
}

fn reduction(op: Op) -> Option<Reduction> {
    use Op::*;
    Some(match op {
        GroupIAdd | GroupNonUniformIAdd => Reduction::Add,
        GroupFAdd | GroupNonUniformFAdd => Reduction::FloatAdd,
        GroupIMulKHR | GroupNonUniformIMul => Reduction::Multiply,
        GroupFMulKHR | GroupNonUniformFMul => Reduction::FloatMultiply,
        GroupSMin | GroupNonUniformSMin => Reduction::SignedMin,
        GroupUMin | GroupNonUniformUMin => Reduction::UnsignedMin,
        GroupFMin | GroupNonUniformFMin => Reduction::FloatMin,
        GroupSMax | GroupNonUniformSMax => Reduction::SignedMax,
        GroupUMax | GroupNonUniformUMax => Reduction::UnsignedMax,
        GroupFMax | GroupNonUniformFMax => Reduction::FloatMax,
        GroupBitwiseAndKHR | GroupNonUniformBitwiseAnd => Reduction::And,
        GroupBitwiseOrKHR | GroupNonUniformBitwiseOr => Reduction::Or,
        GroupBitwiseXorKHR | GroupNonUniformBitwiseXor => Reduction::Xor,
        GroupLogicalAndKHR | GroupNonUniformLogicalAnd => Reduction::And,
        GroupLogicalOrKHR | GroupNonUniformLogicalOr => Reduction::Or,
        GroupLogicalXorKHR | GroupNonUniformLogicalXor => Reduction::Xor,
        _ => return None,
    })
}

impl Overload {
    /// Gives `None` for an overload that [`Overload::build`] always turns into plain operations.
    pub fn identity(self) -> Option<Identity> {
        let opcodes = self.data().opcodes?;
        Some(match (opcodes[0], self.number().choose(opcodes)) {
            (Opcode::Extended(signed), _) => Identity::Standard(signed),
            (_, Opcode::Core(op)) if let Some(reduction) = reduction(op) => {
                let is_logical = self.data().operands.contains(&Operand::Truth(0));
                Identity::Scan(Scan { kind: self.scan_kind(), reduction, is_logical })
            }
            (_, Opcode::Core(op)) => Identity::Core(op),
            (_, Opcode::Variable(variable)) => Identity::Variable(variable),
            _ => Identity::Conversion(self.as_conversion()?),
        })
    }

    /// The group whose work-items call it together, if any do.
    pub fn group(self) -> Option<Scope> {
        let is_whole = self.variant.get(Axis::GROUP) == 0;
        let scope = if is_whole { Scope::Workgroup } else { Scope::Wave };
        self.data().operands.contains(&Operand::GroupScope).then_some(scope)
    }

    /// The kind of a scan, or of a count of a ballot's bits.
    pub fn scan_kind(self) -> ScanKind {
        match self.data().operands.contains(&Operand::GroupOperation) {
            true => [ScanKind::Reduce, ScanKind::Inclusive, ScanKind::Exclusive]
                [self.variant.get(Axis::SCAN)],
            false => ScanKind::Clustered,
        }
    }

    /// How a store of halves rounds.
    pub fn rounding(self) -> Rounding {
        self.variant.rounding()
    }

    /// Which argument is the index of a block's entry point, if any is.
    pub fn block_position(self) -> Option<usize> {
        self.data().operands.iter().find_map(|operand| match *operand {
            Operand::Kernel(position) => Some(position.into()),
            _ => None,
        })
    }

    /// The same function for vectors of another length.
    pub fn with_components(self, count: u8) -> Option<Overload> {
        let choice = COMPONENT_COUNTS.iter().position(|&known| known == count)?;
        let variant = self.variant.with(Axis::N, choice);
        self.data().choices.allows(variant).then_some(Overload { variant, ..self })
    }
}
