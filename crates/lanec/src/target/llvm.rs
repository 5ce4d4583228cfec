//! The IR to LLVM IR in the style of SPIR.

use lanec_ir::Module;

use crate::compilation::Compilation;
use crate::reflection::Placement;

pub(super) fn write(compilation: &mut Compilation, mut module: Module) -> Option<Vec<u8>> {
    compilation.reflect(&module, || Ok(Placement::default()))?;
    let text = compilation.timed("LLVM writer", |_| lanec_llvm::write_spir(&mut module));
    compilation.accept(text).map(String::into_bytes)
}
