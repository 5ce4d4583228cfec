//! The rules that the C-like languages share, one function each, and the hooks through which they
//! differ.

mod expression;
mod postfix;
mod statement;

pub use expression::{
    assignment_expression, cast_expression, conditional_expression, expression, initializer,
};
use lanec_source::{Span, TokenKind};
pub use postfix::{arguments, postfix_operators, string_literal};
pub use statement::{compound_statement, statement};

use crate::{Cursor, Expr, ExprId, ExprKind, Language, Parse, Progress, Tree};

/// A language's parser, as the shared rules see it. A hook that returns `None` must leave the
/// cursor where it was.
pub trait Grammar<'a>: Sized {
    type Language: Language;

    fn cursor(&mut self) -> &mut Cursor<'a>;

    fn tree(&mut self) -> &mut Tree<Self::Language>;

    /// Called around each block, and around each selection or loop with its header.
    fn enter_scope(&mut self);

    fn leave_scope(&mut self);

    /// A type in parentheses, if the `(` at the cursor opens one.
    fn parenthesized_type(&mut self) -> Parse<Option<<Self::Language as Language>::Type>>;

    /// A declaration through its `;`, if one starts at the cursor. `attributes` came before it.
    fn declaration(
        &mut self,
        attributes: <Self::Language as Language>::Attributes,
    ) -> Parse<Option<<Self::Language as Language>::Declaration>>;

    /// The attributes and pragmas before a statement.
    fn statement_attributes(&mut self) -> Parse<<Self::Language as Language>::Attributes>;

    /// A primary expression of the language's own. It is asked first, and must refuse its own
    /// keywords as names.
    fn primary_expression(&mut self) -> Parse<Option<ExprId>>;

    /// A statement of the language's own, through its `;`.
    fn extension_statement(&mut self) -> Parse<Option<<Self::Language as Language>::Stmt>>;

    /// Parses what follows `(ty)`, which began at `start`. Compound and vector literals belong
    /// here.
    fn cast_operand(
        &mut self,
        ty: <Self::Language as Language>::Type,
        start: Span,
    ) -> Parse<ExprId> {
        let operand = cast_expression(self)?;
        Ok(self.add_expr(ExprKind::Cast { ty, operand }, start))
    }

    /// Parses what follows the `.` or `->` after `base`.
    fn member(&mut self, base: ExprId) -> Parse<ExprKind<Self::Language>> {
        Ok(ExprKind::Member { base, name: self.cursor().expect_name()? })
    }

    /// Parses one element of a list in braces. Designators belong here.
    fn initializer_element(&mut self) -> Parse<ExprId> {
        initializer(self)
    }

    /// Parses the condition of an `if`, `switch`, `while` or `for`.
    fn condition(&mut self) -> Parse<ExprId> {
        expression(self)
    }

    /// Adds an expression that runs from `start` to the last token taken.
    #[inline]
    fn add_expr(&mut self, kind: ExprKind<Self::Language>, start: Span) -> ExprId {
        let span = self.cursor().span_from(start);
        self.tree().exprs.push(Expr { kind, span })
    }

    /// Runs a rule that can recurse, within the limit on nesting.
    #[inline]
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<T> {
        let outer = self.cursor().enter()?;
        let result = rule(self);
        self.cursor().leave(outer);
        result
    }

    #[inline]
    fn scoped<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<T> {
        self.enter_scope();
        let result = rule(self);
        self.leave_scope();
        result
    }

    /// Runs `rule` between the brackets `open` and `close`.
    #[inline]
    fn enclosed<T>(
        &mut self,
        open: TokenKind,
        close: TokenKind,
        rule: impl FnOnce(&mut Self) -> Parse<T>,
    ) -> Parse<T> {
        let opening = self.cursor().span();
        self.cursor().expect(open)?;
        let was_within_angles = std::mem::take(&mut self.cursor().is_within_angles);
        let result = rule(self);
        self.cursor().is_within_angles = was_within_angles;
        let inside = result?;
        self.cursor().expect_closing(close, opening)?;
        Ok(inside)
    }

    #[inline]
    fn parenthesized<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<T> {
        self.enclosed(TokenKind::OpenParen, TokenKind::CloseParen, rule)
    }

    /// Runs `rule` again and again up to a `}` or the end, and recovers from its errors.
    fn items_until_brace(&mut self, mut rule: impl FnMut(&mut Self) -> Parse<()>) {
        while !matches!(self.cursor().kind(), TokenKind::CloseBrace | TokenKind::End) {
            let start = self.cursor().mark();
            if rule(self).is_err() {
                self.cursor().recover(start);
            }
        }
    }

    /// Reads the declarations of a whole source with `rule`, and recovers from their errors. Where
    /// another compilation could go on from, `between` is called with the cursor's progress.
    ///
    /// A declaration ends with a `;` or a `}`, and no rule may act on a token beyond that.
    /// Otherwise the parser's state there would depend on more than the tokens that a checkpoint is
    /// found by.
    fn translation_unit(
        &mut self,
        mut rule: impl FnMut(&mut Self) -> Parse<()>,
        mut between: impl FnMut(&mut Self, Progress),
    ) {
        loop {
            self.items_until_brace(|parser| {
                rule(parser)?;
                if let Some(progress) = parser.cursor().finish_declaration() {
                    between(parser, progress);
                }
                Ok(())
            });
            if !self.cursor().at(TokenKind::CloseBrace) {
                return;
            }
            let stray = self.cursor().advance();
            self.cursor().error(stray.span, "this `}` closes nothing");
        }
    }

    /// Runs `rule` on each pragma before the cursor that it has not yet seen. Inside, the pragma's
    /// words are all the tokens there are, and those that `rule` leaves are dropped.
    #[inline]
    fn visit_pragmas(&mut self, mut rule: impl FnMut(&mut Self) -> Parse<()>) {
        while let Some(outside) = self.cursor().enter_pragma() {
            // An error has been reported, and the code around the pragma is none the worse for it.
            _ = rule(self);
            self.cursor().leave_pragma(outside);
        }
    }
}
