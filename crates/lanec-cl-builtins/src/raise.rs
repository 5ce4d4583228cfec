//! Turns plain operations back into library instructions, for a writer whose target has them only
//! as functions.

use lanec_ir::{
    AtomicOp, Builder, Builtin, Hint, Op, Operation, Ordering, Reduction, Scope, Type, TypeData,
    Value, Values,
};

use crate::plain::{Plain, is_nonzero, widen_truth};
use crate::table::rows;
use crate::{Encoding, Overload};

/// Raises a work-item value, barrier, fence, atomic, wave operation or image query. Gives `None`
/// for any other operation, and for one that OpenCL has no function for.
pub fn raise(builder: &mut Builder, operation: &Operation, operands: &[Value]) -> Option<Value> {
    let ty = operation.ty;
    match (operation.op, operands) {
        (Op::Builtin, _) => variable(builder, operation.builtin(), ty),
        (Op::Barrier, &[waiting, scope, _, flags]) => barrier(builder, waiting, scope, flags),
        (Op::Fence, &[scope, ordering, flags]) => {
            explicit(builder, "atomic_work_item_fence", true, ty, &[flags, ordering], scope)
        }
        (Op::AtomicLoad, &[pointer, scope, ordering]) => {
            explicit(builder, "atomic_load_explicit", true, ty, &[pointer, ordering], scope)
        }
        (Op::AtomicStore, &[pointer, value, scope, ordering]) => {
            explicit(builder, "atomic_store_explicit", true, ty, &[pointer, value, ordering], scope)
        }
        (Op::Atomic, &[pointer, value, scope, ordering]) => {
            match atomic_name(operation.atomic_op()) {
                Some((name, is_signed)) => {
                    explicit(builder, name, is_signed, ty, &[pointer, value, ordering], scope)
                }
                None => loop_with(builder, operation, operands, |builder, operation, operands| {
                    raise(builder, &operation, operands)
                }),
            }
        }
        (Op::CompareExchange, &[pointer, expected, desired, scope, success, failure]) => {
            let slot = builder.local(ty);
            let success = Encoding::OPENCL_ORDERING.encode(builder, success);
            builder.store(slot, expected);
            let name = "atomic_compare_exchange_strong_explicit";
            explicit(
                builder,
                name,
                true,
                Type::BOOL,
                &[pointer, slot, desired, success, failure],
                scope,
            )?;
            Some(builder.load(slot, ty, lanec_ir::Flags::empty()))
        }
        (Op::ImageSize, &[image, ..]) => image_size(builder, ty, image, operands.get(1).copied()),
        (Op::ImageLevelCount, _) => call(builder, "get_image_num_mip_levels", true, ty, operands),
        (Op::ImageSampleCount, _) => call(builder, "get_image_num_samples", true, ty, operands),
        _ => wave(builder, operation, operands),
    }
}

fn call(
    builder: &mut Builder,
    name: &str,
    is_signed: bool,
    result: Type,
    arguments: &[Value],
) -> Option<Value> {
    Some(
        Overload::matching(builder, name, is_signed, result, arguments)?
            .call(builder, result, arguments),
    )
}

/// Calls an `_explicit` atomic. The last of `arguments` is an ordering, as the IR numbers it.
fn explicit(
    builder: &mut Builder,
    name: &str,
    is_signed: bool,
    result: Type,
    arguments: &[Value],
    scope: Value,
) -> Option<Value> {
    let mut arguments = Values::from_slice(arguments);
    let ordering = Encoding::OPENCL_ORDERING.encode(builder, arguments.pop()?);
    arguments.extend([ordering, Encoding::OPENCL_SCOPE.encode(builder, scope)]);
    call(builder, name, is_signed, result, &arguments)
}

