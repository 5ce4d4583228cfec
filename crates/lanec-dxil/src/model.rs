//! Which Shader Model a module needs.

use std::fmt::Display;

use lanec_source::{Diagnostic, Span};

const MOST_ERRORS: usize = 20;

/// Gathers what needs a higher model than the one that is being written.
pub(crate) struct Demands {
    /// The minor number of the model that is being written.
    chosen: u32,
    /// The minor number of the lowest model that meets all the demands so far.
    pub(crate) needed: u32,
    /// One for each place that needs more than the chosen model.
    pub(crate) errors: Vec<Diagnostic>,
}

impl Demands {
    pub(crate) fn new(chosen: u32) -> Demands {
        Demands { chosen, needed: chosen, errors: Vec::new() }
    }

    pub(crate) fn require(&mut self, model: u32, what: impl Display, span: Span) {
        self.needed = self.needed.max(model);
        if model > self.chosen
            && self.errors.len() < MOST_ERRORS
            && self.errors.iter().all(|known| known.span != span)
        {
            let message =
                format!("{what} needs Shader Model 6.{model}, and the target is 6.{}", self.chosen);
            self.errors.push(Diagnostic::error(span, message));
        }
    }
}
