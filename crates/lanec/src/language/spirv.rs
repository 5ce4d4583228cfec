//! Kernel SPIR-V to the IR.

use lanec_ir::Module;
use lanec_spirv::read;

use crate::compilation::Compilation;

pub(crate) fn read(compilation: &mut Compilation, bytes: &[u8]) -> Option<Module> {
    // The file is registered so that it counts as read.
    compilation.context.sources.add_file(&compilation.source.name, String::new().into());
    let options = read::Options { specializations: &compilation.options.specializations };
    let module = compilation.timed("SPIR-V reader", |_| read::read(bytes, &options));
    let (module, warnings) = compilation.accept(module.map_err(|error| vec![*error]))?;
    warnings.into_iter().for_each(|warning| compilation.context.diagnostics.push(warning));
    if let Err(error) = lanec_ir::verify(&module) {
        return compilation
            .fail(format!("the function `{}` is malformed: {}", error.function, error.message));
    }
    super::accept_translated(compilation, module)
}
