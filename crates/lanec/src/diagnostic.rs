//! Errors and warnings, as a caller sees them.

use std::fmt;
use std::path::Path;

use lanec_source::{Context, DiagnosticKind, Style};

/// Whether a [`Diagnostic`] stops the compilation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Severity {
    /// The program compiles, but may not mean what it says.
    Warning,
    /// There is no output.
    Error,
}

/// An error or a warning. It displays as [`rendered`](Self::rendered).
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Diagnostic {
    severity: Severity,
    name: Option<&'static str>,
    message: String,
    file: Option<String>,
    line: Option<u32>,
    column: Option<u32>,
    rendered: String,
}

impl Diagnostic {
    pub(crate) fn new(
        made: &lanec_source::Diagnostic,
        context: &Context,
        style: Style,
    ) -> Diagnostic {
        let location = context.sources.location(made.span);
        Diagnostic {
            severity: match made.severity {
                lanec_source::Severity::Warning => Severity::Warning,
                lanec_source::Severity::Error => Severity::Error,
            },
            name: if let DiagnosticKind::Warning(name) = made.kind { Some(name) } else { None },
            message: made.message.clone(),
            file: location.map(|location| location.path.display().to_string()),
            line: location.map(|location| location.line),
            column: location.map(|location| location.column),
            rendered: made.render(&context.sources, &context.names, style),
        }
    }

    /// An error that has no place in a source.
    pub(crate) fn error(message: String) -> Diagnostic {
        let rendered = format!("error: {message}\n");
        Diagnostic {
            severity: Severity::Error,
            name: None,
            message,
            file: None,
            line: None,
            column: None,
            rendered,
        }
    }

    /// Tells whether this is an error or a warning.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The name of a warning, as [`Options::allow`](crate::Options::allow) takes it.
    pub fn name(&self) -> Option<&str> {
        self.name
    }

    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The file at fault, if there is one. For code from a macro, the place is that of the
    /// outermost call.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref().map(Path::new)
    }

    /// The line, counted from 1.
    pub fn line(&self) -> Option<u32> {
        self.line
    }

    /// The column, counted in characters from 1.
    pub fn column(&self) -> Option<u32> {
        self.column
    }

    /// Lines of text for a person, with the source's excerpt, the macros and includes that led
    /// there, and advice.
    pub fn rendered(&self) -> &str {
        &self.rendered
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.rendered)
    }
}
