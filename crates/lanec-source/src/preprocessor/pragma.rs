//! `#pragma` and `_Pragma`. What is not the preprocessor's own goes to the parser, between two
//! marker tokens.

use std::ops::Range;

use super::{Preprocessor, Result};
use crate::diagnostics::Treatment;
use crate::token::unquote;
use crate::{Diagnostic, Span, Symbol, Token, TokenKind};

/// FXC's warning numbers that have a warning of the same meaning here.
const NUMBERED_WARNINGS: [(&str, &str); 3] =
    [("3078", "for-redefinition"), ("3205", "conversion"), ("3206", "conversion")];

impl Preprocessor<'_> {
    pub(super) fn pragma_operator(&mut self, name: Token, text: &str) -> Result<()> {
        let words =
            self.with_generated_text("<_Pragma>", text, name.span, |this| Ok(this.rest_of_line()))?;
        self.pragma(words.clone(), name.span)?;
        self.scratch.truncate(words.start);
        Ok(())
    }

    /// Obeys the pragma whose tokens are `words` of `scratch`.
    pub(super) fn pragma(&mut self, words: Range<usize>, span: Span) -> Result<()> {
        let names = &self.context.names;
        let spellings: Vec<&str> =
            self.scratch[words.clone()].iter().map(|word| word.spelling(names)).collect();
        let policy = &mut self.context.diagnostics.pragmas;
        let mut is_understood = true;
        match spellings[..] {
            ["once"] => {
                if let Some(file) = self.open_files.last() {
                    self.headers.all[file.header].is_once = true;
                }
            }
            [action @ ("push_macro" | "pop_macro"), "(", name, ")"] => {
                let is_push = action == "push_macro";
                let name = self.context.names.intern(&unquote(name));
                self.save_or_restore_macro(name, is_push)?;
            }
            ["message", ..] => {
                let expanded = self.expand_in_isolation(words.start + 1..words.end, span)?;
                let text = self.spell_expanded(expanded, span)?;
                let text = text.trim_matches(['(', ')', ' ']).replace("\" \"", "");
                self.report(Diagnostic::warning("#pragma-messages", span, unquote(&text)));
            }
            ["dxc" | "clang" | "GCC", "diagnostic", ref action @ ..] => match action {
                ["push"] => policy.push(),
                ["pop"] => is_understood = policy.pop(),
                [level, option] => {
                    match (treatment_named(level), unquote(option).strip_prefix("-W")) {
                        (Some(treatment), Some(name)) => policy.set(name, Some(treatment)),
                        _ => is_understood = false,
                    }
                }
                _ => is_understood = false,
            },
            ["warning", "(", "push", ..] => policy.push(),
            ["warning", "(", "pop", ")"] => is_understood = policy.pop(),
            ["warning", "(", ref clauses @ .., ")"] => {
                for clause in clauses.split(|word| *word == ";") {
                    let [level, ":", numbers @ ..] = clause else { continue };
                    for (_, name) in
                        NUMBERED_WARNINGS.iter().filter(|(number, _)| numbers.contains(number))
                    {
                        policy.set(name, treatment_named(level));
                    }
                }
            }
            _ => self.pass_pragma_on(words, span),
        }
        if !is_understood {
            self.report(Diagnostic::warning(
                "unknown-pragmas",
                span,
                "this pragma is malformed or has no `push`",
            ));
        }
        self.apply_warning_pragmas();
        Ok(())
    }

    pub(super) fn apply_warning_pragmas(&mut self) {
        self.context
            .diagnostics
            .pragmas
            .apply(self.lexer.rest(), self.context.sources.next_address());
    }

    fn save_or_restore_macro(&mut self, name: Symbol, is_push: bool) -> Result<()> {
        if is_push {
            let binding = self.binding(name)?;
            self.macros.saved.push((name, binding));
        } else if let Some(index) = self.macros.saved.iter().rposition(|&(saved, _)| saved == name)
        {
            self.macros.bindings[name] = self.macros.saved.remove(index).1;
        }
        Ok(())
    }

    /// Macros are expanded only in the operands of loop pragmas: an extension's name, for one, is a
    /// macro too.
    fn pass_pragma_on(&mut self, words: Range<usize>, span: Span) {
        let Some(&first) = self.scratch[words.clone()].first() else { return };
        let unexpanded = match self.spelling(first) {
            "unroll" | "clang" => 1,
            _ => words.len(),
        };
        for word in &mut self.scratch[words.start..words.start + unexpanded] {
            word.flags |= Token::NEVER_EXPAND;
        }
        self.pending.push(Token::new(TokenKind::PragmaEnd, Symbol::EMPTY, span));
        self.pending.extend(self.scratch[words].iter().rev());
        self.pending.push(Token::new(TokenKind::Pragma, Symbol::EMPTY, span));
    }
}

fn treatment_named(level: &str) -> Option<Treatment> {
    match level {
        "ignored" | "disable" => Some(Treatment::Ignore),
        "warning" => Some(Treatment::Warn),
        "error" | "fatal" => Some(Treatment::Fail),
        _ => None,
    }
}
