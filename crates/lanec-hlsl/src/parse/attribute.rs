//! Attributes in single and double brackets.

use lanec_source::{Symbol, TokenKind};
use lanec_syntax::grammar::arguments;
use lanec_syntax::{Grammar, Parse};

use super::{Attributes, Parser};
use crate::ast::{Attribute, List};

impl Parser<'_> {
    #[inline]
    pub(super) fn at_double_bracket(&self) -> bool {
        self.cursor.at(TokenKind::OpenBracket) && self.kind_at(1) == TokenKind::OpenBracket
    }

    /// `("[" attribute-list "]" | "[[" attribute-list "]]")*`
    #[inline]
    pub(super) fn attributes(&mut self, out: &mut Attributes) -> Parse<()> {
        while self.cursor.at(TokenKind::OpenBracket) {
            self.attribute_brackets(out)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn attribute_brackets(&mut self, out: &mut Attributes) -> Parse<()> {
        let bracketed_list = |parser: &mut Self| {
            parser.enclosed(TokenKind::OpenBracket, TokenKind::CloseBracket, |parser| {
                parser.comma_separated(Self::attribute)
            })
        };
        out.extend(match self.at_double_bracket() {
            true => {
                self.enclosed(TokenKind::OpenBracket, TokenKind::CloseBracket, bracketed_list)?
            }
            false => bracketed_list(self)?,
        });
        Ok(())
    }

    /// Attributes where a single bracket would open an array's dimension.
    #[inline]
    pub(super) fn trailing_attributes(&mut self, out: &mut Attributes) -> Parse<()> {
        if self.at_double_bracket() { self.attributes(out) } else { Ok(()) }
    }

    /// `(name "::")? name arguments?`
    fn attribute(&mut self) -> Parse<Attribute> {
        let start = self.cursor.span();
        let mut namespace = Symbol::EMPTY;
        let mut name = self.cursor.expect_name()?;
        if self.cursor.eat(TokenKind::ColonColon) {
            (namespace, name) = (name.symbol, self.cursor.expect_name()?);
        }
        let arguments =
            if self.cursor.at(TokenKind::OpenParen) { arguments(self)? } else { List::EMPTY };
        Ok(Attribute { namespace, name, arguments, span: self.cursor.span_from(start) })
    }
}
