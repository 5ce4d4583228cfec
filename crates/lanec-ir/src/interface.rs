//! What a module shows to the pipeline around it: entry points, stage inputs and outputs, and
//! resource bindings.
//!
//! These record what the source says. Each back end derives its own locations, bindings and
//! registers from that.

use lanec_source::Span;

use crate::{FunctionId, Global, NumberKind, Type};

named_enum! {
    Stage {
        Compute,
        Vertex, Hull, Domain, Geometry, Pixel, Amplification, Mesh,
        RayGeneration, Intersection, AnyHit, ClosestHit, Miss, Callable,
        /// A node of a work graph.
        Node,
        Kernel,
    }
}

impl Stage {
    pub fn traces_rays(self) -> bool {
        (Stage::RayGeneration..=Stage::Callable).contains(&self)
    }

    /// Whether its threads run in groups.
    pub fn has_groups(self) -> bool {
        matches!(self, Stage::Compute | Stage::Mesh | Stage::Amplification | Stage::Node)
    }
}

/// A shader's function has no parameters and no result. A kernel's parameters are its arguments.
#[derive(Clone, Debug, PartialEq)]
pub struct EntryPoint {
    pub name: String,
    pub function: FunctionId,
    pub stage: Stage,
    /// The stage's inputs, outputs and incoming ray or task data in the order of declaration, used
    /// or not.
    pub interface: Vec<Global>,
    pub modes: Modes,
    pub span: Span,
}

impl EntryPoint {
    /// Its own function, and then a hull shader's patch function.
    pub fn functions(&self) -> impl Iterator<Item = FunctionId> + use<> {
        [self.function].into_iter().chain(self.modes.patch_function)
    }
}

/// What the attributes and parameters of an entry point say about how it runs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Modes {
    pub group_size: Option<[u32; 3]>,
    /// The least, the greatest and the preferred number of lanes; 0 for one that is not given.
    pub wave_size: Option<[u32; 3]>,
    pub early_depth_stencil: bool,
    pub post_depth_coverage: bool,
    /// Helper lanes take part in wave operations.
    pub waves_include_helpers: bool,
    pub maximal_reconvergence: bool,
    /// What a geometry shader takes.
    pub input_primitive: Option<Primitive>,
    /// What a geometry shader, a mesh shader or the tessellator makes. Triangles wind anticlockwise
    /// unless `clockwise`.
    pub output_primitive: Option<Primitive>,
    pub clockwise: bool,
    /// The most vertices of a geometry or mesh shader, or a hull shader's control points.
    pub output_vertices: Option<u32>,
    pub output_primitives: Option<u32>,
    /// The control points that a hull or domain shader takes.
    pub input_vertices: Option<u32>,
    /// How many times a geometry shader runs for each primitive.
    pub instances: Option<u32>,
    pub domain: Option<Domain>,
    pub partitioning: Option<Partitioning>,
    pub max_tessellation_factor: Option<f32>,
    /// Runs once for each patch, after the hull shader's own function has run for every control
    /// point. It may read the per-vertex outputs.
    pub patch_function: Option<FunctionId>,
    pub requirements: crate::SpirvRequirements,
    /// The execution modes that the source names by number.
    pub inline_modes: Vec<crate::SpirvItem>,
    /// The text of the root signature, in the language of root signatures.
    pub root_signature: Option<(String, Span)>,
    /// One for each parameter of a kernel, or none where the source says nothing of them.
    pub arguments: Vec<KernelArgument>,
    pub group_size_hint: Option<[u32; 3]>,
    /// The scalar or vector in which a kernel mostly computes.
    pub vector_type_hint: Option<(Type, NumberKind)>,
    /// The grid is a whole number of groups.
    pub has_uniform_groups: bool,
    /// The device is to count denormal 32-bit floats as zero.
    pub flushes_denormals: bool,
    /// The device is to keep denormal 32-bit floats.
    pub keeps_denormals: bool,
    pub limits: KernelLimits,
    pub node: Option<Box<crate::Node>>,
}

