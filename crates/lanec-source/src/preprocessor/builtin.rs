//! The macros and operators that the preprocessor computes itself.

use std::ops::Range;

use super::{Preprocessor, Result};
use crate::token::{quote, spell, unquote};
use crate::{Span, Token, TokenKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Builtin {
    File,
    FileName,
    Line,
    Counter,
    IncludeLevel,
    Date,
    Time,
    Pragma,
    HasInclude,
    HasIncludeNext,
    HasFeature,
}

impl Builtin {
    pub(super) fn named(name: &str) -> Option<Builtin> {
        Some(match name.strip_prefix('_')? {
            "_FILE__" => Builtin::File,
            "_FILE_NAME__" => Builtin::FileName,
            "_LINE__" => Builtin::Line,
            "_COUNTER__" => Builtin::Counter,
            "_INCLUDE_LEVEL__" => Builtin::IncludeLevel,
            "_DATE__" => Builtin::Date,
            "_TIME__" => Builtin::Time,
            "Pragma" => Builtin::Pragma,
            "_has_include" => Builtin::HasInclude,
            "_has_include_next" => Builtin::HasIncludeNext,
            "_has_attribute" | "_has_builtin" | "_has_c_attribute" | "_has_cpp_attribute"
            | "_has_extension" | "_has_feature" | "_has_warning" => Builtin::HasFeature,
            _ => return None,
        })
    }
}

impl Preprocessor<'_> {
    /// Puts the value of the built-in `name` on `pending`.
    #[inline(never)]
    pub(super) fn expand_builtin(&mut self, builtin: Builtin, name: Token) -> Result<()> {
        self.end_passage();
        let number = |value: u32| (TokenKind::Number, value.to_string());
        let string = |text: &str| (TokenKind::String, quote(text));
        let place = || self.context.sources.line(name.span).unwrap_or(("".as_ref(), 0));
        let (kind, text) = match builtin {
            Builtin::File => string(&place().0.to_string_lossy()),
            Builtin::FileName => {
                string(&place().0.file_name().unwrap_or_default().to_string_lossy())
            }
            Builtin::Line => number(place().1),
            Builtin::Counter => {
                self.counter += 1;
                number(self.counter - 1)
            }
            Builtin::IncludeLevel => number(self.open_files.len().saturating_sub(1) as u32),
            // The same source must always give the same output.
            Builtin::Date => string("Jan  1 1970"),
            Builtin::Time => string("00:00:00"),
            Builtin::Pragma => {
                return match self.operand(name, true)? {
                    Some(text) if text.ends_with('"') => {
                        self.pragma_operator(name, &unquote(&text))
                    }
                    Some(_) => {
                        self.error(name.span, "`_Pragma` takes a string literal");
                        Ok(())
                    }
                    None => Ok(()),
                };
            }
            Builtin::HasInclude | Builtin::HasIncludeNext => {
                let header = self.operand(name, true)?;
                let is_next = builtin == Builtin::HasIncludeNext;
                number(
                    header
                        .map_or(Ok(false), |header| {
                            self.header_exists(&header, name.span, is_next)
                        })?
                        .into(),
                )
            }
            Builtin::HasFeature => {
                let question = self.operand(name, false)?.zip(self.options.has_feature);
                number(
                    question
                        .is_some_and(|(operand, test)| test(self.spelling(name), &operand))
                        .into(),
                )
            }
        };
        self.charge_text(text.len(), name.span)?;
        self.pending.push(Token::new(kind, self.context.names.intern(&text), name.span));
        Ok(())
    }

    /// The text in the parentheses after `name`. With `expands`, a macro may stand for it.
    fn operand(&mut self, name: Token, expands: bool) -> Result<Option<String>> {
        if !self.call_follows() {
            self.error(name.span, format!("expected `(` after `{}`", self.spelling(name)));
            return Ok(None);
        }
        let start = self.scratch.len();
        let first_argument = self.arguments.len();
        let is_closed = self.gather_arguments(name, 1)?.is_some();
        let mut tokens = start..self.scratch.len();
        if expands
            && self.scratch.get(start).is_some_and(|first| first.kind == TokenKind::Identifier)
        {
            tokens = self.expand_in_isolation(tokens, name.span)?;
        }
        let text = self.spell_expanded(tokens, name.span)?;
        self.scratch.truncate(start);
        self.arguments.truncate(first_argument);
        Ok(is_closed.then_some(text))
    }

    /// Spells `tokens` of `scratch`, which macros may have made far longer than the source.
    pub(super) fn spell_expanded(&mut self, tokens: Range<usize>, span: Span) -> Result<String> {
        let length =
            self.scratch[tokens.clone()].iter().map(|&token| self.spelling(token).len()).sum();
        self.charge_text(length, span)?;
        Ok(spell(&self.scratch[tokens], &self.context.names))
    }
}
