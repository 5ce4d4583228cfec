//! The columns of the table, and the methods that fill them in.

use lanec_ir::{Builtin, MachineFeatures, Op};
use spirv::{Capability, OpenclStd100Op};

use crate::plain::{Lowering, Plain};
use crate::variant::{Axis, Choices};
use crate::{Adaptation, Opcode, Operand};

#[derive(Clone, Copy)]
pub(crate) struct Row {
    /// The name, with a placeholder in braces for each axis that it spells. A name that starts with
    /// `__` is never mangled.
    pub(crate) name: &'static str,
    pub(crate) signature: &'static str,
    pub(crate) choices: Choices,
    /// The first version of OpenCL C that has it.
    pub(crate) since: u32,
    /// Which of the three library operations stands for it.
    pub(crate) op: Op,
    pub(crate) plain: Plain,
    /// The SPIR-V opcodes for a signed, an unsigned and a floating-point `T`.
    pub(crate) opcodes: Option<[Opcode; 3]>,
    pub(crate) operands: &'static [Operand],
    pub(crate) adaptation: Adaptation,
    pub(crate) capabilities: &'static [Capability],
    /// What the processor must have.
    pub(crate) machine: MachineFeatures,
}

pub(crate) const fn row(name: &'static str, signature: &'static str) -> Row {
    Row {
        name,
        signature,
        choices: Choices([1; 8]),
        since: 100,
        op: Op::Library,
        plain: Plain::None,
        opcodes: None,
        operands: &[Operand::Rest(0)],
        adaptation: Adaptation::None,
        capabilities: &[],
        machine: MachineFeatures::empty(),
    }
}

impl Row {
    pub(crate) const fn vary(mut self, axis: Axis, choices: u16) -> Row {
        self.choices.0[axis.0] = choices;
        self
    }

    pub(crate) const fn types(self, choices: u16) -> Row {
        self.vary(Axis::T, choices)
    }

    pub(crate) const fn components(self, choices: u16) -> Row {
        self.vary(Axis::N, choices)
    }

    pub(crate) const fn spaces(self, choices: u16) -> Row {
        self.vary(Axis::SPACE, choices)
    }

    pub(crate) const fn images(self, kinds: u16, accesses: u16) -> Row {
        self.vary(Axis::IMAGE, kinds).vary(Axis::ACCESS, accesses)
    }

    pub(crate) const fn since(self, since: u32) -> Row {
        Row { since, ..self }
    }

    pub(crate) const fn reads(self) -> Row {
        Row { op: Op::LibraryRead, ..self }
    }

    pub(crate) const fn effect(self) -> Row {
        Row { op: Op::LibraryEffect, ..self }
    }

    pub(crate) const fn is(self, op: Op) -> Row {
        self.is_one_of([op; 3])
    }

    pub(crate) const fn is_one_of(self, ops: [Op; 3]) -> Row {
        Row { plain: Plain::Op(ops), ..self }
    }

    pub(crate) const fn lowers(self, lowering: Lowering) -> Row {
        Row { plain: Plain::With(lowering), ..self }
    }

    /// Takes the operation and the name of one of the machine's intrinsics.
    pub(crate) const fn calls(self, op: Op, intrinsic: &'static str) -> Row {
        Row { plain: Plain::Intrinsic(op, intrinsic), ..self }
    }

    pub(crate) const fn on(self, features: MachineFeatures) -> Row {
        Row { machine: self.machine.union(features), ..self }
    }

    /// Marks a row as the variant of the previous one that takes scalars for some vector arguments.
    pub(crate) const fn splats(self) -> Row {
        Row { plain: Plain::Splat, ..self }
    }

    pub(crate) const fn variable(self, builtin: Builtin, variable: spirv::BuiltIn) -> Row {
        Row { plain: Plain::Variable(builtin), ..self.opcode(Opcode::Variable(variable)) }
    }

    pub(crate) const fn opcode(self, opcode: Opcode) -> Row {
        Row { opcodes: Some([opcode; 3]), ..self }
    }

    pub(crate) const fn extended(self, instruction: OpenclStd100Op) -> Row {
        self.opcode(Opcode::Extended(instruction))
    }

    pub(crate) const fn extended_by_sign(
        self,
        signed: OpenclStd100Op,
        unsigned: OpenclStd100Op,
    ) -> Row {
        Row {
            opcodes: Some([
                Opcode::Extended(signed),
                Opcode::Extended(unsigned),
                Opcode::Extended(signed),
            ]),
            ..self
        }
    }

    pub(crate) const fn core(self, op: spirv::Op) -> Row {
        self.opcode(Opcode::Core(op))
    }

    pub(crate) const fn core_by_type(self, ops: [spirv::Op; 3]) -> Row {
        Row {
            opcodes: Some([Opcode::Core(ops[0]), Opcode::Core(ops[1]), Opcode::Core(ops[2])]),
            ..self
        }
    }

    pub(crate) const fn operands(self, operands: &'static [Operand]) -> Row {
        Row { operands, ..self }
    }

    pub(crate) const fn adapts(self, adaptation: Adaptation) -> Row {
        Row { adaptation, ..self }
    }

    pub(crate) const fn needs(self, capabilities: &'static [Capability]) -> Row {
        Row { capabilities, ..self }
    }
}

/// Sets of choices on the axes.
pub(crate) mod sets {
    use crate::Number;

    pub(crate) const fn only(number: Number) -> u16 {
        1 << number as u16
    }

    pub(crate) const SIGNED: u16 = 0b0101_0101;
    pub(crate) const UNSIGNED: u16 = 0b1010_1010;
    pub(crate) const INTEGERS: u16 = SIGNED | UNSIGNED;
    pub(crate) const INT32: u16 = only(Number::Int) | only(Number::UInt);
    pub(crate) const INT64: u16 = only(Number::Long) | only(Number::ULong);
    pub(crate) const FLOAT: u16 = only(Number::Float);
    pub(crate) const FLOATS: u16 = only(Number::Half) | FLOAT | only(Number::Double);
    pub(crate) const NUMBERS: u16 = INTEGERS | FLOATS;

    pub(crate) const VECTORS: u16 = 0b11_1110;
    pub(crate) const ANY_LENGTH: u16 = VECTORS | 1;
    pub(crate) const UP_TO_FOUR: u16 = 0b1111;
    /// Vectors of 2, 4, 8 and 16 components.
    pub(crate) const EVEN: u16 = 0b11_1010;

    pub(crate) const GLOBAL: u16 = 1;
    pub(crate) const LOCAL: u16 = 2;
    pub(crate) const PRIVATE: u16 = 4;
    pub(crate) const GENERIC: u16 = 16;
    pub(crate) const WRITABLE: u16 = GLOBAL | LOCAL | PRIVATE | GENERIC;
    pub(crate) const READABLE: u16 = WRITABLE | 8;

    pub(crate) const READ_ONLY: u16 = 0b001;
    pub(crate) const MAY_READ: u16 = 0b101;
    pub(crate) const MAY_WRITE: u16 = 0b110;
    pub(crate) const ANY_ACCESS: u16 = 0b111;
    pub(crate) const IMAGE_2D: u16 = 1 << 3;

    pub(crate) const BOTH: u16 = 0b11;
    pub(crate) const SUB_GROUP: u16 = 0b10;
    pub(crate) const ALL_THREE: u16 = 0b111;
}
