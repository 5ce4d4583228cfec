//! Internal to lanec: files, spans, interned names, diagnostics, the lexer and the C preprocessor.
#![forbid(unsafe_code)]

mod span;

pub use span::Span;
