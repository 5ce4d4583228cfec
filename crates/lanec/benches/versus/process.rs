//! What one process costs. Time is CPU time, the kernel's included, which other work on the machine
//! changes little.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, io};

use wait4::Wait4;

use crate::Result;

#[derive(Clone, Copy)]
pub(crate) struct Cost {
    pub(crate) time: Duration,
    pub(crate) peak_bytes: u64,
    pub(crate) output_bytes: u64,
}

/// Lets the commands take turns, and gives each one's quickest round. Each takes its output's path
/// as a last word.
pub(crate) fn in_turn(commands: &[Vec<String>], rounds: u32, scratch: &Path) -> Result<Vec<Cost>> {
    let round = || {
        commands
            .iter()
            .map(|command| run(command, &scratch.join("output")))
            .collect::<Result<Vec<_>>>()
    };
    let mut best = round()?;
    for _ in 1..rounds {
        best.iter_mut().zip(round()?).for_each(|(best, new)| best.time = best.time.min(new.time));
    }
    Ok(best)
}

fn run(words: &[String], output: &Path) -> Result<Cost> {
    let program = Path::new(&words[0]).file_name().unwrap_or_default().display();
    let child =
        Command::new(&words[0]).args(&words[1..]).arg(output).stderr(Stdio::piped()).spawn();
    let mut child = child.map_err(|cause| format!("cannot start {program}: {cause}"))?;
    let messages = io::read_to_string(child.stderr.take().ok_or("no pipe")?).unwrap_or_default();
    let ended = child.wait4()?;
    if !ended.status.success() {
        let first = messages.lines().find(|line| line.contains("error"));
        return Err(format!(
            "{program}: {}",
            first.map_or_else(|| ended.status.to_string(), String::from)
        )
        .into());
    }
    let output_bytes = fs::metadata(output)?.len();
    fs::remove_file(output)?;
    Ok(Cost {
        time: ended.rusage.utime + ended.rusage.stime,
        peak_bytes: ended.rusage.maxrss,
        output_bytes,
    })
}
