//! Finds a template's arguments by matching what it has written against actual types.
//!
//! Matching only collects candidates for the parameters. Whether they fit is then decided by
//! substituting them.

use lanec_source::{Span, Symbol};

use super::Checker;
use super::builtin_names::BuiltinTemplate;
use super::scope::Entity;
use super::template::{Argument, Pattern, TemplateId};
use crate::ast::{self, DeclKind, List, TemplateArgument, TemplateParameter, TypeId, TypeKind};
use crate::tree::FunctionId;
use crate::types::{Numeric, NumericShape, Object, ObjectKind, Ty};

struct Deduction<'p> {
    parameters: &'p [TemplateParameter],
    found: Vec<Option<Argument>>,
    /// The arguments before this one were written out.
    explicit_count: usize,
    has_conflict: bool,
}

impl Deduction<'_> {
    fn position(&self, name: Symbol) -> Option<usize> {
        self.parameters.iter().position(|parameter| parameter.name.symbol == name)
    }

    fn offer(&mut self, position: usize, argument: Argument) {
        // A literal gives way to an argument that has a type.
        let is_literal = |argument| matches!(argument, Argument::Type(named) if named.ty.numeric().is_some_and(|n| n.kind.is_literal()));
        match self.found[position] {
            _ if position < self.explicit_count => {}
            Some(known) if !is_literal(known) => {
                self.has_conflict |= known != argument && !is_literal(argument)
            }
            Some(Argument::Type(known))
                if is_literal(argument)
                    && known.ty.numeric().is_some_and(|n| n.kind.is_float()) => {}
            _ => self.found[position] = Some(argument),
        }
    }
}

/// One piece of a pattern's types, with its own parameters by position.
#[derive(Clone, Copy, PartialEq)]
enum Node {
    Parameter(usize),
    Name(Symbol),
    Numeric(ast::Scalar, NumericShape),
    /// A parameter of an enclosing template, by what it stands for.
    Bound(Entity),
    Other,
}

