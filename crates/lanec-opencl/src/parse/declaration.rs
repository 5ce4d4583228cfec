//! Declarations of typedefs and variables, and OpenCL's rules on where each kind of variable may
//! be.

use lanec_cl_builtins::Number;
use lanec_ir::AddressSpace;
use lanec_source::{Span, Symbol, TokenKind};
use lanec_syntax::{ExprId, Grammar, List, Name, Parse, grammar};
use smallvec::SmallVec;

use super::Parser;
use super::declarator::Declarator;
use super::scopes::{Meaning, Namespace};
use super::specifiers::Specifiers;
use super::words::Word;
use crate::program::{Storage, Variable, VariableId};
use crate::types::{Ty, TypeKind, space_name};

impl Parser<'_> {
    pub(super) fn external_declaration(&mut self) -> Parse<()> {
        self.pragmas();
        if self.cursor.eat(TokenKind::Semicolon) {
            Ok(())
        } else {
            self.whole_declaration().map(drop)
        }
    }

    /// `specifiers (declarator ("=" initializer)? ("," ...)*)? ";"`, or a function's definition.
    pub(super) fn whole_declaration(&mut self) -> Parse<List<VariableId>> {
        if self.eat_word(Word::StaticAssert) {
            return self.static_assertion().map(|()| List::EMPTY);
        }
        let specifiers = self.specifiers()?;
        let mut automatic = SmallVec::<[VariableId; 4]>::new();
        let mut has_more = !self.cursor.at(TokenKind::Semicolon);
        while has_more {
            let declarator = self.declarator(&specifiers)?;
            if declarator.name.symbol == Symbol::EMPTY {
                return Err(self.cursor.expected("a name"));
            } else if specifiers.storage == Some(Word::Typedef) {
                self.typedef(&declarator)?;
            } else if let TypeKind::Function(signature) = self.program.types.kind(declarator.ty) {
                let function = self.declare_function(&specifiers, &declarator, signature)?;
                if let (Some(function), TokenKind::OpenBrace, 0) =
                    (function, self.cursor.kind(), self.scopes.depth())
                {
                    return self.function_definition(function, declarator).map(|()| List::EMPTY);
                }
            } else {
                let variable = self.variable(&specifiers, &declarator)?;
                automatic.extend(
                    (self.program[variable].storage == Storage::Automatic).then_some(variable),
                );
            }
            has_more = self.cursor.eat(TokenKind::Comma);
        }
        self.cursor.expect_semicolon()?;
        Ok(self.declared.add(&automatic))
    }

    pub(super) fn static_assertion(&mut self) -> Parse<()> {
        let start = self.cursor.span();
        let (value, message) = self.parenthesized(|this| {
            let value = this.constant_integer()?;
            Ok((
                value,
                if this.cursor.eat(TokenKind::Comma) {
                    grammar::string_literal(this)?
                } else {
                    List::EMPTY
                },
            ))
        })?;
        if value == 0 {
            let message = format!(
                "this static assertion fails {}",
                String::from_utf8_lossy(&self.tree[message])
            );
            self.error(
                self.cursor.span_from(start),
                message.trim_end().replacen("fails ", "fails: ", 1),
            );
        }
        self.cursor.expect_semicolon()
    }

    fn typedef(&mut self, declarator: &Declarator) -> Parse<()> {
        let (name, mut ty) = (declarator.name, declarator.ty);
        ty.alignment_log =
            declarator.attributes.alignment.map(|bytes| bytes.ilog2() as u8).or(ty.alignment_log);
        ty.may_alias |= declarator.attributes.may_alias;
        match self.scopes.declared_here(Namespace::Ordinary, name.symbol) {
            Some(Meaning::Type(earlier)) if earlier == ty => Ok(()),
            _ => self.declare(name, Meaning::Type(ty)),
        }
    }

    pub(crate) fn new_variable(&mut self, name: Name, ty: Ty, storage: Storage) -> VariableId {
        self.program.variables.push(Variable {
            name,
            ty: ty.in_space(ty.space.unwrap_or(AddressSpace::Function)),
            storage,
            alignment: 1,
            initializer: None,
            nesting: self.open_functions.len() as u32,
            is_visible_outside: false,
            is_address_taken: false,
            is_assigned: false,
        })
    }

    fn variable(&mut self, specifiers: &Specifiers, declarator: &Declarator) -> Parse<VariableId> {
        let name = declarator.name;
        let has_initializer = self.cursor.at(TokenKind::Equal);
        let placed = self.placement(specifiers, declarator.ty, name.span, has_initializer);
        // The variable is declared even after an error, so that its uses are not reported too.
        let (ty, storage) = placed.unwrap_or((declarator.ty, Storage::Automatic));
        let variable = match self.scopes.depth() == 0 || storage == Storage::External {
            true => {
                self.linked_variable(name, ty, storage, specifiers.storage != Some(Word::Static))?
            }
            false => {
                let variable = self.new_variable(name, ty, storage);
                self.declare(name, Meaning::Variable(variable)).map(|()| variable)?
            }
        };
        let data = &mut self.program.variables[variable];
        data.alignment = data.alignment.max(declarator.attributes.alignment.unwrap_or(1));
        let initializer = if self.cursor.eat(TokenKind::Equal) {
            Some(self.nested(grammar::initializer)?)
        } else {
            None
        };
        // An error from here on leaves the syntax intact.
        _ = placed.and_then(|_| self.complete_variable(variable, initializer));
        Ok(variable)
    }

    pub(crate) fn complete_variable(
        &mut self,
        variable: VariableId,
        initializer: Option<ExprId>,
    ) -> Parse<()> {
        let Variable { name, ty, storage, .. } = self.program[variable];
        if let Some(expression) = initializer {
            if self.program[variable].initializer.is_some() {
                return Err(self.redefinition(Namespace::Ordinary, name, "is defined twice"));
            }
            let (initializer, ty) = self.initializer(ty, expression)?;
            if storage != Storage::Automatic {
                self.require_constant(&initializer)?;
            }
            let data = &mut self.program.variables[variable];
            (data.ty, data.initializer) = (ty, Some(initializer));
        }
        if storage != Storage::External {
            self.complete_layout(self.program[variable].ty, name.span)?;
        }
        Ok(())
    }

    /// Declares a variable with linkage, which may have been declared before.
    fn linked_variable(
        &mut self,
        name: Name,
        ty: Ty,
        storage: Storage,
        is_visible_outside: bool,
    ) -> Parse<VariableId> {
        let variable = match self.scopes.linked[name.symbol] {
            Meaning::Variable(earlier) => {
                let types = &self.program.types;
                let data = &mut self.program.variables[earlier];
                let completed = match (types.kind(data.ty), types.kind(ty)) {
                    (TypeKind::Array(old, None), TypeKind::Array(new, _)) if old == new => {
                        Some(ty.id)
                    }
                    (TypeKind::Array(old, _), TypeKind::Array(new, None)) if old == new => {
                        Some(data.ty.id)
                    }
                    (old, new) => (old == new).then_some(ty.id),
                };
                match completed.filter(|_| data.ty.space == ty.space) {
                    Some(id) => data.ty.id = id,
                    None => {
                        return Err(self.redefinition(
                            Namespace::Ordinary,
                            name,
                            "was declared with another type",
                        ));
                    }
                }
                data.storage = if storage == Storage::External { data.storage } else { storage };
                self.scopes.set(Namespace::Ordinary, name, Meaning::Variable(earlier));
                return Ok(earlier);
            }
            _ => self.new_variable(name, ty, storage),
        };
        self.program.variables[variable].is_visible_outside = is_visible_outside;
        self.scopes.linked[name.symbol] = Meaning::Variable(variable);
        self.declare(name, Meaning::Variable(variable)).map(|()| variable)
    }

    /// The type, with its address space, and the storage of a variable that is declared here.
    fn placement(
        &mut self,
        specifiers: &Specifiers,
        ty: Ty,
        span: Span,
        has_initializer: bool,
    ) -> Parse<(Ty, Storage)> {
        let type_kind = self.program.types.kind(ty);
        let function = self.open_functions.last();
        let is_lasting = function.is_none() || specifiers.storage.is_some();
        let is_in_kernel_body = function
            .is_some_and(|open| open.is_kernel && open.scope_depth + 1 == self.scopes.depth());
        let space = ty.space.unwrap_or(if is_lasting {
            AddressSpace::Global
        } else {
            AddressSpace::Function
        });
        let is_external = specifiers.storage == Some(Word::Extern) && !has_initializer;
        self.require_extension(ty, span)?;
        let complaint = match (type_kind, space) {
            _ if specifiers.is_kernel => "only a function can be a kernel".into(),
            (TypeKind::Image(..) | TypeKind::Pipe(..), _) => {
                format!("only a parameter can have the type `{}`", self.spell(ty))
            }
            (TypeKind::Sampler | TypeKind::Block(_), _) if is_lasting && !has_initializer => {
                "this needs an initialiser".into()
            }
            (TypeKind::Block(_), _) if !has_initializer => {
                "a block variable must be initialised where it is declared".into()
            }
            (TypeKind::Sampler | TypeKind::Block(_), _) => {
                let is_fixed = is_lasting || space == AddressSpace::Constant;
                let ty = Ty {
                    is_const: ty.is_const || is_fixed || type_kind != TypeKind::Sampler,
                    ..ty.in_space(AddressSpace::Function)
                };
                return Ok((ty, if is_fixed { Storage::Static } else { Storage::Automatic }));
            }
            (TypeKind::Opaque(_), _) if is_lasting => {
                format!("a variable of the type `{}` can only be automatic", self.spell(ty))
            }
            (_, AddressSpace::Function) if !is_lasting => return Ok((ty.in_space(space), Storage::Automatic)),
            (_, AddressSpace::Workgroup) if is_lasting || !is_in_kernel_body => {
                "a `local` variable must be declared in the outermost scope of a kernel".into()
            }
            (_, AddressSpace::Workgroup) if has_initializer => "a `local` variable cannot have an initialiser".into(),
            (_, AddressSpace::Constant) if !has_initializer && !is_external => {
                "a `constant` variable needs an initialiser".into()
            }
            (_, AddressSpace::Global) if !is_lasting => {
                "an automatic variable cannot be in the `global` address space".into()
            }
            (_, AddressSpace::Global) if self.options.version < 200 => {
                "before OpenCL C 2.0, a program-scope or `static` variable must be in the `constant` address space"
                    .into()
            }
            (_, AddressSpace::Workgroup | AddressSpace::Constant | AddressSpace::Global) => {
                return Ok((ty.in_space(space), if is_external { Storage::External } else { Storage::Static }));
            }
            _ => format!("this variable cannot be in the `{}` address space", space_name(Some(space))),
        };
        Err(self.error(span, complaint))
    }

    /// Refuses a value of type `half` unless `cl_khr_fp16` is enabled. Pointers to it are always
    /// allowed.
    pub(crate) fn require_extension(&mut self, ty: Ty, span: Span) -> Parse<()> {
        let message = match self.program.types.numbers(ty) {
            Some((Number::Double, _)) if !self.options.has_doubles() => {
                "the device has no `double`: it lacks `cl_khr_fp64`"
            }
            Some((Number::Half, _)) if !self.options.extensions.has("cl_khr_fp16") => {
                "the device has no values of the type `half`: it lacks `cl_khr_fp16`"
            }
            Some((Number::Half, _)) if !self.has_half => {
                "a value of the type `half` needs `#pragma OPENCL EXTENSION cl_khr_fp16 : enable`"
            }
            _ => return Ok(()),
        };
        Err(self.error(span, message))
    }
}
