//! Wave operations that core Vulkan lacks.
//!
//! Those on partitions become a loop in which the lanes that agree with the first one finish and
//! leave:
//!
//! ```text
//! loop { same = key == wave_read_first(key); result = ...; if same { exit result } }
//! ```
//!
//! The wave operation stands before the branch, so that no driver can move it out of the loop with
//! the exit.

use lanec_ir::{Builder, Hint, Op, Operation, Type, Value};

fn for_each_partition(
    builder: &mut Builder,
    key: Value,
    finish: impl FnOnce(&mut Builder, Value) -> Value,
) -> Value {
    let (repetition, _) = builder.begin_loop(&[], &[], Hint::None);
    let first = builder.unary(Op::WaveReadFirst, key);
    let equal = builder.compare(Op::Equal, key, first);
    let lanes = builder.parts(equal);
    let is_same = lanes[1..].iter().fold(lanes[0], |all, &lane| builder.binary(Op::And, all, lane));
    let result = finish(builder, is_same);
    builder.begin_if(is_same, Hint::None);
    builder.exit(repetition, &[result]);
    builder.end();
    builder.end()[0]
}

pub(super) fn matching_lanes(
    builder: &mut Builder,
    operation: Operation,
    operands: &[Value],
) -> Value {
    let lane = builder.module.types.component_type(builder.type_of(operands[0]));
    let key = match Type::int(lane.bits()).filter(|_| lane.is_float()) {
        Some(bits) => builder.convert(Op::Bitcast, operands[0], bits),
        None => operands[0],
    };
    for_each_partition(builder, key, |builder, is_same| {
        builder.emit(Op::WaveBallot, operation.ty, &[is_same])
    })
}

pub(super) fn prefix_by_partition(
    builder: &mut Builder,
    operation: Operation,
    operands: &[Value],
) -> Value {
    // The masks of one partition may differ in lanes that are not active.
    let always = builder.bool(true);
    let active = builder.emit(Op::WaveBallot, builder.type_of(operands[1]), &[always]);
    let partition = builder.binary(Op::And, operands[1], active);
    for_each_partition(builder, partition, |builder, is_same| {
        let reduction = operation.reduction();
        let lane = builder.module.types.component_type(operation.ty);
        let identity = builder.int(operation.ty, reduction.identity(lane).bits);
        let contribution = builder.select(is_same, operands[0], identity);
        builder.instruction(Operation { op: Op::WavePrefix, ..operation }, &[contribution])
    })
}

/// Reads all four lanes, since Vulkan wants the same index throughout the wave.
pub(super) fn quad_read_at_run_time(
    builder: &mut Builder,
    operation: Operation,
    operands: &[Value],
) -> Value {
    let indices = [0, 1, 2, 3].map(|lane| builder.i32(lane));
    let values = indices.map(|index| builder.instruction(operation, &[operands[0], index]));
    (1..4).fold(values[0], |chosen, lane| {
        let is_wanted = builder.compare(Op::Equal, operands[1], indices[lane]);
        builder.select(is_wanted, values[lane], chosen)
    })
}
