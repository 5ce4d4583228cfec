//! The numbers that stand for lanec's enums.
//!
//! They are plain integers, since C may pass any value. Each indexes the table that follows it.

use lanec::{
    AmdgpuBackend, BufferLayout, Emit, FloatMode, HlslVersion, Language, Part, RegisterClass, Stage,
};

/// The language of a source.
pub type LanecLanguage = u32;
pub const LANEC_LANGUAGE_HLSL: LanecLanguage = 0;
pub const LANEC_LANGUAGE_OPENCL: LanecLanguage = 1;
pub const LANEC_LANGUAGE_LLVM: LanecLanguage = 2;
pub const LANEC_LANGUAGE_SPIRV: LanecLanguage = 3;
pub(crate) const LANGUAGES: &[Language] =
    &[Language::Hlsl, Language::OpenCl, Language::Llvm, Language::Spirv];

/// What makes AMDGPU machine code.
pub type LanecBackend = u32;
pub const LANEC_BACKEND_LLVM: LanecBackend = 0;
pub const LANEC_BACKEND_NATIVE: LanecBackend = 1;
pub(crate) const BACKENDS: &[AmdgpuBackend] = &[AmdgpuBackend::Llvm, AmdgpuBackend::Native];

/// The form of the output.
pub type LanecEmit = u32;
pub const LANEC_EMIT_BINARY: LanecEmit = 0;
pub const LANEC_EMIT_ASSEMBLY: LanecEmit = 1;
pub const LANEC_EMIT_IR: LanecEmit = 2;
pub const LANEC_EMIT_LLVM: LanecEmit = 3;
pub const LANEC_EMIT_PREPROCESSED: LanecEmit = 4;
pub(crate) const EMITS: &[Emit] =
    &[Emit::Binary, Emit::Assembly, Emit::Ir, Emit::Llvm, Emit::Preprocessed];

/// The part of a pipeline that an entry point serves.
pub type LanecStage = u32;
pub const LANEC_STAGE_COMPUTE: LanecStage = 0;
pub const LANEC_STAGE_VERTEX: LanecStage = 1;
pub const LANEC_STAGE_HULL: LanecStage = 2;
pub const LANEC_STAGE_DOMAIN: LanecStage = 3;
pub const LANEC_STAGE_GEOMETRY: LanecStage = 4;
pub const LANEC_STAGE_PIXEL: LanecStage = 5;
pub const LANEC_STAGE_AMPLIFICATION: LanecStage = 6;
pub const LANEC_STAGE_MESH: LanecStage = 7;
pub const LANEC_STAGE_RAY_GENERATION: LanecStage = 8;
pub const LANEC_STAGE_INTERSECTION: LanecStage = 9;
pub const LANEC_STAGE_ANY_HIT: LanecStage = 10;
pub const LANEC_STAGE_CLOSEST_HIT: LanecStage = 11;
pub const LANEC_STAGE_MISS: LanecStage = 12;
pub const LANEC_STAGE_CALLABLE: LanecStage = 13;
pub const LANEC_STAGE_KERNEL: LanecStage = 14;
pub(crate) const STAGES: &[Stage] = &[
    Stage::Compute,
    Stage::Vertex,
    Stage::Hull,
    Stage::Domain,
    Stage::Geometry,
    Stage::Pixel,
    Stage::Amplification,
    Stage::Mesh,
    Stage::RayGeneration,
    Stage::Intersection,
    Stage::AnyHit,
    Stage::ClosestHit,
    Stage::Miss,
    Stage::Callable,
    Stage::Kernel,
];

/// What float arithmetic may do, beyond what its language allows.
pub type LanecFloatMode = u32;
pub const LANEC_FLOAT_MODE_DEFAULT: LanecFloatMode = 0;
pub const LANEC_FLOAT_MODE_RELAXED: LanecFloatMode = 1;
pub const LANEC_FLOAT_MODE_FLUSH_DENORMALS: LanecFloatMode = 2;
pub(crate) const FLOAT_MODES: &[FloatMode] =
    &[FloatMode::Default, FloatMode::Relaxed, FloatMode::FlushDenormals];

/// A version of HLSL.
pub type LanecHlslVersion = u32;
pub const LANEC_HLSL_2016: LanecHlslVersion = 0;
pub const LANEC_HLSL_2017: LanecHlslVersion = 1;
pub const LANEC_HLSL_2018: LanecHlslVersion = 2;
pub const LANEC_HLSL_2021: LanecHlslVersion = 3;
pub const LANEC_HLSL_202X: LanecHlslVersion = 4;
pub(crate) const HLSL_VERSIONS: &[HlslVersion] = &[
    HlslVersion::V2016,
    HlslVersion::V2017,
    HlslVersion::V2018,
    HlslVersion::V2021,
    HlslVersion::V202x,
];

/// Where the members of Vulkan's buffers lie.
pub type LanecLayout = u32;
pub const LANEC_LAYOUT_RELAXED: LanecLayout = 0;
pub const LANEC_LAYOUT_STANDARD: LanecLayout = 1;
pub const LANEC_LAYOUT_DIRECT3D: LanecLayout = 2;
pub const LANEC_LAYOUT_SCALAR: LanecLayout = 3;
pub(crate) const LAYOUTS: &[BufferLayout] =
    &[BufferLayout::Relaxed, BufferLayout::Standard, BufferLayout::Direct3D, BufferLayout::Scalar];

/// The letter of a register in HLSL.
pub type LanecRegisterClass = u32;
pub const LANEC_REGISTER_B: LanecRegisterClass = 0;
pub const LANEC_REGISTER_S: LanecRegisterClass = 1;
pub const LANEC_REGISTER_T: LanecRegisterClass = 2;
pub const LANEC_REGISTER_U: LanecRegisterClass = 3;
pub(crate) const REGISTER_CLASSES: &[RegisterClass] = &[
    RegisterClass::ConstantBuffer,
    RegisterClass::Sampler,
    RegisterClass::ShaderResource,
    RegisterClass::UnorderedAccess,
];

/// What a compilation for Direct3D can give beside its container.
pub type LanecPart = u32;
pub const LANEC_PART_HASH: LanecPart = 0;
pub const LANEC_PART_REFLECTION: LanecPart = 1;
pub const LANEC_PART_ROOT_SIGNATURE: LanecPart = 2;
pub const LANEC_PART_PDB: LanecPart = 3;
pub(crate) const PARTS: &[Part] = &[Part::Hash, Part::Reflection, Part::RootSignature, Part::Pdb];

/// As the space of a shift, this stands for every space that has no shift of its own.
pub const LANEC_ALL_SPACES: u32 = 0xffff_ffff;
