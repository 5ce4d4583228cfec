//! Work-item functions, barriers, and what the items of a work-group or sub-group do together. See
//! <https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_C.html#work-item-functions>.

use lanec_ir::{Builtin, Op, Ordering, Reduction, Scope};
use spirv::Capability::{self, *};
use spirv::{BuiltIn, Op as Core};

use crate::Operand::{self, *};
use crate::plain::groups as plain;
use crate::row::sets::*;
use crate::row::{Row, row};
use crate::variant::Axis;
use crate::{Adaptation, Number, Opcode};

const WORKGROUP: Operand = Constant(spirv::Scope::Workgroup as u32);
const CLUSTERED: Operand = Literal(spirv::GroupOperation::ClusteredReduce as u32);
const ACQUIRE: u32 = spirv::MemorySemantics::ACQUIRE.bits();
const RELEASE: u32 = spirv::MemorySemantics::RELEASE.bits();

const fn per_dimension(name: &'static str, builtin: Builtin, variable: BuiltIn) -> Row {
    row(name, "size (uint)").variable(builtin, variable)
}

const fn lane_mask(name: &'static str, variable: BuiltIn) -> Row {
    row(name, "uint.4 ()").opcode(Opcode::Variable(variable)).needs(&[GroupNonUniformBallot])
}

const fn group(name: &'static str, signature: &'static str, op: Core) -> Row {
    row(name, signature)
        .vary(Axis::GROUP, BOTH)
        .core(op)
        .operands(&[GroupScope, Rest(0)])
        .needs(&[Groups])
        .effect()
}

const fn sub_group(
    name: &'static str,
    signature: &'static str,
    op: Core,
    needs: &'static [Capability],
) -> Row {
    group(name, signature, op).vary(Axis::GROUP, SUB_GROUP).needs(needs)
}

const fn vote(row: Row) -> Row {
    row.operands(&[GroupScope, Truth(0)]).adapts(Adaptation::Truth)
}

const fn scan(name: &'static str, types: u16, ops: [Core; 3], needs: &'static [Capability]) -> Row {
    let row =
        group(name, "T (T)", ops[0]).types(types).vary(Axis::SCAN, ALL_THREE).core_by_type(ops);
    row.operands(&[GroupScope, GroupOperation, Rest(0)]).needs(needs)
}

const fn basic_scan(name: &'static str, ops: [Core; 3]) -> Row {
    scan(name, NUMBERS, ops, &[Groups]).vary(Axis::GROUP, ALL_THREE)
}

const fn logical_scan(name: &'static str, op: Core, needs: &'static [Capability]) -> Row {
    let row = scan(name, only(Number::Int), [op; 3], needs);
    row.operands(&[GroupScope, GroupOperation, Truth(0)]).adapts(Adaptation::Truth)
}

const fn non_uniform(name: &'static str, types: u16, ops: [Core; 3]) -> Row {
    scan(name, types, ops, &[GroupNonUniformArithmetic]).vary(Axis::GROUP, SUB_GROUP)
}

const fn non_uniform_logical(name: &'static str, op: Core) -> Row {
    logical_scan(name, op, &[GroupNonUniformArithmetic]).vary(Axis::GROUP, SUB_GROUP)
}

const fn clustered(name: &'static str, types: u16, ops: [Core; 3]) -> Row {
    let row = sub_group(name, "T (T, uint)", ops[0], &[GroupNonUniformClustered]).types(types);
    row.core_by_type(ops).operands(&[GroupScope, CLUSTERED, Rest(0)])
}

const fn clustered_logical(name: &'static str, op: Core) -> Row {
    let row = clustered(name, only(Number::Int), [op; 3]);
    row.operands(&[GroupScope, CLUSTERED, Truth(0), Argument(1)]).adapts(Adaptation::Truth)
}

const fn split_barrier(
    name: &'static str,
    signature: &'static str,
    op: Core,
    operands: &'static [Operand],
) -> Row {
    row(name, signature).core(op).operands(operands).needs(&[SplitBarrierINTEL]).effect()
}

const fn intel_shuffle(name: &'static str, signature: &'static str, op: Core) -> Row {
    row(name, signature)
        .types(NUMBERS)
        .components(ANY_LENGTH)
        .core(op)
        .needs(&[SubgroupShuffleINTEL])
        .effect()
}

