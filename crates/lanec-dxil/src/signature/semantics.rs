//! What each system value means at each boundary between stages.

use lanec_ir::{Rate, Stage, SystemValue, Varying};

use crate::operations::DxOp;

/// How a value crosses one boundary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// It means nothing to the system here.
    Arbitrary,
    System,
    /// The system may make it, so it goes last in its row.
    Generated,
    ClipOrCull,
    TessellationFactor,
    Target,
    /// The value is listed in the signature, but takes no row.
    Unpacked,
    /// Like `Unpacked`, and read by an operation of its own.
    Shadow(DxOp),
    /// The value comes from an operation, and is not in the signature.
    Operation(DxOp),
    /// The value is always false, and is not in the signature.
    False,
    /// A mesh shader's `indices`.
    Indices,
    Refused,
}

impl Role {
    pub(crate) fn of(stage: Stage, varying: &Varying) -> Role {
        use Stage::{Domain, Geometry, Hull, Mesh, Pixel, Vertex};
        use SystemValue::*;
        let Some(value) = varying.system_value else { return Role::Arbitrary };
        let is_input = !varying.is_output;
        let rate = varying.rate;
        let is_beside_vertices =
            is_input && matches!(stage, Hull | Domain | Geometry | Mesh) && rate == Rate::Single;
        let is_unseen = stage == Vertex && is_input || rate == Rate::PerPatch;
        let is_between_stages = !is_unseen && !is_beside_vertices && (stage != Pixel || is_input);
        let is_of_vertex = is_between_stages && rate != Rate::PerPrimitive;
        let is_of_primitive = is_between_stages && (stage != Mesh || rate == Rate::PerPrimitive);
        match (value, stage, is_input) {
            (
                Position
                | ClipDistance
                | CullDistance
                | RenderTargetArrayIndex
                | ViewportArrayIndex,
                ..,
            ) if is_unseen => Role::Arbitrary,
            (Position, ..) if is_of_vertex => Role::System,
            (ClipDistance | CullDistance, ..) if is_of_vertex => Role::ClipOrCull,
            (RenderTargetArrayIndex | ViewportArrayIndex | ShadingRate, ..) if is_of_primitive => {
                Role::System
            }
            (VertexId | InstanceId, Vertex, true) | (PrimitiveId, Mesh, false) => Role::System,
            (InstanceId, ..) if is_between_stages && stage != Mesh => Role::Arbitrary,
            (PrimitiveId | IsFrontFace, Pixel, true)
            | (PrimitiveId | IsFrontFace, Geometry, false) => Role::Generated,
            (PrimitiveId, Geometry, true) if is_beside_vertices => Role::Shadow(DxOp::PrimitiveId),
            (PrimitiveId, Hull | Domain, true) if is_beside_vertices => {
                Role::Operation(DxOp::PrimitiveId)
            }
            (SampleIndex, Pixel, true) => Role::Shadow(DxOp::SampleIndex),
            (Coverage, Pixel, true) => Role::Operation(DxOp::Coverage),
            (InnerCoverage, Pixel, true) => Role::Operation(DxOp::InnerCoverage),
            (GsInstanceId, Geometry, true) => Role::Operation(DxOp::GsInstanceId),
            (DomainLocation, Domain, true) => Role::Operation(DxOp::DomainLocation),
            (ViewId, Vertex | Hull | Domain | Geometry | Pixel | Mesh, true) => {
                Role::Operation(DxOp::ViewId)
            }
            (StartVertexLocation, Vertex, true) => Role::Operation(DxOp::StartVertexLocation),
            (StartInstanceLocation, Vertex, true) => Role::Operation(DxOp::StartInstanceLocation),
            (Target, Pixel, false) => Role::Target,
            (Coverage | Depth | DepthGreaterEqual | DepthLessEqual | StencilRef, Pixel, false) => {
                Role::Unpacked
            }
            (Barycentrics, Pixel, true) | (CullPrimitive, Mesh, false) => Role::Unpacked,
            (CullPrimitive, Pixel, true) => Role::False,
            (TessFactor | InsideTessFactor, ..) if rate == Rate::PerPatch => {
                Role::TessellationFactor
            }
            (PrimitiveIndices, ..) => Role::Indices,
            _ => Role::Refused,
        }
    }
}

/// What a system value's type must be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holds {
    Anything,
    Boolean,
    Integer,
    Floats,
    /// Exactly this many.
    FloatVector(u32),
}

pub(crate) struct Semantic {
    pub(crate) value: SystemValue,
    pub(super) name: &'static str,
    /// The number of the system value in the metadata.
    pub(crate) kind: u32,
    /// The number of the system value in the container's signatures.
    pub(crate) container_kind: u32,
    pub(super) holds: Holds,
    pub(super) model: u32,
}

macro_rules! semantics {
    ($($value:ident $name:literal $kind:literal $container_kind:literal $holds:expr, $model:literal;)*) => {
        pub(crate) static SEMANTICS: &[Semantic] = &[$(Semantic {
            value: SystemValue::$value,
            name: $name,
            kind: $kind,
            container_kind: $container_kind,
            holds: { use Holds::*; $holds },
            model: $model,
        }),*];
    };
}

semantics! {
    VertexId "SV_VertexID" 1 6 Integer, 0;
    InstanceId "SV_InstanceID" 2 8 Integer, 0;
    Position "SV_Position" 3 1 FloatVector(4), 0;
    RenderTargetArrayIndex "SV_RenderTargetArrayIndex" 4 4 Integer, 0;
    ViewportArrayIndex "SV_ViewportArrayIndex" 5 5 Integer, 0;
    ClipDistance "SV_ClipDistance" 6 2 Floats, 0;
    CullDistance "SV_CullDistance" 7 3 Floats, 0;
    PrimitiveId "SV_PrimitiveID" 10 7 Integer, 0;
    SampleIndex "SV_SampleIndex" 12 10 Integer, 0;
    IsFrontFace "SV_IsFrontFace" 13 9 Integer, 0;
    Coverage "SV_Coverage" 14 66 Integer, 0;
    Target "SV_Target" 16 64 Anything, 0;
    Depth "SV_Depth" 17 65 FloatVector(1), 0;
    DepthLessEqual "SV_DepthLessEqual" 18 68 FloatVector(1), 0;
    DepthGreaterEqual "SV_DepthGreaterEqual" 19 67 FloatVector(1), 0;
    StencilRef "SV_StencilRef" 20 69 Integer, 0;
    TessFactor "SV_TessFactor" 25 11 Floats, 0;
    InsideTessFactor "SV_InsideTessFactor" 26 12 Floats, 0;
    Barycentrics "SV_Barycentrics" 28 23 FloatVector(3), 1;
    ShadingRate "SV_ShadingRate" 29 24 Integer, 4;
    CullPrimitive "SV_CullPrimitive" 30 25 Boolean, 5;
}
