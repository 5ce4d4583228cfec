//! The hooks of the shared grammar, and the expressions that only OpenCL C has.

use lanec_ir::{AddressSpace, Hint};
use lanec_source::{Diagnostic, Span, Symbol, TokenKind};
use lanec_syntax::{Cursor, ExprId, ExprKind, Grammar, List, Name, Parse, Tree, grammar};

use super::attributes::Attributes;
use super::scopes::Meaning;
use super::words::Word;
use super::{Designator, OpenCl, OwnExpr, Parser, StatementAttributes};
use crate::program::{Kind, NodeId, Storage, VariableId};
use crate::types::{BOOL, INT, Ty};

impl<'a> Grammar<'a> for Parser<'a> {
    type Language = OpenCl;

    fn cursor(&mut self) -> &mut Cursor<'a> {
        &mut self.cursor
    }

    fn tree(&mut self) -> &mut Tree<OpenCl> {
        &mut self.tree
    }

    fn enter_scope(&mut self) {
        self.scopes.enter(self.may_contract);
    }

    fn leave_scope(&mut self) {
        self.may_contract = self.scopes.leave();
    }

    fn parenthesized_type(&mut self) -> Parse<Option<Ty>> {
        self.starts_type(self.cursor.peek(1))
            .then(|| self.parenthesized(Self::type_name))
            .transpose()
    }

    fn declaration(&mut self, _: StatementAttributes) -> Parse<Option<List<VariableId>>> {
        let token = self.cursor.token();
        // Two names in a row can only be a declaration whose type is unknown.
        let is_misspelt = self.at_name() && self.cursor.peek(1).kind == TokenKind::Identifier;
        let is_here =
            self.starts_type(token) || is_misspelt || self.word() == Some(Word::StaticAssert);
        is_here.then(|| self.whole_declaration()).transpose()
    }

    fn statement_attributes(&mut self) -> Parse<StatementAttributes> {
        self.pragmas();
        let mut hint = std::mem::replace(&mut self.pending_hint, Hint::None);
        if self.word() == Some(Word::Attribute) {
            let start = self.cursor.mark();
            let mut attributes = Attributes::default();
            self.attributes(&mut attributes)?;
            hint = if attributes.hint == Hint::None { hint } else { attributes.hint };
            if self.starts_type(self.cursor.token()) {
                self.cursor.rewind(start)?;
            }
        }
        Ok(StatementAttributes {
            hint,
            may_contract: Some(self.may_contract),
            first_place: self.statement_count(),
        })
    }

    fn primary_expression(&mut self) -> Parse<Option<ExprId>> {
        let start = self.cursor.span();
        let own = match (self.cursor.kind(), self.word()) {
            (TokenKind::Caret, _) => OwnExpr::Checked(self.block_literal()?),
            (TokenKind::OpenParen, _) if self.cursor.peek(1).kind == TokenKind::OpenBrace => {
                let body = self.parenthesized(grammar::compound_statement)?;
                OwnExpr::Checked(self.statement_expression(body, self.cursor.span_from(start))?)
            }
            (TokenKind::Identifier, Some(Word::Generic)) => {
                return self.generic_selection().map(Some);
            }
            (TokenKind::Identifier, Some(word)) => OwnExpr::Checked(self.keyword_expression(word)?),
            (TokenKind::Identifier, None)
                if let Some(form) = Self::clang_form(self.cursor.spelling()) =>
            {
                return self.read_clang_form(form).map(Some);
            }
            (TokenKind::Identifier, None) if self.cursor.keyword().is_none() => {
                self.named_expression()?
            }
            _ => return Ok(None),
        };
        Ok(Some(self.add_expr(ExprKind::Extension(own), start)))
    }

    fn extension_statement(&mut self) -> Parse<Option<u32>> {
        let token = self.cursor.token();
        // Plain `asm` is no keyword, so a program may use the name.
        let is_plain = token.kind == TokenKind::Identifier
            && matches!(self.meaning(token.text), Meaning::Nothing)
            && self.cursor.eat_word("asm");
        if !is_plain && !self.eat_word(Word::Assembly) {
            return Ok(None);
        }
        let assembly = self.assembly(token.span)?;
        self.assemblies.push(Some(assembly));
        Ok(Some(self.assemblies.len() as u32 - 1))
    }

    fn cast_operand(&mut self, ty: Ty, start: Span) -> Parse<ExprId> {
        let is_vector =
            self.program.types.numbers(ty).is_some_and(|(_, components)| components > 1);
        let next = self.cursor.peek(1);
        let literal = match self.cursor.kind() {
            TokenKind::OpenBrace => self.compound_literal(ty, start)?,
            TokenKind::OpenParen
                if is_vector && next.kind != TokenKind::OpenBrace && !self.starts_type(next) =>
            {
                let parts = grammar::arguments(self)?;
                // `(float4)(x).y` casts all of `(x).y`.
                if let (
                    &[only],
                    TokenKind::Dot
                    | TokenKind::Arrow
                    | TokenKind::OpenBracket
                    | TokenKind::OpenParen,
                ) = (&self.tree[parts], self.cursor.kind())
                    && !self.makes_vector_alone(only)
                {
                    let operand = grammar::postfix_operators(self, only, start)?;
                    return Ok(self.add_expr(ExprKind::Cast { ty, operand }, start));
                }
                self.vector_literal(ty, parts, self.cursor.span_from(start))?
            }
            _ => {
                let operand = grammar::cast_expression(self)?;
                return Ok(self.add_expr(ExprKind::Cast { ty, operand }, start));
            }
        };
        let literal = self.add_expr(ExprKind::Extension(OwnExpr::Checked(literal)), start);
        grammar::postfix_operators(self, literal, start)
    }

    /// `(("." name | "[" index ("..." index)? "]")+ "=")? initializer`
    fn initializer_element(&mut self) -> Parse<ExprId> {
        let start = self.cursor.span();
        let designator = match self.cursor.kind() {
            TokenKind::Dot => {
                Designator::Field(self.cursor.expect(TokenKind::Dot).and_then(|()| self.name())?)
            }
            TokenKind::OpenBracket => {
                self.enclosed(TokenKind::OpenBracket, TokenKind::CloseBracket, |this| {
                    let first = this.count()?;
                    Ok(Designator::Indices(
                        first,
                        if this.cursor.eat(TokenKind::Ellipsis) { this.count()? } else { first },
                    ))
                })?
            }
            _ => return grammar::initializer(self),
        };
        let rest = match self.cursor.kind() {
            TokenKind::Dot | TokenKind::OpenBracket => self.nested(Self::initializer_element)?,
            _ => self.cursor.expect(TokenKind::Equal).and_then(|()| grammar::initializer(self))?,
        };
        Ok(self.add_expr(ExprKind::Extension(OwnExpr::Designated(designator, rest)), start))
    }
}

