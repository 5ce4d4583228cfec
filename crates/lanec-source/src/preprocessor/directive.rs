//! Reads a directive's line and hands it on; `#line`, `#error` and `#warning` are here.

use std::ops::Range;
use std::path::Path;

use super::{Preprocessor, Result};
use crate::token::{spell, unquote};
use crate::{Diagnostic, Span, Token, TokenKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Directive {
    If(Test),
    ElseIf(Test),
    Else,
    EndIf,
    Define,
    Undefine,
    Include,
    IncludeNext,
    Line,
    Error,
    Warning,
    Pragma,
}

/// What decides whether a group is taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Test {
    Expression,
    Defined,
    NotDefined,
}

const DIRECTIVES: [(&str, Directive); 16] = [
    ("define", Directive::Define),
    ("endif", Directive::EndIf),
    ("if", Directive::If(Test::Expression)),
    ("ifdef", Directive::If(Test::Defined)),
    ("ifndef", Directive::If(Test::NotDefined)),
    ("else", Directive::Else),
    ("elif", Directive::ElseIf(Test::Expression)),
    ("include", Directive::Include),
    ("undef", Directive::Undefine),
    ("pragma", Directive::Pragma),
    ("line", Directive::Line),
    ("error", Directive::Error),
    ("warning", Directive::Warning),
    ("elifdef", Directive::ElseIf(Test::Defined)),
    ("elifndef", Directive::ElseIf(Test::NotDefined)),
    ("include_next", Directive::IncludeNext),
];

impl Preprocessor<'_> {
    /// Obeys the directive that `hash` opens.
    #[inline(never)]
    pub(super) fn directive(&mut self, hash: Token) -> Result<()> {
        self.end_passage();
        let scratch_floor = self.scratch.len();
        let name = self.next_in_line();
        let span = hash.span.to(name.span);
        match self.directive_named(name) {
            Some(Directive::If(test)) => self.open_conditional(test, span)?,
            Some(directive @ (Directive::ElseIf(_) | Directive::Else | Directive::EndIf)) => {
                self.end_taken_group(directive, span)?;
            }
            Some(Directive::Define) => self.define()?,
            Some(Directive::Undefine) => self.undefine(),
            Some(directive @ (Directive::Include | Directive::IncludeNext)) => {
                // The lexer may be another file's after this, so no line is left to skip.
                return self.include(span, directive == Directive::IncludeNext);
            }
            Some(Directive::Line) if self.options.ignores_line_directives => {
                _ = self.rest_of_line()
            }
            Some(Directive::Line) => {
                let line = self.rest_of_line();
                let line = self.expand_in_isolation(line, span)?;
                self.renumber_lines(line, span);
            }
            Some(Directive::Error) => {
                let text = self.rest_of_line_as_text();
                self.error(span, if text.is_empty() { "#error".into() } else { text });
            }
            Some(Directive::Warning) => {
                let text = self.rest_of_line_as_text();
                self.report(Diagnostic::warning("#warnings", span, text));
            }
            Some(Directive::Pragma) => {
                let words = self.rest_of_line();
                self.pragma(words, span)?;
            }
            None if name.kind == TokenKind::End => {}
            // `# 12 "file"`, as preprocessors print it.
            None if name.kind == TokenKind::Number => {
                self.scratch.push(name);
                let line = scratch_floor..self.rest_of_line().end;
                self.renumber_lines(line, span);
            }
            None => {
                let word = self.spelling(name);
                let error = Diagnostic::error(span, format!("unknown directive `#{word}`"));
                self.report(error.with_suggestion(word, DIRECTIVES.map(|(name, _)| name)));
            }
        }
        self.scratch.truncate(scratch_floor);
        self.lexer.skip_line();
        Ok(())
    }

    pub(super) fn directive_named(&self, name: Token) -> Option<Directive> {
        let word = self.context.names.resolve(name.text);
        DIRECTIVES.iter().find(|(name, _)| *name == word).map(|&(_, directive)| directive)
    }

    /// Obeys a directive that no file holds; `origin` stands for its path in diagnostics.
    pub(super) fn obey_generated_directive(&mut self, origin: &str, line: &str) -> Result<()> {
        self.with_generated_text(origin, line, Span::NONE, |this| {
            let hash = this.next_in_line();
            this.directive(hash)
        })
    }

    pub(super) fn next_in_line(&mut self) -> Token {
        self.lexer.next_in_line(&mut self.context.names)
    }

    /// Reads the remaining tokens of the line onto `scratch`.
    pub(super) fn rest_of_line(&mut self) -> Range<usize> {
        let start = self.scratch.len();
        loop {
            match self.next_in_line() {
                Token { kind: TokenKind::End, .. } => return start..self.scratch.len(),
                token => self.scratch.push(token),
            }
        }
    }

    pub(super) fn expect_end_of_directive(&mut self) {
        let extra = self.next_in_line();
        if extra.kind != TokenKind::End {
            self.report(Diagnostic::warning(
                "extra-tokens",
                extra.span,
                "the rest of this directive is ignored",
            ));
            self.lexer.skip_line();
        }
    }

    fn rest_of_line_as_text(&mut self) -> String {
        let line = self.rest_of_line();
        spell(&self.scratch[line], &self.context.names)
    }

    fn renumber_lines(&mut self, operands: Range<usize>, span: Span) {
        let operands = &self.scratch[operands];
        let number = operands.first().and_then(|&token| self.spelling(token).parse::<i32>().ok());
        let Some(number) = number else {
            return self.error(span, "`#line` needs a line number from 0 to 2147483647");
        };
        let path = match operands.get(1) {
            Some(&token) if token.kind == TokenKind::String => Some(unquote(self.spelling(token))),
            Some(token) => return self.error(token.span, "expected a file name in quotes"),
            None => None,
        };
        self.context.sources.renumber_lines(
            self.lexer.rest().start,
            number as u32,
            path.as_deref().map(Path::new),
        );
    }
}
