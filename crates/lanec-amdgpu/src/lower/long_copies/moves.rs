//! Finds the stores that a loop could make: those that repeat, with indices that advance evenly.

use std::collections::HashMap;
use std::ops::Range;

use lanec_ir::{Flags, Function, Op, Operation, Region, Traits, Type, TypeData, Types, Value};

/// A shorter copy stays as it is.
pub(super) const LEAST_MOVES: usize = 256;
/// The most moves in one iteration.
const LONGEST_PERIOD: usize = 256;
const LEAST_ITERATIONS: usize = 4;

/// One step of an address. Its index, if it has one, is `base + constant`.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) operation: Operation,
    pub(super) base: Option<Value>,
    pub(super) constant: u32,
}

#[derive(Clone)]
pub(super) struct Path {
    pub(super) root: Value,
    pub(super) steps: Vec<Step>,
}

/// Where a stored value comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    /// It is loaded from memory, after this many instructions with effects.
    Memory { epoch: usize },
    /// It is extracted from an aggregate value.
    Part,
    /// It is used as it is.
    Whole,
}

/// A store, or one part of the store of an aggregate that is constructed for it.
pub(super) struct Move {
    pub(super) store: Value,
    pub(super) target: Path,
    pub(super) value: Value,
    pub(super) source: Source,
    pub(super) path: Path,
    /// How many instructions with effects come before the store.
    epoch: usize,
}

pub(super) struct Run {
    pub(super) moves: Range<usize>,
    pub(super) period: usize,
    /// The load at which the source must be saved, if it may change before the last store.
    pub(super) save_at: Option<Value>,
}

impl Run {
    pub(super) fn iterations(&self) -> u32 {
        (self.moves.len() / self.period) as u32
    }
}

/// Finds the moves and the runs among them, both in the order of the code.
pub(super) fn find(types: &Types, function: &Function) -> (Vec<Move>, Vec<Run>) {
    let (moves, runs, loads) = Default::default();
    let mut finder = Finder { types, function, moves, runs, loads, epoch: 0, batch_start: 0 };
    finder.region(Region::BODY);
    (finder.moves, finder.runs)
}

struct Finder<'a> {
    types: &'a Types,
    function: &'a Function,
    moves: Vec<Move>,
    runs: Vec<Run>,
    /// The epoch and the rank of each plain load.
    loads: HashMap<Value, (usize, usize)>,
    epoch: usize,
    /// The first of the latest moves between which nothing else touches memory.
    batch_start: usize,
}

