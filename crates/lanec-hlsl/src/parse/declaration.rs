//! Chooses the kind of a declaration, and parses those that open with a type.

use lanec_source::{Span, Symbol, TokenKind};
use lanec_syntax::grammar::{conditional_expression, string_literal};
use lanec_syntax::{Grammar, Parse, Reported};

use super::path::ParsedPath;
use super::scopes::Meaning;
use super::words::Word;
use super::{Attributes, Declarations, Enclosure, Parser};
use crate::ast::{Attribute, Decl, DeclId, DeclKind, List, Name, TypeKind};

impl Parser<'_> {
    /// `declaration*`, up to a `}` or the end.
    pub(super) fn declarations(&mut self, enclosure: Enclosure, out: &mut Declarations) {
        self.items_until_brace(|parser| parser.declaration_with(enclosure, Attributes::new(), out));
    }

    /// `"{" declaration* "}"`
    pub(super) fn braced_declarations(&mut self, enclosure: Enclosure) -> Parse<List<DeclId>> {
        self.enclosed(TokenKind::OpenBrace, TokenKind::CloseBrace, |parser| {
            let mut members = Declarations::new();
            parser.declarations(enclosure, &mut members);
            Ok(parser.unit.decl_lists.add(&members))
        })
    }

    /// Whether a declaration that does not open with a type starts here.
    pub(super) fn at_declaration_keyword(&self) -> bool {
        match self.word() {
            Some(Word::StaticAssert) => self.kind_at(1) == TokenKind::OpenParen,
            word => matches!(
                word,
                Some(
                    Word::Typedef
                        | Word::Using
                        | Word::Template
                        | Word::Namespace
                        | Word::Buffer { .. }
                )
            ),
        }
    }

    /// One declaration, of whose attributes the first have been read. What it declares goes to
    /// `out`.
    pub(super) fn declaration_with(
        &mut self,
        enclosure: Enclosure,
        mut attributes: Attributes,
        out: &mut Declarations,
    ) -> Parse<()> {
        self.nested(|parser| {
            parser.attributes(&mut attributes)?;
            let start = parser.cursor.span();
            match parser.word() {
                Some(Word::Namespace) if parser.kind_at(2) == TokenKind::Equal => {
                    out.push(parser.namespace_alias()?)
                }
                Some(Word::Namespace | Word::Buffer { .. } | Word::Template)
                    if enclosure == Enclosure::Block =>
                {
                    return Err(parser
                        .cursor
                        .error(start, "this cannot be declared inside a function"));
                }
                Some(Word::Namespace | Word::Buffer { .. }) if enclosure == Enclosure::Record => {
                    return Err(parser
                        .cursor
                        .error(start, "this cannot be declared inside a struct"));
                }
                Some(Word::Namespace) => out.push(parser.namespace()?),
                Some(Word::Buffer { is_tbuffer }) => {
                    out.push(parser.buffer(is_tbuffer, attributes)?)
                }
                Some(Word::Template) => parser.template(enclosure, attributes, out)?,
                Some(Word::Using) => parser.using(attributes, out)?,
                Some(Word::Typedef) => parser.typedef(attributes, out)?,
                Some(Word::StaticAssert) if parser.at_declaration_keyword() => {
                    out.push(parser.static_assertion()?)
                }
                Some(Word::AccessLabel) if enclosure == Enclosure::Record => {
                    parser.cursor.advance();
                    parser.cursor.expect(TokenKind::Colon)?;
                }
                Some(Word::Technique) if parser.at_technique(enclosure) => parser.technique()?,
                _ if parser.cursor.eat(TokenKind::Semicolon) => {}
                _ => parser.simple_declaration(enclosure, attributes, out)?,
            }
            Ok(())
        })
    }

    /// Adds a declaration that runs from `start` to the last token taken.
    pub(super) fn add_decl(
        &mut self,
        kind: DeclKind,
        name: Name,
        attributes: &[Attribute],
        start: Span,
    ) -> DeclId {
        let attributes = self.unit.attributes.add(attributes);
        self.unit.decls.push(Decl { kind, name, attributes, span: self.cursor.span_from(start) })
    }

    pub(super) fn unused_keyword(&mut self) -> Reported {
        let message =
            format!("`{}` is a reserved word that has no use in HLSL", self.cursor.spelling());
        self.cursor.error(self.cursor.span(), message)
    }

    /// `specifier (declarator ("," declarator)*)? ";"`, or a function with its body.
    fn simple_declaration(
        &mut self,
        enclosure: Enclosure,
        mut attributes: Attributes,
        out: &mut Declarations,
    ) -> Parse<()> {
        let start = self.cursor.span();
        let modifiers = self.modifiers(&mut attributes)?;
        let is_qualified_conversion =
            enclosure == Enclosure::Namespace && self.at_qualified_conversion();
        if self.word() == Some(Word::Operator) || is_qualified_conversion {
            return self
                .conversion_function(enclosure, modifiers, attributes, start)
                .map(|function| out.push(function));
        }
        let specifier = self.specifier_after(modifiers, &mut attributes, start)?;
        if let TypeKind::Defined(definition) = self.unit[specifier.ty].kind {
            out.push(definition);
            if self.at_end_of_definition()? {
                let Decl { kind, name, .. } = self.unit[definition];
                if enclosure == Enclosure::Record
                    && name.symbol == Symbol::EMPTY
                    && matches!(kind, DeclKind::Record(_))
                {
                    out.push(self.variable(
                        specifier.ty,
                        &ParsedPath::of_name(name),
                        attributes,
                        start,
                    )?);
                }
                return self.cursor.expect_semicolon();
            }
        } else if enclosure == Enclosure::Record && self.cursor.at(TokenKind::OpenParen) {
            return Err(self
                .cursor
                .error(start, "HLSL has no constructors, and a method needs a return type"));
        }
        loop {
            let declared = self.nested(|parser| {
                parser.declarator(enclosure, specifier.ty, attributes.clone(), start)
            })?;
            out.push(declared.id);
            if declared.has_body {
                return Ok(());
            } else if !self.cursor.eat(TokenKind::Comma) {
                return self.cursor.expect_semicolon();
            }
        }
    }

    /// Whether no declarator follows a struct or enum. If its `;` was forgotten, the next
    /// declaration does.
    fn at_end_of_definition(&mut self) -> Parse<bool> {
        Ok(!self.at_name() || self.at_declaration()? && self.kind_at(1) == TokenKind::Identifier)
    }

    /// `"typedef" specifier name array-dimensions ("," name array-dimensions)* ";"`
    fn typedef(&mut self, mut attributes: Attributes, out: &mut Declarations) -> Parse<()> {
        let start = self.cursor.advance().span;
        let specifier = self.specifier(&mut attributes)?;
        if let TypeKind::Defined(definition) = self.unit[specifier.ty].kind {
            out.push(definition);
        }
        out.extend(self.comma_separated(|parser| {
            let name = parser.name()?;
            let ty = parser.array_dimensions(specifier.ty)?;
            parser.declare(name, Meaning::Type(specifier.members));
            Ok(parser.add_decl(DeclKind::Alias(ty), name, &attributes, start))
        })?);
        self.cursor.expect_semicolon()
    }

    /// `"static_assert" "(" conditional-expression ("," string)? ")" ";"`
    fn static_assertion(&mut self) -> Parse<DeclId> {
        let name = self.no_name();
        self.cursor.advance();
        let kind = self.parenthesized(|parser| {
            let condition = conditional_expression(parser)?;
            let message = if parser.cursor.eat(TokenKind::Comma) {
                string_literal(parser)?
            } else {
                List::EMPTY
            };
            Ok(DeclKind::StaticAssert { condition, message })
        })?;
        self.cursor.expect_semicolon()?;
        Ok(self.add_decl(kind, name, &[], name.span))
    }

    fn at_technique(&mut self, enclosure: Enclosure) -> bool {
        enclosure == Enclosure::Namespace && !self.lookup(self.cursor.token().text).is_type()
    }

    /// `"technique" name? annotations "{" ... "}"`, which only the effects framework ever read.
    fn technique(&mut self) -> Parse<()> {
        self.cursor.advance();
        self.optional_name()?;
        self.annotations()?;
        self.skip_effect_block()
    }
}
