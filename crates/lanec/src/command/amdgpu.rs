//! The arguments and reports that only AMDGPU targets have.

use std::path::PathBuf;

use crate::{AmdgpuBackend, Emit, Error, Options, Target};

#[derive(clap::Args)]
#[command(next_help_heading = "AMDGPU")]
pub(super) struct AmdgpuArguments {
    /// What makes the machine code: llvm, or native for gfx11 [default: llvm]
    #[arg(long, value_name = "NAME")]
    backend: Option<AmdgpuBackend>,
    /// The most vector registers of a kernel that names no number of its own
    #[arg(long, value_name = "COUNT")]
    vector_registers: Option<u32>,
    /// The lanes of a wave: 32 or 64 [default: what the source asks for, or else the processor's
    /// own]
    #[arg(long, value_name = "LANES")]
    wave_size: Option<u32>,
    /// The libLLVM to open [default: $LANEC_LLVM, the system's, or the Rust toolchain's]
    #[arg(long, value_name = "FILE")]
    pub(super) llvm: Option<PathBuf>,
    /// The folder of ROCm's device libraries [default: $ROCM_DEVICE_LIBS, or under $ROCM_PATH or
    /// /opt/rocm]
    #[arg(long, value_name = "FOLDER")]
    device_libs: Option<PathBuf>,
    /// Run LLVM's verifier before it generates code
    #[arg(long)]
    verify: bool,
    /// Show each kernel's registers, memory and code size, and which parameters live in SGPRs
    #[arg(long)]
    pub(super) stats: bool,
}

impl AmdgpuArguments {
    pub(super) fn apply(&self, mut options: Options) -> Result<Options, Error> {
        if self.stats
            && !(matches!(options.target, Target::Amdgpu(_)) && options.emit == Emit::Binary)
        {
            return Err(Error::new(
                "`--stats` needs a code object: ask for a binary, for a target such as `gfx1100`",
            ));
        }
        options.amdgpu.backend = self.backend.unwrap_or_default();
        options.amdgpu.vector_registers = self.vector_registers;
        options.amdgpu.wave_size = self.wave_size.or(options.amdgpu.wave_size);
        options.amdgpu.device_libraries.clone_from(&self.device_libs);
        options.amdgpu.verify = self.verify;
        Ok(options)
    }
}

/// Lists the processors for `lanec targets`, one on each line.
pub(super) fn processors() -> String {
    let lines = lanec_amdgpu::PROCESSORS.iter().map(|processor| {
        let generation = format!("{:?}", processor.generation).to_uppercase();
        let waves = processor.wave_sizes().iter().map(|&size| format!("wave{}", size as u32));
        let traits: Vec<String> =
            waves.chain(processor.features.iter().map(|&name| name.into())).collect();
        format!("{:<16}AMD {generation}: {}\n", processor.name, traits.join(", "))
    });
    lines.collect()
}
