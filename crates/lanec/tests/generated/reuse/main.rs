//! Reuse can never be seen: each compilation in a seeded sequence of edits, on a compiler that has
//! done all the earlier ones, must equal the same compilation on a new compiler.
//!
//! A seed makes 100 compilations. `LANEC_SEEDS=0..200` tries more.

mod cases;
mod dialect;
mod project;
#[path = "../generator/seeds.rs"]
mod seeds;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use fastrand::Rng;
use lanec::{Compiler, Diagnostic, Files, Options, Source};

use self::dialect::{Dialect, HLSL, OPENCL};
use self::project::Project;
use self::seeds::seeds;

const STEPS: usize = 100;
const THREADS: usize = 4;

/// One compilation, with all the files that it can see.
struct Job {
    main: PathBuf,
    files: BTreeMap<PathBuf, String>,
    options: Options,
}

/// All that a caller can observe of a compilation.
#[derive(Debug, PartialEq)]
struct Observation {
    diagnostics: Vec<Diagnostic>,
    files_read: Vec<PathBuf>,
    /// The calls of the include handler, in order.
    requests: Vec<String>,
    reflection: String,
    bytes: Option<Vec<u8>>,
}

struct WatchedFiles<'a> {
    files: &'a BTreeMap<PathBuf, String>,
    requests: Mutex<Vec<String>>,
}

impl Files for WatchedFiles<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.requests.lock().unwrap().push(format!("read {}", path.display()));
        Ok(self.files.get(path).ok_or(io::ErrorKind::NotFound)?.clone().into_bytes())
    }

    fn names_in(&self, folder: &Path) -> Vec<OsString> {
        self.requests.lock().unwrap().push(format!("list {}", folder.display()));
        let inside = self.files.keys().filter(|path| path.parent() == Some(folder));
        inside.filter_map(|path| Some(path.file_name()?.to_owned())).collect()
    }
}

impl Job {
    fn run(&self, compiler: &Compiler) -> Observation {
        let files = WatchedFiles { files: &self.files, requests: Mutex::default() };
        let result = compiler.compile(&Source::file(&self.main).files(&files), &self.options);
        let (diagnostics, files_read) = match &result {
            Ok(output) => (output.diagnostics(), output.files_read()),
            Err(error) => (error.diagnostics(), error.files_read()),
        };
        assert!(!diagnostics.iter().any(|each| each.message().starts_with("internal error")));
        Observation {
            diagnostics: diagnostics.to_vec(),
            files_read: files_read.to_vec(),
            requests: files.requests.into_inner().unwrap(),
            reflection: format!("{:?}", result.as_ref().ok().map(|output| output.reflection())),
            bytes: result.ok().map(|output| output.into_bytes()),
        }
    }

    /// Runs the job on `compiler` and on `fresh`, which must agree.
    #[track_caller]
    fn compare(&self, compiler: &Compiler, fresh: &Compiler, what: &str) -> Observation {
        let (reused, expected) = (self.run(compiler), self.run(fresh));
        assert!(
            reused == expected,
            "{what}\n{:#?}\nwith reuse: {reused:?}\nwithout: {expected:?}",
            self.files
        );
        reused
    }
}

/// Runs one seed's sequence, and gives the compiler and how many of the compilations succeeded.
fn run_sequence(dialect: &'static Dialect, seed: u64) -> (Compiler, usize) {
    let mut project = Project::new(dialect, Rng::with_seed(seed));
    let jobs: Vec<Job> = std::iter::repeat_with(|| project.step()).take(STEPS).collect();
    // A small limit makes the compiler drop what it has kept all the time.
    let limit = if seed % 4 == 3 { 2 << 20 } else { Compiler::DEFAULT_REUSE_LIMIT };
    let compiler = Compiler::new().with_reuse_limit(limit);
    let queue = Mutex::new(jobs.iter().zip(0..));
    let work = || {
        let next = || queue.lock().unwrap().next();
        let succeeds = |&(job, step): &(&Job, usize)| {
            let fresh = Compiler::new().with_reuse_limit(step % 2 * limit);
            let observed = job.compare(&compiler, &fresh, &format!("seed {seed}, step {step}"));
            assert!(compiler.reuse().bytes_kept <= limit);
            observed.bytes.is_some()
        };
        std::iter::from_fn(next).filter(succeeds).count()
    };
    let successes = std::thread::scope(|scope| {
        let count = if seed % 2 == 1 { THREADS } else { 1 };
        let threads: Vec<_> = (0..count).map(|_| scope.spawn(work)).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).sum()
    });
    (compiler, successes)
}

fn run_sequences(dialect: &'static Dialect) {
    let (mut compilations, mut successes) = (0, 0);
    let [mut tokens, mut not_preprocessed, mut not_checked] = [0; 3];
    for seed in seeds(0..4) {
        let (compiler, succeeded) = run_sequence(dialect, seed);
        (compilations, successes) = (compilations + STEPS, successes + succeeded);
        tokens += compiler.reuse().tokens;
        not_preprocessed += compiler.reuse().tokens_not_preprocessed;
        not_checked += compiler.reuse().tokens_not_checked;
    }
    println!(
        "{compilations} compilations equal their twins, and {successes} succeed; of {tokens} \
         tokens, {not_preprocessed} were not preprocessed and {not_checked} not checked"
    );
    // The comparison would prove nothing if all failed, or none did, or little were reused.
    assert!((compilations / 2..compilations * 19 / 20).contains(&successes));
    assert!(not_preprocessed > tokens / 4 && not_checked > tokens / 10);
}

#[test]
fn hlsl_compiles_as_on_a_new_compiler() {
    run_sequences(&HLSL);
}

#[test]
fn opencl_compiles_as_on_a_new_compiler() {
    run_sequences(&OPENCL);
}
