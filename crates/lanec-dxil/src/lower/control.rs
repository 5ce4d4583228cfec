//! Turns constructs into blocks, branches and phis.
//!
//! In a flat graph the code before a `break` lies outside its loop, so a driver may run it once, for all the lanes
//! together, after the loop has ended. That changes what a wave operation there sees. Such an exit therefore keeps an
//! edge back into the loop, under a condition that is never true but that LLVM cannot fold. A bare `if (c) break` has
//! no such code, and gets no edge: with one, dxil-spirv may pull all that follows the loop into it.

use std::ops::Range;

use lanec_ir::{Construct, Flags, Hint, Op, Region, Traits, Value};
use lanec_source::Span;

use super::{Lanes, Lowerer};
use crate::llvm::{Attachment, Constant, Kind, Ty, Val, Variable};
use crate::operations::DxOp;

#[derive(Default)]
pub(super) struct Flow {
    /// The constructs around the code at hand, the innermost last.
    open: Vec<Open>,
    /// How many have been made so far.
    pub(super) wave_operations: u32,
    latest_merge: Option<Made>,
}

/// A merge whose block has been started.
struct Made {
    merge: Merge,
    /// The code's positions before its label and after its phis.
    extent: Range<usize>,
    /// Sorted, each with its place among the incoming values.
    phis: Vec<(Val, usize)>,
}

/// A block, and the blocks that branch to it with their values.
struct Merge {
    block: Val,
    incoming: Vec<(Val, Lanes)>,
}

struct Open {
    construct: Construct,
    exit: Merge,
    /// Of a loop.
    continuing: Option<Merge>,
    earlier_wave_operations: u32,
}

impl Lowerer<'_, '_> {
    /// Gives the `Repeat` that ends a continuing region, if that is reached. Every other terminator is lowered.
    pub(super) fn region(&mut self, region: Region) -> Option<Value> {
        let (outer, mut repeat) = (self.code.open_scope(), None);
        for &value in &self.function[region].instructions {
            let operation = &self.function[value];
            self.span = Some(self.function.span_of(value))
                .filter(|&span| span != Span::NONE)
                .unwrap_or(self.span);
            let operands = self
                .function
                .operands(value)
                .iter()
                .filter(|&&it| self.function[it].op.is_constant());
            if !operands.chain([&value]).all(|&new| self.has_room_for(self.function[new].ty)) {
                break;
            }
            self.is_precise = false;
            match operation.op {
                Op::Repeat => repeat = Some(value),
                op if op.has(Traits::TERMINATOR) => self.terminate(value),
                op if op.has(Traits::CONSTRUCT) => {
                    if !self.construct(value) {
                        break;
                    }
                }
                op => {
                    self.is_precise = op.has(Traits::LANEWISE) || op == Op::Dot;
                    self.is_precise &= !operation.flags.contains(Flags::ALLOW_CONTRACTION);
                    self.instruction(value);
                }
            }
        }
        self.code.close_scope(outer);
        repeat
    }

    fn new_merge(&mut self) -> Merge {
        Merge { block: self.code.new_block(), incoming: Vec::new() }
    }

    /// Gives whether the code after it can be reached.
    fn construct(&mut self, value: Value) -> bool {
        let (operation, operands) = (self.function[value], self.function.operands(value));
        let data = &self.function[operation.construct()];
        let open = Open {
            construct: operation.construct(),
            exit: self.new_merge(),
            continuing: (operation.op == Op::Loop).then(|| self.new_merge()),
            earlier_wave_operations: self.flow.wave_operations,
        };
        self.flow.open.push(open);
        match operation.op {
            Op::If | Op::Switch => self.choice(value, &data.regions),
            Op::Loop => self.repetition(operands, &data.regions, operation.hint()),
            _ => drop(self.region(data.regions[0])),
        }
        let open = self.flow.open.pop().expect("it was pushed above");
        self.merge(open.exit, &data.results)
    }

    fn choice(&mut self, value: Value, arms: &[Region]) {
        let (operation, selector) =
            (self.function[value], self.scalar(self.function.operands(value)[0]));
        let mut targets = Lanes::new();
        let mut remaining = Vec::new();
        for (at, &arm) in arms.iter().enumerate() {
            // An arm of an `if` that only jumps needs no block, unless the other has taken that edge.
            let shortcut = match self.function[arm].instructions[..] {
                [jump] if operation.op == Op::If => self.shortcut(jump, arms[1 - at], &targets),
                _ => None,
            };
            targets.push(shortcut.unwrap_or_else(|| {
                remaining.push((arm, self.code.new_block()));
                remaining[remaining.len() - 1].1
            }));
        }
        let branch = if operation.op == Op::If {
            self.code.branch(&[targets[0], targets[1], selector])
        } else {
            let (mut operands, ty) =
                (vec![selector, targets[arms.len() - 1]], self.code.type_of(selector));
            for (&arm, &block) in arms.iter().zip(&targets) {
                operands.extend(
                    self.function[arm]
                        .cases
                        .iter()
                        .flat_map(|&it| [self.code.module.number(ty, it), block]),
                );
            }
            self.code.emit(Kind::Switch, Ty::VOID, &operands)
        };
        if let Some(hint) =
            [Hint::Branch, Hint::Flatten].iter().position(|&hint| hint == operation.hint())
        {
            let hint = [
                self.code.module.md_string("dx.controlflow.hints"),
                self.code.module.md_i32(hint as u32 + 1),
            ];
            self.code.hint(branch, Attachment::BranchHint, &hint);
        }
        for (arm, block) in remaining {
            self.code.start_block(block);
            self.region(arm);
        }
    }