fn variable(builder: &mut Builder, builtin: Builtin, ty: Type) -> Option<Value> {
    let (row, _) =
        rows().find(|(_, row)| matches!(row.plain, Plain::Variable(known) if known == builtin))?;
    let overload = Overload { row, variant: Default::default() };
    let address_bits = builder.module.address_bits();
    let signature = overload.signature(address_bits);
    let component_type = builder.module.types.component_type(ty);
    let declared = signature.result.ir(&mut builder.module.types, address_bits);
    let components = (0..builder.module.types.components(ty)).map(|component| {
        let dimension = signature.parameters.first().map(|_| builder.i32(component));
        let value = overload.call(builder, declared, dimension.as_slice());
        builder.resize(value, component_type, false)
    });
    let components: Values = components.collect();
    Some(builder.vector(&components))
}

fn barrier(builder: &mut Builder, waiting: Value, scope: Value, flags: Value) -> Option<Value> {
    let is = |value, scope: Scope| {
        builder.function.scalar(value).is_some_and(|scalar| scalar.bits == scope as u64)
    };
    let name = match (is(waiting, Scope::Wave), is(scope, Scope::Workgroup)) {
        (true, _) => "sub_group_barrier",
        (false, true) => return call(builder, "barrier", true, Type::VOID, &[flags]),
        (false, false) => "work_group_barrier",
    };
    let scope = Encoding::OPENCL_SCOPE.encode(builder, scope);
    call(builder, name, true, Type::VOID, &[flags, scope])
}

fn atomic_name(op: AtomicOp) -> Option<(&'static str, bool)> {
    use AtomicOp::*;
    let name = match op {
        Exchange => "atomic_exchange_explicit",
        Add | FloatAdd => "atomic_fetch_add_explicit",
        Subtract => "atomic_fetch_sub_explicit",
        And => "atomic_fetch_and_explicit",
        Or => "atomic_fetch_or_explicit",
        Xor => "atomic_fetch_xor_explicit",
        SignedMin | UnsignedMin | FloatMin => "atomic_fetch_min_explicit",
        SignedMax | UnsignedMax | FloatMax => "atomic_fetch_max_explicit",
        Nand | IncrementWrap | DecrementWrap => return None,
    };
    Some((name, !matches!(op, UnsignedMin | UnsignedMax)))
}

/// A compare-exchange loop for an `Atomic` that OpenCL lacks: nand, or a wrapping increment or
/// decrement.
pub fn atomic_as_loop(
    builder: &mut Builder,
    operation: &Operation,
    operands: &[Value],
) -> Option<Value> {
    loop_with(builder, operation, operands, |builder, operation, operands| {
        Some(builder.instruction(operation, operands))
    })
}

fn loop_with(
    builder: &mut Builder,
    operation: &Operation,
    operands: &[Value],
    emit: fn(&mut Builder, Operation, &[Value]) -> Option<Value>,
) -> Option<Value> {
    let (&[pointer, operand, scope, ordering], Op::Atomic) = (operands, operation.op) else {
        return None;
    };
    let op = Some(operation.atomic_op()).filter(|&op| atomic_name(op).is_none())?;
    let ty = operation.ty;
    let relaxed = builder.i32(Ordering::Relaxed as u32);
    let access = |op| Operation::new(op, ty).with_flags(operation.flags);
    let first = emit(builder, access(Op::AtomicLoad), &[pointer, scope, relaxed])?;
    let (construct, parameters) = builder.begin_loop(&[first], &[], Hint::None);
    let old = parameters[0];
    let zero = builder.zero(ty);
    let new = if op == AtomicOp::Nand {
        let both = builder.binary(Op::And, old, operand);
        builder.unary(Op::Not, both)
    } else if op == AtomicOp::IncrementWrap {
        let is_below = builder.compare(Op::UnsignedLess, old, operand);
        let next = builder.binary_with(Op::Add, old, 1);
        builder.select(is_below, next, zero)
    } else {
        let previous = builder.binary_with(Op::Subtract, old, 1);
        builder.binary(Op::UnsignedMin, previous, operand)
    };
    let seen =
        emit(builder, access(Op::CompareExchange), &[pointer, old, new, scope, ordering, relaxed])
            .unwrap_or(old);
    let has_succeeded = builder.compare(Op::Equal, seen, old);
    builder.begin_if(has_succeeded, Hint::None);
    builder.exit(construct, &[old]);
    builder.end();
    builder.continue_loop(construct, &[seen]);
    let next = builder.begin_continuing();
    builder.repeat(&next);
    builder.end().first().copied()
}

