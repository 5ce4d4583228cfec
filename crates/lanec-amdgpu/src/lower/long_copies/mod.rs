//! Rolls up the copies that a shader makes of a long array in a buffer, one number at a time.
//! LLVM takes quadratic time to schedule them, and spills nearly every number.
//!
//! ```text
//! %x = load (element %a, 0); ...          loop %i { store %held[%i], load (element %a, %i) }
//! store (element %b, 0), %x; ...    =>    loop %i { store (element %b, %i), load %held[%i] }
//! ```
//!
//! One loop does both if nothing can have changed the source. LLVM removes the loads left unused.

mod moves;

use std::collections::HashMap;
use std::ops::Range;

use lanec_ir::{Builder, Copier, Hint, Module, Op, Type, Value, Values, rewrite_function};

use self::moves::{LEAST_MOVES, Move, Path, Run, Source};

pub(super) fn roll_up_copies(module: &mut Module) {
    for id in module.functions.keys() {
        if module.functions[id].instructions.len() < LEAST_MOVES {
            continue;
        }
        let (moves, runs) = moves::find(&module.types, &module.functions[id]);
        if runs.is_empty() {
            continue;
        }
        let mut plan = Plan::new(&moves, &runs);
        rewrite_function(
            module,
            id,
            &mut |copier: &mut Copier, builder: &mut Builder, instruction: Value| {
                plan.rewrite(copier, builder, instruction)
            },
        );
    }
}

struct Plan<'a> {
    moves: &'a [Move],
    runs: &'a [Run],
    /// The moves of each store that has a part in a run.
    stores: HashMap<Value, Range<usize>>,
    /// The runs whose sources must be saved at a load, which is one of theirs.
    saved_at: HashMap<Value, Vec<usize>>,
    /// For each such run, an array and its type for each move of the period.
    saved: HashMap<usize, Vec<(Value, Type)>>,
}

impl<'a> Plan<'a> {
    fn new(moves: &'a [Move], runs: &'a [Run]) -> Self {
        let (mut stores, mut saved_at) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        for (index, run) in runs.iter().enumerate() {
            stores.extend(moves[run.moves.clone()].iter().map(|each| (each.store, 0..0)));
            if let Some(load) = run.save_at {
                saved_at.entry(load).or_default().push(index);
            }
        }
        let mut start = 0;
        for of_one_store in moves.chunk_by(|a, b| a.store == b.store) {
            let range = start..start + of_one_store.len();
            start = range.end;
            stores.entry(of_one_store[0].store).and_modify(|known| *known = range);
        }
        Plan { moves, runs, stores, saved_at, saved: HashMap::new() }
    }

    fn rewrite(
        &mut self,
        copier: &mut Copier,
        builder: &mut Builder,
        instruction: Value,
    ) -> Option<Value> {
        for run in self.saved_at.remove(&instruction).unwrap_or_default() {
            self.save(copier, builder, run);
        }
        for index in self.stores.get(&instruction)?.clone() {
            let run = self.runs.partition_point(|run| run.moves.end <= index);
            match self.runs.get(run).filter(|run| run.moves.contains(&index)) {
                Some(Run { moves, .. }) if moves.end == index + 1 => {
                    self.copy(copier, builder, run)
                }
                Some(_) => {}
                None => {
                    let Move { target, value, .. } = &self.moves[index];
                    let root = copier.get(builder, target.root);
                    let first = builder.i32(0);
                    let address = address(copier, builder, root, [target, target], first);
                    let value = copier.get(builder, *value);
                    builder.store(address, value);
                }
            }
        }
        Some(instruction)
    }

