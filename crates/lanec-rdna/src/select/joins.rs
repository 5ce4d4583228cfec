//! The places where jumps meet, and how their lanes are gathered there.
//!
//! A join is the end of a construct, or the start of a loop's continuing region. If all the lanes
//! that are bound for it come at once, the wave just jumps there. Otherwise each jump *parks* its
//! lanes, and the wave goes on to the next place in the code at which lanes may be waiting. That is
//! a *resumption*: a block that only makes those lanes the active ones.

use cranelift_entity::SecondaryMap;
use lanec_ir::{Construct, Function, Op, Region, Traits, Type, Value, Values};
use lanec_opt::Divergence;

use super::{Number, Selector};
use crate::isa::Opcode::*;
use crate::mir::{Bank, BlockId, Ending, Operand, Operands, TempData, Test};

/// A construct's two joins, as indices.
pub(super) const END: usize = 0;
pub(super) const CONTINUING: usize = 1;

/// What is known of a join before its code is made.
#[derive(Clone, Copy, Default)]
pub(super) struct Arrivals {
    pub(super) count: u32,
    /// Whether lanes may come at different times.
    pub(super) are_parted: bool,
    /// Whether some of the lanes that could come are parked for a join farther out.
    pub(super) some_escape: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Gathering {
    /// The only jump ends the code before the join, so its arguments are the parameters.
    FallThrough,
    Jump(BlockId),
    /// Every lane comes, sooner or later, so the mask on entry is put back.
    Restore {
        target: BlockId,
        entry_mask: Number,
    },
    /// Each jump adds its lanes to a mask.
    Accumulate {
        target: BlockId,
        arrived: Number,
    },
}

pub(super) struct Join {
    pub(super) gathering: Gathering,
    /// The IR's parameters, which take the arguments of the jumps.
    pub(super) parameters: Values,
    pub(super) is_reached: bool,
}

#[derive(Default)]
pub(super) struct Joins {
    arrivals: SecondaryMap<Construct, [Arrivals; 2]>,
    pub(super) has_nested_return: bool,
    /// The joins around the code at hand, the innermost last.
    pub(super) open: Vec<Join>,
    /// Where the joins of each construct are among those.
    positions: SecondaryMap<Construct, [usize; 2]>,
    /// The resumptions that lie ahead, the nearest last.
    pub(super) resumptions: Vec<BlockId>,
    /// The first blocks of the loops around the code at hand.
    pub(super) headers: Vec<BlockId>,
}

impl Joins {
    pub(super) fn new(function: &Function, divergence: &Divergence) -> Joins {
        let mut joins = Joins::default();
        joins.survey(function, divergence, Region::BODY, 0);
        joins
    }

    /// Numbers the joins by their nesting, with 0 for the function's end. Gives the least number
    /// for which the region parks lanes.
    fn survey(
        &mut self,
        function: &Function,
        divergence: &Divergence,
        region: Region,
        depth: usize,
    ) -> usize {
        let mut outermost = usize::MAX;
        for &value in &function[region].instructions {
            let operation = &function[value];
            let parked_for = match operation.op {
                Op::Return | Op::Unreachable => {
                    self.has_nested_return |= region != Region::BODY;
                    0
                }
                Op::Exit | Op::Continue => {
                    let point = if operation.op == Op::Exit { END } else { CONTINUING };
                    let arrivals = &mut self.arrivals[operation.construct()][point];
                    arrivals.count += 1;
                    if !arrivals.are_parted {
                        continue;
                    }
                    self.positions[operation.construct()][point]
                }
                op if op.has(Traits::CONSTRUCT) => {
                    let construct = operation.construct();
                    let positions = [depth + 1, depth + 2];
                    self.positions[construct] = positions;
                    self.arrivals[construct] = divergence
                        .parts_lanes(construct)
                        .map(|are_parted| Arrivals { are_parted, ..Arrivals::default() });
                    let regions = function[construct].regions.iter();
                    let inner = regions.map(|&it| self.survey(function, divergence, it, depth + 2));
                    let inner = inner.min().unwrap_or(usize::MAX);
                    for (arrivals, position) in self.arrivals[construct].iter_mut().zip(positions) {
                        arrivals.some_escape = inner < position;
                    }
                    inner
                }
                _ => continue,
            };
            outermost = outermost.min(parked_for);
        }
        outermost
    }
}

impl Selector<'_> {
    pub(super) fn begin_block(&mut self, block: BlockId) {
        self.order.push(block);
    }

