//! Functions and methods: their signatures, redeclarations and bodies.

use lanec_source::{Diagnostic, Span, Symbol, TokenKind};
use smallvec::{SmallVec, smallvec};

use super::Checker;
use super::overload::Candidate;
use super::scope::{Entity, OverloadsId, ScopeId};
use super::template::{Argument, TemplateId};
use super::type_name::Qualified;
use crate::ast::{self, DeclId, DeclKind, FunctionKind, Modifiers, Name, StmtKind};
use crate::tree::{
    Decorations, Direction, EntryAttributes, Function, FunctionId, Statement, Storage, VariableId,
};
use crate::types::{ObjectKind, StructId, Ty};

/// Of one name in one scope. Each call, and each new one, is compared with all of them.
const MAX_OVERLOADS: usize = 1024;

/// What only the checker knows of a function.
pub(super) struct Signature {
    /// Where its body's names are sought.
    pub(super) scope: ScopeId,
    /// The struct of a method, static or not.
    pub(super) owner: Option<StructId>,
    pub(super) is_const: bool,
    /// Those of the last parameters.
    pub(super) defaults: Vec<ast::ExprId>,
    pub(super) body: BodyState,
    /// Where the template instance that it belongs to was asked for.
    pub(super) requested_at: Option<Span>,
    /// The function template and arguments that made it.
    pub(super) instance: Option<(TemplateId, Vec<Argument>)>,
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
        let outer = std::mem::replace(&mut self.scope, scope);
        let new = self.new_function(declaration, written, owner);
        self.scope = outer;

        let id = match (self.earlier_declaration(scope, name, new), qualifier) {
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
        let mut entry: Option<Box<EntryAttributes>> = None;
        for attribute in &self.unit[attributes] {
            if !self.entry_attribute(attribute, entry.get_or_insert_default())
                && !self.vulkan_decoration(attribute, &mut decorated)
            {
                self.other_attribute(attribute);
            }
        }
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
            this
        });
        let (mut parameters, mut defaults) = (SmallVec::from_slice(this.as_slice()), Vec::new());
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
            requested_at,
            instance: None,
        });
        self.program.functions.push(Function {
            name: name.symbol,
            parameters,
            is_global: self.scope == ScopeId::GLOBAL,
            is_method: this.is_some(),
            result: result.ty,
            result_order: self.order_of(result),
            result_decorations: decorated.decorations,
            body: None,
            effects: Vec::new(),
            returns_early: false,
            attributes: entry,
            span: name.span,
        })
    }

    fn parameter(
        &mut self,
        declaration: DeclId,
        defaults: &mut Vec<ast::ExprId>,
    ) -> Option<VariableId> {
        let ast::Decl { kind: DeclKind::Variable(written), name, attributes, span } =
            self.unit[declaration]
        else {
            return None;
        };
        let mut qualified = self.type_name(written.ty);
        let decorations =
            self.decorations(attributes, written.annotations, written.modifiers).decorations;
        match written.initializer {
            Some(default) => defaults.push(default),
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
            || decorations.role.is_some() && direction != Direction::In;
        let name = if name.symbol == Symbol::EMPTY { Name { span, ..name } } else { name };
        let id = self.new_variable(name, qualified, Storage::Parameter(direction), decorations);
        self.program.variables[id].needs_address = needs_address;
        Some(id)
    }

    /// The parameters other than `this`.
    pub(super) fn written_parameters(&self, id: FunctionId) -> &[VariableId] {
        let function = &self.program.functions[id];
        &function.parameters[function.is_method.into()..]
    }

    /// Parameters that are written back make another overload, as in DXC.
    pub(super) fn have_same_parameters(&self, first: FunctionId, second: FunctionId) -> bool {
        let key = |&id: &VariableId| {
            (
                self.program.variables[id].ty,
                self.program.variables[id].storage == Storage::Parameter(Direction::In),
            )
        };
        self.written_parameters(first)
            .iter()
            .map(key)
            .eq(self.written_parameters(second).iter().map(key))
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
        self.overloads[known].iter().find_map(|candidate| match *candidate {
            Candidate::Function(earlier) => (self.signatures[earlier].scope == scope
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
        earlier
    }

    /// The definition may name its parameters differently, and outside its struct it does not say that it is static.
    fn take_definition(&mut self, earlier: FunctionId, new: FunctionId) {
        let (first, second) = (&self.program.functions[earlier], &self.program.functions[new]);
        let parameters =
            second.parameters[usize::from(second.is_method && !first.is_method)..].into();
        let (is_method, decorations, attributes, span) = (
            second.is_method,
            second.result_decorations.clone(),
            second.attributes.clone(),
            second.span,
        );
        let function = &mut self.program.functions[earlier];
        (function.parameters, function.span) = (parameters, span);
        function.is_method &= is_method;
        function.attributes = attributes.or(function.attributes.take());
        function.result_decorations.0 = decorations.0.or(function.result_decorations.0.take());

        let Signature { scope, body, ref mut defaults, .. } = self.signatures[new];
        let defaults = std::mem::take(defaults);
        let signature = &mut self.signatures[earlier];
        (signature.scope, signature.body) = (scope, body);
        if !defaults.is_empty() {
            signature.defaults = defaults;
        }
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
        let Function { result, span, .. } = self.program.functions[id];
        (self.body.function, self.body.declares_locals) = (Some(id), true);
        for position in 0..self.program.functions[id].parameters.len() {
            let parameter = self.program.functions[id].parameters[position];
            let variable = &self.program.variables[parameter];
            let (name, ty) = (Name { symbol: variable.name, span: variable.span }, variable.ty);
            if matches!(ty, Ty::Struct(_)) {
                self.require_complete(ty, name.span);
            }
            self.declare(name, Entity::Variable(parameter));
        }
        let mut statements = Vec::new();
        if let StmtKind::Block(list) = self.unit[body].kind {
            self.statements(list, &mut statements);
        }
        let ends_with_return = matches!(statements.last(), Some(Statement::Return(_)));
        if !matches!(result, Ty::Void | Ty::Error)
            && !ends_with_return
            && self.can_complete(&statements)
        {
            self.report(match self.body.returns {
                0 => Diagnostic::error(span, "this function must return a value"),
                _ => Diagnostic::warning(
                    "return-type",
                    span,
                    "this function may end without returning a value",
                ),
            });
        }
        let function = &mut self.program.functions[id];
        function.returns_early = self.body.returns > u32::from(ends_with_return);
        function.effects = std::mem::take(&mut self.body.effects);
        function.body = Some(statements);
    }
}

fn is_assignment(token: TokenKind) -> bool {
    matches!(token, TokenKind::Equal | TokenKind::PlusPlus | TokenKind::MinusMinus)
        || lanec_syntax::BinaryOp::from_assignment_token(token).is_some()
}
