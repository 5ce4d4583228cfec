//! Functions and methods: their signatures, redeclarations and bodies.

use std::ops::Range;

use lanec_source::{Diagnostic, Span, Symbol, TokenKind};
use smallvec::{SmallVec, smallvec};

use super::Checker;
use super::overload::Candidate;
use super::placement::Site;
use super::scope::{Entity, OverloadsId, ScopeId};
use super::template::{Argument, TemplateId};
use super::type_name::Qualified;
use crate::ast::{self, DeclId, DeclKind, FunctionKind, Modifiers, Name, StmtKind};
use crate::tree::{
    Decorations, Direction, EntryAttributes, Function, FunctionId, Statement, Storage, VariableId,
    Visibility,
};
use crate::types::{ObjectKind, StructId, Ty};

/// The most overloads of one name in one scope. Each call and each new overload is compared with
/// all of them.
const MAX_OVERLOADS: usize = 1024;

/// What only the checker knows of a function.
#[derive(Clone)]
pub(super) struct Signature {
    /// The scope in which the names in the function's body are looked up.
    pub(super) scope: ScopeId,
    /// The struct of a method, static or not.
    pub(super) owner: Option<StructId>,
    pub(super) is_const: bool,
    /// The default arguments, which belong to the last parameters.
    pub(super) defaults: Vec<DefaultArgument>,
    pub(super) body: BodyState,
    /// The indices of the expressions that were made while its body was checked.
    pub(super) expressions: Range<usize>,
    /// Where the template instance that it belongs to was asked for.
    pub(super) requested_at: Option<Span>,
    /// The function template and arguments that made it.
    pub(super) instance: Option<(TemplateId, Vec<Argument>)>,
}

#[derive(Clone, Copy)]
pub(super) struct DefaultArgument {
    pub(super) value: ast::ExprId,
    /// Sees just what had been declared where the default is written.
    pub(super) scope: ScopeId,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BodyState {
    Missing,
    Unchecked(ast::StmtId),
    BeingChecked,
    Checked,
}

impl Checker<'_> {
    pub(super) fn function(
        &mut self,
        declaration: DeclId,
        written: &ast::Function,
        owner: Option<StructId>,
    ) {
        let name = self.unit[declaration].name;
        let Some(qualifier) = self.scope_of(written.qualifier) else { return };
        let scope = qualifier.unwrap_or(self.scope);
        let owner = owner.or_else(|| self.scopes.tree[qualifier?].record);
        match written.kind {
            FunctionKind::Conversion => {
                return self.error(name.span, "HLSL has no conversion operators");
            }
            FunctionKind::Operator(token) if is_assignment(token) => {
                self.error(name.span, "this operator cannot be overloaded")
            }
            _ => {}
        }
        let inner = qualifier.map_or(scope, |owner| self.scope_within(owner));
        let outer = std::mem::replace(&mut self.scope, inner);
        let new = self.new_function(declaration, written, owner);
        self.scope = outer;

        let id = match (self.earlier_declaration(scope, name, new), qualifier) {
            // A member that has been specialised for one instance keeps that body.
            (Some(earlier), Some(_))
                if !self.instantiations.is_empty()
                    && self.signatures[earlier].requested_at.is_none() =>
            {
                return;
            }
            (Some(earlier), _) => self.redeclare(earlier, new),
            (None, Some(_)) => return self.error(name.span, "this matches no earlier declaration"),
            (None, None) => {
                self.add_overload(name, Candidate::Function(new));
                new
            }
        };
        match (self.open_records, self.instantiations.is_empty()) {
            (0, true) => self.check_body(id),
            (_, true) => self.pending_methods.push(id),
            // A template's methods are checked only if they are called.
            (_, false) => {}
        }
    }

    pub(super) fn add_overload(&mut self, name: Name, candidate: Candidate) {
        if let Some(Entity::Functions(known)) = self.declared_here(name.symbol) {
            if self.overloads[known].len() == MAX_OVERLOADS {
                let message = format!(
                    "`{}` passes the limit of {MAX_OVERLOADS} overloads",
                    self.text(name.symbol)
                );
                return self.report(Diagnostic::limit(name.span, message));
            }
            self.scopes.later_overloads.entry(known).or_default().push(self.scopes.now);
            return self.overloads[known].push(candidate);
        }
        let functions = self.overloads.push(smallvec![candidate]);
        self.declare(name, Entity::Functions(functions));
    }