    fn shortcut(&mut self, jump: Value, other_arm: Region, taken: &[Val]) -> Option<Val> {
        let op = Some(self.function[jump].op).filter(|op| matches!(op, Op::Exit | Op::Continue))?;
        let is_plain = !self.loops_left(jump).any(|open| self.must_hold_lanes(open));
        // The other arm then keeps the branch in the one loop.
        let is_bare_break =
            self.loops_left(jump).count() == 1 && !self.only_leaves_a_loop(other_arm);
        let block = self.target(op, self.depths(jump).0).block;
        ((is_plain || is_bare_break) && !taken.contains(&block)).then(|| self.record_jump(jump))
    }

    fn only_leaves_a_loop(&self, arm: Region) -> bool {
        matches!(self.function[arm].instructions[..], [jump] if self.loops_left(jump).next().is_some())
    }

    fn loops_left(&self, terminator: Value) -> impl Iterator<Item = &Open> {
        self.flow.open[self.depths(terminator).1..].iter().filter(|open| open.continuing.is_some())
    }

    fn repetition(&mut self, initial: &[Value], regions: &[Region], hint: Hint) {
        let (initial, before, header) =
            (self.all_lanes(initial), self.code.current_block, self.code.new_block());
        self.code.branch(&[header]);
        self.code.start_block(header);
        let phi =
            |&first: &Val| self.code.emit(Kind::Phi, self.code.type_of(first), &[first, before]);
        let phis: Lanes = initial.iter().map(phi).collect();
        self.distribute(&phis, &self.function[regions[0]].parameters);
        self.region(regions[0]);

        let continuing = self
            .flow
            .open
            .last_mut()
            .and_then(|open| open.continuing.take())
            .expect("a loop is open");
        if self.merge(continuing, &self.function[regions[1]].parameters)
            && let Some(repeat) = self.region(regions[1])
        {
            let (next, latch) =
                (self.all_lanes(self.function.operands(repeat)), self.code.current_block);
            phis.iter().zip(next).for_each(|(&phi, next)| self.code.add_incoming(phi, next, latch));
            let branch = self.code.branch(&[header]);
            if hint == Hint::KeepLoop {
                let request = self.code.module.md_string("llvm.loop.unroll.disable");
                let request = self.code.module.md_node([request]);
                self.code.hint(branch, Attachment::LoopHint, &[request]);
            }
        }
    }

    fn distribute(&mut self, mut lanes: &[Val], parameters: &[Value]) {
        for &parameter in parameters {
            let (own, rest) =
                lanes.split_at(self.scalar_count(self.function[parameter].ty) as usize);
            self.define(parameter, own);
            lanes = rest;
        }
    }

    /// Goes on in a merge's block, if anything leads there.
    fn merge(&mut self, merge: Merge, parameters: &[Value]) -> bool {
        let Some((_, first)) = merge.incoming.first() else { return false };
        let (start, mut phis) = (self.code.position(), Vec::new());
        self.code.start_block(merge.block);
        let lanes = first.iter().enumerate().map(|(at, &lane)| {
            let mut defined = merge
                .incoming
                .iter()
                .map(|edge| edge.1[at])
                .filter(|&it| !self.code.is_unspecified(it));
            let only = defined.next().unwrap_or(lane);
            // Only a constant is sure to be visible from the edges that bring nothing.
            if defined.all(|it| it == only)
                && (only.is_constant() || merge.incoming.iter().all(|it| it.1[at] == only))
            {
                return only;
            }
            let operands: Lanes =
                merge.incoming.iter().flat_map(|(from, lanes)| [lanes[at], *from]).collect();
            let phi = self.code.emit(Kind::Phi, self.code.type_of(lane), &operands);
            phis.push((phi, at));
            phi
        });
        let lanes: Lanes = lanes.collect();
        self.distribute(&lanes, parameters);
        self.flow.latest_merge = Some(Made { merge, extent: start..self.code.position(), phis });
        true
    }

