//! The files of a build. Each is read once, so all jobs see the same one, and a header is decoded
//! once.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use lanec_source::SourceText;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::{FileSystem, Files};

/// A question that a compilation asked of the file system. One whose answer was "no such file"
/// counts too, since a new header may hide another.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Input {
    File(PathBuf),
    Folder(PathBuf),
    /// libLLVM or a device library, which is too large to read for each build.
    Library(PathBuf),
}

impl Input {
    pub(super) fn path(&self) -> &Path {
        let (Input::File(path) | Input::Folder(path) | Input::Library(path)) = self;
        path
    }
}

#[derive(Default)]
pub(super) struct Inputs {
    files: Mutex<HashMap<PathBuf, Arc<OnceLock<File>>>>,
}

struct File {
    bytes: io::Result<Vec<u8>>,
    digest: u128,
    header: OnceLock<SourceText>,
}

impl Inputs {
    /// Hashes the file system's answer to `input`, so that a later build can tell if it has
    /// changed.
    pub(super) fn digest(&self, input: &Input) -> u128 {
        match input {
            Input::File(path) => self.with_file(path, |file| file.digest),
            Input::Library(path) => std::fs::metadata(path).map_or(0, |file| {
                // Package managers and `cp -p` set the time of modification, but cannot set the
                // time of the last change of status.
                #[cfg(unix)]
                let changed = {
                    use std::os::unix::fs::MetadataExt;
                    (file.ctime(), file.ctime_nsec())
                };
                #[cfg(not(unix))]
                let changed = file.created().ok();
                xxh3_128(format!("{:?}", (file.len(), file.modified().ok(), changed)).as_bytes())
            }),
            Input::Folder(path) => {
                let names = FileSystem.names_in(path);
                names.iter().fold(0, |digest, name| digest ^ xxh3_128(name.as_encoded_bytes()))
            }
        }
    }

    /// Other threads wait only if they want the same file.
    fn with_file<T>(&self, path: &Path, look: impl FnOnce(&File) -> T) -> T {
        let slot = self
            .files
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(path.into())
            .or_default()
            .clone();
        look(slot.get_or_init(|| {
            let bytes = FileSystem.read(path);
            File { digest: bytes.as_deref().map_or(0, xxh3_128), bytes, header: OnceLock::new() }
        }))
    }
}

impl File {
    fn bytes(&self) -> io::Result<&[u8]> {
        self.bytes.as_deref().map_err(|cause| io::Error::new(cause.kind(), cause.to_string()))
    }
}

/// The file system as one job sees it. It records each file and folder that the job asks for.
pub(super) struct Reader<'a> {
    inputs: &'a Inputs,
    asked: Mutex<Vec<Input>>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(inputs: &'a Inputs) -> Self {
        Reader { inputs, asked: Mutex::default() }
    }

    pub(super) fn source(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.note(Input::File(path.into()));
        self.inputs.with_file(path, |file| file.bytes().map(<[u8]>::to_vec))
    }

    pub(super) fn into_asked(self) -> Vec<Input> {
        self.asked.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn note(&self, input: Input) {
        self.asked.lock().unwrap_or_else(PoisonError::into_inner).push(input);
    }
}

impl lanec_source::FileSystem for Reader<'_> {
    fn read(&self, path: &Path) -> io::Result<SourceText> {
        self.note(Input::File(path.into()));
        self.inputs.with_file(path, |file| {
            let bytes = file.bytes()?;
            Ok(file.header.get_or_init(|| SourceText::decode(bytes)).clone())
        })
    }

    fn entries(&self, folder: &Path) -> Vec<OsString> {
        self.note(Input::Folder(folder.into()));
        FileSystem.names_in(folder)
    }
}
