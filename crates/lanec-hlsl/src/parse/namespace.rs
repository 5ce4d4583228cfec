//! Namespaces, `using`, and the constant buffers that group globals.

use lanec_source::{Symbol, TokenKind};
use lanec_syntax::{Grammar, Parse};

use super::path::PathUse;
use super::scopes::{Meaning, ScopeKind};
use super::words::Word;
use super::{Attributes, Declarations, Enclosure, Parser};
use crate::ast::{Buffer, DeclId, DeclKind, TypeKind};

impl Parser<'_> {
    /// `("namespace" | "::") name? (namespace | "{" declaration* "}")`
    pub(super) fn namespace(&mut self) -> Parse<DeclId> {
        let start = self.cursor.advance().span;
        let name = self.optional_name()?;
        let scope =
            self.scopes.members_declared_here(name.symbol).unwrap_or_else(|| self.scopes.create());
        self.declare(name, Meaning::Namespace(scope));
        if name.symbol == Symbol::EMPTY {
            self.scopes.import(self.scopes.innermost(), scope);
        }
        self.scopes.open.push((scope, ScopeKind::Namespace));
        let members = match self.cursor.at(TokenKind::ColonColon) {
            true => self.nested(Self::namespace).map(|inner| self.unit.decl_lists.add(&[inner])),
            false => self.braced_declarations(Enclosure::Namespace),
        };
        self.leave_scope();
        Ok(self.add_decl(DeclKind::Namespace(members?), name, &[], start))
    }

    /// `"namespace" name "=" path ";"`
    pub(super) fn namespace_alias(&mut self) -> Parse<DeclId> {
        let start = self.cursor.advance().span;
        let name = self.name()?;
        self.cursor.expect(TokenKind::Equal)?;
        let path = self.path(PathUse::Type)?;
        self.declare(name, path.meaning);
        self.cursor.expect_semicolon()?;
        let kind = DeclKind::NamespaceAlias(self.add_path(path));
        Ok(self.add_decl(kind, name, &[], start))
    }

    /// `"using" ("namespace" path | name "=" type | "typename"? path) ";"`
    pub(super) fn using(
        &mut self,
        mut attributes: Attributes,
        out: &mut Declarations,
    ) -> Parse<()> {
        let start = self.cursor.advance().span;
        let (kind, name) = if self.eat_word(Word::Namespace) {
            let name = self.no_name();
            let path = self.path(PathUse::Type)?;
            if let Some(scope) = path.meaning.members() {
                self.scopes.import(self.scopes.innermost(), scope);
            }
            (DeclKind::UsingNamespace(self.add_path(path)), name)
        } else if matches!(self.kind_at(1), TokenKind::Equal | TokenKind::OpenBracket) {
            let name = self.name()?;
            self.trailing_attributes(&mut attributes)?;
            self.cursor.expect(TokenKind::Equal)?;
            let specifier = self.specifier(&mut attributes)?;
            if let TypeKind::Defined(definition) = self.unit[specifier.ty].kind {
                out.push(definition);
            }
            let ty = self.array_dimensions(specifier.ty)?;
            self.declare(name, Meaning::Type(specifier.members));
            (DeclKind::Alias(ty), name)
        } else {
            let says_typename = self.eat_word(Word::Typename);
            let path = self.path(PathUse::Expression)?;
            let name = path.last.name;
            self.declare(
                name,
                if says_typename && !path.meaning.is_type() {
                    Meaning::Type(None)
                } else {
                    path.meaning
                },
            );
            (DeclKind::Using(self.add_path(path)), name)
        };
        out.push(self.add_decl(kind, name, &attributes, start));
        self.cursor.expect_semicolon()
    }

    /// `("cbuffer" | "tbuffer") name annotations "{" declaration* "}"`. Its members belong to the
    /// scope around it.
    pub(super) fn buffer(&mut self, is_tbuffer: bool, mut attributes: Attributes) -> Parse<DeclId> {
        let start = self.cursor.advance().span;
        self.attributes(&mut attributes)?;
        let name = self.optional_name()?;
        let annotations = self.annotations()?;
        let members = self.braced_declarations(Enclosure::Namespace)?;
        Ok(self.add_decl(
            DeclKind::Buffer(Buffer { is_tbuffer, annotations, members }),
            name,
            &attributes,
            start,
        ))
    }
}
