//! clang's built-ins whose arguments must be looked at before a row of the table can take them.

use lanec_cl_builtins::Number;
use lanec_ir::Scope;
use lanec_source::{Span, Symbol};
use lanec_syntax::Parse;

use super::call::Arguments;
use crate::parse::Parser;
use crate::program::{Initializer, Kind, NodeId};
use crate::types::{INT, Ty, UINT, scalar};

type Adapter<'a> = fn(&mut Parser<'a>, Symbol, Arguments, Span) -> Parse<NodeId>;

/// LLVM's names for them: <https://llvm.org/docs/AMDGPUUsage.html#memory-scopes>.
const SCOPES: [(&str, Scope); 5] = [
    ("singlethread", Scope::Invocation),
    ("wavefront", Scope::Wave),
    ("workgroup", Scope::Workgroup),
    ("agent", Scope::Device),
    ("", Scope::System),
];

impl<'a> Parser<'a> {
    pub(super) fn clang_call(name: &str) -> Option<Adapter<'a>> {
        Some(match name.strip_prefix("__builtin_")?.trim_end_matches("_inline") {
            "add_overflow" | "sub_overflow" | "mul_overflow" => Self::checked_arithmetic,
            "memcpy" | "memmove" | "memset" => Self::on_bytes,
            "shufflevector" => Self::shuffle_vector,
            "amdgcn_fence"
            | "amdgcn_atomic_inc32"
            | "amdgcn_atomic_dec32"
            | "amdgcn_atomic_inc64"
            | "amdgcn_atomic_dec64" => Self::with_named_scope,
            _ => return None,
        })
    }

    /// Neither operand may be converted to the result's type, since that could hide an overflow.
    fn checked_arithmetic(
        &mut self,
        name: Symbol,
        mut arguments: Arguments,
        span: Span,
    ) -> Parse<NodeId> {
        for argument in arguments.iter_mut().take(2) {
            let number = self.program.types.as_scalar(self.program[*argument].ty);
            let Some(number) = number.filter(|number| !number.is_float()) else {
                return Err(self.error(self.program[*argument].span, "this must be an integer"));
            };
            *argument = self.converted(*argument, scalar(Number::integer(64, number.is_signed())));
        }
        self.overloaded_call(name, None, arguments, span)
    }

    /// Adds the alignment of each pointer, which its conversion to `void *` would lose.
    fn on_bytes(&mut self, name: Symbol, mut arguments: Arguments, span: Span) -> Parse<NodeId> {
        if arguments.len() != 3 {
            return Err(self.error(span, format!("`{}` takes 3 arguments", self.text(name))));
        }
        for argument in [arguments[0], arguments[1]] {
            let types = &self.program.types;
            let Some(pointee) = types.pointee(self.program[argument].ty) else { continue };
            // A member may be a packed struct's.
            let may_be_packed =
                self.program.any_within(argument, &|kind| matches!(kind, Kind::Member(..)));
            let alignment = if may_be_packed { 1 } else { types.alignment(pointee) };
            arguments.push(self.integer(UINT, alignment.into(), span));
        }
        self.overloaded_call(name, None, arguments, span)
    }

    fn shuffle_vector(
        &mut self,
        name: Symbol,
        mut arguments: Arguments,
        span: Span,
    ) -> Parse<NodeId> {
        let rows = self.builtin_candidates(name);
        let (sources, indices) = arguments.split_at_mut_checked(2).unwrap_or_default();
        let is_for_sources = |parameters: &[Ty]| {
            sources.iter().map(|&source| self.program[source].ty).eq(parameters.iter().copied())
        };

        let row = rows.iter().find(|row| is_for_sources(&row.parameters));
        let (Some(mut row), 2 | 3 | 4 | 8 | 16) = (row.cloned(), indices.len()) else {
            let message = "a shuffle takes two vectors of one type, and 2, 3, 4, 8 or 16 indices";
            return Err(self.error(span, message));
        };
        let (number, count) = self.program.types.numbers(row.result).expect("it gives a vector");
        for index in indices.iter_mut() {
            let span = self.program[*index].span;
            let end = 2 * i128::from(count);
            let Some(value) = self.integer_value(*index).filter(|it| (-1..end).contains(it)) else {
                return Err(
                    self.error(span, format!("this must be a constant from -1 to {}", end - 1))
                );
            };
            *index = self.integer(INT, value, span);
        }
        row.result = self.program.types.vector(number, indices.len() as u8);
        self.call_node(&row, &arguments, span)
    }

    /// Replaces a string by the number of the scope that it names. The strings that may follow it
    /// only allow a weaker fence.
    fn with_named_scope(
        &mut self,
        name: Symbol,
        mut arguments: Arguments,
        span: Span,
    ) -> Parse<NodeId> {
        let mut texts = arguments.iter().map(|&argument| self.literal_text(argument)).enumerate();
        let named = texts.find_map(|(position, text)| {
            let text = text?;
            let text = text.trim_end_matches("one-as").trim_end_matches('-');
            Some((position, SCOPES.iter().find(|scope| scope.0 == text)))
        });
        let Some((position, Some(&(_, scope)))) = named else {
            return Err(self.error(span, "this takes the name of a scope, such as \"workgroup\""));
        };
        arguments.truncate(position);
        arguments.push(self.integer(UINT, scope as i128, span));
        self.overloaded_call(name, None, arguments, span)
    }

    /// The text of a string literal that has become a pointer.
    fn literal_text(&self, pointer: NodeId) -> Option<String> {
        let Kind::Address(first) = self.program[pointer].kind else { return None };
        let Kind::Element(array, _) = self.program[first].kind else { return None };
        let Initializer::Parts(parts) = self.program.known_initializer(array)? else { return None };
        let character = |(_, part): &(u32, Initializer)| match *part {
            Initializer::Value(node) => Some(char::from(self.integer_value(node)? as u8)),
            Initializer::Parts(_) => None,
        };
        parts.iter().map(character).collect()
    }

    /// `__builtin_convertvector` is the `convert_` function of its type.
    pub(crate) fn convert_vector(&mut self, value: NodeId, to: Ty, span: Span) -> Parse<NodeId> {
        let counts =
            [self.program[value].ty, to].map(|ty| self.program.types.numbers(ty).map(|it| it.1));
        if counts[0] != counts[1] || counts[0] < Some(2) {
            return Err(self.error(span, "this converts between vectors of one length"));
        }
        let name = format!("convert_{}", self.spell(to));
        let name = self.cursor.context.names.intern(&name);
        self.overloaded_call(name, None, Arguments::from_slice(&[value]), span)
    }
}