    pub(super) fn are_methods(&self, functions: OverloadsId) -> bool {
        self.overloads[functions].iter().any(|&candidate| self.owner_of(candidate).is_some())
    }

    /// Checks a signature in the current scope, and declares nothing.
    pub(super) fn new_function(
        &mut self,
        declaration: DeclId,
        written: &ast::Function,
        owner: Option<StructId>,
    ) -> FunctionId {
        let ast::Decl { name, attributes, .. } = self.unit[declaration];
        let result = self.type_name(written.return_type);
        let mut decorated =
            self.decorations(ast::List::EMPTY, written.annotations, written.modifiers);
        result.decorate(&mut decorated.decorations);
        let mut entry: Option<Box<EntryAttributes>> = None;
        let mut stays_a_call = false;
        for attribute in &self.unit[attributes] {
            if self.text(attribute.name.symbol).eq_ignore_ascii_case("noinline") {
                (stays_a_call, self.program.has_noinline) = (true, true);
            } else if !self.entry_attribute(attribute, entry.get_or_insert_default())
                && !self.vulkan_decoration(attribute, &mut decorated)
            {
                self.other_attribute(attribute);
            }
        }
        self.check_function_placement(declaration, written, result.ty);
        let is_interface =
            self.program.types.object(result.ty).is_some_and(|object| object.kind.is_interface());
        if is_interface || matches!(result.ty, Ty::Array(_)) && !self.is_complete(result.ty) {
            self.error(name.span, format!("a function cannot return {}", self.quote(result.ty)));
        }

        let this = owner.filter(|_| !written.modifiers.contains(Modifiers::STATIC)).map(|owner| {
            let qualified = Qualified { is_const: written.is_const, ..Ty::Struct(owner).into() };
            let name = Name { symbol: self.this_name, ..name };
            let this = self.new_variable(
                name,
                qualified,
                Storage::Parameter(Direction::InOut),
                Decorations::default(),
            );
            self.program.variables[this].needs_address = true;
            if self.scopes.tree[self.scope].is_generic {
                self.dependent_variables.insert(this);
            }
            this
        });
        let mut parameters = SmallVec::from_slice(this.as_slice());
        let mut defaults = Vec::new();
        for &parameter in &self.unit[written.parameters] {
            if let Some(id) = self.parameter(parameter, &mut defaults) {
                parameters.push(id);
            }
        }

        let body = written.body.map_or(BodyState::Missing, BodyState::Unchecked);
        let requested_at = self.instantiations.last().copied();
        self.signatures.push(Signature {
            scope: self.scope,
            owner,
            is_const: written.is_const,
            defaults,
            body,
            expressions: 0..0,
            requested_at,
            instance: None,
        });
        let function = Function {
            name: name.symbol,
            parameters,
            is_global: self.scope == ScopeId::GLOBAL,
            home: self.home(),
            template_arguments: Vec::new(),
            visibility: self.visibility(written, owner, name.span),
            stays_a_call,
            is_method: this.is_some(),
            result: result.ty,
            result_order: self.order_of(result),
            result_is_const: result.is_const,
            result_decorations: decorated.decorations,
            body: None,
            effects: Vec::new(),
            blocks: Vec::new(),
            returns_early: false,
            attributes: entry,
            span: name.span,
        };
        self.program.functions.push(function)
    }

    fn visibility(
        &mut self,
        written: &ast::Function,
        owner: Option<StructId>,
        span: Span,
    ) -> Visibility {
        let is_static = owner.is_none() && written.modifiers.contains(Modifiers::STATIC);
        let is_inline = written.modifiers.contains(Modifiers::INLINE)
            || self.scopes.tree[self.scope].is_generic
            || self.open_records > 0 && written.body.is_some();
        if !written.modifiers.contains(Modifiers::EXPORT) {
            return if is_static || is_inline { Visibility::Hidden } else { Visibility::Default };
        }
        if is_static {
            self.error(span, "a `static` function cannot be exported");
        }
        Visibility::Exported
    }

