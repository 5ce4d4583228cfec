//! The source languages. Each has one file here, which takes a source to the IR.

#[cfg(feature = "hlsl")]
pub(crate) mod hlsl;
#[cfg(feature = "llvm")]
pub(crate) mod llvm;
#[cfg(feature = "opencl")]
pub(crate) mod opencl;
#[cfg(feature = "opencl")]
pub(crate) mod spirv;

use lanec_ir::Module;
use lanec_source::Preprocessed;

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
    /// SPIR-V for OpenCL, as a binary.
    Spirv,
}

impl Language {
    #[cfg(not(feature = "all"))]
    pub(crate) fn feature(self) -> &'static str {
        match self {
            Language::Hlsl => "hlsl",
            Language::OpenCl | Language::Spirv => "opencl",
            Language::Llvm => "llvm",
        }
    }
}

pub(crate) fn preprocess(compilation: &mut Compilation, bytes: &[u8]) -> Option<Preprocessed> {
    match choose(compilation) {
        #[cfg(feature = "hlsl")]
        Language::Hlsl => hlsl::preprocess(compilation, bytes),
        #[cfg(feature = "opencl")]
        Language::OpenCl => opencl::preprocess(compilation, bytes),
        Language::Llvm => compilation.fail("LLVM IR has no preprocessor"),
        Language::Spirv => compilation.fail("SPIR-V has no preprocessor"),
        #[cfg(not(all(feature = "hlsl", feature = "opencl")))]
        language => compilation.lack(language.feature()),
    }
}

/// Chooses the language by the source's extension. HLSL has many (`.hlsl`, `.fx`, `.usf`, `.frag`),
/// so it takes all that no other language has.
pub(crate) fn choose(compilation: &Compilation) -> Language {
    let extension = compilation.source.name.extension().unwrap_or_default().to_ascii_lowercase();
    compilation.options.language.unwrap_or(match extension.to_str() {
        Some("cl") => Language::OpenCl,
        Some("ll" | "bc") => Language::Llvm,
        Some("spv") => Language::Spirv,
        _ => Language::Hlsl,
    })
}

/// Keeps only the kernel that was asked for, if one was, of a module that another compiler made.
#[cfg(any(feature = "llvm", feature = "opencl"))]
fn accept_translated(compilation: &mut Compilation, mut module: Module) -> Option<Module> {
    if compilation.options.floats.is_relaxed {
        return compilation.fail("LLVM IR and SPIR-V set their own float freedoms");
    }
    let Some(name) = &compilation.options.entry else { return Some(module) };
    if module.entry_points.iter().all(|entry| entry.name != *name) {
        return compilation.fail(format!("there is no kernel `{name}`"));
    }
    // An enqueued block is identified by its index among the entry points, so none can be dropped.
    if !lanec_cl_builtins::enqueues_blocks(&module) {
        module.entry_points.retain(|entry| entry.name == *name);
    }
    Some(module)
}
