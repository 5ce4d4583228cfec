//! Regions become blocks with merge instructions.
//!
//! A jump in the IR may name any enclosing construct. SPIR-V lets a branch leave only the innermost
//! selection, the innermost switch if no loop is nearer, or the innermost loop. So:
//!
//! - A `Block`, and an `If` that is left from a construct inside it, is wrapped in a switch with
//!   only a default.
//! - A jump that is still too long stops at the merge block of the loop or switch in its way. There
//!   a flag, which is a phi, sends it on. Its lanes run nothing in between, so those that run
//!   together are the ones that the IR says.

use cranelift_entity::EntityRef;
use lanec_ir::{self as ir, Construct, Function, Hint, Region, Traits, Type, Value};
use smallvec::SmallVec;
use spirv::{FunctionControl, Op, SelectionControl};

use super::Shader;
use super::debug_info::{Mark, Written};
use crate::vulkan::products::Products;
use crate::writer::{Goal, Id, Words};

#[derive(Default)]
pub(super) struct Flow {
    frames: Vec<Frame>,
    /// For each construct, whether a jump to it comes from a construct inside it.
    is_left_from_within: Vec<bool>,
    /// How many continuing regions are open.
    continuing_depth: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ConstructKind {
    Selection,
    Switch,
    Loop,
}

struct Frame {
    construct: Construct,
    shape: ConstructKind,
    merge: Id,
    continue_target: Id,
    to_merge: Vec<Edge>,
    to_continue: Vec<Edge>,
}

struct Edge {
    from: Id,
    goal: Goal,
    values: Words,
}

impl<'m> Shader<'m> {
    /// Writes a function that has no parameters and no result.
    pub(super) fn procedure(&mut self, body: impl FnOnce(&mut Self)) -> Id {
        self.function_with(Type::VOID, &[], FunctionControl::NONE, body)
    }

    pub(super) fn function_with(
        &mut self,
        result: Type,
        parameters: &[(Id, Id)],
        control: FunctionControl,
        body: impl FnOnce(&mut Self),
    ) -> Id {
        let id = self.function_header(result, parameters, control);
        let entry = self.new_id();
        (self.block, self.last_line) = (entry, None);
        body(self);
        let functions = &mut self.sections.functions;
        functions.push(Op::Label, &[entry]);
        functions.take_from(&mut self.locals);
        let code = functions.len()..functions.len() + self.code.len();
        functions.take_from(&mut self.code);
        if let Some(marks) =
            self.flavour.marks.as_mut().map(std::mem::take).filter(|it| !it.is_empty())
        {
            let function = self.function;
            let main = &self.module.functions[self.flavour.entry.point.function];
            let is_entry_point = std::ptr::eq(function, main);
            let values = self.values.clone();
            self.flavour.written.push(Written {
                function,
                id,
                code,
                marks,
                values,
                is_entry_point,
            });
        }
        functions.push(Op::FunctionEnd, &[]);
        id
    }

    pub(super) fn shader_body(&mut self, function: &'m Function, parameters: &[(Id, Id)]) {
        // A product leaves out the values from which it is made, and those may be variables.
        self.flavour.products = match self.module.is_debugged_exhaustively() {
            true => Products::default(),
            false => Products::of(&self.module.types, function),
        };
        self.flavour.matrices.clear();
        self.flavour.flow =
            Flow { is_left_from_within: vec![false; function.constructs.len()], ..Flow::default() };
        self.begin_function(function);
        for (parameter, &(_, id)) in function.parameters().iter().zip(parameters) {
            self.values[parameter.index()] = id;
        }
        self.find_long_jumps(Region::BODY, None);
        self.region(Region::BODY);
    }

