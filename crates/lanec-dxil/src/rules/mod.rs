//! What DXC's validator would refuse, found on the IR so that each error has a place in the source.
//!
//! The rules are listed in
//! <https://github.com/microsoft/DirectXShaderCompiler/blob/main/docs/DXIL.rst#validation-rules>.
//! Each check names its rule. Those about registers are in `bindings`, and an operation that the
//! stage or the model lacks is found when it is selected.

mod code;
mod modes;
mod signatures;

use lanec_ir::{EntryPoint, Module};
use lanec_source::{Diagnostic, Span};

pub(crate) use self::modes::check_memory;
pub(crate) use self::signatures::check_written_outputs;
use crate::model::Demands;
use crate::signature::Signatures;

pub(crate) type Verdict = Result<(), Box<Diagnostic>>;

pub(crate) fn check(
    module: &Module,
    entry: &EntryPoint,
    signatures: &Signatures,
    is_library: bool,
    demands: &mut Demands,
) -> Verdict {
    modes::check(entry, is_library, demands)?;
    signatures::check(entry, signatures)?;
    code::check(module, entry, is_library, demands)
}

fn refuse(span: Span, message: impl Into<String>, help: impl Into<String>) -> Verdict {
    Err(Diagnostic::error(span, message).with_help(help).into())
}
