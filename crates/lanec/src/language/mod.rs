//! The source languages. Each has one file here, which takes a source to the IR.

pub(crate) mod hlsl;
pub(crate) mod llvm;
pub(crate) mod opencl;

use std::ffi::OsStr;

use lanec_ir::Module;
use lanec_source::Token;

use crate::compilation::Compilation;

/// The language of a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Language {
    /// HLSL, as DXC takes it.
    Hlsl,
    /// OpenCL C 1.2, 2.0 and 3.0.
    OpenCl,
    /// LLVM IR, as text or bitcode.
    Llvm,
}

pub(crate) fn preprocess(compilation: &mut Compilation, bytes: &[u8]) -> Option<Vec<Token>> {
    match choose(compilation)? {
        Language::Hlsl => hlsl::preprocess(compilation, bytes),
        Language::OpenCl => opencl::preprocess(compilation, bytes),
        Language::Llvm => compilation.fail("LLVM IR has no preprocessor"),
    }
}

pub(crate) fn read(compilation: &mut Compilation, bytes: &[u8]) -> Option<Module> {
    match choose(compilation)? {
        Language::Hlsl => hlsl::read(compilation, bytes),
        Language::OpenCl => opencl::read(compilation, bytes),
        Language::Llvm => compilation.fail("LLVM IR is not supported yet for this output: ask for `-t llvm` or AMDGPU"),
    }
}

/// HLSL goes by a score of extensions (`.hlsl`, `.fx`, `.usf`, `.frag`), so it takes all that no other language has.
pub(crate) fn choose(compilation: &mut Compilation) -> Option<Language> {
    compilation.options.language.or_else(|| match compilation.source.name.extension().and_then(OsStr::to_str) {
        Some("cl") => Some(Language::OpenCl),
        Some("ll" | "bc") => Some(Language::Llvm),
        Some("spv") => compilation.fail("SPIR-V as input is not supported yet"),
        _ => Some(Language::Hlsl),
    })
}
