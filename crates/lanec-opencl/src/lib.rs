//! Internal to lanec: the front end for OpenCL C.
//!
//! C cannot be parsed without its types, so [`parse`] resolves names and types as it reads, and has
//! [`check`] turn each initialiser and function into the typed tree of [`program`]. [`lower`] then
//! makes IR of what the kernels reach.
#![forbid(unsafe_code)]

mod check;
mod lower;
mod parse;
mod predefined;
mod program;
mod types;

use lanec_ir::Module;
pub use lanec_options::opencl::Options;
use lanec_source::{Cache, Context, Preprocessed, run_front_end};
pub use predefined::{has_feature, predefined_macro};

/// Compiles what the preprocessor returned: all its kernels, unless one is named. Gives `None` if
/// `context` has errors.
pub fn compile(
    context: &mut Context,
    source: Preprocessed,
    options: &Options,
    kernel: Option<&str>,
    cache: Option<&Cache>,
) -> Option<Module> {
    let (stage_count, key) = (1, ("OpenCL C", options));
    run_front_end(context, source, cache, (stage_count, key), |context, tokens, checkpoints| {
        let program = parse::parse(context, tokens, options, checkpoints);
        if context.diagnostics.has_errors() {
            return None;
        }
        let module = lower::lower(context, &program, options, kernel);
        (!context.diagnostics.has_errors()).then_some(module)
    })
}
