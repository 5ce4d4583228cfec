//! Turns long vectors into arrays of scalars, for the targets that have no such vectors.
//!
//! ```text
//! %s: f32x6 = fadd %a, %b   =>   %s: [6 x f32] = construct (fadd %a.0, %b.0), (fadd %a.1, %b.1), ...
//! ```
//!
//! First each operation on a long vector is split, until all that is left of them is what an array
//! allows too. Then the types themselves change.

use lanec_ir::{
    AddressSpace, Builder, Copier, Flags, Module, Op, Operation, TargetDescription, Type, Value,
    Values, rewrite_function,
};

use crate::legalize::{expansions::expand, vectors};

pub(crate) fn lower_long_vectors(module: &mut Module) {
    for id in module.functions.keys() {
        rewrite_function(module, id, &mut split);
    }
    module.types.make_long_vectors_arrays();
}

fn split(copier: &mut Copier, builder: &mut Builder, instruction: Value) -> Option<Value> {
    let operation = copier.source[instruction];
    let operand_types = copier.source.operands(instruction).iter().map(|&it| copier.source[it].ty);
    let mut all_types = operand_types.chain([operation.ty]);
    let vector = all_types.find(|&ty| builder.module.types.is_long_vector(ty))?;
    let operands = copier.operands(builder, instruction);
    builder.float_freedoms = operation.flags & Flags::FLOAT_FREEDOMS;
    match operation.op {
        Op::Load | Op::Store => split_access(builder, operation, &operands, vector),
        Op::Dot => Some(expand(builder, Op::Dot, &operands)),
        _ => vectors::must_split(&operation, vector, true)
            .then(|| vectors::split(&TargetDescription::BASIC, builder, operation, &operands)),
    }
}

/// Only the program's own memory takes a whole array at once.
fn split_access(
    builder: &mut Builder,
    access: Operation,
    operands: &[Value],
    vector: Type,
) -> Option<Value> {
    let types = &builder.module.types;
    let pointer = operands[0];
    if let AddressSpace::Function | AddressSpace::Private = types.space(builder.type_of(pointer))? {
        return None;
    }
    let (scalar, count) = (types.component_type(vector), types.components(vector));
    let size = types.size(scalar) as u32;
    let access = access.with_alignment(access.alignment().min(size));
    let component = |index: u32| {
        let address = match *builder.function.operands(pointer) {
            [buffer, offset] if builder.function[pointer].op == Op::ByteAddress => {
                let offset = builder.binary_with(Op::Add, offset, (index * size).into());
                builder.emit(Op::ByteAddress, builder.type_of(pointer), &[buffer, offset])
            }
            _ => builder.part_address(pointer, vector, index),
        };
        match operands.get(1) {
            Some(&stored) => {
                let stored = builder.extract(stored, index);
                builder.instruction(access, &[address, stored])
            }
            None => builder.instruction(Operation { ty: scalar, ..access }, &[address]),
        }
    };
    let components: Values = (0..count).map(component).collect();
    Some(if access.op == Op::Load { builder.vector(&components) } else { components[0] })
}
