//! `#include`, and the stack of open files.

use std::path::Path;

use super::{Fatal, Preprocessor, Result};
use crate::lexer::Lexer;
use crate::source_map::FileId;
use crate::{Diagnostic, SourceText, Span, limits};

/// What opening a file counts for at least, so that the limit on source also bounds the number of
/// inclusions.
const LEAST_BYTES_PER_FILE: usize = 1024;

/// What diagnostics call the text that options stand for.
pub(super) const COMMAND_LINE: &str = "<command line>";

pub(super) struct OpenFile {
    /// An index into `headers`.
    pub(super) header: usize,
    /// The `-I` folder after the one that held it, where `#include_next` starts.
    pub(super) next_folder: usize,
    /// The number of conditionals that were open before this file.
    pub(super) outer_conditionals: usize,
    pub(super) first_token_address: u32,
    includer: Lexer,
}

impl Preprocessor<'_> {
    pub(super) fn open_main_file(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        let header = self.add_header(path, SourceText::decode(bytes), Span::NONE)?;
        self.open_file(header, 0, Span::NONE)
    }

    /// Opens a text of `#include` lines, as if it were the main file's first include. It lies in the
    /// working folder, so that is searched first.
    pub(super) fn open_first_includes(&mut self) -> Result<()> {
        let names = self.options.first_includes;
        if names.is_empty() {
            return Ok(());
        }
        let text: String = names.iter().map(|name| format!("#include \"{name}\"\n")).collect();
        let header = self.add_header(Path::new(COMMAND_LINE), text.into(), Span::NONE)?;
        self.context.sources.mark_generated(self.headers.all[header].file);
        self.open_file(header, 0, Span::NONE)
    }

    pub(super) fn include(&mut self, directive: Span, is_next: bool) -> Result<()> {
        let (name, span) = match self.lexer.header_name() {
            Some(written) => {
                self.expect_end_of_directive();
                written
            }
            None => self.computed_header_name(directive)?,
        };
        let Some(found) = self.find_header(&name, span, is_next)? else {
            let bare = name.trim_matches(['"', '<', '>']);
            let error = Diagnostic::error(span, format!("cannot find the included file `{bare}`"));
            self.report(error.with_help("name the folder that holds it with `-I`"));
            return Err(Fatal);
        };
        let header = &self.headers.all[found.header];
        let (is_once, guard) = (header.is_once, header.guard);
        if is_once || guard.map_or(Ok(false), |guard| self.is_defined(guard))? {
            return Ok(());
        } else if self.open_files.len() >= limits::INCLUDE_DEPTH {
            return Err(self.past_limit(span, "the include depth", limits::INCLUDE_DEPTH));
        }
        self.open_file(found.header, found.next_folder, span)
    }

    pub(super) fn header_exists(&mut self, name: &str, span: Span, is_next: bool) -> Result<bool> {
        Ok(self.find_header(name, span, is_next)?.is_some())
    }

    /// Ends the open file, and returns whether there is an includer to go on with.
    #[inline(never)]
    pub(super) fn close_file(&mut self) -> bool {
        self.end_passage();
        if let Some(comment) = self.lexer.unclosed_comment.take() {
            self.error(comment, "this comment has no closing `*/`");
        }
        let outer_conditionals = self.open_files.last().map_or(0, |file| file.outer_conditionals);
        for conditional in self.conditionals.split_off(outer_conditionals) {
            self.error(conditional.span, "this conditional has no `#endif`");
        }
        let has_includer = self.open_files.len() > 1;
        if let Some(file) = self.open_files.pop_if(|_| has_includer) {
            self.lexer = file.includer;
            self.header_ends.push(self.output.len());
            self.apply_warning_pragmas();
        }
        has_includer
    }

    /// Runs `work` with the lexer on a text that no file holds.
    pub(super) fn with_generated_text<T>(
        &mut self,
        origin: &str,
        text: &str,
        made_at: Span,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let file = self.context.sources.store(Path::new(origin), text.to_owned().into(), false);
        let lexer = self.lexer_for(file, made_at)?;
        let outer = std::mem::replace(&mut self.lexer, lexer);
        let result = work(self);
        self.lexer = outer;
        result
    }

    pub(super) fn past_source_limit(&mut self, span: Span) -> Fatal {
        self.past_limit(span, "the size of the source in bytes", limits::SOURCE_BYTES)
    }

    fn computed_header_name(&mut self, directive: Span) -> Result<(String, Span)> {
        let line = self.rest_of_line();
        let span =
            self.scratch[line.clone()].last().map_or(directive, |last| directive.to(last.span));
        let expanded = self.expand_in_isolation(line.clone(), span)?;
        let name = self.spell_expanded(expanded, span)?;
        self.scratch.truncate(line.start);
        Ok((name, span))
    }

    fn open_file(&mut self, header: usize, next_folder: usize, included_at: Span) -> Result<()> {
        let mut lexer = self.lexer_for(self.headers.all[header].file, included_at)?;
        lexer.next_byte();
        self.open_files.push(OpenFile {
            header,
            next_folder,
            outer_conditionals: self.conditionals.len(),
            first_token_address: lexer.rest().start,
            includer: std::mem::replace(&mut self.lexer, lexer),
        });
        Ok(())
    }

    fn lexer_for(&mut self, file: FileId, included_at: Span) -> Result<Lexer> {
        self.source_bytes += self.context.sources.text(file).len().max(LEAST_BYTES_PER_FILE);
        match self.context.sources.include(file, included_at) {
            Some(span) if self.source_bytes <= limits::SOURCE_BYTES => {
                Ok(Lexer::new(self.context.sources.source(file), span.start))
            }
            _ => Err(self.past_source_limit(included_at)),
        }
    }
}
