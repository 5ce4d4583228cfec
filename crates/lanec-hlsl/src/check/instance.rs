//! Makes the instances of templates: reads their arguments, chooses a specialisation and checks it
//! with them.

use lanec_source::{Diagnostic, Span};

use super::Checker;
use super::scope::{Entity, ScopeId};
use super::template::{Argument, Instance, Pattern, Template, TemplateId};
use super::type_name::Qualified;
use crate::ast::{self, DeclId, DeclKind, HlslExpr, List, TemplateArgument, TemplateParameter};
use crate::types::{Kind, Ty};

const MAX_INSTANCE_DEPTH: usize = 256;
const MAX_INSTANCES: u32 = 50_000;

impl Checker<'_> {
    /// Checks the arguments of a template. It gives `None` after an error.
    #[inline]
    pub(super) fn template_arguments(
        &mut self,
        written: Option<List<TemplateArgument>>,
    ) -> Option<Vec<Argument>> {
        let Some(written) = written else { return Some(Vec::new()) };
        self.unit[written].iter().map(|&argument| self.template_argument(argument)).collect()
    }

    fn template_argument(&mut self, argument: TemplateArgument) -> Option<Argument> {
        let value = match argument {
            TemplateArgument::Type(ty) if let Some(template) = self.bare_template(ty) => {
                return Some(Argument::Template(template));
            }
            TemplateArgument::Type(ty) => {
                return Some(self.type_name(ty))
                    .filter(|named| named.ty != Ty::Error)
                    .map(Argument::Type);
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

    /// The template that a type names without any arguments.
    fn bare_template(&mut self, ty: ast::TypeId) -> Option<TemplateId> {
        let ast::TypeKind::Named(path) = self.unit[ty].kind else { return None };
        let (last, qualifier) =
            self.unit[path.segments].split_last().filter(|it| it.0.arguments.is_none())?;
        let scope = self.try_out(|this| this.qualifier_scope(path.is_global, qualifier))??;
        if let Entity::Template(template) =
            self.lookup_qualified(scope, last.name.symbol, |_| true)?
        {
            Some(template)
        } else {
            None
        }
    }

    /// A scope in which a pattern's parameters name the first few arguments.
    pub(super) fn bind(&mut self, pattern: Pattern, arguments: &[Argument]) -> ScopeId {
        let scope = self.scopes.create(pattern.scope);
        let bound = &mut self.scopes.tree[scope];
        (bound.horizon, bound.parameters) = (pattern.horizon, pattern.parameters);
        bound.is_generic |= !pattern.parameters.is_empty();
        for (parameter, &argument) in self.unit[pattern.parameters].iter().zip(arguments) {
            let entity = match (argument, parameter.ty) {
                (Argument::Template(template), None) if parameter.is_template => {
                    Entity::Template(template)
                }
                (Argument::Type(named), None) if !parameter.is_template => Entity::Type(named),
                (Argument::Value(value), Some(ty)) => {
                    let ty = self.in_scope(scope, |this| this.type_name(ty).ty);
                    match self
                        .program
                        .types
                        .arithmetic(ty)
                        .filter(|number| !number.kind.is_float() && number.shape.count() == 1)
                    {
                        Some(number) if number.kind == Kind::Bool => {
                            Entity::Constant(ty, (value != 0).into())
                        }
                        Some(number) => Entity::Constant(
                            ty,
                            lanec_ir::Scalar::new(number.kind.ir(), value as u64).bits,
                        ),
                        None => Entity::Type(self.bad_type(
                            parameter.name.span,
                            "a template's value is an integer, an enum or a `bool`",
                        )),
                    }
                }
                _ => Entity::Type(self.bad_type(
                    parameter.name.span,
                    "the argument for this parameter is of the wrong kind",
                )),
            };
            self.scopes.insert(scope, parameter.name, entity);
        }
        scope
    }

    /// Fills the gaps from the defaults. `None` if one has none, or there are too many arguments.
    pub(super) fn with_defaults(
        &mut self,
        template: TemplateId,
        given: &[Option<Argument>],
    ) -> Option<Vec<Argument>> {
        let Template { primary, first_parameters, .. } = self.templates[template];
        let mut arguments = Vec::new();
        for position in 0..primary.parameters.len() {
            let argument = given.get(position).copied().flatten().or_else(|| {
                let default_in = |list: List<TemplateParameter>| {
                    Some((list, self.unit[list].get(position)?.default?))
                };
                let (parameters, default) =
                    default_in(primary.parameters).or_else(|| default_in(first_parameters))?;
                let scope = self.bind(Pattern { parameters, ..primary }, &arguments);
                let span = self.unit[primary.declaration].span;
                self.nested(span, |this| {
                    this.in_scope(scope, |this| this.template_argument(default))
                })?
            });
            let parameter = self.unit[primary.parameters][position];
            let argument = match argument? {
                // Where a type is wanted, a template's name stands for it with all its defaults.
                Argument::Template(named)
                    if !parameter.is_template
                        && let Some(Entity::Type(instance)) =
                            self.instance_of(named, None, parameter.name.span) =>
                {
                    Argument::Type(instance)
                }
                argument => argument,
            };
            arguments.push(self.without_order(argument));
        }
        (given.len() <= arguments.len()).then_some(arguments)
    }

    /// A matrix's order belongs to its storage, so it makes no other instance of a template.
    fn without_order(&mut self, argument: Argument) -> Argument {
        let Argument::Type(named) = argument else { return argument };
        let ty = self.program.types.with_order(named.ty, self.options.matrix_order);
        let plain = Qualified { order: None, is_coherent: false, ..named };
        Argument::Type(Qualified { ty, ..plain })
    }

    /// Runs `make` as the making of an instance asked for at `span`, unless that passes a limit.
    pub(super) fn instantiate<T>(
        &mut self,
        span: Span,
        make: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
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

    /// The struct, alias or variable that a template makes of some arguments. `None` after an
    /// error.
    pub(super) fn instance_of(
        &mut self,
        template: TemplateId,
        written: Option<List<TemplateArgument>>,
        span: Span,
    ) -> Option<Entity> {
        let given: Vec<Option<Argument>> =
            self.template_arguments(written)?.into_iter().map(Some).collect();
        let Some(arguments) = self.with_defaults(template, &given) else {
            let count = self.templates[template].primary.parameters.len();
            self.error(
                span,
                format!("this template takes {count} arguments, and is given {}", given.len()),
            );
            return None;
        };
        self.sort_specializations(template, span);
        if let Some(&known) = self.templates[template].instances.get(&arguments) {
            return Some(known);
        }
        self.instantiate(span, |this| {
            let (pattern, bound) = this.best_specialization(template, &arguments, span);
            let scope = this.bind(pattern, &bound);
            this.in_scope(scope, |this| {
                this.make_instance(template, pattern.declaration, Instance { arguments, bound })
            })
        })?
    }

    fn sort_specializations(&mut self, template: TemplateId, span: Span) {
        while let Some(pattern) = self.templates[template].new_specializations.pop_front() {
            let read = |this: &mut Self| this.specialized_arguments(template, pattern, &[]);
            let arguments = if pattern.parameters.is_empty() {
                self.nested(span, read).flatten()
            } else {
                None
            };
            let template = &mut self.templates[template];
            match arguments {
                Some(arguments) => {
                    template.full_specializations.entry(arguments).or_default().push(pattern)
                }
                None => template.partial_specializations.push(pattern),
            }
        }
    }

    fn best_specialization(
        &mut self,
        template: TemplateId,
        arguments: &[Argument],
        span: Span,
    ) -> (Pattern, Vec<Argument>) {
        let Template { full_specializations, partial_specializations, .. } =
            &self.templates[template];
        let specializations =
            full_specializations.get(arguments).unwrap_or(partial_specializations).clone();
        let matching = specializations.into_iter().filter_map(|pattern| {
            Some((pattern, self.match_specialization(template, pattern, arguments)?))
        });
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

    fn make_instance(
        &mut self,
        template: TemplateId,
        declaration: DeclId,
        instance: Instance,
    ) -> Option<Entity> {
        let written @ ast::Decl { kind, .. } = self.unit[declaration];
        let entity = match kind {
            DeclKind::Record(record) => {
                return Some(self.struct_instance(template, &written, &record, instance));
            }
            DeclKind::Alias(ty) => {
                let aliased = self.type_name(ty);
                self.alias_attributes(written.attributes, aliased.ty);
                Entity::Type(aliased)
            }
            DeclKind::Variable(variable) => {
                let variable = ast::Variable {
                    modifiers: variable.modifiers | ast::Modifiers::STATIC,
                    ..variable
                };
                self.scope = self.scopes.create(self.scope);
                let id = self.variable(&written, &variable, &mut Vec::new())?;
                Entity::Variable(id)
            }
            _ => return None,
        };
        if self.trial != Some(true) {
            self.templates[template].instances.insert(instance.arguments, entity);
        }
        Some(entity)
    }

    fn struct_instance(
        &mut self,
        template: TemplateId,
        declaration: &ast::Decl,
        record: &ast::Record,
        instance: Instance,
    ) -> Entity {
        let arguments = instance.arguments.clone();
        let spell = |argument: &Argument| match argument {
            Argument::Type(named) => self.program.types.name(named.ty, &self.context.names),
            Argument::Value(value) => value.to_string(),
            &Argument::Template(named) => self
                .text(self.unit[self.templates[named].primary.declaration].name.symbol)
                .to_owned(),
        };
        let mut spelling = arguments.iter().map(spell).collect::<Vec<_>>().join(", ");
        spelling.truncate(spelling.floor_char_boundary(200));
        let id = self
            .new_struct(format!("{}<{spelling}>", self.text(declaration.name.symbol)), self.scope);
        let entity = Entity::Type(Ty::Struct(id).into());
        self.program.types.structs[id].template_arguments = Argument::plain(&arguments);
        self.records[id].instance = Some((template, arguments.clone()));
        self.templates[template].instances.insert(arguments, entity);
        if record.members.is_some() {
            // An error inside the struct is an error, even while an overload is only being tried.
            let trial = self.trial.take();
            self.define_record(id, declaration, record);
            self.define_outside_members(template, instance);
            self.trial = trial;
        }
        entity
    }
}
