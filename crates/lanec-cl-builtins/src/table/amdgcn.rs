//! The functions that only AMD's processors have: clang's `__builtin_amdgcn_*`, each over an
//! intrinsic of <https://llvm.org/docs/AMDGPUUsage.html#llvm-ir-intrinsics>, and the media
//! operations of <https://registry.khronos.org/OpenCL/extensions/amd/cl_amd_media_ops.txt> and its
//! second part.

use lanec_ir::{AtomicOp, Builtin, MachineFeatures as Has, Op};

use crate::Number;
use crate::plain::amdgcn as plain;
use crate::row::sets::*;
use crate::row::{Row, row};
use crate::variant::Axis;

const NARROW: u16 = FLOAT | only(Number::Half);
const WIDE: u16 = FLOAT | only(Number::Double);
/// What can move between lanes.
const MOVED: u16 = INT32 | INT64 | WIDE;
const WORDS: &str = "uint.n (uint.n, uint.n, uint.n)";

const fn amd(name: &'static str, signature: &'static str) -> Row {
    row(name, signature).on(Has::AMDGCN)
}

const fn media(name: &'static str, signature: &'static str) -> Row {
    amd(name, signature).components(ANY_LENGTH)
}

const fn of_three(name: &'static str) -> Row {
    media(name, "T.n (T.n, T.n, T.n)").types(INT32 | FLOAT)
}

macro_rules! own {
    ($name:expr, $signature:expr) => {
        amd(concat!("__builtin_amdgcn_", $name), $signature)
    };
}

/// One whose intrinsic depends on its operands alone.
macro_rules! pure {
    ($name:expr, $signature:expr, $intrinsic:expr) => {
        own!($name, $signature).calls(Op::Intrinsic, concat!("amdgcn.", $intrinsic))
    };
}

/// One that reads or changes some state.
macro_rules! effect {
    ($name:expr, $signature:expr, $intrinsic:expr) => {
        own!($name, $signature).calls(Op::IntrinsicAccess, concat!("amdgcn.", $intrinsic))
    };
}

/// One that the lanes of a wave run together.
macro_rules! wave {
    ($name:expr, $signature:expr, $intrinsic:expr) => {
        own!($name, $signature).calls(Op::IntrinsicWave, concat!("amdgcn.", $intrinsic))
    };
}

