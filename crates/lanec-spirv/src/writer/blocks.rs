//! Blocks, and the parts of branches that are the same with structure and without.

use lanec_ir::{self as ir, Construct, Hint, Operation, Value};
use spirv::{LoopControl, Op};

use super::constants::literal;
use super::{Flavour, Id, Version, Words, Writer};

/// Where a jump leads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Goal {
    Exit(Construct),
    Continue(Construct),
}

impl Goal {
    pub(crate) fn of(jump: &Operation) -> Goal {
        if jump.op == ir::Op::Exit {
            Goal::Exit(jump.construct())
        } else {
            Goal::Continue(jump.construct())
        }
    }
}

impl<'m, F: Flavour<'m>> Writer<'m, F> {
    pub(crate) fn begin_block(&mut self, label: Id) {
        (self.block, self.last_line) = (label, None);
        self.effect(Op::Label, &[label]);
    }

    pub(crate) fn end_block(&mut self, op: Op, operands: &[u32]) -> Id {
        self.block = 0;
        self.effect(op, operands)
    }

    /// The parameters that take the values of a jump.
    pub(crate) fn receivers(&self, goal: Goal) -> &'m [Value] {
        let function = self.function;
        match goal {
            Goal::Exit(construct) => &function[construct].results,
            Goal::Continue(construct) => &function[function[construct].regions[1]].parameters,
        }
    }

    /// `labels` has one for each arm, and last the default's.
    pub(crate) fn switch_operands(&mut self, switch: Value, labels: &[Id]) -> Words {
        let function = self.function;
        let selector = self.function.operands(switch)[0];
        let mut operands = Words::from_slice(&[self.id(selector), labels[labels.len() - 1]]);
        for (&arm, &label) in function[function[switch].construct()].regions.iter().zip(labels) {
            for &case in &function[arm].cases {
                operands.extend(literal(case, function[selector].ty.bits()).chain([label]));
            }
        }
        operands
    }

    /// The mask of an `OpLoopMerge`, with its operands.
    pub(crate) fn loop_control(&self, hint: Hint) -> Words {
        let (control, count) = match hint {
            Hint::KeepLoop => (LoopControl::DONT_UNROLL, None),
            Hint::UnrollBy(count) if self.version >= Version(4) => {
                (LoopControl::PARTIAL_COUNT, Some(count.into()))
            }
            Hint::Unroll | Hint::UnrollBy(_) => (LoopControl::UNROLL, None),
            _ => (LoopControl::NONE, None),
        };
        [control.bits()].into_iter().chain(count).collect()
    }
}
