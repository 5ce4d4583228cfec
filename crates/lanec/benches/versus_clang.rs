//! Compiles a folder of OpenCL C with lanec and with clang in turn, as processes, and compares the costs.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use clap::Parser;
use wait4::Wait4;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const CLANG: &[&str] = &["clang-22", "-O2", "--target=spirv64", "-Wno-error=incompatible-pointer-types", "-c"];
const LANEC: &[&str] = &[env!("CARGO_BIN_EXE_lanec"), "compile", "-t", "opencl"];

/// What is measured, and how the figures of all files are combined.
type Measure = (&'static str, fn(f64, f64) -> f64);

const MEASURES: [Measure; 3] =
    [("CPU time, ms", std::ops::Add::add), ("peak memory, MiB", f64::max), ("output, KiB", std::ops::Add::add)];

/// Compares lanec's CPU time, peak memory and output size with clang's, on the kernels that both compile
#[derive(Parser)]
#[command(bin_name = "scripts/bench opencl", after_help = "Example:\n  scripts/bench opencl kernels -- -cl-std=CL2.0")]
struct Arguments {
    /// Searched for `.cl` files
    folder: PathBuf,
    /// Compile each file this often, and keep its least costs
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Also print each file's CPU times
    #[arg(long)]
    each: bool,
    /// Build options for both compilers
    #[arg(last = true)]
    options: Vec<String>,
}

fn main() -> Result<()> {
    std::env::set_current_dir(std::env::var_os("LANEC_BENCH_FOLDER").unwrap_or(".".into()))?;
    let arguments = Arguments::parse_from(std::env::args().filter(|argument| argument != "--bench"));
    let mut rows = Vec::new();
    for entry in walkdir::WalkDir::new(&arguments.folder).sort_by_file_name() {
        let path = entry?.into_path();
        match path.extension().is_some_and(|extension| extension == "cl").then(|| least_costs(&path, &arguments)) {
            Some(Ok(costs @ [clang, lanec])) => {
                arguments
                    .each
                    .then(|| println!("{}: clang {:.1} ms, lanec {:.1} ms", path.display(), clang[0], lanec[0]));
                rows.push(costs);
            }
            Some(Err(why)) => eprintln!("left out {}: {why}", path.display()),
            None => {}
        }
    }
    if rows.is_empty() {
        return Err("there is no file that both compilers take".into());
    }
    println!(
        "| {} files | clang | lanec | clang / lanec | least ratio |\n| --- | ---: | ---: | ---: | ---: |",
        rows.len()
    );
    for (index, (name, combine)) in MEASURES.into_iter().enumerate() {
        let [clang, lanec] = [0, 1].map(|side| rows.iter().map(|row| row[side][index]).fold(0.0, combine));
        let least = rows.iter().map(|row| row[0][index] / row[1][index]).fold(f64::INFINITY, f64::min);
        println!("| {name} | {clang:.1} | {lanec:.1} | {:.1} | {least:.1} |", clang / lanec);
    }
    Ok(())
}

/// Those of clang, then those of lanec.
fn least_costs(path: &Path, arguments: &Arguments) -> Result<[[f64; 3]; 2]> {
    let mut least = [[f64::INFINITY; 3]; 2];
    for _ in 0..arguments.rounds {
        let round = [costs(CLANG, path, &arguments.options)?, costs(LANEC, path, &arguments.options)?];
        least.as_flattened_mut().iter_mut().zip(round.as_flattened()).for_each(|(least, new)| *least = least.min(*new));
    }
    Ok(least)
}

fn costs(compiler: &[&str], path: &Path, options: &[String]) -> Result<[f64; 3]> {
    let output = tempfile::NamedTempFile::new()?.into_temp_path();
    let mut command = Command::new(compiler[0]);
    command.args(&compiler[1..]).arg("-w").args(options).arg(path).arg("-o").arg(&output).stderr(Stdio::null());
    let ended = command.spawn().map_err(|cause| format!("cannot start {}: {cause}", compiler[0]))?.wait4()?;
    if !ended.status.success() {
        return Err(format!("{} refuses it", compiler[0]).into());
    }
    let (time, bytes) = (ended.rusage.utime + ended.rusage.stime, std::fs::metadata(&output)?.len());
    Ok([time.as_secs_f64() * 1e3, ended.rusage.maxrss as f64 / 1048576.0, bytes as f64 / 1024.0])
}