    fn parameter(
        &mut self,
        declaration: DeclId,
        defaults: &mut Vec<DefaultArgument>,
    ) -> Option<VariableId> {
        let ast::Decl { kind: DeclKind::Variable(written), name, attributes, span } =
            self.unit[declaration]
        else {
            return None;
        };
        let (mut qualified, is_dependent) = self.with_dependence(|this| this.type_name(written.ty));
        let decorations =
            self.decorations(attributes, written.annotations, written.modifiers).decorations;
        self.check_placement(Site::Parameter, &self.unit[declaration], &written, qualified.ty);
        self.check_port(&decorations, qualified, span);
        self.check_parameter(qualified.ty, written.modifiers, span);
        match written.initializer {
            Some(value) => {
                defaults.push(DefaultArgument { value, scope: self.scopes.freeze(self.scope) })
            }
            None if !defaults.is_empty() => {
                self.error(span, "a parameter after one with a default needs a default too")
            }
            None => {}
        }
        let types = &self.program.types;
        let object = types.object(types.innermost(qualified.ty).0).map(|object| object.kind);
        if !matches!(qualified.ty, Ty::Struct(_))
            && object.is_none()
            && !self.require_complete(qualified.ty, span)
        {
            qualified.ty = Ty::Error;
        }
        let is_shared = written.modifiers.contains(Modifiers::GROUPSHARED);
        let is_opaque = object == Some(ObjectKind::Spirv { is_opaque: true });
        let direction = match (
            written.modifiers.contains(Modifiers::IN),
            written.modifiers.contains(Modifiers::OUT),
        ) {
            _ if is_shared => Direction::InOut,
            (_, false) => Direction::In,
            (false, true) => Direction::Out,
            (true, true) => Direction::InOut,
        };
        let needs_address = is_shared
            || object.is_some_and(|kind| {
                kind.is_interface()
                    || kind == ObjectKind::RayQuery
                    || !self.is_complete(qualified.ty)
            })
            || (decorations.role.is_some() || is_opaque) && direction != Direction::In;
        let name = if name.symbol == Symbol::EMPTY { Name { span, ..name } } else { name };
        let id = self.new_variable(name, qualified, Storage::Parameter(direction), decorations);
        self.program.variables[id].needs_address = needs_address;
        if is_dependent {
            self.dependent_variables.insert(id);
        }
        Some(id)
    }

    /// The parameters other than `this`.
    pub(super) fn written_parameters(&self, id: FunctionId) -> &[VariableId] {
        let function = &self.program.functions[id];
        &function.parameters[function.is_method.into()..]
    }

    /// Parameters that are written back make another overload, as in DXC.
    pub(super) fn have_same_parameters(&self, first: FunctionId, second: FunctionId) -> bool {
        let are_same = |(&first, &second): (&VariableId, &VariableId)| {
            let [first, second] = [first, second].map(|id| &self.program.variables[id]);
            let is_input = |storage| storage == Storage::Parameter(Direction::In);
            self.program.types.are_alike(first.ty, second.ty)
                && is_input(first.storage) == is_input(second.storage)
                && first.decorations.is_group_shared == second.decorations.is_group_shared
        };
        let parameters = [first, second].map(|id| self.written_parameters(id));
        parameters[0].len() == parameters[1].len()
            && parameters[0].iter().zip(parameters[1]).all(are_same)
            && self.signatures[first].is_const == self.signatures[second].is_const
    }

    fn earlier_declaration(
        &self,
        scope: ScopeId,
        name: Name,
        new: FunctionId,
    ) -> Option<FunctionId> {
        let Entity::Functions(known) = self.scopes.declared_in(scope, name.symbol)? else {
            return None;
        };
        // A using-declaration may have brought in the functions of other scopes.
        let is_own = |signature: &Signature| match signature.owner {
            Some(owner) => self.records[owner].scope == scope,
            None => signature.scope == scope,
        };
        self.overloads[known].iter().find_map(|candidate| match *candidate {
            Candidate::Function(earlier) => (is_own(&self.signatures[earlier])
                && self.have_same_parameters(earlier, new))
            .then_some(earlier),
            _ => None,
        })
    }

