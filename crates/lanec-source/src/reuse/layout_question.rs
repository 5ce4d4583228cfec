//! The only way in which a front end may learn more about the source than its tokens.

use crate::{Context, SourceMap, Span};

/// A question about how the source is laid out, which some warnings need answered. A checkpoint
/// holds only for a source that gives the same answers.
#[derive(Clone, Copy)]
pub enum LayoutQuestion {
    /// Whether either end of the span comes from a macro.
    IsFromMacro(Span),
    /// Whether `second` starts on the line on which `first` ends, at most `gap` bytes after it.
    AreClose { first: Span, second: Span, gap: u32 },
}

impl LayoutQuestion {
    pub(super) fn answer(self, sources: &SourceMap) -> bool {
        match self {
            LayoutQuestion::IsFromMacro(span) => {
                sources.outermost_call(span) != sources.tokens.resolve(span)
            }
            LayoutQuestion::AreClose { first, second, gap } => {
                let last = sources.outermost_call(Span { start: first.end - 1, end: first.end });
                let distance = sources.tokens.resolve(second).start.checked_sub(last.end);
                distance.is_some_and(|distance| distance <= gap)
                    && sources.line(last) == sources.line(second)
            }
        }
    }
}

impl Context {
    pub fn ask(&mut self, question: LayoutQuestion) -> bool {
        let answer = question.answer(&self.sources);
        self.answers.push((question, answer));
        answer
    }
}
