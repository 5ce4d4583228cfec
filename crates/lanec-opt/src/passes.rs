//! The passes by name, and what runs around each: the clock and the verifier.

use std::time::{Duration, Instant};

use lanec_ir::{FunctionId, Linkage, Module, TargetDescription};
use lanec_source::Diagnostic;

use crate::analysis::survey::Survey;
use crate::check_initialization::check_initialization;
use crate::lower_aggregate_merges::lower_aggregate_merges;
use crate::lower_calls::lower_calls;
use crate::lower_copies::lower_copies;
use crate::lower_handles::lower_handles;
use crate::lower_locals::lower_locals;
use crate::lower_long_vectors::lower_long_vectors;
use crate::lower_non_uniform::lower_non_uniform;
use crate::lower_overruns::lower_overruns;
use crate::lower_precise::lower_precise;
use crate::lower_privates::lower_privates;
use crate::lower_spins::keep_spins;
use crate::opt_dead_code::remove_dead_code;
use crate::opt_exits::restructure_exits;
use crate::opt_indexed_reads::choose_indexed_reads;
use crate::opt_loop_invariants::hoist_loop_invariants;
use crate::opt_spaces::infer_spaces;
use crate::opt_unroll::unroll_loops;
use crate::opt_values::improve_values;

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    /// From 0, which only makes the module legal, to 3: the most rounds of improvement.
    pub level: u8,
    pub target: &'a TargetDescription,
}

/// Is told the name and the time of each pass that runs.
pub type Observer<'a> = &'a mut dyn FnMut(&'static str, Duration);

macro_rules! passes {
    ($($pass:ident $name:literal),* $(,)?) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Pass { $($pass),* }

        impl Pass {
            pub const ALL: &[Pass] = &[$(Pass::$pass),*];

            pub fn name(self) -> &'static str {
                match self { $(Pass::$pass => $name),* }
            }
        }
    };
}

passes! {
    Spins "spins",
    LongVectors "long vectors", Calls "calls", Privates "privates", NonUniform "non-uniform indices",
    Precise "precise", DeadCode "dead code", Unroll "unroll", Overruns "overruns",
    AggregateMerges "aggregate merges", Copies "copies", Locals "locals", Spaces "spaces",
    Exits "exits", Values "values", LoopInvariants "loop invariants", Handles "handles",
    IndexedReads "indexed reads", Initialization "initialisation",
}

/// Runs one pass alone over a module, as its tests do. Gives what it finds in the source.
pub fn run_alone(module: &mut Module, pass: Pass, options: &Options) -> Vec<Diagnostic> {
    let mut runner = Runner::new(module, options, None);
    if matches!(pass, Pass::Spins | Pass::LongVectors | Pass::Calls | Pass::Privates) {
        runner.on_module(pass);
    } else {
        for id in runner.defined_functions() {
            runner.on_function(pass, id, &runner.survey(id));
        }
    }
    runner.errors.into_iter().chain(runner.findings).collect()
}

pub(crate) struct Runner<'a> {
    pub(crate) module: &'a mut Module,
    pub(crate) options: &'a Options<'a>,
    observer: Option<Observer<'a>>,
    /// The faults of the source that the module has been given a meaning for.
    pub(crate) findings: Vec<Diagnostic>,
    /// Why the module cannot be made legal.
    pub(crate) errors: Vec<Diagnostic>,
}

impl<'a> Runner<'a> {
    pub(crate) fn new(
        module: &'a mut Module,
        options: &'a Options<'a>,
        observer: Option<Observer<'a>>,
    ) -> Self {
        Runner { module, options, observer, findings: Vec::new(), errors: Vec::new() }
    }

    pub(crate) fn defined_functions(&self) -> Vec<FunctionId> {
        let functions = self.module.functions.iter();
        functions.filter(|(_, it)| it.linkage != Linkage::Imported).map(|(id, _)| id).collect()
    }

    pub(crate) fn survey(&self, id: FunctionId) -> Survey {
        Survey::new(&self.module.types, &self.module.functions[id])
    }

    pub(crate) fn on_module(&mut self, pass: Pass) {
        let start = self.observer.is_some().then(Instant::now);
        match pass {
            Pass::Spins => keep_spins(self.module),
            Pass::LongVectors => lower_long_vectors(self.module),
            Pass::Calls => {
                self.errors.extend(lower_calls(self.module, self.options).err().map(|it| *it))
            }
            Pass::Privates => lower_privates(self.module),
            _ => unreachable!("{pass:?} works on one function"),
        }
        self.finish(pass, start, None);
    }

    /// Gives whether the function may have changed.
    pub(crate) fn on_function(&mut self, pass: Pass, id: FunctionId, survey: &Survey) -> bool {
        let start = self.observer.is_some().then(Instant::now);
        let module = &mut *self.module;
        let options = self.options;
        let mut may_have_changed = true;
        let is_strict = options.target.refuses_undefined_reads;
        match pass {
            Pass::NonUniform => lower_non_uniform(&mut module.functions[id]),
            Pass::Precise => lower_precise(module, id),
            Pass::DeadCode => remove_dead_code(module, id),
            Pass::Unroll => may_have_changed = unroll_loops(module, id, options),
            Pass::Overruns => self.findings.extend(lower_overruns(module, id, is_strict)),
            Pass::AggregateMerges => lower_aggregate_merges(module, id),
            Pass::Copies => lower_copies(module, id),
            Pass::Locals => may_have_changed = lower_locals(module, id),
            Pass::Spaces => infer_spaces(module, id),
            Pass::Exits => may_have_changed = restructure_exits(module, id),
            Pass::Values => improve_values(module, id, survey),
            Pass::IndexedReads => may_have_changed = choose_indexed_reads(module, id),
            Pass::LoopInvariants => hoist_loop_invariants(module, id),
            Pass::Handles => {
                may_have_changed = lower_handles(module, id).unwrap_or_else(|error| {
                    self.errors.push(*error);
                    false
                });
            }
            Pass::Initialization => {
                self.findings.extend(check_initialization(module, id, is_strict))
            }
            Pass::Spins | Pass::LongVectors | Pass::Calls | Pass::Privates => {
                unreachable!("{pass:?} works on a module")
            }
        }
        self.finish(pass, start, Some(id));
        may_have_changed
    }

    fn finish(&mut self, pass: Pass, start: Option<Instant>, function: Option<FunctionId>) {
        if let Some((observer, start)) = self.observer.as_mut().zip(start) {
            observer(pass.name(), start.elapsed());
        }
        if cfg!(debug_assertions) {
            let verdict = match function {
                Some(id) => lanec_ir::verify_function(self.module, &self.module.functions[id]),
                None => lanec_ir::verify(self.module),
            };
            verdict.unwrap_or_else(|error| panic!("after the pass `{}`: {error}", pass.name()));
        }
    }
}
