//! The order of the passes, with the reason for each place in it.

use lanec_ir::{FunctionId, Module, Op};
use lanec_source::Diagnostic;

use crate::analysis::survey::Survey;
use crate::lower_precise::is_precise_output;
use crate::passes::{Observer, Options, Pass, Runner};

/// Each round of promotion sees through one more level of pointers kept in locals.
const MOST_PROMOTION_ROUNDS: usize = 8;

/// Makes a module legal for the back ends, and from level 1 also fast. Functions may get new
/// numbers.
///
/// Gives the faults of the source that the module has been given a meaning for.
pub fn optimize(
    module: &mut Module,
    options: &Options,
) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
    run(Runner::new(module, options, None))
}

/// Like [`optimize`], and tells `observer` the name and the time of each pass that runs.
pub fn optimize_observed<'a>(
    module: &'a mut Module,
    options: &'a Options,
    observer: Observer<'a>,
) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
    run(Runner::new(module, options, Some(observer)))
}

fn run(mut runner: Runner) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
    // This comes first, since the other passes take a loop without effects to end.
    runner.on_module(Pass::Spins);
    let types = &runner.module.types;
    if !runner.options.target.has_long_vectors
        && types.iter().any(|(ty, _)| types.is_long_vector(ty))
    {
        runner.on_module(Pass::LongVectors);
    }
    runner.on_module(Pass::Calls);
    if runner.errors.is_empty() {
        // Inlining has left most globals with one user.
        runner.on_module(Pass::Privates);
        let has_precise_output =
            runner.module.globals.values().any(|global| is_precise_output(&global.kind));
        for id in runner.defined_functions() {
            Pipeline { survey: runner.survey(id), runner: &mut runner, id, has_unrolled: false }
                .run(has_precise_output);
        }
    }
    if runner.errors.is_empty() { Ok(runner.findings) } else { Err(runner.errors) }
}

/// Takes one function through its passes.
struct Pipeline<'r, 'a> {
    runner: &'r mut Runner<'a>,
    id: FunctionId,
    /// What the function held when it was last looked at, so that idle passes are left out.
    survey: Survey,
    /// Whether a loop has been unrolled since values were last improved.
    has_unrolled: bool,
}

impl Pipeline<'_, '_> {
    fn run(mut self, has_precise_output: bool) {
        let Options { level, target } = *self.runner.options;
        if self.survey.has(Op::NonUniform) {
            self.pass(Pass::NonUniform);
        }
        // No pass may use a freedom before this, and the markers would keep dead code alive.
        if self.survey.has(Op::Precise) || has_precise_output {
            self.pass(Pass::Precise);
        }
        self.pass(Pass::DeadCode);
        // Promotion then also takes the arrays that unrolling frees, in the same copy. A shader's
        // `[unroll]` makes its counter constant at every level.
        if (level > 0 || self.is_shader()) && self.unroll() {
            self.look_again();
        }
        self.promote_live();
        for _ in 0..level.max(self.lacks_constant_offsets().into()) {
            if !self.improve() {
                break;
            }
        }
        // Unrolling has made constant all the indices that it will. A driver would do this itself.
        let has_locals_left = level > 0 && self.makes_machine_code() && self.survey.has(Op::Local);
        if has_locals_left && self.pass(Pass::IndexedReads) {
            self.promote();
            self.improve();
        }
        // By now loads are known to be invariant, and no dead code is left to move.
        if level > 0 && self.survey.has(Op::Loop) {
            self.pass(Pass::LoopInvariants);
        }
        // This comes last, when as many choices as possible are decided.
        let has_forbidden_choice = match self.is_shader() {
            true => self.survey.chooses_handles,
            false => self.survey.merges_handles && !target.merges_handles,
        };
        if has_forbidden_choice && self.pass(Pass::Handles) {
            self.look_again();
            self.promote();
        }
        if self.is_shader() && (self.survey.has(Op::Undefined) || self.survey.has(Op::Local)) {
            self.pass(Pass::Initialization);
        }
    }

    fn pass(&mut self, pass: Pass) -> bool {
        self.runner.on_function(pass, self.id, &self.survey)
    }

    fn look_again(&mut self) {
        self.survey = self.runner.survey(self.id);
    }

    fn size(&self) -> usize {
        self.runner.module.functions[self.id].instructions.len()
    }

    fn lacks_constant_offsets(&self) -> bool {
        self.runner.options.target.needs_constant_offsets && self.survey.has_variable_texel_offset
    }

    fn makes_machine_code(&self) -> bool {
        self.runner.options.target.machine_size.is_some()
    }

    fn is_shader(&self) -> bool {
        self.runner.module.has_logical_pointers()
    }

    /// Gives whether so much changed that another round is likely to pay.
    fn improve(&mut self) -> bool {
        // The arrays that unrolling frees are then values when the other passes look at them.
        if self.unroll() && self.survey.has(Op::Local) {
            self.look_again();
            self.promote();
        }
        // Concrete spaces cannot alias, which helps the pass that follows memory.
        if self.survey.casts_to_generic {
            self.pass(Pass::Spaces);
        }
        // Unrolling makes blocks, and only a plain `if` can become a select.
        if self.survey.has(Op::Exit) {
            self.pass(Pass::Exits);
        }
        let size = self.size();
        self.pass(Pass::Values);
        let has_shrunk = self.size() < size / 2;
        self.look_again();
        // Combining may have made an index constant, and leaves the operands of what it replaced.
        let has_promoted = self.promote();
        // It may also have made constant the bounds of loops within one that was unrolled.
        let may_unroll_more = std::mem::take(&mut self.has_unrolled)
            && self.makes_machine_code()
            && self.survey.has(Op::Loop);
        has_promoted || may_unroll_more || has_shrunk && self.runner.options.level > 2
    }

    /// Gives whether anything changed.
    fn unroll(&mut self) -> bool {
        let may_speed_up = self.runner.options.level > 0
            && (self.survey.has(Op::Local) || self.makes_machine_code());
        let may_pay = self.survey.has(Op::Loop) && (may_speed_up || self.lacks_constant_offsets());
        let has_changed = (self.survey.asks_for_unrolling || may_pay) && self.pass(Pass::Unroll);
        self.has_unrolled |= has_changed;
        has_changed
    }

    /// Leaves no dead code, no aggregate in a merge, and no local that could be values. Gives
    /// whether a local became values.
    fn promote(&mut self) -> bool {
        // A dead use or a needless parameter would keep a local in memory.
        self.pass(Pass::DeadCode);
        self.promote_live()
    }

    /// Like `promote`, where dead code has been removed.
    fn promote_live(&mut self) -> bool {
        // Promotion would hide what these index.
        if self.survey.has_index_out_of_range && self.is_shader() {
            self.pass(Pass::DeadCode);
            self.pass(Pass::Overruns);
            self.pass(Pass::DeadCode);
            self.look_again();
        }
        if self.survey.merges_aggregates {
            self.pass(Pass::AggregateMerges);
            self.look_again();
        }
        for round in 0..MOST_PROMOTION_ROUNDS {
            if self.survey.has(Op::Local) && self.survey.has(Op::CopyBytes) {
                self.pass(Pass::Copies);
            }
            if !self.survey.has(Op::Local) || !self.pass(Pass::Locals) {
                return round > 0;
            }
            self.pass(Pass::DeadCode);
            self.look_again();
        }
        true
    }
}
