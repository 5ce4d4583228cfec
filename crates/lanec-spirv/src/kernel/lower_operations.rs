//! Rewrites the operations that OpenCL has only as functions of its library, or not at all.
//!
//! ```text
//! %sum = wave_reduce<Add> %x       =>    %sum = library<sub_group_non_uniform_reduce_add> %x
//! %top = uhighest_bit %x           =>    %top = sub 31, (library<clz> %x)
//! ```

use lanec_cl_builtins::{Identity, Overload, atomic_as_loop, raise};
use lanec_ir::{
    Action, Builder, Category, Copier, Function, Module, Op, Operation, Operations,
    TargetDescription, Type, Value, Values, atomic_opcode,
};
use lanec_opt::Lowering;
use spirv::OpenclStd100Op::{vload_halfn, vstore_halfn, vstore_halfn_r};

pub const DESCRIPTION: TargetDescription = TargetDescription {
    has_calls: true,
    merges_handles: false,
    operations: Operations::NATIVE
        .with(Action::Expand, &[Op::Saturate, Op::Fraction, Op::PackHalf, Op::UnpackHalf])
        .with(Action::Expand, &[Op::SignedDot4Add, Op::UnsignedDot4Add]),
    ..TargetDescription::BASIC
};

struct AsLibraryCalls;

impl Lowering for AsLibraryCalls {
    fn applies(&self, _: &Module, function: &Function, instruction: Value) -> bool {
        needs_lowering(&function[instruction])
    }

    fn lower(
        &mut self,
        copier: &mut Copier,
        builder: &mut Builder,
        instruction: Value,
    ) -> Option<Value> {
        let operation = Some(copier.source[instruction]).filter(needs_lowering)?;
        let operands = copier.operands(builder, instruction);
        match operation.op {
            Op::Atomic => atomic_as_loop(builder, &operation, &operands),
            Op::LibraryRead | Op::LibraryEffect => in_fours(builder, &operation, &operands),
            op if op.category() == Category::Wave => raise(builder, &operation, &operands),
            op => bit_position(builder, op, operands[0]),
        }
    }
}

pub(super) fn lower_operations(module: &mut Module) {
    separate_called_kernels(module);
    for id in module.functions.keys() {
        lanec_opt::legalize(module, id, &DESCRIPTION, &mut AsLibraryCalls);
    }
}

/// Copies each kernel that is also called, since an entry point cannot be.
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

        Op::LowestBit | Op::UnsignedHighestBit | Op::SignedHighestBit => true,
        Op::LibraryRead | Op::LibraryEffect => wide_half_access(operation).is_some(),
        Op::WaveMatch | Op::WaveMultiPrefix | Op::QuadRead | Op::QuadSwap => false,
        op => op.category() == Category::Wave,
    }
}

fn bit_position(builder: &mut Builder, op: Op, mut value: Value) -> Option<Value> {
    let ty = builder.type_of(value);
    let top = u64::from(builder.module.types.component_type(ty).bits()) - 1;
    if op == Op::LowestBit {
        let zero = builder.zero(ty);
        let negated = builder.binary(Op::Subtract, zero, value);
        value = builder.binary(Op::And, value, negated);
    } else if op == Op::SignedHighestBit {
        value = lanec_opt::differing_from_sign(builder, value);
    }
    let leading =
        Overload::matching(builder, "clz", false, ty, &[value])?.build(builder, ty, &[value]);
    let top = builder.int(ty, top);
    let position = builder.binary(Op::Subtract, top, leading);
    Some(builder.resize(position, Type::I32, true))
}

/// Recognises a `vload_half` or `vstore_half` of more than four components, and gives their number.
fn wide_half_access(operation: &Operation) -> Option<(Overload, u32)> {
    let overload = Overload::of(operation)?;
    let is_half_access = matches!(
        overload.identity()?,
        Identity::Standard(vload_halfn | vstore_halfn | vstore_halfn_r)
    );
    let count = overload.form()?.components();
    (is_half_access && count > 4).then_some((overload, count))
}

/// Splits such an access into groups of four. It needs only the alignment of one half, but PoCL
/// moves eight with an instruction that faults unless they are aligned as a whole.
fn in_fours(builder: &mut Builder, operation: &Operation, operands: &[Value]) -> Option<Value> {
    let (overload, components) = wide_half_access(operation)?;
    let &[ref stored @ .., index, pointer] = operands else { return None };
    if builder.function.parameters().contains(&pointer) {
        return None;
    }
    let of_four = overload.with_components(4)?;
    let result =
        if stored.is_empty() { builder.module.types.vector(Type::F32, 4) } else { Type::VOID };
    let first = builder.binary_with(Op::Multiply, index, (components / 4).into());
    let mut loaded = Values::new();
    for piece in 0..components as u8 / 4 {
        let mut arguments: Values = stored
            .iter()
            .map(|&all| builder.swizzle(all, &[0, 1, 2, 3].map(|component| 4 * piece + component)))
            .collect();
        arguments.extend([builder.binary_with(Op::Add, first, piece.into()), pointer]);
        let value = of_four.call(builder, result, &arguments);
        loaded.extend(builder.parts(value));
    }
    Some(if stored.is_empty() { builder.vector(&loaded) } else { loaded[0] })
}
