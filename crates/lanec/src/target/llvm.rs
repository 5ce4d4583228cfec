//! The IR to LLVM IR in the style of SPIR, and LLVM IR that reaches its target without becoming our IR.

use lanec_ir::Module;
use lanec_llvm::tree;

use crate::compilation::Compilation;
use crate::reflection::Placement;
use crate::unused::UNUSED_OPTION;
use crate::{Emit, Target};

pub(super) fn write(compilation: &mut Compilation, mut module: Module) -> Option<Vec<u8>> {
    compilation.reflect(&module, || Ok(Placement::default()))?;
    let given = compilation.options;
    let text = compilation.timed("LLVM writer", |context| {
        let sources = given.debug.sources(&context.sources);
        lanec_llvm::write_spir(&mut module, sources.as_ref()).map(|tree| lanec_llvm::print(&tree))
    });
    compilation.accept(text).map(String::into_bytes)
}

#[cfg_attr(
    not(feature = "amdgpu"),
    expect(unused_variables, reason = "only AMDGPU looks at the module")
)]
pub(crate) fn takes_as_it_is(compilation: &Compilation, tree: &tree::Module) -> bool {
    let options = compilation.options;
    match options.target {
        _ if options.emit == Emit::Ir => false,
        Target::Llvm => options.optimization.is_none() && !compilation.is_linking,
        Target::Vulkan(_) | Target::Dxil | Target::OpenCl => false,
        #[cfg(feature = "amdgpu")]
        Target::Amdgpu(_) => {
            options.amdgpu.backend == crate::AmdgpuBackend::Llvm && !lanec_llvm::is_portable(tree)
        }
    }
}

/// Only for AMDGPU are there several trees, or a module to link with them.
pub(crate) fn write_trees(
    compilation: &mut Compilation,
    trees: &[tree::Module],
    module: Option<Module>,
) -> Option<Vec<u8>> {
    let options = compilation.options;
    if options.entry.is_some() {
        compilation.warn(UNUSED_OPTION, "`--entry` is ignored: this module is taken whole");
    }
    match &options.target {
        _ if options.floats.is_relaxed || options.floats.flushes_denormals => {
            compilation.fail("LLVM IR sets its own float mode")
        }
        #[cfg(feature = "amdgpu")]
        Target::Amdgpu(target) => super::amdgpu::write_foreign(compilation, trees, module, target),
        _ => Some(lanec_llvm::print(&trees[0]).into_bytes()),
    }
}
