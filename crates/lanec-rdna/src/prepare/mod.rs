//! The last passes on the IR, after which selection can take each operation by itself.

mod divisions;
mod loops;
mod small_arrays;

use lanec_ir::{
    Action, Builder, Copier, Function, FunctionId, Module, Op, Operations, TargetDescription, Type,
    Value,
};
use lanec_opt::{Lowering, Pass};

/// No arithmetic on vectors is left.
const DESCRIPTION: TargetDescription = {
    use Op::*;
    let on_bits = [CountBits, LowestBit, UnsignedHighestBit, ReverseBits];
    let rough = [Exp2, Log2, Exp, Log, Sin, Cos];
    let operations = Operations::NATIVE
        .with_types(Action::In32Bits, &on_bits, &[Type::I8, Type::I16, Type::I64])
        .with_types(Action::In32Bits, &rough, &[Type::F16, Type::F64])
        .with_types(Action::In32Bits, &[FloatDivide, FloatRemainder, SquareRoot], &[Type::F16]);
    TargetDescription {
        has_calls: true,
        has_vectors: false,
        operations,
        ..TargetDescription::BASIC
    }
};

pub(crate) fn prepare(module: &mut Module, functions: &[FunctionId]) {
    let mut has_small_locals = false;
    functions.iter().for_each(|&id| has_small_locals |= small_arrays::run(module, id));
    // This also takes the locals through which the device library gives its second results.
    if has_small_locals {
        lanec_opt::run_alone(
            module,
            Pass::Locals,
            &lanec_opt::Options { level: 3, target: &DESCRIPTION },
        );
    }
    functions.iter().for_each(|&id| lanec_opt::legalize(module, id, &DESCRIPTION, &mut Branching));
}

/// Writes the operations that need control flow, which selection cannot add.
struct Branching;

impl Lowering for Branching {
    fn applies(&self, module: &Module, function: &Function, instruction: Value) -> bool {
        loops::needs_loop(module, function, instruction)
            || divisions::may_be_short(function, instruction)
    }

    fn lower(
        &mut self,
        copier: &mut Copier,
        builder: &mut Builder,
        instruction: Value,
    ) -> Option<Value> {
        if !self.applies(builder.module, copier.source, instruction) {
            return None;
        }
        let operation = copier.source[instruction];
        let operands = copier.operands(builder, instruction);
        Some(match divisions::may_be_short(copier.source, instruction) {
            true => divisions::with_short_path(builder, operation.op, [operands[0], operands[1]]),
            false => loops::write(builder, operation, &operands),
        })
    }
}
