//! `lanec dxc`, which stands in for DXC in a build.

use std::ffi::OsString;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use lanec_dxil::Container;

use super::messages::Messages;
use super::outputs::{self, Outputs};
use super::streams::Input;
use super::{formats, response_files, streams};
use crate::dxc::{Invocation, Role, dependency_rule};
use crate::target::dxil::take_parts;
use crate::{Compiler, Emit, Error, Output, Part, Source, disassemble};

const HELP: &str = include_str!("dxc-help.txt");

pub(super) fn run(arguments: &[OsString]) -> ExitCode {
    let mut messages = Messages::default();
    let outcome = response_files::expand(arguments).and_then(|(arguments, files_read)| {
        Invocation::parse(&arguments)?.run(files_read, &mut messages)
    });
    messages.finish(outcome)
}

impl Invocation {
    pub(super) fn path(&self, role: Role) -> Option<&Path> {
        self.value(role).map(Path::new)
    }

    fn run(&self, mut files_read: Vec<PathBuf>, messages: &mut Messages) -> Result<(), Error> {
        if self.has(Role::Help) {
            return streams::print(HELP.as_bytes());
        } else if self.has(Role::Version) {
            return streams::print(concat!("lanec ", env!("CARGO_PKG_VERSION"), "\n").as_bytes());
        } else if self.wants_wide_text() {
            return Err(Error::new(
                "`-encoding` takes `utf8` here: only the library gives wide text",
            ));
        }
        let missing = || Error::new("there is no input file: `-help` shows the usage");
        let input = Path::new(self.input()?.ok_or_else(missing)?);
        files_read.push(input.into());
        let (mut files, failure) = match self.build(input, &mut files_read, messages) {
            Ok(files) => (files, None),
            Err(error) => (Vec::new(), Some(error)),
        };
        let Some(path) = self.path(Role::Errors) else {
            return failure.map_or_else(|| outputs::write_all(&files, &files_read), Err);
        };
        files_read.extend(failure.iter().flat_map(|error| error.files_read.clone()));
        let errors = failure.as_ref().map(|error| format!("{error}\n")).unwrap_or_default();
        files.push((path.into(), (std::mem::take(&mut messages.text) + &errors).into_bytes()));
        outputs::write_all(&files, &files_read)?;
        failure.map_or(Ok(()), |_| {
            Err(Error::new(format!("the compilation failed: see `{}`", path.display())))
        })
    }

    /// Gives the files to write, and adds those that it has read to `files_read`.
    fn build(
        &self,
        path: &Path,
        files_read: &mut Vec<PathBuf>,
        messages: &mut Messages,
    ) -> Result<Outputs, Error> {
        let wants_binary = !self.options.parts.is_empty()
            || self.edits_container()
            || [Role::Object, Role::Header, Role::Reflection].iter().any(|&role| self.has(role));
        let emit = match () {
            _ if self.has(Role::Preprocess) => Emit::Preprocessed,
            _ if wants_binary => Emit::Binary,
            _ if self.wants_dependencies() && !self.has(Role::Assembly) => Emit::Preprocessed,
            _ => Emit::Assembly,
        };
        let input = Input::open(path)?;
        let mut output = match self.has(Role::DumpBinary) {
            false if self.has(Role::Recompile) => Invocation::recompile(&input.source(), emit)?,
            true => self.dump(&input.source(), emit)?,
            false => self.compile(&Compiler::new().with_reuse_limit(0), &input.source(), emit)?,
        };
        files_read.extend_from_slice(output.files_read());
        messages.add_output(&output);
        messages.text += &self.opened_files(&output);

        let mut files = match self.edits_container() && emit == Emit::Binary {
            true => self.edit_container(path, &mut output, files_read)?,
            false => Outputs::new(),
        };
        files.extend(self.products(path, emit, &output)?);
        if let Some(listing) = self.path(Role::Assembly).filter(|_| emit == Emit::Binary) {
            files.push((listing.into(), disassemble(output.bytes())?.into_bytes()));
        }
        for &part in self.options.parts.iter().filter(|_| emit == Emit::Binary) {
            files.push(self.part_file(part, &output)?);
        }
        if let Some(path) = self.path(Role::Reflection) {
            files.push((path.into(), formats::reflection(&output)?.into_bytes()));
        }
        if self.wants_dependencies() {
            files.push(self.dependency_file(path, &output)?);
        }
        Ok(files)
    }

