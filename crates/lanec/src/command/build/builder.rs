//! Runs the jobs of a build, and writes their outputs.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use itertools::Itertools;

use super::inputs::{Input, Inputs, Reader};
use super::plan::Job;
use super::report::{Report, Status};
use super::state::{Made, State};
use crate::command::formats;
use crate::command::messages::MessageFormat;
use crate::command::outputs::{self, Outputs};
use crate::{Compiler, Diagnostic, Error, Options, Source};

pub(super) struct Builder<'a> {
    pub(super) compiler: Compiler,
    pub(super) inputs: Inputs,
    pub(super) report: Report,
    pub(super) format: MessageFormat,
    pub(super) old: &'a State,
    pub(super) state_path: &'a Path,
}

pub(super) struct Outcome<'a> {
    job: &'a Job,
    made: Made,
    progress: Progress,
}

enum Progress {
    Done(Status),
    /// The outputs would replace a file that no build made, which another job may yet include.
    Waiting(Product),
}

struct Product {
    files: Outputs,
    files_read: Vec<PathBuf>,
    warnings: Vec<Diagnostic>,
}

impl Builder<'_> {
    pub(super) fn run<'a>(&self, job: &'a Job) -> Outcome<'a> {
        let start = Instant::now();
        let reader = Reader::new(&self.inputs);
        let product = self.compile(job, &reader);
        let made =
            Made { inputs: reader.into_asked(), microseconds: start.elapsed().as_micros() as u64 };
        let progress = match product {
            Ok(product) if !self.old.has_made(job) && job.outputs().any(|path| path.exists()) => {
                Progress::Waiting(product)
            }
            product => Progress::Done(self.deliver(job, &made, product)),
        };
        Outcome { job, made, progress }
    }

    /// Writes the outputs that have waited until all inputs are known, and gives every status.
    pub(super) fn finish<'a>(
        &self,
        outcomes: Vec<Outcome>,
        other_inputs: impl Iterator<Item = &'a Path>,
    ) -> Vec<Status> {
        let own_inputs = outcomes.iter().flat_map(|outcome| &outcome.made.inputs).map(Input::path);
        let mut inputs: Vec<PathBuf> = own_inputs.unique().map(Path::to_owned).collect();
        inputs.extend(other_inputs.unique().map(Path::to_owned));
        let waiting = outcomes.iter().filter(|each| matches!(each.progress, Progress::Waiting(_)));
        let all_pass = outputs::check(waiting.flat_map(|each| each.job.outputs()), &inputs).is_ok();
        let finish = |Outcome { job, made, progress }| match progress {
            Progress::Done(status) => status,
            Progress::Waiting(product) => {
                let verdict =
                    if all_pass { Ok(()) } else { outputs::check(job.outputs(), &inputs) };
                self.deliver(job, &made, verdict.map(|()| product))
            }
        };
        outcomes.into_iter().map(finish).collect()
    }

    fn compile(&self, job: &Job, reader: &Reader) -> Result<Product, Error> {
        let refuse = |cause| Error::new(format!("cannot read `{}`: {cause}", job.source.display()));
        let bytes = reader.source(&job.source).map_err(refuse)?;
        let options = Options { style: self.format.style(), ..job.options() };
        let output = self
            .compiler
            .compile(&Source::new(&job.source, &bytes).shared_headers(reader), &options)?;
        output.libraries.iter().for_each(|library| reader.note(Input::Library(library.clone())));
        let mut files = Outputs::new();
        if let Some(path) = job.reflection() {
            files.push((path, formats::reflection(&output)?.into_bytes()));
        }
        files.push((job.output.clone(), output.bytes));
        Ok(Product { files, files_read: output.files_read, warnings: output.diagnostics })
    }

    /// Writes a job's outputs, records them in the state, and reports how it went.
    fn deliver(&self, job: &Job, made: &Made, product: Result<Product, Error>) -> Status {
        let written = product.and_then(|product| {
            create_folder_of(&job.output)?;
            outputs::write_all(&product.files, &product.files_read).map(|()| product.warnings)
        });
        let (status, diagnostics) = match written {
            Ok(warnings) => {
                let mut part = State::empty();
                part.record(job, made, &self.inputs);
                part.append_to(self.state_path);
                (Status::Built, warnings)
            }
            Err(error) => (Status::Failed, error.diagnostics),
        };
        self.report.job(job, status, &diagnostics);
        status
    }
}

pub(super) fn create_folder_of(file: &Path) -> Result<(), Error> {
    let folder = file.parent().unwrap_or(file);
    fs::create_dir_all(folder)
        .map_err(|cause| Error::new(format!("cannot create `{}`: {cause}", folder.display())))
}