impl Modes {
    /// Whether a quad is a square of the group's invocations that are not four in a row. Direct3D
    /// forms squares in any group of even width and height.
    pub fn has_square_quads(&self) -> bool {
        self.group_size.is_some_and(|[x, y, _]| x > 2 && x % 2 == 0 && y % 2 == 0)
    }
}

/// What a kernel promises of its launches, and may use of an AMD processor:
/// <https://llvm.org/docs/AMDGPUUsage.html#llvm-ir-attributes>.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct KernelLimits {
    /// The least and the greatest number of invocations in a group.
    pub invocations: Option<(u32, u32)>,
    /// The least and the greatest number of waves on one SIMD; 0 for a greatest that is not given.
    pub waves: Option<(u32, u32)>,
    pub scalar_registers: Option<u32>,
    pub vector_registers: Option<u32>,
    /// The most groups along each axis.
    pub groups: Option<[u32; 3]>,
}

/// A part of a ray-tracing pipeline that a library declares.
#[derive(Clone, Debug, PartialEq)]
pub struct Subobject {
    pub name: String,
    pub kind: SubobjectKind,
    pub span: Span,
}

/// Shaders and other subobjects are named by strings, of which the empty one means none. Flags are
/// Direct3D's.
#[derive(Clone, Debug, PartialEq)]
pub enum SubobjectKind {
    StateConfig {
        flags: u32,
    },
    /// The arguments of a local one come from a shader record. The text is in the root-signature
    /// language.
    RootSignature {
        is_local: bool,
        text: String,
    },
    Association {
        subobject: String,
        exports: Vec<String>,
    },
    ShaderConfig {
        payload_bytes: u32,
        attribute_bytes: u32,
    },
    PipelineConfig {
        depth: u32,
        flags: Option<u32>,
    },
    /// Without an intersection shader it is for triangles.
    HitGroup {
        any_hit: String,
        closest_hit: String,
        intersection: Option<String>,
    },
}

/// Which stages read and write a member of a ray payload, indexed as [`PayloadAccess::STAGES`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PayloadAccess {
    pub reads: [bool; 4],
    pub writes: [bool; 4],
}

impl PayloadAccess {
    pub const STAGES: [&str; 4] = ["caller", "closesthit", "miss", "anyhit"];
}

/// What a host can ask about a kernel's parameter. A struct is passed as a value, never by its
/// address.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct KernelArgument {
    pub name: String,
    /// The type as the source spells it, without qualifiers: `float4*`.
    pub type_name: String,
    /// Of what a pointer points to, as is `is_volatile`.
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_restrict: bool,
    pub pointee: Option<Type>,
    /// The alignment of a struct, or of what a pointer points to.
    pub alignment: Option<u32>,
    /// The kind of a scalar, or of a vector's components.
    pub kind: Option<NumberKind>,
}

named_enum! {
    Primitive { Point, Line, Triangle, LineWithAdjacency, TriangleWithAdjacency }
}

named_enum! {
    Domain { Isoline, Triangle, Quad }
}

named_enum! {
    Partitioning { Integer, PowerOfTwo, FractionalEven, FractionalOdd }
}

/// One element of a stage's signature.
///
/// Its global is a scalar, a vector, or arrays of those (a matrix is an array of the vectors that
/// it stores whole), inside one more array where `rate` says so. A boolean is an `i32` of kind
/// `Bool`, whatever its system value.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Varying {
    pub is_output: bool,
    /// The semantic as the source spells it, without its index.
    pub semantic: String,
    pub semantic_index: u32,
    pub system_value: Option<SystemValue>,
    pub kind: NumberKind,
    pub rate: Rate,
    pub interpolation: Interpolation,
    pub sampling: Sampling,
    /// The stream that a geometry shader's output goes to.
    pub stream: u32,
    pub is_precise: bool,
    pub is_relaxed_precision: bool,
    /// SPIR-V's number for the built-in that `vk::ext_builtin_input` or `_output` names.
    pub numbered_builtin: Option<u32>,
    /// The location that `vk::location` gives.
    pub location: Option<u32>,
    /// The index that `vk::index` gives, for dual-source blending.
    pub blend_index: Option<u32>,
}

