//! A stage's inputs and outputs, whose components are named by constants, and texels, which hold a
//! 64-bit number as two words.

use lanec_ir::{Builder, Copier, Hint, ImageOperands, Op, Operation, Type, Value};
use lanec_opt::{emit_legal, reinterpret};

use super::DXIL;

/// Lowers an access to a component that is chosen at run time. Gives `None` for any other.
pub(super) fn lower_access(
    copier: &mut Copier,
    builder: &mut Builder,
    access: Value,
) -> Option<Value> {
    let operation = copier.source[access];
    let mut operands = copier.operands(builder, access);
    let step = Some(builder.function[operands[0]]).filter(|step| step.op == Op::Element)?;
    let (vector, &[pointer, index]) =
        (step.accessed_type(), builder.function.operands(operands[0]))
    else {
        return None;
    };
    if builder.module.types.is_aggregate(vector) || builder.function.scalar(index).is_some() {
        return None;
    }
    if operation.op != Op::Store {
        operands[0] = pointer;
        let whole = builder.instruction(Operation { ty: vector, ..operation }, &operands);
        let choice = Operation::new(Op::ExtractComponent, operation.ty);
        return Some(emit_legal(&DXIL, builder, choice, &[whole, index]));
    }
    for component in 0..builder.module.types.components(vector) {
        let number = builder.int(builder.type_of(index), component.into());
        let is_chosen = builder.compare(Op::Equal, index, number);
        builder.begin_if(is_chosen, Hint::None);
        let address = builder.element(pointer, vector, number);
        builder.instruction(operation, &[address, operands[1]]);
        builder.end();
    }
    Some(index)
}

/// Lowers a load, gather or store of 64-bit numbers. Gives `None` for any other image operation.
pub(super) fn lower_wide_texel(
    copier: &mut Copier,
    builder: &mut Builder,
    instruction: Value,
) -> Option<Value> {
    let source = copier.source;
    let operation = copier.source[instruction];
    let types = &builder.module.types;
    let has_status = types.is_aggregate(operation.ty);
    let texel = match operation.op {
        Op::ImageStore => source[ImageOperands::unpack(source, instruction).1.texel?].ty,
        Op::ImageLoad | Op::ImageGather if has_status => types.part(operation.ty, 0)?,
        Op::ImageLoad | Op::ImageGather => operation.ty,
        _ => return None,
    };
    let (scalar, count) = Some((types.component_type(texel), types.components(texel)))
        .filter(|it| it.0.bits() == 64)?;
    let mut operands = copier.operands(builder, instruction);
    if operation.op == Op::ImageStore {
        let position = operands.iter().rposition(|&operand| builder.type_of(operand) == texel)?;
        let numbers = builder.parts(operands[position]);
        let words = reinterpret(builder, &numbers, Type::I32);
        operands[position] = builder.vector(&words[..words.len().min(4)]);
        return Some(builder.instruction(operation, &operands));
    }
    let words = builder.module.types.vector(Type::I32, 4);
    let ty = if has_status { builder.module.types.tuple(&[words, Type::I32]) } else { words };
    let result = builder.instruction(Operation { ty, ..operation }, &operands);
    let words = if has_status { builder.extract(result, 0) } else { result };
    let words = builder.parts(words);
    let mut numbers = reinterpret(builder, &words, scalar);
    numbers.resize(count as usize, builder.undefined(scalar));
    let texel = builder.vector(&numbers);
    Some(if has_status {
        let status = builder.extract(result, 1);
        builder.construct(operation.ty, &[texel, status])
    } else {
        texel
    })
}
