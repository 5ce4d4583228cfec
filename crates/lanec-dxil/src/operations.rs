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
        Stage::Node => 15,
    }
}

pub(crate) const LIBRARY_KIND: u32 = 6;

bitflags::bitflags! {
    /// A set of stages, each at the bit of its [`shader_kind`].
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Stages: u32 {
        const PIXEL = 1 << 0;
        const COMPUTE = 1 << 5;
        /// A library's function that is no entry point.
        const LIBRARY = 1 << LIBRARY_KIND;
        const RAY_GENERATION = 1 << 7;
        const INTERSECTION = 1 << 8;
        const ANY_HIT = 1 << 9;
        const CLOSEST_HIT = 1 << 10;
        const MISS = 1 << 11;
        const CALLABLE = 1 << 12;
        const MESH = 1 << 13;
        const AMPLIFICATION = 1 << 14;
        const NODE = 1 << 15;
        const _ = 0xffff;
    }
}

impl Stages {
    pub(crate) fn of(stage: Stage) -> Stages {
        Stages::from_bits_retain(1 << shader_kind(stage))
    }

    /// All that there were at the time of a validator.
    pub(crate) fn known_to(validator: u32) -> Stages {
        match validator {
            8.. => ALL,
            5.. => ALL - NODE,
            _ => ALL - NODE - MESH - Stages::AMPLIFICATION,
        }
    }
}

macro_rules! stages {
    ($($name:ident = $($stage:ident)|+;)*) => {
        $(pub(crate) const $name: Stages = Stages::empty()$(.union(Stages::$stage))+;)*
    };
}

