//! Expressions, from the comma operator down to prefix operators.
//!
//! Most expressions are a lone operand. So a rule reads its first operand and, only if an operator
//! follows, calls the function that goes on from there, instead of descending through every level.

use lanec_source::{Span, TokenKind};
use smallvec::SmallVec;

use super::Grammar;
use super::postfix::postfix_expression;
use crate::{BinaryOp, ExprId, ExprKind, Keyword, LogicalOp, Parse, StepOp, UnaryOp};

/// `assignment-expression ("," assignment-expression)*`
pub fn expression<'a>(parser: &mut impl Grammar<'a>) -> Parse<ExprId> {
    let start = parser.cursor().span();
    let mut left = assignment_expression(parser)?;
    while parser.cursor().eat(TokenKind::Comma) {
        let right = parser.nested(assignment_expression)?;
        parser.cursor().grow_chain()?;
        left = parser.add_expr(ExprKind::Comma { left, right }, start);
    }
    Ok(left)
}

/// `assignment-expression | "{" (element ("," element)* ","?)? "}"`
pub fn initializer<'a>(parser: &mut impl Grammar<'a>) -> Parse<ExprId> {
    if !parser.cursor().at(TokenKind::OpenBrace) {
        return assignment_expression(parser);
    }
    let start = parser.cursor().span();
    let mut elements = SmallVec::<[ExprId; 8]>::new();
    parser.enclosed(TokenKind::OpenBrace, TokenKind::CloseBrace, |parser| {
        while !parser.cursor().at(TokenKind::CloseBrace) {
            elements.push(parser.nested(Grammar::initializer_element)?);
            if !parser.cursor().eat(TokenKind::Comma) {
                break;
            }
        }
        Ok(())
    })?;
    let elements = parser.tree().expr_lists.add(&elements);
    Ok(parser.add_expr(ExprKind::InitializerList(elements), start))
}

/// `conditional-expression (assignment-operator assignment-expression)?`
#[inline]
pub fn assignment_expression<'a>(parser: &mut impl Grammar<'a>) -> Parse<ExprId> {
    let start = parser.cursor().span();
    let first = cast_expression(parser)?;
    match parser.cursor().kind() {
        TokenKind::Comma
        | TokenKind::Semicolon
        | TokenKind::CloseParen
        | TokenKind::CloseBracket => Ok(first),
        _ => rest_of_assignment(parser, first, start),
    }
}

#[inline(never)]
fn rest_of_assignment<'a>(
    parser: &mut impl Grammar<'a>,
    first: ExprId,
    start: Span,
) -> Parse<ExprId> {
    let target = rest_of_conditional(parser, first, start)?;
    assignment_to(parser, target, start)
}

#[inline]
fn assignment_to<'a>(parser: &mut impl Grammar<'a>, target: ExprId, start: Span) -> Parse<ExprId> {
    let cursor = parser.cursor();
    let op = BinaryOp::from_assignment_token(cursor.kind());
    if op.is_none() && !cursor.at(TokenKind::Equal) || cursor.is_within_angles {
        return Ok(target);
    }
    cursor.advance();
    let value = parser.nested(assignment_expression)?;
    parser.cursor().grow_chain()?;
    Ok(parser.add_expr(ExprKind::Assign { op, target, value }, start))
}

/// `binary-expression ("?" expression ":" assignment-expression)?`
///
/// The last operand is as in C++. C differs only in refusing `a ? b : c = d`.
pub fn conditional_expression<'a>(parser: &mut impl Grammar<'a>) -> Parse<ExprId> {
    let start = parser.cursor().span();
    let first = cast_expression(parser)?;
    rest_of_conditional(parser, first, start)
}

#[inline]
fn rest_of_conditional<'a>(
    parser: &mut impl Grammar<'a>,
    first: ExprId,
    start: Span,
) -> Parse<ExprId> {
    let condition = rest_of_binary(parser, first, start, 1)?;
    if !parser.cursor().eat(TokenKind::Question) {
        return Ok(condition);
    }
    choices(parser, condition, start)
}

