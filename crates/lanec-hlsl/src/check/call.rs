//! Calls of functions, methods and operators.

use lanec_source::{Diagnostic, Span, TokenKind};
use smallvec::SmallVec;

use super::Checker;
use super::function::{BodyState, DefaultArgument};
use super::overload::{Candidate, Cost, Refusal};
use super::scope::{Entity, Resolved, ScopeId};
use crate::ast::{self, HlslExpr, List, PathSegment};
use crate::tree::{Direction, Effect, ExprId, ExprKind, FunctionId, Storage};
use crate::types::Ty;

pub(super) type Arguments = SmallVec<[ExprId; 8]>;

const MAX_NESTED_DEFAULTS: u32 = 50_000;

/// Which functions a call chooses among.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Methods(ExprId),
    OneScope,
    WithIntrinsics,
}

impl Checker<'_> {
    #[inline(never)]
    pub(super) fn call(
        &mut self,
        callee: ast::ExprId,
        written: List<ast::ExprId>,
        span: Span,
    ) -> ExprId {
        let ast::Expr { kind, span: callee_span } = self.unit[callee];
        let (base, path, last) = match kind {
            ast::ExprKind::Name(_) | ast::ExprKind::Extension(HlslExpr::Path(_)) => {
                if let Some(call) = self.call_unqualified(callee, written, span) {
                    return call;
                }
                let resolved = self.resolve_name(kind, callee_span);
                return self.call_named(resolved, None, written, span);
            }
            ast::ExprKind::Member { base, name } => {
                (base, None, PathSegment { name, arguments: None })
            }
            ast::ExprKind::Extension(HlslExpr::MemberPath { base, path })
                if let Some(&last) = self.unit[path.segments].last() =>
            {
                (base, Some(path), last)
            }
            _ => {
                let callee = self.expression(callee);
                return self.call_value(callee, written, span);
            }
        };
        let base = self.expression(base);
        let object = self.unwrapped(base);
        let resolved = match (self.type_of(object), path) {
            (Ty::Struct(id), Some(path)) => self.resolve_member(id, path),
            (Ty::Struct(id), None) => {
                self.resolve_segment(Some(self.records[id].scope), &last, |_| true)
            }
            _ => {
                let arguments = self.arguments(Some(object), written);
                return self.method_call(last, &arguments, span);
            }
        };
        self.call_named(resolved, Some(object), written, span)
    }

    /// Checks a call to which argument-dependent lookup applies. It gives `None` for any other
    /// call.
    fn call_unqualified(
        &mut self,
        callee: ast::ExprId,
        written: List<ast::ExprId>,
        span: Span,
    ) -> Option<ExprId> {
        let PathSegment { name, arguments: explicit } = match self.unit[callee] {
            _ if self.unit.tree.parenthesized.contains(callee) => return None,
            ast::Expr { kind: ast::ExprKind::Name(symbol), span } => {
                PathSegment { name: ast::Name { symbol, span }, arguments: None }
            }
            ast::Expr { kind: ast::ExprKind::Extension(HlslExpr::Path(path)), .. }
                if let (false, &[only]) = (path.is_global, &self.unit[path.segments]) =>
            {
                only
            }
            _ => return None,
        };
        let mut candidates = match self.lookup(name.symbol) {
            Some(Entity::Functions(found)) if !self.are_methods(found) => {
                SmallVec::from_slice(&self.overloads[found])
            }
            Some(_) => return None,
            None => SmallVec::new(),
        };
        let (arguments, are_dependent) = self.with_dependence(|this| this.arguments(None, written));
        self.add_associated_functions(&mut candidates, name.symbol, &arguments, are_dependent);
        if candidates.is_empty() {
            self.report_unknown(name, None);
            return Some(self.poison(span));
        }
        let callee = PathSegment { name, arguments: explicit };
        Some(self.call_overloads(&candidates, callee, Reach::WithIntrinsics, &arguments, span))
    }

    fn call_named(
        &mut self,
        resolved: Option<Resolved>,
        object: Option<ExprId>,
        written: List<ast::ExprId>,
        span: Span,
    ) -> ExprId {
        let callee = match (resolved, object) {
            (Some(Resolved { entity: Entity::Type(named), .. }), _) => {
                return self.construct(named.ty, written, span);
            }
            (Some(Resolved { entity: Entity::Functions(functions), name, arguments }), _) => {
                let callee = PathSegment { name, arguments };
                let candidates = SmallVec::<[Candidate; 8]>::from_slice(&self.overloads[functions]);
                let arguments = self.arguments(None, written);
                let globals = self.lookup_in(ScopeId::GLOBAL, name.symbol);
                let reach = match object {
                    Some(object) => Reach::Methods(object),
                    None if globals == Some(Entity::Functions(functions)) => Reach::WithIntrinsics,
                    None => Reach::OneScope,
                };
                return self.call_overloads(&candidates, callee, reach, &arguments, span);
            }
            (Some(resolved), Some(object)) => {
                self.member_value(object, resolved, resolved.name.span)
            }
            (Some(resolved), None) => self.named_value(resolved, resolved.name.span),
            (None, _) => self.poison(span),
        };
        self.call_value(callee, written, span)
    }

    pub(super) fn arguments(
        &mut self,
        first: Option<ExprId>,
        written: List<ast::ExprId>,
    ) -> Arguments {
        let mut arguments = Arguments::new();
        if let Some(first) = first {
            arguments.push(first);
        }
        for &argument in &self.unit[written] {
            self.lint_comma(argument);
            arguments.push(self.expression(argument));
        }
        arguments
    }

    fn call_value(&mut self, callee: ExprId, written: List<ast::ExprId>, span: Span) -> ExprId {
        let operands = self.arguments(Some(callee), written);
        match self.type_of(callee) {
            Ty::Error => callee,
            ty => self.overloaded_operator(TokenKind::OpenParen, &operands, span).unwrap_or_else(
                || {
                    self.invalid(
                        self.span_of(callee),
                        format!("this is {}, which cannot be called", self.quote(ty)),
                    )
                },
            ),
        }
    }

    /// The call that an operator stands for, if one of its operands is a struct or enum that it is
    /// declared for.
    #[inline]
    pub(super) fn overloaded_operator(
        &mut self,
        token: TokenKind,
        operands: &[ExprId],
        span: Span,
    ) -> Option<ExprId> {
        let is_declared_type =
            |&operand: &ExprId| matches!(self.type_of(operand), Ty::Struct(_) | Ty::Enum(_));
        if operands.iter().any(is_declared_type) {
            self.operator_call(token, operands, span)
        } else {
            None
        }
    }

    fn operator_call(
        &mut self,
        token: TokenKind,
        operands: &[ExprId],
        span: Span,
    ) -> Option<ExprId> {
        let spelling = match token {
            TokenKind::OpenParen => "()",
            TokenKind::OpenBracket => "[]",
            _ => token.punctuation()?,
        };
        let symbol = self.context.names.get(&format!("operator{spelling}"))?;
        let callee = PathSegment { name: ast::Name { symbol, span }, arguments: None };
        let candidates_of = |this: &Self, entity| match entity {
            Some(Entity::Functions(found)) => {
                SmallVec::<[Candidate; 8]>::from_slice(&this.overloads[found])
            }
            _ => SmallVec::new(),
        };
        let members = match self.type_of(operands[0]) {
            Ty::Struct(id) => self.lookup_in(self.records[id].scope, symbol),
            _ => None,
        };
        let others = self.lookup_outside_structs(symbol);
        let (methods, mut functions) = (candidates_of(self, members), candidates_of(self, others));
        let is_generic = self.scopes.tree[self.scope].is_generic;
        self.add_associated_functions(&mut functions, symbol, operands, is_generic);

        // Methods and functions compete: <https://eel.is/c++draft/over.match.oper>.
        let cost_of = |this: &mut Self, candidates: &[Candidate], arguments| {
            this.best_function(candidates, None, arguments, false, span).ok().map(|best| best.1)
        };
        let has_struct =
            operands.iter().any(|&operand| matches!(self.type_of(operand), Ty::Struct(_)));
        let calls_function = !functions.is_empty()
            && match cost_of(self, &functions, operands) {
                // The built-in operator serves an enum that no function takes as it is.
                cost if !has_struct => cost.is_some_and(Cost::is_exact),
                Some(cost) => {
                    cost_of(self, &methods, &operands[1..]).is_none_or(|rival| cost < rival)
                }
                None => methods.is_empty(),
            };
        if calls_function {
            return Some(self.call_overloads(&functions, callee, Reach::OneScope, operands, span));
        }
        (!methods.is_empty()).then(|| {
            self.call_overloads(&methods, callee, Reach::Methods(operands[0]), &operands[1..], span)
        })
    }

    /// As in DXC, an intrinsic that takes the arguments is called in the place of any function of
    /// the source, unless the call says where to look for that.
    fn call_overloads(
        &mut self,
        candidates: &[Candidate],
        callee: PathSegment,
        reach: Reach,
        arguments: &[ExprId],
        span: Span,
    ) -> ExprId {
        let object = if let Reach::Methods(object) = reach { Some(object) } else { None };
        let Some(explicit) =
            self.template_arguments(callee.arguments).filter(|_| !self.any_poisoned(arguments))
        else {
            return self.poison(span);
        };
        let explicit = callee.arguments.map(|_| &explicit[..]);
        if let [Candidate::Intrinsic(_), ..] = candidates {
            return self.intrinsic_call(candidates, explicit, arguments, span);
        }
        let is_const = candidates.len() > 1
            && object.is_some_and(|object| self.why_unwritable(object).is_some());
        let best = self.best_function(candidates, explicit, arguments, is_const, span);
        if reach == Reach::WithIntrinsics
            && let Some(Entity::Functions(intrinsics)) =
                self.lookup_in(ScopeId::BUILTIN, callee.name.symbol)
            && let Some(call) = self.try_out(|this| {
                this.intrinsic_call(&this.overloads[intrinsics].clone(), explicit, arguments, span)
            })
            && (best.is_err() || self.is_call_of_dxc(call, arguments))
        {
            return call;
        }
        match best {
            Ok((function, _)) => self.function_call(function, object, arguments, span),
            Err(refusal) => self.refuse(refusal, callee, candidates, arguments, span),
        }
    }

    #[cold]
    fn refuse(
        &mut self,
        refusal: Refusal,
        callee: PathSegment,
        candidates: &[Candidate],
        arguments: &[ExprId],
        span: Span,
    ) -> ExprId {
        // With one plain candidate, converting the arguments says best what is wrong.
        if let [Candidate::Function(only)] = *candidates
            && self.written_parameters(only).len() == arguments.len()
            && let Some((&parameter, &argument)) =
                self.written_parameters(only).iter().zip(arguments).find(
                    |&(&parameter, &argument)| {
                        !self.converts_implicitly(
                            self.type_of(argument),
                            self.program.variables[parameter].ty,
                        )
                    },
                )
        {
            return self.implicit(argument, self.program.variables[parameter].ty);
        }
        self.report_refusal(refusal, callee, candidates, arguments, span);
        self.poison(span)
    }

    fn function_call(
        &mut self,
        id: FunctionId,
        object: Option<ExprId>,
        given: &[ExprId],
        span: Span,
    ) -> ExprId {
        let inline = &self.program.functions[id].result_decorations;
        if inline.instruction.is_some() || inline.type_definition.is_some() {
            return self.inline_call(id, given, span);
        }
        if self.signatures[id].requested_at.is_some() {
            self.signatures[id].requested_at = Some(span);
            if self.signatures[id].body == BodyState::Missing {
                self.find_outside_definition(id);
                self.awaited_definitions.push(id);
            }
        }
        self.check_body(id);

        let mut arguments = Arguments::new();
        if self.program.functions[id].is_method {
            let object = object.unwrap_or_else(|| self.this(span));
            arguments.push(self.object_argument(id, object));
        }
        for position in 0..self.written_parameters(id).len() {
            let argument = given
                .get(position)
                .copied()
                .unwrap_or_else(|| self.default_argument(id, position, span));
            let parameter = &self.program.variables[self.written_parameters(id)[position]];
            let (ty, needs_address) = (parameter.ty, parameter.needs_address);
            let storage = parameter.storage;
            self.lint_coherence(self.written_parameters(id)[position], argument);
            let argument = match storage {
                Storage::Parameter(Direction::In) => self.input_argument(argument, ty),
                _ => self.output_argument(argument, ty),
            };
            if needs_address {
                self.take_address(argument);
            }
            arguments.push(argument);
        }
        self.body.effects.push(Effect::Calls(id));
        let list = self.list(&arguments);
        let call = self.add(ExprKind::Call(id, list), self.program.functions[id].result, span);
        // The object of a static method is still evaluated.
        let unused_object = object.filter(|_| !self.program.functions[id].is_method);
        unused_object.map_or(call, |object| {
            self.add(ExprKind::Comma(object, call), self.type_of(call), span)
        })
    }

    fn input_argument(&mut self, argument: ExprId, ty: Ty) -> ExprId {
        // Lowering may pass an array without a copy, which would show what a later argument has
        // written to it.
        let is_written_later = self.program.types.holds_array(ty)
            && (self.program.root_variable(argument))
                .is_some_and(|root| self.program.variables[root].last_write > Some(argument));
        let argument = self.implicit(argument, ty);
        if is_written_later { self.copied(argument) } else { argument }
    }

    fn output_argument(&mut self, argument: ExprId, ty: Ty) -> ExprId {
        let types = &self.program.types;
        let argument = match (self.type_of(argument), ty) {
            (Ty::Struct(derived), Ty::Struct(base))
                if types.path_to_base(derived, base).is_some() =>
            {
                self.upcast(argument, base)
            }
            // Shaders say `inout` of a resource whose contents they write.
            _ if types.object(ty).is_some_and(|object| object.kind.is_resource()) => {
                return self.written_or_copied(argument);
            }
            _ => argument,
        };
        self.write_to(argument);
        argument
    }

    /// A method that writes to its object works on a copy of one that cannot be written to.
    fn object_argument(&mut self, method: FunctionId, object: ExprId) -> ExprId {
        let signature = &self.signatures[method];
        let this = &self.program.variables[self.program.functions[method].parameters[0]];
        let may_write =
            this.is_written() || signature.body != BodyState::Checked && !signature.is_const;
        let object = signature.owner.map_or(object, |owner| self.upcast(object, owner));
        if may_write { self.written_or_copied(object) } else { object }
    }

    fn written_or_copied(&mut self, argument: ExprId) -> ExprId {
        if self.why_unwritable(argument).is_some() {
            return self.copied(argument);
        }
        self.write_to(argument);
        argument
    }

    fn copied(&mut self, argument: ExprId) -> ExprId {
        self.add(ExprKind::Temporary(argument), self.type_of(argument), self.span_of(argument))
    }

    /// A default is checked anew for each call that uses it.
    pub(super) fn default_argument(
        &mut self,
        function: FunctionId,
        position: usize,
        span: Span,
    ) -> ExprId {
        if self.body.is_default_argument {
            self.nested_defaults += 1;
            if self.nested_defaults == MAX_NESTED_DEFAULTS + 1 {
                let message = format!(
                    "this passes the limit of {MAX_NESTED_DEFAULTS} default arguments within others"
                );
                self.report(Diagnostic::limit(span, message));
            }
            if self.nested_defaults > MAX_NESTED_DEFAULTS {
                return self.poison(span);
            }
        }
        let parameters = self.written_parameters(function);
        let signature = &self.signatures[function];
        let DefaultArgument { value: written, scope } =
            signature.defaults[position + signature.defaults.len() - parameters.len()];
        let ty = self.program.variables[parameters[position]].ty;
        let (value, effects) = self.in_scope(scope, |this| {
            this.body.is_default_argument = true;
            (this.initializer(written, ty), std::mem::take(&mut this.body.effects))
        });
        self.body.effects.extend(effects);
        value
    }
}