    fn region(&mut self, region: Region) {
        let function = self.function;

        for &instruction in &function[region].instructions {
            if self.block == 0 {
                break;
            }
            self.move_to(instruction);
            if let Some(marks) = &mut self.flavour.marks {
                marks.push(Mark { instruction, position: self.code.len(), block: self.block });
            }
            let operation = &function[instruction];
            match operation.op {
                ir::Op::If => self.conditional(instruction),
                ir::Op::Switch | ir::Op::Block => self.switch(instruction),
                ir::Op::Loop => self.repetition(instruction),
                ir::Op::Exit | ir::Op::Continue => {
                    let values = self.ids(function.operands(instruction));
                    self.jump(Goal::of(operation), values);
                }
                // The loop writes its own back edge.
                ir::Op::Repeat => {}
                ir::Op::Return => {
                    let result = self.ids(function.operands(instruction));
                    self.terminate(
                        if result.is_empty() { Op::Return } else { Op::ReturnValue },
                        &result,
                    );
                }
                ir::Op::Unreachable => self.unreachable(),
                _ => self.values[instruction.index()] = self.instruction(instruction),
            }
        }
    }

    fn find_long_jumps(&mut self, region: Region, owner: Option<Construct>) {
        let function = self.function;
        for &instruction in &function[region].instructions {
            let operation = &function[instruction];
            if operation.op.has(Traits::CONSTRUCT) {
                for &inner in &function[operation.construct()].regions {
                    self.find_long_jumps(inner, Some(operation.construct()));
                }
            } else if operation.op == ir::Op::Exit && Some(operation.construct()) != owner {
                self.flavour.flow.is_left_from_within[operation.construct().index()] = true;
            }
        }
    }

    pub(super) fn terminate(&mut self, op: Op, operands: &[u32]) -> Id {
        if self.flavour.flow.continuing_depth > 0
            && !matches!(op, Op::Branch | Op::BranchConditional | Op::Switch)
        {
            self.unsupported("ending the shader in the step of a loop");
        }
        self.end_block(op, operands)
    }

    /// Runs `body` where the condition holds.
    pub(super) fn when(&mut self, condition: Id, body: impl FnOnce(&mut Self)) {
        let (then, merge) = (self.new_id(), self.new_id());
        self.effect(Op::SelectionMerge, &[merge, 0]);
        self.terminate(Op::BranchConditional, &[condition, then, merge]);
        self.begin_block(then);
        body(self);
        if self.block != 0 {
            self.terminate(Op::Branch, &[merge]);
        }
        self.begin_block(merge);
    }

    /// Every path through a continuing region must reach its back edge, even one that never runs.
    fn unreachable(&mut self) {
        match self.flavour.flow.frames.last() {
            Some(&Frame { construct, .. }) if self.flavour.flow.continuing_depth > 0 => {
                let values = self.undefined_values(&self.function[construct].results);
                self.jump(Goal::Exit(construct), values);
            }
            _ => _ = self.terminate(Op::Unreachable, &[]),
        }
    }

    fn undefined_values(&mut self, parameters: &[Value]) -> Words {
        let types: Words =
            parameters.iter().map(|&parameter| self.result_type(parameter)).collect();
        types.into_iter().map(|ty| self.undefined(ty)).collect()
    }

    fn open(&mut self, construct: Construct, shape: ConstructKind) -> Id {
        let merge = self.new_id();
        let (to_merge, to_continue) = Default::default();
        self.flavour.flow.frames.push(Frame {
            construct,
            shape,
            merge,
            continue_target: 0,
            to_merge,
            to_continue,
        });
        self.check_limit(super::rules::NESTING, self.flavour.flow.frames.len());
        merge
    }

    fn frame(&mut self) -> &mut Frame {
        self.flavour.flow.frames.last_mut().expect("a construct is open")
    }

    fn jump(&mut self, goal: Goal, values: Words) {
        let (Goal::Exit(construct) | Goal::Continue(construct)) = goal;
        let frames = &mut self.flavour.flow.frames;
        let target = frames
            .iter()
            .rposition(|frame| frame.construct == construct)
            .expect("a jump stays in its construct");
        let nearest = |shape| {
            (target + 1..frames.len()).rev().find(|&between| frames[between].shape == shape)
        };
        let obstacle = nearest(ConstructKind::Loop).or_else(|| {
            nearest(ConstructKind::Switch).filter(|_| frames[target].shape != ConstructKind::Loop)
        });
        let frame = &mut frames[obstacle.unwrap_or(target)];
        let (label, edges) = match (goal, obstacle) {
            (Goal::Continue(_), None) => (frame.continue_target, &mut frame.to_continue),
            _ => (frame.merge, &mut frame.to_merge),
        };
        edges.push(Edge { from: self.block, goal, values });
        self.terminate(Op::Branch, &[label]);
    }

