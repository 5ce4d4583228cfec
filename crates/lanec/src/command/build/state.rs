//! What a build remembers for the next: for each output, the inputs that made it and a digest of
//! them all.
//!
//! While a build runs, it appends a state of one output to the file for each job that finishes.
//! When it ends, it replaces them all by their union.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;
use std::{env, fs};

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::inputs::{Input, Inputs};
use super::plan::Job;
use crate::Error;
use crate::command::outputs;

const FORMAT: u32 = 1;

/// The variables through which AMDGPU targets find their libraries.
const VARIABLES: [&str; 3] = ["LANEC_LLVM", "ROCM_DEVICE_LIBS", "ROCM_PATH"];

#[derive(Serialize, Deserialize)]
pub(super) struct State {
    format: u32,
    /// This identifies the compiler. Another one may give other bytes, so it builds everything
    /// again.
    compiler: String,
    inputs: IndexSet<Input>,
    outputs: BTreeMap<PathBuf, Record>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    /// These are indices into [`State::inputs`].
    inputs: Vec<usize>,
    digest: String,
    microseconds: u64,
}

/// What a job asked for, and how long it took.
pub(super) struct Made {
    pub(super) inputs: Vec<Input>,
    pub(super) microseconds: u64,
}

impl State {
    pub(super) fn empty() -> State {
        // The executable may be replaced while it runs.
        static COMPILER: LazyLock<String> = LazyLock::new(|| {
            let program = env::current_exe().ok().and_then(|path| stamp(&path));
            format!("{} {program:?} {:?}", env!("CARGO_PKG_VERSION"), VARIABLES.map(env::var_os))
        });
        let compiler = COMPILER.clone();
        State { format: FORMAT, compiler, inputs: IndexSet::new(), outputs: BTreeMap::new() }
    }

    /// The state holds nothing that a build cannot make again, so one that is missing or damaged is
    /// no error.
    pub(super) fn load(path: &Path) -> State {
        let mut state = State::empty();
        let bytes = fs::read(path).unwrap_or_default();
        let parts = serde_json::Deserializer::from_slice(&bytes).into_iter::<State>();
        for part in parts.map_while(Result::ok).filter(|part| part.format == FORMAT) {
            part.outputs.keys().for_each(|output| state.keep(output, &part));
        }
        state
    }

    pub(super) fn save(&self, path: &Path) -> Result<(), Error> {
        let refuse = |cause| Error::new(format!("cannot write `{}`: {cause}", path.display()));
        outputs::write(path, &serde_json::to_vec(self).map_err(refuse)?)
    }

    /// A failure costs only the work of an interrupted build, and [`State::save`] will report it.
    pub(super) fn append_to(&self, path: &Path) {
        if let Ok(bytes) = serde_json::to_vec(self) {
            _ = fs::File::options().append(true).open(path).and_then(|mut to| to.write_all(&bytes));
        }
    }

    /// Whether an earlier build wrote the outputs of `job`.
    pub(super) fn has_made(&self, job: &Job) -> bool {
        self.outputs.contains_key(&job.output)
    }

    pub(super) fn inputs_of(&self, job: &Job) -> impl Iterator<Item = &Input> {
        let places = self.outputs.get(&job.output).into_iter().flat_map(|record| &record.inputs);
        places.filter_map(|&input| self.inputs.get_index(input))
    }

    /// Tells for each of `jobs` whether its outputs are up to date.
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

    /// Takes over the record of an output from `other`. A record that another compiler made never
    /// counts as up to date.
    pub(super) fn keep(&mut self, output: &Path, other: &State) {
        if let Some(Record { inputs, digest, microseconds }) = other.outputs.get(output) {
            let inputs = self
                .places(inputs.iter().filter_map(|&input| other.inputs.get_index(input).cloned()));
            let digest =
                if other.compiler == self.compiler { digest.clone() } else { String::new() };
            self.outputs
                .insert(output.into(), Record { inputs, digest, microseconds: *microseconds });
        }
    }

    pub(super) fn record(&mut self, job: &Job, made: &Made, inputs: &Inputs) {
        if let Some(digest) = digest(job, made.inputs.iter().map(|input| inputs.digest(input))) {
            let record = Record {
                inputs: self.places(made.inputs.iter().cloned()),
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

/// Hashes the job's options, the contents of its inputs, and its outputs, which someone may have
/// changed or removed.
fn digest(job: &Job, answers: impl Iterator<Item = u128>) -> Option<String> {
    let mut hasher = Xxh3::new();
    hasher.update(job.spelling().as_bytes());
    answers.for_each(|answer| hasher.update(&answer.to_le_bytes()));
    for output in job.outputs() {
        hasher.update(format!("{:?}", stamp(&output)?).as_bytes());
    }
    Some(format!("{:032x}", hasher.digest128()))
}

fn stamp(path: &Path) -> Option<(u64, SystemTime)> {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}
