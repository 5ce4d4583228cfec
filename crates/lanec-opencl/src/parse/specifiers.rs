//! What comes before the declarators of a declaration.

use lanec_cl_builtins::Number;
use lanec_ir::{Access, OpaqueType};
use lanec_source::{Diagnostic, Span, Symbol, Token, TokenKind};
use lanec_syntax::{Grammar, Parse, grammar};

use super::Parser;
use super::attributes::Attributes;
use super::scopes::Meaning;
use super::words::Word;
use crate::types::{Ty, TypeKind, VOID, scalar};

#[derive(Clone, Default)]
pub(super) struct Specifiers {
    pub(super) ty: Ty,
    /// The typedef name that the type is spelt with, if any.
    pub(super) alias: Symbol,
    /// The storage class, which is `Typedef`, `Static` or `Extern`.
    pub(super) storage: Option<Word>,
    /// Whether the type is spelt with `struct` or `union`.
    pub(super) spells_record: bool,
    pub(super) is_inline: bool,
    pub(super) is_kernel: bool,
    pub(super) attributes: Attributes,
}

/// The words that make up the type, as they are met.
#[derive(Default)]
struct TypeWords {
    named: Option<Ty>,
    is_signed: Option<bool>,
    is_short: bool,
    longs: u8,
    qualifiers: Ty,
    access: Option<Access>,
    is_pipe: bool,
    is_atomic: bool,
}

impl TypeWords {
    fn has_type(&self) -> bool {
        self.named.is_some() || self.is_signed.is_some() || self.is_short || self.longs > 0
    }
}

