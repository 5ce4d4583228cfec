//! Tests of the front end alone, with no optimiser or target after it.

mod assertions;
mod lowering;
mod recovery;

use std::io;
use std::path::Path;

use lanec_ir::Module;
use lanec_opencl::{Options, predefined_macro};
use lanec_source::{Context, FileSystem, PreprocessOptions, SourceText, preprocess};

struct NoFiles;

impl FileSystem for NoFiles {
    fn read(&self, _: &Path) -> io::Result<SourceText> {
        Err(io::ErrorKind::NotFound.into())
    }
}

fn options(flags: &str) -> Options {
    let mut options = Options::default();
    flags.split_whitespace().for_each(|flag| options.apply(flag).unwrap());
    options
}

/// Gives a module that the verifier accepts, or else the message of each diagnostic.
fn compile(text: &str, options: &Options) -> Result<Module, Vec<String>> {
    let mut context = Context::default();
    let language = PreprocessOptions {
        predefined: Some(&|name| predefined_macro(options, name)),
        boolean_literals: true,
        ..PreprocessOptions::default()
    };
    let source = preprocess(&mut context, Path::new("k.cl"), text.as_bytes(), &language, &NoFiles);
    let module = lanec_opencl::compile(&mut context, source, options, None, None);
    let messages = || context.diagnostics.iter().map(|it| it.message.clone()).collect::<Vec<_>>();
    let module = module.ok_or_else(messages)?;
    lanec_ir::verify(&module).unwrap_or_else(|error| panic!("{error}\n{text}"));
    Ok(module)
}
