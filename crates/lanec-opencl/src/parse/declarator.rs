//! Declarators, which wrap a name in pointers, arrays and parameter lists.

use lanec_cl_builtins::Number;
use lanec_ir::AddressSpace;
use lanec_source::{Diagnostic, Span, Symbol, TokenKind};
use lanec_syntax::{Grammar, Name, Parse, grammar};
use smallvec::SmallVec;

use super::Parser;
use super::attributes::Attributes;
use super::specifiers::Specifiers;
use super::words::Word;
use crate::types::{Layout, Signature, Ty, TypeKind, VOID};

const MOST_BYTES: u64 = i32::MAX as u64;
/// The deepest nesting of one type, which later stages walk by recursion.
const MOST_TYPE_DEPTH: u32 = 128;

pub(super) struct Declarator {
    /// The name is empty if the declarator is abstract.
    pub(super) name: Name,
    pub(super) ty: Ty,
    /// The parameters of the list that stands nearest the name.
    pub(super) parameters: Vec<Parameter>,
    /// The declarator's attributes, together with those of its specifiers.
    pub(super) attributes: Attributes,
}

pub(super) struct Parameter {
    pub(super) name: Name,
    pub(super) ty: Ty,
    pub(super) alias: Symbol,
}

enum Step {
    /// A pointer, whose own qualifiers the `Ty` carries.
    Pointer(Ty),
    Block,
    Array(Option<u32>),
    Function(Vec<Parameter>, bool),
}

/// The steps that lead from the type of the specifiers to the type of the name.
type Steps = SmallVec<[Step; 2]>;