impl<'a> Checker<'a> {
    fn deduction(&self, pattern: Pattern, explicit: &[Argument]) -> Deduction<'a> {
        let mut found: Vec<_> = explicit.iter().copied().map(Some).collect();
        found.resize(pattern.parameters.len().max(explicit.len()), None);
        Deduction {
            parameters: &self.unit[pattern.parameters],
            found,
            explicit_count: explicit.len(),
            has_conflict: false,
        }
    }

    fn parameter_types(&self, pattern: Pattern) -> Vec<TypeId> {
        let DeclKind::Function(function) = self.unit[pattern.declaration].kind else {
            return Vec::new();
        };
        let ty = |&id: &ast::DeclId| {
            if let DeclKind::Variable(parameter) = self.unit[id].kind {
                Some(parameter.ty)
            } else {
                None
            }
        };
        self.unit[function.parameters].iter().filter_map(ty).collect()
    }

    /// The instance of a function template for a call, or for a specialisation, which also gives
    /// its result.
    pub(super) fn deduce_call(
        &mut self,
        template: TemplateId,
        explicit: &[Argument],
        types: &[Ty],
        result: Option<Ty>,
        span: Span,
    ) -> Option<FunctionId> {
        let pattern = self.templates[template].primary;
        let DeclKind::Function(written) = self.unit[pattern.declaration].kind else { return None };
        let mut deduction = self.deduction(pattern, explicit);
        let pairs = self
            .parameter_types(pattern)
            .into_iter()
            .zip(types.iter().copied())
            .chain(result.map(|result| (written.return_type, result)));
        self.in_scope(pattern.scope, |this| {
            pairs.for_each(|(written, actual)| this.match_type(written, actual, &mut deduction))
        });
        for argument in deduction.found.iter_mut().flatten() {
            if let Argument::Type(named) = argument
                && let Ty::Numeric(numeric) = &mut named.ty
            {
                numeric.kind = numeric.kind.concrete();
            }
        }
        let arguments = self
            .try_out(|this| this.with_defaults(template, &deduction.found))?
            .filter(|_| !deduction.has_conflict)?;
        if let Some(&known) = self.templates[template].functions.get(&arguments) {
            return known;
        }
        let owner = self.templates[template].owner;
        let made = self.instantiate(span, |this| {
            this.try_out(|this| {
                let scope = this.bind(pattern, &arguments);
                this.in_scope(scope, |this| this.new_function(pattern.declaration, &written, owner))
            })
        })?;
        if let Some(made) = made {
            self.program.functions[made].template_arguments = Argument::plain(&arguments);
            self.signatures[made].instance = Some((template, arguments.clone()));
        }
        self.templates[template].functions.insert(arguments, made);
        made
    }

    fn specialization_arguments(&self, pattern: Pattern) -> List<TemplateArgument> {
        match self.unit[pattern.declaration].kind {
            DeclKind::Record(ast::Record { specialization, .. })
            | DeclKind::Variable(ast::Variable { specialization, .. }) => {
                specialization.unwrap_or_default()
            }
            _ => List::EMPTY,
        }
    }

    /// The values of a specialisation's own parameters for which it is the one with these
    /// arguments.
    pub(super) fn match_specialization(
        &mut self,
        template: TemplateId,
        pattern: Pattern,
        arguments: &[Argument],
    ) -> Option<Vec<Argument>> {
        let written = self.specialization_arguments(pattern);
        let mut deduction = self.deduction(pattern, &[]);
        self.in_scope(pattern.scope, |this| {
            this.match_arguments(written, arguments, &mut deduction)
        });
        let bound: Vec<Argument> = deduction.found.into_iter().collect::<Option<_>>()?;
        (self.specialized_arguments(template, pattern, &bound)? == arguments).then_some(bound)
    }

    /// The template's arguments that a specialisation stands for when its own parameters are
    /// `bound`.
    pub(super) fn specialized_arguments(
        &mut self,
        template: TemplateId,
        pattern: Pattern,
        bound: &[Argument],
    ) -> Option<Vec<Argument>> {
        self.substituted(template, pattern, Some(self.specialization_arguments(pattern)), bound)
    }

    /// The arguments of a template that are `written` in a pattern whose parameters are `bound`.
    pub(super) fn substituted(
        &mut self,
        template: TemplateId,
        pattern: Pattern,
        written: Option<List<TemplateArgument>>,
        bound: &[Argument],
    ) -> Option<Vec<Argument>> {
        self.try_out(|this| {
            let scope = this.bind(pattern, bound);
            let given = this.in_scope(scope, |this| this.template_arguments(written))?;
            this.with_defaults(template, &given.into_iter().map(Some).collect::<Vec<_>>())
        })?
    }

    fn match_arguments(
        &mut self,
        written: List<TemplateArgument>,
        actual: &[Argument],
        deduction: &mut Deduction,
    ) {
        for (&written, &actual) in self.unit[written].iter().zip(actual) {
            match (written, actual) {
                (TemplateArgument::Type(written), Argument::Type(actual)) => {
                    self.match_type(written, actual.ty, deduction)
                }
                (TemplateArgument::Value(written), _) => {
                    self.match_name(written, actual, deduction)
                }
                _ => {}
            }
        }
    }

    fn match_name(&self, written: ast::ExprId, actual: Argument, deduction: &mut Deduction) {
        if let ast::ExprKind::Name(name) = self.unit[written].kind
            && let Some(position) = deduction.position(name)
        {
            deduction.offer(position, actual);
        }
    }

    fn match_type(&mut self, written: TypeId, actual: Ty, deduction: &mut Deduction) {
        match self.unit[written].kind {
            TypeKind::Array { element, length }
                if let Some(array) = self.program.types.array(actual) =>
            {
                self.match_type(element, array.element, deduction);
                if let (Some(written), Some(length)) = (length, array.length) {
                    self.match_name(written, Argument::Value(length.into()), deduction);
                }
            }
            TypeKind::Named(path)
                if let Some((last, qualifier)) = self.unit[path.segments].split_last() =>
            {
                match (last.arguments, deduction.position(last.name.symbol)) {
                    (None, Some(position)) if qualifier.is_empty() => {
                        let actual =
                            self.program.types.with_order(actual, self.options.matrix_order);
                        deduction.offer(position, Argument::Type(actual.into()))
                    }
                    (Some(written), Some(position)) if qualifier.is_empty() => {
                        if let Ty::Struct(id) = actual
                            && let Some((template, arguments)) = self.records[id].instance.clone()
                        {
                            deduction.offer(position, Argument::Template(template));
                            self.match_arguments(written, &arguments, deduction);
                        }
                    }
                    (Some(written), _) => {
                        let scope = self
                            .try_out(|this| this.qualifier_scope(path.is_global, qualifier))
                            .flatten();
                        let template = scope.and_then(|scope| {
                            self.lookup_qualified(scope, last.name.symbol, |_| true)
                        });
                        let actual = match template {
                            Some(Entity::Template(alias))
                                if let DeclKind::Alias(aliased) =
                                    self.unit[self.templates[alias].primary.declaration].kind =>
                            {
                                self.arguments_of_alias(
                                    self.templates[alias].primary,
                                    aliased,
                                    actual,
                                )
                            }
                            _ => template.map_or_else(Vec::new, |template| {
                                self.arguments_of(template, actual)
                            }),
                        };
                        self.match_arguments(written, &actual, deduction);
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }

    /// The first arguments for which an alias template stands for a type.
    fn arguments_of_alias(&mut self, alias: Pattern, aliased: TypeId, actual: Ty) -> Vec<Argument> {
        let mut deduction = self.deduction(alias, &[]);
        let span = self.unit[aliased].span;
        self.nested(span, |this| {
            this.in_scope(alias.scope, |this| this.match_type(aliased, actual, &mut deduction))
        });
        deduction.found.into_iter().map_while(|argument| argument).collect()
    }

    /// The arguments with which a template made a type, or one of its bases.
    fn arguments_of(&self, template: Entity, actual: Ty) -> Vec<Argument> {
        let of_type = |ty: Ty| Argument::Type(ty.into());
        let of_size = |size: u16| Argument::Value(size.into());
        match (template, actual) {
            (
                Entity::BuiltinTemplate(BuiltinTemplate::Vector),
                Ty::Numeric(Numeric { kind, shape: NumericShape::Vector(components) }),
            ) => {
                vec![of_type(Ty::scalar(kind)), of_size(components)]
            }
            (
                Entity::BuiltinTemplate(BuiltinTemplate::Matrix),
                Ty::Numeric(Numeric { kind, shape: NumericShape::Matrix(rows, columns) }),
            ) => {
                vec![of_type(Ty::scalar(kind)), of_size(rows.into()), of_size(columns.into())]
            }
            (Entity::BuiltinTemplate(BuiltinTemplate::Object(kind)), Ty::Object(id))
                if self.program.types.objects[id].kind == kind =>
            {
                let object = self.program.types.objects[id];
                (object.element != Ty::Void)
                    .then(|| of_type(object.element))
                    .into_iter()
                    .chain([Argument::Value(object.number.into())])
                    .collect()
            }
            (Entity::BuiltinTemplate(BuiltinTemplate::Spirv(_)), Ty::Object(id)) => {
                match self.program.types.objects[id] {
                    Object { kind: ObjectKind::Spirv { is_opaque }, number, .. } => {
                        let inline = &self.program.types.inline_types[number as usize];
                        let numbers = [inline.opcode, inline.size, inline.alignment]
                            .map(|it| Argument::Value(it.into()));
                        numbers
                            .into_iter()
                            .take(if is_opaque { 1 } else { 3 })
                            .chain(inline.operands.iter().copied().map(of_type))
                            .collect()
                    }
                    constant @ Object {
                        kind: ObjectKind::SpirvConstant { is_literal: true },
                        ..
                    } => {
                        let constant = Object {
                            kind: ObjectKind::SpirvConstant { is_literal: false },
                            ..constant
                        };
                        let known = self.program.types.objects.iter().find(|it| *it.1 == constant);
                        known.map(|(id, _)| of_type(Ty::Object(id))).into_iter().collect()
                    }
                    Object { element, number, .. } => {
                        vec![of_type(element), Argument::Value(number.into())]
                    }
                }
            }
            (_, Ty::Struct(id)) => match &self.records[id].instance {
                Some((made_by, arguments)) if Some(*made_by) == self.template_of(template) => {
                    arguments.clone()
                }
                _ => (self.program.types.structs[id].bases.iter())
                    .flat_map(|&(_, base)| self.arguments_of(template, Ty::Struct(base)))
                    .collect(),
            },
            _ => Vec::new(),
        }
    }

    /// How much a pattern fixes: of two that match, the one that fixes more is chosen.
    pub(super) fn specificity(&self, pattern: Pattern) -> usize {
        if pattern.parameters.is_empty() {
            usize::MAX
        } else {
            self.nodes_of(pattern).len().saturating_sub(pattern.parameters.len())
        }
    }

    /// Whether two declarations of function templates differ only in the names of their parameters.
    pub(super) fn are_same_function(&self, first: Pattern, second: Pattern) -> bool {
        first.parameters.len() == second.parameters.len()
            && self.nodes_of(first) == self.nodes_of(second)
    }

    /// Whether some template arguments name any of a pattern's own parameters.
    pub(super) fn mention_parameters(
        &self,
        pattern: Pattern,
        arguments: List<TemplateArgument>,
    ) -> bool {
        let nodes = self.nodes_in(pattern, self.unit[arguments].to_vec());
        nodes.iter().any(|node| matches!(node, Node::Parameter(_)))
    }

    fn nodes_of(&self, pattern: Pattern) -> Vec<Node> {
        let types = self.parameter_types(pattern).into_iter().map(TemplateArgument::Type);
        let arguments = self.unit[self.specialization_arguments(pattern)].iter().copied();
        self.nodes_in(pattern, types.chain(arguments).collect())
    }

    fn nodes_in(&self, pattern: Pattern, mut pending: Vec<TemplateArgument>) -> Vec<Node> {
        let mut nodes = Vec::new();
        let deduction = self.deduction(pattern, &[]);
        let bound = |name| {
            let generic = self
                .scopes
                .outwards(pattern.scope)
                .take_while(|&scope| self.scopes.tree[scope].is_generic);
            generic.filter_map(|scope| self.scopes.declared_in(scope, name)).next()
        };
        let named = |name| {
            let parameter = deduction.position(name).map(Node::Parameter);
            parameter.or_else(|| bound(name).map(Node::Bound)).unwrap_or(Node::Name(name))
        };
        while let Some(argument) = pending.pop() {
            match argument {
                TemplateArgument::Value(value) => {
                    nodes.push(if let ast::ExprKind::Name(name) = self.unit[value].kind {
                        named(name)
                    } else {
                        Node::Other
                    });
                }
                TemplateArgument::Type(ty) => match self.unit[ty].kind {
                    TypeKind::Numeric(scalar, shape) => {
                        // `float3` fixes as much as `vector<float, 3>`.
                        let count = match shape {
                            NumericShape::Scalar => 1,
                            NumericShape::Vector(_) => 3,
                            NumericShape::Matrix(..) => 4,
                        };
                        nodes.extend(std::iter::repeat_n(Node::Numeric(scalar, shape), count));
                    }
                    TypeKind::Array { element, length } => {
                        nodes.push(Node::Other);
                        pending.extend(
                            [TemplateArgument::Type(element)]
                                .into_iter()
                                .chain(length.map(TemplateArgument::Value)),
                        );
                    }
                    TypeKind::Named(path) => {
                        for segment in &self.unit[path.segments] {
                            nodes.push(named(segment.name.symbol));
                            pending.extend(&self.unit[segment.arguments.unwrap_or_default()]);
                        }
                    }
                    _ => nodes.push(Node::Other),
                },
            }
        }
        nodes
    }
}
