//! Declares templates of structs, functions, aliases and variables, with their specialisations.

use std::collections::VecDeque;

use cranelift_entity::entity_impl;

use rustc_hash::FxHashMap;

use super::Checker;
use super::function::BodyState;
use super::overload::{Candidate, Candidates};
use super::scope::{Entity, Moment, ScopeId};
use super::type_name::Qualified;
use crate::ast::{self, DeclId, DeclKind, List, Name, TemplateParameter};
use crate::tree::FunctionId;
use crate::types::{StructId, TemplateArgument, Ty, handles};

handles!(TemplateId);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Argument {
    Type(Qualified),
    Value(i128),
    Template(TemplateId),
}

impl Argument {
    pub(super) fn plain(arguments: &[Argument]) -> Vec<TemplateArgument> {
        let plain = |argument: &Argument| match *argument {
            Argument::Type(named) => TemplateArgument::Type(named.ty),
            Argument::Value(value) => TemplateArgument::Value(value),
            Argument::Template(template) => TemplateArgument::Value(template.as_u32().into()),
        };
        arguments.iter().map(plain).collect()
    }

    pub(super) fn value(self) -> Option<u64> {
        if let Argument::Value(value) = self { Some(value as u64) } else { None }
    }
}

/// A declaration with the parameters that it is written in.
#[derive(Clone, Copy)]
pub(super) struct Pattern {
    pub(super) parameters: List<TemplateParameter>,
    pub(super) declaration: DeclId,
    pub(super) scope: ScopeId,
    /// Its names bind to what had been declared by then.
    pub(super) horizon: Moment,
}

#[derive(Clone)]
pub(super) struct Instance {
    pub(super) arguments: Vec<Argument>,
    /// What the parameters of its pattern stand for, which differs in a partial specialisation.
    pub(super) bound: Vec<Argument>,
}

#[derive(Clone)]
pub(super) struct Template {
    pub(super) primary: Pattern,
    /// The first declaration's, which may have the defaults.
    pub(super) first_parameters: List<TemplateParameter>,
    /// The struct of a method.
    pub(super) owner: Option<StructId>,
    pub(super) partial_specializations: Vec<Pattern>,
    pub(super) full_specializations: FxHashMap<Vec<Argument>, Vec<Pattern>>,
    /// The specialisations that have not been sorted into partial and full ones. Reading their
    /// arguments makes instances, so that waits until the template is used.
    pub(super) new_specializations: VecDeque<Pattern>,
    /// Members defined outside the struct, or the function defined after its declaration.
    pub(super) outside_definitions: Vec<Pattern>,
    /// The structs made so far, whose members may yet be defined outside.
    pub(super) defined_structs: Vec<Instance>,
    pub(super) instances: FxHashMap<Vec<Argument>, Entity>,
    /// `None` where the signature is not valid for the arguments.
    pub(super) functions: FxHashMap<Vec<Argument>, Option<FunctionId>>,
}

