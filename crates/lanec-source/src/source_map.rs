//! One 32-bit address space for all files and macro expansions.
//!
//! Each inclusion of a file takes a range as long as its text. Each expansion takes a range as long
//! as the macro's body, and the tokens copied from the body are moved into it; arguments keep the
//! spans they came with. So a span alone tells where a token was written and through which macros
//! and includes it arrived.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::token_list::{FIRST_TOKEN_ADDRESS, TokenList};
use crate::{SourceText, Span, Symbol};

/// A position as a person reads it. It obeys `#line`; lines and columns count from 1, columns in
/// characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    pub path: &'a Path,
    pub line: u32,
    pub column: u32,
}

/// One macro through which a token arrived.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MacroStep {
    pub name: Symbol,
    /// The place in the macro's definition.
    pub span: Span,
}

/// The line on which a span starts, and the span's bytes within it.
pub(crate) struct Excerpt<'a> {
    pub(crate) location: Location<'a>,
    pub(crate) line: &'a str,
    pub(crate) range: Range<usize>,
}

/// The line on which a span starts.
pub(crate) struct FoundLine<'a> {
    /// The index of the file that holds it, whatever `#line` says.
    pub(crate) file: usize,
    pub(crate) path: &'a Path,
    pub(crate) number: u32,
    pub(crate) is_renumbered: bool,
    pub(crate) bytes_before: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct FileId(u32);

struct File {
    path: PathBuf,
    source: SourceText,
    was_read: bool,
    line_starts: OnceLock<Vec<u32>>,
}

impl File {
    fn text(&self) -> &str {
        &self.source.text
    }

    /// The index of the line that holds `offset`, and the offset at which it starts.
    fn line_at(&self, offset: u32) -> (u32, usize) {
        let starts = self.line_starts.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', self.text().as_bytes());
            std::iter::once(0).chain(breaks.map(|at| at as u32 + 1)).collect()
        });
        let line = starts.partition_point(|&start| start <= offset) - 1;
        (line as u32, starts[line] as usize)
    }
}

struct Inclusion {
    start: u32,
    file: FileId,
    included_at: Span,
    line_directives: Vec<LineDirective>,
}

struct LineDirective {
    /// The index of the first line that it renumbers.
    first_line: u32,
    number: u32,
    path: Option<Arc<Path>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Expansion {
    pub(crate) start: u32,
    pub(crate) name: Symbol,
    pub(crate) body: Span,
    pub(crate) call: Span,
}

/// Turns spans into files, lines and trails.
pub struct SourceMap {
    files: Vec<File>,
    inclusions: Vec<Inclusion>,
    expansions: Vec<Expansion>,
    next_address: u32,
    pub(crate) tokens: Arc<TokenList>,
}

impl Default for SourceMap {
    fn default() -> Self {
        SourceMap {
            files: Vec::new(),
            inclusions: Vec::new(),
            expansions: Vec::new(),
            next_address: 1,
            tokens: Arc::default(),
        }
    }
}

impl SourceMap {
    /// Adds a text that is not preprocessed. Byte `n` of it has the address `span.start + n`.
    /// `None` means that the address space is full.
    pub fn add_file(&mut self, path: &Path, text: SourceText) -> Option<Span> {
        let file = self.store(path, text, true);
        self.include(file, Span::NONE)
    }

    /// Leaves a file out of those that were read.
    pub(crate) fn mark_generated(&mut self, file: FileId) {
        self.files[file.0 as usize].was_read = false;
    }

    /// The main file and all files that were opened for it, in the order first read.
    pub fn files_read(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().filter(|file| file.was_read).map(|file| file.path.as_path())
    }

