//! Regions become plain blocks. A kernel may branch anywhere, so each jump is one branch and each result one phi.

use cranelift_entity::{EntityRef, SecondaryMap};
use lanec_ir::{self as ir, Construct, Hint, Region, Value};
use spirv::{LoopControl, Op};

use super::KernelWriter;
use super::limits::MOST_CASES;
use crate::writer::{Goal, Id, Words};

/// For each construct, where its exits go and where its continues go.
pub(super) type Meetings = SecondaryMap<Construct, [Meeting; 2]>;

/// A block that jumps lead to.
#[derive(Clone, Default)]
pub(super) struct Meeting {
    label: Id,
    /// The block that each jump comes from, then its values.
    edges: Vec<Id>,
    /// A merge instruction names it, so it must exist even if nothing leads there.
    is_named: bool,
}

impl KernelWriter<'_> {
    pub(super) fn flat_body(&mut self, first_block: Id) {
        (self.flavour.meetings, self.block, self.last_line) = (Meetings::new(), first_block, None);
        self.flat_region(Region::BODY);
    }

    fn flat_region(&mut self, region: Region) {
        let function = self.function;
        for &instruction in &function[region].instructions {
            if self.block == 0 {
                break;
            }
            self.move_to(instruction);
            match function[instruction].op {
                ir::Op::If | ir::Op::Switch | ir::Op::Block | ir::Op::Loop => {
                    self.construct(instruction)
                }
                ir::Op::Exit | ir::Op::Continue => {
                    let label = self.add_edge(instruction);
                    self.end_block(Op::Branch, &[label]);
                }
                // The loop writes its own back edge.
                ir::Op::Repeat => {}
                ir::Op::Return => {
                    let result = function
                        .operands(instruction)
                        .first()
                        .map(|&result| self.as_stored(result));
                    self.end_block(
                        if result.is_some() { Op::ReturnValue } else { Op::Return },
                        result.as_slice(),
                    );
                }
                ir::Op::Unreachable => _ = self.end_block(Op::Unreachable, &[]),
                _ => self.values[instruction.index()] = self.instruction(instruction),
            }
        }
    }

    /// The operands of a jump, as the types of the parameters that take them.
    fn passed(&mut self, jump: Value, receivers: &[Value]) -> Words {
        let pairs = self.function.operands(jump).iter().zip(receivers);
        pairs.map(|(&given, &receiver)| self.pointing_to(given, self.pointee(receiver))).collect()
    }

    /// Notes that the current block leads where an exit or a continue goes, and gives that label.
    fn add_edge(&mut self, jump: Value) -> Id {
        let operation = &self.function[jump];
        let values = self.passed(jump, self.receivers(Goal::of(operation)));
        let meeting = &mut self.flavour.meetings[operation.construct()]
            [usize::from(operation.op == ir::Op::Continue)];
        meeting.edges.push(self.block);
        meeting.edges.extend(values);
        meeting.label
    }

    /// Begins the block where jumps meet, unless none does.
    fn meet(&mut self, meeting: Meeting, receivers: &[Value]) {
        if meeting.edges.is_empty() {
            if meeting.is_named {
                self.begin_block(meeting.label);
                self.end_block(Op::Unreachable, &[]);
            }
            return;
        }
        self.begin_block(meeting.label);
        for (slot, &receiver) in receivers.iter().enumerate() {
            let operands: Words = meeting
                .edges
                .chunks(1 + receivers.len())
                .flat_map(|edge| [edge[1 + slot], edge[0]])
                .collect();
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
        self.flavour.meetings[construct][0].label = self.new_id();
        match function[instruction].op {
            ir::Op::Block => self.flat_region(function[construct].regions[0]),
            ir::Op::Loop => self.flat_loop(instruction),
            _ => self.choice(instruction),
        }
        let exits = std::mem::take(&mut self.flavour.meetings[construct][0]);
        self.meet(exits, &function[construct].results);
    }

    /// An `If` or a `Switch`.
    fn choice(&mut self, instruction: Value) {
        let function = self.function;
        let arms = &function[function[instruction].construct()].regions;
        let is_if = function[instruction].op == ir::Op::If;
        // One arm of an `If` that only jumps needs no block.
        let first_of = |arm: usize| function[arms[arm]].instructions[0];
        let direct = (0..arms.len()).rev().find(|&arm| {
            is_if && matches!(function[first_of(arm)].op, ir::Op::Exit | ir::Op::Continue)
        });
        let labels: Words = (0..arms.len())
            .map(
                |arm| {
                    if Some(arm) == direct { self.add_edge(first_of(arm)) } else { self.new_id() }
                },
            )
            .collect();
        if is_if {
            let condition = self.operand(instruction, 0);
            self.end_block(Op::BranchConditional, &[condition, labels[0], labels[1]]);
        } else {
            let operands = self.switch_operands(instruction, &labels);
            let selector = function[function.operands(instruction)[0]].ty;
            self.chain_of_switches(&operands, if selector.bits() > 32 { 3 } else { 2 });
        }
        for arm in (0..arms.len()).filter(|&arm| Some(arm) != direct) {
            self.begin_block(labels[arm]);
            self.flat_region(arms[arm]);
        }
    }

    /// Ends the block with an `OpSwitch`, whose default leads to another while cases remain.
    fn chain_of_switches(&mut self, operands: &[Id], words_per_case: usize) {
        let (selector, default, mut cases) = (operands[0], operands[1], &operands[2..]);
        while cases.len() > MOST_CASES * words_per_case {
            let (some, next) = (cases.split_off(..MOST_CASES * words_per_case), self.new_id());
            self.end_block(Op::Switch, &[&[selector, next], some.unwrap_or_default()].concat());
            self.begin_block(next);
        }
        self.end_block(Op::Switch, &[&[selector, default], cases].concat());
    }

    fn flat_loop(&mut self, instruction: Value) {
        let (function, construct) = (self.function, self.function[instruction].construct());
        let (body, continuing) = (function[construct].regions[0], function[construct].regions[1]);
        let (parameters, before) = (&function[body].parameters, self.block);
        let (initial, [header, latch]) =
            (self.passed(instruction, parameters), [(); 2].map(|()| self.new_id()));
        self.flavour.meetings[construct][1].label = latch;
        self.end_block(Op::Branch, &[header]);
        self.begin_block(header);
        let mut back_edge_positions = Vec::with_capacity(parameters.len());
        for (&parameter, &initial) in parameters.iter().zip(&initial) {
            self.values[parameter.index()] =
                value!(self, Phi, self.phi_type(parameter), initial, before, 0, 0);
            back_edge_positions.push(self.code.len() - 2);
        }
        self.loop_hint(construct, function[instruction].hint());
        self.flat_region(body);

        let continues = std::mem::take(&mut self.flavour.meetings[construct][1]);
        self.meet(continues, &function[continuing].parameters);
        self.flat_region(continuing);
        let next = match function[continuing].instructions.last().filter(|_| self.block != 0) {
            Some(&repeat) => self.passed(repeat, parameters),
            // The phis count on a back edge, so a loop that never repeats gets one that is never taken.
            None => {
                let label = self.new_id();
                self.begin_block(label);
                initial
            }
        };
        for (position, value) in back_edge_positions.into_iter().zip(next) {
            self.code.patch(position, &[value, self.block]);
        }
        self.end_block(Op::Branch, &[header]);
    }

    fn loop_hint(&mut self, construct: Construct, hint: Hint) {
        let control = self.loop_control(hint);
        if control[0] == LoopControl::NONE.bits() {
            return;
        }
        let labels = self.flavour.meetings[construct].each_mut().map(|meeting| {
            meeting.is_named = true;
            meeting.label
        });
        let first = self.new_id();
        self.code.push_parts(Op::LoopMerge, &labels, &control);
        self.end_block(Op::Branch, &[first]);
        self.begin_block(first);
    }

    /// `OpSelect` takes only numbers and pointers.
    pub(super) fn select_by_branch(&mut self, instruction: Value) -> Id {
        let (operands, before) = (self.ids(self.function.operands(instruction)), self.block);
        let [taken, after] = [(); 2].map(|()| self.new_id());
        self.end_block(Op::BranchConditional, &[operands[0], taken, after]);
        self.begin_block(taken);
        self.end_block(Op::Branch, &[after]);
        self.begin_block(after);
        value!(self, Phi, self.phi_type(instruction), operands[1], taken, operands[2], before)
    }
}
