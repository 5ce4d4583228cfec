//! What the two flavours of SPIR-V share.

use lanec_source::{Diagnostic, Span};
use lanec_spirv::{Locate, SourcePosition};

use crate::Emit;
use crate::compilation::Compilation;

/// Runs a writer of either flavour of SPIR-V, and gives its words in the form that was asked for.
pub(super) fn write(
    compilation: &mut Compilation,
    write: impl FnOnce(Option<Locate>) -> Result<Vec<u32>, Vec<Diagnostic>>,
) -> Option<Vec<u8>> {
    let given = compilation.options;
    let words = compilation.timed("SPIR-V writer", |context| {
        let locate = |span: Span| {
            let location = context.sources.location(span)?;
            Some(SourcePosition {
                file: location.path.display().to_string(),
                line: location.line,
                column: location.column,
            })
        };
        write(given.debug_info.then_some(&locate as Locate))
    });
    let words = compilation.accept(words)?;
    Some(match given.emit {
        Emit::Assembly => lanec_spirv::disassemble(&words).into_bytes(),
        _ => words.iter().flat_map(|word| word.to_le_bytes()).collect(),
    })
}
