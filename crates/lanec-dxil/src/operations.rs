//! The table of DXIL's operations, which are calls of functions named `dx.op.CLASS.OVERLOAD`.

use lanec_ir::Stage;

use crate::llvm::Attributes;

/// The number by which DXIL knows a stage.
pub(crate) fn shader_kind(stage: Stage) -> u32 {
    match stage {
        Stage::Pixel => 0,
        Stage::Vertex => 1,
        Stage::Geometry => 2,
        Stage::Hull => 3,
        Stage::Domain => 4,
        Stage::Compute | Stage::Kernel => 5,
        Stage::RayGeneration => 7,
        Stage::Intersection => 8,
        Stage::AnyHit => 9,
        Stage::ClosestHit => 10,
        Stage::Miss => 11,
        Stage::Callable => 12,
        Stage::Mesh => 13,
        Stage::Amplification => 14,
    }
}

pub(crate) const LIBRARY_KIND: u32 = 6;

/// The stages that run in groups of threads.
pub(crate) const GROUPS: &[Stage] = &[Stage::Compute, Stage::Mesh, Stage::Amplification];
const ALL: &[Stage] = Stage::ALL;
const QUADS: &[Stage] = &[Stage::Pixel, Stage::Compute, Stage::Mesh, Stage::Amplification];
const PIXEL: &[Stage] = &[Stage::Pixel];
const MESH: &[Stage] = &[Stage::Mesh];
const HITS: &[Stage] = &[Stage::Intersection, Stage::AnyHit, Stage::ClosestHit];
const HITS_AND_MISS: &[Stage] =
    &[Stage::Intersection, Stage::AnyHit, Stage::ClosestHit, Stage::Miss];
const TRACERS: &[Stage] = &[Stage::RayGeneration, Stage::ClosestHit, Stage::Miss];
const CALLERS: &[Stage] = &[Stage::RayGeneration, Stage::ClosestHit, Stage::Miss, Stage::Callable];
const ANY_HIT: &[Stage] = &[Stage::AnyHit];
const INTERSECTION: &[Stage] = &[Stage::Intersection];
const RAYS: &[Stage] = &[
    Stage::RayGeneration,
    Stage::Intersection,
    Stage::AnyHit,
    Stage::ClosestHit,
    Stage::Miss,
    Stage::Callable,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    Pure,
    /// Reads what never changes.
    Constant,
    Reads,
    /// Reads the other lanes of a quad.
    Derivative,
    /// Reads memory at a level that the other lanes of a quad decide.
    Samples,
    Wave,
    Writes,
    Barrier,
    Ends,
}

