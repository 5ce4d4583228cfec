//! Several sources, linked into one module.

use lanec_ir::Module;

use crate::compilation::{Compilation, Unit};
use crate::{Emit, Language, language};

pub(crate) fn produce(compilation: &mut Compilation) -> Option<Vec<u8>> {
    let whole = compilation.source;
    if compilation.options.emit == Emit::Preprocessed {
        return compilation.fail("only one source can be preprocessed at a time");
    }
    compilation.is_linking = true;
    let mut modules = Vec::new();
    #[cfg(feature = "llvm")]
    let mut trees = Vec::new();
    for part in whole.parts {
        compilation.source = part;
        let is_text = part.module.is_none();
        if !part.parts.is_empty() {
            return compilation.fail("a linked source cannot be a part of another");
        } else if is_text && language::choose(compilation)? == Language::Hlsl {
            let name = part.name.display();
            return compilation.fail(format!("only kernels can be linked, and `{name}` is HLSL"));
        }
        match compilation.read()? {
            Unit::Ir(mut module) => {
                // A front end's spans count the tokens of the latest source.
                module.map_spans(|span| compilation.context.sources.resolve(span));
                modules.push(module);
            }
            #[cfg(feature = "llvm")]
            Unit::Whole(tree) => trees.push(tree),
        }
    }
    compilation.source = whole;
    #[cfg(all(feature = "llvm", feature = "amdgpu"))]
    if !trees.is_empty() {
        let module = if modules.is_empty() { None } else { Some(link(compilation, modules)?) };
        return crate::target::llvm::write_trees(compilation, &trees, module);
    }
    let mut module = link(compilation, modules)?;
    if !compilation.options.is_library() && !module.entry_points.is_empty() {
        module.hide_exports();
    }
    let module = language::keep_chosen_kernel(compilation, module)?;
    compilation.finish(module)
}

fn link(compilation: &mut Compilation, mut modules: Vec<Module>) -> Option<Module> {
    if modules.iter().any(|module| module.address_bits() != modules[0].address_bits()) {
        return compilation.fail("sources with 32-bit and 64-bit addresses cannot be linked");
    }
    // A block is named by its place among the entry points, which only the first module keeps.
    modules.sort_by_cached_key(|module| !lanec_cl_builtins::enqueues_blocks(module));
    if modules.get(1).is_some_and(lanec_cl_builtins::enqueues_blocks) {
        return compilation.fail("linking two sources that both enqueue blocks is not supported");
    }
    let linked = compilation.timed("linker", |_| lanec_ir::link(&modules));
    compilation.accept(linked)
}
