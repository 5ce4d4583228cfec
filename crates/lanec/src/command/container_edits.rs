//! The flags of `lanec dxc` that work on a finished container: its root signature, its private
//! data, and the sources that it keeps.

use std::io;
use std::path::{Path, PathBuf};

use lanec_dxil::{Container, Pdb};

use super::outputs::Outputs;
use crate::dxc::{Invocation, Role};
use crate::{Compiler, Emit, Error, Output, Source};

const EDITS: [Role; 5] = [
    Role::SetRootSignature,
    Role::VerifyRootSignature,
    Role::ExtractRootSignature,
    Role::SetPrivate,
    Role::GetPrivate,
];

fn fault(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::new(format!("`{}`: {cause}", path.display()))
}

impl Invocation {
    pub(super) fn edits_container(&self) -> bool {
        EDITS.into_iter().any(|role| self.has(role))
    }

    /// Changes the output as the flags ask, and gives the files that come out of it.
    pub(super) fn edit_container(
        &self,
        input: &Path,
        output: &mut Output,
        files_read: &mut Vec<PathBuf>,
    ) -> Result<Outputs, Error> {
        let mut read = |path: &Path| {
            files_read.push(path.into());
            std::fs::read(path).map_err(|cause| fault(path, cause))
        };
        let mut container = Container::parse(&output.bytes).map_err(|cause| fault(input, cause))?;
        for role in [Role::VerifyRootSignature, Role::SetRootSignature] {
            let Some(path) = self.path(role) else { continue };
            let holder = read(path)?;
            let holder = Container::parse(&holder).map_err(|cause| fault(path, cause))?;
            let root_signature = holder
                .part(Container::ROOT_SIGNATURE)
                .ok_or_else(|| fault(path, "it has no root signature"))?;
            let mut joined = container.clone();
            joined.remove(Container::ROOT_SIGNATURE);
            joined.insert(Container::ROOT_SIGNATURE, root_signature.into());
            joined.check_root_signature().map_err(|cause| fault(path, cause))?;
            if role == Role::SetRootSignature {
                container = joined;
            }
        }
        let mut files = Outputs::new();
        if let Some(path) = self.path(Role::GetPrivate) {
            let private = container
                .part(Container::PRIVATE)
                .ok_or_else(|| fault(input, "it has no private data"))?;
            files.push((path.into(), private.into()));
        }
        if let Some(path) = self.path(Role::SetPrivate) {
            container.remove(Container::PRIVATE);
            container.insert(Container::PRIVATE, read(path)?);
        }
        output.bytes = match self.has(Role::ExtractRootSignature) {
            true => container
                .root_signature()
                .ok_or_else(|| fault(input, "it has no root signature"))?,
            false if Container::is_signed(&output.bytes) => container.to_bytes(),
            false => container.to_unsigned_bytes(),
        };
        Ok(files)
    }

    /// Compiles the sources that a PDB keeps, with the flags that it keeps.
    pub(super) fn recompile(input: &Source, emit: Emit) -> Result<Output, Error> {
        let bytes = input.bytes().map_err(|cause| fault(&input.name, cause))?;
        let Pdb { sources, command_line, .. } =
            Pdb::read(&bytes).map_err(|cause| fault(&input.name, cause))?;
        let (name, text) =
            sources.files.first().ok_or_else(|| fault(&input.name, "it keeps no sources"))?;
        let pairs = sources.arguments.iter().flat_map(|(name, value)| {
            [(!name.is_empty()).then(|| format!("-{name}")), Some(value.clone())]
        });
        let words = if command_line.is_empty() { pairs.flatten().collect() } else { command_line };
        let plain = |path: &str| path.replace('\\', "/").trim_start_matches("./").to_owned();
        let files = |path: &Path| {
            let wanted = plain(&path.to_string_lossy());
            let kept = sources.files.iter().find(|file| plain(&file.0) == wanted);
            kept.map(|file| file.1.as_bytes().to_vec())
                .ok_or_else(|| io::ErrorKind::NotFound.into())
        };
        let source = Source::new(name, text.as_bytes()).files(&files);
        let mut output = Invocation::parse(&words)?.compile(
            &Compiler::new().with_reuse_limit(0),
            &source,
            emit,
        )?;
        output.files_read.clear();
        Ok(output)
    }
}