impl Checker<'_> {
    pub(super) fn template(
        &mut self,
        parameters: List<TemplateParameter>,
        declaration: DeclId,
        owner: Option<StructId>,
    ) {
        let ast::Decl { kind, name, span, .. } = self.unit[declaration];
        let horizon = self.scopes.horizon_now(self.scope);
        let pattern = Pattern { parameters, declaration, scope: self.scope, horizon };
        let qualifier = self.qualifier_of(declaration);
        let is_qualified = !qualifier.segments.is_empty();
        match kind {
            _ if let Some(position) = self.generic_segment(pattern) => {
                self.declare_outside_member(pattern, position)
            }
            DeclKind::Function(function) if parameters.is_empty() => {
                self.specialize_function(declaration, &function, owner)
            }
            DeclKind::Function(ast::Function { specialization: Some(_), .. }) => self.error(
                name.span,
                "a function template has no partial specialisations; overload it",
            ),
            DeclKind::Template { .. }
            | DeclKind::Variable(ast::Variable { specialization: None, .. })
            | DeclKind::Record(ast::Record { specialization: None, .. })
                if parameters.is_empty() && is_qualified =>
            {
                self.declaration(declaration, &mut Vec::new())
            }
            DeclKind::Function(_) | DeclKind::Record(ast::Record { specialization: None, .. })
                if is_qualified =>
            {
                self.define_qualified(pattern, qualifier, name)
            }
            DeclKind::Function(_) => self.function_template(pattern, name, owner),
            DeclKind::Record(ast::Record { specialization: Some(_), qualifier, .. })
            | DeclKind::Variable(ast::Variable { specialization: Some(_), qualifier, .. }) => {
                let found = self
                    .scope_of(qualifier)
                    .and_then(|scope| self.lookup_qualified(scope, name.symbol, |_| true));
                match found.and_then(|entity| self.template_of(entity)) {
                    Some(template) => {
                        self.templates[template].new_specializations.push_back(pattern)
                    }
                    None => self.error(name.span, "this specialises no template"),
                }
            }
            DeclKind::Variable(_) if is_qualified => {
                self.error(name.span, "this matches no earlier declaration")
            }
            DeclKind::Record(_) | DeclKind::Alias(_) | DeclKind::Variable(_) => {
                match self.declared_here(name.symbol) {
                    Some(Entity::Template(_)) if !self.is_defined(pattern) => {}
                    Some(Entity::Template(known))
                        if !self.is_defined(self.templates[known].primary) =>
                    {
                        self.templates[known].primary = pattern
                    }
                    _ => {
                        let template = self.new_template(pattern, None);
                        self.declare(name, Entity::Template(template));
                    }
                }
            }
            _ => {
                self.error(span, "this has more lists of template parameters than it has templates")
            }
        }
    }

    fn new_template(&mut self, primary: Pattern, owner: Option<StructId>) -> TemplateId {
        self.templates.push(Template {
            primary,
            first_parameters: primary.parameters,
            owner,
            partial_specializations: Vec::new(),
            full_specializations: FxHashMap::default(),
            new_specializations: VecDeque::new(),
            outside_definitions: Vec::new(),
            defined_structs: Vec::new(),
            instances: FxHashMap::default(),
            functions: FxHashMap::default(),
        })
    }

    pub(super) fn is_defined(&self, pattern: Pattern) -> bool {
        match self.unit[pattern.declaration].kind {
            DeclKind::Record(record) => record.members.is_some(),
            DeclKind::Function(function) => function.body.is_some(),
            _ => true,
        }
    }

    /// Within a struct template its name is the instance, and still stands for the template where
    /// one is wanted.
    pub(super) fn template_of(&self, entity: Entity) -> Option<TemplateId> {
        match entity {
            Entity::Template(template) => Some(template),
            Entity::Type(Qualified { ty: Ty::Struct(id), .. }) => {
                self.records[id].instance.as_ref().map(|instance| instance.0)
            }
            _ => None,
        }
    }

    /// The function template in a scope that a pattern declares again.
    fn earlier_template(&self, scope: ScopeId, name: Name, pattern: Pattern) -> Option<TemplateId> {
        let Entity::Functions(functions) = self.scopes.declared_in(scope, name.symbol)? else {
            return None;
        };
        self.overloads[functions].iter().find_map(|&candidate| {
            let Candidate::Template(earlier) = candidate else { return None };
            let primary = self.templates[earlier].primary;
            (!(self.is_defined(pattern) && self.is_defined(primary))
                && self.are_same_function(primary, pattern))
            .then_some(earlier)
        })
    }

    fn function_template(&mut self, pattern: Pattern, name: Name, owner: Option<StructId>) {
        match self.earlier_template(self.scope, name, pattern) {
            Some(earlier) => self.templates[earlier].outside_definitions.push(pattern),
            None => {
                let template = self.new_template(pattern, owner);
                self.add_overload(name, Candidate::Template(template));
            }
        }
    }

    /// `template<class T> void S::f(T) {}`, or the same for a struct or in a namespace.
    fn define_qualified(&mut self, pattern: Pattern, qualifier: ast::Path, name: Name) {
        let Some(Some(owner)) = self.scope_of(qualifier) else { return };
        let pattern = Pattern { scope: self.scope_within(owner), ..pattern };
        match self.scopes.declared_in(owner, name.symbol) {
            Some(Entity::Template(known)) if !self.is_defined(self.templates[known].primary) => {
                self.templates[known].primary = pattern
            }
            _ if let Some(known) = self.earlier_template(owner, name, pattern) => {
                self.templates[known].outside_definitions.push(pattern)
            }
            _ => self.error(name.span, "this matches no earlier declaration"),
        }
    }

    pub(super) fn check_awaited_definitions(&mut self) {
        while let Some(id) = self.awaited_definitions.pop() {
            if self.signatures[id].body == BodyState::Missing {
                self.find_outside_definition(id);
            }
            self.check_body(id);
        }
    }

    /// Looks for the body of an instance whose function template was declared without one.
    pub(super) fn find_outside_definition(&mut self, id: FunctionId) {
        let owner = self.signatures[id].owner;
        let Some((template, arguments)) = self.signatures[id].instance.clone() else { return };
        // A definition for one instance of the enclosing template comes after the general one.
        for pattern in self.templates[template].outside_definitions.clone().into_iter().rev() {
            if let DeclKind::Function(written) = self.unit[pattern.declaration].kind
                && self.signatures[id].body == BodyState::Missing
            {
                let scope = self.bind(pattern, &arguments);
                let new = self.try_out(|this| {
                    this.in_scope(scope, |this| {
                        this.new_function(pattern.declaration, &written, owner)
                    })
                });
                if let Some(new) = new.filter(|&new| self.have_same_parameters(id, new)) {
                    self.redeclare(id, new);
                }
            }
        }
    }

    /// `template void f<int>();` makes the instance and checks it, as a use would.
    pub(super) fn explicit_instance(&mut self, declaration: DeclId) {
        let ast::Decl { kind, name, .. } = self.unit[declaration];
        match kind {
            DeclKind::Function(function @ ast::Function { body: None, .. }) => {
                if let Some((instance, _)) = self.named_instance(declaration, &function, None) {
                    self.awaited_definitions.push(instance);
                }
            }
            DeclKind::Record(ast::Record {
                qualifier,
                specialization: arguments @ Some(_),
                members: None,
                ..
            })
            | DeclKind::Variable(ast::Variable {
                qualifier,
                specialization: arguments @ Some(_),
                ..
            }) => {
                if let Some(scope) = self.scope_of(qualifier) {
                    self.resolve_segment(scope, &ast::PathSegment { name, arguments }, |_| true);
                }
            }
            _ => self.error(name.span, "this names no instance of a template, or it has a body"),
        }
    }

    /// `template<> float f<float>(float x) {}`, or a method of one instance of a struct template.
    fn specialize_function(
        &mut self,
        declaration: DeclId,
        written: &ast::Function,
        owner: Option<StructId>,
    ) {
        let Some((general, new)) = self.named_instance(declaration, written, owner) else { return };
        if matches!(self.signatures[general].body, BodyState::Checked | BodyState::BeingChecked) {
            return self.error(
                self.unit[declaration].name.span,
                "this is specialised after it has been used or defined",
            );
        }
        (self.signatures[general].body, self.signatures[general].requested_at) =
            (BodyState::Missing, None);
        self.redeclare(general, new);
        self.check_body(general);
    }

    /// Gives the instance that a declaration names, and the function as it is declared there.
    fn named_instance(
        &mut self,
        declaration: DeclId,
        written: &ast::Function,
        owner: Option<StructId>,
    ) -> Option<(FunctionId, FunctionId)> {
        let name = self.unit[declaration].name;
        let (qualifier, explicit) = self
            .scope_of(written.qualifier)
            .zip(self.template_arguments(written.specialization))?;
        let scope = qualifier.unwrap_or(self.scope);
        let owner = owner.or(self.scopes.tree[scope].record);
        let inner = qualifier.map_or(scope, |owner| self.scope_within(owner));
        let new = self.in_scope(inner, |this| this.new_function(declaration, written, owner));
        let types: Vec<Ty> =
            self.written_parameters(new).iter().map(|&id| self.program.variables[id].ty).collect();
        let candidates = match self.scopes.declared_in(scope, name.symbol) {
            Some(Entity::Functions(functions)) => self.overloads[functions].clone(),
            _ => Candidates::new(),
        };
        for candidate in candidates {
            let general = match candidate {
                Candidate::Template(template) => self.deduce_call(
                    template,
                    &explicit,
                    &types,
                    Some(self.program.functions[new].result),
                    name.span,
                ),
                Candidate::Function(method) => qualifier.map(|_| method),
                Candidate::Intrinsic(_) => None,
            };
            if let Some(general) =
                general.filter(|&general| self.have_same_parameters(general, new))
            {
                return Some((general, new));
            }
        }
        self.error(name.span, "this specialises no template");
        None
    }
}
