//! The targets. Each has one file here, which takes the optimised IR to bytes.

pub(crate) mod amdgpu;
pub(crate) mod dxil;
mod llvm;
mod opencl;
pub(crate) mod vulkan;

use std::str::FromStr;

use lanec_ir::Module;
use lanec_source::{Diagnostic, Predefined, Span};
use lanec_spirv::{Locate, SourcePosition};

pub use self::amdgpu::AmdgpuTarget;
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
    Amdgpu(AmdgpuTarget),
}

impl Target {
    /// Vulkan 1.2, the first version in which every stage can be written.
    pub const VULKAN: Target = Target::Vulkan(VulkanVersion::V1_2);

    pub(crate) fn predefined_macro(&self, options: &Options, name: &str) -> Option<Predefined> {
        match self {
            Target::Vulkan(version) => vulkan::predefined_macro(*version, name),
            Target::Dxil | Target::Llvm => None,
            Target::Amdgpu(target) => amdgpu::predefined_macro(target, name),
            Target::OpenCl => opencl::predefined_macro(options, name),
        }
    }

    /// Whether a call may survive the optimiser.
    pub(crate) fn has_calls(&self, module: &Module) -> bool {
        match self {
            Target::Vulkan(_) | Target::Dxil => false,
            Target::OpenCl | Target::Llvm => true,
            Target::Amdgpu(_) => module.address_bits.is_some(),
        }
    }
}

/// Whether a module of LLVM IR reaches the target without becoming our IR.
pub(crate) fn takes_as_it_is(options: &Options, tree: &lanec_llvm::tree::Module) -> bool {
    match options.target {
        _ if options.emit == Emit::Ir => false,
        Target::Llvm => !options.is_optimization_given,
        Target::Amdgpu(_) => !lanec_llvm::is_portable(tree),
        _ => false,
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(name: &str) -> Result<Target, Error> {
        match name {
            "vulkan" => Ok(Target::VULKAN),
            "opencl" => Ok(Target::OpenCl),
            "llvm" => Ok(Target::Llvm),
            _ if name.starts_with("gfx") => match name.parse() {
                Ok(target) => Ok(Target::Amdgpu(AmdgpuTarget(target))),
                Err(error) => Err(Error::new(error.to_string())),
            },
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
    let options = compilation.options;
    for entry in &mut module.entry_points {
        entry.modes.flushes_denormals |= options.float_mode == FloatMode::FlushDenormals;
    }
    match options.target {
        Target::Amdgpu(ref target) => amdgpu::write(compilation, module, target),
        Target::Llvm => llvm::write(compilation, module),
        _ if options.emit == Emit::Llvm => compilation.fail("`--emit llvm` needs an AMDGPU target, such as `gfx1100`"),
        Target::Vulkan(_) | Target::Dxil if module.address_bits.is_some() => {
            compilation.fail("kernels cannot be compiled for a graphics API: ask for `-t opencl`, or AMDGPU")
        }
        Target::OpenCl => opencl::write(compilation, module),
        Target::Vulkan(version) => vulkan::write(compilation, module, version),
        Target::Dxil => dxil::write(compilation, module),
    }
}

/// Writes a module that came as LLVM IR.
pub(crate) fn write_llvm(compilation: &mut Compilation, text: String) -> Option<Vec<u8>> {
    let options = compilation.options;
    match &options.target {
        _ if options.float_mode != FloatMode::Default => compilation.fail("LLVM IR sets its own float mode"),
        Target::Amdgpu(target) => amdgpu::write_foreign(compilation, text, target),
        _ => Some(text.into_bytes()),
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
