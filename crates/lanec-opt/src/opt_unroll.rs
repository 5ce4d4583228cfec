//! Unrolls the loops that ask for it, and small ones that would otherwise keep a local array in
//! memory. Where no driver follows, it also unrolls those that come to little machine code.

//!
//! ```text
//! loop<Unroll> 0 (%i) {                       block {
//!   if %i < 2 { } { exit }                      block { use 0; exit }
//!   use %i; continue                    =>      block { use 1; exit }
//! } { repeat %i + 1 }                           exit
//!                                             }
//! ```
//!
//! Each iteration is a block, at whose end its lanes run together again as they did in the
//! continuing region. The count only decides how many iterations are peeled: if control can get
//! past them, the loop follows.

use std::cell::OnceCell;

use cranelift_entity::SecondaryMap;
use lanec_ir::{
    AddressSpace, Builder, Construct, Copier, Function, FunctionId, Hint, Module, Op, Rewrite,
    Scalar,
};
use lanec_ir::{Flags, Types, Value, Values};

use crate::analysis::counters::pinned_locals;
use crate::analysis::iteration::Iteration;
use crate::analysis::outline::Outline;
use crate::analysis::pointers::root;
use crate::analysis::survey::variable_texel_offset;
use crate::{Options, limits};

/// The iterations and instructions that a loop without a hint may come to.
const MOST_UNASKED_ITERATIONS: usize = 33;
const MOST_UNASKED_INSTRUCTIONS: usize = 2048;
/// The machine instructions that a loop may come to, if unrolling frees no local.
const MOST_PLAIN_MACHINE_INSTRUCTIONS: usize = 512;
/// A local of up to so many bytes can live in registers even if some of its indices stay variable.
const MOST_INDEXABLE_BYTES: i64 = 128;
/// A texel offset has only 16 values along each of two axes.
const MOST_OFFSET_ITERATIONS: usize = 16 * 16 + 1;
/// No loop is unrolled unasked in a function once this many instructions have been copied.
const UNASKED_BUDGET: usize = 1 << 14;

/// Gives whether anything changed.
pub(crate) fn unroll_loops(module: &mut Module, id: FunctionId, options: &Options) -> bool {
    let function = &module.functions[id];
    let outline = Outline::new(function);
    let pinned = OnceCell::new();
    let mut planner = Planner { outline: &outline, pinned: &pinned, options, copied: 0 };
    let mut loops = outline.order.iter().filter(|&&value| function[value].op == Op::Loop);
    if !loops.any(|&each| {
        planner.plan(&module.types, function, each, &mut |value| function.scalar(value)).is_some()
    }) {
        return false;
    }
    let planner = Planner { copied: 0, ..planner };
    lanec_ir::rewrite_function(
        module,
        id,
        &mut Unroller { planner, iterations: SecondaryMap::new(), unasked_depth: 0 },
    );
    true
}

enum Plan {
    Peel(usize),
    /// The loop stays, with so many iterations in its body.
    Widen(usize),
}

struct Planner<'a> {
    outline: &'a Outline,
    /// The locals that stay in memory however much is unrolled.
    pinned: &'a OnceCell<SecondaryMap<Value, bool>>,
    options: &'a Options<'a>,
    copied: usize,
}

