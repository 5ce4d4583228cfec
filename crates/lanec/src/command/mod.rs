//! The `lanec` command.

mod amdgpu;
mod arguments;
mod build;
mod compile;
mod container_edits;
mod dxc;
mod formats;
mod messages;
mod opencl;
mod outputs;
mod response_files;
mod run;
mod streams;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use self::messages::Messages;
use crate::Error;

const EXAMPLES: &str = "\
Examples:
  lanec compile blur.hlsl -t vulkan -o blur.spv
  lanec compile saxpy.cl -t opencl -o saxpy.spv
  lanec compile saxpy.cl -t gfx1100 -o saxpy.hsaco
  lanec build shaders.toml
  lanec dxc -spirv -T ps_6_6 -E shade lighting.hlsl -Fo lighting.spv
  lanec run pipeline.yaml blur.hlsl";

const PORTABLE_TARGETS: &str = "\
vulkan          SPIR-V for Vulkan 1.2; also vulkan1.0 to vulkan1.4
dxil            DXIL for Direct3D 12
opencl          SPIR-V for OpenCL
llvm            LLVM IR as text
";

/// A fast GPU compiler
#[derive(Parser)]
#[command(name = "lanec", version, after_help = EXAMPLES, args_override_self = true)]
enum Command {
    /// Compile one source
    Compile(compile::Arguments),
    /// Compile a whole project, as far as it has changed
    Build(build::Arguments),
    /// Compile with DXC's own flags
    #[command(disable_help_flag = true)]
    Dxc {
        #[arg(allow_hyphen_values = true)]
        flags: Vec<OsString>,
    },
    /// Run shaders on a Vulkan device, and check or print their buffers
    Run(run::Arguments),
    /// List what `compile -t` takes
    Targets,
    /// Print a script that completes lanec's arguments in a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the command on the process's arguments. This is the binary's way in, and no part of the
/// library's interface.
pub fn run_command() -> ExitCode {
    std::panic::set_hook(Box::new(|panic| {
        streams::tell(&format!("note: this is a bug in lanec, which {panic}\n"))
    }));
    let mut arguments: Vec<OsString> = std::env::args_os().collect();
    // Builds run `dxc` once for each shader, so it does not wait for clap to build its tables.
    match arguments.as_slice() {
        [program, flags @ ..]
            if Path::new(program)
                .file_stem()
                .is_some_and(|name| name.eq_ignore_ascii_case("dxc")) =>
        {
            return dxc::run(flags);
        }
        [_, name, flags @ ..] if name == "dxc" => return dxc::run(flags),
        [_, name, ..] if name == "run" => arguments = lanec_run::command::normalise(arguments),
        [_, name, ..] if name == "compile" => opencl::normalise(&mut arguments),
        _ => {}
    }
    match Command::try_parse_from(arguments) {
        Ok(Command::Compile(arguments)) => compile::run(arguments),
        Ok(Command::Build(arguments)) => build::run(arguments),
        Ok(Command::Dxc { flags }) => dxc::run(&flags),
        Ok(Command::Run(arguments)) => run::run(arguments),
        Ok(Command::Targets) => Messages::default().finish(streams::print(
            format!("{PORTABLE_TARGETS}{}", amdgpu::processors()).as_bytes(),
        )),
        Ok(Command::Completions { shell }) => Messages::default().finish(print_completions(shell)),
        Err(answer) => {
            let is_shown = answer.print().is_ok();
            if is_shown && !answer.use_stderr() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
        }
    }
}

fn print_completions(shell: clap_complete::Shell) -> Result<(), Error> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "lanec", &mut script);
    streams::print(&script)
}
