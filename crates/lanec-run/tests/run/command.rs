//! The command line.

use crate::{COMPUTE, bind, compile};
use clap::Parser;
use lanec_run::command::{self, Arguments};
use std::process::ExitCode;

#[derive(Parser)]
struct CommandLine {
    #[command(flatten)]
    arguments: Arguments,
}

#[test]
fn results_are_written_only_when_they_are_right() {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) = (folder.path().join("pipeline.yaml"), folder.path().join("out.yaml"));
    let description = "
Buffers: [{Name: Out, Format: UInt32, FillSize: 4}, {Name: Wanted, Format: Hex32, Data: [6]}]
Results: [{Result: Six, Rule: BufferExact, Actual: Out, Expected: Wanted}]";
    std::fs::write(
        &input,
        format!("{COMPUTE}{description}{}", bind(&[("Out", "RWStructuredBuffer")])),
    )
    .unwrap();
    let run = |value: u32| {
        let words = [
            "run",
            "-api=vk",
            input.to_str().unwrap(),
            "shader",
            "-adapter-regex",
            ".",
            "-o",
            output.to_str().unwrap(),
        ];
        let arguments =
            CommandLine::parse_from(command::normalise(words.map(Into::into))).arguments;
        let source = format!(
            "layout(binding = 0) buffer Out {{ uint value; }}; void main() {{ value = {value}; }}"
        );
        let write = |path: &std::path::Path, bytes: &[u8]| {
            std::fs::write(path, bytes).map_err(|cause| cause.to_string())
        };
        command::run(arguments, &mut |_, _| Ok(compile("comp", &source)), &write)
    };
    assert_eq!((run(5), output.exists()), (ExitCode::FAILURE, false));
    assert_eq!(run(6), ExitCode::SUCCESS);
    assert!(std::fs::read_to_string(&output).unwrap().contains("Data:            [ 6 ]"));
}
