//! DXIL, by DXC's validator, by DXC's own output for the same source, and by the values that it computes.

mod containers;
mod errors;
mod libraries;
mod linking;
mod parity;
mod rules;
mod values;

use std::collections::BTreeMap;
use std::process::Command;

use lanec::{Compiler, Emit, Error, Options, Source, Target};

fn options(flags: &str) -> Options {
    Options::new(Target::Dxil).dxc_flags(flags.split_whitespace()).unwrap()
}

fn try_compile(text: &str, options: &Options) -> Result<Vec<u8>, Error> {
    Compiler::new()
        .compile(&Source::new("test.hlsl", text), options)
        .map(|output| output.bytes().to_vec())
}

/// The container, which has passed the validator.
fn compile(text: &str, flags: &str) -> Vec<u8> {
    let container =
        try_compile(text, &options(flags)).unwrap_or_else(|error| panic!("with {flags}: {error}"));
    validate(&container, flags);
    container
}

fn listing(text: &str, flags: &str) -> String {
    String::from_utf8(try_compile(text, &options(flags).emit(Emit::Assembly)).unwrap()).unwrap()
}

/// Runs a tool whose arguments name the files `IN` and `OUT`. Gives what it writes there, or else what it prints.
pub(crate) fn tool(command: &str, input: &[u8], context: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("IN"), input).unwrap();
    let mut words = command.split_whitespace();
    let outcome = Command::new(words.next().unwrap()).args(words).current_dir(&folder).output();
    let outcome = outcome
        .unwrap_or_else(|cause| panic!("`{command}` is needed; scripts/test installs it: {cause}"));
    assert!(
        outcome.status.success(),
        "`{command}` for {context}: {}",
        String::from_utf8_lossy(&outcome.stderr)
    );
    std::fs::read(folder.path().join("OUT")).unwrap_or(outcome.stdout)
}

fn validate(container: &[u8], context: &str) {
    tool("dxc19 --validate IN", container, context);
}

fn dxc(text: &str, flags: &str) -> Vec<u8> {
    tool(&format!("dxc19 {flags} IN -Fo OUT"), text.as_bytes(), "the same source")
}

fn word(bytes: &[u8], offset: usize) -> usize {
    u32::from_le_bytes(bytes[offset..][..4].try_into().unwrap()) as usize
}

fn parts(container: &[u8]) -> BTreeMap<&str, &[u8]> {
    let starts =
        (0..word(container, 28)).map(|index| &container[word(container, 32 + 4 * index)..]);
    starts.map(|part| (str::from_utf8(&part[..4]).unwrap(), &part[8..][..word(part, 4)])).collect()
}