/// Parses what follows the `?` after `condition`. A chain of choices is read by a loop, as it can
/// be long.
#[inline(never)]
fn choices<'a>(
    parser: &mut impl Grammar<'a>,
    mut condition: ExprId,
    mut start: Span,
) -> Parse<ExprId> {
    let mut links = SmallVec::<[(Span, ExprId, ExprId); 4]>::new();
    let last = loop {
        links.push((start, condition, parser.nested(expression)?));
        parser.cursor().expect(TokenKind::Colon)?;
        start = parser.cursor().span();
        condition = parser.nested(|parser| binary_expression(parser, 1))?;
        parser.cursor().grow_chain()?;
        if !parser.cursor().eat(TokenKind::Question) {
            break assignment_to(parser, condition, start)?;
        }
    };
    Ok(links.into_iter().rfold(last, |if_false, (start, condition, if_true)| {
        parser.add_expr(ExprKind::Conditional { condition, if_true, if_false }, start)
    }))
}

/// Cast expressions joined by binary operators of precedence `weakest` or more.
#[inline]
fn binary_expression<'a>(parser: &mut impl Grammar<'a>, weakest: u8) -> Parse<ExprId> {
    let start = parser.cursor().span();
    let first = cast_expression(parser)?;
    if parser.cursor().kind().precedence() < weakest {
        Ok(first)
    } else {
        rest_of_binary(parser, first, start, weakest)
    }
}

fn rest_of_binary<'a>(
    parser: &mut impl Grammar<'a>,
    mut left: ExprId,
    start: Span,
    weakest: u8,
) -> Parse<ExprId> {
    loop {
        let operator = parser.cursor().kind();
        let may_close_angle = matches!(operator, TokenKind::Greater | TokenKind::ShiftRight);
        if operator.precedence() < weakest || may_close_angle && parser.cursor().is_within_angles {
            return Ok(left);
        }
        parser.cursor().advance();
        let right = parser.nested(|parser| binary_expression(parser, operator.precedence() + 1))?;
        parser.cursor().grow_chain()?;
        let kind = match BinaryOp::from_token(operator) {
            Some(op) => ExprKind::Binary { op, left, right },
            None if operator == TokenKind::PipePipe => {
                ExprKind::Logical { op: LogicalOp::Or, left, right }
            }
            None => ExprKind::Logical { op: LogicalOp::And, left, right },
        };
        left = parser.add_expr(kind, start);
    }
}

/// `"(" type ")" cast-expression | unary-expression`
pub fn cast_expression<'a>(parser: &mut impl Grammar<'a>) -> Parse<ExprId> {
    parser.nested(|parser| {
        let start = parser.cursor().span();
        match parser.cursor().kind() {
            TokenKind::Identifier | TokenKind::Number if parser.cursor().keyword().is_none() => {
                postfix_expression(parser)
            }
            TokenKind::OpenParen if let Some(ty) = parser.parenthesized_type()? => {
                parser.cast_operand(ty, start)
            }
            _ => unary_expression(parser),
        }
    })
}

/// `prefix-operator cast-expression | "sizeof" ("(" type ")" | unary-expression) |
/// postfix-expression`
#[inline(never)]
fn unary_expression<'a, G: Grammar<'a>>(parser: &mut G) -> Parse<ExprId> {
    let start = parser.cursor().span();
    let node: fn(ExprId) -> ExprKind<G::Language> = match parser.cursor().kind() {
        TokenKind::Plus => |operand| ExprKind::Unary { op: UnaryOp::Plus, operand },
        TokenKind::Minus => |operand| ExprKind::Unary { op: UnaryOp::Negate, operand },
        TokenKind::Bang => |operand| ExprKind::Unary { op: UnaryOp::Not, operand },
        TokenKind::Tilde => |operand| ExprKind::Unary { op: UnaryOp::Complement, operand },
        TokenKind::PlusPlus => {
            |operand| ExprKind::Step { op: StepOp::Increment, is_postfix: false, operand }
        }
        TokenKind::MinusMinus => {
            |operand| ExprKind::Step { op: StepOp::Decrement, is_postfix: false, operand }
        }
        TokenKind::Ampersand => ExprKind::AddressOf,
        TokenKind::Star => ExprKind::Dereference,
        _ if parser.cursor().eat_keyword(Keyword::SizeOf) => {
            let ty = if parser.cursor().at(TokenKind::OpenParen) {
                parser.parenthesized_type()?
            } else {
                None
            };
            let kind = match ty {
                Some(ty) => ExprKind::SizeOfType(ty),
                None => ExprKind::SizeOfExpr(parser.nested(unary_expression)?),
            };
            return Ok(parser.add_expr(kind, start));
        }
        _ => return postfix_expression(parser),
    };
    parser.cursor().advance();
    let operand = cast_expression(parser)?;
    Ok(parser.add_expr(node(operand), start))
}
