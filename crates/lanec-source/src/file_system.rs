//! The one door through which files enter a compilation.

use std::borrow::Cow;
use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use xxhash_rust::xxh3::xxh3_128;

/// Where included files come from.
pub trait FileSystem {
    /// [`io::ErrorKind::NotFound`] lets the search for an include go on.
    fn read(&self, path: &Path) -> io::Result<SourceText>;

    /// The names in a folder. They serve only to find an include that is spelt in the wrong letter
    /// case.
    fn entries(&self, _folder: &Path) -> Vec<OsString> {
        Vec::new()
    }

    /// Whether paths keep their `.` and `..`, as DXC's include handlers expect.
    fn takes_paths_as_written(&self) -> bool {
        false
    }
}

/// A file system with nothing in it.
pub struct NoFiles;

impl FileSystem for NoFiles {
    fn read(&self, _path: &Path) -> io::Result<SourceText> {
        Err(io::ErrorKind::NotFound.into())
    }
}

/// The text of a file. Its clones share it, among compilations and threads too.
#[derive(Clone, Default)]
pub struct SourceText {
    pub(crate) text: Arc<String>,
    digest: Arc<OnceLock<u128>>,
}

impl SourceText {
    pub fn decode(bytes: &[u8]) -> SourceText {
        decode(bytes).into_owned().into()
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub(crate) fn digest(&self) -> u128 {
        *self.digest.get_or_init(|| xxh3_128(self.text.as_bytes()))
    }
}

impl From<String> for SourceText {
    fn from(text: String) -> SourceText {
        SourceText { text: Arc::new(text), digest: Arc::default() }
    }
}

/// The text of a source file: UTF-8, or what its byte-order mark says. Stray bytes become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    // A carriage return alone ends a line too, and with it a comment or a directive.
    let is_alone = |at: usize| text.as_bytes().get(at + 1) != Some(&b'\n');
    if memchr::memchr_iter(b'\r', text.as_bytes()).any(is_alone) {
        return text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    text
}