const ALL: Stages = Stages::all();
stages! {
    GROUPS = COMPUTE | MESH | AMPLIFICATION | NODE;
    QUADS = LIBRARY | PIXEL | COMPUTE | MESH | AMPLIFICATION | NODE;
    PIXEL = PIXEL;
    FEEDBACK = LIBRARY | PIXEL;
    MESH = MESH;
    NODE = NODE;
    HITS = LIBRARY | INTERSECTION | ANY_HIT | CLOSEST_HIT;
    HITS_AND_MISS = LIBRARY | INTERSECTION | ANY_HIT | CLOSEST_HIT | MISS;
    TRACERS = LIBRARY | RAY_GENERATION | CLOSEST_HIT | MISS;
    CALLERS = LIBRARY | RAY_GENERATION | CLOSEST_HIT | MISS | CALLABLE;
    REORDERING = LIBRARY | RAY_GENERATION;
    ANY_HIT = ANY_HIT;
    INTERSECTION = LIBRARY | INTERSECTION;
    RAYS = LIBRARY | RAY_GENERATION | INTERSECTION | ANY_HIT | CLOSEST_HIT | MISS | CALLABLE;
}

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
    Hit,
    Node,
    Records,
    /// A scalar of the overload, which is a vector.
    Component,
    /// A pointer to the overload, in the space of records.
    Record,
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
    pub(crate) stages: Stages,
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
    "dot" -> Component, Pure, 9, ALL => { Dot = 311 }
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
    "rawBufferVectorLoad" -> Texel, Reads, 9, ALL => { RawBufferVectorLoad = 303 }
    "rawBufferVectorStore" -> Void, Writes, 9, ALL => { RawBufferVectorStore = 304 }
    "bufferUpdateCounter" -> I32, Writes, 0, ALL => { BufferUpdateCounter = 70 }
    "atomicBinOp" -> Overload, Writes, 0, ALL => { AtomicBinOp = 78 }
    "atomicCompareExchange" -> Overload, Writes, 0, ALL => { AtomicCompareExchange = 79 }
    "barrier" -> Void, Barrier, 0, ALL => { Barrier = 80 }
    "barrierByMemoryType" -> Void, Barrier, 8, ALL => { BarrierByMemoryType = 244 }
    "barrierByMemoryHandle" -> Void, Barrier, 8, ALL => { BarrierByMemoryHandle = 245 }
    "barrierByNodeRecordHandle" -> Void, Barrier, 8, NODE => { BarrierByNodeRecordHandle = 246 }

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
    "textureGatherRaw" -> Texel, Reads, 7, ALL => { TextureGatherRaw = 223 }
    "writeSamplerFeedback" -> Void, Writes, 5, FEEDBACK => { WriteSamplerFeedback = 174 }
    "writeSamplerFeedbackBias" -> Void, Writes, 5, FEEDBACK => { WriteSamplerFeedbackBias = 175 }
    "writeSamplerFeedbackLevel" -> Void, Writes, 5, ALL => { WriteSamplerFeedbackLevel = 176 }
    "writeSamplerFeedbackGrad" -> Void, Writes, 5, ALL => { WriteSamplerFeedbackGrad = 177 }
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
    "dispatchMesh" -> Void, Writes, 5, Stages::AMPLIFICATION => { DispatchMesh = 173 }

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
    "allocateRayQuery2" -> I32, Writes, 9, ALL => { AllocateRayQuery2 = 258 }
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

    "hitObject_TraceRay" -> Hit, Writes, 9, TRACERS => { HitTraceRay = 262 }
    "hitObject_FromRayQuery" -> Hit, Reads, 9, TRACERS => { HitFromQuery = 263 }
    "hitObject_FromRayQueryWithAttrs" -> Hit, Reads, 9, TRACERS => { HitFromQueryWithAttributes = 264 }
    "hitObject_MakeMiss" -> Hit, Pure, 9, TRACERS => { MakeMiss = 265 }
    "hitObject_MakeNop" -> Hit, Pure, 9, TRACERS => { MakeNop = 266 }
    "hitObject_Invoke" -> Void, Writes, 9, TRACERS => { HitInvoke = 267 }
    "maybeReorderThread" -> Void, Writes, 9, REORDERING => { MaybeReorderThread = 268 }
    "hitObject_StateScalar" -> Overload, Pure, 9, TRACERS => {
        HitIsMiss = 269, HitIsHit = 270, HitIsNop = 271, HitRayFlags = 272, HitRayMin = 273, HitDistance = 274,
        HitGeometryIndex = 281, HitInstanceIndex = 282, HitInstanceId = 283, HitPrimitiveIndex = 284,
        HitHitKind = 285, HitShaderIndex = 286
    }
    "hitObject_StateVector" -> Overload, Pure, 9, TRACERS => {
        HitWorldOrigin = 275, HitWorldDirection = 276, HitObjectOrigin = 277, HitObjectDirection = 278
    }
    "hitObject_StateMatrix" -> Overload, Pure, 9, TRACERS => { HitObjectToWorld = 279, HitWorldToObject = 280 }
    "hitObject_SetShaderTableIndex" -> Hit, Pure, 9, TRACERS => { HitSetShaderIndex = 287 }
    "hitObject_LoadLocalRootTableConstant" -> I32, Reads, 9, TRACERS => { HitLoadRootConstant = 288 }
    "hitObject_Attributes" -> Void, Writes, 9, TRACERS => { HitAttributes = 289 }

    "allocateNodeOutputRecords" -> Records, Writes, 8, NODE => { AllocateNodeOutputRecords = 238 }
    "getNodeRecordPtr" -> Record, Pure, 8, NODE => { GetNodeRecordPointer = 239 }
    "incrementOutputCount" -> Void, Writes, 8, NODE => { IncrementOutputCount = 240 }
    "outputComplete" -> Void, Writes, 8, NODE => { OutputComplete = 241 }
    "getInputRecordCount" -> I32, Reads, 8, NODE => { GetInputRecordCount = 242 }
    "finishedCrossGroupSharing" -> Bool, Writes, 8, NODE => { FinishedCrossGroupSharing = 243 }
    "createNodeOutputHandle" -> Node, Pure, 8, NODE => { CreateNodeOutputHandle = 247 }
    "indexNodeHandle" -> Node, Pure, 8, NODE => { IndexNodeHandle = 248 }
    "annotateNodeHandle" -> Node, Pure, 8, NODE => { AnnotateNodeHandle = 249 }
    "createNodeInputRecordHandle" -> Records, Pure, 8, NODE => { CreateNodeInputRecordHandle = 250 }
    "annotateNodeRecordHandle" -> Records, Pure, 8, NODE => { AnnotateNodeRecordHandle = 251 }
    "nodeOutputIsValid" -> Bool, Reads, 8, NODE => { NodeOutputIsValid = 252 }
    "getRemainingRecursionLevels" -> I32, Reads, 8, NODE => { GetRemainingRecursionLevels = 253 }
}