fn image_size(
    builder: &mut Builder,
    ty: Type,
    image: Value,
    level: Option<Value>,
) -> Option<Value> {
    let TypeData::Image(shape) = builder.module.types[builder.type_of(image)] else { return None };
    let component_type = builder.module.types.component_type(ty);
    let mut components = Values::new();
    for name in &["get_image_width", "get_image_height", "get_image_depth"][..shape.axes() as usize]
    {
        let mut size = call(builder, name, true, Type::I32, &[image])?;
        if let Some(level) = level
            .filter(|&level| builder.function.scalar(level).is_none_or(|level| level.bits != 0))
        {
            let halved = builder.binary(Op::UnsignedShiftRight, size, level);
            size = builder.binary_with(Op::UnsignedMax, halved, 1);
        }
        components.push(builder.resize(size, component_type, false));
    }
    if shape.arrayed {
        let layers =
            call(builder, "get_image_array_size", true, builder.module.address_type(), &[image])?;
        components.push(builder.resize(layers, component_type, false));
    }
    Some(builder.vector(&components))
}

fn wave(builder: &mut Builder, operation: &Operation, operands: &[Value]) -> Option<Value> {
    let reduction =
        matches!(operation.op, Op::WaveReduce | Op::WavePrefix).then(|| operation.reduction());
    let name = match operation.op {
        Op::WaveIsFirst => {
            return call(builder, "sub_group_elect", true, Type::I32, &[])
                .map(|each| is_nonzero(builder, each));
        }
        Op::WaveAll => "sub_group_non_uniform_all".into(),
        Op::WaveAny => "sub_group_non_uniform_any".into(),
        Op::WaveAllEqual => "sub_group_non_uniform_all_equal".into(),
        Op::WaveReadFirst => "sub_group_broadcast_first".into(),
        Op::WaveRead => "sub_group_shuffle".into(),
        Op::WaveReduce => format!("sub_group_non_uniform_reduce_{}", reduction_name(reduction?)),
        Op::WavePrefix => {
            format!("sub_group_non_uniform_scan_exclusive_{}", reduction_name(reduction?))
        }
        Op::WaveBallot | Op::WaveCount | Op::WavePrefixCount => {
            let number = widen_truth(builder, operands[0], Type::I32);
            let mask_type = builder.module.types.vector(Type::I32, 4);
            let mask = call(builder, "sub_group_ballot", true, mask_type, &[number])?;
            return match operation.op {
                Op::WaveBallot => Some(mask),
                Op::WaveCount => {
                    call(builder, "sub_group_ballot_bit_count", true, Type::I32, &[mask])
                }
                _ => call(builder, "sub_group_ballot_exclusive_scan", true, Type::I32, &[mask]),
            };
        }
        _ => return None,
    };
    let is_signed = !matches!(reduction, Some(Reduction::UnsignedMin | Reduction::UnsignedMax));
    let component_type = builder.module.types.component_type(operation.ty);
    let components = builder.parts(operands[0]).into_iter().map(|component| {
        let mut arguments = Values::from_slice(operands);
        arguments[0] = if builder.type_of(component) == Type::BOOL {
            widen_truth(builder, component, Type::I32)
        } else {
            component
        };
        let value = call(
            builder,
            &name,
            is_signed,
            if component_type == Type::BOOL { Type::I32 } else { component_type },
            &arguments,
        )?;
        Some(if component_type == Type::BOOL { is_nonzero(builder, value) } else { value })
    });
    let components: Values = components.collect::<Option<_>>()?;
    Some(builder.vector(&components))
}

fn reduction_name(reduction: Reduction) -> &'static str {
    use Reduction::*;
    match reduction {
        Add | FloatAdd => "add",
        Multiply | FloatMultiply => "mul",
        SignedMin | UnsignedMin | FloatMin => "min",
        SignedMax | UnsignedMax | FloatMax => "max",
        And => "and",
        Or => "or",
        Xor => "xor",
    }
}
