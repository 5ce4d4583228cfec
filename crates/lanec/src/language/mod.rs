//! The source languages. Each has one file here, which takes a source to the IR.

#[cfg(feature = "hlsl")]
pub(crate) mod hlsl;
#[cfg(feature = "llvm")]
pub(crate) mod llvm;
#[cfg(feature = "opencl")]
pub(crate) mod opencl;
#[cfg(feature = "opencl")]
pub(crate) mod spirv;

use std::borrow::Cow;
use std::str::FromStr;

use lanec_ir::Module;
use lanec_source::Preprocessed;

use crate::Error;
use crate::compilation::{Compilation, Unit};

/// The language of a source. It parses from the names that `lanec compile -x` takes.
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
    /// What `-x` calls each.
    pub(crate) const NAMES: &[(&str, Language)] = &[
        ("hlsl", Language::Hlsl),
        ("opencl", Language::OpenCl),
        ("llvm", Language::Llvm),
        ("spirv", Language::Spirv),
    ];

    #[cfg(not(feature = "all"))]
    pub(crate) fn feature(self) -> &'static str {
        match self {
            Language::Hlsl => "hlsl",
            Language::OpenCl | Language::Spirv => "opencl",
            Language::Llvm => "llvm",
        }
    }
}

impl FromStr for Language {
    type Err = Error;

    fn from_str(name: &str) -> Result<Language, Error> {
        crate::options::choice("language", Language::NAMES, name)
    }
}

pub(crate) fn preprocess(compilation: &mut Compilation, bytes: &[u8]) -> Option<Preprocessed> {
    match choose(compilation)? {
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

pub(crate) fn read(
    compilation: &mut Compilation,
    language: Language,
    bytes: Cow<[u8]>,
) -> Option<Unit> {
    let module = match language {
        #[cfg(feature = "llvm")]
        Language::Llvm => {
            let tree = llvm::read_tree(compilation, bytes.into_owned())?;
            if crate::target::llvm::takes_as_it_is(compilation, &tree) {
                return Some(Unit::Whole(tree));
            }
            llvm::translate(compilation, &tree)?
        }
        #[cfg(feature = "hlsl")]
        Language::Hlsl => hlsl::read(compilation, &bytes)?,
        #[cfg(feature = "opencl")]
        Language::OpenCl => opencl::read(compilation, &bytes)?,
        #[cfg(feature = "opencl")]
        Language::Spirv => spirv::read(compilation, &bytes)?,
        #[cfg(not(all(feature = "hlsl", feature = "llvm", feature = "opencl")))]
        _ => return compilation.lack(language.feature()),
    };
    Some(Unit::Ir(module))
}

/// Chooses the language by the source's extension. HLSL has many (`.hlsl`, `.fx`, `.usf`, `.frag`),
/// so it takes all that no other language has.
pub(crate) fn choose(compilation: &mut Compilation) -> Option<Language> {
    if let Some(language) = compilation.options.language {
        return Some(language);
    }
    let name = &compilation.source.name;
    let extension = name.extension().unwrap_or_default().to_ascii_lowercase();
    let name = name.display();
    Some(match extension.to_str() {
        Some("hip" | "cu") => {
            return compilation.fail(format!(
                "lanec takes neither HIP nor CUDA, so first make LLVM IR of `{name}` with \
                 `hipcc --cuda-device-only -S -emit-llvm`, and compile that"
            ));
        }
        Some("o" | "hsaco") => {
            return compilation.fail(format!(
                "`{name}` is machine code: give lanec the sources, or link objects with \
                 `ld.lld -shared`"
            ));
        }
        Some("cl") => Language::OpenCl,
        Some("ll" | "bc") => Language::Llvm,
        Some("spv") => Language::Spirv,
        _ => Language::Hlsl,
    })
}

/// Takes a module that another compiler made.
#[cfg(any(feature = "llvm", feature = "opencl"))]
fn accept_translated(compilation: &mut Compilation, module: Module) -> Option<Module> {
    if compilation.options.floats.is_relaxed {
        return compilation.fail("LLVM IR and SPIR-V set their own float freedoms");
    }
    if compilation.is_linking { Some(module) } else { keep_chosen_kernel(compilation, module) }
}

/// Keeps only the kernel that was asked for, if one was.
#[cfg(any(feature = "llvm", feature = "opencl"))]
pub(crate) fn keep_chosen_kernel(
    compilation: &mut Compilation,
    mut module: Module,
) -> Option<Module> {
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