impl Planner<'_> {
    fn plan(
        &mut self,
        types: &Types,
        function: &Function,
        instruction: Value,
        outside: &mut dyn FnMut(Value) -> Option<Scalar>,
    ) -> Option<Plan> {
        let (construct, hint) = (function[instruction].construct(), function[instruction].hint());
        let size = self.outline.within(construct).len();
        let affordable = limits::UNROLLED_INSTRUCTIONS.saturating_sub(self.copied) / size;
        let mut iteration = Iteration::first(function, self.outline, construct, outside);
        let mut frees_a_local = || {
            self.outline.within(construct).iter().any(|&value| {
                let is_index =
                    function[value].op == Op::Element || function[value].op == Op::Offset;
                is_index
                    && types.space(function[value].ty) == Some(AddressSpace::Function)
                    && iteration.counts_with_loop(function.operands(value)[1])
                    && self.can_be_registers(types, function, root(function, value))
            })
        };
        let has_barrier = || {
            self.outline
                .within(construct)
                .iter()
                .any(|&value| matches!(function[value].op, Op::Barrier | Op::ScopedBarrier))
        };
        let has_variable_offset = || {
            let mut within = self.outline.within(construct).iter();
            within.any(|&value| variable_texel_offset(function, value).is_some())
        };
        // The last entry to the body may be only to find that the loop is over.
        let wanted = match hint {
            // Nothing can be shared or scheduled across a barrier, so whether this pays is for the
            // driver to say.
            Hint::Unroll
                if self.options.target.takes_unroll_hints && has_barrier() && !frees_a_local() =>
            {
                return None;
            }
            Hint::Unroll => limits::UNROLLED_ITERATIONS + 1,
            Hint::UnrollBy(count @ 2..) => usize::from(count) + 1,
            Hint::None if self.options.target.needs_constant_offsets && has_variable_offset() => {
                MOST_OFFSET_ITERATIONS
            }
            Hint::None
                if self.options.level > 0 && self.copied < UNASKED_BUDGET && frees_a_local() =>
            {
                let weight = self.machine_size(types, function, construct).unwrap_or(0);
                MOST_UNASKED_ITERATIONS.min(MOST_UNASKED_INSTRUCTIONS / size.max(weight))
            }
            Hint::None if self.options.level > 1 && self.copied < UNASKED_BUDGET => {
                let weight = self.unrolled_size(types, function, construct)?;

                MOST_UNASKED_ITERATIONS.min(MOST_PLAIN_MACHINE_INSTRUCTIONS / weight.max(1) + 1)
            }
            _ => return None,
        };
        let mut unspent = wanted.min(affordable);
        let plan = match (iteration.count(&mut unspent), hint) {
            (Some(count), _) => Some(Plan::Peel(count)),
            (None, Hint::UnrollBy(count))
                if usize::from(count) <= affordable && !self.options.target.takes_unroll_hints =>
            {
                Some(Plan::Widen(count.into()))
            }
            (None, _) => None,
        };
        self.copied += match plan {
            Some(Plan::Peel(count) | Plan::Widen(count)) => count * size,
            None => wanted.min(affordable) - unspent,
        };
        plan
    }

    fn can_be_registers(&self, types: &Types, function: &Function, local: Value) -> bool {
        let is_indexable = self.options.target.machine_size.is_some()
            && function[local].op == Op::Local
            && types.size(function[local].accessed_type()) <= MOST_INDEXABLE_BYTES;
        is_indexable || !self.pinned.get_or_init(|| pinned_locals(function, self.outline))[local]
    }

    /// The machine instructions in a loop's code, if the target can tell them.
    fn machine_size(
        &self,
        types: &Types,
        function: &Function,
        construct: Construct,
    ) -> Option<usize> {
        let size_of = self.options.target.machine_size?;
        let within = self.outline.within(construct).iter();
        Some(within.map(|&value| size_of(types, function, value) as usize).sum())
    }

    /// The machine instructions in one iteration, once the loops within it are unrolled. Gives `None`
    /// if one of those would stay, since little is then gained by unrolling this one.
    fn unrolled_size(
        &self,
        types: &Types,
        function: &Function,
        construct: Construct,
    ) -> Option<usize> {
        let size_of = self.options.target.machine_size?;
        let mut rest = self.outline.within(construct);
        let mut total = 0;
        while let Some((&value, after)) = rest.split_first() {
            rest = after;
            if function[value].op != Op::Loop {
                total += size_of(types, function, value) as usize;
                continue;
            }
            let inner = function[value].construct();
            let mut constants = |value| function.scalar(value);
            let iteration = Iteration::first(function, self.outline, inner, &mut constants);
            let entries = iteration.count(&mut { MOST_UNASKED_ITERATIONS })?;
            let each = self.unrolled_size(types, function, inner)?;
            total =
                each.saturating_mul(entries.max(2) - 1).saturating_add(total).min(UNASKED_BUDGET);
            rest = &rest[self.outline.within(inner).len()..];
        }
        Some(total)
    }
}