const fn block(
    name: &'static str,
    signature: &'static str,
    op: Core,
    needs: &'static [Capability],
) -> Row {
    row(name, signature).types(UNSIGNED).components(EVEN | 1).core(op).needs(needs).effect()
}

const fn buffer_block(name: &'static str, is_read: bool, types: u16) -> Row {
    let (signature, op) = match is_read {
        true => ("T.n (any const T *)", Core::SubgroupBlockReadINTEL),
        false => ("void (any T *, T.n)", Core::SubgroupBlockWriteINTEL),
    };
    block(name, signature, op, &[SubgroupBufferBlockIOINTEL]).types(types).spaces(GLOBAL | LOCAL)
}

const fn image_block(name: &'static str, is_read: bool, types: u16) -> Row {
    let (signature, op, access) = match is_read {
        true => ("T.n (image, int.2)", Core::SubgroupImageBlockReadINTEL, MAY_READ),
        false => ("void (image, int.2, T.n)", Core::SubgroupImageBlockWriteINTEL, MAY_WRITE),
    };
    block(name, signature, op, &[SubgroupImageBlockIOINTEL]).types(types).images(IMAGE_2D, access)
}

const UINT: u16 = only(Number::UInt);
const ADD: [Core; 3] =
    [Core::GroupNonUniformIAdd, Core::GroupNonUniformIAdd, Core::GroupNonUniformFAdd];
const MULTIPLY: [Core; 3] =
    [Core::GroupNonUniformIMul, Core::GroupNonUniformIMul, Core::GroupNonUniformFMul];
const MIN: [Core; 3] =
    [Core::GroupNonUniformSMin, Core::GroupNonUniformUMin, Core::GroupNonUniformFMin];
const MAX: [Core; 3] =
    [Core::GroupNonUniformSMax, Core::GroupNonUniformUMax, Core::GroupNonUniformFMax];
