//! The command line, with the flags and the answers of the offload-test-suite's `offloader`.

use crate::vulkan::capture::capture;
use crate::{Device, DeviceOptions, Error, Pipeline, ShaderDescription};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Errors start with this prefix, since the test files of offload-test-suite match it.
const ERROR_PREFIX: &str = "gpu-exec: error: ";
const LONG_FLAGS: [&str; 6] =
    ["api", "quiet", "validation-layer", "debug-layer", "adapter-regex", "adapter"];

/// Gives the SPIR-V for a path on the command line.
pub type ShaderLoader<'a> = dyn FnMut(&Path, &ShaderDescription) -> Result<Vec<u8>, String> + 'a;

/// Writes to the path of `-o` or of `--capture`.
pub type OutputWriter<'a> = dyn Fn(&Path, &[u8]) -> Result<(), String> + 'a;

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// The pipeline description, in YAML; `-` reads standard input
    pub pipeline: PathBuf,
    /// One file for each shader of the description, in its order, or one for all
    #[arg(required = true)]
    shaders: Vec<PathBuf>,
    /// Write to this file in place of standard output
    #[arg(short, value_name = "FILE", default_value = "-", hide_default_value = true)]
    output: PathBuf,
    /// Write this buffer as a PNG in place of the description
    #[arg(short = 'r', value_name = "BUFFER")]
    image: Option<String>,
    /// Write a capture for RenderDoc, in which the source can be debugged
    #[arg(long, value_name = "FILE")]
    pub capture: Option<PathBuf>,
    /// Only check the results
    #[arg(long)]
    quiet: bool,
    /// Run under Vulkan's validation layer, and fail on its errors
    #[arg(long, visible_alias = "debug-layer", overrides_with = "validation_layer")]
    validation_layer: bool,
    /// Use the first device whose name matches this regular expression
    #[arg(long, visible_alias = "adapter-regex", value_name = "PATTERN")]
    adapter: Option<String>,
    /// The API to run on
    #[arg(long, value_parser = ["vk"])]
    api: Option<String>,
}

/// Gives long flags that are spelt with one dash, as LLVM's tools allow, the two that clap needs.
pub fn normalise(arguments: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let is_long = |text: &&str| {
        text.strip_prefix('-')
            .and_then(|flag| flag.split('=').next())
            .is_some_and(|name| LONG_FLAGS.contains(&name))
    };
    let respell = |argument: OsString| match argument.to_str().filter(is_long) {
        Some(text) => format!("-{text}").into(),
        None => argument,
    };
    arguments.into_iter().map(respell).collect()
}

/// Runs the pipeline, checks its results and writes them. One file for all shaders is loaded for
/// each, or once if they trace rays.
pub fn run(arguments: Arguments, load_shader: &mut ShaderLoader, write: &OutputWriter) -> ExitCode {
    match execute(&arguments, load_shader, write) {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("{ERROR_PREFIX}{message}");
            ExitCode::FAILURE
        }
    }
}

fn execute(
    arguments: &Arguments,
    load_shader: &mut ShaderLoader,
    write: &OutputWriter,
) -> Result<(), String> {
    let path = &arguments.pipeline;
    let locate = |error: Error| match error.position() {
        Some(position) => format!("{}\n  --> {}:{position}", error.message(), path.display()),
        None => error.to_string(),
    };
    let text = if path == Path::new("-") {
        io::read_to_string(io::stdin())
    } else {
        std::fs::read_to_string(path)
    };
    let text = text.map_err(|cause| format!("cannot read {}: {cause}", path.display()))?;
    let mut pipeline = Pipeline::parse(&text).map_err(locate)?;

    pipeline.check_module_count(arguments.shaders.len()).map_err(locate)?;
    let is_one_library = pipeline.shaders().iter().any(|shader| shader.stage.is_ray_tracing());
    let count = if is_one_library { arguments.shaders.len() } else { pipeline.shaders().len() };
    let files = arguments.shaders.iter().cycle().take(count);
    let modules = files.zip(pipeline.shaders()).map(|(path, shader)| load_shader(path, shader));
    let modules = modules.collect::<Result<Vec<_>, _>>()?;

    let device = open_device(arguments).map_err(locate)?;
    let modules: Vec<_> = modules.iter().map(Vec::as_slice).collect();
    let mut run = || device.run(&mut pipeline, &modules);
    // A capture is most wanted when the results are wrong.
    match &arguments.capture {
        Some(path) => write(path, &capture(run).map_err(locate)?)?,
        None => run().map_err(locate)?,
    }
    pipeline.check().map_err(|mismatch| mismatch.to_string())?;
    if arguments.quiet {
        return Ok(());
    }

    let bytes = match &arguments.image {
        Some(name) => pipeline.png(name).map_err(locate)?,
        None => pipeline.to_yaml().into_bytes(),
    };
    write(&arguments.output, &bytes)
}

/// The results do not depend on the validation layer, so a machine without it still runs the
/// pipeline.
fn open_device(arguments: &Arguments) -> Result<Device, Error> {
    let open = |validation_layer| {
        Device::open(&DeviceOptions {
            validation_layer,
            capture_layer: arguments.capture.is_some(),
            adapter: arguments.adapter.clone(),
        })
    };
    match open(arguments.validation_layer) {
        Err(cause) if arguments.validation_layer => {
            open(false).inspect(|_| eprintln!("warning: running without validation: {cause}"))
        }
        outcome => outcome,
    }
}
