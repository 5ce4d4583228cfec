//! Reads the input and writes the outputs, where `-` is a standard stream. A file is replaced whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::source::read_bounded;
use crate::{Error, FileSystem, Source};

pub(super) const STANDARD_INPUT_NAME: &str = "<stdin>";

pub(super) enum Input<'a> {
    File(&'a Path),
    Standard(Vec<u8>),
}

impl Input<'_> {
    pub(super) fn open(path: &Path) -> Result<Input<'_>, Error> {
        if path != "-" {
            return Ok(Input::File(path));
        }
        let bytes = read_bounded(io::stdin(), 0);
        bytes
            .map(Input::Standard)
            .map_err(|cause| Error::new(format!("cannot read standard input: {cause}")))
    }

    pub(super) fn source(&self) -> Source<'_> {
        match self {
            Input::File(path) => Source::file(path),
            Input::Standard(bytes) => Source::new(STANDARD_INPUT_NAME, bytes).files(&FileSystem),
        }
    }
}

/// Writes to standard error. If that fails, there is nowhere left to say so.
pub(super) fn tell(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Writes to standard output. A reader that has seen enough, as `head` has, is no error.
pub(super) fn print(bytes: &[u8]) -> Result<(), Error> {
    match io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write to standard output: {cause}")))
        }
        _ => Ok(()),
    }
}

/// Writes an output, unless it would replace one of `sources`.
pub(super) fn write(path: &Path, bytes: &[u8], sources: &[PathBuf]) -> Result<(), Error> {
    if path == "-" {
        return print(bytes);
    }
    write_file(path, bytes, sources)
        .map_err(|cause| Error::new(format!("cannot write `{}`: {cause}", path.display())))
}

fn write_file(path: &Path, bytes: &[u8], sources: &[PathBuf]) -> io::Result<()> {
    match fs::metadata(path) {
        Err(_) => replace(path, bytes),
        // A device or a pipe cannot be replaced.
        Ok(existing) if !existing.is_file() => fs::write(path, bytes),
        Ok(_) => {
            let real = fs::canonicalize(path)?;
            let namesakes = sources
                .iter()
                .filter(|source| [path, &real].map(Path::file_name).contains(&source.file_name()));
            match namesakes.flat_map(fs::canonicalize).any(|source| source == real) {
                true => Err(io::Error::other("it is one of the sources")),
                false => replace(&real, bytes),
            }
        }
    }
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    // Not `tempfile_in`, whose files only their owner may read.
    let mut file =
        tempfile::Builder::new().prefix(".lanec").make_in(folder, |path| File::create_new(path))?;
    file.as_file_mut().write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}
