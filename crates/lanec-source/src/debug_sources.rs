//! The files of a compilation and the positions in them, as debug information names them.

use std::path::Path;

use rustc_hash::FxHashMap;

use crate::{SourceMap, Span};

pub struct DebugFile<'a> {
    pub path: String,
    /// A file has none if only a `#line` directive names it.
    pub text: Option<&'a str>,
}

/// Lines and columns count from 1. A column counts bytes, as clang's does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct DebugPosition {
    /// The index among [`DebugSources::files`].
    pub file: usize,
    pub line: u32,
    pub column: u32,
}

pub struct DebugSources<'a> {
    /// The main file is the first. The list is never empty.
    pub files: Vec<DebugFile<'a>>,
    map: &'a SourceMap,
    /// For each file of the map, its index in `files`.
    stored: Vec<usize>,
    /// Renumbered lines do not match any text, so their paths have entries of their own.
    renumbered: FxHashMap<&'a Path, usize>,
}

impl<'a> DebugSources<'a> {
    /// Each of `prefixes` is a start of a path and what replaces it. The last that fits is used.
    pub fn new(map: &'a SourceMap, prefixes: &[(String, String)]) -> Self {
        let mut files = Vec::new();
        let mut add = |path: &Path, text| {
            files.push(DebugFile { path: replace_prefix(&path.to_string_lossy(), prefixes), text });
            files.len() - 1
        };
        let stored =
            map.texts_read().map(|read| read.map_or(0, |(path, text)| add(path, Some(text))));
        let stored = stored.collect();
        let mut renumbered = FxHashMap::default();
        for path in map.renumbered_paths() {
            renumbered.entry(path).or_insert_with(|| add(path, None));
        }
        if files.is_empty() {
            files.push(DebugFile { path: String::new(), text: None });
        }
        DebugSources { files, map, stored, renumbered }
    }

    /// Where a span starts, or where the outermost macro that made it was called.
    pub fn position(&self, span: Span) -> Option<DebugPosition> {
        let found = self.map.find_line(span)?;
        let file =
            if found.is_renumbered { self.renumbered[found.path] } else { self.stored[found.file] };
        Some(DebugPosition { file, line: found.number, column: found.bytes_before + 1 })
    }
}

/// Applies the last of `prefixes` that fits a path.
pub fn replace_prefix(path: &str, prefixes: &[(String, String)]) -> String {
    let replaced = |(old, new): &(String, String)| Some(new.clone() + path.strip_prefix(old)?);
    prefixes.iter().rev().find_map(replaced).unwrap_or_else(|| path.to_owned())
}
