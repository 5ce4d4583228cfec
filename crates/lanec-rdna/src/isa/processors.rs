//! What differs between the processors: <https://llvm.org/docs/AMDGPUUsage.html#processors>.

use super::LANES;

#[derive(Debug, PartialEq, Eq)]
pub struct Processor {
    pub name: &'static str,
    /// Its `EF_AMDGPU_MACH` in an object's header.
    pub machine: u32,
    /// The vector registers of one SIMD, which its waves share.
    register_file: u32,
    /// A wave is given registers in blocks of this many.
    register_block: u32,
    /// Whether a transcendental's result can be read too early: LLVM's `VALUTransUseHazard`.
    pub(crate) has_transcendental_hazard: bool,
    /// Whether a wave starts wrongly unless 16 scalar registers are filled for it: LLVM's
    /// `UserSGPRInit16Bug`.
    pub(crate) needs_16_initial_scalars: bool,
}

const fn processor(name: &'static str, machine: u32, has_large_file: bool) -> Processor {
    Processor {
        name,
        machine,
        register_file: if has_large_file { 1536 } else { 1024 },
        register_block: if has_large_file { 24 } else { 16 },
        has_transcendental_hazard: false,
        needs_16_initial_scalars: false,
    }
}

const fn of_rdna_3_0(base: Processor, needs_16_initial_scalars: bool) -> Processor {
    Processor { has_transcendental_hazard: true, needs_16_initial_scalars, ..base }
}

static PROCESSORS: [Processor; 9] = [
    of_rdna_3_0(processor("gfx1100", 0x41, true), true),
    of_rdna_3_0(processor("gfx1101", 0x46, true), false),
    of_rdna_3_0(processor("gfx1102", 0x47, false), true),
    of_rdna_3_0(processor("gfx1103", 0x44, false), false),
    processor("gfx1150", 0x43, false),
    processor("gfx1151", 0x4a, true),
    processor("gfx1152", 0x55, false),
    processor("gfx1153", 0x58, false),
    of_rdna_3_0(processor("gfx11-generic", 0x54, false), true),
];

const MOST_WAVES_ON_SIMD: u32 = 16;
const MOST_VECTOR_REGISTERS: u32 = 256;

impl Processor {
    pub fn named(name: &str) -> Option<&'static Processor> {
        PROCESSORS.iter().find(|processor| processor.name == name)
    }

    /// The most vector registers with which this many waves fit on one SIMD.
    pub(crate) fn registers_for_waves(&self, waves: u32) -> u32 {
        let share = self.register_file / waves.clamp(1, MOST_WAVES_ON_SIMD);
        (share - share % self.register_block).min(MOST_VECTOR_REGISTERS)
    }

    /// The most vector registers with which a whole group fits on `simds` SIMDs, as it must.
    pub(crate) fn registers_for_group(&self, invocations: u32, simds: u32) -> u32 {
        self.registers_for_waves(invocations.div_ceil(LANES).div_ceil(simds))
    }

    /// Whether a kernel has fewer waves at once than it would with fewer registers.
    pub(crate) fn is_limited_by(&self, vector_registers: u32) -> bool {
        vector_registers > self.registers_for_waves(MOST_WAVES_ON_SIMD)
    }
}
