//! Evaluates the expression of an `#if`, in 64-bit integers.

use std::ops::Range;

use super::{Preprocessor, Result};
use crate::literal::{parse_character, parse_integer};
use crate::{Span, Token, TokenKind};

#[derive(Clone, Copy, Default)]
struct Value {
    bits: u64,
    is_unsigned: bool,
    /// The place at which computing the value divided by zero. That is an error only if the value
    /// turns out to be needed.
    division_by_zero: Option<Span>,
}

impl Value {
    fn signed(value: impl Into<i64>) -> Value {
        Value { bits: value.into() as u64, ..Value::default() }
    }

    fn exact(self, is_unsigned: bool) -> i128 {
        if is_unsigned { self.bits.into() } else { (self.bits as i64).into() }
    }
}

/// The expanded tokens of the expression not yet read, and its first fault.
struct Expression {
    /// A range of `scratch`, whose last token is `End`.
    tokens: Range<usize>,
    fault: Option<(Span, &'static str)>,
}

impl Expression {
    fn fail(&mut self, span: Span, message: &'static str) -> Value {
        self.fault.get_or_insert((span, message));
        self.tokens.start = self.tokens.end - 1;
        Value::default()
    }
}

impl Preprocessor<'_> {
    /// Whether the expression in `line` of `scratch` is true. A faulty one is false.
    pub(super) fn evaluate_condition(
        &mut self,
        line: Range<usize>,
        directive: Span,
    ) -> Result<bool> {
        let floor = line.start;
        let end = self.scratch[line.clone()].last().map_or(directive, |last| last.span).end;
        self.read_in_isolation(line, Span { start: end, end });
        let mut expression = self.nested(directive, Self::expand_condition)?;
        let value = self.comma_expression(&mut expression)?;
        self.expect_in_condition(
            &mut expression,
            TokenKind::End,
            "expected an operator or the end of the condition",
        );
        self.scratch.truncate(floor);
        let fault = expression
            .fault
            .or(value.division_by_zero.map(|span| (span, "division by zero in a condition")));
        if let Some((span, message)) = fault {
            self.error(span, message);
        }
        Ok(fault.is_none() && value.bits != 0)
    }

    /// Expands all but the operands of `defined` onto `scratch`.
    fn expand_condition(&mut self) -> Result<Expression> {
        let start = self.scratch.len();
        let mut is_operand = false;
        loop {
            let token = if is_operand { self.next_unexpanded()? } else { self.next_expanded()? };
            self.scratch.push(token);
            is_operand = match token.kind {
                TokenKind::End => {
                    return Ok(Expression { tokens: start..self.scratch.len(), fault: None });
                }
                TokenKind::OpenParen => is_operand,
                _ => self.spelling(token) == "defined",
            };
        }
    }

    fn take_in_condition(&self, expression: &mut Expression) -> Token {
        let token = self.scratch[expression.tokens.start];
        expression.tokens.start += usize::from(token.kind != TokenKind::End);
        token
    }

    fn eat_in_condition(&self, expression: &mut Expression, kind: TokenKind) -> bool {
        self.scratch[expression.tokens.start].kind == kind
            && self.take_in_condition(expression).kind == kind
    }

    fn expect_in_condition(
        &self,
        expression: &mut Expression,
        kind: TokenKind,
        message: &'static str,
    ) {
        let token = self.take_in_condition(expression);
        if token.kind != kind {
            expression.fail(token.span, message);
        }
    }

    fn comma_expression(&mut self, expression: &mut Expression) -> Result<Value> {
        loop {
            let value = self.conditional_expression(expression)?;
            if !self.eat_in_condition(expression, TokenKind::Comma) {
                return Ok(value);
            }
        }
    }

    fn conditional_expression(&mut self, expression: &mut Expression) -> Result<Value> {
        let condition = self.binary_expression(expression, 1)?;
        if !self.eat_in_condition(expression, TokenKind::Question) {
            return Ok(condition);
        }
        self.nested(self.scratch[expression.tokens.start].span, |this| {
            let if_true = this.comma_expression(expression)?;
            this.expect_in_condition(expression, TokenKind::Colon, "expected `:`");
            let if_false = this.conditional_expression(expression)?;
            let chosen = if condition.bits != 0 { if_true } else { if_false };
            Ok(Value {
                bits: chosen.bits,
                is_unsigned: if_true.is_unsigned || if_false.is_unsigned,
                division_by_zero: condition.division_by_zero.or(chosen.division_by_zero),
            })
        })
    }