    /// If the current block holds only phis, sends those that branch to it straight to where it would jump.
    /// The code of nested early returns would otherwise repeat each phi at every level.
    fn skip_merge(&mut self, jump: Value) -> bool {
        const MOST_EDGES: usize = 16;
        let is_current = |made: &Made| {
            (made.merge.block, made.extent.end) == (self.code.current_block, self.code.position())
        };
        let Some(Made { merge, extent, phis }) = self.flow.latest_merge.take().filter(is_current)
        else {
            return false;
        };
        let outgoing = self.all_lanes(self.function.operands(jump));
        let target = self.target(self.function[jump].op, self.depths(jump).0);
        // A phi cannot tell apart two edges from one block.
        let is_known = |from: Val| target.incoming.iter().any(|edge| edge.0 == from);
        if merge.incoming.len().max(target.incoming.len()) > MOST_EDGES
            || merge.incoming.iter().any(|it| is_known(it.0))
        {
            return false;
        }
        target.incoming.extend(merge.incoming.iter().map(|(from, lanes)| {
            let on_this_edge = |&lane: &Val| {
                phis.binary_search_by_key(&lane, |it| it.0).map_or(lane, |at| lanes[phis[at].1])
            };
            (*from, outgoing.iter().map(on_this_edge).collect())
        }));
        let block = target.block;
        merge.incoming.iter().for_each(|edge| self.code.retarget(edge.0, merge.block, block));
        self.code.take_back(extent.start);
        true
    }

    /// Among the open constructs: the one that a terminator names, and the outermost one that it leaves.
    fn depths(&self, terminator: Value) -> (usize, usize) {
        let operation = &self.function[terminator];
        let is_named =
            |open: &Open| operation.op.is_jump() && open.construct == operation.construct();
        let depth = self.flow.open.iter().rposition(is_named).unwrap_or(0);
        (depth, depth + usize::from(operation.op == Op::Continue))
    }

    fn target(&mut self, op: Op, depth: usize) -> &mut Merge {
        let open = &mut self.flow.open[depth];
        open.continuing.as_mut().filter(|_| op == Op::Continue).unwrap_or(&mut open.exit)
    }

    fn must_hold_lanes(&self, open: &Open) -> bool {
        open.continuing.is_some() && open.earlier_wave_operations != self.flow.wave_operations
    }

    /// Gives the block that the current one must branch to.
    fn record_jump(&mut self, jump: Value) -> Val {
        let depth = self.depths(jump).0;

        let edge = (self.code.current_block, self.all_lanes(self.function.operands(jump)));
        let target = self.target(self.function[jump].op, depth);
        target.incoming.push(edge);
        target.block
    }

    fn terminate(&mut self, terminator: Value) {
        let first_left = self.depths(terminator).1;
        for depth in (first_left..self.flow.open.len()).rev() {
            if self.must_hold_lanes(&self.flow.open[depth]) {
                self.pretend_to_continue(depth);
            }
        }

        match self.function[terminator].op {
            Op::Exit | Op::Continue if self.skip_merge(terminator) => return,
            Op::Exit | Op::Continue => {
                let target = self.record_jump(terminator);
                self.code.branch(&[target])
            }
            op @ (Op::IgnoreHit | Op::AcceptHitAndEndSearch) => {
                self.call(
                    if op == Op::IgnoreHit { DxOp::IgnoreHit } else { DxOp::AcceptHitAndEndSearch },
                    Ty::VOID,
                    &[],
                );
                self.code.emit(Kind::Unreachable, Ty::VOID, &[])
            }
            // Only a library may hold `unreachable`.
            _ => self.code.emit(Kind::Return, Ty::VOID, &[]),
        };
    }

    fn pretend_to_continue(&mut self, depth: usize) {
        let mut unused = Lanes::new();
        for &parameter in
            &self.function[self.function[self.flow.open[depth].construct].regions[1]].parameters
        {
            self.fill(self.function[parameter].ty, &Constant::Unspecified, &mut unused);
        }
        let (always, from, onward) =
            (self.opaque_truth(), self.code.current_block, self.code.new_block());
        let continuing = self.target(Op::Continue, depth);
        continuing.incoming.push((from, unused));
        let back = continuing.block;
        self.code.branch(&[onward, back, always]);
        self.code.start_block(onward);
    }

    /// Drivers know the variable by its name.
    fn opaque_truth(&mut self) -> Val {
        let module = &mut *self.code.module;
        let variable = *self.shared.always_zero.get_or_insert_with(|| {
            let ty = module.ty(crate::llvm::Type::Array(Ty::I32, 1));
            let initializer = Some(module.constant(ty, Constant::Unspecified));
            let name = "dx.break.cond".into();
            module.add_variable(Variable {
                name,
                ty,
                space: 0,
                is_constant: true,
                is_internal: true,
                initializer,
            })
        });
        let first = self.code.i32(0);
        let pointer = self.code.element_pointer(variable, &[first], Ty::I32);
        let zero = self.code.load(pointer);
        self.code.equals(zero, 0)
    }

    /// Runs some straight code only if a condition holds.
    pub(super) fn when(&mut self, condition: Val, code: impl FnOnce(&mut Self)) {
        let (inside, after) = (self.code.new_block(), self.code.new_block());
        self.code.branch(&[inside, after, condition]);
        self.code.start_block(inside);
        let outer = self.code.open_scope();
        code(self);
        self.code.close_scope(outer);
        self.code.branch(&[after]);
        self.code.start_block(after);
    }
}
