//! Internal to lanec: files, spans, interned names, diagnostics, the lexer and the C preprocessor.
#![forbid(unsafe_code)]

mod debug_sources;
mod diagnostics;
mod file_system;
mod interner;
mod lexer;
pub mod limits;
pub mod literal;
mod preprocessor;
mod reuse;
mod source_map;
mod span;
mod token;
mod token_list;

pub use debug_sources::{DebugFile, DebugPosition, DebugSources, replace_prefix};
pub use diagnostics::{
    Diagnostic, DiagnosticKind, Diagnostics, Label, Severity, Style, WarningPolicy, suggest,
};
pub use file_system::{FileSystem, NoFiles, SourceText, decode};
pub use interner::{Interner, Symbol};
pub use preprocessor::{
    MacroOption, Predefined, PredefinedLookup, PreprocessOptions, Preprocessed, preprocess,
    print_tokens,
};
pub use reuse::{Cache, CacheStatistics, Checkpoints, LayoutQuestion, run_front_end};
pub use source_map::{Location, MacroStep, SourceMap};
pub use span::Span;
pub use token::{Token, TokenKind};
pub use token_list::{TokenList, token_index};

/// What every stage of one compilation shares.
#[derive(Default)]
pub struct Context {
    /// A parser or checker reads this only to word an error. Otherwise it must [`ask`](Self::ask).
    pub sources: SourceMap,
    pub names: Interner,
    pub diagnostics: Diagnostics,
    /// What the front end has asked about the layout of the source since its last checkpoint.
    answers: Vec<(LayoutQuestion, bool)>,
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