/// Each ends in three constants, which say how blocks of the factors are broadcast.
macro_rules! mfma {
    ($name:expr, $signature:expr, $intrinsic:expr) => {
        wave!(
            concat!("mfma_", $name),
            concat!($signature, ", known int, known int, known int)"),
            concat!("mfma.", $intrinsic)
        )
    };
}

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    media("amd_bitalign", WORDS).calls(Op::Intrinsic, "fshr.$r"),
    media("amd_bytealign", WORDS).calls(Op::Intrinsic, "amdgcn.alignbyte"),
    media("amd_lerp", WORDS).calls(Op::Intrinsic, "amdgcn.lerp"),
    media("amd_sad", WORDS).calls(Op::Intrinsic, "amdgcn.sad.u8"),
    media("amd_sadhi", WORDS).calls(Op::Intrinsic, "amdgcn.sad.hi.u8"),
    media("amd_sadw", WORDS).calls(Op::Intrinsic, "amdgcn.sad.u16"),
    media("amd_msad", WORDS).calls(Op::Intrinsic, "amdgcn.msad.u8"),
    media("amd_sadd", WORDS).types(only(Number::UInt)).lowers(plain::add_difference),
    amd("amd_sad4", "uint (uint.4, uint.4, uint)").lowers(plain::sum_of_differences),
    media("amd_qsad", "ulong.n (ulong.n, uint.n, ulong.n)").calls(Op::Intrinsic, "amdgcn.qsad.pk.u16.u8"),
    media("amd_mqsad", "ulong.n (ulong.n, uint.n, ulong.n)").calls(Op::Intrinsic, "amdgcn.mqsad.pk.u16.u8"),
    amd("amd_pack", "uint (float.4)").lowers(plain::pack),
    media("amd_unpack0", "float.n (uint.n)").lowers(|call| plain::unpack(call, 0)),
    media("amd_unpack1", "float.n (uint.n)").lowers(|call| plain::unpack(call, 1)),
    media("amd_unpack2", "float.n (uint.n)").lowers(|call| plain::unpack(call, 2)),
    media("amd_unpack3", "float.n (uint.n)").lowers(|call| plain::unpack(call, 3)),
    media("amd_bfm", "uint.n (uint.n, uint.n)").lowers(plain::field_mask),
    media("amd_bfe", WORDS).calls(Op::Intrinsic, "amdgcn.ubfe.$r"),
    media("amd_bfe", "int.n (int.n, uint.n, uint.n)").calls(Op::Intrinsic, "amdgcn.sbfe.$r"),
    of_three("amd_min3").lowers(|call| plain::ranked(call, 0)),
    of_three("amd_median3").lowers(|call| plain::ranked(call, 1)),
    of_three("amd_max3").lowers(|call| plain::ranked(call, 2)),

    // Work-items, and what the dispatch gives.
    own!("workitem_id_{axis}", "uint ()").vary(Axis::OPTIONAL, ALL_THREE).lowers(|call| plain::along_axis(call, Builtin::LocalId)),
    own!("workgroup_id_{axis}", "uint ()").vary(Axis::OPTIONAL, ALL_THREE).lowers(|call| plain::along_axis(call, Builtin::GroupId)),
    own!("workgroup_size_{axis}", "ushort ()").vary(Axis::OPTIONAL, ALL_THREE).lowers(|call| plain::along_axis(call, Builtin::GroupSize)),
    own!("grid_size_{axis}", "uint ()").vary(Axis::OPTIONAL, ALL_THREE).lowers(|call| plain::along_axis(call, Builtin::GlobalSize)),
    pure!("dispatch_ptr", "constant void * ()", "dispatch.ptr"),
    pure!("implicitarg_ptr", "constant void * ()", "implicitarg.ptr"),
    pure!("queue_ptr", "constant void * ()", "queue.ptr"),
    pure!("kernarg_segment_ptr", "constant void * ()", "kernarg.segment.ptr"),
    pure!("wavefrontsize", "uint ()", "wavefrontsize"),
    pure!("groupstaticsize", "uint ()", "groupstaticsize"),
    pure!("is_shared", "bool (generic const void *)", "is.shared"),
    pure!("is_private", "bool (generic const void *)", "is.private"),

    // Waves.
    pure!("mbcnt_lo", "uint (uint, uint)", "mbcnt.lo"),
    pure!("mbcnt_hi", "uint (uint, uint)", "mbcnt.hi"),
    wave!("readfirstlane", "int (int)", "readfirstlane.$r"),
    wave!("readlane", "int (int, int)", "readlane.$r"),
    wave!("ballot_w32", "uint (bool)", "ballot.$r").on(Has::WAVE32),
    wave!("ballot_w64", "ulong (bool)", "ballot.$r"),
    wave!("inverse_ballot_w32", "bool (uint)", "inverse.ballot.$0").on(Has::WAVE32),
    wave!("inverse_ballot_w64", "bool (ulong)", "inverse.ballot.$0").on(Has::WAVE64),
    own!("read_exec", "ulong ()").lowers(|call| plain::active_lanes(call, 0)),
    own!("read_exec_lo", "uint ()").lowers(|call| plain::active_lanes(call, 0)),
    own!("read_exec_hi", "uint ()").lowers(|call| plain::active_lanes(call, 32)),
    wave!("uicmp", "ulong (uint, uint, known int)", "icmp.$r.$0"),
    wave!("uicmpl", "ulong (ulong, ulong, known int)", "icmp.$r.$0"),
    wave!("sicmp", "ulong (int, int, known int)", "icmp.$r.$0"),
    wave!("sicmpl", "ulong (long, long, known int)", "icmp.$r.$0"),
    wave!("fcmp", "ulong (double, double, known int)", "fcmp.$r.$0"),
    wave!("fcmpf", "ulong (float, float, known int)", "fcmp.$r.$0"),
    wave!("ds_swizzle", "int (int, known int)", "ds.swizzle"),
    wave!("ds_permute", "int (int, int)", "ds.permute"),
    wave!("ds_bpermute", "int (int, int)", "ds.bpermute"),
    own!("mov_dpp", "T (T, known int, known int, known int, known bool)").types(MOVED).lowers(plain::move_across_lanes),
    wave!("update_dpp", "T (T, T, known int, known int, known int, known bool)", "update.dpp.$r").types(MOVED),
    wave!("mov_dpp8", "T (T, known uint)", "mov.dpp8.$r").types(MOVED).on(Has::GFX10),
    wave!("permlane16", "uint (uint, uint, uint, uint, known bool, known bool)", "permlane16.$r").on(Has::GFX10),
    wave!("permlanex16", "uint (uint, uint, uint, uint, known bool, known bool)", "permlanex16.$r").on(Has::GFX10),
    wave!("permlane64", "uint (uint)", "permlane64.$r").on(Has::GFX11),
    wave!("permlane16_var", "uint (uint, uint, uint, known bool, known bool)", "permlane16.var").on(Has::GFX12),
    wave!("permlanex16_var", "uint (uint, uint, uint, known bool, known bool)", "permlanex16.var").on(Has::GFX12),

    // Waiting, scheduling, memory and clocks.
    wave!("s_barrier", "void ()", "s.barrier"),
    wave!("wave_barrier", "void ()", "wave.barrier"),
    effect!("s_waitcnt", "void (known int)", "s.waitcnt"),
    effect!("s_sleep", "void (known int)", "s.sleep"),
    effect!("sched_barrier", "void (known int)", "sched.barrier"),
    effect!("iglp_opt", "void (known int)", "iglp.opt"),
    effect!("sched_group_barrier", "void (known int, known int, known int)", "sched.group.barrier"),
    effect!("s_setprio", "void (known short)", "s.setprio"),
    effect!("s_getreg", "uint (known int)", "s.getreg"),
    effect!("s_setreg", "void (known int, uint)", "s.setreg"),
    effect!("s_sendmsg", "void (known int, uint)", "s.sendmsg"),
    effect!("s_dcache_inv", "void ()", "s.dcache.inv"),
    effect!("s_sendmsg_rtn", "uint (known uint)", "s.sendmsg.rtn.$r").on(Has::GFX11),
    effect!("s_sendmsg_rtnl", "ulong (known uint)", "s.sendmsg.rtn.$r").on(Has::GFX11),
    wave!("s_barrier_signal", "void (known int)", "s.barrier.signal").on(Has::GFX12),
    wave!("s_barrier_wait", "void (known short)", "s.barrier.wait").on(Has::GFX12),
    effect!("s_memtime", "ulong ()", "s.memtime").on(Has::MEMORY_CLOCK),
    effect!("s_memrealtime", "ulong ()", "s.memrealtime").on(Has::MEMORY_CLOCK),
    amd("__builtin_readcyclecounter", "ulong ()").calls(Op::IntrinsicAccess, "readcyclecounter"),
    amd("__builtin_readsteadycounter", "ulong ()").calls(Op::IntrinsicAccess, "readsteadycounter"),
    amd("__builtin_trap", "void ()").calls(Op::IntrinsicAccess, "trap"),
    own!("fence", "void (known uint, known uint)").lowers(plain::fence),
    own!("atomic_inc{bits}", "T (any volatile T *, T, known uint, known uint)").types(UNSIGNED & (INT32 | INT64))
        .spaces(WRITABLE).lowers(|call| plain::scoped_atomic(call, AtomicOp::IncrementWrap)),
    own!("atomic_dec{bits}", "T (any volatile T *, T, known uint, known uint)").types(UNSIGNED & (INT32 | INT64))
        .spaces(WRITABLE).lowers(|call| plain::scoped_atomic(call, AtomicOp::DecrementWrap)),
    own!("global_atomic_fadd_f32", "float (global float *, float)").lowers(|call| plain::relaxed_atomic(call, AtomicOp::FloatAdd)),
    own!("global_atomic_fadd_f64", "double (global double *, double)").lowers(|call| plain::relaxed_atomic(call, AtomicOp::FloatAdd)),
    own!("global_atomic_fmin_f64", "double (global double *, double)").lowers(|call| plain::relaxed_atomic(call, AtomicOp::FloatMin)),
    own!("global_atomic_fmax_f64", "double (global double *, double)").lowers(|call| plain::relaxed_atomic(call, AtomicOp::FloatMax)),
    own!("ds_atomic_fadd_f32", "float (local float *, float)").lowers(|call| plain::relaxed_atomic(call, AtomicOp::FloatAdd)),
    own!("ds_atomic_fadd_f64", "double (local double *, double)").lowers(|call| plain::relaxed_atomic(call, AtomicOp::FloatAdd)),

    // Floats. The suffix of a name says their width.
    pure!("rcp{float}", "T (T)", "rcp.$r").types(FLOATS),
    pure!("sqrt{float}", "T (T)", "sqrt.$r").types(FLOATS),
    pure!("rsq{float}", "T (T)", "rsq.$r").types(FLOATS),
    pure!("frexp_mant{float}", "T (T)", "frexp.mant.$r").types(FLOATS),
    pure!("fract{float}", "T (T)", "fract.$r").types(FLOATS),
    pure!("sin{float}", "T (T)", "sin.$r").types(NARROW),
    pure!("cos{float}", "T (T)", "cos.$r").types(NARROW),
    pure!("log{float}", "T (T)", "log.$r").types(FLOAT),
    pure!("exp2{float}", "T (T)", "exp2.$r").types(FLOAT),
    pure!("frexp_exp{float}", "int (T)", "frexp.exp.$r.$0").types(WIDE),
    pure!("frexp_exph", "short (half)", "frexp.exp.$r.$0"),
    pure!("class{float}", "bool (T, int)", "class.$0").types(FLOATS),
    pure!("trig_preop{float}", "T (T, int)", "trig.preop.$r").types(only(Number::Double)),
    pure!("div_fmas{float}", "T (T, T, T, bool)", "div.fmas.$r").types(WIDE),
    pure!("div_fixup{float}", "T (T, T, T)", "div.fixup.$r").types(FLOATS),
    pure!("fmed3{float}", "T (T, T, T)", "fmed3.$r").types(NARROW),
    own!("ldexp{float}", "T (T, int)").types(FLOATS).calls(Op::Intrinsic, "ldexp.$r.$1"),
    pure!("cvt_pkrtz", "half.2 (float, float)", "cvt.pkrtz"),
    pure!("cvt_pknorm_i16", "short.2 (float, float)", "cvt.pknorm.i16"),
    pure!("cvt_pknorm_u16", "ushort.2 (float, float)", "cvt.pknorm.u16"),
    pure!("cvt_pk_u8_f32", "uint (float, uint, uint)", "cvt.pk.u8.f32"),
    pure!("cvt_f32_fp8", "float (int, known int)", "cvt.f32.fp8").on(Has::FP8),
    pure!("cvt_pk_f32_fp8", "float.2 (int, known bool)", "cvt.pk.f32.fp8").on(Has::FP8),
    pure!("cvt_pk_fp8_f32", "int (float, float, int, known bool)", "cvt.pk.fp8.f32").on(Has::FP8),
    pure!("cvt_sr_fp8_f32", "int (float, int, int, known int)", "cvt.sr.fp8.f32").on(Has::FP8),
    pure!("cvt_f32_bf8", "float (int, known int)", "cvt.f32.bf8").on(Has::FP8),
    pure!("cvt_pk_f32_bf8", "float.2 (int, known bool)", "cvt.pk.f32.bf8").on(Has::FP8),
    pure!("cvt_pk_bf8_f32", "int (float, float, int, known bool)", "cvt.pk.bf8.f32").on(Has::FP8),
    pure!("cvt_sr_bf8_f32", "int (float, int, int, known int)", "cvt.sr.bf8.f32").on(Has::FP8),

    // Integers.
    own!("alignbit", "uint (uint, uint, uint)").calls(Op::Intrinsic, "fshr.$r"),
    pure!("alignbyte", "uint (uint, uint, uint)", "alignbyte"),
    pure!("perm", "uint (uint, uint, uint)", "perm"),
    pure!("lerp", "uint (uint, uint, uint)", "lerp"),
    pure!("msad_u8", "uint (uint, uint, uint)", "msad.u8"),
    pure!("sad_u8", "uint (uint, uint, uint)", "sad.u8"),
    pure!("sad_hi_u8", "uint (uint, uint, uint)", "sad.hi.u8"),
    pure!("sad_u16", "uint (uint, uint, uint)", "sad.u16"),
    pure!("ubfe", "uint (uint, uint, uint)", "ubfe.$r"),
    pure!("sbfe", "uint (uint, uint, uint)", "sbfe.$r"),
    pure!("qsad_pk_u16_u8", "ulong (ulong, uint, ulong)", "qsad.pk.u16.u8"),
    pure!("mqsad_pk_u16_u8", "ulong (ulong, uint, ulong)", "mqsad.pk.u16.u8"),
    pure!("mqsad_u32_u8", "uint.4 (ulong, uint, uint.4)", "mqsad.u32.u8"),
    pure!("cvt_pk_i16", "short.2 (int, int)", "cvt.pk.i16"),
    pure!("cvt_pk_u16", "ushort.2 (uint, uint)", "cvt.pk.u16"),

    // Dot products. The last argument says whether the sum saturates.
    pure!("fdot2", "float (half.2, half.2, float, known bool)", "fdot2").on(Has::DOT),
    pure!("sdot2", "int (short.2, short.2, int, known bool)", "sdot2").on(Has::SIGNED_DOT),
    pure!("udot2", "uint (ushort.2, ushort.2, uint, known bool)", "udot2").on(Has::SIGNED_DOT),
    pure!("sdot4", "int (int, int, int, known bool)", "sdot4").on(Has::SIGNED_DOT),
    pure!("udot4", "uint (uint, uint, uint, known bool)", "udot4").on(Has::DOT),
    pure!("sudot4", "int (known bool, int, known bool, int, int, known bool)", "sudot4").on(Has::GFX11),
    pure!("sdot8", "int (int, int, int, known bool)", "sdot8").on(Has::SIGNED_DOT),
    pure!("udot8", "uint (uint, uint, uint, known bool)", "udot8").on(Has::DOT),
    pure!("sudot8", "int (known bool, int, known bool, int, int, known bool)", "sudot8").on(Has::GFX11),
    pure!("fdot2_f16_f16", "half (half.2, half.2, half)", "fdot2.f16.f16").on(Has::GFX11),

    // Matrix products.
    wave!("wmma_f32_16x16x16_f16_w32", "float.8 (half.16, half.16, float.8)", "wmma.f32.16x16x16.f16.$r.$0")
        .on(Has::REPLICATED_WMMA).on(Has::WAVE32),
    wave!("wmma_f32_16x16x16_bf16_w32", "float.8 (short.16, short.16, float.8)", "wmma.f32.16x16x16.bf16.$r.$0")
        .on(Has::REPLICATED_WMMA).on(Has::WAVE32),
    wave!("wmma_f16_16x16x16_f16_w32", "half.16 (half.16, half.16, half.16, known bool)", "wmma.f16.16x16x16.f16.$r.$0")
        .on(Has::REPLICATED_WMMA).on(Has::WAVE32),
    wave!("wmma_bf16_16x16x16_bf16_w32", "short.16 (short.16, short.16, short.16, known bool)", "wmma.bf16.16x16x16.bf16.$r.$0")
        .on(Has::REPLICATED_WMMA).on(Has::WAVE32),
    wave!("wmma_f16_16x16x16_f16_tied_w32", "half.16 (half.16, half.16, half.16, known bool)", "wmma.f16.16x16x16.f16.tied.$r.$0")
        .on(Has::REPLICATED_WMMA).on(Has::WAVE32),
    wave!("wmma_bf16_16x16x16_bf16_tied_w32", "short.16 (short.16, short.16, short.16, known bool)", "wmma.bf16.16x16x16.bf16.tied.$r.$0")
        .on(Has::REPLICATED_WMMA).on(Has::WAVE32),
    wave!("wmma_i32_16x16x16_iu8_w32", "int.8 (known bool, int.4, known bool, int.4, int.8, known bool)", "wmma.i32.16x16x16.iu8.$r.$1")
        .on(Has::REPLICATED_WMMA).on(Has::WAVE32),
    wave!("wmma_i32_16x16x16_iu4_w32", "int.8 (known bool, int.2, known bool, int.2, int.8, known bool)", "wmma.i32.16x16x16.iu4.$r.$1")
        .on(Has::REPLICATED_WMMA).on(Has::WAVE32),
    wave!("wmma_f32_16x16x16_f16_w64", "float.4 (half.16, half.16, float.4)", "wmma.f32.16x16x16.f16.$r.$0")
        .on(Has::REPLICATED_WMMA).on(Has::WAVE64),
    wave!("wmma_f32_16x16x16_bf16_w64", "float.4 (short.16, short.16, float.4)", "wmma.f32.16x16x16.bf16.$r.$0")
        .on(Has::REPLICATED_WMMA).on(Has::WAVE64),
    wave!("wmma_f16_16x16x16_f16_w64", "half.8 (half.16, half.16, half.8, known bool)", "wmma.f16.16x16x16.f16.$r.$0")
        .on(Has::REPLICATED_WMMA).on(Has::WAVE64),
    wave!("wmma_bf16_16x16x16_bf16_w64", "short.8 (short.16, short.16, short.8, known bool)", "wmma.bf16.16x16x16.bf16.$r.$0")
        .on(Has::REPLICATED_WMMA).on(Has::WAVE64),
    wave!("wmma_f16_16x16x16_f16_tied_w64", "half.8 (half.16, half.16, half.8, known bool)", "wmma.f16.16x16x16.f16.tied.$r.$0")
        .on(Has::REPLICATED_WMMA).on(Has::WAVE64),
    wave!("wmma_bf16_16x16x16_bf16_tied_w64", "short.8 (short.16, short.16, short.8, known bool)", "wmma.bf16.16x16x16.bf16.tied.$r.$0")
        .on(Has::REPLICATED_WMMA).on(Has::WAVE64),
    wave!("wmma_i32_16x16x16_iu8_w64", "int.4 (known bool, int.4, known bool, int.4, int.4, known bool)", "wmma.i32.16x16x16.iu8.$r.$1")
        .on(Has::REPLICATED_WMMA).on(Has::WAVE64),
    wave!("wmma_i32_16x16x16_iu4_w64", "int.4 (known bool, int.2, known bool, int.2, int.4, known bool)", "wmma.i32.16x16x16.iu4.$r.$1")
        .on(Has::REPLICATED_WMMA).on(Has::WAVE64),

    wave!("wmma_f32_16x16x16_f16_w32_gfx12", "float.8 (half.8, half.8, float.8)", "wmma.f32.16x16x16.f16.$r.$0")
        .on(Has::GFX12).on(Has::WAVE32),
    wave!("wmma_f32_16x16x16_bf16_w32_gfx12", "float.8 (short.8, short.8, float.8)", "wmma.f32.16x16x16.bf16.$r.$0")
        .on(Has::GFX12).on(Has::WAVE32),
    wave!("wmma_i32_16x16x16_iu8_w32_gfx12", "int.8 (known bool, int.2, known bool, int.2, int.8, known bool)", "wmma.i32.16x16x16.iu8.$r.$1")
        .on(Has::GFX12).on(Has::WAVE32),
    wave!("wmma_i32_16x16x16_iu4_w32_gfx12", "int.8 (known bool, int, known bool, int, int.8, known bool)", "wmma.i32.16x16x16.iu4.$r.$1")
        .on(Has::GFX12).on(Has::WAVE32),
    wave!("wmma_f32_16x16x16_fp8_fp8_w32_gfx12", "float.8 (int.2, int.2, float.8)", "wmma.f32.16x16x16.fp8.fp8.$r.$0")
        .on(Has::GFX12).on(Has::WAVE32),
    wave!("wmma_f32_16x16x16_fp8_bf8_w32_gfx12", "float.8 (int.2, int.2, float.8)", "wmma.f32.16x16x16.fp8.bf8.$r.$0")
        .on(Has::GFX12).on(Has::WAVE32),
    wave!("wmma_f32_16x16x16_bf8_fp8_w32_gfx12", "float.8 (int.2, int.2, float.8)", "wmma.f32.16x16x16.bf8.fp8.$r.$0")
        .on(Has::GFX12).on(Has::WAVE32),
    wave!("wmma_f32_16x16x16_bf8_bf8_w32_gfx12", "float.8 (int.2, int.2, float.8)", "wmma.f32.16x16x16.bf8.bf8.$r.$0")
        .on(Has::GFX12).on(Has::WAVE32),
    wave!("wmma_i32_16x16x32_iu4_w32_gfx12", "int.8 (known bool, int.2, known bool, int.2, int.8, known bool)", "wmma.i32.16x16x32.iu4.$r.$1")
        .on(Has::GFX12).on(Has::WAVE32),
    wave!("wmma_f32_16x16x16_f16_w64_gfx12", "float.4 (half.4, half.4, float.4)", "wmma.f32.16x16x16.f16.$r.$0")
        .on(Has::GFX12).on(Has::WAVE64),
    wave!("wmma_f32_16x16x16_bf16_w64_gfx12", "float.4 (short.4, short.4, float.4)", "wmma.f32.16x16x16.bf16.$r.$0")
        .on(Has::GFX12).on(Has::WAVE64),
    wave!("wmma_i32_16x16x16_iu8_w64_gfx12", "int.4 (known bool, int, known bool, int, int.4, known bool)", "wmma.i32.16x16x16.iu8.$r.$1")
        .on(Has::GFX12).on(Has::WAVE64),
    wave!("wmma_i32_16x16x16_iu4_w64_gfx12", "int.4 (known bool, int, known bool, int, int.4, known bool)", "wmma.i32.16x16x16.iu4.$r.$1")
        .on(Has::GFX12).on(Has::WAVE64),
    wave!("wmma_f32_16x16x16_fp8_fp8_w64_gfx12", "float.4 (int, int, float.4)", "wmma.f32.16x16x16.fp8.fp8.$r.$0")
        .on(Has::GFX12).on(Has::WAVE64),
    wave!("wmma_f32_16x16x16_fp8_bf8_w64_gfx12", "float.4 (int, int, float.4)", "wmma.f32.16x16x16.fp8.bf8.$r.$0")
        .on(Has::GFX12).on(Has::WAVE64),
    wave!("wmma_f32_16x16x16_bf8_fp8_w64_gfx12", "float.4 (int, int, float.4)", "wmma.f32.16x16x16.bf8.fp8.$r.$0")
        .on(Has::GFX12).on(Has::WAVE64),
    wave!("wmma_f32_16x16x16_bf8_bf8_w64_gfx12", "float.4 (int, int, float.4)", "wmma.f32.16x16x16.bf8.bf8.$r.$0")
        .on(Has::GFX12).on(Has::WAVE64),
    wave!("wmma_i32_16x16x32_iu4_w64_gfx12", "int.4 (known bool, int, known bool, int, int.4, known bool)", "wmma.i32.16x16x32.iu4.$r.$1")
        .on(Has::GFX12).on(Has::WAVE64),
    own!("wmma_f16_16x16x16_f16_w32_gfx12", "half.8 (half.8, half.8, half.8)").on(Has::GFX12).on(Has::WAVE32)
        .lowers(|call| plain::without_selection(call, "amdgcn.wmma.f16.16x16x16.f16.$r.$0")),
    own!("wmma_f16_16x16x16_f16_w64_gfx12", "half.4 (half.4, half.4, half.4)").on(Has::GFX12).on(Has::WAVE64)
        .lowers(|call| plain::without_selection(call, "amdgcn.wmma.f16.16x16x16.f16.$r.$0")),
    own!("wmma_bf16_16x16x16_bf16_w32_gfx12", "short.8 (short.8, short.8, short.8)").on(Has::GFX12).on(Has::WAVE32)
        .lowers(|call| plain::without_selection(call, "amdgcn.wmma.bf16.16x16x16.bf16.$r.$0")),
    own!("wmma_bf16_16x16x16_bf16_w64_gfx12", "short.4 (short.4, short.4, short.4)").on(Has::GFX12).on(Has::WAVE64)
        .lowers(|call| plain::without_selection(call, "amdgcn.wmma.bf16.16x16x16.bf16.$r.$0")),

    mfma!("f32_16x16x1f32", "float.16 (float, float, float.16", "f32.16x16x1f32").on(Has::MFMA),
    mfma!("f32_4x4x1f32", "float.4 (float, float, float.4", "f32.4x4x1f32").on(Has::MFMA),
    mfma!("f32_32x32x2f32", "float.16 (float, float, float.16", "f32.32x32x2f32").on(Has::MFMA),
    mfma!("f32_16x16x4f32", "float.4 (float, float, float.4", "f32.16x16x4f32").on(Has::MFMA),
    mfma!("f32_16x16x4f16", "float.16 (half.4, half.4, float.16", "f32.16x16x4f16").on(Has::MFMA),
    mfma!("f32_4x4x4f16", "float.4 (half.4, half.4, float.4", "f32.4x4x4f16").on(Has::MFMA),
    mfma!("f32_32x32x8f16", "float.16 (half.4, half.4, float.16", "f32.32x32x8f16").on(Has::MFMA),
    mfma!("f32_16x16x16f16", "float.4 (half.4, half.4, float.4", "f32.16x16x16f16").on(Has::MFMA),
    mfma!("i32_16x16x4i8", "int.16 (int, int, int.16", "i32.16x16x4i8").on(Has::MFMA),
    mfma!("i32_4x4x4i8", "int.4 (int, int, int.4", "i32.4x4x4i8").on(Has::MFMA),

    mfma!("i32_32x32x8i8", "int.16 (int, int, int.16", "i32.32x32x8i8").on(Has::EARLY_MFMA),
    mfma!("i32_16x16x16i8", "int.4 (int, int, int.4", "i32.16x16x16i8").on(Has::EARLY_MFMA),
    mfma!("f32_16x16x2bf16", "float.16 (short.2, short.2, float.16", "f32.16x16x2bf16").on(Has::EARLY_MFMA),
    mfma!("f32_4x4x2bf16", "float.4 (short.2, short.2, float.4", "f32.4x4x2bf16").on(Has::EARLY_MFMA),
    mfma!("f32_32x32x4bf16", "float.16 (short.2, short.2, float.16", "f32.32x32x4bf16").on(Has::EARLY_MFMA),
    mfma!("f32_16x16x8bf16", "float.4 (short.2, short.2, float.4", "f32.16x16x8bf16").on(Has::EARLY_MFMA),

    mfma!("f32_16x16x4bf16_1k", "float.16 (short.4, short.4, float.16", "f32.16x16x4bf16.1k").on(Has::GFX90A),
    mfma!("f32_4x4x4bf16_1k", "float.4 (short.4, short.4, float.4", "f32.4x4x4bf16.1k").on(Has::GFX90A),
    mfma!("f32_32x32x8bf16_1k", "float.16 (short.4, short.4, float.16", "f32.32x32x8bf16.1k").on(Has::GFX90A),
    mfma!("f32_16x16x16bf16_1k", "float.4 (short.4, short.4, float.4", "f32.16x16x16bf16.1k").on(Has::GFX90A),
    mfma!("f64_16x16x4f64", "double.4 (double, double, double.4", "f64.16x16x4f64").on(Has::GFX90A),
    mfma!("f64_4x4x4f64", "double (double, double, double", "f64.4x4x4f64").on(Has::GFX90A),

    mfma!("i32_16x16x32_i8", "int.4 (long, long, int.4", "i32.16x16x32.i8").on(Has::GFX940),
    mfma!("i32_32x32x16_i8", "int.16 (long, long, int.16", "i32.32x32x16.i8").on(Has::GFX940),
    mfma!("f32_16x16x32_bf8_bf8", "float.4 (long, long, float.4", "f32.16x16x32.bf8.bf8").on(Has::GFX940),
    mfma!("f32_16x16x32_bf8_fp8", "float.4 (long, long, float.4", "f32.16x16x32.bf8.fp8").on(Has::GFX940),
    mfma!("f32_16x16x32_fp8_bf8", "float.4 (long, long, float.4", "f32.16x16x32.fp8.bf8").on(Has::GFX940),
    mfma!("f32_16x16x32_fp8_fp8", "float.4 (long, long, float.4", "f32.16x16x32.fp8.fp8").on(Has::GFX940),
    mfma!("f32_32x32x16_bf8_bf8", "float.16 (long, long, float.16", "f32.32x32x16.bf8.bf8").on(Has::GFX940),
    mfma!("f32_32x32x16_bf8_fp8", "float.16 (long, long, float.16", "f32.32x32x16.bf8.fp8").on(Has::GFX940),
    mfma!("f32_32x32x16_fp8_bf8", "float.16 (long, long, float.16", "f32.32x32x16.fp8.bf8").on(Has::GFX940),
    mfma!("f32_32x32x16_fp8_fp8", "float.16 (long, long, float.16", "f32.32x32x16.fp8.fp8").on(Has::GFX940),

    mfma!("f32_16x16x32_f16", "float.4 (half.8, half.8, float.4", "f32.16x16x32.f16").on(Has::GFX950),
    mfma!("f32_32x32x16_f16", "float.16 (half.8, half.8, float.16", "f32.32x32x16.f16").on(Has::GFX950),
    mfma!("i32_16x16x64_i8", "int.4 (int.4, int.4, int.4", "i32.16x16x64.i8").on(Has::GFX950),
    mfma!("i32_32x32x32_i8", "int.16 (int.4, int.4, int.16", "i32.32x32x32.i8").on(Has::GFX950),
];
