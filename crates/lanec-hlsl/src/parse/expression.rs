//! HLSL's side of the shared grammar of expressions and statements.

use lanec_source::{Span, TokenKind};
use lanec_syntax::grammar::{arguments, expression};
use lanec_syntax::literal::{parse_number, split_swizzle};
use lanec_syntax::{Cursor, Grammar, Parse, Tree};

use super::path::PathUse;
use super::scopes::{Meaning, ScopeKind};
use super::words::Word;
use super::{Attributes, Declarations, Enclosure, Parser};
use crate::ast::{
    Attribute, DeclId, DeclKind, ExprId, ExprKind, Hlsl, HlslExpr, HlslStmt, List, Name, TypeId,
    TypeKind, Variable,
};

impl<'a> Grammar<'a> for Parser<'a> {
    type Language = Hlsl;

    #[inline]
    fn cursor(&mut self) -> &mut Cursor<'a> {
        &mut self.cursor
    }

    #[inline]
    fn tree(&mut self) -> &mut Tree<Hlsl> {
        &mut self.unit.tree
    }

    fn enter_scope(&mut self) {
        self.scopes.enter_new(ScopeKind::Block);
    }

    fn leave_scope(&mut self) {
        self.scopes.open.pop();
    }

    fn parenthesized_type(&mut self) -> Parse<Option<TypeId>> {
        self.at_parenthesized_type()?.then(|| self.parenthesized(Self::type_id)).transpose()
    }

    fn declaration(&mut self, attributes: List<Attribute>) -> Parse<Option<List<DeclId>>> {
        if !self.at_declaration_keyword() && !self.at_declaration()? {
            return Ok(None);
        }
        let mut declared = Declarations::new();
        self.declaration_with(Enclosure::Block, self.unit[attributes].to_vec(), &mut declared)?;
        Ok(Some(self.unit.decl_lists.add(&declared)))
    }

    #[inline]
    fn statement_attributes(&mut self) -> Parse<List<Attribute>> {
        let mut attributes = Attributes::new();
        self.attributes(&mut attributes)?;
        Ok(self.unit.attributes.add(&attributes))
    }

    #[inline]
    fn primary_expression(&mut self) -> Parse<Option<ExprId>> {
        let token = self.cursor.token();
        let kind = match token.kind {
            TokenKind::Number => {
                let Ok(number) = self.cursor.number() else { return self.swizzled_literal() };
                self.cursor.advance();
                number.into()
            }
            TokenKind::ColonColon => self.path_expression()?,
            TokenKind::Identifier if self.cursor.keyword().is_none() => match self.word() {
                Some(word) if word.is_reserved() => self.keyword_expression(word)?,
                _ if self.continues_path(0) => self.path_expression()?,
                _ => match self.lookup(token.text) {
                    Meaning::Value => {
                        self.cursor.advance();
                        ExprKind::Name(token.text)
                    }
                    Meaning::Numeric(scalar, shape) => {
                        self.cursor.advance();
                        self.constructor(TypeKind::Numeric(scalar, shape), token.span)?
                    }
                    _ => self.path_expression()?,
                },
            },
            _ => return Ok(None),
        };
        Ok(Some(self.add_expr(kind, token.span)))
    }

    fn extension_statement(&mut self) -> Parse<Option<HlslStmt>> {
        self.eat_word(Word::Discard)
            .then(|| self.cursor.expect_semicolon().map(|()| HlslStmt::Discard))
            .transpose()
    }

    fn member(&mut self, base: ExprId) -> Parse<ExprKind> {
        if !self.continues_path(0) && !matches!(self.word(), Some(Word::Template | Word::Operator))
        {
            return Ok(ExprKind::Member { base, name: self.name()? });
        }
        let path = self.path(PathUse::Member)?;
        Ok(match path.as_name() {
            Some(name) => ExprKind::Member { base, name },
            None => ExprKind::Extension(HlslExpr::MemberPath { base, path: self.add_path(path) }),
        })
    }

    fn condition(&mut self) -> Parse<ExprId> {
        if !self.at_declaration()? {
            return expression(self);
        }
        let start = self.cursor.span();
        let variable = self.single_variable(true)?;
        if let DeclKind::Variable(Variable { initializer: None, .. }) = self.unit[variable].kind {
            return Err(self.cursor.expected("`=` and the variable's value"));
        }
        Ok(self.add_expr(ExprKind::Extension(HlslExpr::Declare(variable)), start))
    }
}

impl Parser<'_> {
    /// `path | type arguments`
    #[inline(never)]
    fn path_expression(&mut self) -> Parse<ExprKind> {
        let start = self.cursor.span();
        let path = self.path(PathUse::Expression)?;
        let kind = match (path.meaning, path.as_name()) {
            (Meaning::Numeric(scalar, shape), _) if path.last.arguments.is_none() => {
                TypeKind::Numeric(scalar, shape)
            }
            // Specialisations share a scope, so without a call the name is left for semantic
            // analysis to judge.
            (meaning, _) if meaning.is_type() && self.cursor.at(TokenKind::OpenParen) => {
                TypeKind::Named(self.add_path(path))
            }
            (_, Some(name)) => return Ok(ExprKind::Name(name.symbol)),
            (_, None) => return Ok(ExprKind::Extension(HlslExpr::Path(self.add_path(path)))),
        };
        self.constructor(kind, start)
    }

    /// `arguments`, after a type that began at `start`.
    #[inline(never)]
    fn constructor(&mut self, kind: TypeKind, start: Span) -> Parse<ExprKind> {
        let ty = self.add_plain_type(kind, start);
        if !self.cursor.at(TokenKind::OpenParen) {
            return Err(self
                .cursor
                .error(self.unit[ty].span, "expected an expression, found a type"));
        }
        Ok(ExprKind::Extension(HlslExpr::Construct { ty, arguments: arguments(self)? }))
    }

    #[inline(never)]
    fn keyword_expression(&mut self, word: Word) -> Parse<ExprKind> {
        let start = self.cursor.span();
        let extension = match word {
            Word::Bool(value) => HlslExpr::Bool(value),
            Word::This => HlslExpr::This,
            Word::Operator => return self.path_expression(),
            Word::Unsigned | Word::Typename => {
                let (kind, _) = self.type_name(&mut Attributes::new())?;
                return self.constructor(kind, start);
            }
            Word::StaticCast => {
                self.cursor.advance();
                return Ok(ExprKind::Cast {
                    ty: self.angled(Self::type_id)?,
                    operand: self.parenthesized(expression)?,
                });
            }
            Word::Unused => return Err(self.unused_keyword()),
            _ => return Err(self.cursor.expected("an expression")),
        };
        self.cursor.advance();
        Ok(ExprKind::Extension(extension))
    }

    /// Parses a swizzled literal such as `1.xxx`, which the lexer takes for one number.
    #[inline(never)]
    fn swizzled_literal(&mut self) -> Parse<Option<ExprId>> {
        let Some((digits, swizzles)) = split_swizzle(self.cursor.spelling()) else {
            return Ok(None);
        };
        let literal = parse_number(digits);
        let swizzles = swizzles.to_owned();
        let span = self.cursor.span();
        let literal = literal.map_err(|message| self.cursor.error(span, message))?;
        self.cursor.advance();
        let mut base = self.add_expr(literal.into(), span);
        for swizzle in swizzles.split('.') {
            self.cursor.grow_chain()?;
            let name = Name { symbol: self.cursor.context.names.intern(swizzle), span };
            base = self.add_expr(ExprKind::Member { base, name }, span);
        }
        Ok(Some(base))
    }
}
