//! LLVM IR, as text or bitcode, to its syntax tree, and that to the IR.

use lanec_llvm::tree::Module;
use lanec_source::{Diagnostic, SourceText};

use crate::Target;
use crate::compilation::Compilation;

/// The magic numbers of bare bitcode, and of bitcode in its wrapper.
const BITCODE_MAGICS: [&[u8]; 2] = [b"BC\xc0\xde", b"\xde\xc0\x17\x0b"];

/// Parses a module, and upgrades what old versions of LLVM wrote.
pub(crate) fn read_tree(compilation: &mut Compilation, bytes: Vec<u8>) -> Option<Module> {
    let text = match BITCODE_MAGICS.iter().any(|magic| bytes.starts_with(magic)) {
        #[cfg(not(feature = "amdgpu"))]
        true => return compilation.lack("amdgpu"),
        #[cfg(feature = "amdgpu")]
        true => crate::target::amdgpu::with_llvm(compilation, "bitcode reader", |backend| {
            backend.bitcode_to_text(&bytes)
        })?,
        false => String::from_utf8(bytes).map_or_else(
            |cause| compilation.fail(format!("the source is neither bitcode nor text: {cause}")),
            Some,
        )?,
    };
    let text = SourceText::from(text);
    let file = compilation.context.sources.add_file(&compilation.source.name, text.clone());
    let file = file.or_else(|| compilation.fail("the module is too large"))?;
    let parsed = compilation.timed("LLVM parser", |_| lanec_llvm::parse(text.as_str(), file.start));
    let mut module = compilation
        .accept(parsed.map_err(|error| vec![Diagnostic::error(error.span, error.message)]))?;
    for warning in lanec_llvm::upgrade(&mut module) {
        compilation.context.diagnostics.push(Diagnostic::warning(
            "llvm-upgrade",
            warning.span,
            warning.message,
        ));
    }
    if compilation.options.target.is_amdgpu()
        && crate::target::llvm::takes_as_it_is(compilation, &module)
    {
        lanec_llvm::upgrade_allocas(&mut module);
    }
    Some(module)
}

pub(crate) fn translate(compilation: &mut Compilation, tree: &Module) -> Option<lanec_ir::Module> {
    let outcome = compilation.timed("LLVM reader", |_| lanec_llvm::read(tree));
    let is_for_machine = compilation.options.target.is_amdgpu() && !lanec_llvm::is_portable(tree);
    let outcome = outcome.map_err(|error| match is_for_machine {
        true => vec![error.with_help("with `--backend llvm`, LLVM takes this module as it is")],
        false => vec![*error],
    });
    let (mut module, warnings) = compilation.accept(outcome)?;
    warnings.into_iter().for_each(|warning| compilation.context.diagnostics.push(warning));
    // The execution mode needs an extension that few drivers have, so only the caller can ask for
    // it.
    let options = compilation.options;
    if options.target == Target::OpenCl && !options.floats.flushes_denormals {
        for entry in &mut module.entry_points {
            if std::mem::take(&mut entry.modes.flushes_denormals) {
                let message =
                    "`denormal-fp-math` is ignored without `--float-mode flush-denormals`";
                let warning = Diagnostic::warning("ignored-attributes", entry.span, message);
                compilation.context.diagnostics.push(warning);
            }
        }
    }
    super::accept_translated(compilation, module)
}
