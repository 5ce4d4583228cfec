//! Rewrites the operations that OpenCL has only as functions of its library, or not at all.
//!
//! ```text
//! %sum = wave_reduce<Add> %x       =>    %sum = library<sub_group_non_uniform_reduce_add> %x
//! %top = uhighest_bit %x           =>    %top = sub 31, (library<clz> %x)
//! ```

use lanec_cl_builtins::{Opcode, Overload, atomic_as_loop, raise};
use lanec_ir::{
    Builder, Copier, Module, Op, Operation, Type, Value, Values, atomic_opcode, rewrite_function,
};
use spirv::OpenclStd100Op::{vload_halfn, vstore_halfn, vstore_halfn_r};

pub(super) fn lower_operations(module: &mut Module) {
    separate_called_kernels(module);
    for id in module.functions.keys() {
        if module.functions[id].instructions.values().any(|each| needs_lowering(&each.operation)) {
            rewrite_function(
                module,
                id,
                &mut |copier: &mut Copier, builder: &mut Builder, instruction: Value| {
                    let operation = Some(copier.source[instruction]).filter(needs_lowering)?;
                    let operands = copier.operands(builder, instruction);
                    lower(builder, &operation, &operands)
                },
            );
        }
    }
}

/// An entry point cannot be called, so a kernel that is gets a copy.
fn separate_called_kernels(module: &mut Module) {
    let instructions =
        module.functions.values().flat_map(|function| function.instructions.values());
    let calls = instructions.filter(|each| each.operation.op == Op::Call);
    let callees: Vec<_> = calls.map(|call| call.operation.callee()).collect();
    for entry in module.entry_points.iter_mut().filter(|entry| callees.contains(&entry.function)) {
        let copy = module.functions[entry.function].clone();
        module.functions[entry.function].name.push_str(".body");
        entry.function = module.functions.push(copy);
    }
}

fn needs_lowering(operation: &Operation) -> bool {
    match operation.op {
        Op::Atomic => atomic_opcode(operation.atomic_op()).is_none(),
        Op::Saturate | Op::Fraction | Op::PackHalf | Op::UnpackHalf => true,
        Op::LowestBit | Op::UnsignedHighestBit | Op::SignedHighestBit => true,
        Op::LibraryRead | Op::LibraryEffect => wide_half_access(operation).is_some(),
        Op::WaveMatch | Op::WaveMultiPrefix | Op::QuadRead | Op::QuadSwap => false,
        op => op.category() == lanec_ir::Category::Wave,
    }
}

fn lower(builder: &mut Builder, operation: &Operation, operands: &[Value]) -> Option<Value> {
    Some(match (operation.op, operands) {
        (Op::Atomic, _) => atomic_as_loop(builder, operation, operands)?,
        (Op::LibraryRead | Op::LibraryEffect, _) => in_fours(builder, operation, operands)?,
        (op @ (Op::Saturate | Op::Fraction | Op::PackHalf | Op::UnpackHalf), _) => {
            lanec_opt::expand(builder, op, operands)
        }
        (Op::LowestBit | Op::UnsignedHighestBit | Op::SignedHighestBit, &[value]) => {
            bit_position(builder, operation.op, value)?
        }
        _ => raise(builder, operation, operands)?,
    })
}

fn bit_position(builder: &mut Builder, op: Op, mut value: Value) -> Option<Value> {
    let ty = builder.type_of(value);
    let top = u64::from(builder.module.types.component_type(ty).bits()) - 1;
    if op == Op::LowestBit {
        let zero = builder.zero(ty);
        let negated = builder.binary(Op::Subtract, zero, value);
        value = builder.binary(Op::And, value, negated);
    } else if op == Op::SignedHighestBit {
        let sign = builder.binary_with(Op::SignedShiftRight, value, top);
        value = builder.binary(Op::Xor, value, sign);
    }
    let leading =
        Overload::matching(builder, "clz", false, ty, &[value])?.build(builder, ty, &[value]);
    let top = builder.int(ty, top);
    let position = builder.binary(Op::Subtract, top, leading);
    Some(builder.resize(position, Type::I32, true))
}

/// A `vload_half` or `vstore_half` of more than four lanes, with their number.
fn wide_half_access(operation: &Operation) -> Option<(Overload, u32)> {
    let (overload, form) =
        Overload::of(operation).and_then(|overload| Some((overload, overload.form()?)))?;
    let is_half_access = matches!(form.opcode, Opcode::Extended(op) if [vload_halfn, vstore_halfn, vstore_halfn_r].contains(&op));
    (is_half_access && form.lanes() > 4).then_some((overload, form.lanes()))
}

/// These need only the alignment of one half, but PoCL moves eight with an instruction that faults unless they are
/// aligned as a whole. So wherever the address is computed, they move four at a time.
fn in_fours(builder: &mut Builder, operation: &Operation, operands: &[Value]) -> Option<Value> {
    let ((overload, lanes), &[ref stored @ .., index, pointer]) =
        (wide_half_access(operation)?, operands)
    else {
        return None;
    };
    if builder.function.parameters().contains(&pointer) {
        return None;
    }
    let name = overload.name().replace(&lanes.to_string(), "4");
    let result =
        if stored.is_empty() { builder.module.types.vector(Type::F32, 4) } else { Type::VOID };
    let (first, mut loaded) =
        (builder.binary_with(Op::Multiply, index, (lanes / 4).into()), Values::new());
    for piece in 0..lanes as u8 / 4 {
        let mut arguments: Values = stored
            .iter()
            .map(|&all| builder.swizzle(all, &[0, 1, 2, 3].map(|lane| 4 * piece + lane)))
            .collect();
        arguments.extend([builder.binary_with(Op::Add, first, piece.into()), pointer]);
        let value = Overload::matching(builder, &name, true, result, &arguments)?
            .call(builder, result, &arguments);
        loaded.extend(builder.parts(value));
    }
    Some(if stored.is_empty() { builder.vector(&loaded) } else { loaded[0] })
}
