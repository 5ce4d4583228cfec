//! What a function's code asks of the device and of the shaders that reach it.

use lanec_ir::{FunctionId, Stage};

use crate::Options;
use crate::features::Features;
use crate::llvm::{Ty, Val};
use crate::operations::Stages;

/// What the container must say about a function, or about a hull shader's two.
#[derive(Default)]
pub(crate) struct Needs {
    pub(crate) features: Features,
    /// The minor number of the oldest Shader Model that has all its operations.
    pub(crate) model: u32,
    /// The stages that lack one of its operations.
    pub(crate) unfit_stages: Stages,
    /// Positions in the bindings.
    pub(crate) resources: Vec<usize>,
    /// Groupshared variables, its callees' among them.
    pub(crate) shared_variables: Vec<Val>,
    /// The functions of other libraries that it calls.
    pub(crate) imports: Vec<FunctionId>,
    pub(crate) parameters: Vec<Ty>,
    pub(crate) payload_bytes: u32,
    pub(crate) attribute_bytes: u32,
    /// A bit for each stream to which a geometry shader emits.
    pub(crate) streams: u32,
}

impl Needs {
    /// Validators before 1.8 judge each function by its own code alone.
    pub(super) fn include_callee(&mut self, callee: &Needs, options: &Options) {
        self.shared_variables.extend(&callee.shared_variables);
        if options.validator >= 8 {
            self.features |= callee.features;
            self.model = self.model.max(callee.model);
            self.unfit_stages |= callee.unfit_stages;
        }
    }

    /// Removes the repeats from the lists, once all the code has been selected.
    pub(crate) fn finish(&mut self, stage: Option<Stage>, options: &Options) {
        self.features = self.features.adjusted(stage, options);
        self.resources.sort_unstable();
        self.resources.dedup();
        self.shared_variables.sort_unstable();
        self.shared_variables.dedup();
    }
}