impl Parser<'_> {
    pub(super) fn declarator(&mut self, specifiers: &Specifiers) -> Parse<Declarator> {
        let mut attributes = specifiers.attributes.clone();
        let mut steps = Steps::new();
        let name = self.declarator_steps(&mut attributes, &mut steps)?;
        let mut ty = specifiers.ty;
        let mut parameters = Vec::new();
        if let Some(components) = attributes.components {
            let component =
                self.program.types.as_scalar(ty).filter(|&number| number != Number::Bool);
            let (Some(number), 2 | 3 | 4 | 8 | 16) = (component, components) else {
                return Err(
                    self.error(name.span, "a vector has 2, 3, 4, 8 or 16 integers or floats")
                );
            };
            ty.id = self.program.types.vector(number, components as u8).id;
        }
        for step in steps {
            ty = self.apply_step(ty, &step, name.span)?;
            if let Step::Function(list, _) = step {
                parameters = list;
            }
        }
        Ok(Declarator { name, ty, parameters, attributes })
    }

    /// `specifiers abstract-declarator`
    pub(super) fn type_name(&mut self) -> Parse<Ty> {
        let specifiers = self.nested(Self::specifiers)?;
        let Declarator { name, ty, .. } = self.declarator(&specifiers)?;
        if name.symbol != Symbol::EMPTY || specifiers.storage.is_some() {
            return Err(self.error(name.span, "only a type can stand here"));
        }
        Ok(ty)
    }

    /// `(("*" | "^") qualifier*)* (name | "(" declarator ")")? ("[" length? "]" | parameters)*`
    fn declarator_steps(&mut self, attributes: &mut Attributes, steps: &mut Steps) -> Parse<Name> {
        self.attributes(attributes)?;
        while matches!(self.cursor.kind(), TokenKind::Star | TokenKind::Caret) {
            let is_block = self.cursor.advance().kind == TokenKind::Caret;
            let mut qualifiers = VOID;
            while self.qualifier(&mut qualifiers)? || self.word() == Some(Word::Attribute) {
                self.attributes(attributes)?;
            }
            steps.push(if is_block { Step::Block } else { Step::Pointer(qualifiers) });
        }
        let mut inner = Steps::new();
        let next = self.cursor.peek(1);
        let is_grouped = self.cursor.at(TokenKind::OpenParen)
            && next.kind != TokenKind::CloseParen
            && !self.starts_type(next);
        let name = match is_grouped {
            true => self.parenthesized(|this| {
                this.nested(|this| this.declarator_steps(attributes, &mut inner))
            })?,
            false => self.optional_name()?,
        };
        let first_suffix = steps.len();
        loop {
            steps.push(match self.cursor.kind() {
                TokenKind::OpenBracket => self.enclosed(
                    TokenKind::OpenBracket,
                    TokenKind::CloseBracket,
                    Self::array_length,
                )?,
                TokenKind::OpenParen => {
                    let (list, is_variadic) = self.nested(Self::parameters)?;
                    Step::Function(list, is_variadic)
                }
                _ => break,
            });
        }
        steps[first_suffix..].reverse();
        steps.extend(inner);
        self.attributes(attributes)?;
        Ok(name)
    }

    fn array_length(&mut self) -> Parse<Step> {
        while self.qualifier(&mut Ty::default())? || self.eat_word(Word::Static) {}
        if self.cursor.at(TokenKind::CloseBracket) {
            return Ok(Step::Array(None));
        }
        let expression = self.nested(grammar::assignment_expression)?;
        let length = self.value(expression)?;
        let span = self.program[length].span;
        match self.integer_value(length).map(u32::try_from) {
            Some(Ok(length)) => Ok(Step::Array(Some(length))),
            Some(Err(_)) => Err(self.error(span, "the length of this array is negative or too large")),
            None => {
                Err(self
                    .error(span, "OpenCL C does not allow arrays of variable length: this must be a constant integer"))
            }
        }
    }

    /// `"(" ("void" | parameter ("," parameter)* ("," "...")?)? ")"`, with whether it has the dots.
    pub(super) fn parameters(&mut self) -> Parse<(Vec<Parameter>, bool)> {
        self.parenthesized(|this| {
            let mut list = Vec::new();
            while !this.cursor.at(TokenKind::CloseParen) && (list.is_empty() || this.cursor.eat(TokenKind::Comma)) {
                if this.cursor.eat(TokenKind::Ellipsis) {
                    return Ok((list, true));
                }
                let specifiers = this.specifiers()?;
                let Declarator { name, mut ty, .. } = this.declarator(&specifiers)?;
                match this.program.types.kind(ty) {
                    TypeKind::Void if list.is_empty() && name.symbol == Symbol::EMPTY => break,
                    TypeKind::Void => return Err(this.error(name.span, "a parameter cannot have the type `void`")),
                    TypeKind::Array(element, _) => ty = this.pointer_to(element.within(ty), name.span)?,
                    TypeKind::Function(_) => ty = this.pointer_to(ty, name.span)?,
                    // Some programs give an image an address space, which means nothing.
                    TypeKind::Image(..) | TypeKind::Pipe(..) | TypeKind::Sampler => ty.space = None,
                    _ if ty.space.is_some_and(|space| space != AddressSpace::Function) => {
                        return Err(this.error(name.span, "a parameter is in the `private` address space"));
                    }
                    _ => {}
                }
                list.push(Parameter { name, ty, alias: specifiers.alias });
            }
            Ok((list, false))
        })
    }

    fn pointer_to(&mut self, pointee: Ty, span: Span) -> Parse<Ty> {
        let types = &mut self.program.types;
        let depth = std::iter::successors(Some(pointee), |&ty| {
            types
                .pointee(ty)
                .or(types.part(ty, 0).filter(|_| matches!(types.kind(ty), TypeKind::Array(..))))
        })
        .count();
        let unnamed = if self.options.has_generic_space() {
            AddressSpace::Generic
        } else {
            AddressSpace::Function
        };
        match types.kind(pointee) {
            _ if depth as u32 > MOST_TYPE_DEPTH => Err(self.too_deep(span)),
            TypeKind::Function(_) => {
                Err(self.error(span, "OpenCL C does not allow pointers to functions"))
            }
            TypeKind::Image(..) | TypeKind::Sampler | TypeKind::Pipe(..) | TypeKind::Block(_) => {
                Err(self.error(
                    span,
                    format!("OpenCL C does not allow a pointer to `{}`", self.spell(pointee)),
                ))
            }
            _ => Ok(types.pointer(pointee.in_space(pointee.space.unwrap_or(unnamed)))),
        }
    }

    fn apply_step(&mut self, ty: Ty, step: &Step, span: Span) -> Parse<Ty> {
        let type_kind = match (step, self.program.types.kind(ty)) {
            (&Step::Pointer(qualifiers), _) => {
                return Ok(Ty { id: self.pointer_to(ty, span)?.id, ..qualifiers });
            }
            (&Step::Array(length), _) => {
                self.layout_of_part(ty, span)?;
                let array = self.program.types.array(ty, length);
                return self.within_limits(self.program.types.layout(array), span).map(|()| array);
            }
            (Step::Block, TypeKind::Function(signature)) => {
                self.require_version_2(span, "blocks")?;
                TypeKind::Block(signature)
            }
            (Step::Block, _) => {
                return Err(self.error(span, "the type of a block must be a function's"));
            }
            (
                Step::Function(..),
                TypeKind::Array(..)
                | TypeKind::Function(_)
                | TypeKind::Block(_)
                | TypeKind::Image(..)
                | TypeKind::Pipe(..),
            ) => {
                return Err(
                    self.error(span, format!("a function cannot return `{}`", self.spell(ty)))
                );
            }
            (&Step::Function(ref list, is_variadic), _) => {
                let parameters = list.iter().map(|parameter| parameter.ty.unqualified()).collect();
                TypeKind::Function(self.program.types.signature(Signature {
                    result: ty.unqualified(),
                    parameters,
                    is_variadic,
                }))
            }
        };
        Ok(self.program.types.intern(type_kind))
    }

    /// Checks that a type can be an element or a field.
    pub(super) fn layout_of_part(&mut self, ty: Ty, span: Span) -> Parse<Layout> {
        if let TypeKind::Image(..) | TypeKind::Sampler | TypeKind::Pipe(..) | TypeKind::Block(_) =
            self.program.types.kind(ty)
        {
            return Err(self.error(
                span,
                format!(
                    "OpenCL C does not allow `{}` in an array, a struct or a union",
                    self.spell(ty)
                ),
            ));
        }
        self.complete_layout(ty, span)
    }

    pub(crate) fn complete_layout(&mut self, ty: Ty, span: Span) -> Parse<Layout> {
        self.program
            .types
            .layout(ty)
            .ok_or_else(|| self.error(span, format!("the type `{}` is incomplete", self.spell(ty))))
    }

    pub(crate) fn within_limits(&mut self, layout: Option<Layout>, span: Span) -> Parse<()> {
        match layout {
            Some(layout) if layout.depth > MOST_TYPE_DEPTH => Err(self.too_deep(span)),
            Some(layout) if layout.size > MOST_BYTES => Err(self.cursor.report(Diagnostic::limit(
                span,
                format!("this type exceeds the limit of {MOST_BYTES} bytes"),
            ))),
            _ => Ok(()),
        }
    }

    fn too_deep(&mut self, span: Span) -> lanec_syntax::Reported {
        self.cursor.report(Diagnostic::limit(
            span,
            format!("the nesting of this type exceeds the limit of {MOST_TYPE_DEPTH}"),
        ))
    }
}
