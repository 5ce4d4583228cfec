//! Says why a call has no function: each candidate's signature, and what is wrong with it.

use lanec_source::{Diagnostic, Span};

use super::Checker;
use super::overload::{Candidate, Refusal};
use super::template::Argument;
use crate::ast::PathSegment;
use crate::tree::{Direction, ExprId, FunctionId, Storage, VariableId};
use crate::types::Ty;

const MOST_SHOWN: usize = 12;

impl Checker<'_> {
    #[cold]
    pub(super) fn report_refusal(
        &mut self,
        refusal: Refusal,
        callee: PathSegment,
        candidates: &[Candidate],
        arguments: &[ExprId],
        span: Span,
    ) {
        let types: Vec<Ty> = arguments.iter().map(|&argument| self.type_of(argument)).collect();
        let given: Vec<String> =
            types.iter().map(|&ty| self.program.types.name(ty, &self.context.names)).collect();
        let (name, given) = (self.text(callee.name.symbol), given.join(", "));
        let mut error = match refusal {
            Refusal::NoneFits => Diagnostic::error(span, format!("no `{name}` takes ({given})")),
            Refusal::Ambiguous(first, second) => {
                let error = Diagnostic::error(
                    span,
                    format!("several of `{name}` fit ({given}) equally well"),
                );
                let label = |error: Diagnostic, id: FunctionId| {
                    error.with_label(
                        self.program.functions[id].span,
                        format!("`{}` fits", self.signature_of(id)),
                    )
                };
                return self.report([first, second].into_iter().fold(error, label));
            }
        };
        // Nobody reads the errors of a trial.
        let shown = if self.trial.is_some() { 0 } else { MOST_SHOWN };
        let explicit: Vec<Argument> = self.template_arguments(callee.arguments).unwrap_or_default();
        for &candidate in candidates.iter().take(shown) {
            let (place, function) = match candidate {
                Candidate::Function(id) => (self.program.functions[id].span, Some(id)),
                Candidate::Template(id) => {
                    let place = self.unit[self.templates[id].primary.declaration].name.span;
                    (place, self.deduce_call(id, &explicit, &types, None, span))
                }
                Candidate::Intrinsic(_) => continue,
            };
            let reason = match function {
                Some(id) => {
                    format!("`{}` {}", self.signature_of(id), self.why_unfit(id, arguments))
                }
                None => "no arguments for this template's parameters fit the call".into(),
            };
            error = error.with_label(place, reason);
        }
        if candidates.len() > MOST_SHOWN {
            error =
                error.with_help(format!("{} more have this name", candidates.len() - MOST_SHOWN));
        }
        self.report(error);
    }

    fn signature_of(&self, id: FunctionId) -> String {
        let name = |ty| self.program.types.name(ty, &self.context.names);
        let parameter = |&parameter: &VariableId| {
            let parameter = &self.program.variables[parameter];
            let direction = match parameter.storage {
                _ if parameter.decorations.is_group_shared => "groupshared ",
                Storage::Parameter(Direction::Out) => "out ",
                Storage::Parameter(Direction::InOut) => "inout ",
                _ => "",
            };
            format!("{direction}{}", name(parameter.ty))
        };
        let parameters: Vec<String> = self.written_parameters(id).iter().map(parameter).collect();
        let function = &self.program.functions[id];
        format!("{} {}({})", name(function.result), self.text(function.name), parameters.join(", "))
    }

    fn why_unfit(&self, id: FunctionId, arguments: &[ExprId]) -> String {
        let parameters = self.written_parameters(id);
        let least = parameters.len() - self.signatures[id].defaults.len();
        if !(least..=parameters.len()).contains(&arguments.len()) {
            let range =
                if least == parameters.len() { String::new() } else { format!("{least} to ") };
            let plural = if parameters.len() == 1 && range.is_empty() { "" } else { "s" };
            return format!(
                "takes {range}{} argument{plural}, not {}",
                parameters.len(),
                arguments.len()
            );
        }
        let mut pairs = parameters.iter().zip(arguments);
        let Some(position) = pairs
            .position(|(&parameter, &argument)| self.argument_cost(parameter, argument).is_none())
        else {
            return "is not a template".into();
        };
        let parameter = &self.program.variables[parameters[position]];
        let (given, wanted) = (self.type_of(arguments[position]), parameter.ty);
        let reason = match parameter.storage {
            _ if parameter.decorations.is_group_shared => {
                format!("it is not a `groupshared` {}", self.quote(wanted))
            }
            Storage::Parameter(direction)
                if direction == Direction::Out || self.converts_implicitly(given, wanted) =>
            {
                format!("{} does not convert back to {}", self.quote(wanted), self.quote(given))
            }
            _ => format!("{} does not convert to {}", self.quote(given), self.quote(wanted)),
        };
        format!("cannot take argument {}: {reason}", position + 1)
    }
}
