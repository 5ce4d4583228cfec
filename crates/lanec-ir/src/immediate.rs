//! The enumerations that instructions hold as immediates or take as constant operands.

named_enum! {
    AtomicOp {
        Exchange, Add, Subtract, And, Nand, Or, Xor, SignedMin, SignedMax, UnsignedMin, UnsignedMax,
        FloatAdd, FloatMin, FloatMax,
        /// `old >= operand ? 0 : old + 1`
        IncrementWrap,
        /// `old == 0 || old > operand ? operand : old - 1`
        DecrementWrap,
    }
}

named_enum! {
    /// Who must agree on an atomic or a fence. An `i32` operand, since OpenCL allows a run-time
    /// value.
    Scope { Invocation, Wave, Workgroup, Device, System }
}

named_enum! {
    /// An `i32` operand, like [`Scope`].
    Ordering { Relaxed, Acquire, Release, AcquireRelease, SequentiallyConsistent }
}

bitflags::bitflags! {
    /// The memory that a fence or barrier orders. An `i32` operand, like [`Scope`].
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct FencedMemory: u32 {
        const WORKGROUP = 1;
        /// Buffers and memory reached by address.
        const DEVICE = 2;
        const IMAGE = 4;
    }
}

named_enum! {
    /// How a wave combines the values of its lanes.
    Reduction {
        Add, Multiply, SignedMin, SignedMax, UnsignedMin, UnsignedMax, And, Or, Xor,
        FloatAdd, FloatMultiply, FloatMin, FloatMax,
    }
}

named_enum! {
    QuadDirection { Horizontal, Vertical, Diagonal }
}

named_enum! {
    DerivativeKind { X, Y, CoarseX, CoarseY, FineX, FineY }
}

named_enum! {
    /// A value that the system gives to each invocation outside the stage's signature.
    ///
    /// IDs and sizes of the grid are vectors of three components: `i32` in shaders, as wide as an
    /// address in kernels. Transforms are arrays of four `f32` vectors of three components: the
    /// columns of a 3x4 matrix.
    Builtin {
        GlobalId, LocalId, GroupId, GroupCount, GroupSize, EnqueuedGroupSize, GlobalSize, GlobalOffset,
        LocalIndex, GlobalIndex, Dimensions,
        LaneIndex, LaneCount, MaxLaneCount, WaveIndex, WaveCount, EnqueuedWaveCount,
        LaunchId, LaunchSize, WorldRayOrigin, WorldRayDirection, ObjectRayOrigin, ObjectRayDirection,
        RayMin, RayCurrent, RayFlags, InstanceIndex, InstanceId, GeometryIndex, PrimitiveIndex, HitKind,
        ObjectToWorld, WorldToObject,
        /// Which control point a hull shader's invocation makes.
        ControlPoint,
        RenderTargetSampleCount,
        /// How many more times a node may send records to itself.
        RemainingRecursion,
    }
}

named_enum! {
    /// What `Op::RayQueryGet` reads. Transforms are laid out as for [`Builtin`].
    RayProperty {
        /// Committed: 0 nothing, 1 a triangle, 2 a procedural primitive. Candidate: 0 a triangle, 1
        /// a procedural one.
        Status,
        Flags, WorldOrigin, WorldDirection, Min, Distance, InstanceIndex, InstanceId, HitGroupOffset,
        GeometryIndex, PrimitiveIndex, ObjectOrigin, ObjectDirection, ObjectToWorld, WorldToObject,
        Barycentrics, FrontFace, ProceduralIsOpaque,
    }
}

named_enum! {
    /// What `Op::HitGet` reads. Transforms are laid out as for [`Builtin`].
    HitProperty {
        IsMiss,
        IsHit,
        IsNop,
        RayFlags,
        RayMin,
        Distance,
        WorldOrigin,
        WorldDirection,
        ObjectOrigin,
        ObjectDirection,
        ObjectToWorld,
        WorldToObject,
        GeometryIndex,
        InstanceIndex,
        InstanceId,
        PrimitiveIndex,
        Kind,
        ShaderIndex,
    }
}

bitflags::bitflags! {
    /// The memory that `Op::ScopedBarrier` orders, as HLSL's `Barrier` numbers it.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct BarrierMemory: u32 {
        const RESOURCES = 1;
        const GROUP_SHARED = 2;
        const NODE_INPUT = 4;
        const NODE_OUTPUT = 8;
    }

    /// Who waits at an `Op::ScopedBarrier`, and who then sees the memory.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct BarrierScope: u32 {
        const GROUP_WAITS = 1;
        const GROUP = 2;
        const DEVICE = 4;
        /// The same ray-generation thread, after it has been reordered.
        const REORDER = 8;
    }
}

/// What the source asks of a construct. It never changes the result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Hint {
    #[default]
    None,
    Flatten,
    Branch,
    KeepLoop,
    Unroll,
    /// Unroll at most this many iterations.
    UnrollBy(u16),
}

impl Hint {
    pub(crate) const PLAIN: [Hint; 5] =
        [Hint::None, Hint::Flatten, Hint::Branch, Hint::KeepLoop, Hint::Unroll];

    pub fn to_bits(self) -> u32 {
        match self {
            Hint::UnrollBy(count) => 1 << 16 | u32::from(count),
            plain => Hint::PLAIN.iter().position(|&hint| hint == plain).unwrap_or(0) as u32,
        }
    }

    pub fn from_bits(bits: u32) -> Hint {
        Hint::PLAIN.get(bits as usize).copied().unwrap_or(Hint::UnrollBy(bits as u16))
    }
}

/// The components that `Op::Swizzle` picks, four bits each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ComponentList(pub u64);

impl ComponentList {
    pub fn new(components: &[u8]) -> ComponentList {
        ComponentList(
            components.iter().rev().fold(0, |bits, &component| bits << 4 | u64::from(component)),
        )
    }

    pub fn get(self, position: u32) -> u8 {
        (self.0 >> (4 * position) & 15) as u8
    }
}