impl Parser<'_> {
    pub(super) fn constant_integer(&mut self) -> Parse<i128> {
        let expression = self.nested(grammar::conditional_expression)?;
        self.checked_integer(expression)
    }

    /// Parses a constant expression that fits an unsigned 32-bit integer.
    pub(super) fn count(&mut self) -> Parse<u32> {
        let start = self.cursor.span();
        let value = self.constant_integer()?;
        u32::try_from(value).map_err(|_| {
            self.error(self.cursor.span_from(start), "this number is negative or too large")
        })
    }

    /// Whether an expression is a scalar, so that postfix operators after it can only be the
    /// vector's.
    fn makes_vector_alone(&mut self, expression: ExprId) -> bool {
        let Ok(node) = self.check(expression) else { return false };
        self.tree.exprs[expression].kind = ExprKind::Extension(OwnExpr::Checked(node));
        self.program.types.as_scalar(self.program[node].ty).is_some()
    }

    fn named_expression(&mut self) -> Parse<OwnExpr> {
        let Name { symbol, span } = self.cursor.expect_name()?;
        let node = match self.meaning(symbol) {
            Meaning::Variable(variable) => self.variable_node(variable, span)?,
            Meaning::Enumerator(node) => {
                self.node(self.program[node].kind, self.program[node].ty, span)
            }
            Meaning::Function(latest) => return Ok(OwnExpr::Function(symbol, Some(latest))),
            Meaning::Type(_) => {
                return Err(self.error(
                    span,
                    format!("expected an expression, found the type `{}`", self.text(symbol)),
                ));
            }
            _ if matches!(self.cursor.kind(), TokenKind::OpenParen | TokenKind::CloseParen)
                && self.is_builtin(symbol) =>
            {
                return Ok(OwnExpr::Function(symbol, None));
            }
            _ if matches!(self.text(symbol), "__func__" | "__FUNCTION__") => {
                let name = self
                    .text(self.open_functions.first().map_or(Symbol::EMPTY, |open| open.name))
                    .to_owned();
                self.string_object(name.into_bytes(), span)?
            }
            _ => {
                let name = self.text(symbol);
                let error = Diagnostic::error(span, format!("`{name}` is not declared"));
                let overloads = lanec_cl_builtins::Overload::named_in_source(name, 64);
                let error = match overloads.first().map(|first| first.0) {
                    Some(first)
                        if self.options.machine.is_empty() && !first.machine().is_empty() =>
                    {
                        error.with_help("the built-in of that name needs an AMDGPU target")
                    }
                    Some(first) if !self.options.machine.contains(first.machine()) => error
                        .with_help(
                            "the built-in of that name is for another processor or size of wave",
                        ),
                    Some(_) if self.options.version < 200 => error.with_help(
                        "the built-in of that name needs `-cl-std=CL2.0` or `-cl-std=CL3.0`",
                    ),
                    _ => error.with_suggestion(
                        name,
                        self.scopes.declared_names().map(|each| self.text(each)),
                    ),
                };
                return Err(self.cursor.report(error));
            }
        };
        Ok(OwnExpr::Checked(node))
    }

    fn keyword_expression(&mut self, word: Word) -> Parse<NodeId> {
        if !matches!(word, Word::Truth(_) | Word::AlignOf | Word::VecStep) {
            return Err(self.cursor.expected("an expression"));
        }
        let start = self.cursor.advance().span;
        if let Word::Truth(truth) = word {
            return Ok(self.integer(BOOL, truth.into(), start));
        }
        let ty = self.type_or_type_of_expression()?;
        let span = self.cursor.span_from(start);
        if word == Word::AlignOf {
            let alignment = self.complete_layout(ty, span)?.alignment;
            return Ok(self.integer(self.program.types.address(false), alignment.into(), span));
        }
        let (_, components) = self
            .program
            .types
            .numbers(ty)
            .ok_or_else(|| self.error(span, "`vec_step` takes a scalar or a vector"))?;
        Ok(self.integer(INT, components.next_power_of_two().into(), span))
    }

    /// `"_Generic" "(" assignment-expression ("," (type | "default") ":" assignment-expression)+
    /// ")"`
    fn generic_selection(&mut self) -> Parse<ExprId> {
        let start = self.cursor.advance().span;
        let chosen = self.parenthesized(|this| {
            let subject = this
                .nested(grammar::assignment_expression)
                .and_then(|subject| this.value(subject))?;
            let (mut matching, mut default) = (None, None);
            while this.cursor.eat(TokenKind::Comma) {
                let ty =
                    if this.cursor.eat_word("default") { None } else { Some(this.type_name()?) };
                this.cursor.expect(TokenKind::Colon)?;
                let choice = this.nested(grammar::assignment_expression)?;
                match ty {
                    None => default = Some(choice),
                    Some(ty) if ty == this.program[subject].ty => matching = Some(choice),
                    Some(_) => {}
                }
            }
            Ok(matching.or(default))
        })?;
        chosen.ok_or_else(|| {
            self.error(self.cursor.span_from(start), "no choice of this `_Generic` fits")
        })
    }

    fn compound_literal(&mut self, ty: Ty, start: Span) -> Parse<NodeId> {
        let list = self.nested(grammar::initializer)?;
        let span = self.cursor.span_from(start);
        let is_lasting = self.open_functions.is_empty();
        if is_lasting && !self.program.types.is_aggregate(ty) {
            return self.braced_value(ty.unqualified(), list);
        }
        let (space, storage) = match (is_lasting, self.options.version) {
            (false, _) => (AddressSpace::Function, Storage::Automatic),
            (true, ..200) => (AddressSpace::Constant, Storage::Static),
            (true, _) => (ty.space.unwrap_or(AddressSpace::Global), Storage::Static),
        };
        let variable =
            self.new_variable(Name { symbol: Symbol::EMPTY, span }, ty.in_space(space), storage);
        self.complete_variable(variable, Some(list))?;
        Ok(self.node(Kind::Temporary(variable), self.program[variable].ty, span))
    }
}