    /// Where `span` starts; for a span from a macro, where the outermost macro was called.
    pub fn location(&self, span: Span) -> Option<Location<'_>> {
        let address = self.outermost_call(span).start;
        let inclusion = &self.inclusions[self.inclusion_at(address)?];
        let file = self.file(inclusion.file);
        let offset = address - inclusion.start;
        let column = file.text()
            [file.line_at(offset).1..file.text().floor_char_boundary(offset as usize)]
            .chars()
            .count();
        let (path, line) = self.line(span)?;
        Some(Location { path, line, column: column as u32 + 1 })
    }

    /// The path and line of [`SourceMap::location`], which cost less than its column.
    pub fn line(&self, span: Span) -> Option<(&Path, u32)> {
        self.find_line(span).map(|line| (line.path, line.number))
    }

    pub(crate) fn find_line(&self, span: Span) -> Option<FoundLine<'_>> {
        let address = self.outermost_call(span).start;
        let inclusion = &self.inclusions[self.inclusion_at(address)?];
        let file = self.file(inclusion.file);
        let offset = address - inclusion.start;
        let (line, start) = file.line_at(offset);
        let directives = &inclusion.line_directives;
        let last = directives[..directives.partition_point(|it| it.first_line <= line)].last();
        Some(FoundLine {
            file: inclusion.file.0 as usize,
            path: last.and_then(|last| last.path.as_deref()).unwrap_or(&file.path),
            number: last.map_or(line + 1, |last| last.number + (line - last.first_line)),
            is_renumbered: last.is_some(),
            bytes_before: offset - start as u32,
        })
    }

    /// For each file that is stored, its path and text if it was read from somewhere.
    pub(crate) fn texts_read(&self) -> impl Iterator<Item = Option<(&Path, &str)>> {
        self.files.iter().map(|file| file.was_read.then(|| (file.path.as_path(), file.text())))
    }

    /// The path that holds after each `#line` directive.
    pub(crate) fn renumbered_paths(&self) -> impl Iterator<Item = &Path> {
        self.inclusions.iter().flat_map(|inclusion| {
            let own = &self.file(inclusion.file).path;
            inclusion.line_directives.iter().map(move |it| it.path.as_deref().unwrap_or(own))
        })
    }

    /// A span that stays right when a front end has gone on to another source.
    pub fn resolve(&self, span: Span) -> Span {
        self.tokens.resolve(span)
    }

    /// `span` in a file: each end that lies in a macro is moved out to the call.
    pub fn outermost_call(&self, span: Span) -> Span {
        let mut span = self.tokens.resolve(span);
        while let Some(expansion) = self.expansion_at(span.start) {
            span.start = expansion.call.start;
        }
        while let Some(expansion) = self.expansion_at(span.end) {
            span.end = expansion.call.end;
        }
        span
    }

    /// The macros through which the start of `span` arrived, outermost first.
    pub fn macro_trail(&self, span: Span) -> Vec<MacroStep> {
        let mut span = self.tokens.resolve(span);
        let mut trail = Vec::new();
        while let Some(expansion) = self.expansion_at(span.start) {
            let written = |address: u32| address - expansion.start + expansion.body.start;
            let ends_here =
                self.expansion_at(span.end).is_some_and(|other| other.start == expansion.start);
            let end = if ends_here { span.end } else { span.start };
            trail.push(MacroStep {
                name: expansion.name,
                span: Span { start: written(span.start), end: written(end) },
            });
            span = expansion.call;
        }
        trail.reverse();
        trail
    }

    /// The `#include` directives through which `span` arrived, outermost first.
    pub fn include_trail(&self, span: Span) -> Vec<Span> {
        let includer = |span: &Span| {
            let inclusion = self.inclusion_at(self.outermost_call(*span).start)?;
            Some(self.inclusions[inclusion].included_at).filter(|&at| at != Span::NONE)
        };
        let mut trail: Vec<Span> = std::iter::successors(includer(&span), includer).collect();
        trail.reverse();
        trail
    }

    pub(crate) fn excerpt(&self, span: Span) -> Option<Excerpt<'_>> {
        let span = self.outermost_call(span);
        let inclusion = &self.inclusions[self.inclusion_at(span.start)?];
        let file = self.file(inclusion.file);
        let line_start = file.line_at(span.start - inclusion.start).1;
        let line = file.text()[line_start..].lines().next().unwrap_or("");
        let in_line = |address: u32| {
            line.floor_char_boundary((address - inclusion.start) as usize - line_start)
        };
        let range = in_line(span.start)..in_line(span.end.max(span.start));
        Some(Excerpt { location: self.location(span)?, line, range })
    }

    pub(crate) fn store(&mut self, path: &Path, source: SourceText, was_read: bool) -> FileId {
        self.files.push(File {
            path: path.to_owned(),
            source,
            was_read,
            line_starts: OnceLock::new(),
        });
        FileId(self.files.len() as u32 - 1)
    }

    pub(crate) fn text(&self, file: FileId) -> &str {
        self.file(file).text()
    }

    pub(crate) fn source(&self, file: FileId) -> &SourceText {
        &self.file(file).source
    }

    pub(crate) fn path(&self, file: FileId) -> &Path {
        &self.file(file).path
    }

    pub(crate) fn include(&mut self, file: FileId, included_at: Span) -> Option<Span> {
        let span = self.allocate(u32::try_from(self.text(file).len()).ok()?)?;
        self.inclusions.push(Inclusion {
            start: span.start,
            file,
            included_at,
            line_directives: Vec::new(),
        });
        Some(span)
    }

    /// Makes room for one expansion of `body` and returns its first address.
    #[inline]
    pub(crate) fn expand(&mut self, name: Symbol, body: Span, call: Span) -> Option<u32> {
        let start = self.allocate(body.end - body.start)?.start;
        self.expansions.push(Expansion { start, name, body, call });
        Some(start)
    }

    pub(crate) fn expansions(&self) -> &[Expansion] {
        &self.expansions
    }

    /// Adds expansions that together take the next `length` addresses. The limit on expansion
    /// leaves room for them.
    pub(crate) fn add_expansions(&mut self, more: impl Iterator<Item = Expansion>, length: u32) {
        self.expansions.extend(more);
        self.next_address += length;
    }

    /// Gives the line after the one that holds `address` a new number and perhaps a new path.
    pub(crate) fn renumber_lines(&mut self, address: u32, number: u32, path: Option<&Path>) {
        let Some(index) = self.inclusion_at(address) else { return };
        let inclusion = &self.inclusions[index];
        let first_line = self.file(inclusion.file).line_at(address - inclusion.start).0 + 1;
        let directives = &mut self.inclusions[index].line_directives;
        let path = path.map(Arc::from).or_else(|| directives.last()?.path.clone());
        directives.push(LineDirective { first_line, number, path });
    }

    pub(crate) fn next_address(&self) -> u32 {
        self.next_address
    }

    /// Each range owns the address after its last byte too, so that the end of a span tells where
    /// it lies.
    fn allocate(&mut self, length: u32) -> Option<Span> {
        let start = self.next_address;
        self.next_address = start.checked_add(length).filter(|&end| end < FIRST_TOKEN_ADDRESS)? + 1;
        Some(Span { start, end: start + length })
    }

    fn file(&self, file: FileId) -> &File {
        &self.files[file.0 as usize]
    }

    fn inclusion_at(&self, address: u32) -> Option<usize> {
        let index = self
            .inclusions
            .partition_point(|inclusion| inclusion.start <= address)
            .checked_sub(1)?;
        let inclusion = &self.inclusions[index];
        ((address - inclusion.start) as usize <= self.text(inclusion.file).len()).then_some(index)
    }

    fn expansion_at(&self, address: u32) -> Option<&Expansion> {
        let index = self
            .expansions
            .partition_point(|expansion| expansion.start <= address)
            .checked_sub(1)?;
        let expansion = &self.expansions[index];
        (address - expansion.start <= expansion.body.end - expansion.body.start)
            .then_some(expansion)
    }
}
