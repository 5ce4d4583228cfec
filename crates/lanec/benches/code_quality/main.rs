//! Compiles a folder of shaders with lanec and with DXC, and compares the code: for SPIR-V, what
//! Mesa's driver for AMD GPUs makes of it, which needs no GPU; for DXIL, the number of
//! instructions.

mod descriptors;
#[allow(unsafe_code, reason = "this module calls Vulkan")]
mod radv;
mod report;
#[path = "../versus/shaders.rs"]
mod shaders;

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::Parser;

use self::report::Row;
use self::shaders::Shader;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Named numbers about one compiled shader. Less is better.
type Figures = Vec<(String, f64)>;

/// Names the module that this process hands to the driver. Each gets a process, since the driver
/// may crash.
const MODULE_VARIABLE: &str = "LANEC_QUALITY_MODULE";

/// Compares the quality of lanec's code with DXC's, on the shaders that both compile
#[derive(Parser)]
#[command(
    bin_name = "scripts/bench quality",
    after_help = "Example:\n  scripts/bench quality shaders -- -spirv -fspv-target-env=vulkan1.3"
)]
struct Arguments {
    /// Searched for shaders, whose stage is told by their name (`a.vert`, `aVS.hlsl`, `a_vs.hlsl`)
    /// or by `numthreads`
    folder: PathBuf,
    /// Only this stage: cs, ps, lib, ... The driver is given cs, vs and ps
    #[arg(long)]
    stage: Option<String>,
    /// The shader model
    #[arg(long, default_value = "6_6")]
    model: String,
    /// Take one shader in this many
    #[arg(long, default_value = "1")]
    every: std::num::NonZeroUsize,
    /// Leave both compilers' outputs in this folder, and use those of DXC that are there already
    #[arg(long)]
    keep: Option<PathBuf>,
    /// Also print a line for each shader
    #[arg(long)]
    each: bool,
    /// Flags for both compilers; without `-spirv` they make DXIL
    #[arg(last = true, default_values = ["-spirv", "-fspv-target-env=vulkan1.3"])]
    flags: Vec<String>,
}

fn main() -> Result<()> {
    if let Some(module) = std::env::var_os(MODULE_VARIABLE) {
        println!("{}", serde_json::to_string(&radv::compile(&fs::read(module)?)?)?);
        return Ok(());
    }
    if let Some(folder) = std::env::var_os("LANEC_BENCH_FOLDER") {
        std::env::set_current_dir(folder)?;
    }
    let arguments =
        Arguments::parse_from(std::env::args().filter(|argument| argument != "--bench"));
    let scratch = tempfile::tempdir()?;
    let outputs = arguments.keep.as_deref().unwrap_or(scratch.path());
    fs::create_dir_all(outputs)?;
    let shaders = shaders::find(&arguments)?;
    let mut rows = Vec::new();
    for shader in &shaders {
        let name = shader
            .path
            .strip_prefix(&arguments.folder)?
            .to_string_lossy()
            .replace(['/', '\\'], "-");
        match compare(shader, &outputs.join(&name)) {
            Ok(figures) => rows.push(Row { name, figures }),
            Err(why) => eprintln!("left out {name}: {why}"),
        }
    }
    if rows.is_empty() {
        return Err("no shader could be measured".into());
    }
    report::print(&rows, shaders.len(), arguments.each);
    Ok(())
}

/// DXC's figures, then lanec's.
fn compare(shader: &Shader, stem: &Path) -> Result<[Figures; 2]> {
    let is_spirv = shader.flags.iter().any(|flag| flag == "-spirv");
    let extension = if is_spirv { "spv" } else { "dxil" };
    let [theirs, ours] = ["dxc", "lanec"]
        .map(|peer| stem.with_added_extension(peer).with_added_extension(extension));
    let compile = |command: &mut Command, output| {
        run(command.args(&shader.flags).arg(&shader.path).arg("-Fo").arg(output))
    };
    if !theirs.exists() {
        compile(&mut Command::new("dxcdrv"), &theirs)?;
    }
    compile(Command::new(env!("CARGO_BIN_EXE_lanec")).arg("dxc"), &ours)?;
    let measure = |output: &Path| -> Result<Figures> {
        let mut figures = if is_spirv { driver_figures(output) } else { dxil_figures(output) }?;
        figures.push(("output, KiB".into(), fs::metadata(output)?.len() as f64 / 1024.0));
        Ok(figures)
    };
    let theirs = measure(&theirs).map_err(|why| format!("with DXC's output: {why}"))?;
    Ok([theirs, measure(&ours).map_err(|why| format!("with lanec's output: {why}"))?])
}

fn driver_figures(module: &Path) -> Result<Figures> {
    let mut command = Command::new(std::env::current_exe()?);
    Ok(serde_json::from_str(&run(command.env(MODULE_VARIABLE, module).envs(radv::environment()))?)?)
}

fn dxil_figures(container: &Path) -> Result<Figures> {
    let listing = run(Command::new("dxcdrv").arg("--disasm").arg(container))?;
    // The cases of a switch are indented further.
    let code = listing
        .lines()
        .filter_map(|line| line.strip_prefix("  "))
        .filter(|line| !line.starts_with([' ', ']']));
    Ok(vec![("instructions".into(), code.count() as f64)])
}

/// Gives what it prints.
fn run(command: &mut Command) -> Result<String> {
    let program =
        Path::new(command.get_program()).file_name().map(OsStr::to_owned).unwrap_or_default();
    let outcome =
        command.output().map_err(|cause| format!("cannot start {}: {cause}", program.display()))?;
    if !outcome.status.success() {
        let messages = String::from_utf8_lossy(&outcome.stderr);
        let first = messages.lines().find(|line| line.to_lowercase().contains("error"));
        return Err(format!(
            "{}: {}",
            program.display(),
            first.unwrap_or(&outcome.status.to_string())
        )
        .into());
    }
    Ok(String::from_utf8(outcome.stdout)?)
}
