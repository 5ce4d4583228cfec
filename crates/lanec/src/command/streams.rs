//! The standard streams, and the input, for which `-` stands for one of them.

use std::io::{self, Write};
use std::path::Path;

use crate::source::{STANDARD_INPUT_NAME, read_bounded};
use crate::{Error, FileSystem, Source};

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
