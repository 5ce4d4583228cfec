//! Compiles a folder of shaders with lanec and with DXC in turn, as processes and in process, and compares the costs.

mod measure;
mod report;
mod shaders;

use std::path::PathBuf;

use clap::Parser;

use self::measure::{Cost, Peer};
use self::report::Row;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Compares lanec's CPU time, peak memory and output size with DXC's, on the shaders that both compile
#[derive(Parser)]
#[command(
    bin_name = "scripts/bench",
    after_help = "Example:\n  scripts/bench shaders -- -spirv -fspv-target-env=vulkan1.3"
)]
struct Arguments {
    /// Searched for shaders, whose stage is told by their name (`a.vert`, `aVS.hlsl`, `a_vs.hlsl`) or by `numthreads`
    folder: PathBuf,
    /// Only this stage: cs, ps, lib, ...
    #[arg(long)]
    stage: Option<String>,
    /// The shader model
    #[arg(long, default_value = "6_6")]
    model: String,
    /// Take one shader in this many
    #[arg(long, default_value = "1")]
    every: std::num::NonZeroUsize,
    /// Compile each shader this often, and keep its least time
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Also print a line for each shader
    #[arg(long)]
    each: bool,
    /// Flags for both compilers; without `-spirv` they make DXIL
    #[arg(last = true, default_values = ["-spirv", "-fspv-target-env=vulkan1.3"])]
    flags: Vec<String>,
}

fn main() -> Result<()> {
    if let Some(folder) = std::env::var_os("LANEC_BENCH_FOLDER") {
        std::env::set_current_dir(folder)?;
    }
    let arguments = Arguments::parse_from(std::env::args().filter(|argument| argument != "--bench"));
    let shaders = shaders::find(&arguments)?;
    let scratch = tempfile::tempdir()?;

    // Processes come first: a child's peak memory starts at its parent's, which is still small now.
    let mut rows = Vec::new();
    for shader in &shaders {
        let run = |peer| measure::process(peer, shader, scratch.path());
        match in_turn(arguments.rounds, |peer| Ok(vec![run(peer)?])) {
            Ok(costs) => rows.push((shader, costs[0])),
            Err(why) => eprintln!("left out {}: {why}", shader.path.display()),
        }
    }
    if rows.is_empty() {
        return Err("there is no shader that both compilers take".into());
    }
    let taken: Vec<_> = rows.iter().map(|(shader, _)| *shader).collect();
    let batches = in_turn(arguments.rounds, |peer| measure::in_process(peer, &taken, scratch.path()))?;
    let rows = rows.into_iter().zip(batches).map(|((shader, process), in_process)| Row { shader, process, in_process });
    report::print(&rows.collect::<Vec<_>>(), shaders.len(), arguments.each);
    Ok(())
}

/// Lets the two compilers take turns, and gives each shader's cheapest round: DXC's, then lanec's.
fn in_turn(rounds: u32, measure: impl Fn(Peer) -> Result<Vec<Cost>>) -> Result<Vec<[Cost; 2]>> {
    let round = || -> Result<Vec<[Cost; 2]>> {
        Ok(measure(Peer::Dxc)?.into_iter().zip(measure(Peer::Lanec)?).map(Into::into).collect())
    };
    let mut best = round()?;
    for _ in 1..rounds {
        for (best, new) in best.as_flattened_mut().iter_mut().zip(round()?.into_flattened()) {
            best.time = best.time.min(new.time);
        }
    }
    Ok(best)
}
