//! Regions become plain blocks. A kernel may branch anywhere, so each jump is one branch and each result one phi.

use cranelift_entity::{EntityRef, SecondaryMap};
use lanec_ir::{self as ir, Construct, Hint, Region, Value};
use spirv::{LoopControl, Op};

use super::{Kernel, KernelWriter};
use crate::writer::{Flavour, Id, Version, Words, literal};

#[derive(Default)]
pub(super) struct Flow {
    /// The block being written, or 0 after a terminator.
    block: Id,
    /// For each construct, where its exits go and where its continues go.
    meetings: SecondaryMap<Construct, [Meeting; 2]>,
}

/// A block that jumps lead to.
#[derive(Clone, Default)]
struct Meeting {
    label: Id,
    /// The block that each jump comes from, then its values.
    edges: Vec<Id>,
    /// A merge instruction names it, so it must exist even if nothing leads there.
    is_named: bool,
}

impl KernelWriter<'_> {
    pub(super) fn flat_body(&mut self, first_block: Id) {
        (self.flavour.flow, self.last_line) = (Flow { block: first_block, ..Flow::default() }, None);
        self.flat_region(Region::BODY);
    }

    fn flat_region(&mut self, region: Region) {
        let function = self.function;
        for &instruction in &function[region].instructions {
            if self.flavour.flow.block == 0 {
                break;
            }
            self.span = function.span_of(instruction);
            self.mark_line();
            match function[instruction].op {
                ir::Op::If | ir::Op::Switch | ir::Op::Block | ir::Op::Loop => self.construct(instruction),
                ir::Op::Exit | ir::Op::Continue => {
                    let label = self.add_edge(instruction);
                    self.end_block(Op::Branch, &[label]);
                }
                // The loop writes its own back edge.
                ir::Op::Repeat => {}
                ir::Op::Return => {
                    let result = function.operands(instruction).first().map(|&result| self.as_stored(result));
                    self.end_block(if result.is_some() { Op::ReturnValue } else { Op::Return }, result.as_slice());
                }
                ir::Op::Unreachable => self.end_block(Op::Unreachable, &[]),
                _ => self.values[instruction.index()] = Kernel::instruction(self, instruction),
            }
        }
    }

    fn end_block(&mut self, op: Op, operands: &[u32]) {
        self.flavour.flow.block = 0;
        self.effect(op, operands);
    }

    fn start_block(&mut self, label: Id) {
        (self.flavour.flow.block, self.last_line) = (label, None);
        self.effect(Op::Label, &[label]);
    }

    /// The operands of a jump, as the types of the parameters that take them.
    fn passed(&mut self, jump: Value, receivers: &[Value]) -> Words {
        let pairs = self.function.operands(jump).iter().zip(receivers);
        pairs.map(|(&given, &receiver)| self.pointing_to(given, self.pointee(receiver))).collect()
    }

    /// Notes that the current block leads where an exit or a continue goes, and gives that label.
    fn add_edge(&mut self, jump: Value) -> Id {
        let (function, construct, is_continue) =
            (self.function, self.function[jump].construct(), self.function[jump].op == ir::Op::Continue);
        let receivers = if is_continue {
            &function[function[construct].regions[1]].parameters
        } else {
            &function[construct].results
        };
        let (values, flow) = (self.passed(jump, receivers), &mut self.flavour.flow);
        let meeting = &mut flow.meetings[construct][usize::from(is_continue)];
        meeting.edges.push(flow.block);
        meeting.edges.extend(values);
        meeting.label
    }

    /// Begins the block where jumps meet, unless none does.
    fn meet(&mut self, meeting: Meeting, receivers: &[Value]) {
        if meeting.edges.is_empty() {
            if meeting.is_named {
                self.start_block(meeting.label);
                self.end_block(Op::Unreachable, &[]);
            }
            return;
        }
        self.start_block(meeting.label);
        for (slot, &receiver) in receivers.iter().enumerate() {
            let operands: Words =
                meeting.edges.chunks(1 + receivers.len()).flat_map(|edge| [edge[1 + slot], edge[0]]).collect();
            self.values[receiver.index()] = match operands[..] {
                [only, _] => only,
                _ => {
                    let ty = self.phi_type(receiver);
                    self.value(Op::Phi, ty, &operands)
                }
            };
        }
    }

    fn phi_type(&mut self, value: Value) -> Id {
        if self.module.types.is_handle(self.function[value].ty) {
            self.error("in OpenCL, which image or sampler is used cannot be chosen at run time");
        }
        self.value_type(value)
    }

    fn construct(&mut self, instruction: Value) {
        let (function, construct) = (self.function, self.function[instruction].construct());
        self.flavour.flow.meetings[construct][0].label = self.new_id();
        match function[instruction].op {
            ir::Op::Block => self.flat_region(function[construct].regions[0]),
            ir::Op::Loop => self.flat_loop(instruction),
            _ => self.choice(instruction),
        }
        let exits = std::mem::take(&mut self.flavour.flow.meetings[construct][0]);
        self.meet(exits, &function[construct].results);
    }

    /// An `If` or a `Switch`.
    fn choice(&mut self, instruction: Value) {
        let function = self.function;
        let (arms, selector) =
            (&function[function[instruction].construct()].regions, function.operands(instruction)[0]);
        let is_if = function[instruction].op == ir::Op::If;
        // One arm of an `If` that only jumps needs no block.
        let first_of = |arm: usize| function[arms[arm]].instructions[0];
        let direct = (0..arms.len())
            .rev()
            .find(|&arm| is_if && matches!(function[first_of(arm)].op, ir::Op::Exit | ir::Op::Continue));
        let labels: Words = (0..arms.len())
            .map(|arm| if Some(arm) == direct { self.add_edge(first_of(arm)) } else { self.new_id() })
            .collect();
        let mut operands = Words::from_slice(&[self.id(selector)]);
        operands.extend_from_slice(if is_if { &labels } else { &labels[arms.len() - 1..] });
        for (&arm, &label) in arms.iter().zip(&labels) {
            for &case in &function[arm].cases {
                operands.extend(literal(case, function[selector].ty.bits()).chain([label]));
            }
        }
        self.end_block(if is_if { Op::BranchConditional } else { Op::Switch }, &operands);
        for arm in (0..arms.len()).filter(|&arm| Some(arm) != direct) {
            self.start_block(labels[arm]);
            self.flat_region(arms[arm]);
        }
    }

    fn flat_loop(&mut self, instruction: Value) {
        let (function, construct) = (self.function, self.function[instruction].construct());
        let (body, continuing) = (function[construct].regions[0], function[construct].regions[1]);
        let (parameters, before) = (&function[body].parameters, self.flavour.flow.block);
        let (initial, [header, latch]) = (self.passed(instruction, parameters), [(); 2].map(|()| self.new_id()));
        self.flavour.flow.meetings[construct][1].label = latch;
        self.end_block(Op::Branch, &[header]);
        self.start_block(header);
        let mut back_edge_positions = Vec::with_capacity(parameters.len());
        for (&parameter, &initial) in parameters.iter().zip(&initial) {
            self.values[parameter.index()] = value!(self, Phi, self.phi_type(parameter), initial, before, 0, 0);
            back_edge_positions.push(self.code.len() - 2);
        }
        self.loop_hint(construct, function[instruction].hint());
        self.flat_region(body);

        let continues = std::mem::take(&mut self.flavour.flow.meetings[construct][1]);
        self.meet(continues, &function[continuing].parameters);
        self.flat_region(continuing);
        let next = match function[continuing].instructions.last().filter(|_| self.flavour.flow.block != 0) {
            Some(&repeat) => self.passed(repeat, parameters),
            // The phis count on a back edge, so a loop that never repeats gets one that is never taken.
            None => {
                let label = self.new_id();
                self.start_block(label);
                initial
            }
        };
        for (position, value) in back_edge_positions.into_iter().zip(next) {
            self.code.patch(position, &[value, self.flavour.flow.block]);
        }
        self.end_block(Op::Branch, &[header]);
    }

    fn loop_hint(&mut self, construct: Construct, hint: Hint) {
        let control: &[u32] = match hint {
            Hint::KeepLoop => &[LoopControl::DONT_UNROLL.bits()],
            Hint::UnrollBy(count) if self.version >= Version(4) => &[LoopControl::PARTIAL_COUNT.bits(), count.into()],
            Hint::Unroll | Hint::UnrollBy(_) => &[LoopControl::UNROLL.bits()],
            _ => return,
        };
        let labels = self.flavour.flow.meetings[construct].each_mut().map(|meeting| {
            meeting.is_named = true;
            meeting.label
        });
        let first = self.new_id();
        self.code.push_parts(Op::LoopMerge, &labels, control);
        self.end_block(Op::Branch, &[first]);
        self.start_block(first);
    }

    /// `OpSelect` takes only numbers and pointers.
    pub(super) fn select_by_branch(&mut self, instruction: Value) -> Id {
        let (operands, before) = (self.ids(self.function.operands(instruction)), self.flavour.flow.block);
        let [taken, after] = [(); 2].map(|()| self.new_id());
        self.end_block(Op::BranchConditional, &[operands[0], taken, after]);
        self.start_block(taken);
        self.end_block(Op::Branch, &[after]);
        self.start_block(after);
        value!(self, Phi, self.phi_type(instruction), operands[1], taken, operands[2], before)
    }
}
