//! The front and back ends that a compilation can reach.
//!
//! Cargo gives all the crates of a workspace the same features. A compilation therefore calls its
//! ends through a table, so that the linker can drop those for kernels from `libdxcompiler`.

use std::borrow::Cow;

use lanec_ir::{Module, TargetDescription};
use lanec_source::Preprocessed;

use crate::compilation::{Compilation, Unit};
use crate::{Language, Options, language, target};

pub(crate) struct Ends {
    pub(crate) describe: fn(&Options) -> TargetDescription,
    pub(crate) preprocess: fn(&mut Compilation, &[u8]) -> Option<Preprocessed>,
    pub(crate) read: fn(&mut Compilation, Language, Cow<[u8]>) -> Option<Unit>,
    pub(crate) link: fn(&mut Compilation) -> Option<Vec<u8>>,
    pub(crate) write: fn(&mut Compilation, Module) -> Option<Vec<u8>>,
    #[cfg(feature = "llvm")]
    pub(crate) write_whole: fn(&mut Compilation, lanec_llvm::tree::Module) -> Option<Vec<u8>>,
}

impl Ends {
    pub(crate) const ALL: Ends = Ends {
        describe: target::description,
        preprocess: language::preprocess,
        read: language::read,
        #[cfg(any(feature = "llvm", feature = "opencl"))]
        link: crate::linking::produce,
        #[cfg(not(any(feature = "llvm", feature = "opencl")))]
        link: |compilation| compilation.lack("opencl"),
        write: target::write,
        #[cfg(feature = "llvm")]
        write_whole: |compilation, tree| target::llvm::write_trees(compilation, &[tree], None),
    };

    /// From HLSL to Vulkan and Direct3D, which is all that DXC's flags can ask for.
    #[cfg(feature = "hlsl")]
    pub(crate) const SHADERS: Ends = Ends {
        describe: target::graphics_description,
        preprocess: language::hlsl::preprocess,
        read: |compilation, _, bytes| language::hlsl::read(compilation, &bytes).map(Unit::Ir),
        link: |compilation| compilation.fail("HLSL is compiled one source at a time"),
        write: target::write_for_graphics,
        #[cfg(feature = "llvm")]
        write_whole: |_, _| unreachable!("HLSL is never read as LLVM IR"),
    };
    #[cfg(not(feature = "hlsl"))]
    pub(crate) const SHADERS: Ends = Ends::ALL;
}
