//! The order of the passes.

use std::time::{Duration, Instant};

use lanec_ir::{FunctionId, Linkage, Module, Op, TargetDescription};
use lanec_source::{Diagnostic, Severity};

use crate::analysis::survey::Survey;
use crate::check_initialization::check_initialization;
use crate::lower_aggregate_merges::lower_aggregate_merges;
use crate::lower_calls::lower_calls;
use crate::lower_copies::lower_copies;
use crate::lower_handles::lower_handles;
use crate::lower_locals::lower_locals;
use crate::lower_non_uniform::lower_non_uniform;
use crate::lower_overruns::lower_overruns;
use crate::lower_precise::{is_precise_output, lower_precise};
use crate::lower_privates::lower_privates;
use crate::opt_dead_code::remove_dead_code;
use crate::opt_exits::restructure_exits;
use crate::opt_loop_invariants::hoist_loop_invariants;
use crate::opt_spaces::infer_spaces;
use crate::opt_unroll::unroll_loops;
use crate::opt_values::improve_values;

/// Each round of promotion sees through one more level of pointers kept in locals.
const MOST_PROMOTION_ROUNDS: usize = 8;

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    /// From 0, which only makes the module legal, to 3: the most rounds of improvement.
    pub level: u8,
    pub target: &'a TargetDescription,
}

/// Makes a module legal for the back ends, and from level 1 also fast. Functions may get new
/// numbers.
///
/// Gives the faults of the source that the module has been given a meaning for.
pub fn optimize(
    module: &mut Module,
    options: &Options,
) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
    Pipeline::new(module, options, None).run()
}

/// Like [`optimize`], and tells `observer` the name and the time of each pass that runs.
pub fn optimize_observed(
    module: &mut Module,
    options: &Options,
    observer: &mut dyn FnMut(&'static str, Duration),
) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
    Pipeline::new(module, options, Some(observer)).run()
}

type Observer<'a> = &'a mut dyn FnMut(&'static str, Duration);

struct Pipeline<'a> {
    module: &'a mut Module,
    options: &'a Options<'a>,
    observer: Option<Observer<'a>>,

    has_precise_output: bool,
    /// The function that passes now work on, unless they work on the whole module.
    current: Option<FunctionId>,
    findings: Vec<Diagnostic>,
}

impl<'a> Pipeline<'a> {
    fn new(
        module: &'a mut Module,
        options: &'a Options<'a>,
        observer: Option<Observer<'a>>,
    ) -> Self {
        let has_precise_output =
            module.globals.values().any(|global| is_precise_output(&global.kind));
        Pipeline {
            module,
            options,
            observer,

            has_precise_output,
            current: None,
            findings: Vec::new(),
        }
    }

