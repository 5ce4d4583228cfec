//! Every intrinsic. Rows that share a name are tried in order.

use lanec_ir::{
    AtomicOp, Builtin, DerivativeKind, FencedMemory, HitProperty, Op, QuadDirection, RayProperty,
    Reduction,
};

use super::Expansion::{self, Acts, ByKind, Differentiates, Is, Pure, Rows, Swaps, System};
use super::Kinds::{self, Any, AnyFloats, Floats, Integers, Numbers, OfWidth, Packable};
use super::Receiver::{
    self, AnyStructured, Appended, Bytes, Consumed, Counted, Gathered, Loaded, Mipmapped,
};
use super::Receiver::{
    Batch, Feedback, Hit, Multisampled, Output, OutputRecords, Query, Sampled, SharedRecord, Sized,
    Stream, Structured, Subpass, WritableBytes,
};
use super::{
    Intrinsic, Signature, barriers, bits, geometry, hits, inline_spirv, math, memory, nodes,
    nothing, rays, stages, tessellation, textures, waves,
};

const fn row(
    name: &'static str,
    signature: &'static str,
    kinds: Kinds,
    expansion: Expansion,
) -> Intrinsic {
    Intrinsic {
        name,
        signature: Signature::read(signature, false),
        kinds,
        expansion,
        receiver: Receiver::None,
        model: 0,
        needs_entry: false,
    }
}

/// A row with no `T`.
const fn fixed(name: &'static str, signature: &'static str, expansion: Expansion) -> Intrinsic {
    row(name, signature, Any, expansion)
}

const fn method(
    receiver: Receiver,
    name: &'static str,
    signature: &'static str,
    expansion: Expansion,
) -> Intrinsic {
    Intrinsic {
        name,
        signature: Signature::read(signature, true),
        kinds: Any,
        expansion,
        receiver,
        model: 0,
        needs_entry: false,
    }
}

impl Intrinsic {
    const fn since(self, model: u8) -> Intrinsic {
        Intrinsic { model, ..self }
    }

    const fn in_entry(self) -> Intrinsic {
        Intrinsic { needs_entry: true, ..self }
    }

    const fn changing_object(self) -> Intrinsic {
        Intrinsic { signature: self.signature.with_object_by_reference(), ..self }
    }

    const fn of(self, kinds: Kinds) -> Intrinsic {
        Intrinsic { kinds, ..self }
    }
}

const ATOMIC: Kinds = Kinds::Atomic { floats: false };
const ALL_MEMORY: FencedMemory = FencedMemory::all();
const DEVICE_MEMORY: FencedMemory = FencedMemory::DEVICE.union(FencedMemory::IMAGE);

macro_rules! atomic {
    ($signed:ident $($unsigned:ident)?) => {
        Acts(|lowerer, call| memory::atomic(lowerer, call, &[AtomicOp::$signed $(, AtomicOp::$unsigned)?]))
    };
}

macro_rules! wave {
    ($op:ident $($reduction:ident)+) => {
        Acts(|lowerer, call| waves::combine(lowerer, call, Op::$op, &[$(Reduction::$reduction),+]))
    };
}

macro_rules! barrier {
    ($memory:expr, waits: $waits:literal) => {
        Acts(|lowerer, _| barriers::barrier(lowerer, $memory, $waits))
    };
}

macro_rules! factors {
    ($axes:literal $reduce:ident) => {
        Acts(|lowerer, call| {
            tessellation::process(lowerer, call, $axes, tessellation::Inside::$reduce)
        })
    };
}

