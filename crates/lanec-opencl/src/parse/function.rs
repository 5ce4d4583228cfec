//! Declarations and definitions of functions, and OpenCL's rules for kernels.

use lanec_ir::{AddressSpace, OpaqueType};
use lanec_source::Symbol;
use lanec_syntax::{Grammar, Name, Parse, grammar};
use rustc_hash::FxHashSet;

use super::declarator::{Declarator, Parameter};
use super::scopes::{Meaning, Namespace};
use super::specifiers::Specifiers;
use super::words::Word;
use super::{OpenFunction, Parser};
use crate::program::{Definition, Function, FunctionId, KernelAttributes, Storage};
use crate::types::{BOOL, SignatureId, Ty, TypeKind, VOID};

impl Parser<'_> {
    pub(super) fn new_function(&mut self, name: Name, signature: SignatureId) -> FunctionId {
        self.program.functions.push(Function {
            name,
            signature,
            is_kernel: false,
            is_overloadable: false,
            is_visible_outside: false,
            inline: None,
            attributes: KernelAttributes::default(),
            earlier_overload: None,
            captures: None,
            definition: None,
        })
    }

    /// Declares a function. Gives `None` for a declaration of `printf`, which is built in already.
    pub(super) fn declare_function(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        signature: SignatureId,
    ) -> Parse<Option<FunctionId>> {
        let name = declarator.name;
        let attributes = &declarator.attributes;
        if self.program.types.signatures[signature].is_variadic {
            return match self.text(name.symbol) {
                "printf" => Ok(None),
                _ => Err(self.error(
                    name.span,
                    "OpenCL C does not allow functions with a variable number of arguments",
                )),
            };
        }
        let latest = match (
            self.scopes.linked[name.symbol],
            self.scopes.declared_here(Namespace::Ordinary, name.symbol),
        ) {
            (_, Some(Meaning::Type(_) | Meaning::Variable(_) | Meaning::Enumerator(_))) => {
                return Err(self.redefinition(Namespace::Ordinary, name, "is declared twice"));
            }
            (Meaning::Function(latest), _) => Some(latest),
            _ => None,
        };
        let program = &self.program;
        let parameters = |signature| &self.program.types.signatures[signature].parameters;
        let mut overloads = std::iter::successors(latest, |&each| program[each].earlier_overload);
        let same = overloads.find(|&each| {
            parameters(program[each].signature) == parameters(signature)
                || !program[each].is_overloadable && !attributes.is_overloadable
        });
        let function = match same {
            Some(same) if program[same].signature == signature => same,
            Some(_) => {
                return Err(self.redefinition(
                    Namespace::Ordinary,
                    name,
                    "was declared with another type",
                ));
            }
            None => {
                let function = self.new_function(name, signature);
                let data = &mut self.program.functions[function];
                (data.earlier_overload, data.is_visible_outside) = (latest, true);
                self.scopes.linked[name.symbol] = Meaning::Function(function);
                function
            }
        };
        self.scopes.set(Namespace::Ordinary, name, self.scopes.linked[name.symbol]);

        let data = &mut self.program.functions[function];
        data.is_kernel |= specifiers.is_kernel;
        data.is_overloadable |= attributes.is_overloadable;
        data.is_visible_outside &= specifiers.storage != Some(Word::Static)
            && (!specifiers.is_inline || specifiers.storage.is_some());
        data.inline = attributes.inline.or(data.inline);
        let known = &mut data.attributes;
        let new = &attributes.kernel;
        known.group_size = new.group_size.or(known.group_size);
        known.group_size_hint = new.group_size_hint.or(known.group_size_hint);
        known.vector_type_hint = new.vector_type_hint.or(known.vector_type_hint);
        known.sub_group_size = new.sub_group_size.or(known.sub_group_size);
        let limits = &mut known.limits;
        let new = new.limits;
        limits.invocations = new.invocations.or(limits.invocations);
        limits.waves = new.waves.or(limits.waves);
        limits.scalar_registers = new.scalar_registers.or(limits.scalar_registers);
        limits.vector_registers = new.vector_registers.or(limits.vector_registers);
        limits.groups = new.groups.or(limits.groups);
        if !data.is_kernel && attributes.kernel != KernelAttributes::default() {
            let message = "this function is no kernel, so its kernel attributes are ignored";
            self.warn("ignored-attributes", name.span, message);
        }
        if specifiers.is_kernel {
            self.check_kernel(specifiers, declarator, signature);
        }
        Ok(Some(function))
    }

    fn check_kernel(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        signature: SignatureId,
    ) {
        if self.program.types.signatures[signature].result != VOID {
            self.error(declarator.name.span, "a kernel must return `void`");
        } else if specifiers.storage == Some(Word::Static) {
            self.error(declarator.name.span, "a kernel cannot be `static`");
        }
        for &Parameter { name, ty, alias } in &declarator.parameters {
            let types = &self.program.types;
            let has_shared_memory = self.options.version >= 200;
            let is_address_sized =
                matches!(self.text(alias), "size_t" | "ptrdiff_t" | "intptr_t" | "uintptr_t");
            let complaint = match types.pointee(ty) {
                Some(Ty { space: Some(AddressSpace::Function | AddressSpace::Generic), .. }) => {
                    "a kernel's pointer parameter must point to the `global`, `constant` or `local` address space"
                        .into()
                }
                Some(pointee) if types.pointee(pointee).is_some() && !has_shared_memory => {
                    "before OpenCL C 2.0, a kernel's parameter cannot be a pointer to a pointer".into()
                }
                Some(_) => continue,
                None if is_address_sized => format!("a kernel's parameter cannot have the type `{}`", self.text(alias)),
                None => match self.forbidden_in_argument(ty) {
                    Some(part) => format!("a kernel's parameter cannot be or hold a `{}`", self.spell(part)),
                    None => continue,
                },
            };
            self.error(name.span, complaint);
        }
    }

    /// Finds a part of a kernel argument's type that the host cannot pass.
    fn forbidden_in_argument(&self, ty: Ty) -> Option<Ty> {
        let types = &self.program.types;
        let mut pending = vec![ty];
        let mut seen = FxHashSet::default();
        while let Some(part) = pending.pop() {
            match types.kind(part) {
                TypeKind::Array(element, _) => pending.push(element),
                TypeKind::Record(record) if seen.insert(record) => {
                    pending.extend(types.records[record].fields.iter().map(|field| field.ty));
                }
                TypeKind::Opaque(opaque) if opaque != OpaqueType::Queue => return Some(part),
                TypeKind::Block(_) | TypeKind::NdRange => return Some(part),
                _ if part.id == BOOL.id => return Some(part),
                _ => {}
            }
        }
        None
    }

    pub(super) fn function_definition(
        &mut self,
        function: FunctionId,
        declarator: Declarator,
    ) -> Parse<()> {
        let Function { signature, is_kernel, .. } = self.program[function];
        let signature = &self.program.types.signatures[signature];
        if self.program[function].definition.is_some() {
            return Err(self.error(
                declarator.name.span,
                format!("`{}` is defined twice", self.text(declarator.name.symbol)),
            ));
        } else if signature.parameters.len() != declarator.parameters.len() {
            return Err(self.error(declarator.name.span, "a definition must list its parameters"));
        }
        let open = OpenFunction {
            name: declarator.name.symbol,
            is_kernel,
            result: Some(signature.result),
            ..OpenFunction::default()
        };
        if let Some(result) = open.result.filter(|&result| result != VOID) {
            self.complete_layout(result, declarator.name.span)?;
        }
        let definition = self.function_body(open, &declarator.parameters)?.0;
        let data = &mut self.program.functions[function];
        (data.name, data.definition) = (declarator.name, Some(definition));
        // Nothing refers to the syntax of a function that has been checked.
        self.earlier_statements = self.statement_count();
        self.tree.clear();
        Ok(())
    }

    /// Parses and checks the body of a function or block.
    pub(super) fn function_body(
        &mut self,
        open: OpenFunction,
        parameters: &[Parameter],
    ) -> Parse<(Definition, OpenFunction)> {
        let first_variable = self.program.variables.len() as u32;
        self.open_functions.push(OpenFunction { scope_depth: self.scopes.depth() + 1, ..open });
        let parsed = self.scoped(|this| {
            let declare = |&Parameter { name, ty, alias }: &Parameter| {
                let variable = this.new_variable(name, ty, Storage::Automatic);
                _ = this
                    .complete_layout(ty, name.span)
                    .and_then(|_| this.require_extension(ty, name.span));
                if name.symbol != Symbol::EMPTY {
                    _ = this.declare(name, Meaning::Variable(variable));
                }
                (variable, alias)
            };
            let parameters = parameters.iter().map(declare).collect();
            let body = grammar::compound_statement(this)?;
            Ok((parameters, this.body(body)))
        });
        let mut open = self.open_functions.pop().expect("the function is open");
        let ((parameters, body), variables) =
            (parsed?, first_variable..self.program.variables.len() as u32);
        let mut blocks = std::mem::take(&mut open.blocks);
        blocks.sort_by_key(|block| block.start);
        let is_flat = open.jumps.needs_flat_graph;
        Ok((Definition { parameters, body, variables, is_flat, blocks }, open))
    }
}