impl Finder<'_> {
    /// Every region ends in a terminator, so neither a batch nor an epoch spans two.
    fn region(&mut self, region: Region) {
        let function = self.function;
        for &instruction in &function[region].instructions {
            let operation = &function[instruction];
            let operands = function.operands(instruction);
            // The loop will make accesses with natural alignment and no flags, so only such ones
            // can join it.
            let is_plain = matches!(operation.op, Op::Load | Op::Store)
                && !operation.flags.contains(Flags::VOLATILE)
                && operation.alignment() == 0;
            match operation.op {
                Op::Store if is_plain => {
                    self.add_moves(instruction, self.address_path(operands[0]), operands[1])
                }
                _ if operation.is_pure() => {}
                _ => self.end_batch(),
            }
            if operation.op == Op::Load && is_plain {
                self.loads.insert(instruction, (self.epoch, self.loads.len()));
            }
            self.epoch +=
                usize::from(operation.has_effect() || operation.op.has(Traits::CONSTRUCT));
            if operation.op.has(Traits::CONSTRUCT) {
                function[operation.construct()]
                    .regions
                    .iter()
                    .for_each(|&inner| self.region(inner));
            }
        }
    }

    fn add_moves(&mut self, store: Value, target: Path, value: Value) {
        let operation = &self.function[value];
        let operands = self.function.operands(value);
        if operation.op == Op::Construct && self.types.is_aggregate(operation.ty) {
            for (index, &part) in (0..).zip(operands) {
                let mut target = target.clone();
                target.steps.push(self.step_to_part(operation.ty, index));
                self.add_moves(store, target, part);
            }
            return;
        }
        let (source, path) = match self.loads.get(&value) {
            Some(&(epoch, _)) => (Source::Memory { epoch }, self.address_path(operands[0])),
            None => {
                let path = self.part_path(value);
                (if path.steps.is_empty() { Source::Whole } else { Source::Part }, path)
            }
        };
        self.moves.push(Move { store, target, value, source, path, epoch: self.epoch });
    }

    fn step_to_part(&self, whole: Type, index: u32) -> Step {
        let step = |op| Operation::new(op, Type::VOID).with_accessed_type(whole);
        let (operation, constant) = match self.types[whole] {
            TypeData::Struct(_) => (step(Op::Member).with_member(index), 0),
            _ => (step(Op::Element), index),
        };
        Step { operation, base: None, constant }
    }

    fn part_path(&self, value: Value) -> Path {
        match (self.function[value].op, self.function.operands(value)) {
            (Op::Extract, &[whole]) if self.types.is_aggregate(self.function[whole].ty) => {
                let mut path = self.part_path(whole);
                path.steps
                    .push(self.step_to_part(self.function[whole].ty, self.function[value].index()));
                path
            }
            _ => Path { root: value, steps: Vec::new() },
        }
    }

    fn address_path(&self, address: Value) -> Path {
        let function = self.function;
        let op = function[address].op;
        let operands = function.operands(address);
        let (base, constant) = match (op, operands) {
            (Op::Member, _) => (None, 0),
            (Op::Element | Op::ByteAddress, &[_, index]) if function[index].ty == Type::I32 => {
                self.split(index)
            }
            _ => return Path { root: address, steps: Vec::new() },
        };
        let operation = function[address].form();
        let mut path = self.address_path(operands[0]);
        path.steps.push(Step { operation, base, constant });
        path
    }

    fn split(&self, index: Value) -> (Option<Value>, u32) {
        let constant = |value| self.function.scalar(value).map(|scalar| scalar.bits as u32);
        match (self.function[index].op, self.function.operands(index)) {
            (Op::Add, &[base, addend]) if let Some(addend) = constant(addend) => {
                (Some(base), addend)
            }
            _ => constant(index).map_or((Some(index), 0), |whole| (None, whole)),
        }
    }

    fn end_batch(&mut self) {
        let mut start = std::mem::replace(&mut self.batch_start, self.moves.len());
        while self.moves.len() - start >= LEAST_MOVES {
            let run = (1..=LONGEST_PERIOD).find_map(|period| self.run_at(start, period));
            start = run.as_ref().map_or(start + 1, |run| run.moves.end);
            self.runs.extend(run);
        }
    }

    fn run_at(&self, start: usize, period: usize) -> Option<Run> {
        let moves =
            self.moves.get(start..).filter(|moves| moves.len() >= LEAST_ITERATIONS * period)?;
        let follows = |&index: &usize| {
            let (first, each) = (&moves[index % period], &moves[index]);
            let second = &moves[index % period + period];
            let iteration = (index / period) as u32;
            each.source == moves[0].source
                && self.function[each.value].ty == self.function[first.value].ty
                && is_on_course([&first.target, &second.target], &each.target, iteration)
                && is_on_course([&first.path, &second.path], &each.path, iteration)
        };
        // The first iteration is checked last, since it seldom rules out a period.
        let count = (period + (period..moves.len()).take_while(follows).count()) / period * period;
        if count < LEAST_MOVES.max(LEAST_ITERATIONS * period) || !(0..period).all(|at| follows(&at))
        {
            return None;
        }
        let moves = &moves[..count];
        let last_load = moves.iter().map(|each| each.value).max_by_key(|load| self.loads.get(load));
        let save_at = last_load.filter(|_| {
            !moves.iter().all(|each| self.is_intact(each, moves[0].epoch, &moves[..period]))
        });
        Some(Run { moves: start..start + count, period, save_at })
    }

    /// Whether a move's source is sure to be unchanged all through a loop that makes `period`.
    fn is_intact(&self, read: &Move, first_store_epoch: usize, period: &[Move]) -> bool {
        let Source::Memory { epoch } = read.source else { return true };
        let function = self.function;
        let load = read.value;
        let space = |address: Value| self.types.space(function[address].ty);
        let is_elsewhere = |write: &Move| {
            space(function.operands(write.store)[0]) != space(function.operands(load)[0])
        };
        function[load].is_pure() || epoch == first_store_epoch && period.iter().all(is_elsewhere)
    }
}

/// Whether `path` is the path of an iteration, extrapolated from those of the first two.
fn is_on_course([first, second]: [&Path; 2], path: &Path, iteration: u32) -> bool {
    let mut steps = first.steps.iter().zip(&second.steps).zip(&path.steps);
    (first.root, first.steps.len()) == (path.root, path.steps.len())
        && steps.all(|((first, second), step)| {
            let advance = second.constant.wrapping_sub(first.constant).wrapping_mul(iteration);
            (step.operation, step.base) == (first.operation, first.base)
                && step.constant == first.constant.wrapping_add(advance)
        })
}
