//! What follows a declarator after `:`: semantics, registers, offsets and payload access.

use lanec_source::{Symbol, TokenKind};
use lanec_syntax::literal::parse_integer;
use lanec_syntax::{Grammar, Parse};
use smallvec::SmallVec;

use super::Parser;
use crate::ast::{Annotation, AnnotationKind, List, Name, RegisterSlot};

impl Parser<'_> {
    /// `(":" annotation | "<" effect-annotations ">")*`. It stops before the `:` of a bit-field.
    #[inline]
    pub(super) fn annotations(&mut self) -> Parse<List<Annotation>> {
        if matches!(self.cursor.kind(), TokenKind::Colon | TokenKind::Less) {
            self.some_annotations()
        } else {
            Ok(List::EMPTY)
        }
    }

    fn some_annotations(&mut self) -> Parse<List<Annotation>> {
        let mut annotations = SmallVec::<[Annotation; 2]>::new();
        loop {
            if self.cursor.at(TokenKind::Less) {
                self.cursor.skip_balanced(TokenKind::Less, TokenKind::Greater)?;
            } else if self.at_annotation() {
                self.cursor.advance();
                let start = self.cursor.span();
                annotations.push(Annotation {
                    kind: self.annotation()?,
                    span: self.cursor.span_from(start),
                });
            } else {
                return Ok(self.unit.annotations.add(&annotations));
            }
        }
    }

    /// As in DXC, a name alone after `:` is a semantic, even if it names a constant.
    fn at_annotation(&self) -> bool {
        let continues_expression = |next: TokenKind| {
            next == TokenKind::ColonColon || next.precedence() > 0 && next != TokenKind::Less
        };
        self.cursor.at(TokenKind::Colon)
            && self.kind_at(1) == TokenKind::Identifier
            && !continues_expression(self.kind_at(2))
            && self.cursor.peek_keyword(1).is_none()
    }

    fn annotation(&mut self) -> Parse<AnnotationKind> {
        let name = self.cursor.advance();
        if !self.cursor.at(TokenKind::OpenParen) {
            return Ok(AnnotationKind::Semantic(name.text));
        }
        match self.text(name.text).to_ascii_lowercase().as_str() {
            "register" => self.parenthesized(Self::register),
            "packoffset" => self.parenthesized(Self::pack_offset),
            access @ ("read" | "write") => self.parenthesized(|parser| {
                let is_empty = parser.cursor.at(TokenKind::CloseParen);
                let stages =
                    if is_empty { SmallVec::new() } else { parser.comma_separated(Self::name)? };
                Ok(AnnotationKind::PayloadAccess {
                    is_write: access == "write",
                    stages: parser.unit.name_lists.add(&stages),
                })
            }),
            _ => Err(self.cursor.error(
                name.span,
                "expected a semantic, `register`, `packoffset`, `read` or `write`",
            )),
        }
    }

    /// `(profile ",")? slot ("," space)? | space`
    fn register(&mut self) -> Parse<AnnotationKind> {
        let (mut profile, mut slot, mut space) = (None, None, None);
        self.comma_separated(|parser| {
            let name = parser.name()?;
            let text = parser.text(name.symbol);
            let is_first = profile.is_none() && slot.is_none() && space.is_none();
            match split_number(text) {
                Some((word, number)) if word.eq_ignore_ascii_case("space") && space.is_none() => {
                    space = Some(number)
                }
                Some((class, index)) if class.len() == 1 && slot.is_none() && space.is_none() => {
                    slot = Some(parser.register_slot(name, class.as_bytes()[0].into(), index)?);
                }
                _ if is_first && parser.cursor.at(TokenKind::Comma) => profile = Some(name.symbol),
                _ => {
                    return Err(parser.cursor.error(
                        name.span,
                        "expected a register such as `t0` and then a space such as `space1`",
                    ));
                }
            }
            Ok(())
        })?;
        Ok(AnnotationKind::Register { profile, slot, space })
    }

    /// `("[" integer "]")?` after the register `name`
    fn register_slot(&mut self, name: Name, class: char, mut index: u32) -> Parse<RegisterSlot> {
        let class = class.to_ascii_lowercase();
        if !"bcistu".contains(class) {
            return Err(self.cursor.error(
                name.span,
                "a register's letter is one of `b`, `c`, `i`, `s`, `t` and `u`",
            ));
        } else if self.cursor.eat(TokenKind::OpenBracket) {
            let subscript = parse_integer(self.cursor.spelling())
                .ok()
                .and_then(|literal| u32::try_from(literal.value).ok());
            let sum = subscript.and_then(|subscript| index.checked_add(subscript));
            index = sum.ok_or_else(|| self.cursor.expected("a small integer"))?;
            self.cursor.advance();
            self.cursor.expect(TokenKind::CloseBracket)?;
        }
        Ok(RegisterSlot { class, index })
    }

    /// `"c" number ("." component)?`
    fn pack_offset(&mut self) -> Parse<AnnotationKind> {
        let register = match split_number(self.cursor.spelling()) {
            Some(("c" | "C", register)) => register,
            _ if self.cursor.spelling() == "c" => 0,
            _ => return Err(self.cursor.expected("a constant register such as `c0`")),
        };
        self.cursor.advance();
        let mut component = 0;
        if self.cursor.eat(TokenKind::Dot) {
            let position = ["x", "y", "z", "w", "r", "g", "b", "a"]
                .iter()
                .position(|&name| name == self.cursor.spelling());
            component =
                position.ok_or_else(|| self.cursor.expected("`x`, `y`, `z` or `w`"))? as u8 % 4;
            self.cursor.advance();
        }
        Ok(AnnotationKind::PackOffset { register, component })
    }

    fn text(&self, symbol: Symbol) -> &str {
        self.cursor.context.names.resolve(symbol)
    }
}

/// Splits a name such as `space12` into `space` and 12.
fn split_number(text: &str) -> Option<(&str, u32)> {
    let (word, digits) = text.split_at(text.find(|character: char| character.is_ascii_digit())?);
    Some((word, digits.parse().ok()?))
}
