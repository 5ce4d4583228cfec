//! `lanec dxc`, which stands in for DXC in a build.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use lanec_source::Style;

use super::messages::Messages;
use super::outputs::{self, Outputs};
use super::streams::Input;
use super::{formats, response_files, streams};
use crate::dxc::{Request, Role};
use crate::{Compiler, Emit, Error, Language, Options, Output, Target, VulkanVersion, dxc};

const HELP: &str = include_str!("dxc-help.txt");

pub(super) fn run(arguments: &[OsString]) -> ExitCode {
    let mut messages = Messages::default();
    let outcome = response_files::expand(arguments).and_then(|(arguments, files_read)| {
        let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
        Invocation::parse(&arguments)?.run(files_read, &mut messages)
    });
    messages.finish(outcome)
}

struct Invocation<'a> {
    compiler: Compiler,
    options: Options,
    requests: Vec<Request<'a>>,
}

impl<'a> Invocation<'a> {
    fn parse(arguments: &[&'a str]) -> Result<Self, Error> {
        let mut options = Options::new(Target::Vulkan(VulkanVersion::V1_0))
            .language(Language::Hlsl)
            .entry("main");
        options.style = Style::Dxc;
        let mut requests = dxc::apply(arguments, &mut options).map_err(Error::new)?;
        if !requests.iter().any(|request| request.role == Role::Spirv) {
            options.target = Target::Dxil;
        }
        options.reflect = requests.iter().any(|request| request.role == Role::Reflection);
        // The older form, `-P FILE`, names the output in the place of a second input.
        if requests.iter().filter(|request| request.role == Role::Input).count() == 2
            && let Some(flag) = requests.iter().position(|request| request.role == Role::Preprocess)
            && let Some(output) =
                requests.get_mut(flag + 1).filter(|request| request.role == Role::Input)
        {
            output.role = Role::PreprocessedFile;
        }
        Ok(Invocation { compiler: Compiler::new(), options, requests })
    }

    fn value(&self, role: Role) -> Option<&'a str> {
        self.requests.iter().rfind(|request| request.role == role).map(|request| request.value)
    }

    fn path(&self, role: Role) -> Option<&'a Path> {
        self.value(role).map(Path::new)
    }

    fn has(&self, role: Role) -> bool {
        self.value(role).is_some()
    }

    fn input(&self) -> Result<&'a Path, Error> {
        let mut inputs = self
            .requests
            .iter()
            .filter(|request| request.role == Role::Input)
            .map(|request| request.value);
        match (inputs.next(), inputs.next()) {
            (Some(input), None) => Ok(Path::new(input)),
            (Some(first), Some(second)) => Err(Error::new(format!(
                "there must be one input, but neither `{first}` nor `{second}` is a known flag"
            ))),
            (None, _) => Err(Error::new("there is no input file: `-help` shows the usage")),
        }
    }

    fn run(&self, mut files_read: Vec<PathBuf>, messages: &mut Messages) -> Result<(), Error> {
        if self.has(Role::Help) {
            return streams::print(HELP.as_bytes());
        } else if self.has(Role::Version) {
            return streams::print(concat!("lanec ", env!("CARGO_PKG_VERSION"), "\n").as_bytes());
        }
        let input = self.input()?;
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
        let wants_binary =
            [Role::Object, Role::Header, Role::Reflection].iter().any(|&role| self.has(role));
        let wants_dependencies =
            [Role::ListDependencies, Role::WriteDependencies, Role::DependencyFile]
                .iter()
                .any(|&role| self.has(role));
        let emit = match () {
            _ if self.has(Role::Preprocess) => Emit::Preprocessed,
            _ if wants_binary => Emit::Binary,
            _ if wants_dependencies && !self.has(Role::Assembly) => Emit::Preprocessed,
            _ => Emit::Assembly,
        };
        let has_profile = self.options.stage.is_some()
            || self.options.is_library
            || self.options.dxil.is_root_signature;
        if emit != Emit::Preprocessed && !has_profile {
            return Err(Error::new("there is no target profile: give one, as in `-T cs_6_0`"));
        }

        let input = Input::open(path)?;
        let compile =
            |emit| self.compiler.compile(&input.source(), &self.options.clone().emit(emit));
        let output = compile(emit)?;
        files_read.extend_from_slice(output.files_read());
        messages.add_output(&output);
        if self.has(Role::ListIncludes) {
            messages.text.extend(
                output.files_read()[1..]
                    .iter()
                    .map(|file| format!("Opening file [{}]\n", file.display())),
            );
        }

        let mut files = self.products(path, emit, &output)?;
        if let Some(listing) = self.path(Role::Assembly).filter(|_| emit == Emit::Binary) {
            files.push((listing.into(), compile(Emit::Assembly)?.into_bytes()));
        }
        if let Some(path) = self.path(Role::Reflection) {
            files.push((path.into(), formats::reflection(&output)?.into_bytes()));
        }
        if wants_dependencies {
            files.push(self.dependency_file(path, &output)?);
        }
        Ok(files)
    }

    /// The files that hold the output's bytes.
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
        Ok((
            path,
            formats::dependency_rule(product.unwrap_or(input), output.files_read())?.into_bytes(),
        ))
    }
}
