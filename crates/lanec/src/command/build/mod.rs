//! `lanec build`: all the shaders of a manifest, on all cores, as far as they have changed.

mod builder;
mod inputs;
mod manifest;
mod naming;
mod plan;
mod report;
mod state;

use std::cmp::Reverse;
use std::env;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use itertools::Itertools;
use lanec_source::{Context, Span};
use rayon::iter::{ParallelBridge, ParallelIterator};

use self::builder::{Builder, Outcome, create_folder_of};
use self::inputs::{Input, Inputs};
use self::plan::{Fault, Job, Plan};
use self::report::{Report, Status};
use self::state::State;
use super::messages::{MessageFormat, Messages};
use super::{outputs, streams};
use crate::{Compiler, Diagnostic, Error, FileSystem, Files};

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

/// Reads the manifest and moves to its folder, so that no output holds a path from outside the
/// project.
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
    let outputs = plan.jobs.iter().flat_map(Job::outputs);
    streams::print(
        outputs
            .map(|path| format!("{}\n", here.join(path).display()))
            .collect::<String>()
            .as_bytes(),
    )
}

fn build(plan: &Plan, arguments: &Arguments) -> Result<ExitCode, Error> {
    let manifest = Path::new(arguments.manifest.file_name().unwrap_or_default());
    let state_path = plan.output_folder.join(format!(".{}.state", manifest.display()));
    let folders = plan.jobs.iter().map(|job| &job.output).chain([&state_path]);
    folders.filter_map(|file| file.parent()).unique().for_each(outputs::clear_abandoned);

    let old = State::load(&state_path);
    let inputs = Inputs::default();
    let are_fresh = if arguments.force {
        vec![false; plan.jobs.len()]
    } else {
        old.are_fresh(&plan.jobs, &inputs)
    };
    let (fresh, mut stale): (Vec<_>, Vec<_>) =
        plan.jobs.iter().zip(are_fresh).partition(|(_, is_fresh)| *is_fresh);
    if !stale.is_empty() {
        let sources = plan.jobs.iter().map(|job| job.source.as_path()).unique().chain([manifest]);
        let written = plan.jobs.iter().flat_map(Job::outputs).chain([state_path.clone()]);
        outputs::check(written, sources)?;
    }

    let report = Report::new(arguments.message_format, plan.jobs.len());
    fresh.iter().for_each(|(job, _)| report.job(job, Status::Fresh, &[]));
    let mut statuses = vec![Status::Fresh; fresh.len()];
    if stale.is_empty() {
        return Ok(report.finish(&statuses).finish(Ok(())));
    }
    // Finished jobs are appended to this, so it must not end in a part that was cut short.
    create_folder_of(&state_path).and_then(|()| old.save(&state_path))?;

    // The slowest go first, so that none is left to run alone at the end.
    stale.sort_by_key(|(job, _)| Reverse(old.microseconds(job)));
    let builder = Builder {
        compiler: Compiler::new(),
        inputs,
        report,
        format: arguments.message_format,
        old: &old,
        state_path: &state_path,
    };
    let threads = rayon::ThreadPoolBuilder::new()
        .num_threads(arguments.jobs.map_or(0, NonZeroUsize::get))
        .build();
    let threads = threads.map_err(|cause| Error::new(format!("cannot start threads: {cause}")))?;
    let outcomes: Vec<Outcome> =
        threads.install(|| stale.iter().par_bridge().map(|&(job, _)| builder.run(job)).collect());
    let read_before = fresh.iter().flat_map(|(job, _)| old.inputs_of(job));
    statuses.extend(builder.finish(outcomes, read_before.map(Input::path)));

    let mut state = State::empty();
    let appended = State::load(&state_path);
    plan.jobs.iter().for_each(|job| state.keep(&job.output, &appended));
    let status = builder.report.finish(&statuses).finish(state.save(&state_path));
    Ok(if statuses.contains(&Status::Failed) { ExitCode::FAILURE } else { status })
}
