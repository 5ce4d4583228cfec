//! Errors and warnings: what they say, which are kept, and how they are shown.

mod policy;
mod render;
mod suggest;

use std::fmt::Display;
use std::sync::Arc;

pub use policy::WarningPolicy;
pub(crate) use policy::{PragmaPolicy, Treatment};
pub use render::Style;
pub use suggest::suggest;

use crate::{Span, TokenList, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Warning,
    Error,
}

/// Why a diagnostic was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiagnosticKind {
    /// The program is wrong.
    Invalid,
    /// The program may be right, but uses something that lanec lacks.
    Unsupported,
    /// The program passes one of lanec's limits.
    Limit,
    /// A warning, by the name that `-Wno-NAME` takes. Its severity may have been raised.
    Warning(&'static str),
}

/// A second place that helps to explain a diagnostic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub span: Span,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Diagnostic {
    pub severity: Severity,
    pub kind: DiagnosticKind,
    pub span: Span,
    pub message: String,
    pub labels: Vec<Label>,
    pub notes: Vec<String>,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        let severity = Severity::Error;
        let kind = DiagnosticKind::Invalid;
        Diagnostic {
            severity,
            kind,
            span,
            message: message.into(),
            labels: Vec::new(),
            notes: Vec::new(),
            help: None,
        }
    }

    pub fn warning(name: &'static str, span: Span, message: impl Into<String>) -> Self {
        Diagnostic {
            severity: Severity::Warning,
            kind: DiagnosticKind::Warning(name),
            ..Self::error(span, message)
        }
    }

    /// An error in a program that lanec can still give a meaning. `-Wno-error=NAME` makes it a
    /// warning and `-Wno-NAME` silences it, but `-w` does neither.
    pub fn error_by_default(name: &'static str, span: Span, message: impl Into<String>) -> Self {
        Diagnostic { kind: DiagnosticKind::Warning(name), ..Self::error(span, message) }
    }

    /// The error "`what` is not supported yet".
    pub fn unsupported(span: Span, what: impl Display) -> Self {
        Diagnostic {
            kind: DiagnosticKind::Unsupported,
            ..Self::error(span, format!("{what} is not supported yet"))
        }
    }

    pub fn limit(span: Span, message: impl Into<String>) -> Self {
        Diagnostic { kind: DiagnosticKind::Limit, ..Self::error(span, message) }
    }

    pub fn with_label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push(Label { span, text: text.into() });
        self
    }

    pub fn with_note(mut self, text: impl Into<String>) -> Self {
        self.notes.push(text.into());
        self
    }

    pub fn with_help(mut self, text: impl Into<String>) -> Self {
        self.help = Some(text.into());
        self
    }

    /// Adds "did you mean ...?" when one of `candidates` is close to `misspelt`.
    pub fn with_suggestion<'a>(
        self,
        misspelt: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        match suggest(misspelt, candidates) {
            Some(name) => self.with_help(format!("did you mean `{name}`?")),
            None => self,
        }
    }
}

/// The diagnostics of one compilation, in the order made.
#[derive(Default)]
pub struct Diagnostics {
    pub policy: WarningPolicy,
    pub(crate) pragmas: PragmaPolicy,
    pub(crate) tokens: Arc<TokenList>,
    /// While a checkpoint is being prepared, each diagnostic as it was pushed, ignored or not.
    pub(crate) journal: Option<Vec<Diagnostic>>,
    kept: Vec<Diagnostic>,
    errors: usize,
    warnings: usize,
}

impl Diagnostics {
    /// Adds a diagnostic, unless it is an ignored warning, a repeat, or past
    /// [`limits::DIAGNOSTICS`].
    pub fn push(&mut self, mut diagnostic: Diagnostic) {
        if let Some(journal) = &mut self.journal {
            journal.push(diagnostic.clone());
        }
        let Some(severity) = self.severity_of(&diagnostic) else { return };
        diagnostic.severity = severity;
        diagnostic.span = self.tokens.resolve(diagnostic.span);
        for label in &mut diagnostic.labels {
            label.span = self.tokens.resolve(label.span);
        }
        let is_error = diagnostic.severity == Severity::Error;
        let count = if is_error { &mut self.errors } else { &mut self.warnings };
        *count += 1;
        if *count <= limits::DIAGNOSTICS {
            if !self.kept.contains(&diagnostic) {
                self.kept.push(diagnostic);
            }
        } else if is_error && *count == limits::DIAGNOSTICS + 1 {
            let message =
                format!("too many errors: only the first {} are shown", limits::DIAGNOSTICS);
            self.kept.push(Diagnostic::limit(Span::NONE, message));
        }
    }

    /// The severity that the options and pragmas give a diagnostic, unless they have it ignored.
    pub(crate) fn severity_of(&self, diagnostic: &Diagnostic) -> Option<Severity> {
        let DiagnosticKind::Warning(name) = diagnostic.kind else {
            return Some(diagnostic.severity);
        };
        let by_pragma = self.pragmas.treatment(name, self.tokens.resolve(diagnostic.span));
        match self.policy.treatment(name, diagnostic.severity, by_pragma) {
            Treatment::Ignore => None,
            Treatment::Warn => Some(Severity::Warning),
            Treatment::Fail => Some(Severity::Error),
        }
    }

    pub(crate) fn would_fail(&self, diagnostic: &Diagnostic) -> bool {
        self.severity_of(diagnostic) == Some(Severity::Error)
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// The number of errors pushed, kept or not: it grows with every one.
    pub fn error_count(&self) -> usize {
        self.errors
    }

    /// Whether further errors would be dropped, so that looking for more is wasted work.
    pub fn is_full(&self) -> bool {
        self.errors > limits::DIAGNOSTICS
    }

    pub fn is_empty(&self) -> bool {
        self.kept.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Diagnostic> {
        self.kept.iter()
    }
}
