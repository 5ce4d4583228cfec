//! clang's built-ins that look like calls, but take types or leave an operand unevaluated.

use lanec_source::{Span, TokenKind};
use lanec_syntax::{ExprId, ExprKind, Grammar, Parse, grammar};

use super::{OwnExpr, Parser};
use crate::program::NodeId;
use crate::types::{INT, Ty};

/// Reads what stands between the parentheses, and takes the place of the name.
type Form<'a> = fn(&mut Parser<'a>, Span) -> Parse<ExprId>;

impl<'a> Parser<'a> {
    pub(crate) fn clang_form(name: &str) -> Option<Form<'a>> {
        Some(match name.strip_prefix("__builtin_")? {
            "astype" => |this, span| {
                let (value, ty) = this.value_and_type()?;
                this.reinterpret(value, ty, span).map(|node| this.checked(node, span))
            },
            "bit_cast" => |this, span| {
                let ty = this.type_operand()?;
                this.cursor.expect(TokenKind::Comma)?;
                let value = this.value_operand()?;
                this.reinterpret(value, ty, span).map(|node| this.checked(node, span))
            },
            "convertvector" => |this, span| {
                let (value, ty) = this.value_and_type()?;
                this.convert_vector(value, ty, span).map(|node| this.checked(node, span))
            },
            "types_compatible_p" => |this, span| {
                let first = this.type_operand()?;
                this.cursor.expect(TokenKind::Comma)?;
                let is_same = this.type_operand()? == first;
                Ok(this.truth_as_int(is_same, span))
            },
            "constant_p" => |this, span| {
                let value = this.value_operand()?;
                Ok(this.truth_as_int(this.constant(value).is_some(), span))
            },
            "choose_expr" => |this, _| {
                let takes_first = this.constant_integer()? != 0;
                let mut choice = || {
                    this.cursor.expect(TokenKind::Comma)?;
                    this.nested(grammar::assignment_expression)
                };
                let choices = [choice()?, choice()?];
                Ok(choices[usize::from(!takes_first)])
            },
            _ => return None,
        })
    }

    pub(super) fn read_clang_form(&mut self, form: Form<'a>) -> Parse<ExprId> {
        let span = self.cursor.advance().span;
        self.parenthesized(|this| form(this, span))
    }

    fn value_operand(&mut self) -> Parse<NodeId> {
        let operand = self.nested(grammar::assignment_expression)?;
        self.value(operand)
    }

    fn type_operand(&mut self) -> Parse<Ty> {
        self.nested(Self::type_name).map(Ty::unqualified)
    }

    fn value_and_type(&mut self) -> Parse<(NodeId, Ty)> {
        let value = self.value_operand()?;
        self.cursor.expect(TokenKind::Comma)?;
        Ok((value, self.type_operand()?))
    }

    fn checked(&mut self, node: NodeId, span: Span) -> ExprId {
        self.add_expr(ExprKind::Extension(OwnExpr::Checked(node)), span)
    }

    fn truth_as_int(&mut self, truth: bool, span: Span) -> ExprId {
        let node = self.integer(INT, truth.into(), span);
        self.checked(node, span)
    }
}