impl Parser<'_> {
    pub(super) fn starts_type(&mut self, token: Token) -> bool {
        token.kind == TokenKind::Identifier
            && match self.words.get(token.text) {
                Some(word) => word.is_specifier(),
                None => matches!(self.meaning(token.text), Meaning::Type(_)),
            }
    }

    pub(super) fn specifiers(&mut self) -> Parse<Specifiers> {
        let start = self.cursor.span();
        let mut specifiers = Specifiers::default();
        let mut words = TypeWords::default();
        while self.cursor.at(TokenKind::Identifier) {
            let token = self.cursor.token();
            match self.word() {
                Some(word) if word.is_specifier() => {
                    self.specifier(word, &mut specifiers, &mut words)?
                }
                None if !words.has_type() => {
                    let Meaning::Type(ty) = self.meaning(token.text) else { break };
                    (words.named, specifiers.alias) = (Some(ty), self.cursor.advance().text);
                }
                _ => break,
            }
        }
        if !words.has_type() {
            return Err(self.missing_type());
        }
        words.qualifiers.space = words.qualifiers.space.or(specifiers.attributes.space.take());
        specifiers.ty = self.specified_type(words, self.cursor.span_from(start))?;
        Ok(specifiers)
    }

    fn missing_type(&mut self) -> lanec_syntax::Reported {
        if !self.at_name() {
            return self.cursor.expected("a type");
        }
        let span = self.cursor.span();
        let name = self.cursor.spelling();
        let error = Diagnostic::error(span, format!("`{name}` is not a type"));
        let error = match super::words::builtin_type(name, 200, 64).is_some()
            || name == "pipe"
            || name.ends_with("generic")
        {
            true => error.with_help("it needs `-cl-std=CL2.0` or `-cl-std=CL3.0`"),
            false => error.with_suggestion(
                name,
                self.scopes.declared_names().map(|each| self.text(each)).chain(Number::NAMES),
            ),
        };
        self.cursor.report(error)
    }

    fn specifier(
        &mut self,
        word: Word,
        specifiers: &mut Specifiers,
        words: &mut TypeWords,
    ) -> Parse<()> {
        if word == Word::Attribute {
            return self.attributes(&mut specifiers.attributes);
        } else if self.qualifier(&mut words.qualifiers)? {
            return Ok(());
        }
        let span = self.cursor.advance().span;
        let mut named = None;
        match word {
            Word::Void => named = Some(VOID),
            Word::Base(number) => named = Some(scalar(number)),
            Word::Struct | Word::Union => {
                specifiers.spells_record = true;
                named = Some(self.nested(|this| this.record_specifier(word == Word::Union))?);
            }
            Word::Enum => named = Some(self.enum_specifier()?),
            Word::TypeOf => named = Some(self.type_or_type_of_expression()?),
            Word::Atomic => {
                words.is_atomic = true;
                named = if self.cursor.at(TokenKind::OpenParen) {
                    self.parenthesized_type()?
                } else {
                    None
                };
            }
            Word::Short => words.is_short = true,
            Word::Long => words.longs = words.longs.saturating_add(1),
            Word::Signed | Word::Unsigned => words.is_signed = Some(word == Word::Signed),
            Word::Pipe => words.is_pipe = true,
            Word::Access(access)
                if words.access.replace(access).is_none_or(|earlier| earlier == access) => {}
            Word::Access(_) => {
                return Err(self.error(span, "a type can have only one access qualifier"));
            }
            Word::Inline => specifiers.is_inline = true,
            Word::Kernel => specifiers.is_kernel = true,
            Word::AlignAs => {
                let alignment = match self.parenthesized_type()? {
                    Some(ty) => self.program.types.alignment(ty),
                    None => self.parenthesized(Self::alignment)?,
                };
                specifiers.attributes.alignment =
                    specifiers.attributes.alignment.max(Some(alignment));
            }
            Word::ForbiddenStorage => {
                return Err(self.error(span, "OpenCL C does not allow `auto` or `register`"));
            }
            _ if specifiers.storage.replace(word).is_some_and(|earlier| earlier != word) => {
                return Err(self.error(span, "a declaration can have only one storage class"));
            }
            _ => {}
        }
        if named.is_some() && std::mem::replace(&mut words.named, named).is_some() {
            return Err(self.error(span, "this declaration has a type already"));
        }
        Ok(())
    }

    /// Takes `const`, `volatile`, `restrict` or an address space, if one is there.
    pub(super) fn qualifier(&mut self, ty: &mut Ty) -> Parse<bool> {
        match self.word() {
            Some(Word::Const) => ty.is_const = true,
            Some(Word::Volatile) => ty.is_volatile = true,
            Some(Word::Restrict) => ty.is_restrict = true,
            Some(Word::Space(space))
                if ty.space.replace(space).is_none_or(|earlier| earlier == space) => {}
            Some(Word::Space(_)) => {
                return Err(
                    self.error(self.cursor.span(), "a type can be in only one address space")
                );
            }
            _ => return Ok(false),
        }
        self.cursor.advance();
        Ok(true)
    }

    /// `"(" (type | expression) ")"`
    pub(super) fn type_or_type_of_expression(&mut self) -> Parse<Ty> {
        if self.cursor.at(TokenKind::OpenParen)
            && let Some(ty) = self.parenthesized_type()?
        {
            return Ok(ty);
        }
        let expression = self.parenthesized(|this| this.nested(grammar::expression))?;
        let node = self.check(expression)?;
        Ok(Ty { space: None, ..self.program[node].ty })
    }

    fn specified_type(&mut self, words: TypeWords, span: Span) -> Parse<Ty> {
        let mut ty = words.named.unwrap_or(crate::types::INT);
        if words.is_signed.is_some() || words.is_short || words.longs > 0 {
            let bits = match (self.program.types.as_scalar(ty), words.is_short, words.longs) {
                (Some(Number::Char), false, 0) => 8,
                (Some(Number::Int), true, 0) => 16,
                (Some(Number::Int), false, 0) => 32,
                (Some(Number::Int), false, 1 | 2) => 64,
                _ => return Err(self.error(span, "these words make no type of OpenCL C")),
            };
            ty = scalar(Number::integer(bits, words.is_signed.unwrap_or(true)));
        }
        let type_kind = match (self.program.types.kind(ty), words.access) {
            (_, Some(Access::ReadWrite)) if words.is_pipe => {
                return Err(self.error(span, "a pipe cannot be `read_write`"));
            }
            (_, Some(Access::Write)) if words.is_pipe => {
                TypeKind::Pipe(ty.unqualified(), OpaqueType::WritePipe)
            }
            _ if words.is_pipe => TypeKind::Pipe(ty.unqualified(), OpaqueType::ReadPipe),
            (TypeKind::Image(kind, _), Some(access)) => {
                if access == Access::ReadWrite {
                    self.require_version_2(span, "`read_write` images")?;
                }
                TypeKind::Image(kind, access)
            }
            (_, Some(_)) => {
                return Err(self.error(span, "only images and pipes have an access qualifier"));
            }
            (TypeKind::Number(number, 1), _) if words.is_atomic && number != Number::Bool => {
                TypeKind::Atomic(number)
            }
            _ if words.is_atomic => {
                return Err(self.error(span, "only an integer or a float can be atomic"));
            }
            (type_kind, _) => type_kind,
        };
        if words.qualifiers.space.zip(ty.space).is_some_and(|(written, named)| written != named) {
            return Err(self.error(span, "a type can be in only one address space"));
        }
        let qualified =
            ty.within(Ty { space: words.qualifiers.space.or(ty.space), ..words.qualifiers });
        Ok(Ty { id: self.program.types.intern(type_kind).id, ..qualified })
    }
}
