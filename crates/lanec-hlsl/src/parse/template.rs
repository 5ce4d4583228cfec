//! Template declarations, parameters and arguments.

use lanec_source::TokenKind;
use lanec_syntax::grammar::conditional_expression;
use lanec_syntax::{Grammar, Parse};
use smallvec::SmallVec;

use super::lookahead::Ahead;
use super::scopes::{Meaning, ScopeKind};
use super::words::Word;
use super::{Attributes, Declarations, Enclosure, Parser};
use crate::ast::{DeclKind, List, RecordKind, TemplateArgument, TemplateParameter};

impl Parser<'_> {
    /// `"template" ("<" template-parameters? ">")? declaration`
    pub(super) fn template(
        &mut self,
        enclosure: Enclosure,
        attributes: Attributes,
        out: &mut Declarations,
    ) -> Parse<()> {
        let start = self.cursor.advance().span;
        self.require_2021(start, "templates");
        let is_instantiation = !self.cursor.at(TokenKind::Less);
        let mut declared = Declarations::new();
        self.scopes.enter_new(ScopeKind::TemplateParameters);
        let parameters = if is_instantiation {
            Ok(SmallVec::new())
        } else {
            self.angled_list(Self::template_parameter)
        };
        let parameters = parameters.and_then(|parameters| {
            self.declaration_with(enclosure, attributes, &mut declared)?;
            Ok(self.unit.template_parameters.add(&parameters))
        });
        self.leave_scope();
        let parameters = parameters?;
        let [declaration] = declared[..] else {
            self.cursor.error(start, "a template must declare exactly one thing");
            return Ok(());
        };
        let name = self.unit[declaration].name;
        let kind = if is_instantiation {
            DeclKind::Instantiation(declaration)
        } else {
            DeclKind::Template { parameters, declaration }
        };
        out.push(self.add_decl(kind, name, &[], start));
        Ok(())
    }

    /// `"<" (template-argument ("," template-argument)*)? ">"`
    pub(super) fn template_arguments(&mut self) -> Parse<List<TemplateArgument>> {
        let arguments = self.angled_list(Self::template_argument)?;
        Ok(self.unit.template_arguments.add(&arguments))
    }

    /// `"<" rule ">"`
    pub(super) fn angled<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<T> {
        self.cursor.expect(TokenKind::Less)?;
        let was_within_angles = std::mem::replace(&mut self.cursor.is_within_angles, true);
        let result = rule(self);
        self.cursor.is_within_angles = was_within_angles;
        let inside = result?;
        if self.cursor.eat_closing_angle() { Ok(inside) } else { Err(self.cursor.expected("`>`")) }
    }

    fn angled_list<T>(&mut self, element: fn(&mut Self) -> Parse<T>) -> Parse<SmallVec<[T; 4]>> {
        self.angled(|parser| match parser.cursor.kind() {
            TokenKind::Greater | TokenKind::ShiftRight => Ok(SmallVec::new()),
            _ => parser.comma_separated(element),
        })
    }

    /// `type | conditional-expression`
    fn template_argument(&mut self) -> Parse<TemplateArgument> {
        match self.is_type_at(0)? {
            true => self.type_id().map(TemplateArgument::Type),
            false => conditional_expression(self).map(TemplateArgument::Value),
        }
    }

    /// `("typename" | "class") name? ("=" type)? | type name? ("=" conditional-expression)?`
    fn template_parameter(&mut self) -> Parse<TemplateParameter> {
        let is_template = self.eat_word(Word::Template);
        if is_template {
            self.scopes.enter_new(ScopeKind::TemplateParameters);
            let parameters = self.nested(|parser| parser.angled_list(Self::template_parameter));
            self.leave_scope();
            parameters?;
        }
        let is_type = match self.word() {
            // `typename T::size N` is a value.
            Some(Word::Typename) => !matches!(self.look_ahead(1)?, Ahead::Path { end: 3.., .. }),
            word => word == Some(Word::Record(RecordKind::Class)),
        };
        let ty = if is_type { None } else { Some(self.type_id()?) };
        if is_type {
            self.cursor.advance();
        }
        if self.cursor.at(TokenKind::Ellipsis) {
            return Err(self.cursor.error(self.cursor.span(), "HLSL has no variadic templates"));
        }
        let name = self.optional_name()?;
        let default = match self.cursor.eat(TokenKind::Equal) {
            true if is_type => Some(TemplateArgument::Type(self.type_id()?)),
            true => Some(TemplateArgument::Value(conditional_expression(self)?)),
            false => None,
        };
        let meaning = match is_type {
            true if is_template => Meaning::TypeTemplate(None),
            true => Meaning::Type(None),
            false => Meaning::Value,
        };
        self.scopes.declare_in(
            self.scopes.innermost(),
            name.symbol,
            meaning,
            &self.cursor.context.names,
        );
        Ok(TemplateParameter { name, is_template, ty, default })
    }
}