#[rustfmt::skip]
pub(crate) static FUNCTIONS: &[Intrinsic] = &[
    row("abs",        "T*(T*)",         Numbers,   Rows(math::abs)),
    row("acos",       "T*(T*)",         Floats,    Is(Op::Acos)),
    row("asin",       "T*(T*)",         Floats,    Is(Op::Asin)),
    row("atan",       "T*(T*)",         Floats,    Is(Op::Atan)),
    row("atan2",      "T*(T*, T*)",     Floats,    Is(Op::Atan2)),
    row("ceil",       "T*(T*)",         Floats,    Is(Op::Ceiling)),
    row("clamp",      "T*(T*, T*, T*)", Numbers,   Rows(math::clamp)),
    row("cos",        "T*(T*)",         Floats,    Is(Op::Cos)),
    row("cosh",       "T*(T*)",         Floats,    Is(Op::Cosh)),
    row("degrees",    "T*(T*)",         Floats,    Rows(|b, _, x| math::scale(b, x[0], 1f64.to_degrees()))),
    row("exp",        "T*(T*)",         Floats,    Is(Op::Exp)),
    row("exp2",       "T*(T*)",         Floats,    Is(Op::Exp2)),
    row("floor",      "T*(T*)",         Floats,    Is(Op::Floor)),
    fixed("fma",      "double*(double*, double*, double*)", Is(Op::FusedMultiplyAdd)),
    row("fmod",       "T*(T*, T*)",     Floats,    Is(Op::FloatRemainder)),
    row("frac",       "T*(T*)",         Floats,    Is(Op::Fraction)),
    fixed("frexp",    "float*(float*, out float*)", Acts(math::frexp)),
    row("isfinite",   "bool*(T*)",      AnyFloats, Rows(math::is_finite)),
    row("isinf",      "bool*(T*)",      AnyFloats, Is(Op::IsInfinite)),
    row("isnan",      "bool*(T*)",      AnyFloats, Is(Op::IsNan)),
    row("isnormal",   "bool*(T*)",      AnyFloats, Rows(math::is_normal)),
    row("ldexp",      "T*(T*, T*)",     Floats,    Rows(math::ldexp)),
    row("lerp",       "T*(T*, T*, T*)", Floats,    Rows(math::lerp)),
    row("log",        "T*(T*)",         Floats,    Is(Op::Log)),
    row("log10",      "T*(T*)",         Floats,    Rows(math::log10)),
    row("log2",       "T*(T*)",         Floats,    Is(Op::Log2)),
    row("mad",        "T*(T*, T*, T*)", Numbers,   Rows(|b, _, x| math::multiply_add(b, x[0], x[1], x[2]))),
    row("max",        "T*(T*, T*)",     Numbers,   ByKind(Op::SignedMax, Op::UnsignedMax, Op::FloatMax)),
    row("min",        "T*(T*, T*)",     Numbers,   ByKind(Op::SignedMin, Op::UnsignedMin, Op::FloatMin)),
    row("modf",       "T*(T*, out T*)", Floats,    Acts(math::modf)),
    row("pow",        "T*(T*, T*)",     Floats,    Pure(math::pow)),
    row("radians",    "T*(T*)",         Floats,    Rows(|b, _, x| math::scale(b, x[0], 1f64.to_radians()))),
    row("rcp",        "T*(T*)",         AnyFloats, Rows(math::reciprocal)),
    row("round",      "T*(T*)",         Floats,    Is(Op::RoundToEven)),
    row("rsqrt",      "T*(T*)",         Floats,    Is(Op::InverseSquareRoot)),
    row("saturate",   "T*(T*)",         AnyFloats, Is(Op::Saturate)),
    row("sign",       "int*(T*)",       Numbers,   Rows(math::sign)),
    row("sin",        "T*(T*)",         Floats,    Is(Op::Sin)),
    row("sincos",     "void(T*, out T*, out T*)", Floats, Acts(math::sincos)),
    row("sinh",       "T*(T*)",         Floats,    Is(Op::Sinh)),
    row("smoothstep", "T*(T*, T*, T*)", Floats,    Rows(math::smoothstep)),
    row("sqrt",       "T*(T*)",         Floats,    Is(Op::SquareRoot)),
    row("step",       "T*(T*, T*)",     Floats,    Rows(math::step)),
    row("tan",        "T*(T*)",         Floats,    Is(Op::Tan)),
    row("tanh",       "T*(T*)",         Floats,    Is(Op::Tanh)),
    row("trunc",      "T*(T*)",         Floats,    Is(Op::RoundToZero)),

    fixed("all",    "bool(bool~)",            Pure(|lowerer, call| math::reduce_truth(lowerer, call, Op::And))),
    fixed("any",    "bool(bool~)",            Pure(|lowerer, call| math::reduce_truth(lowerer, call, Op::Or))),
    fixed("and",    "bool*(bool*, bool*)",    Is(Op::And)),
    fixed("or",     "bool*(bool*, bool*)",    Is(Op::Or)),
    row("select",   "T*(bool*, T*, T*)", Any, Is(Op::Select)),
    fixed("select", "chosen(bool, chosen, chosen)", Acts(math::select_whole)),

    row("cross",       "T3(T3, T3)",     Floats,  Rows(geometry::cross)),
    row("determinant", "T(T~)",          Floats,  Pure(geometry::determinant)),
    row("distance",    "T(TN, TN)",      Floats,  Rows(geometry::distance)),
    row("dot",         "T(TN, TN)",      Numbers, Rows(|b, _, x| geometry::dot(b, x[0], x[1]))),
    row("dst",         "T4(T4, T4)",     Numbers, Rows(geometry::distance_vector)),
    row("faceforward", "TN(TN, TN, TN)", Floats,  Rows(geometry::face_forward)),
    row("length",      "T(TN)",          Floats,  Rows(|b, _, x| geometry::length(b, x[0]))),
    row("lit",         "T4(T, T, T)",    Floats,  Rows(geometry::lit)),
    row("mul",         "product(T~, T~)", Numbers, Pure(geometry::product)),
    row("normalize",   "TN(TN)",         Floats,  Rows(geometry::normalize)),
    row("reflect",     "TN(TN, TN)",     Floats,  Rows(geometry::reflect)),
    row("refract",     "TN(TN, TN, T)",  Floats,  Rows(geometry::refract)),
    row("transpose",   "transposed(T~)", Any,     Pure(geometry::transpose)),

    row("asfloat",   "float*(T*)",  OfWidth(32), Is(Op::Bitcast)),
    row("asint",     "int*(T*)",    OfWidth(32), Is(Op::Bitcast)),
    row("asuint",    "uint*(T*)",   OfWidth(32), Is(Op::Bitcast)),
    row("asfloat16", "half*(T*)",   OfWidth(16), Is(Op::Bitcast)),
    row("asint16",   "short*(T*)",  OfWidth(16), Is(Op::Bitcast)),
    row("asuint16",  "ushort*(T*)", OfWidth(16), Is(Op::Bitcast)),
    fixed("asuint",   "void(double*, out uint*, out uint*)", Acts(bits::split_double)),
    fixed("asdouble", "double*(uint*, uint*)",               Rows(bits::join_double)),
    fixed("f16tof32", "float*(uint*)",                       Is(Op::UnpackHalf)),
    fixed("f32tof16", "uint*(float*)",                       Is(Op::PackHalf)),
    row("countbits",    "uint*(T*)", Integers, Is(Op::CountBits)),
    row("firstbithigh", "uint*(T*)", Integers, ByKind(Op::SignedHighestBit, Op::UnsignedHighestBit, Op::UnsignedHighestBit)),
    row("firstbitlow",  "uint*(T*)", Integers, Is(Op::LowestBit)),
    row("reversebits",  "T*(T*)",    Integers, Is(Op::ReverseBits)),
    fixed("AddUint64",        "uintN(uintN, uintN)",        Pure(bits::add_pairs)),
    fixed("D3DCOLORtoUBYTE4", "int4(float4)",               Rows(bits::color_to_bytes)),
    fixed("msad4",            "uint4(uint, uint2, uint4)",  Rows(bits::masked_differences)),
    fixed("dot4add_i8packed", "int(uint, uint, int)",       Is(Op::SignedDot4Add)).since(4),
    fixed("dot4add_u8packed", "uint(uint, uint, uint)",     Is(Op::UnsignedDot4Add)).since(4),
    fixed("dot2add",          "float(half2, half2, float)", Rows(bits::dot2_add)).since(4),
    row("pack_s8",       "sbytes(T4)", Packable { signed_only: false }, Rows(|b, _, x| bits::pack(b, x[0], None))).since(6),
    row("pack_u8",       "ubytes(T4)", Packable { signed_only: false }, Rows(|b, _, x| bits::pack(b, x[0], None))).since(6),
    row("pack_clamp_s8", "sbytes(T4)", Packable { signed_only: true }, Rows(|b, _, x| bits::pack(b, x[0], Some((-128, 127))))).since(6),
    row("pack_clamp_u8", "ubytes(T4)", Packable { signed_only: true }, Rows(|b, _, x| bits::pack(b, x[0], Some((0, 255))))).since(6),
    fixed("unpack_s8s16", "short4(sbytes)",  Pure(bits::unpack)).since(6),
    fixed("unpack_u8u16", "ushort4(ubytes)", Pure(bits::unpack)).since(6),
    fixed("unpack_s8s32", "int4(sbytes)",    Pure(bits::unpack)).since(6),
    fixed("unpack_u8u32", "uint4(ubytes)",   Pure(bits::unpack)).since(6),

    row("InterlockedAdd",      "void(ref T, T, out T?)", ATOMIC, atomic!(Add)),
    row("InterlockedAnd",      "void(ref T, T, out T?)", ATOMIC, atomic!(And)),
    row("InterlockedOr",       "void(ref T, T, out T?)", ATOMIC, atomic!(Or)),
    row("InterlockedXor",      "void(ref T, T, out T?)", ATOMIC, atomic!(Xor)),
    row("InterlockedMin",      "void(ref T, T, out T?)", ATOMIC, atomic!(SignedMin UnsignedMin)),
    row("InterlockedMax",      "void(ref T, T, out T?)", ATOMIC, atomic!(SignedMax UnsignedMax)),
    row("InterlockedExchange", "void(ref T, T, out T)", Kinds::Atomic { floats: true }, atomic!(Exchange)),
    row("InterlockedCompareStore",    "void(ref T, T, T)",        ATOMIC, Acts(memory::compare_exchange)),
    row("InterlockedCompareExchange", "void(ref T, T, T, out T)", ATOMIC, Acts(memory::compare_exchange)),
    fixed("InterlockedCompareStoreFloatBitwise",    "void(ref float, float, float)",            Acts(memory::compare_exchange)).since(6),
    fixed("InterlockedCompareExchangeFloatBitwise", "void(ref float, float, float, out float)", Acts(memory::compare_exchange)).since(6),
    fixed("AllMemoryBarrier",                 "void()", barrier!(ALL_MEMORY, waits: false)),
    fixed("AllMemoryBarrierWithGroupSync",    "void()", barrier!(ALL_MEMORY, waits: true)),
    fixed("DeviceMemoryBarrier",              "void()", barrier!(DEVICE_MEMORY, waits: false)),
    fixed("DeviceMemoryBarrierWithGroupSync", "void()", barrier!(DEVICE_MEMORY, waits: true)),
    fixed("GroupMemoryBarrier",               "void()", barrier!(FencedMemory::WORKGROUP, waits: false)),
    fixed("GroupMemoryBarrierWithGroupSync",  "void()", barrier!(FencedMemory::WORKGROUP, waits: true)),
    fixed("Barrier",                          "void(any, uint)", Acts(barriers::general)).since(8),
    row("NonUniformResourceIndex",  "T*(T*)", Any, Acts(memory::mark_non_uniform)),
    fixed("CheckAccessFullyMapped", "bool(uint)",  Acts(memory::is_resident)),

    fixed("WaveIsFirstLane",     "bool()",      Is(Op::WaveIsFirst)),
    fixed("WaveGetLaneIndex",    "uint()",      System(Builtin::LaneIndex)),
    fixed("WaveGetLaneCount",    "uint()",      System(Builtin::LaneCount)),
    fixed("GetGroupWaveIndex",   "uint()",      System(Builtin::WaveIndex)).since(10),
    fixed("GetGroupWaveCount",   "uint()",      System(Builtin::WaveCount)).since(10),
    fixed("WaveActiveAnyTrue",   "bool(bool)",  Is(Op::WaveAny)),
    fixed("WaveActiveAllTrue",   "bool(bool)",  Is(Op::WaveAll)),
    fixed("WaveActiveBallot",    "uint4(bool)", Is(Op::WaveBallot)),
    fixed("WaveActiveCountBits", "uint(bool)",  Is(Op::WaveCount)),
    fixed("WavePrefixCountBits", "uint(bool)",  Is(Op::WavePrefixCount)),
    row("WaveActiveAllEqual", "bool*(T*)",    Any,      Is(Op::WaveAllEqual)),
    row("WaveReadLaneAt",     "T*(T*, uint)", Any,      Is(Op::WaveRead)),
    row("WaveReadLaneFirst",  "T*(T*)",       Any,      Is(Op::WaveReadFirst)),
    row("WaveActiveSum",      "T*(T*)",       Numbers,  wave!(WaveReduce Add Add FloatAdd)),
    row("WaveActiveProduct",  "T*(T*)",       Numbers,  wave!(WaveReduce Multiply Multiply FloatMultiply)),
    row("WaveActiveMin",      "T*(T*)",       Numbers,  wave!(WaveReduce SignedMin UnsignedMin FloatMin)),
    row("WaveActiveMax",      "T*(T*)",       Numbers,  wave!(WaveReduce SignedMax UnsignedMax FloatMax)),
    row("WaveActiveBitAnd",   "T*(T*)",       Integers, wave!(WaveReduce And)),
    row("WaveActiveBitOr",    "T*(T*)",       Integers, wave!(WaveReduce Or)),
    row("WaveActiveBitXor",   "T*(T*)",       Integers, wave!(WaveReduce Xor)),
    row("WavePrefixSum",      "T*(T*)",       Numbers,  wave!(WavePrefix Add Add FloatAdd)),
    row("WavePrefixProduct",  "T*(T*)",       Numbers,  wave!(WavePrefix Multiply Multiply FloatMultiply)),
    row("WaveMatch",              "uint4(T~)",     Numbers,  Acts(waves::matching_lanes)).since(5),
    row("WaveMultiPrefixSum",     "T*(T*, uint4)", Numbers,  wave!(WaveMultiPrefix Add Add FloatAdd)).since(5),
    row("WaveMultiPrefixProduct", "T*(T*, uint4)", Numbers,  wave!(WaveMultiPrefix Multiply Multiply FloatMultiply)).since(5),
    row("WaveMultiPrefixBitAnd",  "T*(T*, uint4)", Integers, wave!(WaveMultiPrefix And)).since(5),
    row("WaveMultiPrefixBitOr",   "T*(T*, uint4)", Integers, wave!(WaveMultiPrefix Or)).since(5),
    row("WaveMultiPrefixBitXor",  "T*(T*, uint4)", Integers, wave!(WaveMultiPrefix Xor)).since(5),
    fixed("WaveMultiPrefixCountBits", "uint(bool, uint4)", Acts(waves::multi_prefix_count)).since(5),
    row("QuadReadLaneAt",         "T*(T*, uint)", Any, Is(Op::QuadRead)),
    row("QuadReadAcrossX",        "T*(T*)",       Any, Swaps(QuadDirection::Horizontal)),
    row("QuadReadAcrossY",        "T*(T*)",       Any, Swaps(QuadDirection::Vertical)),
    row("QuadReadAcrossDiagonal", "T*(T*)",       Any, Swaps(QuadDirection::Diagonal)),
    fixed("QuadAny", "bool(bool)", Acts(|lowerer, call| waves::quad_vote(lowerer, call, Op::Or))),
    fixed("QuadAll", "bool(bool)", Acts(|lowerer, call| waves::quad_vote(lowerer, call, Op::And))),

    row("ddx",        "T*(T*)", Floats, Differentiates(DerivativeKind::X)),
    row("ddy",        "T*(T*)", Floats, Differentiates(DerivativeKind::Y)),
    row("ddx_coarse", "T*(T*)", Floats, Differentiates(DerivativeKind::CoarseX)),
    row("ddy_coarse", "T*(T*)", Floats, Differentiates(DerivativeKind::CoarseY)),
    row("ddx_fine",   "T*(T*)", Floats, Differentiates(DerivativeKind::FineX)),
    row("ddy_fine",   "T*(T*)", Floats, Differentiates(DerivativeKind::FineY)),
    row("fwidth",     "T*(T*)", Floats, Acts(waves::filter_width)),
    row("clip",       "void(T~)", Floats, Acts(stages::clip)),
    fixed("IsHelperLane", "bool()", Acts(stages::is_helper_lane)),
    row("EvaluateAttributeCentroid", "T*(T*)",       Numbers, Acts(|l, call| stages::interpolate(l, call, Op::InterpolateAtCentroid))).in_entry(),
    row("EvaluateAttributeAtSample", "T*(T*, uint)", Numbers, Acts(|l, call| stages::interpolate(l, call, Op::InterpolateAtSample))).in_entry(),
    row("EvaluateAttributeSnapped",  "T*(T*, int2)", Numbers, Acts(|l, call| stages::interpolate(l, call, Op::InterpolateAtOffset))).in_entry(),
    row("GetAttributeAtVertex",      "T*(T*, uint)", Any,     Acts(stages::attribute_at_vertex)).since(1).in_entry(),
    fixed("GetRenderTargetSampleCount",    "uint()", Acts(textures::target_sample_count)),
    fixed("GetRenderTargetSamplePosition", "float2(int)", Acts(textures::sample_position)),
    fixed("SetMeshOutputCounts", "void(uint, uint)",                   Is(Op::SetMeshCounts)).since(5).in_entry(),
    fixed("DispatchMesh",        "void(uint, uint, uint, ref struct)", Acts(stages::dispatch_mesh)).since(5).in_entry(),
    fixed("ProcessIsolineTessFactors",   "void(float, float, out float, out float)", Acts(tessellation::process_isoline)).in_entry(),
    fixed("ProcessTriTessFactorsAvg",    "void(float3, float, out float3, out float, out float)",    factors!(1 Average)).in_entry(),
    fixed("ProcessTriTessFactorsMax",    "void(float3, float, out float3, out float, out float)",    factors!(1 Greatest)).in_entry(),
    fixed("ProcessTriTessFactorsMin",    "void(float3, float, out float3, out float, out float)",    factors!(1 Least)).in_entry(),
    fixed("ProcessQuadTessFactorsAvg",   "void(float4, float, out float4, out float2, out float2)",  factors!(1 Average)).in_entry(),
    fixed("ProcessQuadTessFactorsMax",   "void(float4, float, out float4, out float2, out float2)",  factors!(1 Greatest)).in_entry(),
    fixed("ProcessQuadTessFactorsMin",   "void(float4, float, out float4, out float2, out float2)",  factors!(1 Least)).in_entry(),
    fixed("Process2DQuadTessFactorsAvg", "void(float4, float2, out float4, out float2, out float2)", factors!(2 Average)).in_entry(),
    fixed("Process2DQuadTessFactorsMax", "void(float4, float2, out float4, out float2, out float2)", factors!(2 Greatest)).in_entry(),
    fixed("Process2DQuadTessFactorsMin", "void(float4, float2, out float4, out float2, out float2)", factors!(2 Least)).in_entry(),

    fixed("TraceRay",   "void(scene, uint, uint, uint, uint, uint, ray, ref struct)", Acts(rays::trace)).since(3),
    fixed("ReportHit",  "bool(float, uint, struct)", Acts(rays::report_hit)).since(3),
    fixed("CallShader", "void(uint, ref struct)",    Acts(rays::call_shader)).since(3),
    fixed("IgnoreHit",              "void()",     Is(Op::IgnoreHit)).since(3).in_entry(),
    fixed("AcceptHitAndEndSearch",  "void()",     Is(Op::AcceptHitAndEndSearch)).since(3).in_entry(),
    fixed("DispatchRaysIndex",      "uint3()",    System(Builtin::LaunchId)).since(3),
    fixed("DispatchRaysDimensions", "uint3()",    System(Builtin::LaunchSize)).since(3),
    fixed("WorldRayOrigin",         "float3()",   System(Builtin::WorldRayOrigin)).since(3),
    fixed("WorldRayDirection",      "float3()",   System(Builtin::WorldRayDirection)).since(3),
    fixed("ObjectRayOrigin",        "float3()",   System(Builtin::ObjectRayOrigin)).since(3),
    fixed("ObjectRayDirection",     "float3()",   System(Builtin::ObjectRayDirection)).since(3),
    fixed("RayTMin",                "float()",    System(Builtin::RayMin)).since(3),
    fixed("RayTCurrent",            "float()",    System(Builtin::RayCurrent)).since(3),
    fixed("RayFlags",               "uint()",     System(Builtin::RayFlags)).since(3),
    fixed("InstanceIndex",          "uint()",     System(Builtin::InstanceIndex)).since(3),
    fixed("InstanceID",             "uint()",     System(Builtin::InstanceId)).since(3),
    fixed("GeometryIndex",          "uint()",     System(Builtin::GeometryIndex)).since(5),
    fixed("PrimitiveIndex",         "uint()",     System(Builtin::PrimitiveIndex)).since(3),
    fixed("HitKind",                "uint()",     System(Builtin::HitKind)).since(3),
    fixed("ObjectToWorld",          "float3x4()", System(Builtin::ObjectToWorld)).since(3),
    fixed("ObjectToWorld3x4",       "float3x4()", System(Builtin::ObjectToWorld)).since(3),
    fixed("ObjectToWorld4x3",       "float4x3()", System(Builtin::ObjectToWorld)).since(3),
    fixed("WorldToObject",          "float3x4()", System(Builtin::WorldToObject)).since(3),
    fixed("WorldToObject3x4",       "float3x4()", System(Builtin::WorldToObject)).since(3),
    fixed("WorldToObject4x3",       "float4x3()", System(Builtin::WorldToObject)).since(3),

    fixed("dx::HitObject::MakeNop", "hit()", Acts(|l, call| call.operation(l, Op::HitNop))).since(9),
    fixed("dx::HitObject::MakeMiss", "hit(uint, uint, ray)", Acts(hits::miss)).since(9),
    fixed("dx::HitObject::FromRayQuery", "hit(query)", Is(Op::HitFromQuery)).since(9),
    fixed("dx::HitObject::FromRayQuery", "hit(query, uint, struct)", Acts(hits::from_query)).since(9),
    fixed("dx::HitObject::TraceRay", "hit(scene, uint, uint, uint, uint, uint, ray, ref struct)", Acts(hits::trace)).since(9),
    fixed("dx::HitObject::Invoke", "void(hit, ref struct)", Acts(hits::invoke)).since(9),
    fixed("dx::MaybeReorderThread", "void(hit)", Acts(hits::reorder)).since(9),
    fixed("dx::MaybeReorderThread", "void(uint, uint)", Acts(hits::reorder)).since(9),
    fixed("dx::MaybeReorderThread", "void(hit, uint, uint)", Acts(hits::reorder)).since(9),
    fixed("GetRemainingRecursionLevels", "uint()", System(Builtin::RemainingRecursion)).since(8),

    fixed("source_mark", "void()", Acts(|lowerer, _| nothing(lowerer))),
    fixed("printf",             "void(string, ...?)",         Acts(stages::print)),
    fixed("abort", "void()", Acts(|lowerer, _| stages::refuse(lowerer, "no GPU target can `abort`"))),
    fixed("vk::ext_execution_mode", "void(uint, ...?)", Acts(|l, call| inline_spirv::execution_mode(l, call, false))),
    fixed("vk::ext_execution_mode_id", "void(uint, ...?)", Acts(|l, call| inline_spirv::execution_mode(l, call, true))),
    fixed("vk::ReadClock",      "ulong(uint)",                Acts(memory::read_clock)),
    fixed("vk::RawBufferLoad",  "chosen(ulong, uint?)",       Acts(memory::load_at_address)),
    fixed("vk::RawBufferStore", "void(ulong, chosen, uint?)", Acts(memory::store_at_address)),
    fixed("vk::static_pointer_cast",      "repointed(any)",   Acts(|_, call| call.arguments[0].place.clone())),
    fixed("vk::reinterpret_pointer_cast", "repointed(any)",   Acts(|_, call| call.arguments[0].place.clone())),
];