const UNIFORM: &[Capability] = &[GroupUniformArithmeticKHR];
const BALLOT: &[Capability] = &[GroupNonUniformBallot];
const VOTE: &[Capability] = &[GroupNonUniformVote];
const MEDIA: &[Capability] = &[SubgroupImageMediaBlockIOINTEL];

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    per_dimension("get_global_id", Builtin::GlobalId, BuiltIn::GlobalInvocationId),
    per_dimension("get_local_id", Builtin::LocalId, BuiltIn::LocalInvocationId),
    per_dimension("get_group_id", Builtin::GroupId, BuiltIn::WorkgroupId),
    per_dimension("get_global_size", Builtin::GlobalSize, BuiltIn::GlobalSize),
    per_dimension("get_local_size", Builtin::GroupSize, BuiltIn::WorkgroupSize),
    per_dimension("get_enqueued_local_size", Builtin::EnqueuedGroupSize, BuiltIn::EnqueuedWorkgroupSize).since(200),
    per_dimension("get_num_groups", Builtin::GroupCount, BuiltIn::NumWorkgroups),
    per_dimension("get_global_offset", Builtin::GlobalOffset, BuiltIn::GlobalOffset),
    row("get_work_dim", "uint ()").variable(Builtin::Dimensions, BuiltIn::WorkDim),
    row("get_global_linear_id", "size ()").variable(Builtin::GlobalIndex, BuiltIn::GlobalLinearId).since(200),
    row("get_local_linear_id", "size ()").variable(Builtin::LocalIndex, BuiltIn::LocalInvocationIndex).since(200),
    row("get_sub_group_size", "uint ()").variable(Builtin::LaneCount, BuiltIn::SubgroupSize),
    row("get_max_sub_group_size", "uint ()").variable(Builtin::MaxLaneCount, BuiltIn::SubgroupMaxSize),
    row("get_num_sub_groups", "uint ()").variable(Builtin::WaveCount, BuiltIn::NumSubgroups),
    row("get_enqueued_num_sub_groups", "uint ()").variable(Builtin::EnqueuedWaveCount, BuiltIn::NumEnqueuedSubgroups),
    row("get_sub_group_id", "uint ()").variable(Builtin::WaveIndex, BuiltIn::SubgroupId),
    row("get_sub_group_local_id", "uint ()").variable(Builtin::LaneIndex, BuiltIn::SubgroupLocalInvocationId),
    lane_mask("get_sub_group_eq_mask", BuiltIn::SubgroupEqMask),
    lane_mask("get_sub_group_ge_mask", BuiltIn::SubgroupGeMask),
    lane_mask("get_sub_group_gt_mask", BuiltIn::SubgroupGtMask),
    lane_mask("get_sub_group_le_mask", BuiltIn::SubgroupLeMask),
    lane_mask("get_sub_group_lt_mask", BuiltIn::SubgroupLtMask),

    row("barrier", "void (uint)").effect().lowers(|call| plain::barrier(call, Scope::Workgroup)),
    row("work_group_barrier", "void (uint, scope?)").vary(Axis::OPTIONAL, BOTH).since(200).effect()
        .lowers(|call| plain::barrier(call, Scope::Workgroup)),
    row("sub_group_barrier", "void (uint, scope?)").vary(Axis::OPTIONAL, BOTH).effect()
        .lowers(|call| plain::barrier(call, Scope::Wave)),
    row("mem_fence", "void (uint)").effect().lowers(|call| plain::fence(call, Ordering::AcquireRelease)),
    row("read_mem_fence", "void (uint)").effect().lowers(|call| plain::fence(call, Ordering::Acquire)),
    row("write_mem_fence", "void (uint)").effect().lowers(|call| plain::fence(call, Ordering::Release)),
    row("atomic_work_item_fence", "void (uint, order, scope)").since(200).effect().lowers(plain::explicit_fence),
    split_barrier("intel_work_group_barrier_arrive", "void (uint)", Core::ControlBarrierArriveINTEL,
        &[WORKGROUP, WORKGROUP, Semantics(0, RELEASE)]),
    split_barrier("intel_work_group_barrier_arrive", "void (uint, scope)", Core::ControlBarrierArriveINTEL,
        &[WORKGROUP, MemoryScope(1), Semantics(0, RELEASE)]),
    split_barrier("intel_work_group_barrier_wait", "void (uint)", Core::ControlBarrierWaitINTEL,
        &[WORKGROUP, WORKGROUP, Semantics(0, ACQUIRE)]),
    split_barrier("intel_work_group_barrier_wait", "void (uint, scope)", Core::ControlBarrierWaitINTEL,
        &[WORKGROUP, MemoryScope(1), Semantics(0, ACQUIRE)]),

    // These need all work-items of the group, and fewer capabilities than the IR's wave operations
    // do.
    vote(group("{group}_all", "int (int)", Core::GroupAll)),
    vote(group("{group}_any", "int (int)", Core::GroupAny)),
    group("{group}_broadcast", "T.n (T.n, uint)", Core::GroupBroadcast).types(NUMBERS).components(ANY_LENGTH)
        .vary(Axis::GROUP, 0b110).operands(&[GroupScope, Argument(0), Vector(1)]),
    group("work_group_broadcast", "T (T, size, size?, size??)", Core::GroupBroadcast).types(NUMBERS)
        .vary(Axis::GROUP, 1).vary(Axis::OPTIONAL, ALL_THREE).operands(&[GroupScope, Argument(0), Vector(1)]),
    basic_scan("{group}_{scan}_add", [Core::GroupIAdd, Core::GroupIAdd, Core::GroupFAdd]),
    basic_scan("{group}_{scan}_min", [Core::GroupSMin, Core::GroupUMin, Core::GroupFMin]),
    basic_scan("{group}_{scan}_max", [Core::GroupSMax, Core::GroupUMax, Core::GroupFMax]),
    scan("{group}_{scan}_mul", NUMBERS, [Core::GroupIMulKHR, Core::GroupIMulKHR, Core::GroupFMulKHR], UNIFORM),
    scan("{group}_{scan}_and", INTEGERS, [Core::GroupBitwiseAndKHR; 3], UNIFORM),
    scan("{group}_{scan}_or", INTEGERS, [Core::GroupBitwiseOrKHR; 3], UNIFORM),
    scan("{group}_{scan}_xor", INTEGERS, [Core::GroupBitwiseXorKHR; 3], UNIFORM),
    logical_scan("{group}_{scan}_logical_and", Core::GroupLogicalAndKHR, UNIFORM),
    logical_scan("{group}_{scan}_logical_or", Core::GroupLogicalOrKHR, UNIFORM),
    logical_scan("{group}_{scan}_logical_xor", Core::GroupLogicalXorKHR, UNIFORM),

    sub_group("sub_group_elect", "int ()", Core::GroupNonUniformElect, &[GroupNonUniform]).adapts(Adaptation::Truth)
        .lowers(|call| plain::vote(call, Op::WaveIsFirst)),
    vote(sub_group("sub_group_non_uniform_all", "int (int)", Core::GroupNonUniformAll, VOTE))
        .lowers(|call| plain::vote(call, Op::WaveAll)),
    vote(sub_group("sub_group_non_uniform_any", "int (int)", Core::GroupNonUniformAny, VOTE))
        .lowers(|call| plain::vote(call, Op::WaveAny)),
    sub_group("sub_group_non_uniform_all_equal", "int (T)", Core::GroupNonUniformAllEqual, VOTE).types(NUMBERS)
        .adapts(Adaptation::Truth).lowers(|call| plain::vote(call, Op::WaveAllEqual)),

    sub_group("sub_group_non_uniform_broadcast", "T.n (T.n, uint)", Core::GroupNonUniformBroadcast, BALLOT)
        .types(NUMBERS).components(ANY_LENGTH),
    sub_group("sub_group_broadcast_first", "T (T)", Core::GroupNonUniformBroadcastFirst, BALLOT).types(NUMBERS)
        .is(Op::WaveReadFirst),
    sub_group("sub_group_ballot", "uint.4 (int)", Core::GroupNonUniformBallot, BALLOT).operands(&[GroupScope, Truth(0)])
        .lowers(plain::ballot),
    sub_group("sub_group_inverse_ballot", "int (uint.4)", Core::GroupNonUniformInverseBallot, BALLOT)
        .adapts(Adaptation::Truth),
    sub_group("sub_group_ballot_bit_extract", "int (uint.4, uint)", Core::GroupNonUniformBallotBitExtract, BALLOT)
        .adapts(Adaptation::Truth),
    sub_group("sub_group_ballot_{count}", "uint (uint.4)", Core::GroupNonUniformBallotBitCount, BALLOT)
        .vary(Axis::SCAN, ALL_THREE).operands(&[GroupScope, GroupOperation, Rest(0)]),
    sub_group("sub_group_ballot_find_lsb", "uint (uint.4)", Core::GroupNonUniformBallotFindLSB, BALLOT),
    sub_group("sub_group_ballot_find_msb", "uint (uint.4)", Core::GroupNonUniformBallotFindMSB, BALLOT),

    non_uniform("sub_group_non_uniform_{scan}_add", NUMBERS, ADD)
        .lowers(|call| plain::scan(call, [Reduction::Add, Reduction::Add, Reduction::FloatAdd])),
    non_uniform("sub_group_non_uniform_{scan}_mul", NUMBERS, MULTIPLY)
        .lowers(|call| plain::scan(call, [Reduction::Multiply, Reduction::Multiply, Reduction::FloatMultiply])),
    non_uniform("sub_group_non_uniform_{scan}_min", NUMBERS, MIN)
        .lowers(|call| plain::scan(call, [Reduction::SignedMin, Reduction::UnsignedMin, Reduction::FloatMin])),
    non_uniform("sub_group_non_uniform_{scan}_max", NUMBERS, MAX)
        .lowers(|call| plain::scan(call, [Reduction::SignedMax, Reduction::UnsignedMax, Reduction::FloatMax])),
    non_uniform("sub_group_non_uniform_{scan}_and", INTEGERS, [Core::GroupNonUniformBitwiseAnd; 3])
        .lowers(|call| plain::scan(call, [Reduction::And; 3])),
    non_uniform("sub_group_non_uniform_{scan}_or", INTEGERS, [Core::GroupNonUniformBitwiseOr; 3])
        .lowers(|call| plain::scan(call, [Reduction::Or; 3])),
    non_uniform("sub_group_non_uniform_{scan}_xor", INTEGERS, [Core::GroupNonUniformBitwiseXor; 3])
        .lowers(|call| plain::scan(call, [Reduction::Xor; 3])),
    non_uniform_logical("sub_group_non_uniform_{scan}_logical_and", Core::GroupNonUniformLogicalAnd),
    non_uniform_logical("sub_group_non_uniform_{scan}_logical_or", Core::GroupNonUniformLogicalOr),
    non_uniform_logical("sub_group_non_uniform_{scan}_logical_xor", Core::GroupNonUniformLogicalXor),
    clustered("sub_group_clustered_reduce_add", NUMBERS, ADD),
    clustered("sub_group_clustered_reduce_mul", NUMBERS, MULTIPLY),
    clustered("sub_group_clustered_reduce_min", NUMBERS, MIN),
    clustered("sub_group_clustered_reduce_max", NUMBERS, MAX),
    clustered("sub_group_clustered_reduce_and", INTEGERS, [Core::GroupNonUniformBitwiseAnd; 3]),
    clustered("sub_group_clustered_reduce_or", INTEGERS, [Core::GroupNonUniformBitwiseOr; 3]),
    clustered("sub_group_clustered_reduce_xor", INTEGERS, [Core::GroupNonUniformBitwiseXor; 3]),
    clustered_logical("sub_group_clustered_reduce_logical_and", Core::GroupNonUniformLogicalAnd),
    clustered_logical("sub_group_clustered_reduce_logical_or", Core::GroupNonUniformLogicalOr),
    clustered_logical("sub_group_clustered_reduce_logical_xor", Core::GroupNonUniformLogicalXor),

    sub_group("sub_group_shuffle", "T (T, uint)", Core::GroupNonUniformShuffle, &[GroupNonUniformShuffle])
        .types(NUMBERS).is(Op::WaveRead),
    sub_group("sub_group_shuffle_xor", "T (T, uint)", Core::GroupNonUniformShuffleXor, &[GroupNonUniformShuffle])
        .types(NUMBERS),
    sub_group("sub_group_shuffle_up", "T (T, uint)", Core::GroupNonUniformShuffleUp, &[GroupNonUniformShuffleRelative])
        .types(NUMBERS),
    sub_group("sub_group_shuffle_down", "T (T, uint)", Core::GroupNonUniformShuffleDown,
        &[GroupNonUniformShuffleRelative]).types(NUMBERS),
    sub_group("sub_group_rotate", "T (T, int)", Core::GroupNonUniformRotateKHR, &[GroupNonUniformRotateKHR])
        .types(NUMBERS),
    sub_group("sub_group_clustered_rotate", "T (T, int, uint)", Core::GroupNonUniformRotateKHR,
        &[GroupNonUniformRotateKHR]).types(NUMBERS),

    intel_shuffle("intel_sub_group_shuffle", "T.n (T.n, uint)", Core::SubgroupShuffleINTEL),
    intel_shuffle("intel_sub_group_shuffle_xor", "T.n (T.n, uint)", Core::SubgroupShuffleXorINTEL),
    intel_shuffle("intel_sub_group_shuffle_down", "T.n (T.n, T.n, uint)", Core::SubgroupShuffleDownINTEL),
    intel_shuffle("intel_sub_group_shuffle_up", "T.n (T.n, T.n, uint)", Core::SubgroupShuffleUpINTEL),
    buffer_block("intel_sub_group_block_read{n}", true, UINT),
    buffer_block("intel_sub_group_block_read{width}{n}", true, UNSIGNED),
    buffer_block("intel_sub_group_block_write{n}", false, UINT),
    buffer_block("intel_sub_group_block_write{width}{n}", false, UNSIGNED),
    image_block("intel_sub_group_block_read{n}", true, UINT),
    image_block("intel_sub_group_block_read{width}{n}", true, UNSIGNED),
    image_block("intel_sub_group_block_write{n}", false, UINT),
    image_block("intel_sub_group_block_write{width}{n}", false, UNSIGNED),
    block("intel_sub_group_media_block_read{width}{n}", "T.n (int.2, int, int, image)",
        Core::SubgroupImageMediaBlockReadINTEL, MEDIA).images(IMAGE_2D, MAY_READ)
        .operands(&[Argument(3), Argument(0), Argument(1), Argument(2)]),
    block("intel_sub_group_media_block_write{width}{n}", "void (int.2, int, int, T.n, image)",
        Core::SubgroupImageMediaBlockWriteINTEL, MEDIA).images(IMAGE_2D, MAY_WRITE)
        .operands(&[Argument(4), Argument(0), Argument(1), Argument(2), Argument(3)]),
];