struct Unroller<'a> {
    planner: Planner<'a>,
    /// For each loop that is being unrolled, the block of its current iteration.
    iterations: SecondaryMap<Construct, Option<Construct>>,
    /// How many of those loops have no hint.
    unasked_depth: u32,
}

impl Rewrite for Unroller<'_> {
    fn instruction(
        &mut self,
        copier: &mut Copier,
        builder: &mut Builder,
        instruction: Value,
    ) -> Option<Value> {
        let source = copier.source;
        let operation = copier.source[instruction];
        if operation.op == Op::Continue {
            let block = self.iterations[operation.construct()]?;
            let values = copier.operands(builder, instruction);
            builder.exit(block, &values);
            return Some(instruction);
        }
        if self.unasked_depth > 0
            && matches!(operation.op, Op::Element | Op::ExtractComponent | Op::InsertComponent)
        {
            return Some(copy_speculatively(copier, builder, instruction));
        }
        if operation.op != Op::Loop {
            return None;
        }
        let mut outside = |value| {
            source.scalar(value).or_else(|| builder.function.scalar(copier.copy_of(value)?))
        };
        let plan = self.planner.plan(&builder.module.types, source, instruction, &mut outside)?;
        let construct = operation.construct();
        let initial = copier.operands(builder, instruction);
        let is_unasked = u32::from(operation.hint() == Hint::None);
        self.unasked_depth += is_unasked;
        match plan {
            Plan::Peel(count) => {
                let block = builder.begin_block();
                copier.constructs[construct] = block.into();
                if let Some(next) = self.iterate(copier, builder, construct, count, initial) {
                    let results = copier.construct(builder, instruction, &next, self);
                    builder.exit(block, &results);
                }
            }
            Plan::Widen(count) => {
                let (copy, parameters) = builder.begin_loop(&initial, &[], Hint::KeepLoop);
                copier.constructs[construct] = copy.into();
                if let Some(next) = self.iterate(copier, builder, construct, count, parameters) {
                    builder.continue_loop(copy, &next);
                }
                let next = builder.begin_continuing();
                builder.repeat(&next);
            }
        }
        self.unasked_depth -= is_unasked;
        copier.set_all(&source[construct].results, &builder.end());
        Some(instruction)
    }
}

fn copy_speculatively(copier: &mut Copier, builder: &mut Builder, indexing: Value) -> Value {
    let operands = copier.operands(builder, indexing);
    let variable = root(&builder.function, operands[0]);
    if builder.function[variable].op == Op::Local && builder.module.has_logical_pointers() {
        builder.function[variable].flags |= Flags::SPECULATIVE;
    }
    builder.instruction(copier.source[indexing].with_flags(Flags::SPECULATIVE), &operands)
}

impl Unroller<'_> {
    /// Gives the parameters of the next iteration, if there may be one.
    fn iterate(
        &mut self,
        copier: &mut Copier,
        builder: &mut Builder,
        construct: Construct,
        count: usize,
        mut values: Values,
    ) -> Option<Values> {
        let source = copier.source;
        let (body, continuing) = (source[construct].regions[0], source[construct].regions[1]);
        let (&repeat, step) = source[continuing].instructions.split_last()?;
        for _ in 0..count {
            copier.set_all(&source[body].parameters, &values);
            self.iterations[construct] = Some(builder.begin_block());
            copier.region(builder, body, self);
            self.iterations[construct] = None;
            copier.set_all(&source[continuing].parameters, &builder.end());
            copier.instructions(builder, step, self);
            if source[repeat].op != Op::Repeat {
                copier.instructions(builder, &[repeat], self);
            }
            if !builder.is_reachable() {
                return None;
            }
            values = copier.operands(builder, repeat);
        }
        Some(values)
    }
}