macro_rules! gather {
    ($component:literal) => {
        Acts(|lowerer, call| textures::gather(lowerer, call, $component))
    };
}

macro_rules! query {
    ($name:literal, $signature:literal, $property:ident) => {
        method(
            Query,
            $name,
            $signature,
            Acts(|lowerer, call| rays::query_property(lowerer, call, RayProperty::$property)),
        )
    };
}

macro_rules! hit {
    ($name:literal, $signature:literal, $property:ident) => {
        method(
            Hit,
            $name,
            $signature,
            Acts(|lowerer, call| hits::property(lowerer, call, HitProperty::$property)),
        )
        .since(9)
    };
}

const fn feedback(arrayed: bool, name: &'static str, signature: &'static str) -> Intrinsic {
    method(Feedback { arrayed }, name, signature, Acts(textures::write_feedback)).since(5)
}

const GATHER: &str = "E4(sampler, at, offset?, status?)";
const GATHER_EACH: &str = "E4(sampler, at, offsets, status?)";
const GATHER_COMPARED: &str = "E4(comparer, at, compare, offset?, status?)";
const GATHER_EACH_COMPARED: &str = "E4(comparer, at, compare, offsets, status?)";

#[rustfmt::skip]
pub(crate) static METHODS: &[Intrinsic] = &[
    method(Sampled, "Sample",             "element(sampler, at, offset?, clamp?, status?)",             Acts(textures::sample)),
    method(Sampled, "SampleBias",         "element(sampler, at, bias, offset?, clamp?, status?)",       Acts(textures::sample)),
    method(Sampled, "SampleGrad",         "element(sampler, at, gradients, offset?, clamp?, status?)",  Acts(textures::sample)),
    method(Sampled, "SampleLevel",        "element(sampler, at, level, offset?, status?)",              Acts(textures::sample)),
    method(Sampled, "SampleCmp",          "float(comparer, at, compare, offset?, clamp?, status?)",     Acts(textures::sample)),
    method(Sampled, "SampleCmpLevel",     "float(comparer, at, compare, level, offset?, status?)",      Acts(textures::sample)).since(7),
    method(Sampled, "SampleCmpBias",      "float(comparer, at, compare, bias, offset?, clamp?, status?)",      Acts(textures::sample)).since(8),
    method(Sampled, "SampleCmpGrad",      "float(comparer, at, compare, gradients, offset?, clamp?, status?)", Acts(textures::sample)).since(8),
    method(Sampled, "SampleCmpLevelZero", "float(comparer, at, compare, offset?, status?)",             Acts(textures::sample_level_zero)),
    method(Sampled, "CalculateLevelOfDetail",          "float(either, axes)", Acts(|l, call| textures::level_of_detail(l, call, 0))),
    method(Sampled, "CalculateLevelOfDetailUnclamped", "float(either, axes)", Acts(|l, call| textures::level_of_detail(l, call, 1))),
    method(Gathered, "Gather",         GATHER,               gather!(0)),
    method(Gathered, "GatherRed",      GATHER,               gather!(0)),
    method(Gathered, "GatherRed",      GATHER_EACH,          gather!(0)),
    method(Gathered, "GatherGreen",    GATHER,               gather!(1)),
    method(Gathered, "GatherGreen",    GATHER_EACH,          gather!(1)),
    method(Gathered, "GatherBlue",     GATHER,               gather!(2)),
    method(Gathered, "GatherBlue",     GATHER_EACH,          gather!(2)),
    method(Gathered, "GatherAlpha",    GATHER,               gather!(3)),
    method(Gathered, "GatherAlpha",    GATHER_EACH,          gather!(3)),
    method(Gathered, "GatherCmp",      GATHER_COMPARED,      gather!(0)),
    method(Gathered, "GatherCmpRed",   GATHER_COMPARED,      gather!(0)),
    method(Gathered, "GatherCmpRed",   GATHER_EACH_COMPARED, gather!(0)),
    method(Gathered, "GatherCmpGreen", GATHER_COMPARED,      gather!(1)),
    method(Gathered, "GatherCmpGreen", GATHER_EACH_COMPARED, gather!(1)),
    method(Gathered, "GatherCmpBlue",  GATHER_COMPARED,      gather!(2)),
    method(Gathered, "GatherCmpBlue",  GATHER_EACH_COMPARED, gather!(2)),
    method(Gathered, "GatherCmpAlpha", GATHER_COMPARED,      gather!(3)),
    method(Gathered, "GatherCmpAlpha", GATHER_EACH_COMPARED, gather!(3)),
    method(Receiver::RawGathered, "GatherRaw", GATHER, Acts(textures::gather_raw)).since(7),
    feedback(false, "WriteSamplerFeedback", "void(texture, sampler, at, clamp?)"),
    feedback(true, "WriteSamplerFeedback", "void(textures, sampler, at, clamp?)"),
    feedback(false, "WriteSamplerFeedbackBias", "void(texture, sampler, at, bias, clamp?)"),
    feedback(true, "WriteSamplerFeedbackBias", "void(textures, sampler, at, bias, clamp?)"),
    feedback(false, "WriteSamplerFeedbackGrad", "void(texture, sampler, at, gradients, clamp?)"),
    feedback(true, "WriteSamplerFeedbackGrad", "void(textures, sampler, at, gradients, clamp?)"),
    feedback(false, "WriteSamplerFeedbackLevel", "void(texture, sampler, at, level)"),
    feedback(true, "WriteSamplerFeedbackLevel", "void(textures, sampler, at, level)"),
    method(Loaded,       "Load", "element(texel, offset?, status?)",         Acts(textures::load)),
    method(Multisampled, "Load", "element(texel, sample, offset?, status?)", Acts(textures::load)),
    method(Sized,        "GetDimensions",     "void(extents)",                Acts(textures::dimensions)),
    method(Mipmapped,    "GetDimensions",     "void(mip, extents, out uint)", Acts(textures::dimensions)),
    method(Multisampled, "GetDimensions",     "void(extents, out uint)",      Acts(textures::dimensions)),
    method(Multisampled, "GetSamplePosition", "float2(int)",                  Acts(textures::sample_position)),
    method(Subpass { multisampled: false }, "SubpassLoad", "element()",       Acts(textures::load)),
    method(Subpass { multisampled: true },  "SubpassLoad", "element(sample)", Acts(textures::load)),

    method(Structured,    "Load",             "element(uint, status?)",   Acts(memory::load_element)),
    method(AnyStructured, "GetDimensions",    "void(out uint, out uint)", Acts(memory::dimensions)),
    method(Counted,       "IncrementCounter", "uint()",                   Is(Op::IncrementCounter)),
    method(Counted,       "DecrementCounter", "uint()",                   Is(Op::DecrementCounter)),
    method(Appended,      "Append",           "void(element)",            Acts(memory::append)),
    method(Consumed,      "Consume",          "element()",                Acts(memory::consume)),

    method(Bytes, "GetDimensions", "void(out uint)",        Acts(memory::dimensions)),
    method(Bytes, "Load",          "chosen(uint, status?)", Acts(memory::load_bytes)),
    method(Bytes, "Load2",         "uint2(uint, status?)",  Acts(memory::load_bytes)),
    method(Bytes, "Load3",         "uint3(uint, status?)",  Acts(memory::load_bytes)),
    method(Bytes, "Load4",         "uint4(uint, status?)",  Acts(memory::load_bytes)),
    method(WritableBytes, "Store",  "void(uint, chosen)", Acts(memory::store_bytes)),
    method(WritableBytes, "Store2", "void(uint, uint2)",  Acts(memory::store_bytes)),
    method(WritableBytes, "Store3", "void(uint, uint3)",  Acts(memory::store_bytes)),
    method(WritableBytes, "Store4", "void(uint, uint4)",  Acts(memory::store_bytes)),
    method(WritableBytes, "InterlockedAdd",      "void(uint, uint, out uint?)", atomic!(Add)),
    method(WritableBytes, "InterlockedAnd",      "void(uint, uint, out uint?)", atomic!(And)),
    method(WritableBytes, "InterlockedOr",       "void(uint, uint, out uint?)", atomic!(Or)),
    method(WritableBytes, "InterlockedXor",      "void(uint, uint, out uint?)", atomic!(Xor)),
    method(WritableBytes, "InterlockedMin",      "void(uint, T, out T?)",       atomic!(SignedMin UnsignedMin)).of(Kinds::Resized(32)),
    method(WritableBytes, "InterlockedMax",      "void(uint, T, out T?)",       atomic!(SignedMax UnsignedMax)).of(Kinds::Resized(32)),
    method(WritableBytes, "InterlockedExchange", "void(uint, uint, out uint)",  atomic!(Exchange)),
    method(WritableBytes, "InterlockedCompareStore",    "void(uint, uint, uint)",           Acts(memory::compare_exchange)),
    method(WritableBytes, "InterlockedCompareExchange", "void(uint, uint, uint, out uint)", Acts(memory::compare_exchange)),
    method(WritableBytes, "InterlockedAdd64",      "void(uint, ulong, out ulong?)", atomic!(Add)).since(6),
    method(WritableBytes, "InterlockedAnd64",      "void(uint, ulong, out ulong?)", atomic!(And)).since(6),
    method(WritableBytes, "InterlockedOr64",       "void(uint, ulong, out ulong?)", atomic!(Or)).since(6),
    method(WritableBytes, "InterlockedXor64",      "void(uint, ulong, out ulong?)", atomic!(Xor)).since(6),
    method(WritableBytes, "InterlockedMin64",      "void(uint, T, out T?)", atomic!(SignedMin UnsignedMin)).of(Kinds::Resized(64)).since(6),
    method(WritableBytes, "InterlockedMax64",      "void(uint, T, out T?)", atomic!(SignedMax UnsignedMax)).of(Kinds::Resized(64)).since(6),
    method(WritableBytes, "InterlockedExchange64", "void(uint, ulong, out ulong)",  atomic!(Exchange)).since(6),
    method(WritableBytes, "InterlockedCompareStore64",    "void(uint, ulong, ulong)",            Acts(memory::compare_exchange)).since(6),
    method(WritableBytes, "InterlockedCompareExchange64", "void(uint, ulong, ulong, out ulong)", Acts(memory::compare_exchange)).since(6),
    method(WritableBytes, "InterlockedExchangeFloat",               "void(uint, float, out float)",        atomic!(Exchange)),
    method(WritableBytes, "InterlockedCompareStoreFloatBitwise",    "void(uint, float, float)",            Acts(memory::compare_exchange)),
    method(WritableBytes, "InterlockedCompareExchangeFloatBitwise", "void(uint, float, float, out float)", Acts(memory::compare_exchange)),

    method(Stream, "Append",       "void(element)", Acts(stages::emit_vertex)),
    method(Stream, "RestartStrip", "void()",        Acts(stages::end_primitive)),

    method(Query, "TraceRayInline",               "void(scene, uint, uint, ray)", Acts(rays::start_query)).since(5),
    method(Query, "Proceed",                      "bool()",      Is(Op::RayQueryProceed)),
    method(Query, "Abort",                        "void()",      Is(Op::RayQueryAbort)),
    method(Query, "CommitNonOpaqueTriangleHit",   "void()",      Is(Op::RayQueryCommitTriangle)),
    method(Query, "CommitProceduralPrimitiveHit", "void(float)", Is(Op::RayQueryCommitProcedural)),
    method(Query, "CandidateProceduralPrimitiveNonOpaque", "bool()", Acts(rays::candidate_is_not_opaque)),
    query!("RayFlags",                      "uint()",     Flags),
    query!("RayTMin",                       "float()",    Min),
    query!("WorldRayOrigin",                "float3()",   WorldOrigin),
    query!("WorldRayDirection",             "float3()",   WorldDirection),
    query!("CandidateType",                 "uint()",     Status),
    query!("CommittedStatus",               "uint()",     Status),
    query!("CandidateTriangleRayT",         "float()",    Distance),
    query!("CommittedRayT",                 "float()",    Distance),
    query!("CandidateInstanceIndex",        "uint()",     InstanceIndex),
    query!("CommittedInstanceIndex",        "uint()",     InstanceIndex),
    query!("CandidateInstanceID",           "uint()",     InstanceId),
    query!("CommittedInstanceID",           "uint()",     InstanceId),
    query!("CandidateGeometryIndex",        "uint()",     GeometryIndex),
    query!("CommittedGeometryIndex",        "uint()",     GeometryIndex),
    query!("CandidatePrimitiveIndex",       "uint()",     PrimitiveIndex),
    query!("CommittedPrimitiveIndex",       "uint()",     PrimitiveIndex),
    query!("CandidateObjectRayOrigin",      "float3()",   ObjectOrigin),
    query!("CommittedObjectRayOrigin",      "float3()",   ObjectOrigin),
    query!("CandidateObjectRayDirection",   "float3()",   ObjectDirection),
    query!("CommittedObjectRayDirection",   "float3()",   ObjectDirection),
    query!("CandidateObjectToWorld3x4",     "float3x4()", ObjectToWorld),
    query!("CommittedObjectToWorld3x4",     "float3x4()", ObjectToWorld),
    query!("CandidateObjectToWorld4x3",     "float4x3()", ObjectToWorld),
    query!("CommittedObjectToWorld4x3",     "float4x3()", ObjectToWorld),
    query!("CandidateWorldToObject3x4",     "float3x4()", WorldToObject),
    query!("CommittedWorldToObject3x4",     "float3x4()", WorldToObject),
    query!("CandidateWorldToObject4x3",     "float4x3()", WorldToObject),
    query!("CommittedWorldToObject4x3",     "float4x3()", WorldToObject),
    query!("CandidateTriangleBarycentrics", "float2()",   Barycentrics),
    query!("CommittedTriangleBarycentrics", "float2()",   Barycentrics),
    query!("CandidateTriangleFrontFace",    "bool()",     FrontFace),
    query!("CommittedTriangleFrontFace",    "bool()",     FrontFace),
    query!("CandidateInstanceContributionToHitGroupIndex", "uint()", HitGroupOffset),
    query!("CommittedInstanceContributionToHitGroupIndex", "uint()", HitGroupOffset),

    hit!("IsMiss", "bool()", IsMiss),
    hit!("IsHit", "bool()", IsHit),
    hit!("IsNop", "bool()", IsNop),
    hit!("GetRayFlags", "uint()", RayFlags),
    hit!("GetRayTMin", "float()", RayMin),
    hit!("GetRayTCurrent", "float()", Distance),
    hit!("GetWorldRayOrigin", "float3()", WorldOrigin),
    hit!("GetWorldRayDirection", "float3()", WorldDirection),
    hit!("GetObjectRayOrigin", "float3()", ObjectOrigin),
    hit!("GetObjectRayDirection", "float3()", ObjectDirection),
    hit!("GetObjectToWorld3x4", "float3x4()", ObjectToWorld),
    hit!("GetObjectToWorld4x3", "float4x3()", ObjectToWorld),
    hit!("GetWorldToObject3x4", "float3x4()", WorldToObject),
    hit!("GetWorldToObject4x3", "float4x3()", WorldToObject),
    hit!("GetGeometryIndex", "uint()", GeometryIndex),
    hit!("GetInstanceIndex", "uint()", InstanceIndex),
    hit!("GetInstanceID", "uint()", InstanceId),
    hit!("GetPrimitiveIndex", "uint()", PrimitiveIndex),
    hit!("GetHitKind", "uint()", Kind),
    hit!("GetShaderTableIndex", "uint()", ShaderIndex),
    method(Hit, "GetAttributes", "void(ref struct)", Acts(hits::attributes)).since(9),
    method(Hit, "SetShaderTableIndex", "void(uint)", Acts(hits::set_shader)).changing_object().since(9),
    method(Hit, "LoadLocalRootTableConstant", "uint(uint)", Is(Op::HitRecordWord)).since(9),

    method(Batch, "Count", "uint()", Is(Op::RecordCount)),
    method(SharedRecord, "FinishedCrossGroupSharing", "bool()", Acts(nodes::finish_sharing)),
    method(Output { is_empty: false }, "GetThreadNodeOutputRecords", "thread_records(uint)", Is(Op::AllocateRecords)),
    method(Output { is_empty: false }, "GetGroupNodeOutputRecords", "group_records(uint)", Is(Op::AllocateRecords)),
    method(Output { is_empty: false }, "IsValid", "bool()", Is(Op::NodeExists)),
    method(Output { is_empty: true }, "IsValid", "bool()", Is(Op::NodeExists)),
    method(Output { is_empty: true }, "ThreadIncrementOutputCount", "void(uint)", Acts(|l, call| nodes::count_records(l, call, true))),
    method(Output { is_empty: true }, "GroupIncrementOutputCount", "void(uint)", Acts(|l, call| nodes::count_records(l, call, false))),
    method(OutputRecords, "OutputComplete", "void()", Is(Op::SendRecords)),
];