    /// Takes a binary as if it had just been compiled. One without a valid digest never gets one.
    fn dump(&self, source: &Source, emit: Emit) -> Result<Output, Error> {
        let refusal =
            |cause: &dyn Display| Error::new(format!("`{}`: {cause}", source.name.display()));
        if emit == Emit::Preprocessed {
            return Err(refusal(&"a binary cannot be preprocessed"));
        }
        let given = source.bytes().map_err(|cause| refusal(&cause))?;
        let mut bytes = given.to_vec();
        let mut parts = Vec::new();
        match Container::parse(&given) {
            Ok(mut container) => {
                let part_count = container.parts.len();
                parts = take_parts(&mut container, &self.options);
                if container.parts.len() < part_count {
                    let is_signed = Container::is_signed(&given);
                    bytes = if is_signed {
                        container.to_bytes()
                    } else {
                        container.to_unsigned_bytes()
                    };
                }
            }
            Err(fault) if emit == Emit::Binary => return Err(refusal(&fault)),
            Err(_) => {}
        }
        if emit == Emit::Assembly {
            bytes = disassemble(&bytes)?.into_bytes();
        }
        Ok(Output::of_binary(bytes, parts))
    }

    fn part_file(&self, part: Part, output: &Output) -> Result<(PathBuf, Vec<u8>), Error> {
        let path = self.value(Role::Part(part)).unwrap_or_default();
        let what = match part {
            Part::Pdb => "debug information, for want of `-Zi` or `-Zs`,",
            Part::Hash => "hash",
            Part::Reflection => "reflection",
            Part::RootSignature => "root signature",
        };
        let missing = || Error::new(format!("there is no {what} to write to `{path}`"));
        let bytes = output.part(part).ok_or_else(missing)?.to_vec();
        if part == Part::Pdb && self.options.debug.pdb_file().is_none() {
            let folder = Path::new(path.strip_suffix('\\').unwrap_or(path));
            return Ok((folder.join(self.pdb_name(output).unwrap_or_default()), bytes));
        }
        Ok((path.into(), bytes))
    }

    /// Gives the files that hold the output's bytes: the binary, its C header, or the text.
    fn products(&self, input: &Path, emit: Emit, output: &Output) -> Result<Outputs, Error> {
        let path = match emit {
            Emit::Binary => self.path(Role::Object).map(PathBuf::from),
            Emit::Assembly => Some(self.value(Role::Assembly).unwrap_or("-").into()),
            _ => {
                let named = self.path(Role::PreprocessedFile).or(self.path(Role::Object));
                self.has(Role::Preprocess)
                    .then(|| named.map_or_else(|| input.with_extension("i"), PathBuf::from))
            }
        };
        let mut files = Vec::from_iter(path.map(|path| (path, output.bytes().to_vec())));
        if let Some(path) = self.path(Role::Header).filter(|_| emit == Emit::Binary) {
            let by_entry = format!("g_{}", self.options.entry.as_deref().unwrap_or_default());
            let header = formats::c_header(
                self.value(Role::HeaderVariable).unwrap_or(&by_entry),
                output.bytes(),
            )?;
            files.push((path.into(), header.into_bytes()));
        }
        Ok(files)
    }

    fn dependency_file(&self, input: &Path, output: &Output) -> Result<(PathBuf, Vec<u8>), Error> {
        let product = [Role::Object, Role::Header, Role::Assembly]
            .into_iter()
            .find_map(|role| self.path(role));
        let path = match self.path(Role::DependencyFile) {
            Some(path) => path.into(),
            None if self.has(Role::WriteDependencies) => input.with_extension("d"),
            None => "-".into(),
        };
        Ok((path, dependency_rule(product.unwrap_or(input), output.files_read())?.into_bytes()))
    }
}
