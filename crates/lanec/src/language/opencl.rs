//! OpenCL C to the IR.

use lanec_ir::{Flags, Module};
use lanec_options::opencl::Contraction;
use lanec_source::{PreprocessOptions, Preprocessed};

use crate::Target;
use crate::compilation::Compilation;

pub(super) fn preprocess(compilation: &mut Compilation, bytes: &[u8]) -> Option<Preprocessed> {
    let options = &front_end_options(compilation);
    let language = PreprocessOptions {
        predefined: Some(&|name| lanec_opencl::predefined_macro(options, name)),
        has_feature: Some(&|test, name| lanec_opencl::has_feature(options, test, name)),
        boolean_literals: true,
        ..PreprocessOptions::default()
    };
    compilation.preprocess(bytes, language)
}

pub(crate) fn read(compilation: &mut Compilation, bytes: &[u8]) -> Option<Module> {
    let (source, cache) = (preprocess(compilation, bytes)?, compilation.compiler.cache());
    let options = front_end_options(compilation);
    let kernel = compilation.options.entry.as_deref().filter(|_| !compilation.is_linking);
    compilation.timed("OpenCL C front end", |context| {
        lanec_opencl::compile(context, source, &options, kernel, cache)
    })
}

fn front_end_options(compilation: &Compilation) -> lanec_opencl::Options {
    let given = compilation.options;
    let mut float_freedoms = given.floats.freedoms(Flags::empty());
    match given.opencl.contraction {
        Contraction::Off => float_freedoms -= Flags::ALLOW_CONTRACTION,
        Contraction::On => {}
        Contraction::Fast => float_freedoms |= Flags::ALLOW_CONTRACTION,
    }
    lanec_opencl::Options {
        float_freedoms,
        exact_division_and_square_root: given.floats.exact_division_and_square_root,
        is_library: given.is_library() || compilation.is_linking,
        extensions: given.opencl.extensions.filter(|name| given.target.has_extension(name)),
        machine: crate::target::machine_features(given),
        // SPIR-V for OpenCL gets only lines, which need no records.
        debugging: given.debugging().filter(|_| given.target != Target::OpenCl),
        ..given.opencl
    }
}