    /// Whether a region ends with a jump to a join.
    pub(super) fn leads_to(&self, region: Region, construct: Construct, point: usize) -> bool {
        let last = self.source[region].instructions.last().map(|&last| &self.source[last]);
        last.is_some_and(|it| {
            it.op == [Op::Exit, Op::Continue][point] && it.construct() == construct
        })
    }

    /// Prepares a join before the code that leads to it, of which `last` is the last region. With
    /// `saved`, the caller will save the entry mask there before any lane is parked.
    pub(super) fn open_join(
        &mut self,
        construct: Construct,
        point: usize,
        last: Region,
        saved: Option<Number>,
    ) -> Gathering {
        let arrivals = self.joins.arrivals[construct][point];
        let parameters = match point {
            END => self.source[construct].results.clone(),
            _ => self.source[self.source[construct].regions[1]].parameters.clone(),
        };
        let gathering = match arrivals.count {
            0 => Gathering::FallThrough,
            1 if self.leads_to(last, construct, point) => Gathering::FallThrough,
            _ => {
                let target = self.block_with_parameters(&parameters, arrivals.are_parted);
                self.gathering(target, arrivals, saved)
            }
        };
        self.joins.positions[construct][point] = self.joins.open.len();
        self.joins.open.push(Join { gathering, parameters, is_reached: false });
        gathering
    }

    /// Chooses how lanes come to a block, and adds its resumption if it needs one.
    pub(super) fn gathering(
        &mut self,
        target: BlockId,
        arrivals: Arrivals,
        saved: Option<Number>,
    ) -> Gathering {
        if !arrivals.are_parted {
            return Gathering::Jump(target);
        }
        self.add_resumption();
        if arrivals.some_escape {
            return Gathering::Accumulate { target, arrived: self.new_accumulator() };
        }
        let entry_mask = saved.unwrap_or_else(|| self.emit(s_mov_b32, &[Number::EXEC]));
        Gathering::Restore { target, entry_mask }
    }

    /// Goes on after the innermost join. Gives whether any jump leads there.
    pub(super) fn close_join(&mut self) -> bool {
        let join = self.joins.open.pop().expect("a join is open");
        match join.gathering {
            Gathering::FallThrough => return join.is_reached,
            Gathering::Jump(target) => self.begin_block(target),
            Gathering::Restore { target, entry_mask } => {
                self.begin_resumption();
                self.emit_into(s_mov_b32, &[Number::EXEC], &[entry_mask]);
                self.block().ending = Ending::Jump(target);
                self.begin_block(target);
            }
            Gathering::Accumulate { target, arrived } => {
                self.begin_resumption();
                self.emit_into(s_mov_b32, &[Number::EXEC], &[arrived]);
                self.go_on_unless_idle(target);
            }
        }
        // The IR may keep jumps in code that nothing reaches.
        if !join.is_reached {
            self.block().ending = Ending::Jump(self.next_resumption());
        }
        join.is_reached
    }

    pub(super) fn add_resumption(&mut self) -> BlockId {
        let resumption = self.new_block();
        self.joins.resumptions.push(resumption);
        resumption
    }

    pub(super) fn begin_resumption(&mut self) {
        let resumption = self.joins.resumptions.pop().expect("a resumption lies ahead");
        self.begin_block(resumption);
    }

    pub(super) fn next_resumption(&self) -> BlockId {
        *self.joins.resumptions.last().expect("the function's end lies ahead")
    }

