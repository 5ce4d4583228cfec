//! `lanec compile`

use std::path::PathBuf;
use std::process::ExitCode;

use super::amdgpu::AmdgpuArguments;
use super::arguments::{FLOAT_MODES, STAGES, SourceArguments, one_of, parse_target};
use super::messages::{MessageFormat, Messages};
use super::opencl::KernelArguments;
use super::streams::Input;
use super::{formats, outputs};
use crate::{Compiler, Emit, Error, FloatMode, Language, Options, Source, Stage, Target};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  lanec compile blur.hlsl -t vulkan -D RADIUS=4 -o blur.spv")]
pub(super) struct Arguments {
    /// The source, or several of kernels to link; `-` reads standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// `vulkan` (which is 1.2), `opencl`, `gfx1100`, or another that `lanec targets` lists
    #[arg(short, long, default_value = "vulkan", value_parser = parse_target)]
    target: Target,
    /// Where to write; `-` is standard output, where text goes by default
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write the entry points, resources and layouts as JSON
    #[arg(long, value_name = "FILE")]
    reflect: Option<PathBuf>,
    /// Write the files read as a rule for Make or Ninja
    #[arg(long, value_name = "FILE", requires = "output")]
    depfile: Option<PathBuf>,
    /// The form of errors and warnings, which go to standard error
    #[arg(long, value_name = "FORMAT", default_value = "human")]
    message_format: MessageFormat,
    /// Show where the time went
    #[arg(long)]
    time_passes: bool,
    #[command(flatten)]
    choices: Choices,
}

/// The arguments that decide the output, which a manifest takes too.
#[derive(clap::Args)]
pub(super) struct Choices {
    /// The form of the output
    #[arg(long, value_name = "FORM", default_value = "binary", value_parser = one_of(Emit::NAMES))]
    emit: Emit,
    /// The source's language, if its extension does not tell
    #[arg(short = 'x', long, value_parser = one_of(Language::NAMES))]
    language: Option<Language>,
    /// The function to compile, if the source leaves a doubt
    #[arg(short, long, value_name = "NAME")]
    entry: Option<String>,
    /// Its stage, if the source leaves a doubt
    #[arg(short, long, value_parser = one_of(STAGES))]
    stage: Option<Stage>,
    /// Compile every function with a `shader` attribute into one module
    #[arg(long, conflicts_with_all = ["entry", "stage"])]
    library: bool,
    /// What float arithmetic may do, beyond what its language allows
    #[arg(long, value_name = "MODE", default_value = "default", value_parser = one_of(FLOAT_MODES))]
    float_mode: FloatMode,
    #[command(flatten)]
    kernel: KernelArguments,
    #[command(flatten)]
    amdgpu: AmdgpuArguments,
    #[command(flatten)]
    source: SourceArguments,
}

impl Choices {
    pub(super) fn options(&self, target: Target) -> Result<Options, Error> {
        let options = self.source.apply(Options {
            language: self.language,
            entry: self.entry.clone(),
            stage: self.stage,
            ..Options::new(target).emit(self.emit).library(self.library).float_mode(self.float_mode)
        })?;
        self.amdgpu.apply(self.kernel.apply(options)?)
    }
}

pub(super) fn run(arguments: Arguments) -> ExitCode {
    let mut messages = Messages::new(arguments.message_format);
    let outcome = compile(arguments, &mut messages);
    messages.finish(outcome)
}

fn compile(arguments: Arguments, messages: &mut Messages) -> Result<(), Error> {
    let Choices { amdgpu: machine, .. } = &arguments.choices;
    let options = Options {
        reflect: arguments.reflect.is_some(),
        time_passes: arguments.time_passes,
        style: arguments.message_format.style(),
        ..arguments.choices.options(arguments.target)?
    };
    let inputs = arguments.inputs.iter().map(|path| Input::open(path));
    let inputs: Vec<Input> = inputs.collect::<Result<_, _>>()?;
    let sources: Vec<Source> = inputs.iter().map(Input::source).collect();
    let output = machine
        .llvm
        .as_ref()
        .map_or_else(Compiler::new, Compiler::with_llvm)
        .with_reuse_limit(0)
        .compile(&Source::linked(&sources), &options)?;
    messages.add_output(&output);
    if machine.stats {
        messages.text += &output.statistics;
    }
    let path = match arguments.output {
        None if options.emit != Emit::Binary || options.target == Target::Llvm => Some("-".into()),
        None if arguments.reflect.is_none() && !machine.stats => {
            return Err(Error::new(
                "the source compiles, but there is no `-o FILE` to write it to",
            ));
        }
        path => path,
    };
    let mut files = Vec::new();
    if let Some(reflection) = arguments.reflect {
        files.push((reflection, formats::reflection(&output)?.into_bytes()));
    }
    if let (Some(depfile), Some(product)) = (arguments.depfile, &path) {
        files.push((
            depfile,
            crate::dxc::dependency_rule(product, output.files_read())?.into_bytes(),
        ));
    }
    files.extend(path.map(|path| (path, output.bytes)));
    outputs::write_all(&files, &output.files_read)
}
