//! The names that are types before any declaration, told by their spelling.

use super::scopes::Meaning;
use crate::ast::{NumericShape, Scalar};

const SCALARS: [(&str, Scalar); 23] = [
    ("float", Scalar::Float),
    ("uint", Scalar::Uint),
    ("int", Scalar::Int),
    ("half", Scalar::Half),
    ("bool", Scalar::Bool),
    ("double", Scalar::Double),
    ("dword", Scalar::Uint),
    ("int16_t", Scalar::Int16),
    ("int32_t", Scalar::Int),
    ("int64_t", Scalar::Int64),
    ("uint16_t", Scalar::Uint16),
    ("uint32_t", Scalar::Uint),
    ("uint64_t", Scalar::Uint64),
    ("float16_t", Scalar::Float16),
    ("float32_t", Scalar::Float),
    ("float64_t", Scalar::Double),
    ("min10float", Scalar::Min10Float),
    ("min16float", Scalar::Min16Float),
    ("min12int", Scalar::Min12Int),
    ("min16int", Scalar::Min16Int),
    ("min16uint", Scalar::Min16Uint),
    ("int8_t4_packed", Scalar::Int8x4Packed),
    ("uint8_t4_packed", Scalar::Uint8x4Packed),
];

/// Decodes a name such as `float`, `uint64_t4` or `min16uint2x3`.
pub(super) fn numeric_type(name: &str) -> Option<(Scalar, NumericShape)> {
    let (stem, shape) = match *name.as_bytes() {
        [ref stem @ .., rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'] => {
            (stem, NumericShape::Matrix(rows - b'0', columns - b'0'))
        }
        [ref stem @ .., length @ b'1'..=b'4'] => {
            (stem, NumericShape::Vector((length - b'0').into()))
        }
        ref stem => (stem, NumericShape::Scalar),
    };
    SCALARS.iter().find(|(name, _)| name.as_bytes() == stem).map(|&(_, scalar)| (scalar, shape))
}

/// What `name` means when nothing declares it. Those of `vk::` and `dx::` are among them.
#[inline(never)]
pub(super) fn builtin_meaning(name: &str) -> Meaning {
    if let Some((scalar, shape)) = numeric_type(name) {
        return Meaning::Numeric(scalar, shape);
    }
    let prefixes = ["RW", "RasterizerOrdered", "Feedback", "Sampled"];
    match prefixes.iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name) {
        "vector"
        | "matrix"
        | "Buffer"
        | "StructuredBuffer"
        | "AppendStructuredBuffer"
        | "ConsumeStructuredBuffer"
        | "ConstantBuffer"
        | "TextureBuffer"
        | "Texture1D"
        | "Texture1DArray"
        | "Texture2D"
        | "Texture2DArray"
        | "Texture2DMS"
        | "Texture2DMSArray"
        | "Texture3D"
        | "TextureCube"
        | "TextureCubeArray"
        | "TextureCUBE"
        | "TextureCUBEArray"
        | "InputPatch"
        | "OutputPatch"
        | "PointStream"
        | "LineStream"
        | "TriangleStream"
        | "RayQuery"
        | "SubpassInput"
        | "SubpassInputMS"
        | "BufferPointer"
        | "SpirvType"
        | "SpirvOpaqueType"
        | "integral_constant"
        | "Literal"
        | "ext_type"
        | "ext_result_id"
        | "DispatchNodeInputRecord"
        | "GroupNodeInputRecords"
        | "ThreadNodeInputRecord"
        | "NodeOutput"
        | "NodeOutputArray"
        | "GroupNodeOutputRecords"
        | "ThreadNodeOutputRecords" => Meaning::TypeTemplate(None),
        "ByteAddressBuffer"
        | "SamplerState"
        | "SamplerComparisonState"
        | "sampler"
        | "string"
        | "RayDesc"
        | "RaytracingAccelerationStructure"
        | "BuiltInTriangleIntersectionAttributes"
        | "BuiltInTrianglePositions"
        | "HitObject"
        | "SAMPLER_FEEDBACK_MIN_MIP"
        | "SAMPLER_FEEDBACK_MIP_REGION_USED"
        | "RAYQUERY_FLAG"
        | "RAY_FLAG"
        | "COMMITTED_STATUS"
        | "CANDIDATE_TYPE"
        | "EmptyNodeInput"
        | "EmptyNodeOutput"
        | "EmptyNodeOutputArray" => Meaning::Type(None),
        _ => Meaning::Value,
    }
}
