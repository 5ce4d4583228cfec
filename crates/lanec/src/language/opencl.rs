//! OpenCL C to the IR.

use lanec_ir::Module;
use lanec_source::{PreprocessOptions, Preprocessed};

use crate::Options;
use crate::compilation::Compilation;

pub(super) fn preprocess(compilation: &mut Compilation, bytes: &[u8]) -> Option<Preprocessed> {
    let target = &compilation.options.target;
    let options = &front_end_options(compilation.options);
    let language = PreprocessOptions {
        predefined: Some(&|name| {
            lanec_opencl::predefined_macro(options, name).filter(|_| target.has_extension(name))
        }),
        has_feature: Some(&lanec_opencl::has_feature),
        boolean_literals: true,
        ..PreprocessOptions::default()
    };
    compilation.preprocess(bytes, language)
}

pub(crate) fn read(compilation: &mut Compilation, bytes: &[u8]) -> Option<Module> {
    let (source, cache) = (preprocess(compilation, bytes)?, compilation.compiler.cache());
    let given = compilation.options;
    let options = front_end_options(given);
    compilation.timed("OpenCL C front end", |context| {
        lanec_opencl::compile(context, source, &options, given.entry.as_deref(), cache)
    })
}

fn front_end_options(given: &Options) -> lanec_opencl::Options {
    lanec_opencl::Options {
        float_freedoms: given.floats.freedoms(lanec_ir::Flags::empty()),
        exact_division_and_square_root: given.floats.exact_division_and_square_root,
        is_library: given.is_library || given.opencl.is_library,
        ..given.opencl
    }
}