    /// Each move of the first iteration, with its counterpart in the second.
    fn period(&self, run: usize) -> impl Iterator<Item = [&'a Move; 2]> + Clone + use<'a> {
        let run = &self.runs[run];
        let moves = self.moves;
        moves[run.moves.clone()]
            .windows(run.period + 1)
            .take(run.period)
            .map(|span| [&span[0], &span[span.len() - 1]])
    }

    fn save(&mut self, copier: &mut Copier, builder: &mut Builder, run: usize) {
        let count = self.runs[run].iterations();
        let arrays = self.period(run).map(|[first, _]| {
            let ty = builder.module.types.array(copier.source[first.value].ty, count);
            (builder.local(ty), ty)
        });
        let arrays: Vec<_> = arrays.collect();
        repeat(builder, count, |builder, iteration| {
            for (pair, &(array, ty)) in self.period(run).zip(&arrays) {
                let root = copier.get(builder, pair[0].path.root);
                let value = read(copier, builder, root, pair, iteration);
                let place = builder.element(array, ty, iteration);
                builder.store(place, value);
            }
        });
        self.saved.insert(run, arrays);
    }

    fn copy(&self, copier: &mut Copier, builder: &mut Builder, run: usize) {
        // Only memory can be indexed, so a value that is taken apart is put there.
        let mut roots = HashMap::new();
        for [first, _] in self.period(run) {
            roots.entry(first.path.root).or_insert_with(|| {
                let root = copier.get(builder, first.path.root);
                if first.source != Source::Part {
                    return root;
                }
                let local = builder.local(builder.type_of(root));
                builder.store(local, root);
                local
            });
        }
        repeat(builder, self.runs[run].iterations(), |builder, iteration| {
            for (index, pair @ [first, second]) in self.period(run).enumerate() {
                let value = match self.saved.get(&run).map(|arrays| arrays[index]) {
                    Some((array, ty)) => {
                        let place = builder.element(array, ty, iteration);
                        builder.load(place, copier.source[first.value].ty, Default::default())
                    }
                    None => read(copier, builder, roots[&first.path.root], pair, iteration),
                };
                let root = copier.get(builder, first.target.root);
                let place =
                    address(copier, builder, root, [&first.target, &second.target], iteration);
                builder.store(place, value);
            }
        });
    }
}

fn read(
    copier: &mut Copier,
    builder: &mut Builder,
    root: Value,
    [first, second]: [&Move; 2],
    iteration: Value,
) -> Value {
    if first.source == Source::Whole {
        return root;
    }
    let place = address(copier, builder, root, [&first.path, &second.path], iteration);
    builder.load(place, copier.source[first.value].ty, Default::default())
}

/// Computes the address for any iteration from those of the first two.
fn address(
    copier: &mut Copier,
    builder: &mut Builder,
    root: Value,
    [first, second]: [&Path; 2],
    iteration: Value,
) -> Value {
    first.steps.iter().zip(&second.steps).fold(root, |address, (step, next)| {
        let mut operation = step.operation;
        let mut operands = Values::from_slice(&[address]);
        if operation.op != Op::ByteAddress {
            operation.ty = builder.type_of(address);
        }
        if operation.op != Op::Member {
            let advance = next.constant.wrapping_sub(step.constant);
            let index = builder.binary_with(Op::Multiply, iteration, advance.into());
            let index = builder.binary_with(Op::Add, index, step.constant.into());
            let base = step.base.map(|base| copier.get(builder, base));
            operands.push(base.map_or(index, |base| builder.binary(Op::Add, base, index)));
        }
        builder.instruction(operation, &operands)
    })
}

fn repeat(builder: &mut Builder, count: u32, body: impl FnOnce(&mut Builder, Value)) {
    let (zero, count) = (builder.i32(0), builder.i32(count));
    let (construct, counter) = builder.begin_loop(&[zero], &[], Hint::None);
    body(builder, counter[0]);
    let next = builder.binary_with(Op::Add, counter[0], 1);
    let is_done = builder.compare(Op::Equal, next, count);
    builder.begin_if(is_done, Hint::None);
    builder.exit(construct, &[]);
    builder.end();
    builder.continue_loop(construct, &[next]);
    let next = builder.begin_continuing();
    builder.repeat(&next);
    builder.end();
}
