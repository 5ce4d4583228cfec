//! Calls of functions and blocks.

use lanec_cl_builtins::Number;
use lanec_source::{Span, Symbol};
use lanec_syntax::{ExprId, ExprKind, List, Parse};
use smallvec::SmallVec;

use super::operators::promoted;
use super::overloads::{Callee, Candidate};
use crate::parse::scopes::Meaning;
use crate::parse::{OwnExpr, Parser};
use crate::program::{FunctionId, Initializer, Kind, NodeId};
use crate::types::{Ty, TypeKind, VOID, scalar};

pub(super) type Arguments = SmallVec<[NodeId; 8]>;

impl Parser<'_> {
    pub(crate) fn is_builtin(&mut self, name: Symbol) -> bool {
        !self.builtin_candidates(name).is_empty()
            || self.reinterpreted_type(name).is_some()
            || self.special_call(name).is_some()
    }

    /// The result type of a function such as `as_float4`, by its name.
    fn reinterpreted_type(&mut self, name: Symbol) -> Option<Ty> {
        let type_name = self.text(name).strip_prefix("as_")?.to_owned();
        let ty = match (
            Number::with_components_from_name(&type_name),
            self.cursor.context.names.intern(&type_name),
        ) {
            (Some((number, components)), _) => self.program.types.vector(number, components),
            (None, symbol) => match self.meaning(symbol) {
                Meaning::Type(ty)
                    if type_name.ends_with("_t") && self.program.types.is_integer(ty) =>
                {
                    ty
                }
                _ => return None,
            },
        };
        Some(ty).filter(|&ty| ty != crate::types::BOOL)
    }

    pub(super) fn call(&mut self, callee: ExprId, list: List<ExprId>, span: Span) -> Parse<NodeId> {
        let arguments = (0..list.len())
            .map(|index| self.value(self.tree[list][index]))
            .collect::<Parse<Arguments>>()?;
        let ExprKind::Extension(OwnExpr::Function(name, own)) = self.tree[callee].kind else {
            let block = self.value(callee)?;
            let function = self.known_block(block)?;
            let mut all = Arguments::from_slice(&[block]);
            all.extend(self.converted_arguments(&self.own_candidate(function), arguments, span)?);
            return self.call_node(&self.own_candidate(function), &all, span);
        };
        if own.is_none()
            && let Some(adapt) = Self::clang_call(self.text(name))
        {
            return adapt(self, name, arguments, span);
        }
        if own.is_none() && self.builtin_candidates(name).is_empty() {
            return match (self.reinterpreted_type(name), self.special_call(name), &arguments[..]) {
                (Some(ty), _, &[value]) => self.reinterpret(value, ty, span),
                (_, Some(special), _) => special(self, name, arguments, span),
                _ => Err(self.error(span, format!("`{}` takes one argument", self.text(name)))),
            };
        }
        self.overloaded_call(name, own, arguments, span)
    }

    pub(super) fn overloaded_call(
        &mut self,
        name: Symbol,
        own: Option<FunctionId>,
        arguments: Arguments,
        span: Span,
    ) -> Parse<NodeId> {
        let candidate = self.choose(name, own, &arguments, span)?;
        let arguments = self.converted_arguments(&candidate, arguments, span)?;
        self.call_node(&candidate, &arguments, span)
    }

    pub(super) fn call_node(
        &mut self,
        candidate: &Candidate,
        arguments: &[NodeId],
        span: Span,
    ) -> Parse<NodeId> {
        if candidate.result != VOID {
            self.complete_layout(candidate.result, span)?;
        }
        for (index, &argument) in arguments.iter().enumerate().take(u16::BITS as usize) {
            if candidate.constants >> index & 1 == 1 && self.constant(argument).is_none() {
                return Err(
                    self.error(self.program[argument].span, "this argument must be a constant")
                );
            }
        }
        let arguments = self.program.node_lists.add(arguments);
        let kind = match candidate.callee {
            Callee::Own(function) => Kind::Call(function, arguments),
            Callee::Builtin(overload) => {
                Kind::Builtin(self.program.overloads.push(overload), arguments)
            }
        };
        Ok(self.node(kind, candidate.result, span))
    }

    pub(super) fn converted_arguments(
        &mut self,
        candidate: &Candidate,
        arguments: Arguments,
        span: Span,
    ) -> Parse<Arguments> {
        let given = arguments.len();
        let wanted = candidate.parameters.len();
        if given < wanted || given > wanted && !candidate.is_variadic {
            let plural = if wanted == 1 { "" } else { "s" };
            return Err(self.error(
                span,
                format!("this function takes {wanted} argument{plural}, and is given {given}"),
            ));
        }
        let converted = arguments.into_iter().enumerate().map(|(index, argument)| {
            match (candidate.parameters.get(index), self.type_kind_of(argument)) {
                (Some(&ty), TypeKind::Pipe(_, end))
                    if self.program.types.kind(ty) == TypeKind::Opaque(end) =>
                {
                    Ok(argument)
                }
                (Some(&ty), _) => self.convert(argument, ty),
                (None, TypeKind::Number(number, 1))
                    if number.is_float() && !self.options.has_doubles() =>
                {
                    Ok(self.converted(argument, scalar(Number::Float)))
                }
                (None, TypeKind::Number(number, 1)) => Ok(self.converted(
                    argument,
                    scalar(if number.is_float() { Number::Double } else { promoted(number) }),
                )),
                (None, TypeKind::Number(..) | TypeKind::Pointer(_)) => Ok(argument),
                (None, _) => Err(self.error(
                    self.program[argument].span,
                    "only numbers, vectors and pointers can be printed",
                )),
            }
        });
        converted.collect()
    }

    /// Finds the block literal that a value of a block type comes from.
    pub(super) fn known_block(&mut self, value: NodeId) -> Parse<FunctionId> {
        let (span, ty) = (self.program[value].span, self.program[value].ty);
        let origin = |&node: &NodeId| match self.program[node].kind {
            Kind::Read(object) => Some(object),
            Kind::Variable(variable, _) => match self.program[variable].initializer {
                Some(Initializer::Value(initial)) if initial.as_u32() < node.as_u32() => {
                    Some(initial)
                }
                _ => None,
            },
            _ => None,
        };
        match std::iter::successors(Some(value), origin).last().map(|node| self.program[node].kind)
        {
            Some(Kind::Block(function)) => Ok(function),
            _ if matches!(self.type_kind_of(value), TypeKind::Block(_)) => {
                Err(self.error(span, "OpenCL C needs to know which literal a block is"))
            }
            _ => Err(self
                .error(span, format!("this is a `{}`, not a function or a block", self.spell(ty)))),
        }
    }
}
