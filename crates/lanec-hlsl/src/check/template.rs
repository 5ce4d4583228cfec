//! Templates of structs, functions, aliases and variables, and their instances.

use cranelift_entity::entity_impl;
use lanec_source::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use super::Checker;
use super::function::BodyState;
use super::overload::Candidate;
use super::scope::{Entity, ScopeId};
use super::type_name::Qualified;
use crate::Version;
use crate::ast::{self, DeclId, DeclKind, HlslExpr, List, Name, TemplateArgument, TemplateParameter};
use crate::tree::FunctionId;
use crate::types::{Kind, StructId, Ty, handles};

handles!(TemplateId);

const MAX_INSTANCE_DEPTH: usize = 256;
const MAX_INSTANCES: u32 = 50_000;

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
    first_parameters: List<TemplateParameter>,
    /// The struct of a method.
    pub(super) owner: Option<StructId>,
    specializations: Vec<Pattern>,
    /// Functions defined outside the struct, or after their declaration.
    outside_definitions: Vec<Pattern>,
    instances: FxHashMap<Vec<Argument>, Entity>,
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
        if self.options.version < Version::V2021 {
            return self.error(span, "templates need HLSL 2021");
        }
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
                let found =
                    self.scope_of(qualifier).and_then(|scope| self.lookup_qualified(scope, name.symbol, |_| true));
                match found.and_then(|entity| self.template_of(entity)) {
                    Some(template) => self.templates[template].specializations.push(pattern),
                    None => self.error(name.span, "this specialises no template"),
                }
            }
            DeclKind::Variable(variable) if !variable.qualifier.segments.is_empty() => {
                self.report(Diagnostic::unsupported(
                    span,
                    "defining a template's static variable outside the template",
                ));
            }
            DeclKind::Record(_) | DeclKind::Alias(_) | DeclKind::Variable(_) => match self.declared_here(name.symbol) {
                Some(Entity::Template(_)) if !self.is_defined(pattern) => {}
                Some(Entity::Template(known)) if !self.is_defined(self.templates[known].primary) => {
                    self.templates[known].primary = pattern
                }
                _ => {
                    let template = self.new_template(pattern, None);
                    self.declare(name, Entity::Template(template));
                }
            },
            _ => {
                self.report(Diagnostic::unsupported(span, "defining a template's member template outside the template"))
            }
        }
    }

    fn new_template(&mut self, primary: Pattern, owner: Option<StructId>) -> TemplateId {
        let (specializations, outside_definitions, instances, functions) = Default::default();
        self.templates.push(Template {
            primary,
            first_parameters: primary.parameters,
            owner,
            specializations,
            outside_definitions,
            instances,
            functions,
        })
    }

    fn is_defined(&self, pattern: Pattern) -> bool {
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
        let Entity::Functions(functions) = self.scopes.declared_in(scope, name.symbol)? else { return None };
        self.overloads[functions].iter().find_map(|&candidate| {
            let Candidate::Template(earlier) = candidate else { return None };
            let primary = self.templates[earlier].primary;
            (!(self.is_defined(pattern) && self.is_defined(primary)) && self.are_same_function(primary, pattern))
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
                self.lookup_qualified(scope, last.name.symbol, |_| true).and_then(|entity| self.template_of(entity)),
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
        let own_template = self.templates.iter().find_map(|(template, data)| {
            data.functions.iter().find(|each| *each.1 == Some(id)).map(|each| (template, each.0.clone()))
        });
        let is_member = own_template.is_none();
        let Some((template, arguments)) = own_template.or_else(|| self.records[owner?].instance.clone()) else {
            return;
        };
        for pattern in self.templates[template].outside_definitions.clone() {
            let ast::Decl { kind: DeclKind::Function(written), name, .. } = self.unit[pattern.declaration] else {
                continue;
            };
            if name.symbol == self.program.functions[id].name && self.signatures[id].body == BodyState::Missing {
                let parent = if is_member { self.signatures[id].scope } else { pattern.scope };
                let scope = self.bind(Pattern { scope: parent, ..pattern }, &arguments);
                let new = self.try_out(|this| {
                    this.in_scope(scope, |this| this.new_function(pattern.declaration, &written, owner))
                });
                new.filter(|&new| self.have_same_parameters(id, new)).map(|new| self.redeclare(id, new));
            }
        }
    }

    /// `template<> float f<float>(float x) {}`, or a method of one instance of a struct template.
    fn specialize_function(&mut self, declaration: DeclId, written: &ast::Function, owner: Option<StructId>) {
        let name = self.unit[declaration].name;
        let Some((qualifier, explicit)) =
            self.scope_of(written.qualifier).zip(self.template_arguments(written.specialization))
        else {
            return;
        };
        let scope = qualifier.unwrap_or(self.scope);
        let owner = owner.or_else(|| self.struct_with_scope(scope));
        let new = self.in_scope(scope, |this| this.new_function(declaration, written, owner));
        let types: Vec<Ty> = self.written_parameters(new).iter().map(|&id| self.program.variables[id].ty).collect();
        let candidates = match self.scopes.declared_in(scope, name.symbol) {
            Some(Entity::Functions(functions)) => self.overloads[functions].clone(),
            _ => Vec::new(),
        };
        for candidate in candidates {
            let general = match candidate {
                Candidate::Template(template) => {
                    self.deduce_call(template, &explicit, &types, Some(self.program.functions[new].result), name.span)
                }
                Candidate::Function(method) => qualifier.map(|_| method),
                Candidate::Intrinsic(_) => None,
            };
            if let Some(general) = general.filter(|&general| self.have_same_parameters(general, new)) {
                if matches!(self.signatures[general].body, BodyState::Checked | BodyState::BeingChecked) {
                    return self.error(name.span, "this is specialised after it has been used or defined");
                }
                (self.signatures[general].body, self.signatures[general].requested_at) = (BodyState::Missing, None);
                self.redeclare(general, new);
                return self.check_body(general);
            }
        }
        self.error(name.span, "this specialises no template");
    }

    /// `None` after an error.
    pub(super) fn template_arguments(&mut self, written: Option<List<TemplateArgument>>) -> Option<Vec<Argument>> {
        self.unit[written.unwrap_or_default()].iter().map(|&argument| self.template_argument(argument)).collect()
    }

    fn template_argument(&mut self, argument: TemplateArgument) -> Option<Argument> {
        let value = match argument {
            TemplateArgument::Type(ty) => {
                return Some(self.type_name(ty)).filter(|named| named.ty != Ty::Error).map(Argument::Type);
            }
            TemplateArgument::Value(value) => value,
        };
        let entity = match self.unit[value].kind {
            ast::ExprKind::Name(name) => self.lookup(name),
            ast::ExprKind::Extension(HlslExpr::Path(path)) => Some(self.resolve(path)?.entity),
            _ => None,
        };
        if let Some(Entity::Type(named)) = entity {
            Some(Argument::Type(named))
        } else {
            self.integer_constant(value).map(Argument::Value)
        }
    }

    /// A scope in which a pattern's parameters name the first few arguments.
    pub(super) fn bind(&mut self, pattern: Pattern, arguments: &[Argument]) -> ScopeId {
        let scope = self.scopes.create(pattern.scope);
        for (parameter, &argument) in self.unit[pattern.parameters].iter().zip(arguments) {
            let entity = match (argument, parameter.ty) {
                (Argument::Type(named), None) => Entity::Type(named),
                (Argument::Value(value), Some(ty)) => {
                    let ty = self.in_scope(scope, |this| this.type_name(ty).ty);
                    match self
                        .program
                        .types
                        .arithmetic(ty)
                        .filter(|number| !number.kind.is_float() && number.shape.count() == 1)
                    {
                        Some(number) if number.kind == Kind::Bool => Entity::Constant(ty, (value != 0).into()),
                        Some(number) => {
                            Entity::Constant(ty, lanec_ir::Scalar::new(number.kind.ir(), value as u64).bits)
                        }
                        None => Entity::Type(
                            self.bad_type(parameter.name.span, "a template's value is an integer, an enum or a `bool`"),
                        ),
                    }
                }
                _ => Entity::Type(
                    self.bad_type(parameter.name.span, "the argument for this parameter is of the wrong kind"),
                ),
            };
            self.scopes.names.insert((scope, parameter.name.symbol), (entity, parameter.name.span));
        }
        scope
    }

    /// Fills the gaps from the defaults. `None` if one has none, or there are too many arguments.
    pub(super) fn with_defaults(&mut self, template: TemplateId, given: &[Option<Argument>]) -> Option<Vec<Argument>> {
        let Template { primary, first_parameters, .. } = self.templates[template];
        let mut arguments = Vec::new();
        for position in 0..primary.parameters.len() {
            let argument = given.get(position).copied().flatten().or_else(|| {
                let default_in = |list: List<TemplateParameter>| Some((list, self.unit[list].get(position)?.default?));
                let (parameters, default) = default_in(primary.parameters).or_else(|| default_in(first_parameters))?;
                let (scope, span) =
                    (self.bind(Pattern { parameters, ..primary }, &arguments), self.unit[primary.declaration].span);
                self.nested(span, |this| this.in_scope(scope, |this| this.template_argument(default)))?
            });
            arguments.push(argument?);
        }
        (given.len() <= arguments.len()).then_some(arguments)
    }

    /// Runs `make` as the making of an instance asked for at `span`, unless that passes a limit.
    pub(super) fn instantiate<T>(&mut self, span: Span, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.instance_count += 1;
        let complaint = if self.instantiations.len() >= MAX_INSTANCE_DEPTH {
            format!("templates are instantiated more than {MAX_INSTANCE_DEPTH} deep here")
        } else if self.instance_count > MAX_INSTANCES {
            format!("this passes the limit of {MAX_INSTANCES} template instances")
        } else {
            self.instantiations.push(span);
            let made = self.nested(span, make);
            self.instantiations.pop();
            return made;
        };
        if self.instance_count <= MAX_INSTANCES + 1 {
            self.report(Diagnostic::limit(span, complaint));
        }
        self.instance_count = MAX_INSTANCES + 1;
        None
    }

    /// The struct, alias or variable that a template makes of some arguments. `None` after an error.
    pub(super) fn instance_of(
        &mut self,
        template: TemplateId,
        written: Option<List<TemplateArgument>>,
        span: Span,
    ) -> Option<Entity> {
        let given: Vec<Option<Argument>> = self.template_arguments(written)?.into_iter().map(Some).collect();
        let Some(arguments) = self.with_defaults(template, &given) else {
            let count = self.templates[template].primary.parameters.len();
            self.error(span, format!("this template takes {count} arguments, and is given {}", given.len()));
            return None;
        };
        if let Some(&known) = self.templates[template].instances.get(&arguments) {
            return Some(known);
        }
        self.instantiate(span, |this| {
            let (pattern, bound) = this.best_specialization(template, &arguments, span);
            let scope = this.bind(pattern, &bound);
            this.in_scope(scope, |this| this.make_instance(template, pattern.declaration, arguments))
        })?
    }

    fn best_specialization(
        &mut self,
        template: TemplateId,
        arguments: &[Argument],
        span: Span,
    ) -> (Pattern, Vec<Argument>) {
        let specializations = self.templates[template].specializations.clone();
        let matching = specializations
            .into_iter()
            .filter_map(|pattern| Some((pattern, self.match_specialization(template, pattern, arguments)?)));
        let mut matching: Vec<_> = matching.collect();
        matching.sort_by_key(|(pattern, _)| self.specificity(*pattern));
        if let [.., (second, _), (first, _)] = matching[..]
            && self.specificity(first) == self.specificity(second)
            && self.is_defined(second)
        {
            self.error(span, "several specialisations fit these arguments equally well");
        }
        matching.pop().unwrap_or_else(|| (self.templates[template].primary, arguments.to_vec()))
    }

    fn make_instance(&mut self, template: TemplateId, declaration: DeclId, arguments: Vec<Argument>) -> Option<Entity> {
        let written @ ast::Decl { kind, name, .. } = self.unit[declaration];
        let entity = match kind {
            DeclKind::Record(record) => return Some(self.struct_instance(template, name, &record, arguments)),
            DeclKind::Alias(ty) => Entity::Type(self.type_name(ty)),
            DeclKind::Variable(variable) => {
                let variable = ast::Variable { modifiers: variable.modifiers | ast::Modifiers::STATIC, ..variable };
                self.scope = self.scopes.create(self.scope);
                let id = self.variable(&written, &variable, &mut Vec::new())?;
                Entity::Variable(id)
            }
            _ => return None,
        };
        if self.trial != Some(true) {
            self.templates[template].instances.insert(arguments, entity);
        }
        Some(entity)
    }

    fn struct_instance(
        &mut self,
        template: TemplateId,
        name: Name,
        record: &ast::Record,
        arguments: Vec<Argument>,
    ) -> Entity {
        let spell = |argument: &Argument| match argument {
            Argument::Type(named) => self.program.types.name(named.ty, &self.context.names),
            Argument::Value(value) => value.to_string(),
        };
        let mut spelling = arguments.iter().map(spell).collect::<Vec<_>>().join(", ");
        spelling.truncate(spelling.floor_char_boundary(200));
        let id = self.new_struct(format!("{}<{spelling}>", self.text(name.symbol)), self.scope);
        let entity = Entity::Type(Ty::Struct(id).into());
        self.records[id].instance = Some((template, arguments.clone()));
        self.templates[template].instances.insert(arguments, entity);
        if record.members.is_some() {
            // An error inside the struct is an error, even while an overload is only being tried.
            let trial = self.trial.take();
            self.define_record(id, name, record);
            self.trial = trial;
        }
        entity
    }
}
