//! Tells types from expressions by looking at the tokens ahead, without building anything.
//!
//! Every `offset` counts tokens from the cursor.

use lanec_source::{Symbol, TokenKind};
use lanec_syntax::Parse;

use super::Parser;
use super::scopes::{GLOBAL, Meaning};
use super::words::Word;
use crate::ast::Modifiers;

/// What stands at some offset.
pub(super) enum Ahead {
    /// A keyword that opens a type.
    TypeKeyword,
    /// A path, and the offset of the token after it.
    Path {
        meaning: Meaning,
        end: usize,
    },
    Other,
}

impl Parser<'_> {
    #[inline]
    pub(super) fn kind_at(&self, offset: usize) -> TokenKind {
        self.cursor.peek(offset).kind
    }

    #[inline]
    pub(super) fn word_at(&self, offset: usize) -> Option<Word> {
        self.words.get(self.cursor.peek(offset).text)
    }

    /// Whether the name at `offset` may be more than a plain one.
    #[inline]
    pub(super) fn continues_path(&self, offset: usize) -> bool {
        matches!(self.kind_at(offset + 1), TokenKind::Less | TokenKind::ColonColon)
    }

    pub(super) fn look_ahead(&mut self, offset: usize) -> Parse<Ahead> {
        if !matches!(self.kind_at(offset), TokenKind::Identifier | TokenKind::ColonColon) {
            return Ok(Ahead::Other);
        }
        match self.word_at(offset) {
            None if self.cursor.peek_keyword(offset).is_some() => Ok(Ahead::Other),
            None if self.kind_at(offset) == TokenKind::Identifier
                && !self.continues_path(offset) =>
            {
                Ok(Ahead::Path {
                    meaning: self.lookup(self.cursor.peek(offset).text),
                    end: offset + 1,
                })
            }
            None => self.scan_path(offset),
            Some(word) if word.opens_type() || self.modifier_at(offset).is_some() => {
                Ok(Ahead::TypeKeyword)
            }
            Some(Word::Decltype) if self.kind_at(offset + 1) == TokenKind::OpenParen => {
                Ok(Ahead::TypeKeyword)
            }
            Some(word) if word.is_reserved() => Ok(Ahead::Other),
            Some(_) => self.scan_path(offset),
        }
    }

    /// Whether a type starts at `offset` that is not the start of a constructor call.
    pub(super) fn is_type_at(&mut self, offset: usize) -> Parse<bool> {
        let end = match self.look_ahead(offset)? {
            Ahead::TypeKeyword if self.word_at(offset) == Some(Word::Unsigned) => offset + 1,
            Ahead::TypeKeyword if self.word_at(offset) == Some(Word::Typename) => {
                match self.scan_path(offset + 1)? {
                    Ahead::Path { end, .. } => end,
                    _ => return Ok(true),
                }
            }
            Ahead::TypeKeyword => return Ok(true),
            Ahead::Path { meaning, end } if meaning.is_type() => end,
            _ => return Ok(false),
        };
        Ok(self.kind_at(end) != TokenKind::OpenParen)
    }

    /// Whether a variable's or function's declaration starts here. Two names in a row can be
    /// nothing else, even if the first is not known as a type.
    pub(super) fn at_declaration(&mut self) -> Parse<bool> {
        Ok(match self.look_ahead(0)? {
            Ahead::TypeKeyword => self.is_type_at(0)?,
            Ahead::Path { meaning, end } if meaning.is_type() => {
                self.kind_at(end) != TokenKind::OpenParen
            }
            Ahead::Path { end, .. } => self.kind_at(end) == TokenKind::Identifier,
            Ahead::Other => false,
        })
    }

    /// Whether the `(` at the cursor opens a type.
    pub(super) fn at_parenthesized_type(&mut self) -> Parse<bool> {
        use TokenKind::{CloseParen, Identifier, Number, OpenParen};
        Ok(match self.look_ahead(1)? {
            Ahead::TypeKeyword => self.is_type_at(1)?,
            Ahead::Path { meaning, end } if meaning.is_type() => self.kind_at(end) != OpenParen,
            Ahead::Path { end, .. } => {
                self.kind_at(end) == CloseParen
                    && matches!(self.kind_at(end + 1), Identifier | Number)
            }
            Ahead::Other => false,
        })
    }

    /// The modifier at `offset`. A contextual one must have a type after it, and not be that type's
    /// name.
    #[inline]
    pub(super) fn modifier_at(&mut self, offset: usize) -> Option<Modifiers> {
        match self.word_at(offset)? {
            Word::Modifier(modifier) => Some(modifier),
            Word::ContextualModifier(modifier) => self.precedes_type(offset).then_some(modifier),
            _ => None,
        }
    }

    fn precedes_type(&mut self, offset: usize) -> bool {
        match (self.kind_at(offset + 1), self.kind_at(offset + 2)) {
            (
                TokenKind::Identifier,
                TokenKind::Identifier | TokenKind::Less | TokenKind::ColonColon,
            ) => true,
            (TokenKind::Identifier, _) => !self.lookup(self.cursor.peek(offset).text).is_type(),
            (TokenKind::OpenBracket, TokenKind::OpenBracket) => true,
            _ => false,
        }
    }

    /// Whether the `<` at the cursor opens template arguments, though `name` before it is not known
    /// as a template. A built-in method is not; nor is a member of a type that only semantic
    /// analysis can find.
    pub(super) fn at_unknown_template(&mut self, name: Symbol, is_member: bool) -> Parse<bool> {
        Ok(self.is_type_at(1)?
            || is_member
                && self.scopes.may_be_template(name, &self.cursor.context.names)
                && self
                    .scan_angles(0)?
                    .is_some_and(|end| self.kind_at(end) == TokenKind::OpenParen))
    }

    fn scan_path(&mut self, mut offset: usize) -> Parse<Ahead> {
        let mut qualifier =
            (self.kind_at(offset) == TokenKind::ColonColon).then_some(Meaning::Namespace(GLOBAL));
        offset += usize::from(qualifier.is_some());
        loop {
            let says_template = self.word_at(offset) == Some(Word::Template);
            offset += usize::from(says_template);
            let name = self.cursor.peek(offset);
            if name.kind != TokenKind::Identifier {
                return Ok(Ahead::Other);
            }
            offset += 1;
            let meaning = self.segment_meaning(qualifier, name.text, self.kind_at(offset));
            if self.kind_at(offset) == TokenKind::Less && (says_template || meaning.is_template()) {
                offset = self.scan_angles(offset)?.unwrap_or(offset);
            }
            if self.kind_at(offset) != TokenKind::ColonColon
                || matches!(meaning, Meaning::Numeric(..))
            {
                return Ok(Ahead::Path { meaning, end: offset });
            }
            (qualifier, offset) = (Some(meaning), offset + 1);
        }
    }

    /// The offset after the `>` that closes the `<` at `start`, or of a `>>` whose first half does.
    fn scan_angles(&mut self, start: usize) -> Parse<Option<usize>> {
        use TokenKind::*;
        let (mut angles, mut brackets, mut offset) = (1, 0, start);
        let end = loop {
            offset += 1;
            match self.kind_at(offset) {
                End | Semicolon | OpenBrace | CloseBrace => break None,
                CloseParen | CloseBracket if brackets == 0 => break None,
                CloseParen | CloseBracket => brackets -= 1,
                OpenParen | OpenBracket => brackets += 1,
                _ if brackets > 0 => {}
                Less => {
                    let name = self.cursor.peek(offset - 1).text;
                    let is_keyword = self.word_at(offset - 1) == Some(Word::StaticCast)
                        || self.word_at(offset - 2) == Some(Word::Template);
                    angles += usize::from(
                        is_keyword || self.scopes.may_be_template(name, &self.cursor.context.names),
                    );
                }
                Greater if angles == 1 => break Some(offset + 1),
                ShiftRight if angles <= 2 => break Some(offset + angles - 1),
                Greater => angles -= 1,
                ShiftRight => angles -= 2,
                _ => {}
            }
        };
        self.cursor.charge_rereading(offset - start)?;
        Ok(end)
    }
}