    fn binary_expression(&mut self, expression: &mut Expression, weakest: u8) -> Result<Value> {
        let mut left = self.unary_expression(expression)?;
        while self.scratch[expression.tokens.start].kind.precedence() >= weakest {
            let operator = self.take_in_condition(expression);
            let tighter = operator.kind.precedence() + 1;
            let right =
                self.nested(operator.span, |this| this.binary_expression(expression, tighter))?;
            left = apply(operator, left, right);
        }
        Ok(left)
    }

    fn unary_expression(&mut self, expression: &mut Expression) -> Result<Value> {
        let token = self.take_in_condition(expression);
        let mut operand = || self.nested(token.span, |this| this.unary_expression(expression));
        Ok(match token.kind {
            TokenKind::Plus => operand()?,
            TokenKind::Minus => {
                operand().map(|value| Value { bits: value.bits.wrapping_neg(), ..value })?
            }
            TokenKind::Tilde => operand().map(|value| Value { bits: !value.bits, ..value })?,
            TokenKind::Bang => operand().map(|value| Value {
                bits: (value.bits == 0).into(),
                is_unsigned: false,
                ..value
            })?,
            TokenKind::OpenParen => {
                let value = self.nested(token.span, |this| this.comma_expression(expression))?;
                self.expect_in_condition(expression, TokenKind::CloseParen, "expected `)`");
                value
            }
            TokenKind::Number => match parse_integer(self.spelling(token)) {
                Ok(literal) => {
                    let is_unsigned = literal.is_unsigned || i64::try_from(literal.value).is_err();
                    Value { bits: literal.value, is_unsigned, division_by_zero: None }
                }
                Err(_) if self.spelling(token).contains('.') => {
                    expression.fail(token.span, "a condition takes only integers")
                }
                Err(message) => expression.fail(token.span, message),
            },
            TokenKind::Char => parse_character(self.spelling(token))
                .map_or_else(|message| expression.fail(token.span, message), Value::signed),
            TokenKind::Identifier => match self.spelling(token) {
                "defined" => self.defined_operator(expression)?,
                word => Value::signed(word == "true" && self.options.boolean_literals),
            },
            _ => expression.fail(token.span, "expected a value in the condition"),
        })
    }

    fn defined_operator(&mut self, expression: &mut Expression) -> Result<Value> {
        let has_parentheses = self.eat_in_condition(expression, TokenKind::OpenParen);
        let name = self.take_in_condition(expression);
        if name.kind != TokenKind::Identifier {
            return Ok(expression.fail(name.span, "expected a macro name after `defined`"));
        }
        if has_parentheses {
            self.expect_in_condition(expression, TokenKind::CloseParen, "expected `)`");
        }
        Ok(Value::signed(self.is_defined(name.text)?))
    }
}

fn apply(operator: Token, left: Value, right: Value) -> Value {
    use TokenKind::*;
    let is_shift = matches!(operator.kind, ShiftLeft | ShiftRight);
    let is_unsigned = left.is_unsigned || right.is_unsigned && !is_shift;
    let a = left.exact(is_unsigned);
    let b = right.exact(is_unsigned);
    let division_by_zero = left.division_by_zero.or(right.division_by_zero);
    let number = |value: i128| Value { bits: value as u64, is_unsigned, division_by_zero };
    let truth = |value: bool| Value { bits: value.into(), is_unsigned: false, division_by_zero };
    match operator.kind {
        AmpersandAmpersand | PipePipe if (a != 0) == (operator.kind == PipePipe) => {
            Value { division_by_zero: left.division_by_zero, ..truth(a != 0) }
        }
        AmpersandAmpersand | PipePipe => truth(b != 0),
        Slash | Percent if b == 0 => Value { division_by_zero: Some(operator.span), ..number(0) },
        Slash => number(a / b),
        Percent => number(a % b),
        Star => number(a.wrapping_mul(b)),
        Plus => number(a + b),
        Minus => number(a - b),
        ShiftLeft => number(a << right.bits.min(64)),
        ShiftRight => number(a >> right.bits.min(64)),
        Ampersand => number(a & b),
        Caret => number(a ^ b),
        Pipe => number(a | b),
        Less => truth(a < b),
        Greater => truth(a > b),
        LessEqual => truth(a <= b),
        GreaterEqual => truth(a >= b),
        EqualEqual => truth(a == b),
        _ => truth(a != b),
    }
}