named_enum! {
    /// How many copies of a signature element an invocation sees.
    Rate {
        Single,
        /// An array with an element for each vertex or control point.
        PerVertex,
        /// An array with an element for each primitive of a mesh shader.
        PerPrimitive,
        /// One, shared by a patch.
        PerPatch,
    }
}

named_enum! {
    Interpolation { Perspective, Linear, Flat }
}

named_enum! {
    Sampling { Center, Centroid, Sample }
}

named_enum! {
    /// An `SV_` semantic, or one of the last few, which only `vk::builtin` names. A stage to which
    /// the value means nothing passes it on like any other element.
    SystemValue {
        Position, ClipDistance, CullDistance, VertexId, InstanceId, PrimitiveId, IsFrontFace, SampleIndex,
        Coverage, InnerCoverage, Target, Depth, DepthGreaterEqual, DepthLessEqual, StencilRef,
        RenderTargetArrayIndex, ViewportArrayIndex, ViewId, Barycentrics, ShadingRate, CullPrimitive,
        GsInstanceId, DomainLocation, TessFactor, InsideTessFactor, StartVertexLocation, StartInstanceLocation,
        /// A mesh shader's `indices`.
        PrimitiveIndices,
        PointSize, HelperInvocation, BaseVertex, BaseInstance, DrawIndex, DeviceIndex, ViewportMask,
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Resource {
    pub count: ResourceCount,
    /// The register that the source gives.
    pub register: Option<Register>,
    /// From `register`, which may give a space alone.
    pub space: Option<u32>,
    /// From `vk::binding`: the binding, and the set if it is given.
    pub binding: Option<(u32, Option<u32>)>,
    pub counter_binding: Option<u32>,
    pub input_attachment: Option<u32>,
    /// The format as `vk::image_format` spells it.
    pub format: Option<String>,
    /// Whether texels are declared `unorm` or `snorm`.
    pub normalization: Option<crate::Normalization>,
    /// Whether texels are declared with minimum precision.
    pub is_relaxed_precision: bool,
    /// Whether a structured buffer's elements are declared as vectors of one component.
    pub is_vector_of_one: bool,
    /// What a multisampled texture declares, or 0.
    pub sample_count: u32,
    /// Whether `vk::combinedImageSampler` makes an image and a sampler share one binding.
    pub is_combined: bool,
    /// Writes are visible to the whole device after a fence.
    pub is_coherent: bool,
    /// The constant buffer that gathers loose globals.
    pub is_globals: bool,
    /// Whether the source declares the members as variables, as in a `cbuffer`, and not as a
    /// struct.
    pub is_block: bool,
    /// Whether the source declares it as a field of a struct.
    pub is_member: bool,
    /// The type as DXC spells it, in a library for Direct3D. The linker compares these.
    pub type_name: Option<String>,
}

/// Arrays of several dimensions are flattened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ResourceCount {
    #[default]
    One,
    Array(u32),
    Unbounded,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Register {
    pub class: RegisterClass,
    pub index: u32,
}

named_enum! {
    /// `t`, `u`, `b` and `s`.
    RegisterClass { ShaderResource, UnorderedAccess, ConstantBuffer, Sampler }
}

impl RegisterClass {
    /// The class of the registers that hold a handle of this type.
    pub fn of(handle: &crate::TypeData) -> RegisterClass {
        use crate::{Access, BufferKind, TypeData};
        let by_access = |access| {
            if access == Access::Read { Self::ShaderResource } else { Self::UnorderedAccess }
        };
        match handle {
            TypeData::Buffer(buffer) => match buffer.kind {
                BufferKind::Constant | BufferKind::PushConstant | BufferKind::ShaderRecord => {
                    Self::ConstantBuffer
                }
                _ => by_access(buffer.access),
            },
            TypeData::Image(image) => by_access(image.access),
            TypeData::Sampler { .. } => Self::Sampler,
            _ => Self::ShaderResource,
        }
    }

    pub fn letter(self) -> char {
        ['t', 'u', 'b', 's'][self as usize]
    }
}