    /// No code of the source runs without lanes: its scalar loads and loops would follow garbage.
    pub(super) fn go_on_unless_idle(&mut self, target: BlockId) {
        let targets = [self.next_resumption(), target];
        self.block().ending = Ending::Branch(Test::NoLaneIsActive, targets);
        self.begin_block(target);
    }

    fn new_accumulator(&mut self) -> Number {
        let data = TempData { is_accumulator: true, ..Bank::Scalar.into() };
        let accumulator = self.function.new_temp(data).into();
        self.emit_into(s_mov_b32, &[accumulator], &[Number::ZERO]);
        accumulator
    }

    fn add_lanes(&mut self, accumulator: Number, lanes: Number) {
        self.emit_into(s_or_b32, &[accumulator], &[accumulator, lanes]);
    }

    /// Makes a block that defines the values. A boolean whose lanes come at different times is no
    /// parameter but an accumulator, since one register holds it for all of them.
    pub(super) fn block_with_parameters(&mut self, values: &[Value], are_parted: bool) -> BlockId {
        let block = self.new_block();
        for &value in values {
            let ty = self.source[value].ty;
            // Only the vector unit computes with floats.
            let is_scalar = !are_parted && !self.divergence.is_divergent(value) && !ty.is_float();
            let bank = if is_scalar || ty == Type::BOOL { Bank::Scalar } else { Bank::Vector };
            let words = if ty == Type::BOOL && are_parted {
                self.new_accumulator().words()
            } else {
                let words: Operands =
                    (0..self.word_count(ty)).map(|_| self.function.new_temp(bank)).collect();
                self.function.blocks[block].parameters.extend_from_slice(&words);
                words
            };
            self.define(value, &words);
        }
        block
    }

    /// Gives the words for the parameters of a block.
    pub(super) fn pass(&mut self, parameters: &[Value], arguments: &[Value]) -> Vec<Operand> {
        let mut words = Vec::new();
        for (&parameter, &argument) in parameters.iter().zip(arguments) {
            let is_undefined = self.source[argument].op == Op::Undefined;
            for (taker, given) in self.words(parameter).into_iter().zip(self.words(argument)) {
                let data = self.function[taker.temp().expect("a parameter is a temporary")];
                match given {
                    Operand::ZERO if data.is_accumulator => {}
                    _ if data.is_accumulator => {
                        let lanes = self.integer(Op::And, given.into(), Number::EXEC);
                        self.add_lanes(taker.into(), lanes);
                    }
                    _ if is_undefined => words.push(Operand::UNDEFINED),
                    _ if data.bank == Bank::Scalar => words.push(self.in_scalar(given.into()).low),
                    _ => words.push(given),
                }
            }
        }
        words
    }

    /// Ends the block with a jump to a join.
    pub(super) fn jump(&mut self, construct: Construct, point: usize, arguments: &[Value]) {
        let join = &mut self.joins.open[self.joins.positions[construct][point]];
        join.is_reached = true;
        let gathering = join.gathering;
        let parameters = join.parameters.clone();
        if let Gathering::FallThrough = gathering {
            for (&parameter, &argument) in parameters.iter().zip(arguments) {
                let words = self.words(argument);
                self.define(parameter, &words);
            }
        } else {
            let words = self.pass(&parameters, arguments);
            self.leave(gathering, words);
        }
    }

    pub(super) fn leave(&mut self, gathering: Gathering, arguments: Vec<Operand>) {
        let (target, next) = match gathering {
            Gathering::FallThrough => unreachable!("it makes no jump"),
            Gathering::Jump(target) => (target, target),
            Gathering::Restore { target, .. } => (target, self.next_resumption()),
            Gathering::Accumulate { target, arrived } => {
                self.add_lanes(arrived, Number::EXEC);
                (target, self.next_resumption())
            }
        };
        let block = self.block();
        block.ending = Ending::Jump(next);
        block.lane_targets.push(target);
        block.arguments = arguments;
    }
}
