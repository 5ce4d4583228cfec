//! Names a job's output, within the output folder.

use std::path::{Component, Path, PathBuf};

use itertools::Itertools;

use super::manifest::Body;
use crate::{Emit, Options, Target};

/// The properties that tell one job from another, and so go into the name of its output.
pub(super) struct Variant<'a> {
    pub(super) source: &'a Path,
    pub(super) entry: Option<&'a String>,
    pub(super) permutation: &'a [(String, Body)],
    pub(super) target: &'a str,
    pub(super) options: &'a Options,
}

/// Names an output after its target, source, entry point and macros, as in
/// `vulkan/post/blur.main.RADIUS=4.spv`.
pub(super) fn default_name(variant: &Variant) -> PathBuf {
    let entry = variant.entry.map(portable);
    let macros = variant
        .permutation
        .iter()
        .map(|(name, body)| format!("{}={}", portable(name), portable(body)));
    let name = [variant.stem()]
        .into_iter()
        .chain(entry)
        .chain(macros)
        .chain([variant.extension().into()])
        .join(".");
    [portable(variant.target), variant.folder(), name].iter().collect()
}

/// Replaces each `{placeholder}` of `template`.
pub(super) fn fill(template: &str, variant: &Variant) -> Result<PathBuf, String> {
    let mut parts = template.split('{');
    let mut name = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (placeholder, rest) = part.split_once('}').ok_or("a `{` has no closing `}`")?;
        name += &match (
            placeholder,
            variant.permutation.iter().find(|(name, _)| name == placeholder),
        ) {
            (_, Some((_, body))) => portable(body),
            ("target", _) => portable(variant.target),
            ("folder", _) => variant.folder(),
            ("stem", _) => variant.stem(),
            ("entry", _) => portable(variant.entry.ok_or("`{entry}` needs `entries`")?),
            ("extension", _) => variant.extension().into(),
            _ => {
                let known = "`target`, `folder`, `stem`, `entry`, `extension`, nor a macro of `permutations`";
                return Err(format!("`{{{placeholder}}}` is neither {known}"));
            }
        };
        name += rest;
    }
    // An empty `{folder}` leaves a stray slash.
    let path: PathBuf = name.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    match path.file_name().is_some()
        && path.components().all(|part| matches!(part, Component::Normal(_)))
    {
        true => Ok(path),
        false => Err(format!("`{name}` is no file within the output folder")),
    }
}

impl Variant<'_> {
    fn folder(&self) -> String {
        let parts = self.source.parent().into_iter().flat_map(Path::components);
        parts
            .filter(|part| matches!(part, Component::Normal(_)))
            .map(|part| part.as_os_str().to_string_lossy())
            .join("/")
    }

    /// An extension that tells a stage, as in `sky.vert`, is part of the name.
    fn stem(&self) -> String {
        let extension = self.source.extension().unwrap_or_default();
        let stem = match ["hlsl", "cl", "ll", "bc", "spv"]
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known))
        {
            true => self.source.file_stem(),
            false => self.source.file_name(),
        };
        stem.unwrap_or_default().to_string_lossy().into_owned()
    }

    fn extension(&self) -> &'static str {
        match (self.options.emit, &self.options.target) {
            (Emit::Preprocessed, _) => "i",
            (Emit::Ir, _) => "ir",
            (Emit::Llvm, _) | (_, Target::Llvm) => "ll",
            (Emit::Assembly, _) => "s",
            (Emit::Binary, Target::Vulkan(_) | Target::OpenCl) => "spv",
            (Emit::Binary, Target::Dxil) => "dxil",
            (Emit::Binary, Target::Amdgpu(_)) => "hsaco",
        }
    }
}

/// Gives `text` with only those characters that every file system takes.
fn portable(text: impl ToString) -> String {
    text.to_string()
        .replace(|character: char| !character.is_alphanumeric() && !"+-.".contains(character), "_")
}
