//! What is compiled, and where its includes come from.

use std::borrow::Cow;
use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use lanec_source::SourceText;

use crate::build::Module;

/// The name that a source goes by when it comes from standard input.
pub(crate) const STANDARD_INPUT_NAME: &str = "<stdin>";

/// Gives the files that a source includes. Any `Fn(&Path) -> io::Result<Vec<u8>>` is one.
pub trait Files: Sync {
    /// The bytes of a file. The path is the includer's folder or an include folder, joined with the
    /// name in the directive, without `.` or `folder/..`.
    ///
    /// # Errors
    ///
    /// [`io::ErrorKind::NotFound`] lets the search go on; any other failure ends the compilation.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// The names in a folder. They serve only to find an include that is spelt in the wrong letter
    /// case.
    fn names_in(&self, folder: &Path) -> Vec<OsString> {
        let _ = folder;
        Vec::new()
    }

    /// Whether [`read`](Self::read) gets each path with its `.` and `..`, as DXC would ask for it.
    fn takes_paths_as_written(&self) -> bool {
        false
    }
}

impl<F: Fn(&Path) -> io::Result<Vec<u8>> + Sync> Files for F {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self(path)
    }
}

/// The [`Files`] of the operating system.
#[derive(Clone, Copy, Debug, Default)]
pub struct FileSystem;

impl Files for FileSystem {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let file = fs::File::open(path)?;
        read_bounded(&file, file.metadata()?.len())
    }

    fn names_in(&self, folder: &Path) -> Vec<OsString> {
        fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.file_name())
            .collect()
    }
}

/// Stops reading one byte past the limit on a source, since a device or a pipe may never end.
pub(crate) fn read_bounded(reader: impl Read, expected_bytes: u64) -> io::Result<Vec<u8>> {
    let most = lanec_source::limits::SOURCE_BYTES as u64 + 1;
    let mut bytes = Vec::with_capacity(expected_bytes.min(most) as usize);
    reader.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A program to compile. Text is UTF-8, or what its byte-order mark says.
///
/// ```
/// use std::{io, path::Path};
/// use lanec::{Compiler, Options, Source, Target};
///
/// let headers = |path: &Path| match path.to_str() {
///     Some("colours.hlsli") => Ok(b"static const float4 red = float4(1, 0, 0, 1);".to_vec()),
///     _ => Err(io::ErrorKind::NotFound.into()),
/// };
/// let text = "#include \"colours.hlsli\"\nfloat4 main() : SV_Target { return red; }";
/// let source = Source::new("red.hlsl", text).files(&headers);
/// let output = Compiler::new().compile(&source, &Options::new(Target::VULKAN))?;
/// assert_eq!(output.files_read(), ["red.hlsl", "colours.hlsli"].map(Path::new));
/// # Ok::<(), lanec::Error>(())
/// ```
#[derive(Clone)]
pub struct Source<'a> {
    pub(crate) name: PathBuf,
    pub(crate) module: Option<&'a Module>,
    /// The sources that are linked, where there are several.
    pub(crate) parts: &'a [Source<'a>],
    contents: Option<&'a [u8]>,
    files: Option<&'a dyn Files>,
    /// A build's headers, which its jobs share. Includes are read from here and not from `files`.
    shared_headers: Option<&'a (dyn lanec_source::FileSystem + Sync)>,
}

impl<'a> Source<'a> {
    /// A source in memory, which can include nothing until it is given [`files`](Self::files). Its
    /// name stands in diagnostics and tells its language.
    pub fn new(name: impl Into<PathBuf>, contents: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Source {
            name: name.into(),
            module: None,
            parts: &[],
            contents: Some(contents.as_ref()),
            files: None,
            shared_headers: None,
        }
    }

    /// A source that is read when it is compiled. It and its includes come from the [`FileSystem`].
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Source { contents: None, ..Source::new(path, "").files(&FileSystem) }
    }

    /// Kernels that a program has [built](crate::build).
    pub fn module(module: &'a Module) -> Self {
        Source { module: Some(module), ..Source::new("<built>", "") }
    }

    /// Sources of kernels that become one module, in any mixture of languages. Each may use the
    /// functions and variables of the others that are not `static`.
    pub fn linked(parts: &'a [Source<'a>]) -> Self {
        match parts {
            [] => Source::new("<linked>.cl", ""),
            [only] => only.clone(),
            [first, ..] => Source { parts, ..Source::new(&first.name, "") },
        }
    }

    /// Reads every file through `files`.
    #[must_use]
    pub fn files(self, files: &'a dyn Files) -> Self {
        Source { files: Some(files), ..self }
    }

    #[cfg(feature = "cli")]
    pub(crate) fn shared_headers(self, headers: &'a (dyn lanec_source::FileSystem + Sync)) -> Self {
        Source { shared_headers: Some(headers), ..self }
    }

    pub(crate) fn bytes(&self) -> io::Result<Cow<'a, [u8]>> {
        self.contents.map_or_else(
            || self.read_file(&self.name).map(Cow::Owned),
            |contents| Ok(contents.into()),
        )
    }

    fn read_file(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.files.ok_or(io::ErrorKind::NotFound)?.read(path)
    }
}

/// The way from a compilation's own stack back to that of its caller.
pub(crate) type Caller = corosensei::Yielder<(), std::convert::Infallible>;

/// A source's files as the preprocessor asks for them. [`Files`] run on the caller's stack, since
/// they may call into a runtime such as .NET or Go, which checks that the stack is its thread's.
pub(crate) struct Includes<'a> {
    pub(crate) source: &'a Source<'a>,
    pub(crate) caller: &'a Caller,
}

impl lanec_source::FileSystem for Includes<'_> {
    fn read(&self, path: &Path) -> io::Result<SourceText> {
        let Includes { source, caller } = *self;
        match source.shared_headers {
            Some(shared) => shared.read(path),
            None => {
                caller.on_parent_stack(|| source.read_file(path)).map(|it| SourceText::decode(&it))
            }
        }
    }

    fn entries(&self, folder: &Path) -> Vec<OsString> {
        match (self.source.shared_headers, self.source.files) {
            (Some(shared), _) => shared.entries(folder),
            (None, Some(files)) => self.caller.on_parent_stack(|| files.names_in(folder)),
            (None, None) => Vec::new(),
        }
    }

    fn takes_paths_as_written(&self) -> bool {
        self.source.files.is_some_and(Files::takes_paths_as_written)
    }
}

impl fmt::Debug for Source<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Source").field("name", &self.name).finish_non_exhaustive()
    }
}
