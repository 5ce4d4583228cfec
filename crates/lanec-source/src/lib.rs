//! Internal to lanec: files, spans, interned names, diagnostics, the lexer and the C preprocessor.
#![forbid(unsafe_code)]

mod diagnostics;
mod file_system;
mod interner;
mod lexer;
pub mod limits;
pub mod literal;
mod preprocessor;
mod source_map;
mod span;
mod token;

pub use diagnostics::{
    Diagnostic, DiagnosticKind, Diagnostics, Label, Severity, Style, WarningPolicy, suggest,
};
pub use file_system::{FileSystem, NoFiles, SourceText, decode};
pub use interner::{Interner, Symbol};
pub use preprocessor::{
    MacroOption, Predefined, PredefinedLookup, PreprocessOptions, preprocess, print_tokens,
};
pub use source_map::{Location, MacroStep, SourceMap};
pub use span::Span;
pub use token::{Token, TokenKind};

/// What every stage of one compilation shares.
#[derive(Default)]
pub struct Context {
    pub sources: SourceMap,
    pub names: Interner,
    pub diagnostics: Diagnostics,
}

impl Context {
    /// All diagnostics so far, as text for a person.
    pub fn render_diagnostics(&self, style: Style) -> String {
        self.diagnostics
            .iter()
            .map(|diagnostic| diagnostic.render(&self.sources, &self.names, style))
            .collect()
    }
}
