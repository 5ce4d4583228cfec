//! Pipes and device-side enqueue. The names with `__` are those to which clang lowers what is
//! generic in C; their last two parameters are the size and the alignment of a packet or of a
//! block's captures. See
//! <https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_C.html#pipe-functions>.

use spirv::Capability::{BlockingPipesALTERA, DeviceEnqueue, PipeStorage, Pipes};
use spirv::Op::*;

use crate::Operand::{self, *};
use crate::row::sets::*;
use crate::row::{Row, row};
use crate::variant::Axis;

const fn pipe(name: &'static str, signature: &'static str, op: spirv::Op) -> Row {
    row(name, signature).core(op).needs(&[Pipes]).since(200).effect()
}

const fn group_pipe(name: &'static str, signature: &'static str, op: spirv::Op) -> Row {
    pipe(name, signature, op).vary(Axis::GROUP, BOTH).operands(&[GroupScope, Rest(0)])
}

const fn device(name: &'static str, signature: &'static str, op: spirv::Op) -> Row {
    pipe(name, signature, op).needs(&[DeviceEnqueue])
}

const fn line(signature: &'static str, operands: &'static [Operand]) -> Row {
    device("ndrange_1D", signature, BuildNDRange).operands(operands)
}

const fn grid(signature: &'static str, operands: &'static [Operand]) -> Row {
    device("ndrange_{n}D", signature, BuildNDRange).components(0b110).operands(operands)
}

/// A block is two arguments: the index of its entry point, and the address of its captures.
const fn block_query(name: &'static str, op: spirv::Op) -> Row {
    device(name, "uint (uint, generic void *, uint, uint)", op).operands(&[Kernel(0), Rest(1)])
}

const fn range_query(name: &'static str, op: spirv::Op) -> Row {
    device(name, "uint (ndrange *, uint, generic void *, uint, uint)", op).operands(&[
        Argument(0),
        Kernel(1),
        Rest(2),
    ])
}

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    pipe("__read_pipe_2", "int (ReadPipe, generic void *, uint, uint)", ReadPipe),
    pipe("__write_pipe_2", "int (WritePipe, generic void *, uint, uint)", WritePipe),
    pipe("__read_pipe_4", "int (ReadPipe, ReserveId, uint, generic void *, uint, uint)", ReservedReadPipe),
    pipe("__write_pipe_4", "int (WritePipe, ReserveId, uint, generic void *, uint, uint)", ReservedWritePipe),
    pipe("__read_pipe_2_bl", "void (ReadPipe, generic void *, uint, uint)", ReadPipeBlockingALTERA)
        .needs(&[BlockingPipesALTERA]),
    pipe("__write_pipe_2_bl", "void (WritePipe, generic void *, uint, uint)", WritePipeBlockingALTERA)
        .needs(&[BlockingPipesALTERA]),
    pipe("__reserve_read_pipe", "ReserveId (ReadPipe, uint, uint, uint)", ReserveReadPipePackets),
    pipe("__reserve_write_pipe", "ReserveId (WritePipe, uint, uint, uint)", ReserveWritePipePackets),
    pipe("__commit_read_pipe", "void (ReadPipe, ReserveId, uint, uint)", CommitReadPipe),
    pipe("__commit_write_pipe", "void (WritePipe, ReserveId, uint, uint)", CommitWritePipe),
    group_pipe("__{group}_reserve_read_pipe", "ReserveId (ReadPipe, uint, uint, uint)", GroupReserveReadPipePackets),
    group_pipe("__{group}_reserve_write_pipe", "ReserveId (WritePipe, uint, uint, uint)", GroupReserveWritePipePackets),
    group_pipe("__{group}_commit_read_pipe", "void (ReadPipe, ReserveId, uint, uint)", GroupCommitReadPipe),
    group_pipe("__{group}_commit_write_pipe", "void (WritePipe, ReserveId, uint, uint)", GroupCommitWritePipe),
    pipe("__get_pipe_num_packets_ro", "uint (ReadPipe, uint, uint)", GetNumPipePackets),
    pipe("__get_pipe_num_packets_wo", "uint (WritePipe, uint, uint)", GetNumPipePackets),
    pipe("__get_pipe_max_packets_ro", "uint (ReadPipe, uint, uint)", GetMaxPipePackets),
    pipe("__get_pipe_max_packets_wo", "uint (WritePipe, uint, uint)", GetMaxPipePackets),
    pipe("is_valid_reserve_id", "bool (ReserveId)", IsValidReserveId),
    // A variable of this type has a size, an alignment and a capacity as its initialiser.
    pipe("__spirv_CreatePipeFromPipeStorage_read", "ReadPipe (PipeStorage)", CreatePipeFromPipeStorage)
        .needs(&[PipeStorage]),
    pipe("__spirv_CreatePipeFromPipeStorage_write", "WritePipe (PipeStorage)", CreatePipeFromPipeStorage)
        .needs(&[PipeStorage]),

    // This row stands for all four of clang's spellings. After the block come the addresses of the
    // sizes of its local arguments, which lie side by side as `size_t`s. Drivers take them, and the
    // range, by address.
    device("__enqueue_kernel",
        "int (Queue, int, ndrange *, uint, generic const DeviceEvent *, generic DeviceEvent *, \
              uint, generic void *, uint, uint, ...)", EnqueueKernel)
        .operands(&[Argument(0), Argument(1), Argument(2), Argument(3), Argument(4), Argument(5), Kernel(6), Rest(7)]),
    block_query("__get_kernel_work_group_size_impl", GetKernelWorkGroupSize),
    block_query("__get_kernel_preferred_work_group_size_multiple_impl", GetKernelPreferredWorkGroupSizeMultiple),
    range_query("__get_kernel_sub_group_count_for_ndrange_impl", GetKernelNDrangeSubGroupCount),
    range_query("__get_kernel_max_sub_group_size_for_ndrange_impl", GetKernelNDrangeMaxSubGroupSize),
    device("enqueue_marker", "int (Queue, uint, generic const DeviceEvent *, generic DeviceEvent *)", EnqueueMarker),
    device("get_default_queue", "Queue ()", GetDefaultQueue),
    device("retain_event", "void (DeviceEvent)", RetainEvent),
    device("release_event", "void (DeviceEvent)", ReleaseEvent),
    device("create_user_event", "DeviceEvent ()", CreateUserEvent),
    device("is_valid_event", "bool (DeviceEvent)", IsValidEvent),
    device("set_user_event_status", "void (DeviceEvent, int)", SetUserEventStatus),
    device("capture_event_profiling_info", "void (DeviceEvent, int, global void *)", CaptureEventProfilingInfo),
    line("ndrange (size)", &[Argument(0), NoSizes, NoSizes]),
    line("ndrange (size, size)", &[Argument(0), Argument(1), NoSizes]),
    line("ndrange (size, size, size)", &[Argument(1), Argument(2), Argument(0)]),
    grid("ndrange (const size *)", &[Sizes(0), NoSizes, NoSizes]),
    grid("ndrange (const size *, const size *)", &[Sizes(0), Sizes(1), NoSizes]),
    grid("ndrange (const size *, const size *, const size *)", &[Sizes(1), Sizes(2), Sizes(0)]),
];
