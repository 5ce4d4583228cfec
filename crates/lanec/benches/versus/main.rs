//! Compiles a folder of sources with lanec and with a peer in turn, and compares the costs.

mod in_process;
mod process;
mod project;
mod report;
mod routes;
mod shaders;

use std::path::PathBuf;

use clap::Parser;

use self::report::Row;
use self::routes::Route;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Compares lanec's CPU time, peak memory and output size with a peer's, on the sources that both
/// compile
#[derive(Parser)]
#[command(
    bin_name = "scripts/bench",
    after_help = "\
Examples:
  scripts/bench shaders -- -spirv -fspv-target-env=vulkan1.3
  scripts/bench engine/dxil.jobs --in-process -- -Od
  scripts/bench kernels --route opencl -- -cl-std=CL2.0
  scripts/bench quality --help
  scripts/bench growth"
)]
struct Arguments {
    /// A folder, which is searched for `.cl` files, or for shaders, whose stage is told by their
    /// name (`a.vert`, `aVS.hlsl`, `a_vs.hlsl`) or by `numthreads`. Or a file of jobs: one command
    /// line on each line, with tabs between its arguments and its source last
    #[arg(value_name = "FOLDER_OR_JOBS")]
    folder: PathBuf,
    #[arg(long, default_value = "hlsl")]
    route: Route,
    /// Only this stage: cs, ps, lib, ...
    #[arg(long)]
    stage: Option<String>,
    /// The shader model
    #[arg(long, default_value = "6_6")]
    model: String,
    /// Take one source in this many
    #[arg(long, default_value = "1")]
    every: std::num::NonZeroUsize,
    /// Compile each source this often, and keep its least time
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Also print a line for each source
    #[arg(long)]
    each: bool,
    /// Also call both compilers of HLSL as libraries, and lanec both from Rust and as libdxcompiler
    #[arg(long)]
    in_process: bool,
    /// Instead, time `lanec build` on the shaders: with one thread, with two, and with nothing to
    /// do
    #[arg(long)]
    project: bool,
    /// Flags for both compilers. Without `-spirv`, HLSL becomes DXIL
    #[arg(last = true)]
    flags: Vec<String>,
}

fn main() -> Result<()> {
    if let Some(folder) = std::env::var_os("LANEC_BENCH_FOLDER") {
        std::env::set_current_dir(folder)?;
    }
    let arguments =
        Arguments::parse_from(std::env::args().filter(|argument| argument != "--bench"));
    let scratch = tempfile::tempdir()?;
    if arguments.project {
        return project::time(&shaders::find(&arguments)?, arguments.rounds, scratch.path());
    }

    // Processes come first: a child's peak memory starts at its parent's, which is still small now.
    let sources = arguments.route.find(&arguments)?;
    let mut rows = Vec::new();
    for source in &sources {
        let commands = arguments.route.commands(source, scratch.path());
        match commands
            .and_then(|commands| process::in_turn(&commands, arguments.rounds, scratch.path()))
        {
            Ok(process) => rows.push(Row { source, process, in_process: None }),
            Err(why) => eprintln!("left out {}: {why}", source.path.display()),
        }
    }
    if rows.is_empty() {
        return Err("there is no source that every compiler takes".into());
    }
    if arguments.in_process && arguments.route == Route::Hlsl {
        let taken: Vec<_> = rows.iter().map(|row| row.source).collect();
        let times = in_process::in_turn(&taken, arguments.rounds, scratch.path())?;
        rows.iter_mut().zip(times).for_each(|(row, times)| row.in_process = Some(times));
    }
    report::print(&rows, arguments.route.peer(), sources.len(), arguments.each);
    Ok(())
}
