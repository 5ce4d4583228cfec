//! `#if` and its kin: which groups are taken, and which files have an include guard.

use super::directive::{Directive, Test};
use super::{Preprocessor, Result};
use crate::{Span, Symbol, Token, TokenKind};

pub(super) struct Conditional {
    pub(super) span: Span,
    was_taken: bool,
    has_else: bool,
    /// The macro that guards the file, if nothing follows this conditional's `#endif`.
    guard: Option<Symbol>,
}

impl Preprocessor<'_> {
    pub(super) fn open_conditional(&mut self, test: Test, span: Span) -> Result<()> {
        let (is_taken, absent_macro) = self.test(test, span)?;
        let opens_file =
            self.open_files.last().is_some_and(|file| file.first_token_address == span.start);
        let guard = absent_macro.filter(|_| opens_file);
        self.conditionals.push(Conditional { span, was_taken: is_taken, has_else: false, guard });
        if is_taken { Ok(()) } else { self.skip_groups() }
    }

    pub(super) fn end_taken_group(&mut self, directive: Directive, span: Span) -> Result<()> {
        if self
            .open_files
            .last()
            .is_none_or(|file| file.outer_conditionals == self.conditionals.len())
        {
            self.error(span, "this directive has no `#if` before it");
        } else if !self.continue_conditional(directive, span)? {
            self.skip_groups()?;
        }
        Ok(())
    }

    /// Obeys an `#elif`, `#else` or `#endif`, and returns whether the lines after it are to be
    /// read.
    fn continue_conditional(&mut self, directive: Directive, span: Span) -> Result<bool> {
        let Some(mut conditional) = self.conditionals.pop() else { return Ok(true) };
        if directive == Directive::EndIf {
            self.expect_end_of_directive();
            if let Some(guard) = conditional.guard
                && self.lexer.is_exhausted()
                && let Some(file) = self.open_files.last()
            {
                self.headers.all[file.header].guard = Some(guard);
            }
            return Ok(true);
        }
        if conditional.has_else {
            self.error(span, "this directive comes after the `#else` of its `#if`");
        }
        let is_taken = match directive {
            Directive::ElseIf(test) => !conditional.was_taken && self.test(test, span)?.0,
            _ => {
                self.expect_end_of_directive();
                conditional.has_else = true;
                !conditional.was_taken
            }
        };
        conditional.was_taken |= is_taken;
        conditional.guard = None;
        self.conditionals.push(conditional);
        Ok(is_taken)
    }

    /// Skips to the next group of the innermost conditional that is taken, or past its `#endif`.
    fn skip_groups(&mut self) -> Result<()> {
        let mut depth = 0usize;
        loop {
            self.lexer.skip_to_directive();
            let hash = self.next_in_line();
            match hash.kind {
                TokenKind::End => return Ok(()),
                TokenKind::Hash => {}
                _ => continue,
            }
            let name = self.next_in_line();
            match self.directive_named(name) {
                Some(Directive::If(_)) => depth += 1,
                Some(Directive::EndIf) if depth > 0 => depth -= 1,
                Some(directive @ (Directive::ElseIf(_) | Directive::Else | Directive::EndIf))
                    if depth == 0 =>
                {
                    let is_read = self.continue_conditional(directive, hash.span.to(name.span))?;
                    if is_read {
                        return Ok(());
                    }
                }
                _ => {}
            }
        }
    }

    /// Whether the test on the rest of the line holds, and the macro if all it asks is that one is
    /// not defined.
    fn test(&mut self, test: Test, span: Span) -> Result<(bool, Option<Symbol>)> {
        if test == Test::Expression {
            let line = self.rest_of_line();
            let absent_macro = self.negated_defined(&self.scratch[line.clone()]);
            return Ok((self.evaluate_condition(line, span)?, absent_macro));
        }
        let Some(name) = self.macro_name() else { return Ok((false, None)) };
        self.expect_end_of_directive();
        let wants_absence = test == Test::NotDefined;
        Ok((self.is_defined(name.text)? != wants_absence, wants_absence.then_some(name.text)))
    }

    /// The `NAME` of `!defined NAME` or `!defined(NAME)`.
    fn negated_defined(&self, tokens: &[Token]) -> Option<Symbol> {
        let [Token { kind: TokenKind::Bang, .. }, word, operand @ ..] = tokens else { return None };
        match operand {
            _ if self.spelling(*word) != "defined" => None,
            [name]
            | [
                Token { kind: TokenKind::OpenParen, .. },
                name,
                Token { kind: TokenKind::CloseParen, .. },
            ] => Some(name.text),
            _ => None,
        }
    }
}
