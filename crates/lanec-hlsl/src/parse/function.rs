//! Functions, methods and operators.

use lanec_source::{Span, TokenKind};
use lanec_syntax::grammar::compound_statement;
use lanec_syntax::{Grammar, Mark, Parse};

use super::declarator::Declared;
use super::path::{ParsedPath, PathUse};
use super::scopes::{ScopeId, ScopeKind};
use super::words::Word;
use super::{Attributes, Enclosure, Parser};
use crate::ast::{DeclId, DeclKind, Function, FunctionKind, List, Modifiers, TypeId};

/// The body of a method. It may use members that are declared after it, so it is read when the
/// struct is complete.
pub(super) struct DeferredBody {
    function: DeclId,
    start: Mark,
    scopes: Vec<(ScopeId, ScopeKind)>,
}

impl Parser<'_> {
    /// `"(" parameters ")" "const"? annotations compound-statement?`, after the name.
    pub(super) fn function(
        &mut self,
        enclosure: Enclosure,
        return_type: TypeId,
        path: &ParsedPath,
        mut attributes: Attributes,
        start: Span,
    ) -> Parse<Declared> {
        self.scoped(|parser| {
            let parameters = parser.parenthesized(Self::parameters)?;
            let return_type = parser.array_dimensions(return_type)?;
            let is_const = parser.eat_word(Word::Modifier(Modifiers::CONST));
            parser.trailing_attributes(&mut attributes)?;
            let function = Function {
                kind: path.function_kind,
                return_type,
                modifiers: parser.unit[return_type].modifiers,
                qualifier: parser.add_qualifier(path),
                specialization: path.last.arguments,
                parameters,
                is_const,
                annotations: parser.annotations()?,
                body: None,
            };
            let id =
                parser.add_decl(DeclKind::Function(function), path.last.name, &attributes, start);
            let has_body = parser.cursor.at(TokenKind::OpenBrace);
            match enclosure {
                _ if !has_body => {}
                Enclosure::Namespace => parser.function_body(id)?,
                Enclosure::Record => parser.defer_body(id)?,
                Enclosure::Block => {
                    return Err(parser.cursor.error(
                        path.last.name.span,
                        "a function cannot be defined inside another",
                    ));
                }
            }
            Ok(Declared { id, has_body })
        })
    }

    /// Whether `S::operator` is at the cursor.
    pub(super) fn at_qualified_conversion(&self) -> bool {
        let is_qualifier = |offset: &usize| {
            self.kind_at(*offset) == TokenKind::Identifier
                && self.kind_at(offset + 1) == TokenKind::ColonColon
        };
        self.word_at(2 * (0..).step_by(2).take_while(is_qualifier).count()) == Some(Word::Operator)
    }

    /// `qualifier? "operator" specifier function`, after its modifiers.
    pub(super) fn conversion_function(
        &mut self,
        enclosure: Enclosure,
        modifiers: Modifiers,
        mut attributes: Attributes,
        start: Span,
    ) -> Parse<DeclId> {
        let path = self.path(PathUse::Declarator)?;
        if path.function_kind != FunctionKind::Conversion {
            return Err(self
                .cursor
                .error(path.last.name.span, "this operator needs a return type"));
        }
        self.within_qualifier(&path, |parser| {
            let type_start = parser.cursor.span();
            let modifiers = modifiers | parser.modifiers(&mut attributes)?;
            let specifier = parser.specifier_after(modifiers, &mut attributes, type_start)?;
            parser.refuse_definition(specifier)?;
            let declared = parser.function(enclosure, specifier.ty, &path, attributes, start)?;
            if !declared.has_body {
                parser.cursor.expect_semicolon()?;
            }
            Ok(declared.id)
        })
    }

    /// Reads the bodies that were deferred since there were `first` of them, and comes back.
    pub(super) fn read_deferred_bodies(&mut self, first: usize) -> Parse<()> {
        let here = self.cursor.mark();
        let scopes = self.scopes.open.clone();
        for body in self.deferred_bodies.split_off(first) {
            self.scopes.open = body.scopes;
            // A body recovers from its own errors, and after a limit the last `rewind` fails too.
            _ = self.cursor.rewind(body.start).and_then(|()| self.function_body(body.function));
        }
        self.scopes.open = scopes;
        self.cursor.rewind(here)
    }

    /// `("void" | parameter ("," parameter)*)?`
    fn parameters(&mut self) -> Parse<List<DeclId>> {
        let says_void = self.kind_at(1) == TokenKind::CloseParen && self.eat_word(Word::Void);
        if says_void || self.cursor.at(TokenKind::CloseParen) {
            return Ok(List::EMPTY);
        }
        let parameters = self.comma_separated(|parser| parser.single_variable(false))?;
        Ok(self.unit.decl_lists.add(&parameters))
    }

    fn defer_body(&mut self, function: DeclId) -> Parse<()> {
        let start = self.cursor.mark();
        self.cursor.skip_balanced(TokenKind::OpenBrace, TokenKind::CloseBrace)?;
        self.deferred_bodies.push(DeferredBody {
            function,
            start,
            scopes: self.scopes.open.clone(),
        });
        Ok(())
    }

    fn function_body(&mut self, id: DeclId) -> Parse<()> {
        let body = compound_statement(self)?;
        let declaration = &mut self.unit.decls[id];
        declaration.span = self.cursor.span_from(declaration.span);
        if let DeclKind::Function(function) = &mut declaration.kind {
            function.body = Some(body);
        }
        Ok(())
    }
}
