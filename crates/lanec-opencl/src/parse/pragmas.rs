//! The pragmas that the preprocessor leaves to the parser.

use lanec_ir::Hint;
use lanec_options::Extensions;
use lanec_options::opencl::Contraction;
use lanec_source::TokenKind;
use lanec_syntax::{Grammar, Parse};

use super::Parser;
use super::attributes::unroll_by;
use crate::predefined::is_among;

/// The first words of the pragmas that clang obeys and lanec does not.
const IGNORED: &str = "float_control weak redefine_extname options align ms_struct unroll_and_jam \
    nounroll_and_jam visibility attribute section optimize FENV_ACCESS FENV_ROUND \
    SELECT_ROUNDING_MODE";

impl Parser<'_> {
    /// Obeys the pragmas before the cursor.
    pub(super) fn pragmas(&mut self) {
        self.visit_pragmas(|this| {
            _ = this.cursor.eat_word("GCC") || this.cursor.eat_word("clang");
            if this.cursor.eat_word("OPENCL") || this.cursor.eat_word("STDC") {
                this.opencl_pragma()?;
            } else if this.cursor.eat_word("unroll") {
                this.pending_hint = if this.cursor.at(TokenKind::End) {
                    Hint::Unroll
                } else {
                    unroll_by(this.count()?)
                };
            } else if this.cursor.eat_word("nounroll") {
                this.pending_hint = Hint::KeepLoop;
            } else if this.cursor.eat_word("pack") {
                this.parenthesized(Self::pack_pragma)?;
            } else if this.cursor.eat_word("fp") || this.cursor.eat_word("loop") {
                while this.cursor.at(TokenKind::Identifier) {
                    this.clang_option()?;
                }
            } else {
                this.other_pragma();
            }
            Ok(())
        });
    }

    /// C says to ignore an unknown pragma, so only those that mean something to clang draw a
    /// warning.
    fn other_pragma(&mut self) {
        if is_among(IGNORED, self.cursor.spelling()) {
            let message = format!("the pragma `{}` is ignored", self.cursor.spelling());
            self.warn("ignored-pragmas", self.cursor.span(), message);
        }
    }

    /// `name "(" value ")"`, after `#pragma clang fp` or `#pragma clang loop`.
    fn clang_option(&mut self) -> Parse<()> {
        let name = self.cursor.spelling().to_owned();
        let span = self.cursor.advance().span;
        match name.as_str() {
            "unroll_count" => self.pending_hint = unroll_by(self.parenthesized(Self::count)?),
            "contract" | "unroll" => {
                let is_on = self.parenthesized(|this| {
                    let is_on = !matches!(this.cursor.spelling(), "off" | "disable");
                    this.cursor.expect(TokenKind::Identifier).map(|_| is_on)
                })?;
                match name.as_str() {
                    "contract" => self.may_contract = is_on,
                    _ => self.pending_hint = if is_on { Hint::Unroll } else { Hint::KeepLoop },
                }
            }
            _ => {
                self.warn("ignored-pragmas", span, format!("the option `{name}` is ignored"));
                self.cursor.skip_balanced(TokenKind::OpenParen, TokenKind::CloseParen)?;
            }
        }
        Ok(())
    }

    fn opencl_pragma(&mut self) -> Parse<()> {
        if self.cursor.eat_word("FP_CONTRACT") {
            match self.cursor.spelling() {
                state @ ("ON" | "OFF") => self.may_contract = state == "ON",
                "DEFAULT" => self.may_contract = self.options.contraction != Contraction::Off,
                _ => self.warn(
                    "ignored-pragmas",
                    self.cursor.span(),
                    "`FP_CONTRACT` takes `ON`, `OFF` or `DEFAULT`",
                ),
            }
        } else if self.cursor.eat_word("EXTENSION") {
            let name = self.cursor.spelling().to_owned();
            let span = self.cursor.advance().span;
            let is_enabled = self.cursor.eat(TokenKind::Colon) && self.cursor.eat_word("enable");
            let extensions = self.options.extensions;
            if name == "cl_khr_fp16" || name == "all" {
                self.has_half = is_enabled && extensions.has("cl_khr_fp16");
            }
            if is_enabled && name != "all" && !extensions.has(&name) {
                let why = if Extensions::ALL.has(&name) { "not the device's" } else { "unknown" };
                let message = format!("the extension `{name}` is {why}, and ignored");
                self.warn("ignored-pragmas", span, message);
            }
        } else {
            self.other_pragma();
        }
        Ok(())
    }

    /// `"pop" | "push" ("," alignment)? | alignment?`
    fn pack_pragma(&mut self) -> Parse<()> {
        let current = self.packing.pop().flatten();
        if self.cursor.eat_word("pop") {
            self.packing.extend(self.packing.is_empty().then_some(None));
            return Ok(());
        }
        let pushes = self.cursor.eat_word("push");
        self.packing
            .extend(std::iter::repeat_n(current.filter(|_| pushes), 1 + usize::from(pushes)));
        if self.cursor.eat(TokenKind::Comma) || !self.cursor.at(TokenKind::CloseParen) {
            let alignment = self.alignment()?;
            self.packing.pop();
            self.packing.push(Some(alignment));
        }
        Ok(())
    }
}
