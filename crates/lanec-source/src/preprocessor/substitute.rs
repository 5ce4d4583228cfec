//! Builds the replacement of one macro call: arguments, `#`, `##` and `__VA_OPT__`.

use std::ops::Range;

use super::macros::{Piece, Role};
use super::{Preprocessor, Result};
use crate::lexer::single_token_kind;
use crate::{Span, Symbol, Token, TokenKind};

pub(super) struct Call {
    pub(super) span: Span,
    /// What moves an address from the macro's body into this expansion.
    pub(super) shift: u32,
    /// Where its arguments start in `arguments`; they run to the end.
    pub(super) first_argument: usize,
    pub(super) is_variadic: bool,
}

impl Preprocessor<'_> {
    /// Appends the replacement of `pieces` to `pending`, in reading order.
    pub(super) fn substitute(&mut self, call: &Call, mut pieces: Range<usize>) -> Result<()> {
        // Where the left operand of a `##` starts. An empty operand leaves the other as it is.
        let mut operand_start = self.pending.len();
        while let Some(index) = pieces.next() {
            let Piece { mut token, role, is_stringified, is_pasted } = self.macros.pieces[index];
            token.span =
                Span { start: token.span.start + call.shift, end: token.span.end + call.shift };
            let start = self.pending.len();
            let mut is_variadic_argument = false;
            match role {
                Role::Token => self.pending.push(token),
                Role::ExpandedArgument(position) | Role::WrittenArgument(position) => {
                    let position = call.first_argument + position as usize;
                    let argument = self.arguments[position].clone();
                    let tokens = if matches!(role, Role::WrittenArgument(_)) {
                        argument.written
                    } else {
                        argument.expanded
                    };
                    self.charge_expansion(tokens.len(), call.span)?;
                    self.pending.extend_from_slice(&self.scratch[tokens]);
                    is_variadic_argument = call.is_variadic && position + 1 == self.arguments.len();
                }
                Role::Optional(length) => {
                    let inside = pieces.start..pieces.start + length as usize;
                    pieces.start = inside.end;
                    if self.arguments.last().is_some_and(|rest| !rest.expanded.is_empty()) {
                        self.substitute(call, inside)?;
                    }
                }
            }
            if is_stringified {
                self.stringify(start, token.span)?;
            }
            if let Some(first) = self.pending.get_mut(start) {
                first.copy_spacing(token);
            }
            if !is_pasted {
                operand_start = start;
            } else if operand_start < start {
                let has_right_operand = start < self.pending.len();
                if is_variadic_argument && self.pending[start - 1].kind == TokenKind::Comma {
                    // GNU's `, ## __VA_ARGS__` pastes nothing, and drops the comma when no argument
                    // follows.
                    self.pending.truncate(self.pending.len() - usize::from(!has_right_operand));
                } else if has_right_operand {
                    self.paste(start, token.span)?;
                }
            }
        }
        Ok(())
    }

    /// Replaces the tokens of `pending` from `start` on by a string literal of their spelling.
    fn stringify(&mut self, start: usize, span: Span) -> Result<()> {
        let mut text = String::from('"');
        for index in start..self.pending.len() {
            let token = self.pending[index];
            self.charge_text(self.spelling(token).len(), span)?;
            if index > start && token.follows_space() {
                text.push(' ');
            }
            for character in self.spelling(token).chars() {
                let is_literal = matches!(token.kind, TokenKind::String | TokenKind::Char);
                if character == '"' || character == '\\' && is_literal {
                    text.push('\\');
                }
                text.push(character);
            }
        }
        text.push('"');
        self.pending.truncate(start);
        self.pending.push(Token::new(TokenKind::String, self.context.names.intern(&text), span));
        Ok(())
    }

    /// Joins the token of `pending` at `right` to the one before it.
    fn paste(&mut self, right: usize, span: Span) -> Result<()> {
        let left = self.pending[right - 1];
        let mut text = std::mem::take(&mut self.pasted_text);
        text.clear();
        text.extend([self.spelling(left), self.spelling(self.pending[right])]);
        self.charge_text(text.len(), span)?;
        match single_token_kind(&text) {
            Some(kind) => {
                let symbol = if kind.punctuation().is_some() {
                    Symbol::EMPTY
                } else {
                    self.context.names.intern(&text)
                };
                self.pending.remove(right);
                self.pending[right - 1] = Token::new(kind, symbol, span);
                self.pending[right - 1].copy_spacing(left);
            }
            None => self.error(span, format!("pasting makes `{text}`, which is not one token")),
        }
        self.pasted_text = text;
        Ok(())
    }

    /// New text counts as tokens, or a macro could double a name's length at each step for next to
    /// nothing.
    pub(super) fn charge_text(&mut self, bytes: usize, span: Span) -> Result<()> {
        self.charge_expansion(bytes / 4, span)
    }
}
