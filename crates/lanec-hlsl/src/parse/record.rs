//! Structs, classes, interfaces and enums.

use lanec_source::{Symbol, TokenKind};
use lanec_syntax::grammar::conditional_expression;
use lanec_syntax::{Grammar, Parse};

use super::path::{ParsedPath, PathUse};
use super::scopes::{Meaning, ScopeId, ScopeKind};
use super::words::Word;
use super::{Attributes, Enclosure, Parser};
use crate::ast::{DeclId, DeclKind, Enum, Enumerator, List, Record, RecordKind, TypeId, TypeKind};

impl Parser<'_> {
    /// `"struct" attributes path? (":" bases)? ("{" declaration* "}")?`
    ///
    /// The attributes before it are the record's own, unless a declarator follows for them to
    /// belong to.
    #[inline(never)]
    pub(super) fn record(
        &mut self,
        kind: RecordKind,
        leading: &mut Attributes,
    ) -> Parse<(TypeKind, Option<ScopeId>)> {
        let start = self.cursor.advance().span;
        let mut attributes = Attributes::new();
        self.attributes(&mut attributes)?;
        let path = self.tag_name()?;
        if !self.at_definition(&path) {
            if path.as_name().is_some() && !path.meaning.is_type() {
                self.declare(path.last.name, Meaning::Type(None));
                return Ok((TypeKind::Announced(path.last.name), None));
            }
            let members = path.meaning.members();
            return Ok((TypeKind::Named(self.add_path(path)), members));
        }
        let name = path.last.name;
        let is_new_name = path.as_name().is_some();
        let known = if is_new_name {
            self.scopes.members_declared_here(name.symbol)
        } else {
            path.meaning.members()
        };
        let scope = known.unwrap_or_else(|| self.scopes.create());
        if is_new_name {
            self.declare(name, Meaning::Type(Some(scope)));
        }
        let (bases, members) = self.within_qualifier(&path, |parser| {
            let bases = parser.bases(scope)?;
            let is_declared_only = bases.is_empty() && parser.cursor.at(TokenKind::Semicolon);
            Ok((bases, (!is_declared_only).then(|| parser.members(scope)).transpose()?))
        })?;
        if self.cursor.at(TokenKind::Semicolon) {
            attributes.splice(0..0, leading.drain(..));
        }
        let record = Record {
            kind,
            qualifier: self.add_qualifier(&path),
            specialization: path.last.arguments,
            bases,
            members,
        };
        Ok((
            TypeKind::Defined(self.add_decl(DeclKind::Record(record), name, &attributes, start)),
            Some(scope),
        ))
    }

    /// `"enum" ("class" | "struct")? name? (":" type)? ("{" enumerators "}")?`
    #[inline(never)]
    pub(super) fn enumeration(&mut self, leading: &mut Attributes) -> Parse<TypeKind> {
        let start = self.cursor.advance().span;
        let is_scoped = self.eat_word(Word::Record(RecordKind::Class))
            || self.eat_word(Word::Record(RecordKind::Struct));
        let path = self.tag_name()?;
        if !self.at_definition(&path) {
            return Ok(TypeKind::Named(self.add_path(path)));
        }
        let name = path.as_name().ok_or_else(|| {
            self.cursor.error(path.last.name.span, "an enum is defined under a plain name")
        })?;
        let base =
            self.cursor.eat(TokenKind::Colon).then(|| self.nested(Self::type_id)).transpose()?;
        self.declare(name, Meaning::Type(None));
        let enumerators = self
            .cursor
            .at(TokenKind::OpenBrace)
            .then(|| self.enumerators(is_scoped))
            .transpose()?;
        let attributes = if self.cursor.at(TokenKind::Semicolon) {
            std::mem::take(leading)
        } else {
            Attributes::new()
        };
        Ok(TypeKind::Defined(self.add_decl(
            DeclKind::Enum(Enum { is_scoped, base, enumerators }),
            name,
            &attributes,
            start,
        )))
    }

    fn tag_name(&mut self) -> Parse<ParsedPath> {
        match self.cursor.kind() {
            TokenKind::OpenBrace | TokenKind::Colon => Ok(ParsedPath::of_name(self.no_name())),
            _ => self.path(PathUse::Type),
        }
    }

    /// Whether the tag just read is being declared, and not only named as in `struct S s;`.
    fn at_definition(&self, tag: &ParsedPath) -> bool {
        tag.last.name.symbol == Symbol::EMPTY
            || matches!(
                self.cursor.kind(),
                TokenKind::OpenBrace | TokenKind::Colon | TokenKind::Semicolon
            )
    }

    /// `(":" access? type ("," access? type)*)?`
    fn bases(&mut self, derived: ScopeId) -> Parse<List<TypeId>> {
        if !self.cursor.eat(TokenKind::Colon) {
            return Ok(List::EMPTY);
        }
        let bases = self.comma_separated(|parser| {
            parser.eat_word(Word::AccessLabel);
            let start = parser.cursor.span();
            let (kind, members) = parser.named_type()?;
            if let Some(base) = members {
                parser.scopes.import(derived, base);
            }
            Ok(parser.add_plain_type(kind, start))
        })?;
        Ok(self.unit.type_lists.add(&bases))
    }

    fn members(&mut self, scope: ScopeId) -> Parse<List<DeclId>> {
        let is_nested = self.scopes.is_in_record();
        let first_body = self.deferred_bodies.len();
        self.scopes.open.push((scope, ScopeKind::Record));
        let members = self.braced_declarations(Enclosure::Record);
        self.leave_scope();
        if !is_nested {
            self.read_deferred_bodies(first_body)?;
        }
        members
    }

    /// `"{" (name ("=" conditional-expression)? ",")* "}"`, where the last comma may be left out.
    fn enumerators(&mut self, is_scoped: bool) -> Parse<List<Enumerator>> {
        self.enclosed(TokenKind::OpenBrace, TokenKind::CloseBrace, |parser| {
            let mut enumerators = Vec::new();
            while !parser.cursor.at(TokenKind::CloseBrace) {
                let name = parser.name()?;
                let value = parser
                    .cursor
                    .eat(TokenKind::Equal)
                    .then(|| parser.nested(conditional_expression))
                    .transpose()?;
                enumerators.push(Enumerator { name, value });
                if !is_scoped {
                    parser.declare(name, Meaning::Value);
                }
                if !parser.cursor.eat(TokenKind::Comma) {
                    break;
                }
            }
            Ok(parser.unit.enumerators.add(&enumerators))
        })
    }
}
