//! Internal to lanec: the HLSL front end.
//!
//! Tokens are parsed to a syntax tree (`ast`), which `check` turns into a typed `tree`; `lower`
//! makes IR of the part that the entry points reach. The last two recurse, as deep as the limits
//! allow: see [`lanec_source::limits::STACK_BYTES`].
#![forbid(unsafe_code)]

mod ast;
mod check;
mod intrinsics;
mod layout;
mod lower;
mod mangling;
mod parse;
mod predefined;
mod select_entry;
mod select_exports;
mod spelling;
mod subobjects;
mod tree;
mod types;

use lanec_ir::Module;
use lanec_source::{Cache, Checkpoints, Context, Preprocessed, Token, run_front_end};

pub use self::predefined::{has_feature, predefined_macro};
pub use lanec_options::hlsl::{Entry, Layout, Options, Version};

/// The headers that DXC ships, each with its name.
pub const HEADERS: [(&str, &str); 5] = [
    ("enable_if.h", include_str!("../include/enable_if.h")),
    ("vector_utils.h", include_str!("../include/vector_utils.h")),
    ("vk/khr/cooperative_matrix.h", include_str!("../include/vk/khr/cooperative_matrix.h")),
    ("vk/opcode_selector.h", include_str!("../include/vk/opcode_selector.h")),
    ("vk/spirv.h", include_str!("../include/vk/spirv.h")),
];

/// Compiles preprocessed source. There is no module exactly when `context` has been given an error.
pub fn compile(
    context: &mut Context,
    source: Preprocessed,
    options: &Options,
    cache: Option<&Cache>,
) -> Option<Module> {
    // The checker is not told the entry point, so that all stages can share what it has checked.
    let check_options =
        Options { entry: Entry::Library, exports: Default::default(), ..options.clone() };
    let (stage_count, key) = (2, ("HLSL", &check_options));
    run_front_end(context, source, cache, (stage_count, key), |context, tokens, checkpoints| {
        compile_tokens(context, tokens, [&check_options, options], checkpoints)
    })
}

fn compile_tokens(
    context: &mut Context,
    tokens: &[Token],
    [check_options, options]: [&Options; 2],
    checkpoints: &mut Checkpoints,
) -> Option<Module> {
    let taken = subobjects::take(tokens, &mut context.names);
    let (tokens, subobjects) = taken.map_err(|error| context.diagnostics.push(*error)).ok()?;
    if !subobjects.is_empty() {
        // A checkpoint does not record subobjects, so a source that has any makes none.
        checkpoints.cancel();
    }
    let parsed = parse::parse(context, &tokens, options.version, checkpoints);
    let has_no_errors = |context: &Context| (!context.diagnostics.has_errors()).then_some(());
    has_no_errors(context)?;
    let program = check::check(context, &parsed, check_options, checkpoints);
    has_no_errors(context)?;

    let source = lower::Source { program: &program, names: &context.names, options };
    let lowered = select_entry::select(source).and_then(|selection| {
        if options.entry == Entry::Library {
            select_exports::warnings(source, &selection)
                .for_each(|warning| context.diagnostics.push(warning));
        }
        let mut module = lower::lower(source, &selection)?;
        module.subobjects =
            subobjects.iter().map(|declared| declared.finish(source)).collect::<Result<_, _>>()?;
        Ok(module)
    });
    lowered
        .map_err(|errors| errors.into_iter().for_each(|error| context.diagnostics.push(error)))
        .ok()
}
