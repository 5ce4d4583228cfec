//! LLVM IR and kernel SPIR-V, in both directions.

mod damaged;
mod families;
mod modules;
mod table;
mod values;

use std::io::Write;
use std::process::{Command, Stdio};

use lanec::{Compiler, Error, Options, Source, Target};

/// What a tool prints for an input that it accepts.
fn filter(command: &str, input: &[u8]) -> Vec<u8> {
    let mut words = command.split_whitespace();
    let mut tool = Command::new(words.next().unwrap());
    tool.args(words).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child =
        tool.spawn().unwrap_or_else(|_| panic!("`{command}` is needed; scripts/test installs it"));
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

pub(crate) fn clang(flags: &str, text: &str) -> String {
    String::from_utf8(filter(
        &format!("clang-22 -x cl -w -S -emit-llvm -o - {flags} -"),
        text.as_bytes(),
    ))
    .unwrap()
}

fn assemble(text: &str) -> Vec<u8> {
    filter("spirv-as --target-env spv1.4 -o - -", text.as_bytes())
}

fn translate(name: &str, input: &[u8], options: &Options) -> Result<Vec<u8>, Error> {
    Compiler::new().compile(&Source::new(name, input), options).map(lanec::Output::into_bytes)
}

pub(crate) fn to_spirv(text: &str) -> Vec<u8> {
    crate::valid_module(&Source::new("module.ll", text), "")
}

/// For what spirv-val does not know to be declarations: pipe storage, and the types of motion
/// estimation.
fn to_unvalidated_spirv(text: &str) -> Vec<u8> {
    crate::compile(&Source::new("module.ll", text), "").unwrap_or_else(|error| panic!("{error}"))
}

/// LLVM's verifier accepts it.
pub(crate) fn to_llvm(module: &[u8]) -> String {
    let text = translate("module.spv", module, &Options::new(Target::Llvm))
        .unwrap_or_else(|error| panic!("{error}"));
    filter("opt-22 -passes=verify -disable-output", &text);
    String::from_utf8(text).unwrap()
}

#[track_caller]
fn assert_has_all<'a>(text: &str, parts: impl IntoIterator<Item = &'a str>) {
    let missing: Vec<_> = parts.into_iter().filter(|part| !text.contains(part)).collect();
    assert!(missing.is_empty(), "{missing:?} is not in:\n{text}");
}
