//! `lanec build`: all the shaders of a manifest, on all cores, as far as they have changed.

mod inputs;
mod manifest;
mod naming;
mod plan;
mod report;
mod state;

use std::cmp::Reverse;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;
use std::{env, fs};

use lanec_source::{Context, Span};
use rayon::iter::{ParallelBridge, ParallelIterator};

use self::inputs::{Inputs, Reader};
use self::plan::{Fault, Job, Plan};
use self::report::{Report, Status};
use self::state::{Made, State};
use super::messages::{MessageFormat, Messages};
use super::{formats, streams};
use crate::{Compiler, Diagnostic, Error, FileSystem, Files, Source};

#[derive(clap::Args)]
#[command(after_help = "\
Example, with a manifest for it:
  lanec build shaders.toml

  [[shader]]
  sources = [\"post/*.hlsl\"]
  targets = [\"vulkan\", \"dxil\"]
  permutations = { RADIUS = [2, 4], HDR = [false, true] }")]
pub(super) struct Arguments {
    /// The shaders to build, in TOML. Its paths start from its own folder
    #[arg(default_value = "lanec.toml")]
    manifest: PathBuf,
    /// Where to write, in place of the manifest's `output-folder`
    #[arg(short, long, value_name = "FOLDER")]
    output_folder: Option<PathBuf>,
    /// How many shaders to compile at once [default: one for each core]
    #[arg(short, long, value_name = "COUNT")]
    jobs: Option<NonZeroUsize>,
    /// Build what is up to date too
    #[arg(long)]
    force: bool,
    /// Print the path of each output, and build nothing
    #[arg(long)]
    list: bool,
    /// The form of errors and warnings, which go to standard error
    #[arg(long, value_name = "FORMAT", default_value = "human")]
    message_format: MessageFormat,
}

pub(super) fn run(arguments: Arguments) -> ExitCode {
    let messages = Messages::new(arguments.message_format);
    match enter(&arguments) {
        Ok(plan) if arguments.list => messages.finish(list(&plan)),
        Ok(plan) => build(&plan, &arguments).unwrap_or_else(|error| messages.finish(Err(error))),
        Err(error) => messages.finish(Err(error)),
    }
}

/// Reads the manifest and moves to its folder, so that no output holds a path from outside the project.
fn enter(arguments: &Arguments) -> Result<Plan, Error> {
    let path = &arguments.manifest;
    let refuse = |cause| Error::new(format!("cannot read `{}`: {cause}", path.display()));
    let bytes = FileSystem.read(path).map_err(refuse)?;
    let output_folder =
        arguments.output_folder.as_ref().map(std::path::absolute).transpose().map_err(refuse)?;
    env::set_current_dir(Path::new(".").join(path).parent().unwrap_or(path)).map_err(refuse)?;

    let text = lanec_source::decode(&bytes);
    plan::read(&text, output_folder).map_err(|Fault(place, message)| {
        let mut context = Context::default();
        let start =
            context.sources.add_file(path, text.to_string().into()).unwrap_or(Span::NONE).start;
        let span = Span { start: start + place.start as u32, end: start + place.end as u32 };
        let error = lanec_source::Diagnostic::error(span, message);
        let diagnostics = vec![Diagnostic::new(&error, &context, arguments.message_format.style())];
        Error { diagnostics, files_read: Vec::new() }
    })
}

fn list(plan: &Plan) -> Result<(), Error> {
    let here = env::current_dir()
        .map_err(|cause| Error::new(format!("cannot name the manifest's folder: {cause}")))?;
    let outputs =
        plan.jobs.iter().flat_map(|job| [job.output.clone()].into_iter().chain(job.reflection()));
    streams::print(
        outputs
            .map(|path| format!("{}\n", here.join(path).display()))
            .collect::<String>()
            .as_bytes(),
    )
}

fn build(plan: &Plan, arguments: &Arguments) -> Result<ExitCode, Error> {
    let manifest_name = arguments.manifest.file_name().unwrap_or_default().display();
    let state_path = plan.output_folder.join(format!(".{manifest_name}.state"));
    let (old, inputs) = (State::load(&state_path), Inputs::default());
    let are_fresh = if arguments.force {
        vec![false; plan.jobs.len()]
    } else {
        old.are_fresh(&plan.jobs, &inputs)
    };
    let (fresh, mut stale): (Vec<_>, Vec<_>) =
        plan.jobs.iter().zip(are_fresh).partition(|(_, is_fresh)| *is_fresh);

    let report = Report::new(arguments.message_format, plan.jobs.len());
    fresh.iter().for_each(|(job, _)| report.job(job, Status::Fresh, &[]));
    let mut statuses = vec![Status::Fresh; fresh.len()];
    if stale.is_empty() {
        return Ok(report.finish(&statuses).finish(Ok(())));
    }

    // The slowest go first, so that none is left to run alone at the end.
    stale.sort_by_key(|(job, _)| Reverse(old.microseconds(job)));
    let builder = Builder {
        compiler: super::amdgpu::compiler(None),
        inputs,
        report,
        format: arguments.message_format,
    };
    let threads = rayon::ThreadPoolBuilder::new()
        .num_threads(arguments.jobs.map_or(0, NonZeroUsize::get))
        .build();
    let threads = threads.map_err(|cause| Error::new(format!("cannot start threads: {cause}")))?;
    let outcomes: Vec<_> = threads
        .install(|| stale.iter().par_bridge().map(|&(job, _)| (job, builder.run(job))).collect());

    let mut state = State::empty();
    fresh.iter().for_each(|(job, _)| state.keep(job, &old));
    for (job, made) in outcomes {
        statuses.push(made.as_ref().map_or(Status::Failed, |_| Status::Built));
        made.into_iter().for_each(|made| state.record(job, made, &builder.inputs));
    }
    let saved = create_folder_of(&state_path).and_then(|()| state.save(&state_path));
    let status = builder.report.finish(&statuses).finish(saved);
    Ok(if statuses.contains(&Status::Failed) { ExitCode::FAILURE } else { status })
}

struct Builder {
    compiler: Compiler,
    inputs: Inputs,
    report: Report,
    format: MessageFormat,
}

impl Builder {
    fn run(&self, job: &Job) -> Option<Made> {
        let (start, reader) = (Instant::now(), Reader::new(&self.inputs));
        match self.compile(job, &reader) {
            Ok(warnings) => {
                self.report.job(job, Status::Built, &warnings);
                Some(Made {
                    inputs: reader.into_asked(),
                    microseconds: start.elapsed().as_micros() as u64,
                })
            }
            Err(error) => {
                self.report.job(job, Status::Failed, error.diagnostics());
                None
            }
        }
    }

    /// Writes the job's outputs, and gives its warnings.
    fn compile(&self, job: &Job, reader: &Reader) -> Result<Vec<Diagnostic>, Error> {
        let refuse = |cause| Error::new(format!("cannot read `{}`: {cause}", job.source.display()));
        let bytes = reader.source(&job.source).map_err(refuse)?;
        let options = crate::Options { style: self.format.style(), ..job.options() };
        let output = self
            .compiler
            .compile(&Source::new(&job.source, &bytes).shared_headers(reader), &options)?;
        create_folder_of(&job.output)?;
        if let Some(path) = job.reflection() {
            streams::write(&path, formats::reflection(&output)?.as_bytes(), &output.files_read)?;
        }
        streams::write(&job.output, &output.bytes, &output.files_read)?;
        Ok(output.diagnostics)
    }
}

fn create_folder_of(file: &Path) -> Result<(), Error> {
    let folder = file.parent().unwrap_or(file);
    fs::create_dir_all(folder)
        .map_err(|cause| Error::new(format!("cannot create `{}`: {cause}", folder.display())))
}
