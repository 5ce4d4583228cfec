//! Declarators, and the variables that they declare.

use lanec_source::{Diagnostic, Span, TokenKind};
use lanec_syntax::Parse;
use lanec_syntax::grammar::{conditional_expression, initializer};

use super::path::{ParsedPath, PathUse};
use super::scopes::{Meaning, ScopeKind};
use super::words::Word;
use super::{Attributes, Enclosure, Parser};
use crate::ast::{DeclId, DeclKind, FunctionKind, TypeId, TypeKind, Variable};

pub(super) struct Declared {
    pub(super) id: DeclId,
    /// Whether it is a function with a body, which no `;` or `,` follows.
    pub(super) has_body: bool,
}

impl Parser<'_> {
    /// `path (function | variable)`, after the type `ty` of a declaration that began at `start`.
    pub(super) fn declarator(
        &mut self,
        enclosure: Enclosure,
        ty: TypeId,
        attributes: Attributes,
        start: Span,
    ) -> Parse<Declared> {
        let path = match self.cursor.kind() {
            // A bit-field that only pads.
            TokenKind::Colon if enclosure == Enclosure::Record => {
                ParsedPath::of_name(self.no_name())
            }
            _ if self.at_name() && !self.continues_path(0) => ParsedPath::of_name(self.name()?),
            _ => self.path(PathUse::Declarator)?,
        };
        if path.function_kind == FunctionKind::Conversion {
            return Err(self
                .cursor
                .error(path.last.name.span, "a conversion operator has no type before it"));
        } else if !path.is_qualified() {
            self.declare(path.last.name, Meaning::Value);
        }
        self.within_qualifier(&path, |parser| {
            if parser.cursor.at(TokenKind::OpenParen) || path.function_kind != FunctionKind::Named {
                return parser.function(enclosure, ty, &path, attributes, start);
            }
            let id = parser.variable(ty, &path, attributes, start)?;
            if let DeclKind::Variable(Variable { bit_width: Some(width), .. }) =
                parser.unit[id].kind
                && enclosure != Enclosure::Record
            {
                parser
                    .cursor
                    .error(parser.unit[width].span, "only a field of a struct can be a bit-field");
            }
            Ok(Declared { id, has_body: false })
        })
    }

    /// Runs `rule` where the members of the qualifiers of `path` are visible, as they are after
    /// `S::f`.
    pub(super) fn within_qualifier<T>(
        &mut self,
        path: &ParsedPath,
        rule: impl FnOnce(&mut Self) -> Parse<T>,
    ) -> Parse<T> {
        let depth = self.scopes.open.len();
        let scopes = path.qualifier_meanings.iter().filter_map(|meaning| meaning.members());
        self.scopes.open.extend(scopes.map(|scope| (scope, ScopeKind::Namespace)));
        let result = rule(self);
        self.scopes.open.truncate(depth);
        result
    }

    /// `array-dimensions annotations (":" width)? ("=" initializer)?`, after the name.
    pub(super) fn variable(
        &mut self,
        element: TypeId,
        path: &ParsedPath,
        mut attributes: Attributes,
        start: Span,
    ) -> Parse<DeclId> {
        self.trailing_attributes(&mut attributes)?;
        let ty = self.array_dimensions(element)?;
        self.trailing_attributes(&mut attributes)?;
        let annotations = self.annotations()?;
        let mut bit_width = None;
        if self.cursor.at(TokenKind::Colon) {
            let colon = self.cursor.advance();
            self.require_2021(colon.span, "bit-fields");
            bit_width = Some(conditional_expression(self)?);
        }
        let has_value = self.cursor.eat(TokenKind::Equal) && !self.eat_word(Word::SamplerState);
        let initializer = has_value.then(|| initializer(self)).transpose()?;
        if !has_value && self.cursor.at(TokenKind::OpenBrace) {
            self.skip_state_block(ty)?;
        }
        let variable = Variable {
            ty,
            modifiers: self.unit[ty].modifiers,
            qualifier: self.add_qualifier(path),
            specialization: path.last.arguments,
            annotations,
            bit_width,
            initializer,
        };
        Ok(self.add_decl(DeclKind::Variable(variable), path.last.name, &attributes, start))
    }

    /// `specifier name variable`, as a parameter or a condition has it. Only a parameter may lack
    /// the name.
    pub(super) fn single_variable(&mut self, needs_name: bool) -> Parse<DeclId> {
        let mut attributes = Attributes::new();
        self.attributes(&mut attributes)?;
        let start = self.cursor.span();
        let specifier = self.specifier(&mut attributes)?;
        self.refuse_definition(specifier)?;
        let name = if needs_name { self.name()? } else { self.optional_name()? };
        self.declare(name, Meaning::Value);
        self.variable(specifier.ty, &ParsedPath::of_name(name), attributes, start)
    }

    /// The `{ Filter = ...; }` of an effect's object. It must not pass for C++'s `int x{1}`, whose
    /// value would be lost.
    fn skip_state_block(&mut self, ty: TypeId) -> Parse<()> {
        let is_object = !matches!(self.unit[ty].kind, TypeKind::Numeric(..));
        let has_states = matches!(
            (self.kind_at(1), self.kind_at(2)),
            (TokenKind::CloseBrace | TokenKind::OpenBrace, _)
                | (TokenKind::Identifier, TokenKind::Equal | TokenKind::OpenBracket)
        );
        if is_object && has_states {
            self.skip_effect_block()
        } else {
            Err(self.cursor.expected("`=` or `;`"))
        }
    }

    pub(super) fn skip_effect_block(&mut self) -> Parse<()> {
        self.cursor.report(Diagnostic::warning(
            "effects-syntax",
            self.cursor.span(),
            "this effect syntax is ignored",
        ));
        self.cursor.skip_balanced(TokenKind::OpenBrace, TokenKind::CloseBrace)
    }
}
