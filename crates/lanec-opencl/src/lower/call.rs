//! Calls of the program's functions and of built-ins.

use lanec_cl_builtins::{Overload, SpaceNumbers};
use lanec_ir::{Op, Operation, Type, Value, Values};
use lanec_source::Span;
use lanec_syntax::List;

use super::Lowerer;
use super::lvalue::Memory;
use super::operators::SQUARE_ROOT_ACCURACY;
use crate::program::{FunctionId, NodeId};
use crate::types::Ty;

impl Lowerer<'_, '_, '_> {
    /// Lowers a call. If it returns an aggregate, that is written to `result`.
    pub(super) fn call(
        &mut self,
        function: FunctionId,
        arguments: List<NodeId>,
        result: Option<Memory>,
        span: Span,
    ) -> Value {
        let program = self.program;
        let types = &self.program.types;
        let result_type = types.signatures[program[function].signature].result;
        if let Some(overload) = self.declared_builtin(function).filter(|_| result.is_none()) {
            return self.builtin(overload, arguments, result_type, span);
        }
        let mut operands: Values = result.iter().map(|memory| memory.address).collect();
        for &argument in &program[arguments] {
            let ty = program[argument].ty;
            operands.push(if types.is_aggregate(ty) {
                let source = self.aggregate(argument);
                let copy = self.local(ty, types.alignment(ty));
                self.copy(copy, source, ty);
                copy.address
            } else {
                self.value(argument)
            });
        }
        let ty = if result.is_some() { Type::VOID } else { self.value_type(result_type) };
        let callee = self.unit.function(self.builder.module, function, false);
        self.move_to(span);
        self.builder.instruction(Operation::new(Op::Call, ty).with_callee(callee), &operands)
    }

    /// The built-in that a program declares for itself and never defines.
    fn declared_builtin(&self, id: FunctionId) -> Option<Overload> {
        let function = &self.program[id];
        let types = &self.program.types;
        let address_bits = self.unit.options.address_bits;
        if function.definition.is_some() || !function.is_overloadable {
            return None;
        }
        let overload =
            Overload::demangled(&self.unit.symbol(id), SpaceNumbers::Spir, address_bits)?;
        (types.as_builtin(types.signatures[function.signature].result)?
            == overload.signature(address_bits).result)
            .then_some(overload)
    }

    pub(super) fn builtin(
        &mut self,
        overload: Overload,
        arguments: List<NodeId>,
        result: Ty,
        span: Span,
    ) -> Value {
        let operands: Values =
            self.program[arguments].iter().map(|&argument| self.value(argument)).collect();
        let ty = self.value_type(result);
        let first_new = self.builder.function.instructions.next_key();
        self.move_to(span);
        let value = overload.build(self.builder, ty, &operands);
        if value >= first_new && self.builder.function[value].op == Op::SquareRoot {
            self.builder.function[value].facts =
                self.accuracy(overload.number(), SQUARE_ROOT_ACCURACY);
        }
        value
    }
}