    /// What the edges with one goal carry, at the block where all `edges` meet.
    fn join(&mut self, edges: &[Edge], goal: Goal) -> Words {
        let receivers = self.receivers(goal).iter().enumerate();
        let joined = receivers.map(|(slot, &receiver)| {
            self.phi(self.function[receiver].ty, edges, |_, edge| {
                (edge.goal == goal).then(|| edge.values[slot])
            })
        });
        joined.collect()
    }

    fn phi(
        &mut self,
        ty: Type,
        edges: &[Edge],
        incoming: impl Fn(&mut Self, &Edge) -> Option<Id>,
    ) -> Id {
        let ty = self.ty(ty);
        let mut operands = Words::new();
        for edge in edges {
            operands
                .extend([incoming(self, edge).unwrap_or_else(|| self.undefined(ty)), edge.from]);
        }
        match operands.first() {
            None => self.undefined(ty),
            Some(&first) if operands.iter().step_by(2).all(|&other| other == first) => first,
            Some(_) => self.value(Op::Phi, ty, &operands),
        }
    }

    fn receive(&mut self, edges: &[Edge], goal: Goal) {
        for (receiver, id) in self.receivers(goal).iter().zip(self.join(edges, goal)) {
            self.values[receiver.index()] = id;
        }
    }

    /// Begins the innermost construct's merge block, and sends on the jumps that only stop there.
    fn close(&mut self) {
        let Frame { construct, merge, to_merge: edges, .. } =
            self.flavour.flow.frames.pop().expect("a construct is open");
        self.begin_block(merge);
        let own = Goal::Exit(construct);
        self.receive(&edges, own);

        let mut goals = SmallVec::<[Goal; 2]>::new();
        for edge in edges.iter().filter(|edge| edge.goal != own) {
            if !goals.contains(&edge.goal) {
                goals.push(edge.goal);
            }
        }
        let unflagged = goals.last().copied().filter(|_| edges.iter().all(|edge| edge.goal != own));
        let onward = goals.into_iter().map(|goal| {
            let is_taken = |writer: &mut Self, edge: &Edge| {
                Some(writer.scalar(Type::BOOL, (edge.goal == goal).into()))
            };
            let flag = (Some(goal) != unflagged).then(|| self.phi(Type::BOOL, &edges, is_taken));
            (goal, flag, self.join(&edges, goal))
        });
        for (goal, flag, values) in onward.collect::<Vec<_>>() {
            match flag {
                Some(flag) => self.when(flag, |writer| writer.jump(goal, values)),
                None => self.jump(goal, values),
            }
        }
    }

    fn selection_merge(&mut self, merge: Id, hint: Hint) {
        let control = match hint {
            Hint::Flatten => SelectionControl::FLATTEN,
            Hint::Branch => SelectionControl::DONT_FLATTEN,
            _ => SelectionControl::NONE,
        };
        self.effect(Op::SelectionMerge, &[merge, control.bits()]);
    }

    /// Opens a switch that only serves to be left.
    fn open_breakable(&mut self, construct: Construct) {
        let merge = self.open(construct, ConstructKind::Switch);
        let body = self.new_id();
        let selector = self.word(0);
        self.selection_merge(merge, Hint::None);
        self.terminate(Op::Switch, &[selector, body]);
        self.begin_block(body);
    }

