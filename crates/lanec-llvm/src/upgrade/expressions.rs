//! Turns the constant expressions that LLVM has retired, such as `zext` and `icmp`, into
//! instructions.
//!
//! They go to the start of the entry block, which serves every use, even in a `phi`.

use lanec_source::Span;

use crate::tree::{
    BinaryOperator, Cast, ConstantKind, Function, Instruction, LocalData, Locals, Module, Opcode,
    Value,
};

pub(super) fn upgrade(module: &mut Module, function: &mut Function) {
    let mut hoisted = Vec::new();
    for instruction in function.blocks.values_mut().flat_map(|block| &mut block.instructions) {
        for operand in &mut instruction.operation.operands {
            hoist(module, operand, instruction.span, &mut function.locals, &mut hoisted);
        }
    }
    if let Some(&entry) = function.layout.first() {
        function.blocks[entry].instructions.splice(..0, hoisted);
    }
}

fn is_retired(opcode: &Opcode) -> bool {
    use Cast::{AddrSpaceCast, Bitcast, IntToPtr, PtrToAddr, PtrToInt, Trunc};
    match opcode {
        Opcode::Cast(cast) => {
            !matches!(cast, Trunc | PtrToInt | PtrToAddr | IntToPtr | Bitcast | AddrSpaceCast)
        }
        Opcode::Binary(operator) => {
            !matches!(operator, BinaryOperator::Add | BinaryOperator::Sub | BinaryOperator::Xor)
        }
        Opcode::IntegerCompare(_)
        | Opcode::FloatCompare(_)
        | Opcode::Select
        | Opcode::FloatNegate => true,
        _ => false,
    }
}

fn hoist(
    module: &Module,
    value: &mut Value,
    span: Span,
    locals: &mut Locals,
    hoisted: &mut Vec<Instruction>,
) {
    let Value::Constant(constant) = *value else { return };
    let ConstantKind::Expression(operation) = &module.constants[constant].kind else { return };
    let mut operation = (**operation).clone();
    let count = hoisted.len();
    for operand in &mut operation.operands {
        hoist(module, operand, span, locals, hoisted);
    }
    if hoisted.len() > count || is_retired(&operation.opcode) {
        let result = locals.push(LocalData { name: None, ty: module.constants[constant].ty });
        hoisted.push(Instruction::new(Some(result), operation, span));
        *value = Value::Local(result);
    }
}
