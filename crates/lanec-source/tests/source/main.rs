//! Tests of the preprocessor and diagnostics, through the crate's interface.

mod conditions;
mod diagnostics;
mod expansion;
mod includes;
mod lexing;
mod limits;

use std::ffi::OsString;
use std::io;
use std::path::Path;

use lanec_source::{
    Context, Diagnostic, FileSystem, PreprocessOptions, SourceText, Style, Token, TokenKind,
    preprocess,
};

/// Paths and their contents.
struct Files<'a>(&'a [(&'a str, &'a str)]);

impl FileSystem for Files<'_> {
    fn read(&self, path: &Path) -> io::Result<SourceText> {
        let (_, text) = self
            .0
            .iter()
            .find(|(name, _)| Path::new(name) == path)
            .ok_or(io::ErrorKind::NotFound)?;
        Ok(SourceText::decode(text.as_bytes()))
    }

    fn entries(&self, folder: &Path) -> Vec<OsString> {
        let folder = folder.strip_prefix(".").unwrap_or(folder);
        self.0
            .iter()
            .filter_map(|(name, _)| {
                Some(Path::new(name).strip_prefix(folder).ok()?.iter().next()?.into())
            })
            .collect()
    }
}

struct Run {
    context: Context,
    tokens: Vec<Token>,
}

impl Run {
    fn with(source: impl AsRef<[u8]>, options: &PreprocessOptions, files: &[(&str, &str)]) -> Run {
        let mut context = Context::default();
        let tokens =
            preprocess(&mut context, Path::new("main.c"), source.as_ref(), options, &Files(files))
                .tokens;
        let tokens = tokens.to_vec(&mut context.names);
        Run { context, tokens }
    }

    fn of(source: impl AsRef<[u8]>) -> Run {
        Run::with(source, &PreprocessOptions::default(), &[])
    }

    /// The tokens, a space between each two.
    fn text(&self) -> String {
        let spell = |token: &Token| match token.kind {
            TokenKind::Pragma => "<pragma",
            TokenKind::PragmaEnd => "pragma>",
            _ => token.spelling(&self.context.names),
        };
        self.tokens[..self.tokens.len() - 1].iter().map(spell).collect::<Vec<_>>().join(" ")
    }

    fn messages(&self) -> Vec<String> {
        let message = |diagnostic: &Diagnostic| match self.context.sources.location(diagnostic.span)
        {
            Some(place) => format!("{}:{}: {}", place.line, place.column, diagnostic.message),
            None => diagnostic.message.clone(),
        };
        self.context.diagnostics.iter().map(message).collect()
    }

    #[track_caller]
    fn clean_text(&self) -> String {
        assert_eq!(self.context.render_diagnostics(Style::Dxc), "");
        self.text()
    }
}

#[track_caller]
fn check(source: &str, expected: &str) {
    assert_eq!(Run::of(source).clean_text(), expected);
}

/// The one diagnostic of `source` starts with `expected`, as `line:column: message`.
#[track_caller]
fn check_error(source: &str, expected: &str) {
    let found = Run::of(source).messages();
    assert!(matches!(&found[..], [only] if only.starts_with(expected)), "{found:?}");
}
