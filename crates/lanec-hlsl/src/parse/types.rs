//! Types: modifiers, specifiers and array dimensions.

use lanec_ir::Major;
use lanec_source::{Diagnostic, Span, TokenKind};
use lanec_syntax::grammar::{conditional_expression, expression};
use lanec_syntax::{Grammar, Parse};
use smallvec::SmallVec;

use super::path::PathUse;
use super::scopes::{Meaning, ScopeId};
use super::words::Word;
use super::{Attributes, Parser};
use crate::ast::{ExprId, Modifiers, NumericShape, Scalar, Type, TypeId, TypeKind};

/// A type as it stands before the declarators.
#[derive(Clone, Copy)]
pub(super) struct Specifier {
    pub(super) ty: TypeId,
    /// The scope of its members, if it is a known record.
    pub(super) members: Option<ScopeId>,
}

impl Parser<'_> {
    /// `specifier array-dimensions`, where nothing is declared: in a cast or a template argument.
    pub(super) fn type_id(&mut self) -> Parse<TypeId> {
        let specifier = self.specifier(&mut Attributes::new())?;
        self.refuse_definition(specifier)?;
        self.array_dimensions(specifier.ty)
    }

    pub(super) fn refuse_definition(&mut self, specifier: Specifier) -> Parse<()> {
        match self.unit[specifier.ty] {
            Type { kind: TypeKind::Defined(_), span, .. } => {
                Err(self.cursor.error(span, "a type cannot be defined here"))
            }
            _ => Ok(()),
        }
    }

    /// `modifiers type-name modifiers`. Attributes among the modifiers join `attributes`.
    pub(super) fn specifier(&mut self, attributes: &mut Attributes) -> Parse<Specifier> {
        let start = self.cursor.span();
        let modifiers = self.modifiers(attributes)?;
        self.specifier_after(modifiers, attributes, start)
    }

    /// The rest of a specifier whose first modifiers have been read.
    pub(super) fn specifier_after(
        &mut self,
        mut modifiers: Modifiers,
        attributes: &mut Attributes,
        start: Span,
    ) -> Parse<Specifier> {
        let pack_matrix = self.pack_matrix();
        let (kind, members) = self.type_name(attributes)?;
        modifiers |= self.modifiers(attributes)?;
        if matches!(
            self.cursor.kind(),
            TokenKind::Star | TokenKind::Ampersand | TokenKind::AmpersandAmpersand
        ) {
            let error = Diagnostic::error(self.cursor.span(), "HLSL has no pointers or references");
            return Err(self.cursor.report(
                error.with_help("a function changes its caller's variable through `inout`"),
            ));
        }
        let span = self.cursor.span_from(start);
        Ok(Specifier {
            ty: self.unit.types.push(Type { kind, modifiers, pack_matrix, span }),
            members,
        })
    }

    /// `(modifier | "[[" attribute "]]")*`
    #[inline]
    pub(super) fn modifiers(&mut self, attributes: &mut Attributes) -> Parse<Modifiers> {
        let mut modifiers = Modifiers::empty();
        loop {
            if let Some(modifier) = self.modifier_at(0) {
                self.cursor.advance();
                modifiers |= modifier;
            } else if self.at_double_bracket() {
                self.attributes(attributes)?;
            } else {
                return Ok(modifiers);
            }
        }
    }

    /// `("[" conditional-expression? "]")*` after `element`
    #[inline]
    pub(super) fn array_dimensions(&mut self, element: TypeId) -> Parse<TypeId> {
        if self.cursor.at(TokenKind::OpenBracket) { self.array_of(element) } else { Ok(element) }
    }

    fn array_of(&mut self, mut element: TypeId) -> Parse<TypeId> {
        let mut lengths = SmallVec::<[Option<ExprId>; 4]>::new();
        while self.cursor.at(TokenKind::OpenBracket) && !self.at_double_bracket() {
            lengths.push(self.enclosed(
                TokenKind::OpenBracket,
                TokenKind::CloseBracket,
                |parser| {
                    (!parser.cursor.at(TokenKind::CloseBracket))
                        .then(|| parser.nested(conditional_expression))
                        .transpose()
                },
            )?);
            self.cursor.grow_chain()?;
        }
        for length in lengths.into_iter().rev() {
            let inner = self.unit[element];
            let span = self.cursor.span_from(inner.span);
            element = self.unit.types.push(Type {
                kind: TypeKind::Array { element, length },
                span,
                ..inner
            });
        }
        Ok(element)
    }

    /// Adds a type without modifiers that runs from `start` to the last token taken.
    pub(super) fn add_plain_type(&mut self, kind: TypeKind, start: Span) -> TypeId {
        let pack_matrix = self.pack_matrix();
        let span = self.cursor.span_from(start);
        self.unit.types.push(Type { kind, modifiers: Modifiers::empty(), pack_matrix, span })
    }

    pub(super) fn type_name(
        &mut self,
        attributes: &mut Attributes,
    ) -> Parse<(TypeKind, Option<ScopeId>)> {
        let kind = match self.word() {
            None if self.cursor.at(TokenKind::Identifier)
                && let Meaning::Numeric(scalar, shape) = self.lookup(self.cursor.token().text) =>
            {
                self.cursor.advance();
                TypeKind::Numeric(scalar, shape)
            }
            Some(Word::Record(kind)) => return self.record(kind, attributes),
            Some(Word::Enum) => self.enumeration(attributes)?,
            Some(Word::Unsigned) => self.unsigned_type()?,
            Some(word @ (Word::Void | Word::Auto)) => {
                self.cursor.advance();
                if word == Word::Void { TypeKind::Void } else { TypeKind::Auto }
            }
            Some(Word::Decltype) if self.kind_at(1) == TokenKind::OpenParen => {
                self.cursor.advance();
                TypeKind::Of(self.parenthesized(expression)?)
            }
            Some(Word::Unused) => return Err(self.unused_keyword()),
            _ => return self.named_type(),
        };
        Ok((kind, None))
    }

    /// `"typename"? path`
    pub(super) fn named_type(&mut self) -> Parse<(TypeKind, Option<ScopeId>)> {
        self.eat_word(Word::Typename);
        if !self.at_name() && !self.cursor.at(TokenKind::ColonColon) {
            return Err(self.cursor.expected("a type"));
        }
        let path = self.path(PathUse::Type)?;
        Ok(match path.meaning {
            Meaning::Numeric(scalar, shape) if path.last.arguments.is_none() => {
                (TypeKind::Numeric(scalar, shape), None)
            }
            meaning => (TypeKind::Named(self.add_path(path)), meaning.members()),
        })
    }

    /// `"unsigned" integer-type?`
    fn unsigned_type(&mut self) -> Parse<TypeKind> {
        self.cursor.advance();
        let Meaning::Numeric(scalar, shape) = self.lookup(self.cursor.token().text) else {
            return Ok(TypeKind::Numeric(Scalar::Uint, NumericShape::Scalar));
        };
        let span = self.cursor.advance().span;
        let unsigned = match scalar {
            Scalar::Int | Scalar::Uint => Scalar::Uint,
            Scalar::Int16 | Scalar::Uint16 => Scalar::Uint16,
            Scalar::Int64 | Scalar::Uint64 => Scalar::Uint64,
            Scalar::Min16Int | Scalar::Min16Uint => Scalar::Min16Uint,
            _ => return Err(self.cursor.error(span, "this type cannot be `unsigned`")),
        };
        Ok(TypeKind::Numeric(unsigned, shape))
    }

    /// The order that `#pragma pack_matrix` has set at the cursor. The bodies of methods are read
    /// out of order, so the pragmas are kept by position.
    #[inline]
    fn pack_matrix(&mut self) -> Option<Major> {
        self.visit_pragmas(Self::pragma);
        let position = self.cursor.position();
        let before = self.pack_matrix_pragmas.partition_point(|&(at, _)| at <= position);
        self.pack_matrix_pragmas[..before].last().map(|&(_, order)| order)
    }

    /// `"pack_matrix" "(" ("row_major" | "column_major") ")"`. DXC ignores all other pragmas.
    #[cold]
    fn pragma(&mut self) -> Parse<()> {
        if self.cursor.eat_word("pack_matrix") {
            let order = match self.word_at(usize::from(self.cursor.at(TokenKind::OpenParen))) {
                Some(Word::Modifier(Modifiers::ROW_MAJOR)) => Major::Row,
                Some(Word::Modifier(Modifiers::COLUMN_MAJOR)) => Major::Column,
                _ => {
                    let message =
                        "this pragma is ignored: it takes `(row_major)` or `(column_major)`";
                    return Err(self.cursor.report(Diagnostic::warning(
                        "ignored-pragmas",
                        self.cursor.span(),
                        message,
                    )));
                }
            };
            self.pack_matrix_pragmas.push((self.cursor.position(), order));
        }
        Ok(())
    }
}
