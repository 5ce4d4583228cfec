//! Structured control flow, as branches of the wave and as changes of the execution mask.
//!
//! ```text
//! if %c { A } else { B }    =>    b0: %saved = s_and_saveexec_b32 %c        if_no_lane b2 b1
//!                                 b1: A                                     jump b2 lanes b5
//!                                 b2: exec_lo = s_and_not1_b32 %saved, %c   if_no_lane b4 b3
//!                                 b3: B                                     jump b4 lanes b5
//!                                 b4: exec_lo = s_mov_b32 %saved            jump b5
//! ```
//!
//! A uniform condition is a plain branch.

use lanec_ir::{Construct, Op, Region, Type, Value};

use super::conditions::Condition;
use super::joins::{CONTINUING, END, Gathering};
use super::{Number, Selector};
use crate::isa::Opcode::*;
use crate::mir::{Bank, BlockId, Ending, Operand, Test};

/// Decides which lanes take one arm of a construct, of those that the earlier arms have left.
#[derive(Clone, Copy)]
struct Split {
    condition: Condition,
    is_inverted: bool,
    /// Where the mask from before the split is kept, if the construct is divergent.
    saved: Option<Number>,
}

impl Selector<'_> {
    /// Gives whether the code after it can be reached.
    pub(super) fn control(&mut self, value: Value) -> bool {
        let operation = self.source[value];
        let operands = self.source.operands(value);
        match operation.op {
            Op::If => return self.conditional(operation.construct(), operands[0]),
            Op::Switch => return self.switch(operation.construct(), operands[0]),
            Op::Loop => return self.repetition(operation.construct(), operands),
            Op::Block => {
                let region = self.source[operation.construct()].regions[0];
                self.open_join(operation.construct(), END, region, None);
                self.region(region);
                return self.close_join();
            }
            Op::Exit => self.jump(operation.construct(), END, operands),
            Op::Continue => self.jump(operation.construct(), CONTINUING, operands),
            Op::Repeat => {
                let body = self.source[operation.construct()].regions[0];
                let arguments = self.pass(&self.source[body].parameters, operands);
                let header = *self.joins.headers.last().expect("a loop is open");
                self.leave(Gathering::Jump(header), arguments);
            }
            _ => self.leave_function(operands.first().copied()),
        }
        false
    }

    fn mask_to_save(&mut self, selector: Value) -> Option<Number> {
        self.divergence.is_divergent(selector).then(|| self.function.new_temp(Bank::Scalar).into())
    }

    fn conditional(&mut self, construct: Construct, selector: Value) -> bool {
        let mut arms = [0, 1].map(|at| self.source[construct].regions[at]);
        // The arm that the code after the construct follows comes last, and an empty one is best.
        let [first_rank, second_rank] = arms.map(|arm| {
            let arrives = self.leads_to(arm, construct, END);
            (arrives, arrives && self.source[arm].instructions.len() == 1)
        });
        let is_inverted = first_rank > second_rank;
        arms.rotate_left(is_inverted.into());
        let [first, second] = arms;
        let saved = self.mask_to_save(selector);
        let gathering = self.open_join(construct, END, second, saved);
        let passed_by = match gathering {
            Gathering::Restore { target, .. } if saved.is_some() => {
                self.only_passed_on(construct, second).map(|arguments| (target, arguments))
            }
            _ => None,
        };
        let split = Split { condition: self.condition(selector), is_inverted, saved };
        match passed_by {
            Some((target, arguments)) if arguments.is_empty() => {
                self.split(split, target, self.next_resumption());
                self.region(first);
            }
            Some((_, arguments)) => {
                self.arm(split, first);
                self.leave(gathering, arguments);
            }
            None => {
                self.arm(split, first);
                self.region(second);
            }
        }
        self.close_join()
    }

    /// The arguments of an arm that does nothing but pass them to the end. They are put in vector
    /// registers before the lanes part, so that the arm most likely needs no code at all.
    fn only_passed_on(&mut self, construct: Construct, region: Region) -> Option<Vec<Operand>> {
        let &[exit] = &self.source[region].instructions[..] else { return None };
        let arguments = self.source.operands(exit);
        let sets_mask =
            |&it: &Value| self.source[it].ty == Type::BOOL && self.constant(it) != Some(0);
        if !self.leads_to(region, construct, END) || arguments.iter().any(sets_mask) {
            return None;
        }
        self.joins.open.last_mut()?.is_reached = true;
        let mut words = self.pass(&self.source[construct].results, arguments);
        for word in &mut words {
            if *word != Operand::UNDEFINED && !self.function.is_vector(*word) {
                let given = std::mem::replace(word, self.function.new_temp(Bank::Vector));
                self.copy(&[*word], &[given]);
            }
        }
        Some(words)
    }

    /// Ends the block, and begins one for the lanes that take an arm. The other lanes run `rest`
    /// next. If there are only those, the wave goes to `skip`.
    fn split(&mut self, split: Split, rest: BlockId, skip: BlockId) {
        let arm = self.new_block();
        let ending = match split.saved {
            Some(saved) => {
                let opcode =
                    if split.is_inverted { s_and_not0_saveexec_b32 } else { s_and_saveexec_b32 };
                let mask = self.mask_of(split.condition);
                self.emit_into(opcode, &[saved], &[mask]);
                Ending::Branch(Test::NoLaneIsActive, [skip, arm])
            }
            None => {
                self.set_scc(split.condition);
                Ending::Branch(Test::Scc, if split.is_inverted { [skip, arm] } else { [arm, skip] })
            }
        };
        let block = self.block();
        block.ending = ending;
        block.lane_targets.extend([arm, rest]);
        self.begin_block(arm);
    }

    /// Makes an arm, and begins a block for the lanes that do not take it.
    fn arm(&mut self, mut split: Split, region: Region) {
        let rest = self.new_block();
        let Some(saved) = split.saved else {
            self.split(split, rest, rest);
            self.region(region);
            return self.begin_block(rest);
        };
        let mask = self.mask_of(split.condition);
        split.condition = Condition::Divergent(mask);
        let resumption = self.add_resumption();
        self.split(split, rest, resumption);
        self.region(region);
        self.begin_resumption();
        let opcode = if split.is_inverted { s_and_b32 } else { s_and_not1_b32 };
        self.emit_into(opcode, &[Number::EXEC], &[saved, mask]);
        self.go_on_unless_idle(rest);
    }

    fn switch(&mut self, construct: Construct, selector: Value) -> bool {
        let (&default, arms) =
            self.source[construct].regions.split_last().expect("it has a default");
        self.open_join(construct, END, default, None);
        let number = self.extended(selector, false);
        for &arm in arms {
            let mut matches = None;
            for &case in &self.source[arm].cases {
                let mut condition = self.compare(Op::Equal, number, number.like(case));
                if let Some(earlier) = matches {
                    let [earlier, this] = [earlier, condition].map(|it| self.mask_of(it));
                    condition = Condition::Divergent(self.integer(Op::Or, earlier, this));
                }
                matches = Some(condition);
            }
            let condition = matches.unwrap_or(Condition::Uniform(Number::ZERO));
            let saved = self.mask_to_save(selector);
            self.arm(Split { condition, is_inverted: false, saved }, arm);
        }
        self.region(default);
        self.close_join()
    }

    fn repetition(&mut self, construct: Construct, initial: &[Value]) -> bool {
        let [body, continuing] = [0, 1].map(|at| self.source[construct].regions[at]);
        if self.is_memory_unwritten && self.joins.headers.is_empty() {
            let mut writes = false;
            for region in [body, continuing] {
                self.source
                    .walk(region, &mut |value| writes |= self.may_write_device_memory(value));
            }
            self.is_memory_unwritten = !writes;
        }
        self.open_join(construct, END, continuing, None);
        let parameters = &self.source[body].parameters;
        let header = self.block_with_parameters(parameters, false);
        let arguments = self.pass(parameters, initial);
        self.leave(Gathering::Jump(header), arguments);
        self.begin_block(header);
        self.joins.headers.push(header);
        self.open_join(construct, CONTINUING, body, None);
        self.region(body);
        if self.close_join() {
            self.region(continuing);
        }
        self.joins.headers.pop();
        self.close_join()
    }
}
