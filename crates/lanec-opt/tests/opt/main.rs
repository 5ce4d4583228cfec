//! Tests of the passes, through the text form.

mod divergence;
mod files;
mod generated;
mod generator;
mod handles;
mod interpreter;
mod limits;

use lanec_ir::{Module, TargetDescription, parse, print, verify};
use lanec_opt::{Options, optimize};

const FULLY: Options = Options { level: 3, target: &TargetDescription::BASIC };

fn module(text: &str) -> Module {
    let module = parse(text)
        .unwrap_or_else(|error| panic!("{}: {:.60}", error.message, &text[error.offset..]));
    verify(&module).unwrap_or_else(|error| panic!("{error}\n{text}"));
    module
}

fn functions_of(module: &Module) -> String {
    let text = print(module);
    text[text.find("function ").unwrap()..].to_owned()
}

/// The text of the functions after optimising.
fn optimized(text: &str, level: u8) -> String {
    let mut module = module(text);
    optimize(&mut module, &Options { level, ..FULLY }).unwrap();
    functions_of(&module)
}

fn refusal(text: &str) -> lanec_source::Diagnostic {
    optimize(&mut module(text), &FULLY).unwrap_err().remove(0)
}
