//! Finds the file that an `#include` names. Each path is asked of the file system once.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashMap;

use super::passage::FilePassages;
use super::{Fatal, Preprocessor, Result};
use crate::source_map::FileId;
use crate::{Diagnostic, SourceText, Span, Symbol, limits};

/// A typical file has this many bytes for each name that no earlier file has.
const BYTES_PER_NEW_NAME: usize = 100;

/// A typical file has this many bytes for each of its tokens.
const BYTES_PER_TOKEN: usize = 4;

/// A file that has been read.
pub(super) struct Header {
    pub(super) file: FileId,
    /// Whether it has said `#pragma once`.
    pub(super) is_once: bool,
    /// A macro that, when defined, leaves nothing of the file.
    pub(super) guard: Option<Symbol>,
    pub(super) passages: Option<FilePassages>,
}

#[derive(Default)]
pub(super) struct Headers {
    pub(super) all: Vec<Header>,
    by_path: FxHashMap<OsString, Option<usize>>,
}

pub(super) struct Found {
    pub(super) header: usize,
    pub(super) next_folder: usize,
}

impl Preprocessor<'_> {
    /// Looks for `"name"` beside the open files, innermost first, and then in the `-I` folders; for
    /// `<name>`, in the other order. Only if that fails is letter case ignored.
    pub(super) fn find_header(
        &mut self,
        delimited: &str,
        span: Span,
        is_next: bool,
    ) -> Result<Option<Found>> {
        let inside = |open: char, close: char| delimited.strip_prefix(open)?.strip_suffix(close);
        let Some(name) =
            inside('"', '"').or_else(|| inside('<', '>')).filter(|name| !name.is_empty())
        else {
            self.error(span, "expected a file name in \"quotes\" or <angle brackets>");
            return Err(Fatal);
        };
        let name = name.replace('\\', "/");
        let first_folder =
            self.open_files.last().filter(|_| is_next).map_or(0, |file| file.next_folder);
        let includers = if is_next { 0 } else { self.open_files.len() };
        let places = includers + self.options.include_folders.len() - first_folder;
        let first_place = if delimited.starts_with('<') { includers } else { 0 };
        for ignores_case in [false, true] {
            for place in (first_place..places).chain(0..first_place) {
                let (folder, next_folder) = match place.checked_sub(includers) {
                    Some(index) => (
                        &*self.options.include_folders[first_folder + index],
                        first_folder + index + 1,
                    ),
                    None => (self.folder_of_open_file(includers - 1 - place), 0),
                };
                let path = match ignores_case {
                    true => self.path_in_any_case(folder, Path::new(&name)),
                    false => Some(folder.join(&name)),
                };
                let Some(path) = path.map(|path| self.spelling_to_ask(&path)) else { continue };
                if let Some(header) = self.read_header(&path, span)? {
                    if ignores_case {
                        let message = format!(
                            "the file's name differs in letter case: it is `{}`",
                            path.display()
                        );
                        self.report(Diagnostic::warning("nonportable-include-path", span, message));
                    }
                    return Ok(Some(Found { header, next_folder }));
                }
            }
        }
        self.builtin_header(&name, span)
    }

    fn builtin_header(&mut self, name: &str, span: Span) -> Result<Option<Found>> {
        let Some((_, text)) = self.options.builtin_headers.iter().find(|it| it.0 == name) else {
            return Ok(None);
        };
        let path = self.spelling_to_ask(&Path::new("lanec-include").join(name));
        let header = match self.headers.by_path.get(path.as_os_str()) {
            Some(&Some(known)) => known,
            _ => self.add_header(&path, text.to_string().into(), span)?,
        };
        self.context.sources.mark_generated(self.headers.all[header].file);
        Ok(Some(Found { header, next_folder: self.options.include_folders.len() }))
    }

    pub(super) fn add_header(
        &mut self,
        path: &Path,
        source: SourceText,
        span: Span,
    ) -> Result<usize> {
        if source.text.len() > limits::SOURCE_BYTES {
            return Err(self.past_source_limit(span));
        }
        let passages = self.options.cache.map(|cache| self.passages_of(cache, &source));
        if !passages.as_ref().is_some_and(FilePassages::are_known) {
            self.context.names.reserve(source.text.len() / BYTES_PER_NEW_NAME);
            self.output.fresh.reserve(source.text.len() / BYTES_PER_TOKEN);
        }
        let sources = &mut self.context.sources;
        let file = sources.store(path, source, true);
        // Two paths can lead to one file, and `#pragma once` must hold through both.
        let is_once = self.headers.all.iter().any(|other| {
            other.is_once
                && sources.text(other.file) == sources.text(file)
                && sources.path(other.file).file_name() == path.file_name()
        });
        let spelling = self.spelling_to_ask(path).into_os_string();
        self.headers.by_path.insert(spelling, Some(self.headers.all.len()));
        self.headers.all.push(Header { file, is_once, guard: None, passages });
        Ok(self.headers.all.len() - 1)
    }

    fn folder_of_open_file(&self, depth: usize) -> &Path {
        let file = self.headers.all[self.open_files[depth].header].file;
        let path = self.context.sources.path(file);
        // `Path::parent` would drop a `.` at the folder's end.
        match path.to_str().and_then(|path| path.rsplit_once(['/', '\\'])) {
            Some((folder, _)) if self.files.takes_paths_as_written() && !folder.is_empty() => {
                Path::new(folder)
            }
            _ => path.parent().filter(|folder| *folder != "").unwrap_or(Path::new(".")),
        }
    }

    fn spelling_to_ask(&self, path: &Path) -> PathBuf {
        match self.files.takes_paths_as_written() {
            // Windows joins paths with a backslash, which must not make a second name for a file.
            true => path.to_string_lossy().replace('\\', "/").into(),
            false => normalise(path),
        }
    }

    fn read_header(&mut self, path: &Path, span: Span) -> Result<Option<usize>> {
        if let Some(&known) = self.headers.by_path.get(path.as_os_str()) {
            return Ok(known);
        }
        match self.files.read(path) {
            Ok(source) => self.add_header(path, source, span).map(Some),
            Err(error)
                if matches!(
                    error.kind(),
                    ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory
                ) =>
            {
                self.headers.by_path.insert(path.into(), None);
                Ok(None)
            }
            Err(error) => {
                self.error(span, format!("cannot read `{}`: {error}", path.display()));
                Err(Fatal)
            }
        }
    }

    fn path_in_any_case(&self, folder: &Path, name: &Path) -> Option<PathBuf> {
        name.components().try_fold(folder.to_owned(), |folder, component| {
            let Component::Normal(wanted) = component else {
                return Some(normalise(&folder.join(component)));
            };
            let entries = self.files.entries(if folder.as_os_str().is_empty() {
                Path::new(".")
            } else {
                &folder
            });
            let alike = entries.iter().filter(|entry| entry.eq_ignore_ascii_case(wanted));
            Some(folder.join(alike.min_by_key(|entry| (*entry != wanted, *entry))?))
        })
    }
}

/// `path` without `.` and `folder/..`, so that a file system in memory needs no idea of either.
fn normalise(path: &Path) -> PathBuf {
    let mut normal = PathBuf::with_capacity(path.as_os_str().len());
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => _ = normal.pop(),
            _ => normal.push(component),
        }
    }
    normal
}
