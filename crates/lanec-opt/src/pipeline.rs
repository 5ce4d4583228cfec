//! The order of the passes.

use std::time::{Duration, Instant};

use lanec_ir::{FunctionId, Linkage, Module, Op};
use lanec_source::Diagnostic;

use crate::analysis::survey::Survey;
use crate::lower_aggregate_merges::lower_aggregate_merges;
use crate::lower_calls::lower_calls;
use crate::lower_copies::lower_copies;
use crate::lower_handles::lower_handles;
use crate::lower_locals::lower_locals;
use crate::lower_precise::{is_precise_output, lower_precise};
use crate::lower_privates::lower_privates;
use crate::opt_dead_code::remove_dead_code;

/// Each round of promotion sees through one more level of pointers kept in locals.
const MOST_PROMOTION_ROUNDS: usize = 8;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// From 0, which only makes the module legal, to 3.
    pub level: u8,
    /// Whether the target has calls. If not, all are inlined.
    pub keep_calls: bool,
}

/// Makes a module legal for the back ends, and from level 1 also fast. Functions may get new numbers.
pub fn optimize(module: &mut Module, options: &Options) -> Result<(), Vec<Diagnostic>> {
    Pipeline { module, options, observer: None }.run()
}

/// Like [`optimize`], and tells `observer` the name and the time of each pass that runs.
pub fn optimize_observed(
    module: &mut Module,
    options: &Options,
    observer: &mut dyn FnMut(&'static str, Duration),
) -> Result<(), Vec<Diagnostic>> {
    Pipeline { module, options, observer: Some(observer) }.run()
}

struct Pipeline<'a> {
    module: &'a mut Module,
    options: &'a Options,
    observer: Option<&'a mut dyn FnMut(&'static str, Duration)>,
}

impl Pipeline<'_> {
    fn run(mut self) -> Result<(), Vec<Diagnostic>> {
        let options = self.options;
        self.pass("calls", |module| lower_calls(module, options)).map_err(|error| vec![*error])?;
        // After inlining, which leaves most globals with one user.
        self.pass("privates", lower_privates);
        let errors: Vec<Diagnostic> =
            self.module.functions.keys().filter_map(|id| self.function(id).err().map(|error| *error)).collect();
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }

    fn function(&mut self, id: FunctionId) -> Result<(), Box<Diagnostic>> {
        if self.module.functions[id].linkage == Linkage::Imported {
            return Ok(());
        }
        let mut survey = self.survey(id);
        // Before anything uses a freedom, and before dead code goes, which the markers would keep alive.
        if survey.has(Op::Precise) || self.module.globals.values().any(|global| is_precise_output(&global.kind)) {
            self.pass("precise", |module| lower_precise(module, id));
        }
        self.promote(id, &mut survey);
        // Last, when as many choices as possible are decided. Kernels may merge their handles.
        let has_resources = self.module.address_bits.is_none();
        if has_resources && survey.chooses_handles && self.pass("handles", |module| lower_handles(module, id))? {
            survey = self.survey(id);
            self.promote(id, &mut survey);
        }
        Ok(())
    }

    /// Leaves no dead code, no aggregate in a merge, and no local that could be values. Gives whether one became so.
    fn promote(&mut self, id: FunctionId, survey: &mut Survey) -> bool {
        // First, since a dead use or a needless parameter would keep a local in memory.
        self.pass("dead code", |module| remove_dead_code(&mut module.functions[id]));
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
        if cfg!(debug_assertions)
            && let Err(error) = lanec_ir::verify(self.module)
        {
            panic!("after the pass `{name}`: {error}");
        }
        result
    }
}
