//! Finds macro calls, gathers their arguments, and rescans their replacements.

use std::ops::Range;

use super::macros::{Binding, MacroId};
use super::substitute::Call;
use super::{Fatal, Preprocessor, Result};
use crate::{Diagnostic, Span, Symbol, Token, TokenKind, limits};

/// How many addresses an expansion may take for each token that it counts as.
const ADDRESSES_PER_TOKEN: usize = 128;

pub(super) struct ActiveMacro {
    id: MacroId,
    /// The height of `pending` below its replacement.
    floor: usize,
}

/// Two ranges of `scratch`.
#[derive(Clone)]
pub(super) struct Argument {
    pub(super) written: Range<usize>,
    pub(super) expanded: Range<usize>,
}

impl Preprocessor<'_> {
    /// The next token that is no macro call.
    #[inline(always)]
    pub(super) fn next_expanded(&mut self) -> Result<Token> {
        let mut spacing = 0;
        loop {
            let mut token = self.next_unexpanded()?;
            token.flags |= spacing;
            if token.kind != TokenKind::Identifier || token.flags & Token::NEVER_EXPAND != 0 {
                return Ok(token);
            }
            match self.binding(token.text)? {
                Binding::Macro(id) if self.macros.definitions[id].is_active => {
                    token.flags |= Token::NEVER_EXPAND;
                    return Ok(token);
                }
                Binding::Macro(id)
                    if self.macros.definitions[id].parameters.is_none() || self.call_follows() =>
                {
                    self.expand_macro(id, token)?;
                }
                Binding::Builtin(builtin) => {
                    self.nested(token.span, |this| this.expand_builtin(builtin, token))?
                }
                _ => return Ok(token),
            }
            spacing = token.flags & Token::SPACING;
        }
    }

    /// A macro stays active until a token beyond its replacement is asked for, so that it covers
    /// its own last token.
    #[inline(always)]
    pub(super) fn leave_finished_macros(&mut self) {
        while let Some(finished) = self.active.pop_if(|active| active.floor >= self.pending.len()) {
            self.macros.definitions[finished.id].is_active = false;
        }
    }

    /// Makes `tokens` of `scratch` the next to be read, with an `End` after them that shuts out all
    /// else.
    pub(super) fn read_in_isolation(&mut self, tokens: Range<usize>, end: Span) {
        self.pending.push(Token::new(TokenKind::End, Symbol::EMPTY, end));
        self.pending.extend(self.scratch[tokens].iter().rev());
    }

    /// Expands `tokens` of `scratch` by themselves, onto the top of `scratch`.
    pub(super) fn expand_in_isolation(
        &mut self,
        tokens: Range<usize>,
        span: Span,
    ) -> Result<Range<usize>> {
        let start = self.scratch.len();
        self.charge_expansion(tokens.len(), span)?;
        self.read_in_isolation(tokens, span);
        self.nested(span, |this| {
            loop {
                match this.next_expanded()? {
                    Token { kind: TokenKind::End, .. } => return Ok(start..this.scratch.len()),
                    token => this.scratch.push(token),
                }
            }
        })
    }

    #[inline]
    pub(super) fn charge_expansion(&mut self, tokens: usize, span: Span) -> Result<()> {
        self.expansion_tokens += tokens;
        if self.expansion_tokens > limits::MACRO_EXPANSION_TOKENS {
            Err(self.past_expansion_limit(span))
        } else {
            Ok(())
        }
    }

    fn past_expansion_limit(&mut self, span: Span) -> Fatal {
        self.past_limit(
            span,
            "the number of tokens in macro expansion",
            limits::MACRO_EXPANSION_TOKENS,
        )
    }

    pub(super) fn call_follows(&mut self) -> bool {
        match self.pending.last() {
            Some(next) => next.kind == TokenKind::OpenParen,
            None => self.lexer.next_byte() == Some(b'('),
        }
    }

    /// Replaces the call that starts with `name` by the macro's body, on `pending`.
    #[inline(never)]
    fn expand_macro(&mut self, id: MacroId, name: Token) -> Result<()> {
        let scratch_floor = self.scratch.len();
        let first_argument = self.arguments.len();
        let call_span = match self.macros.definitions[id].parameters.clone() {
            Some(parameters) => self.prepare_arguments(id, name, parameters)?,
            None => Some(name.span),
        };
        if let Some(span) = call_span {
            let definition = &self.macros.definitions[id];
            let body = definition.body.clone();
            let body_span = definition.body_span;
            let is_variadic = definition.is_variadic;
            // The record of an expansion weighs about as much as two tokens. Its addresses count
            // too, so that this limit is reached before they run out.
            let addresses = (body_span.end - body_span.start) as usize;
            self.charge_expansion(body.len() + 2 + addresses / ADDRESSES_PER_TOKEN, span)?;
            let Some(start) = self.context.sources.expand(name.text, body_span, span) else {
                return Err(self.past_expansion_limit(span));
            };
            let floor = self.pending.len();
            self.substitute(
                &Call { span, shift: start - body_span.start, first_argument, is_variadic },
                body,
            )?;
            self.pending[floor..].reverse();
            self.macros.definitions[id].is_active = true;
            self.active.push(ActiveMacro { id, floor });
        }
        self.scratch.truncate(scratch_floor);
        self.arguments.truncate(first_argument);
        Ok(())
    }

    /// Pushes one argument for each parameter and returns the span of the whole call, unless the
    /// call is wrong.
    fn prepare_arguments(
        &mut self,
        id: MacroId,
        name: Token,
        parameters: Range<usize>,
    ) -> Result<Option<Span>> {
        let first = self.arguments.len();
        let expected = parameters.len();
        let is_variadic = self.macros.definitions[id].is_variadic;
        let most = if is_variadic { expected } else { usize::MAX };
        let Some(span) = self.gather_arguments(name, most)? else { return Ok(None) };
        let given = self.arguments.len() - first;
        if is_variadic && given + 1 == expected {
            self.arguments.push(Argument { written: 0..0, expanded: 0..0 });
        } else if given != expected
            && !(expected == 0 && given == 1 && self.arguments[first].written.is_empty())
        {
            self.report_argument_count(id, span, given, expected - usize::from(is_variadic));
            return Ok(None);
        }
        for (index, parameter) in (first..).zip(parameters) {
            let written = self.arguments[index].written.clone();
            if self.macros.parameters[parameter].is_expanded
                && self.names_a_macro(written.clone())?
            {
                self.arguments[index].expanded = self.expand_in_isolation(written, span)?;
            }
        }
        Ok(Some(span))
    }

    /// Whether any of `tokens` of `scratch` is a name that the preprocessor gives a meaning.
    fn names_a_macro(&mut self, tokens: Range<usize>) -> Result<bool> {
        for index in tokens {
            let token = self.scratch[index];
            if token.kind == TokenKind::Identifier && self.is_defined(token.text)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Reads the parenthesised list after `name` into at most `most` arguments, and returns the
    /// span of the call.
    pub(super) fn gather_arguments(&mut self, name: Token, most: usize) -> Result<Option<Span>> {
        self.next_unexpanded()?;
        let mut start = self.scratch.len();
        let mut count = 1;
        let mut depth = 0usize;
        loop {
            let mut token = self.next_unexpanded()?;
            match token.kind {
                TokenKind::End => {
                    self.pending.push(token);
                    self.error(
                        name.span,
                        format!("the call of macro `{}` has no closing `)`", self.spelling(name)),
                    );
                    return Ok(None);
                }
                TokenKind::CloseParen | TokenKind::Comma
                    if depth == 0 && (count < most || token.kind == TokenKind::CloseParen) =>
                {
                    let written = start..self.scratch.len();
                    self.arguments.push(Argument { written: written.clone(), expanded: written });
                    if token.kind == TokenKind::CloseParen {
                        return Ok(Some(name.span.to(token.span)));
                    }
                    (start, count) = (self.scratch.len(), count + 1);
                    self.charge_expansion(2, name.span)?;
                    continue;
                }
                TokenKind::OpenParen => depth += 1,
                TokenKind::CloseParen => depth -= 1,
                TokenKind::Identifier => {
                    if matches!(self.macros.bindings[token.text], Binding::Macro(id) if self.macros.definitions[id].is_active)
                    {
                        token.flags |= Token::NEVER_EXPAND;
                    }
                }
                _ => {}
            }
            if token.starts_line() {
                token.flags = token.flags & !Token::STARTS_LINE | Token::FOLLOWS_SPACE;
            }
            self.charge_expansion(1, name.span)?;
            self.scratch.push(token);
        }
    }

    #[cold]
    fn report_argument_count(&mut self, id: MacroId, call: Span, given: usize, needed: usize) {
        let name = self.macros.definitions[id].name;
        let amount = if given < needed { "few" } else { "many" };
        let message = format!(
            "too {amount} arguments for macro `{}`: {given} for {needed}",
            self.spelling(name)
        );
        self.report(
            Diagnostic::error(call, message).with_label(name.span, "the macro is defined here"),
        );
    }
}
