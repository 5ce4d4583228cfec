//! What a compilation gives, whether it succeeds or fails.

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

use crate::Diagnostic;
use crate::compilation::PassTimes;
use crate::reflection::Reflection;

/// What a compilation for Direct3D can give beside its container, in the forms that DXC gives.
///
/// ```
/// use lanec::{Compiler, Options, Part, Source, Target};
///
/// let source = Source::new("a.hlsl", r#"[RootSignature("")] [numthreads(1, 1, 1)] void main() {}"#);
/// let options = Options::new(Target::Dxil).part(Part::RootSignature);
/// let output = Compiler::new().compile(&source, &options)?;
/// assert!(output.part(Part::RootSignature).unwrap().starts_with(b"DXBC"));
/// # Ok::<(), lanec::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Part {
    /// Four bytes of flags, and 16 that identify the code to tools such as PIX.
    Hash,
    /// The debug information as a PDB file. The container then holds only the name of the file.
    Pdb,
    /// The names and types that `IDxcUtils::CreateReflection` reads.
    Reflection,
    /// The root signature in a container of its own, if the shader has one.
    RootSignature,
}

/// The result of a compilation that succeeded.
#[derive(Clone, Debug)]
pub struct Output {
    pub(crate) bytes: Vec<u8>,
    pub(crate) parts: Vec<(Part, Vec<u8>)>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) files_read: Vec<PathBuf>,
    pub(crate) reflection: Option<Reflection>,
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command shows them"))]
    pub(crate) pass_times: PassTimes,
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command shows them"))]
    pub(crate) statistics: String,
    /// The files of libLLVM and of the device libraries, which are among `files_read` too.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only a build stamps them"))]
    pub(crate) libraries: BTreeSet<PathBuf>,
}

impl Output {
    /// An output that was read from a file, and not compiled.
    #[cfg(feature = "cli")]
    pub(crate) fn of_binary(bytes: Vec<u8>, parts: Vec<(Part, Vec<u8>)>) -> Output {
        Output {
            bytes,
            parts,
            diagnostics: Vec::new(),
            files_read: Vec::new(),
            reflection: None,
            pass_times: PassTimes::default(),
            statistics: String::new(),
            libraries: BTreeSet::new(),
        }
    }

    /// What [`Options::emit`](crate::Options::emit) asked for. Text is UTF-8, and SPIR-V's words
    /// are little-endian.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Gives the [`bytes`](Self::bytes) without a copy.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// A part that [`Options::part`](crate::Options::part) asked for, if the output has it. It is
    /// here even if a flag has stripped it from the container.
    pub fn part(&self, part: Part) -> Option<&[u8]> {
        self.parts.iter().find(|(kind, _)| *kind == part).map(|(_, bytes)| bytes.as_slice())
    }

    /// The module's interface, if [`Options::reflect`](crate::Options::reflect) asked for it and
    /// the output is a binary or its assembly.
    pub fn reflection(&self) -> Option<&Reflection> {
        self.reflection.as_ref()
    }

    /// Gives the warnings that the compilation drew.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The source and all that it included, in the order first read, and then libLLVM and the
    /// device libraries if they were used: the files to watch for a rebuild.
    pub fn files_read(&self) -> &[PathBuf] {
        &self.files_read
    }
}

/// Why there is no output. It displays as all its diagnostics, rendered.
///
/// ```
/// use lanec::{Compiler, Options, Source, Target};
///
/// let source = Source::new("typo.hlsl", "float4 main() : SV_Target {\n    return saturat(2.0);\n}");
/// let error = Compiler::new().compile(&source, &Options::new(Target::VULKAN)).unwrap_err();
/// let first = &error.diagnostics()[0];
/// assert_eq!((first.line(), first.column()), (Some(2), Some(12)));
/// assert!(first.rendered().contains("did you mean `saturate`?"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) files_read: Vec<PathBuf>,
}

impl Error {
    /// Makes an error that has no place in a source, as a binding does for a wrong argument.
    pub fn new(message: impl Into<String>) -> Error {
        Error { diagnostics: vec![Diagnostic::error(message.into())], files_read: Vec::new() }
    }

    /// The errors, of which there is at least one, and the warnings.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The files that were read before the compilation stopped.
    pub fn files_read(&self) -> &[PathBuf] {
        &self.files_read
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let text: String = self.diagnostics.iter().map(Diagnostic::rendered).collect();
        formatter.write_str(text.trim_end())
    }
}

impl std::error::Error for Error {}