    pub(super) fn redeclare(&mut self, earlier: FunctionId, new: FunctionId) -> FunctionId {
        let (first, second) = (&self.program.functions[earlier], &self.program.functions[new]);
        let [was_defined, is_definition] =
            [earlier, new].map(|id| self.signatures[id].body != BodyState::Missing);
        let results_differ = first.result != second.result
            && first.result != Ty::Error
            && second.result != Ty::Error;
        if results_differ || was_defined && is_definition {
            let complaint = if results_differ {
                "differs from an earlier declaration only in its result"
            } else {
                "is defined twice"
            };
            let error =
                Diagnostic::error(second.span, format!("`{}` {complaint}", self.text(second.name)));
            self.report(error.with_label(first.span, "first declared here"));
        } else if is_definition {
            self.take_definition(earlier, new);
        }
        let Function { visibility, stays_a_call, .. } = self.program.functions[new];
        let function = &mut self.program.functions[earlier];
        function.visibility = function.visibility.max(visibility);
        function.stays_a_call |= stays_a_call;
        // Defaults that are repeated bind where they were first written.
        let mut defaults = std::mem::take(&mut self.signatures[new].defaults);
        let known = &mut self.signatures[earlier].defaults;
        defaults.truncate(defaults.len().saturating_sub(known.len()));
        known.splice(0..0, defaults);
        earlier
    }

    /// The definition may name its parameters differently, and outside its struct it does not say
    /// that it is static.
    fn take_definition(&mut self, earlier: FunctionId, new: FunctionId) {
        let (first, second) = (&self.program.functions[earlier], &self.program.functions[new]);
        let parameters =
            second.parameters[usize::from(second.is_method && !first.is_method)..].into();
        let is_method = second.is_method;
        let decorations = second.result_decorations.clone();
        let attributes = second.attributes.clone();
        let span = second.span;
        let function = &mut self.program.functions[earlier];
        (function.parameters, function.span) = (parameters, span);
        function.is_method &= is_method;
        function.attributes = attributes.or(function.attributes.take());
        function.result_decorations.0 = decorations.0.or(function.result_decorations.0.take());

        let Signature { scope, body, .. } = self.signatures[new];
        let signature = &mut self.signatures[earlier];
        (signature.scope, signature.body) = (scope, body);
    }

    /// Checks a function's body now, if it has one that has not been checked.
    pub(super) fn check_body(&mut self, id: FunctionId) {
        let Signature { scope, owner, body: BodyState::Unchecked(body), requested_at, .. } =
            self.signatures[id]
        else {
            return;
        };
        if owner.is_some_and(|owner| !self.is_complete(Ty::Struct(owner))) {
            return self.pending_methods.push(id);
        }
        self.signatures[id].body = BodyState::BeingChecked;
        let outer =
            (self.trial.take(), std::mem::take(&mut self.open_records), self.instantiations.len());
        self.instantiations.extend(requested_at);
        let span = self.program.functions[id].span;
        self.nested(span, |this| {
            this.in_scope(scope, |this| this.in_block(|this| this.function_body(id, body)))
        });
        self.instantiations.truncate(outer.2);
        (self.trial, self.open_records) = (outer.0, outer.1);
        self.signatures[id].body = BodyState::Checked;
    }

    #[inline(never)]
    fn function_body(&mut self, id: FunctionId, body: ast::StmtId) {
        (self.body.function, self.body.declares_locals) = (Some(id), true);
        for position in 0..self.program.functions[id].parameters.len() {
            let parameter = self.program.functions[id].parameters[position];
            let variable = &self.program.variables[parameter];
            let name = Name { symbol: variable.name, span: variable.span };
            let ty = variable.ty;
            if matches!(ty, Ty::Struct(_)) {
                self.require_complete(ty, name.span);
            }
            self.declare(name, Entity::Variable(parameter));
        }
        self.start_following_outputs();
        self.body.blocks.extend(self.options.debugging.map(|_| self.unit[body].span));
        let mut statements = Vec::new();
        let first = self.program.expressions.len();
        if let StmtKind::Block(list) = self.unit[body].kind {
            self.statements(list, &mut statements);
        }
        let end = self.unit[body].span.end;
        self.finish_body(id, &mut statements, Span { start: end - 1, end });
        self.signatures[id].expressions = first..self.program.expressions.len();
        let ends_with_return = matches!(statements.last(), Some(Statement::Return(..)));
        let function = &mut self.program.functions[id];
        function.returns_early = self.body.returns > u32::from(ends_with_return);
        function.effects = std::mem::take(&mut self.body.effects);
        function.blocks = std::mem::take(&mut self.body.blocks);
        function.body = Some(statements);
    }
}

fn is_assignment(token: TokenKind) -> bool {
    matches!(token, TokenKind::Equal | TokenKind::PlusPlus | TokenKind::MinusMinus)
        || lanec_syntax::BinaryOp::from_assignment_token(token).is_some()
}
