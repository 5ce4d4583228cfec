//! Postfix and primary expressions.

use lanec_source::{Span, TokenKind, limits};
use smallvec::SmallVec;

use super::{Grammar, assignment_expression, expression};
use crate::literal::{parse_character, parse_string};
use crate::{ExprId, ExprKind, List, Parse, StepOp};

#[inline]
pub(super) fn postfix_expression<'a>(parser: &mut impl Grammar<'a>) -> Parse<ExprId> {
    let start = parser.cursor().span();
    let primary = match parser.primary_expression()? {
        Some(primary) => primary,
        None => primary_expression(parser)?,
    };
    use TokenKind::{Arrow, Dot, MinusMinus, OpenBracket, OpenParen, PlusPlus};
    match parser.cursor().kind() {
        OpenBracket | OpenParen | Dot | Arrow | PlusPlus | MinusMinus => {
            postfix_operators(parser, primary, start)
        }
        _ => Ok(primary),
    }
}

/// `("[" expression "]" | arguments | ("." | "->") member | "++" |
/// "--")*`, after `base`, which began at `start`.
#[inline(never)]
pub fn postfix_operators<'a>(
    parser: &mut impl Grammar<'a>,
    mut base: ExprId,
    start: Span,
) -> Parse<ExprId> {
    loop {
        let kind = match parser.cursor().kind() {
            TokenKind::OpenBracket => {
                let index =
                    parser.enclosed(TokenKind::OpenBracket, TokenKind::CloseBracket, expression)?;
                ExprKind::Index { base, index }
            }
            TokenKind::OpenParen => ExprKind::Call { callee: base, arguments: arguments(parser)? },
            TokenKind::Dot => {
                parser.cursor().advance();
                parser.member(base)?
            }
            TokenKind::Arrow => {
                parser.cursor().advance();
                parser.cursor().grow_chain()?;
                let pointee = parser.add_expr(ExprKind::Dereference(base), start);
                parser.member(pointee)?
            }
            TokenKind::PlusPlus | TokenKind::MinusMinus => {
                let is_increment = parser.cursor().advance().kind == TokenKind::PlusPlus;
                let op = if is_increment { StepOp::Increment } else { StepOp::Decrement };
                ExprKind::Step { op, is_postfix: true, operand: base }
            }
            _ => return Ok(base),
        };
        parser.cursor().grow_chain()?;
        base = parser.add_expr(kind, start);
    }
}

/// `"(" (assignment-expression ("," assignment-expression)*)? ")"`
pub fn arguments<'a>(parser: &mut impl Grammar<'a>) -> Parse<List<ExprId>> {
    parser.parenthesized(|parser| {
        let mut arguments = SmallVec::<[ExprId; 8]>::new();
        let mut has_more = !parser.cursor().at(TokenKind::CloseParen);
        while has_more {
            arguments.push(parser.nested(assignment_expression)?);
            has_more = parser.cursor().eat(TokenKind::Comma);
        }
        Ok(parser.tree().expr_lists.add(&arguments))
    })
}

/// `name | literal | "(" expression ")"`
#[inline(never)]
fn primary_expression<'a>(parser: &mut impl Grammar<'a>) -> Parse<ExprId> {
    let cursor = parser.cursor();
    let start = cursor.span();
    let literal = match cursor.kind() {
        TokenKind::Identifier if cursor.keyword().is_none() => {
            Ok(ExprKind::Name(cursor.token().text))
        }
        TokenKind::Number => cursor.number().map(ExprKind::from),
        TokenKind::Char => parse_character(cursor.spelling()).map(ExprKind::Char),
        TokenKind::String => {
            let bytes = string_literal(parser)?;
            return Ok(parser.add_expr(ExprKind::String(bytes), start));
        }
        TokenKind::OpenParen => {
            let inside = parser.parenthesized(expression)?;
            parser.tree().exprs[inside].span = parser.cursor().span_from(start);
            parser.tree().parenthesized.insert(inside);
            return Ok(inside);
        }
        _ => return Err(cursor.expected("an expression")),
    };
    let kind = literal.map_err(|message| cursor.error(start, message))?;
    cursor.advance();
    Ok(parser.add_expr(kind, start))
}

/// `string+`
pub fn string_literal<'a>(parser: &mut impl Grammar<'a>) -> Parse<List<u8>> {
    let pooled = parser.tree().strings.element_count();
    let cursor = parser.cursor();
    if !cursor.at(TokenKind::String) {
        return Err(cursor.expected("a string"));
    }
    let mut bytes = Vec::new();
    while cursor.at(TokenKind::String) {
        bytes.extend(
            parse_string(cursor.spelling())
                .map_err(|message| cursor.error(cursor.span(), message))?,
        );
        if pooled + bytes.len() > limits::SOURCE_BYTES {
            return Err(cursor.stop_at_limit(
                "the size of all string literals in bytes",
                limits::SOURCE_BYTES as u32,
            ));
        }
        cursor.advance();
    }
    Ok(parser.tree().strings.add(&bytes))
}
