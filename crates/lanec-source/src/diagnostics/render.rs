//! Shows a diagnostic as rustc would, or as DXC would.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::{Diagnostic, DiagnosticKind, Label, Severity};
use crate::source_map::Excerpt;
use crate::{Interner, SourceMap};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Framed excerpts with labels, as rustc prints them.
    Rich { colour: bool },
    /// `file:line:column: error: ...`, which build tools and editors match.
    Dxc,
}

/// Steps shown from each end of a long macro trail.
const TRAIL_END_STEPS: usize = 3;
/// Bytes shown on each side of a position in a very long line.
const EXCERPT_REACH: usize = 256;

impl Diagnostic {
    /// The diagnostic as lines of text, with its macro and include trails.
    pub fn render(&self, sources: &SourceMap, names: &Interner, style: Style) -> String {
        let mut trail = sources.macro_trail(self.span);
        if trail.len() > 2 * TRAIL_END_STEPS {
            trail.drain(TRAIL_END_STEPS..trail.len() - TRAIL_END_STEPS);
        }
        let expansions = trail.iter().map(|step| Label {
            span: step.span,
            text: format!("expanded from macro `{}`", names.resolve(step.name)),
        });
        let labels: Vec<Label> = expansions.chain(self.labels.iter().cloned()).collect();
        let includers =
            sources.include_trail(self.span).into_iter().filter_map(|span| sources.line(span));
        let includers: Vec<String> =
            includers.map(|(path, line)| format!("{}:{line}", path.display())).collect();
        match style {
            Style::Rich { colour } => self.render_rich(sources, &labels, &includers, colour),
            Style::Dxc => self.render_as_dxc(sources, &labels, &includers),
        }
    }

    fn title(&self) -> String {
        match self.kind {
            DiagnosticKind::Warning(name) => format!("{} [-W{name}]", self.message),
            _ => self.message.clone(),
        }
    }

    fn render_rich(
        &self,
        sources: &SourceMap,
        labels: &[Label],
        includers: &[String],
        colour: bool,
    ) -> String {
        let level = if self.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(self.title()));
        let marks = std::iter::once((self.span, AnnotationKind::Primary, None)).chain(
            labels
                .iter()
                .map(|label| (label.span, AnnotationKind::Context, Some(label.text.as_str()))),
        );
        // Marks on one line share a snippet.
        let mut lines: Vec<(Excerpt, Vec<_>)> = Vec::new();
        for (span, kind, text) in marks {
            let Some(excerpt) = sources.excerpt(span) else { continue };
            let annotation = kind.span(excerpt.range.clone()).label(text);
            match lines.iter_mut().find(|(shown, _)| std::ptr::eq(shown.line, excerpt.line)) {
                Some((_, annotations)) => annotations.push(annotation),
                None => lines.push((excerpt, vec![annotation])),
            }
        }
        for (Excerpt { location, line, .. }, annotations) in lines {
            let snippet = Snippet::source(line).path(location.path.to_string_lossy());
            group =
                group.element(snippet.line_start(location.line as usize).annotations(annotations));
        }
        let group = group
            .elements(
                includers
                    .iter()
                    .rev()
                    .map(|place| Level::NOTE.message(format!("included from {place}"))),
            )
            .elements(self.notes.iter().map(|note| Level::NOTE.message(note)))
            .elements(self.help.iter().map(|help| Level::HELP.message(help)));
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group]) + "\n\n"
    }

    fn render_as_dxc(&self, sources: &SourceMap, labels: &[Label], includers: &[String]) -> String {
        let mut text: String =
            includers.iter().map(|place| format!("In file included from {place}:\n")).collect();
        let level = if self.severity == Severity::Error { "error" } else { "warning" };
        text += &dxc_message(sources.excerpt(self.span), level, &self.title());
        for label in labels {
            text += &dxc_message(sources.excerpt(label.span), "note", &label.text);
        }
        for note in self.notes.iter().chain(&self.help) {
            text += &dxc_message(None, "note", note);
        }
        text
    }
}

fn dxc_message(excerpt: Option<Excerpt>, level: &str, message: &str) -> String {
    let Some(Excerpt { location, line, range }) = excerpt else {
        return format!("{level}: {message}\n");
    };
    let first = line.floor_char_boundary(range.start.saturating_sub(EXCERPT_REACH));
    let last = line.floor_char_boundary(range.start + EXCERPT_REACH);
    let shown: String = line[first..last]
        .chars()
        .map(|c| if c.is_control() && c != '\t' { ' ' } else { c })
        .collect();
    let indent: String =
        line[first..range.start].chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
    let underline =
        "~".repeat(line[range.start..range.end.min(last)].chars().count().saturating_sub(1));
    let path = location.path.display();
    let line = location.line;
    let column = location.column;
    format!("{path}:{line}:{column}: {level}: {message}\n{shown}\n{indent}^{underline}\n")
}
