//! What a target can do, as plain data. The optimiser and the legaliser read this, and never ask
//! which target they work for.

use crate::{Flags, Function, Op, Type, Types, Value};

/// How a module's pointers relate to memory. The source language decides it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MemoryModel {
    /// A pointer only names a part of a variable or a resource, as in shaders.
    #[default]
    Logical,
    /// A pointer is an address that the program can compute with, as in kernels.
    Physical { address_bits: u32 },
}

impl MemoryModel {
    /// The width of an address. A shader has addresses only in device memory, and they have 64
    /// bits.
    pub fn address_bits(self) -> u32 {
        match self {
            MemoryModel::Logical => 64,
            MemoryModel::Physical { address_bits } => address_bits,
        }
    }
}

/// Whose conventions lay out buffers, bind resources and join stages. DXC has one set for each API.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Conventions {
    Direct3D,
    /// The `vk` namespace and its attributes come with these.
    Vulkan,
}

/// What a front end for shaders must know of the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ShadingRules {
    pub conventions: Conventions,
    /// Whether minimum precision is a hint on 32-bit arithmetic. If not, it is a 16-bit type in
    /// interfaces.
    pub relaxes_precision: bool,
    /// Whether the Shader Model limits the intrinsics. If not, the device's features do.
    pub has_shader_models: bool,
    /// Whether a shader can choose the size of its waves.
    pub chooses_wave_size: bool,
    /// Whether a load from a structured or byte-address buffer can tell if the memory is resident.
    pub has_buffer_status: bool,
    /// Whether a shader's calls may stay. If not, all are inlined.
    pub has_calls: bool,
    pub has_inline_spirv: bool,
    pub most_group_threads: u64,
}

impl ShadingRules {
    pub const DIRECT3D: ShadingRules = ShadingRules {
        conventions: Conventions::Direct3D,
        relaxes_precision: false,
        has_shader_models: true,
        chooses_wave_size: true,
        has_buffer_status: true,
        has_calls: false,
        has_inline_spirv: false,
        most_group_threads: 1024,
    };
    pub const VULKAN: ShadingRules = ShadingRules {
        conventions: Conventions::Vulkan,
        relaxes_precision: true,
        has_shader_models: false,
        chooses_wave_size: false,
        has_buffer_status: false,
        has_calls: false,
        has_inline_spirv: false,
        // The device sets the limit.
        most_group_threads: u32::MAX as u64,
    };

    pub fn follows_vulkan(&self) -> bool {
        self.conventions == Conventions::Vulkan
    }
}

#[derive(Clone, Copy, Debug)]
pub struct TargetDescription {
    pub shading: ShadingRules,
    /// Whether a kernel's calls may stay. If not, all are inlined.
    pub has_calls: bool,
    /// Whether a request to unroll can be handed on to the driver, which knows better what partial
    /// unrolling gains.
    pub takes_unroll_hints: bool,
    /// Whether a kernel may choose between images or samplers at run time. A shader never may.
    pub merges_handles: bool,
    /// Whether a texel offset must be a constant.
    pub needs_constant_offsets: bool,
    /// Whether a value that is never initialised, or an index past the end of a local or a constant
    /// buffer, makes a shader invalid. It otherwise only draws a warning.
    pub refuses_undefined_reads: bool,
    /// Whether arithmetic and merges take vectors. If not, they are split into scalars.
    pub has_vectors: bool,
    /// Whether long vectors may stay. If not, they become arrays of scalars.
    pub has_long_vectors: bool,
    /// What the target's drivers may do to any float operation that is not `precise`.
    pub implied_freedoms: Flags,
    pub operations: Operations,
    /// About how many machine instructions an instruction becomes. Only a target that ends in
    /// machine code has this. For the others, a driver decides what is worth unrolling.
    pub machine_size: Option<fn(&Types, &Function, Value) -> u32>,
}

impl TargetDescription {
    /// A target with no calls that has every operation. Others are described by how they differ.
    pub const BASIC: TargetDescription = TargetDescription {
        shading: ShadingRules { has_shader_models: false, ..ShadingRules::DIRECT3D },
        has_calls: false,
        takes_unroll_hints: false,
        merges_handles: true,
        needs_constant_offsets: false,
        refuses_undefined_reads: false,
        has_vectors: true,
        has_long_vectors: false,
        implied_freedoms: Flags::empty(),
        operations: Operations::NATIVE,
        machine_size: None,
    };
}

bitflags::bitflags! {
    /// The groups of instructions that an AMD processor has, for the built-ins that name them. Each
    /// follows features of <https://llvm.org/docs/AMDGPUUsage.html#processors>.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct MachineFeatures: u16 {
        /// What every processor has.
        const AMDGCN = 1 << 0;
        /// The dot products of unsigned bytes and nibbles, and of halves.
        const DOT = 1 << 1;
        /// Those of signed bytes and nibbles, and of shorts.
        const SIGNED_DOT = 1 << 2;
        const MEMORY_CLOCK = 1 << 3;
        /// RDNA 1 and later.
        const GFX10 = 1 << 4;
        /// RDNA 3 and later.
        const GFX11 = 1 << 5;
        /// RDNA 3's matrix instructions, whose factors are in both halves of a wave.
        const REPLICATED_WMMA = 1 << 6;
        const GFX12 = 1 << 7;
        /// CDNA 1 and later.
        const MFMA = 1 << 8;
        /// CDNA 2 and later.
        const GFX90A = 1 << 9;
        /// CDNA 3 and later.
        const GFX940 = 1 << 10;
        const GFX950 = 1 << 11;
        /// The conversions of 8-bit floats.
        const FP8 = 1 << 12;
        const WAVE32 = 1 << 13;
        const WAVE64 = 1 << 14;
        /// The matrix instructions of CDNA 1 and 2 that CDNA 3 dropped.
        const EARLY_MFMA = 1 << 15;
    }
}

/// What the legaliser does with an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Keep,
    /// The target has it only for scalars.
    Scalarize,
    /// It is made of simpler operations.
    Expand,
    /// It is computed on 32-bit floats, or on 32-bit words of its integers.
    In32Bits,
}

const SCALAR_TYPES: usize = Type::F64.number() + 1;

/// The action for each operation, by the scalar type of its first operand.
#[derive(Clone, Copy, Debug)]
pub struct Operations([[Action; SCALAR_TYPES]; Op::ALL.len()]);

impl Operations {
    pub const NATIVE: Operations = Operations([[Action::Keep; SCALAR_TYPES]; Op::ALL.len()]);

    /// Sets the action for operations on every type.
    pub const fn with(self, action: Action, ops: &[Op]) -> Operations {
        self.with_types(action, ops, &Type::SCALARS)
    }

    pub const fn with_types(mut self, action: Action, ops: &[Op], types: &[Type]) -> Operations {
        let mut pair = 0;
        while pair < ops.len() * types.len() {
            self.0[ops[pair / types.len()] as usize][types[pair % types.len()].number()] = action;
            pair += 1;
        }
        self
    }

    pub fn action(&self, op: Op, scalar: Type) -> Action {
        self.0[op as usize].get(scalar.number()).copied().unwrap_or(Action::Keep)
    }
}