impl Effect {
    pub(crate) fn attributes(self) -> Attributes {
        match self {
            Effect::Pure | Effect::Derivative => Attributes::ReadNone,
            Effect::Constant | Effect::Reads | Effect::Samples => Attributes::ReadOnly,
            Effect::Wave | Effect::Writes => Attributes::NoUnwind,
            Effect::Barrier => Attributes::NoDuplicate,
            Effect::Ends => Attributes::NoReturn,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gives {
    Void,
    Overload,
    PointerToOverload,
    Bool,
    I32,
    F32,
    Handle,
    /// Four of the overload, and a status.
    Texel,
    /// Sixteen bytes of the overload.
    Register,
    Dimensions,
    SamplePosition,
    Ballot,
    Halves,
}

pub(crate) struct DxOpInfo {
    pub(crate) number: u32,
    pub(crate) class: &'static str,
    pub(crate) gives: Gives,
    pub(crate) effect: Effect,
    /// The minor number of the first Shader Model that has it.
    pub(crate) model: u32,
    pub(crate) stages: &'static [Stage],
}

macro_rules! operations {
    ($(
        $class:literal -> $gives:ident, $effect:ident, $model:literal, $stages:expr =>
        { $($op:ident = $number:literal),* }
    )*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum DxOp { $($($op,)*)* }

        impl DxOp {
            pub(crate) fn info(self) -> &'static DxOpInfo {
                static TABLE: &[DxOpInfo] = &[$($(DxOpInfo {
                    number: $number,
                    class: $class,
                    gives: Gives::$gives,
                    effect: Effect::$effect,
                    model: $model,
                    stages: $stages,
                },)*)*];
                &TABLE[self as usize]
            }

            /// The operation of a number, if it is one that lanec writes.
            pub(crate) fn of_number(number: u64) -> Option<DxOp> {
                match number {
                    $($($number => Some(DxOp::$op),)*)*
                    _ => None,
                }
            }
        }
    };
}

operations! {
    "unary" -> Overload, Pure, 0, ALL => {
        FAbs = 6, Saturate = 7, Cos = 12, Sin = 13, Tan = 14, Acos = 15, Asin = 16, Atan = 17, Cosh = 18, Sinh = 19,
        Tanh = 20, Exp2 = 21, Fraction = 22, Log2 = 23, Sqrt = 24, Rsqrt = 25, RoundToEven = 26, Floor = 27,
        Ceiling = 28, RoundToZero = 29, ReverseBits = 30
    }
    "isSpecialFloat" -> Bool, Pure, 0, ALL => { IsNan = 8, IsInfinite = 9 }
    "unaryBits" -> I32, Pure, 0, ALL => { CountBits = 31, FirstBitLow = 32, FirstBitHigh = 33, FirstBitSignedHigh = 34 }
    "binary" -> Overload, Pure, 0, ALL => { FMax = 35, FMin = 36, IMax = 37, IMin = 38, UMax = 39, UMin = 40 }
    "tertiary" -> Overload, Pure, 0, ALL => { FMad = 46, Fma = 47 }
    "dot2" -> Overload, Pure, 0, ALL => { Dot2 = 54 }
    "dot3" -> Overload, Pure, 0, ALL => { Dot3 = 55 }
    "dot4" -> Overload, Pure, 0, ALL => { Dot4 = 56 }
    "dot4AddPacked" -> Overload, Pure, 4, ALL => { Dot4AddI8Packed = 163, Dot4AddU8Packed = 164 }
    "makeDouble" -> Overload, Pure, 0, ALL => { MakeDouble = 101 }
    "splitDouble" -> Halves, Pure, 0, ALL => { SplitDouble = 102 }
    "legacyF32ToF16" -> I32, Pure, 0, ALL => { F32ToF16 = 130 }
    "legacyF16ToF32" -> F32, Pure, 0, ALL => { F16ToF32 = 131 }

    "createHandle" -> Handle, Constant, 0, ALL => { CreateHandle = 57 }
    "createHandleForLib" -> Handle, Constant, 0, ALL => { CreateHandleForLib = 160 }
    "annotateHandle" -> Handle, Pure, 0, ALL => { AnnotateHandle = 216 }
    "createHandleFromBinding" -> Handle, Pure, 6, ALL => { CreateHandleFromBinding = 217 }
    "createHandleFromHeap" -> Handle, Pure, 6, ALL => { CreateHandleFromHeap = 218 }

    "cbufferLoadLegacy" -> Register, Constant, 0, ALL => { CBufferLoadLegacy = 59 }
    "bufferLoad" -> Texel, Reads, 0, ALL => { BufferLoad = 68 }
    "bufferStore" -> Void, Writes, 0, ALL => { BufferStore = 69 }
    "rawBufferLoad" -> Texel, Reads, 0, ALL => { RawBufferLoad = 139 }
    "rawBufferStore" -> Void, Writes, 0, ALL => { RawBufferStore = 140 }
    "bufferUpdateCounter" -> I32, Writes, 0, ALL => { BufferUpdateCounter = 70 }
    "atomicBinOp" -> Overload, Writes, 0, ALL => { AtomicBinOp = 78 }
    "atomicCompareExchange" -> Overload, Writes, 0, ALL => { AtomicCompareExchange = 79 }
    "barrier" -> Void, Barrier, 0, ALL => { Barrier = 80 }

    "sample" -> Texel, Samples, 0, QUADS => { Sample = 60 }
    "sampleBias" -> Texel, Samples, 0, QUADS => { SampleBias = 61 }
    "sampleLevel" -> Texel, Reads, 0, ALL => { SampleLevel = 62 }
    "sampleGrad" -> Texel, Reads, 0, ALL => { SampleGrad = 63 }
    "sampleCmp" -> Texel, Samples, 0, QUADS => { SampleCmp = 64 }
    "sampleCmpLevelZero" -> Texel, Reads, 0, ALL => { SampleCmpLevelZero = 65 }
    "sampleCmpLevel" -> Texel, Reads, 7, ALL => { SampleCmpLevel = 224 }
    "sampleCmpGrad" -> Texel, Reads, 8, ALL => { SampleCmpGrad = 254 }
    "sampleCmpBias" -> Texel, Samples, 8, QUADS => { SampleCmpBias = 255 }
    "textureLoad" -> Texel, Reads, 0, ALL => { TextureLoad = 66 }
    "textureStore" -> Void, Writes, 0, ALL => { TextureStore = 67 }
    "textureStoreSample" -> Void, Writes, 7, ALL => { TextureStoreSample = 225 }
    "textureGather" -> Texel, Reads, 0, ALL => { TextureGather = 73 }
    "textureGatherCmp" -> Texel, Reads, 0, ALL => { TextureGatherCmp = 74 }
    "checkAccessFullyMapped" -> Bool, Reads, 0, ALL => { CheckAccessFullyMapped = 71 }
    "getDimensions" -> Dimensions, Constant, 0, ALL => { GetDimensions = 72 }
    "texture2DMSGetSamplePosition" -> SamplePosition, Constant, 0, ALL => { TextureSamplePosition = 75 }
    "renderTargetGetSamplePosition" -> SamplePosition, Constant, 0, PIXEL => { RenderTargetSamplePosition = 76 }
    "renderTargetGetSampleCount" -> I32, Constant, 0, PIXEL => { RenderTargetSampleCount = 77 }
    "calculateLOD" -> F32, Samples, 0, QUADS => { CalculateLevelOfDetail = 81 }

    "loadInput" -> Overload, Pure, 0, ALL => { LoadInput = 4 }
    "storeOutput" -> Void, Writes, 0, ALL => { StoreOutput = 5 }
    "discard" -> Void, Writes, 0, PIXEL => { Discard = 82 }
    "isHelperLane" -> Overload, Reads, 6, ALL => { IsHelperLane = 221 }
    "unary" -> Overload, Derivative, 0, QUADS => {
        DerivCoarseX = 83, DerivCoarseY = 84, DerivFineX = 85, DerivFineY = 86
    }
    "evalSnapped" -> Overload, Pure, 0, PIXEL => { EvalSnapped = 87 }
    "evalSampleIndex" -> Overload, Pure, 0, PIXEL => { EvalSampleIndex = 88 }
    "evalCentroid" -> Overload, Pure, 0, PIXEL => { EvalCentroid = 89 }
    "attributeAtVertex" -> Overload, Pure, 1, PIXEL => { AttributeAtVertex = 137 }
    "sampleIndex" -> Overload, Pure, 0, PIXEL => { SampleIndex = 90 }
    "coverage" -> Overload, Pure, 0, PIXEL => { Coverage = 91 }
    "innerCoverage" -> Overload, Pure, 0, PIXEL => { InnerCoverage = 92 }
    "viewID" -> Overload, Pure, 1, ALL => { ViewId = 138 }
    "startVertexLocation" -> Overload, Pure, 8, ALL => { StartVertexLocation = 256 }
    "startInstanceLocation" -> Overload, Pure, 8, ALL => { StartInstanceLocation = 257 }
    "threadId" -> Overload, Pure, 0, GROUPS => { ThreadId = 93 }
    "groupId" -> Overload, Pure, 0, GROUPS => { GroupId = 94 }
    "threadIdInGroup" -> Overload, Pure, 0, GROUPS => { ThreadIdInGroup = 95 }
    "flattenedThreadIdInGroup" -> Overload, Pure, 0, GROUPS => { FlattenedThreadIdInGroup = 96 }
    "emitStream" -> Void, Writes, 0, ALL => { EmitStream = 97 }
    "cutStream" -> Void, Writes, 0, ALL => { CutStream = 98 }
    "gsInstanceID" -> Overload, Pure, 0, ALL => { GsInstanceId = 100 }
    "loadOutputControlPoint" -> Overload, Pure, 0, ALL => { LoadOutputControlPoint = 103 }
    "loadPatchConstant" -> Overload, Pure, 0, ALL => { LoadPatchConstant = 104 }
    "domainLocation" -> Overload, Pure, 0, ALL => { DomainLocation = 105 }
    "storePatchConstant" -> Void, Writes, 0, ALL => { StorePatchConstant = 106 }
    "outputControlPointID" -> Overload, Pure, 0, ALL => { OutputControlPointId = 107 }
    "primitiveID" -> Overload, Pure, 0, ALL => { PrimitiveId = 108 }
    "setMeshOutputCounts" -> Void, Writes, 5, MESH => { SetMeshOutputCounts = 168 }
    "emitIndices" -> Void, Writes, 5, MESH => { EmitIndices = 169 }
    "getMeshPayload" -> PointerToOverload, Constant, 5, MESH => { GetMeshPayload = 170 }
    "storeVertexOutput" -> Void, Writes, 5, MESH => { StoreVertexOutput = 171 }
    "storePrimitiveOutput" -> Void, Writes, 5, MESH => { StorePrimitiveOutput = 172 }
    "dispatchMesh" -> Void, Writes, 5, &[Stage::Amplification] => { DispatchMesh = 173 }

    "waveGetLaneIndex" -> I32, Reads, 0, ALL => { WaveGetLaneIndex = 111 }
    "waveGetLaneCount" -> I32, Pure, 0, ALL => { WaveGetLaneCount = 112 }
    "waveIsFirstLane" -> Bool, Wave, 0, ALL => { WaveIsFirstLane = 110 }
    "waveAnyTrue" -> Bool, Wave, 0, ALL => { WaveAnyTrue = 113 }
    "waveAllTrue" -> Bool, Wave, 0, ALL => { WaveAllTrue = 114 }
    "waveActiveAllEqual" -> Bool, Wave, 0, ALL => { WaveActiveAllEqual = 115 }
    "waveActiveBallot" -> Ballot, Wave, 0, ALL => { WaveActiveBallot = 116 }
    "waveReadLaneAt" -> Overload, Wave, 0, ALL => { WaveReadLaneAt = 117 }
    "waveReadLaneFirst" -> Overload, Wave, 0, ALL => { WaveReadLaneFirst = 118 }
    "waveActiveOp" -> Overload, Wave, 0, ALL => { WaveActiveOp = 119 }
    "waveActiveBit" -> Overload, Wave, 0, ALL => { WaveActiveBit = 120 }
    "wavePrefixOp" -> Overload, Wave, 0, ALL => { WavePrefixOp = 121 }
    "waveAllOp" -> I32, Wave, 0, ALL => { WaveAllBitCount = 135 }
    "wavePrefixOp" -> I32, Wave, 0, ALL => { WavePrefixBitCount = 136 }
    "waveMatch" -> Ballot, Wave, 5, ALL => { WaveMatch = 165 }
    "waveMultiPrefixOp" -> Overload, Wave, 5, ALL => { WaveMultiPrefixOp = 166 }
    "quadReadLaneAt" -> Overload, Wave, 0, QUADS => { QuadReadLaneAt = 122 }
    "quadOp" -> Overload, Wave, 0, QUADS => { QuadOp = 123 }

    "instanceID" -> Overload, Pure, 3, HITS => { InstanceId = 141 }
    "instanceIndex" -> Overload, Pure, 3, HITS => { InstanceIndex = 142 }
    "hitKind" -> Overload, Pure, 3, HITS => { HitKind = 143 }
    "rayFlags" -> Overload, Pure, 3, HITS_AND_MISS => { RayFlags = 144 }
    "dispatchRaysIndex" -> Overload, Pure, 3, RAYS => { DispatchRaysIndex = 145 }
    "dispatchRaysDimensions" -> Overload, Pure, 3, RAYS => { DispatchRaysDimensions = 146 }
    "worldRayOrigin" -> Overload, Pure, 3, HITS_AND_MISS => { WorldRayOrigin = 147 }
    "worldRayDirection" -> Overload, Pure, 3, HITS_AND_MISS => { WorldRayDirection = 148 }
    "objectRayOrigin" -> Overload, Pure, 3, HITS => { ObjectRayOrigin = 149 }
    "objectRayDirection" -> Overload, Pure, 3, HITS => { ObjectRayDirection = 150 }
    "objectToWorld" -> Overload, Pure, 3, HITS => { ObjectToWorld = 151 }
    "worldToObject" -> Overload, Pure, 3, HITS => { WorldToObject = 152 }
    "rayTMin" -> Overload, Pure, 3, HITS_AND_MISS => { RayTMin = 153 }
    "rayTCurrent" -> Overload, Reads, 3, HITS_AND_MISS => { RayTCurrent = 154 }
    "primitiveIndex" -> Overload, Pure, 3, HITS => { PrimitiveIndex = 161 }
    "geometryIndex" -> Overload, Pure, 5, HITS => { GeometryIndex = 213 }
    "ignoreHit" -> Void, Ends, 3, ANY_HIT => { IgnoreHit = 155 }
    "acceptHitAndEndSearch" -> Void, Ends, 3, ANY_HIT => { AcceptHitAndEndSearch = 156 }
    "traceRay" -> Void, Writes, 3, TRACERS => { TraceRay = 157 }
    "reportHit" -> Bool, Writes, 3, INTERSECTION => { ReportHit = 158 }
    "callShader" -> Void, Writes, 3, CALLERS => { CallShader = 159 }

    "allocateRayQuery" -> I32, Writes, 5, ALL => { AllocateRayQuery = 178 }
    "rayQuery_TraceRayInline" -> Void, Writes, 5, ALL => { QueryTraceRayInline = 179 }
    "rayQuery_Proceed" -> Overload, Writes, 5, ALL => { QueryProceed = 180 }
    "rayQuery_Abort" -> Void, Writes, 5, ALL => { QueryAbort = 181 }
    "rayQuery_CommitNonOpaqueTriangleHit" -> Void, Writes, 5, ALL => { QueryCommitTriangle = 182 }
    "rayQuery_CommitProceduralPrimitiveHit" -> Void, Writes, 5, ALL => { QueryCommitProcedural = 183 }
    "rayQuery_StateMatrix" -> Overload, Reads, 5, ALL => {
        CandidateObjectToWorld = 186, CandidateWorldToObject = 187, CommittedObjectToWorld = 188,
        CommittedWorldToObject = 189
    }
    "rayQuery_StateVector" -> Overload, Reads, 5, ALL => {
        CandidateBarycentrics = 193, CommittedBarycentrics = 194, QueryWorldOrigin = 196, QueryWorldDirection = 197,
        CandidateObjectOrigin = 205, CandidateObjectDirection = 206, CommittedObjectOrigin = 211,
        CommittedObjectDirection = 212
    }
    "rayQuery_StateScalar" -> Overload, Reads, 5, ALL => {
        CommittedStatus = 184, CandidateType = 185, CandidateProceduralNonOpaque = 190, CandidateFrontFace = 191,
        CommittedFrontFace = 192, QueryFlags = 195, QueryTMin = 198, CandidateDistance = 199, CommittedDistance = 200,
        CandidateInstanceIndex = 201, CandidateInstanceId = 202, CandidateGeometryIndex = 203,
        CandidatePrimitiveIndex = 204, CommittedInstanceIndex = 207, CommittedInstanceId = 208,
        CommittedGeometryIndex = 209, CommittedPrimitiveIndex = 210, CandidateHitGroupOffset = 214,
        CommittedHitGroupOffset = 215
    }
}
