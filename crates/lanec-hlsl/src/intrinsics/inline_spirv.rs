//! The functions of inline SPIR-V that give the entry point an execution mode.

use lanec_ir::{Op, SpirvItem, SpirvOperand};

use super::memory::constant_argument;
use super::{Call, nothing};
use crate::lower::{Lowerer, Place};

pub(super) fn execution_mode(lowerer: &mut Lowerer, call: &Call, takes_ids: bool) -> Place {
    let number = constant_argument(lowerer, call, 0).filter(|_| lowerer.require_spirv());
    let operands = (1..call.arguments.len()).map(|position| {
        let value = call.value(lowerer, position);
        let operation = lowerer.ir.function[value];
        if takes_ids && operation.op == Op::Specialized {
            return Some(SpirvOperand::Specialized(operation.global()));
        }
        let operand = if takes_ids { SpirvOperand::Constant } else { SpirvOperand::Literal };
        Some(operand(operation.ty, constant_argument(lowerer, call, position)?))
    });
    if let Some((number, operands)) = number.zip(operands.collect()) {
        lowerer.interface.modes.inline_modes.push(SpirvItem { number: number as u32, operands });
    }
    nothing(lowerer)
}
