//! Declares templates of structs, functions, aliases and variables, with their specialisations.

use std::collections::VecDeque;

use cranelift_entity::entity_impl;
use lanec_source::Diagnostic;
use rustc_hash::FxHashMap;

use super::Checker;
use super::function::BodyState;
use super::overload::{Candidate, Candidates};
use super::scope::{Entity, ScopeId};
use super::type_name::Qualified;
use crate::ast::{self, DeclId, DeclKind, List, Name, TemplateParameter};
use crate::tree::FunctionId;
use crate::types::{StructId, Ty, handles};

handles!(TemplateId);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Argument {
    Type(Qualified),
    Value(i128),
}

impl Argument {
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
}

pub(super) struct Template {
    pub(super) primary: Pattern,
    /// The first declaration's, which may have the defaults.
    pub(super) first_parameters: List<TemplateParameter>,
    /// The struct of a method.
    pub(super) owner: Option<StructId>,
    pub(super) partial_specializations: Vec<Pattern>,
    pub(super) full_specializations: FxHashMap<Vec<Argument>, Vec<Pattern>>,
    /// Specialisations not yet sorted into those two. Reading their arguments makes instances, so it waits for a use.
    pub(super) new_specializations: VecDeque<Pattern>,
    /// Functions defined outside the struct, or after their declaration.
    outside_definitions: Vec<Pattern>,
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
        let pattern = Pattern { parameters, declaration, scope: self.scope };
        match kind {
            DeclKind::Function(function) if parameters.is_empty() => {
                self.specialize_function(declaration, &function, owner)
            }
            DeclKind::Function(function) if !function.qualifier.segments.is_empty() => {
                self.define_outside(pattern, function.qualifier, name)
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
            DeclKind::Variable(variable) if !variable.qualifier.segments.is_empty() => {
                self.report(Diagnostic::unsupported(
                    span,
                    "defining a template's static variable outside the template",
                ));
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
            _ => self.report(Diagnostic::unsupported(
                span,
                "defining a template's member template outside the template",
            )),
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

    /// Within a struct template its name is the instance, and still stands for the template where one is wanted.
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

    /// `template<class T> void S<T>::f() {}`, or the same for a template of a plain struct or namespace.
    fn define_outside(&mut self, pattern: Pattern, qualifier: ast::Path, name: Name) {
        let Some((last, outer)) = self.unit[qualifier.segments].split_last() else { return };
        let (template, pattern) = if last.arguments.is_some() {
            let Some(scope) = self.qualifier_scope(qualifier.is_global, outer) else { return };
            (
                self.lookup_qualified(scope, last.name.symbol, |_| true)
                    .and_then(|entity| self.template_of(entity)),
                pattern,
            )
        } else {
            let Some(Some(scope)) = self.scope_of(qualifier) else { return };
            (self.earlier_template(scope, name, pattern), Pattern { scope, ..pattern })
        };
        match template {
            Some(template) => self.templates[template].outside_definitions.push(pattern),
            None => self.error(name.span, "this matches no earlier declaration"),
        }
    }

    pub(super) fn check_awaited_definitions(&mut self) {
        while let Some(id) = self.awaited_definitions.pop() {
            if self.signatures[id].body == BodyState::Missing {
                self.find_outside_definition(id);
                self.check_body(id);
            }
        }
    }

    /// Looks for the body of a template's function that was declared without one.
    pub(super) fn find_outside_definition(&mut self, id: FunctionId) {
        let owner = self.signatures[id].owner;
        let own_template = self.signatures[id].instance.clone();
        let is_member = own_template.is_none();
        let Some((template, arguments)) =
            own_template.or_else(|| self.records[owner?].instance.clone())
        else {
            return;
        };
        for pattern in self.templates[template].outside_definitions.clone() {
            let ast::Decl { kind: DeclKind::Function(written), name, .. } =
                self.unit[pattern.declaration]
            else {
                continue;
            };
            if name.symbol == self.program.functions[id].name
                && self.signatures[id].body == BodyState::Missing
            {
                let parent = if is_member { self.signatures[id].scope } else { pattern.scope };
                let scope = self.bind(Pattern { scope: parent, ..pattern }, &arguments);
                let new = self.try_out(|this| {
                    this.in_scope(scope, |this| {
                        this.new_function(pattern.declaration, &written, owner)
                    })
                });
                new.filter(|&new| self.have_same_parameters(id, new))
                    .map(|new| self.redeclare(id, new));
            }
        }
    }

    /// `template<> float f<float>(float x) {}`, or a method of one instance of a struct template.
    fn specialize_function(
        &mut self,
        declaration: DeclId,
        written: &ast::Function,
        owner: Option<StructId>,
    ) {
        let name = self.unit[declaration].name;
        let Some((qualifier, explicit)) =
            self.scope_of(written.qualifier).zip(self.template_arguments(written.specialization))
        else {
            return;
        };
        let scope = qualifier.unwrap_or(self.scope);
        let owner = owner.or(self.scopes.tree[scope].record);
        let new = self.in_scope(scope, |this| this.new_function(declaration, written, owner));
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
                if matches!(
                    self.signatures[general].body,
                    BodyState::Checked | BodyState::BeingChecked
                ) {
                    return self
                        .error(name.span, "this is specialised after it has been used or defined");
                }
                (self.signatures[general].body, self.signatures[general].requested_at) =
                    (BodyState::Missing, None);
                self.redeclare(general, new);
                return self.check_body(general);
            }
        }
        self.error(name.span, "this specialises no template");
    }
}
