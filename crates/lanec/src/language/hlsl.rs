//! HLSL to the IR.

use lanec_hlsl::{Entry, Layout};
use lanec_ir::Module;
use lanec_source::{PreprocessOptions, Preprocessed};

use crate::compilation::Compilation;
use crate::{Stage, Target};

pub(crate) fn preprocess(compilation: &mut Compilation, bytes: &[u8]) -> Option<Preprocessed> {
    let options = front_end_options(compilation);
    let language = PreprocessOptions {
        predefined: Some(&|name| lanec_hlsl::predefined_macro(name, &options)),
        has_feature: Some(&lanec_hlsl::has_feature),
        builtin_headers: &lanec_hlsl::HEADERS,
        ignores_line_directives: compilation.options.hlsl.ignores_line_directives,
        boolean_literals: true,
        expand_before_pasting: compilation.options.hlsl.legacy_macro_expansion,
        ..PreprocessOptions::default()
    };
    compilation.preprocess(bytes, language)
}

pub(crate) fn read(compilation: &mut Compilation, bytes: &[u8]) -> Option<Module> {
    let (source, cache) = (preprocess(compilation, bytes)?, compilation.compiler.cache());
    let options = front_end_options(compilation);
    compilation
        .timed("HLSL front end", |context| lanec_hlsl::compile(context, source, &options, cache))
}

fn front_end_options(compilation: &Compilation) -> lanec_hlsl::Options {
    let options = compilation.options;
    let mut front_end = options.hlsl.clone();
    front_end.entry = match options.is_library {
        true => Entry::Library,
        false => {
            Entry::Shader { name: options.entry.clone(), stage: options.stage.map(Stage::to_ir) }
        }
    };
    front_end.float_freedoms = options.floats.freedoms(lanec_options::hlsl::FLOAT_FREEDOMS);
    front_end.debugging = options.debugging();
    front_end.target = (compilation.ends.describe)(options).shading;
    front_end.payload_qualifiers = options.is_library
        && matches!(options.target, Target::Dxil)
        && options.dxil.payload_qualifiers.unwrap_or(front_end.shader_model >= (6, 7));
    if front_end.is_backwards_compatible
        && front_end.version == lanec_options::hlsl::Version::default()
    {
        front_end.version = lanec_options::hlsl::Version::V2016;
    }
    if !front_end.target.follows_vulkan() {
        front_end.layout = Layout::Direct3D;
        front_end.varying_matrices_by_row = false;
    }
    front_end
}
