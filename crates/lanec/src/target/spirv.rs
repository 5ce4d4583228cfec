//! What the two flavours of SPIR-V share.

use lanec_source::{DebugSources, Diagnostic};

use crate::Emit;
use crate::compilation::Compilation;

/// Runs a writer of either flavour of SPIR-V, and gives its words in the form that was asked for.
pub(super) fn write(
    compilation: &mut Compilation,
    write: impl FnOnce(Option<&DebugSources>) -> Result<Vec<u32>, Vec<Diagnostic>>,
) -> Option<Vec<u8>> {
    let given = compilation.options;
    let words = compilation
        .timed("SPIR-V writer", |context| write(given.debug.sources(&context.sources).as_ref()));
    let words = compilation.accept(words)?;
    Some(match given.emit {
        Emit::Assembly => lanec_spirv::disassemble(&words).into_bytes(),
        _ => words.iter().flat_map(|word| word.to_le_bytes()).collect(),
    })
}
