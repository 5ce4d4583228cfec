//! What a build remembers for the next: for each output, the inputs that made it and a digest of them all.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs};

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::inputs::{Input, Inputs};
use super::plan::Job;
use crate::Error;
use crate::command::streams;

const FORMAT: u32 = 1;

/// The variables through which AMDGPU targets find their libraries.
const VARIABLES: [&str; 3] = ["LANEC_LLVM", "ROCM_DEVICE_LIBS", "ROCM_PATH"];

#[derive(Serialize, Deserialize)]
pub(super) struct State {
    format: u32,
    /// Another compiler may give other bytes, so it starts afresh.
    compiler: String,
    inputs: IndexSet<Input>,
    outputs: BTreeMap<PathBuf, Record>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    /// Places in [`State::inputs`].
    inputs: Vec<usize>,
    digest: String,
    microseconds: u64,
}

/// A job that has just written its outputs.
pub(super) struct Made {
    pub(super) inputs: Vec<Input>,
    pub(super) microseconds: u64,
}

impl State {
    pub(super) fn empty() -> State {
        let program = env::current_exe().ok().and_then(|path| stamp(&path));
        let compiler =
            format!("{} {program:?} {:?}", env!("CARGO_PKG_VERSION"), VARIABLES.map(env::var_os));
        State { format: FORMAT, compiler, inputs: IndexSet::new(), outputs: BTreeMap::new() }
    }

    /// The state holds nothing that a build cannot make again, so one that is missing or damaged is no error.
    pub(super) fn load(path: &Path) -> State {
        let empty = State::empty();
        let stored =
            fs::read(path).ok().and_then(|bytes| serde_json::from_slice::<State>(&bytes).ok());
        stored
            .filter(|stored| stored.format == FORMAT && stored.compiler == empty.compiler)
            .unwrap_or(empty)
    }

    pub(super) fn save(&self, path: &Path) -> Result<(), Error> {
        let refuse = |cause| Error::new(format!("cannot write `{}`: {cause}", path.display()));
        streams::write(path, &serde_json::to_vec(self).map_err(refuse)?, &[])
    }

    /// Whether each of `jobs` would make again what is there.
    pub(super) fn are_fresh(&self, jobs: &[Job], inputs: &Inputs) -> Vec<bool> {
        let answers: Vec<u128> = self.inputs.iter().map(|input| inputs.digest(input)).collect();
        let is_fresh = |job: &Job| {
            let record = self.outputs.get(&job.output)?;
            let answers =
                record.inputs.iter().map(|&input| answers.get(input).copied().unwrap_or_default());
            Some(record.digest == digest(job, answers)?)
        };
        jobs.iter().map(|job| is_fresh(job) == Some(true)).collect()
    }

    /// How long `job` took when it last ran.
    pub(super) fn microseconds(&self, job: &Job) -> Option<u64> {
        self.outputs.get(&job.output).map(|record| record.microseconds)
    }

    /// Takes over from `old` the record of a job that is fresh.
    pub(super) fn keep(&mut self, job: &Job, old: &State) {
        if let Some(Record { inputs, digest, microseconds }) = old.outputs.get(&job.output) {
            let inputs = self
                .places(inputs.iter().filter_map(|&input| old.inputs.get_index(input).cloned()));
            self.outputs.insert(
                job.output.clone(),
                Record { inputs, digest: digest.clone(), microseconds: *microseconds },
            );
        }
    }

    pub(super) fn record(&mut self, job: &Job, made: Made, inputs: &Inputs) {
        if let Some(digest) = digest(job, made.inputs.iter().map(|input| inputs.digest(input))) {
            let record = Record {
                inputs: self.places(made.inputs.into_iter()),
                digest,
                microseconds: made.microseconds,
            };
            self.outputs.insert(job.output.clone(), record);
        }
    }

    fn places(&mut self, inputs: impl Iterator<Item = Input>) -> Vec<usize> {
        inputs.map(|input| self.inputs.insert_full(input).0).collect()
    }
}

/// Covers the job's options, what its inputs hold, and its outputs, which someone may have changed or removed.
fn digest(job: &Job, answers: impl Iterator<Item = u128>) -> Option<String> {
    let mut hasher = Xxh3::new();
    hasher.update(job.spelling().as_bytes());
    answers.for_each(|answer| hasher.update(&answer.to_le_bytes()));
    for output in [&job.output].into_iter().chain(&job.reflection()) {
        hasher.update(format!("{:?}", stamp(output)?).as_bytes());
    }
    Some(format!("{:032x}", hasher.digest128()))
}

fn stamp(path: &Path) -> Option<(u64, SystemTime)> {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}