    fn run(mut self) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
        let options = self.options;
        self.pass("calls", |module| lower_calls(module, options)).map_err(|error| vec![*error])?;
        // After inlining, which leaves most globals with one user.
        self.pass("privates", lower_privates);
        let errors: Vec<Diagnostic> = self
            .module
            .functions
            .keys()
            .filter_map(|id| self.function(id).err().map(|error| *error))
            .collect();
        if errors.is_empty() { Ok(self.findings) } else { Err(errors) }
    }

    fn function(&mut self, id: FunctionId) -> Result<(), Box<Diagnostic>> {
        if self.module.functions[id].linkage == Linkage::Imported {
            return Ok(());
        }
        self.current = Some(id);
        let mut survey = self.survey(id);
        if survey.has(Op::NonUniform) {
            self.pass("non-uniform indices", |module| lower_non_uniform(&mut module.functions[id]));
        }
        // Before anything uses a freedom, and before dead code goes, which the markers would keep
        // alive.
        if survey.has(Op::Precise) || self.has_precise_output {
            self.pass("precise", |module| lower_precise(module, id));
        }
        self.pass("dead code", |module| remove_dead_code(&mut module.functions[id]));
        // Before promotion, which then also takes the arrays that unrolling frees, in the same
        // copy. A shader's `[unroll]` makes its counter constant at every level.
        if (self.options.level > 0 || self.is_shader()) && self.unroll(id, &survey) {
            survey = self.survey(id);
        }
        self.promote_live(id, &mut survey);
        for _ in 0..self.options.level.max(self.lacks_constant_offsets(&survey).into()) {
            if !self.improve(id, &mut survey) {
                break;
            }
        }
        // After loads are known to be invariant, and with no dead code left to move.
        if self.options.level > 0 && survey.has(Op::Loop) {
            self.pass("loop invariants", |module| hoist_loop_invariants(module, id));
        }
        // Last, when as many choices as possible are decided.
        let has_forbidden_choice = match self.is_shader() {
            true => survey.chooses_handles,
            false => survey.merges_handles && !self.options.target.merges_handles,
        };
        if has_forbidden_choice && self.pass("handles", |module| lower_handles(module, id))? {
            survey = self.survey(id);
            self.promote(id, &mut survey);
        }
        if self.is_shader() && (survey.has(Op::Undefined) || survey.has(Op::Local)) {
            let findings = self.pass("initialisation", |module| check_initialization(module, id));
            let severity = if self.options.target.refuses_undefined_reads {
                Severity::Error
            } else {
                Severity::Warning
            };
            self.findings.extend(findings.into_iter().map(|it| Diagnostic { severity, ..it }));
        }
        Ok(())
    }

    fn lacks_constant_offsets(&self, survey: &Survey) -> bool {
        self.options.target.needs_constant_offsets && survey.has_variable_texel_offset
    }

    fn is_shader(&self) -> bool {
        self.module.has_logical_pointers()
    }

    /// Gives whether so much changed that another round is likely to pay.
    fn improve(&mut self, id: FunctionId, survey: &mut Survey) -> bool {
        // First, so that the arrays that it frees are values when the rest looks at them.
        if self.unroll(id, survey) && survey.has(Op::Local) {
            *survey = self.survey(id);
            self.promote(id, survey);
        }
        // Before memory is looked at: concrete spaces cannot alias.
        if survey.casts_to_generic {
            self.pass("spaces", |module| infer_spaces(module, id));
        }
        // After unrolling, which makes blocks, and before selects, which only a plain if can
        // become.
        if survey.has(Op::Exit) {
            self.pass("exits", |module| restructure_exits(module, id));
        }
        let size = self.module.functions[id].instructions.len();
        self.pass("values", |module| improve_values(module, id, survey));
        let has_shrunk = self.module.functions[id].instructions.len() < size / 2;
        *survey = self.survey(id);
        // Combining may have made an index constant, and leaves the operands of what it replaced.
        self.promote(id, survey) || has_shrunk && self.options.level > 2
    }

    /// Gives whether anything changed.
    fn unroll(&mut self, id: FunctionId, survey: &Survey) -> bool {
        let options = self.options;
        let may_pay = survey.has(Op::Loop)
            && (options.level > 0 && survey.has(Op::Local) || self.lacks_constant_offsets(survey));
        (survey.asks_for_unrolling || may_pay)
            && self.pass("unroll", |module| unroll_loops(module, id, options))
    }

    /// Leaves no dead code, no aggregate in a merge, and no local that could be values. Gives
    /// whether one became so.
    fn promote(&mut self, id: FunctionId, survey: &mut Survey) -> bool {
        // First, since a dead use or a needless parameter would keep a local in memory.
        self.pass("dead code", |module| remove_dead_code(&mut module.functions[id]));
        self.promote_live(id, survey)
    }

    /// Like `promote`, where dead code has been removed.
    fn promote_live(&mut self, id: FunctionId, survey: &mut Survey) -> bool {
        // Before promotion, which would hide what they index.
        if survey.has_index_out_of_range && self.is_shader() {
            let is_strict = self.options.target.refuses_undefined_reads;
            self.pass("dead code", |module| remove_dead_code(&mut module.functions[id]));
            let findings = self.pass("overruns", |module| lower_overruns(module, id, is_strict));
            self.findings.extend(findings);
            self.pass("dead code", |module| remove_dead_code(&mut module.functions[id]));
            *survey = self.survey(id);
        }
        if survey.merges_aggregates {
            self.pass("aggregate merges", |module| lower_aggregate_merges(module, id));
            *survey = self.survey(id);
        }
        for round in 0..MOST_PROMOTION_ROUNDS {
            if survey.has(Op::Local) && survey.has(Op::CopyBytes) {
                self.pass("copies", |module| lower_copies(module, id));
            }
            if !survey.has(Op::Local) || !self.pass("locals", |module| lower_locals(module, id)) {
                return round > 0;
            }
            self.pass("dead code", |module| remove_dead_code(&mut module.functions[id]));
            *survey = self.survey(id);
        }
        true
    }

    fn survey(&self, id: FunctionId) -> Survey {
        Survey::new(&self.module.types, &self.module.functions[id])
    }

    fn pass<T>(&mut self, name: &'static str, run: impl FnOnce(&mut Module) -> T) -> T {
        let start = self.observer.is_some().then(Instant::now);
        let result = run(self.module);
        if let Some((observer, start)) = self.observer.as_mut().zip(start) {
            observer(name, start.elapsed());
        }
        if cfg!(debug_assertions) {
            let verdict = match self.current {
                Some(id) => lanec_ir::verify_function(self.module, &self.module.functions[id]),
                None => lanec_ir::verify(self.module),
            };
            verdict.unwrap_or_else(|error| panic!("after the pass `{name}`: {error}"));
        }
        result
    }
}