    fn conditional(&mut self, instruction: Value) {
        let function = self.function;
        let construct = function[instruction].construct();
        let condition = self.operand(instruction, 0);
        let is_wrapped = self.flavour.flow.is_left_from_within[construct.index()];
        let merge = if is_wrapped {
            self.open_breakable(construct);
            self.new_id()
        } else {
            self.open(construct, ConstructKind::Selection)
        };

        // One arm that does nothing but leave needs no block.
        let arms = &function[construct].regions;
        let exit_of = |arm: usize| function[arms[arm]].instructions[0];
        let only_leaves = |&arm: &usize| {
            let first = &function[exit_of(arm)];
            !is_wrapped && first.op == ir::Op::Exit && first.construct() == construct
        };
        let empty = [1, 0].into_iter().find(only_leaves);
        if let Some(arm) = empty {
            let from = self.block;
            let values = self.ids(function.operands(exit_of(arm)));
            self.frame().to_merge.push(Edge { from, goal: Goal::Exit(construct), values });
        }
        let labels = [0, 1].map(|arm| if Some(arm) == empty { merge } else { self.new_id() });
        self.selection_merge(merge, function[instruction].hint());
        self.terminate(Op::BranchConditional, &[condition, labels[0], labels[1]]);
        for (&arm, label) in arms.iter().zip(labels).filter(|&(_, label)| label != merge) {
            self.begin_block(label);
            self.region(arm);
        }
        if is_wrapped {
            self.begin_block(merge);
            self.unreachable();
        }
        self.close();
    }

    fn switch(&mut self, instruction: Value) {
        let function = self.function;
        let construct = function[instruction].construct();
        let arms = &function[construct].regions;
        if function[instruction].op == ir::Op::Block {
            self.open_breakable(construct);
            self.region(arms[0]);
            return self.close();
        }
        let merge = self.open(construct, ConstructKind::Switch);
        let labels: Words = arms.iter().map(|_| self.new_id()).collect();
        let operands = self.switch_operands(instruction, &labels);
        self.selection_merge(merge, function[instruction].hint());
        let selector = self.numbers_of(function.operands(instruction)[0]).scalar;
        let words_per_case = 1 + selector.bits().div_ceil(32) as usize;
        self.check_limit(super::rules::CASES, (operands.len() - 2) / words_per_case);
        self.terminate(Op::Switch, &operands);
        for (&arm, label) in arms.iter().zip(labels) {
            self.begin_block(label);
            self.region(arm);
        }
        self.close();
    }

    fn repetition(&mut self, instruction: Value) {
        let function = self.function;
        let construct = function[instruction].construct();
        let (body, continuing) = (function[construct].regions[0], function[construct].regions[1]);
        let initial = self.ids(function.operands(instruction));
        let before = self.block;
        let [header, first, continue_target] = [(); 3].map(|()| self.new_id());
        self.terminate(Op::Branch, &[header]);

        self.begin_block(header);
        let mut back_edge_positions = SmallVec::<[usize; 8]>::new();
        for (&parameter, initial) in function[body].parameters.iter().zip(initial) {
            self.values[parameter.index()] =
                value!(self, Phi, self.result_type(parameter), initial, before, 0, 0);
            back_edge_positions.push(self.code.len() - 2);
        }
        let merge = self.open(construct, ConstructKind::Loop);
        self.frame().continue_target = continue_target;
        let control = self.loop_control(function[instruction].hint());
        self.code.push_parts(Op::LoopMerge, &[merge, continue_target], &control);
        self.terminate(Op::Branch, &[first]);
        self.begin_block(first);
        self.region(body);

        let edges = std::mem::take(&mut self.frame().to_continue);
        self.begin_block(continue_target);
        let last = function[continuing]
            .instructions
            .last()
            .filter(|&&last| function[last].op == ir::Op::Repeat);
        let next = match last {
            Some(&repeat) if !edges.is_empty() => {
                self.receive(&edges, Goal::Continue(construct));
                self.flavour.flow.continuing_depth += 1;
                self.region(continuing);
                self.flavour.flow.continuing_depth -= 1;
                self.ids(function.operands(repeat))
            }
            _ => self.undefined_values(&function[body].parameters),
        };
        for (position, value) in back_edge_positions.into_iter().zip(next) {
            self.code.patch(position, &[value, self.block]);
        }
        self.terminate(Op::Branch, &[header]);
        self.close();
    }
}
