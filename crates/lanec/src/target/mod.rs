//! The targets. Each has one file here, which takes the optimised IR to bytes.

#[cfg(feature = "amdgpu")]
pub(crate) mod amdgpu;
pub(crate) mod dxil;
#[cfg(feature = "llvm")]
pub(crate) mod llvm;
mod opencl;
pub(crate) mod vulkan;

use std::str::FromStr;

use lanec_ir::{Module, TargetDescription};
use lanec_source::{Diagnostic, Predefined, Span};
use lanec_spirv::{Locate, SourcePosition};

pub use self::vulkan::VulkanVersion;
use crate::compilation::Compilation;
use crate::{Emit, Error, FloatMode, Options};

/// What to compile for. It parses from the names that `lanec compile -t` takes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// SPIR-V for this version of Vulkan and all later ones.
    Vulkan(VulkanVersion),
    /// DXIL for Direct3D 12, in a signed container.
    Dxil,
    /// SPIR-V for OpenCL, as `clCreateProgramWithIL` takes it.
    OpenCl,
    /// LLVM IR as text, in the style of SPIR. A source in LLVM IR is only upgraded, unless
    /// [`Options::optimization`] is set.
    Llvm,
    /// A code object for an AMD processor.
    #[cfg(feature = "amdgpu")]
    Amdgpu(amdgpu::AmdgpuTarget),
}

impl Target {
    /// Vulkan 1.2, the first version in which every stage can be written.
    pub const VULKAN: Target = Target::Vulkan(VulkanVersion::V1_2);

    pub(crate) fn predefined_macro(&self, options: &Options, name: &str) -> Option<Predefined> {
        match self {
            Target::Vulkan(version) => vulkan::predefined_macro(*version, name),
            Target::Dxil | Target::Llvm => None,
            #[cfg(feature = "amdgpu")]
            Target::Amdgpu(target) => amdgpu::predefined_macro(target, name),
            Target::OpenCl => opencl::predefined_macro(options, name),
        }
    }

    pub(crate) fn is_amdgpu(&self) -> bool {
        !matches!(self, Target::Vulkan(_) | Target::Dxil | Target::OpenCl | Target::Llvm)
    }

    /// Whether the target has the extension or feature of OpenCL C, if a macro stands for one.
    pub(crate) fn has_extension(&self, name: &str) -> bool {
        const NOT_ON_AMDGPU: [&str; 4] = [
            "cl_khr_gl_msaa_sharing",
            "cl_khr_work_group_uniform_arithmetic",
            "__opencl_c_device_enqueue",
            "__opencl_c_pipes",
        ];
        let is_intels = name.starts_with("cl_intel_") && name != "cl_intel_required_subgroup_size";
        !(self.is_amdgpu() && (is_intels || NOT_ON_AMDGPU.contains(&name)))
    }
}

/// What the target can do with this module, for the passes that every target shares.
pub(crate) fn description(options: &Options, module: &Module) -> TargetDescription {
    let has_calls = !module.has_logical_pointers();
    match options.target {
        Target::Vulkan(version) => vulkan::writer_options(options, version).description(),
        Target::Dxil => dxil::writer_options(options).description(),
        Target::OpenCl => {
            TargetDescription { has_calls, merges_handles: false, ..TargetDescription::BASIC }
        }
        _ => TargetDescription { has_calls, ..TargetDescription::BASIC },
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(name: &str) -> Result<Target, Error> {
        match name {
            "vulkan" => Ok(Target::VULKAN),
            "opencl" => Ok(Target::OpenCl),
            "llvm" => Ok(Target::Llvm),
            #[cfg(feature = "amdgpu")]
            _ if name.starts_with("gfx") => match name.parse() {
                Ok(target) => Ok(Target::Amdgpu(amdgpu::AmdgpuTarget(target))),
                Err(error) => Err(Error::new(error.to_string())),
            },
            #[cfg(not(feature = "amdgpu"))]
            _ if name.starts_with("gfx") => Err(Error::new("lanec was built without its feature `amdgpu`")),
            "dxil" => Ok(Target::Dxil),
            _ => VulkanVersion::from_name(name).map(Target::Vulkan).ok_or_else(|| {
                Error::new(format!(
                    "unknown target `{name}`: expected `vulkan`, `dxil`, `opencl`, `gfx1100`, or another from `lanec targets`"
                ))
            }),
        }
    }
}

pub(crate) fn write(compilation: &mut Compilation, mut module: Module) -> Option<Vec<u8>> {
    crate::unused::warn_of_modes(compilation, &module);
    let options = compilation.options;
    for entry in &mut module.entry_points {
        entry.modes.flushes_denormals |= options.float_mode == FloatMode::FlushDenormals;
    }
    match options.target {
        #[cfg(feature = "amdgpu")]
        Target::Amdgpu(ref target) => amdgpu::write(compilation, module, target),
        #[cfg(feature = "llvm")]
        Target::Llvm => llvm::write(compilation, module),
        #[cfg(not(feature = "llvm"))]
        Target::Llvm => compilation.lack("llvm"),
        _ if options.emit == Emit::Llvm => {
            compilation.fail("`--emit llvm` needs an AMDGPU target, such as `gfx1100`")
        }
        Target::Vulkan(_) | Target::Dxil if !module.has_logical_pointers() => compilation
            .fail("kernels cannot be compiled for a graphics API: ask for `-t opencl`, or AMDGPU"),
        Target::OpenCl if cfg!(feature = "opencl") => opencl::write(compilation, module),
        Target::OpenCl => compilation.lack("opencl"),
        Target::Vulkan(version) if cfg!(feature = "vulkan") => {
            vulkan::write(compilation, module, version)
        }
        Target::Vulkan(_) => compilation.lack("vulkan"),
        Target::Dxil if cfg!(feature = "dxil") => dxil::write(compilation, module),
        Target::Dxil => compilation.lack("dxil"),
    }
}

/// Runs a writer of either flavour of SPIR-V, and gives its words in the form that was asked for.
fn write_spirv(
    compilation: &mut Compilation,
    write: impl FnOnce(Option<Locate>) -> Result<Vec<u32>, Vec<Diagnostic>>,
) -> Option<Vec<u8>> {
    let given = compilation.options;
    let words = compilation.timed("SPIR-V writer", |context| {
        let locate = |span: Span| {
            let location = context.sources.location(span)?;
            Some(SourcePosition {
                file: location.path.display().to_string(),
                line: location.line,
                column: location.column,
            })
        };
        write(given.debug_info.then_some(&locate as Locate))
    });
    let words = compilation.accept(words)?;
    Some(match given.emit {
        Emit::Assembly => lanec_spirv::disassemble(&words).into_bytes(),
        _ => words.iter().flat_map(|word| word.to_le_bytes()).collect(),
    })
}
