//! The targets. Each has one file here, which takes the optimised IR to bytes.

pub(crate) mod dxil;
mod opencl;
pub(crate) mod vulkan;

use std::str::FromStr;

use lanec_ir::Module;
use lanec_source::{Diagnostic, Predefined, Span};
use lanec_spirv::{Locate, SourcePosition};

pub use self::vulkan::VulkanVersion;
use crate::compilation::Compilation;
use crate::{Emit, Error, Options};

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
}

impl Target {
    /// Vulkan 1.2, the first version in which every stage can be written.
    pub const VULKAN: Target = Target::Vulkan(VulkanVersion::V1_2);

    pub(crate) fn predefined_macro(&self, options: &Options, name: &str) -> Option<Predefined> {
        match self {
            Target::Vulkan(version) => vulkan::predefined_macro(*version, name),
            Target::Dxil => None,
            Target::OpenCl => opencl::predefined_macro(options, name),
        }
    }

    /// Whether a call may survive the optimiser.
    pub(crate) fn has_calls(&self) -> bool {
        match self {
            Target::Vulkan(_) | Target::Dxil => false,
            Target::OpenCl => true,
        }
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(name: &str) -> Result<Target, Error> {
        match name {
            "vulkan" => Ok(Target::VULKAN),
            "opencl" => Ok(Target::OpenCl),
            "dxil" => Ok(Target::Dxil),
            _ => VulkanVersion::from_name(name).map(Target::Vulkan).ok_or_else(|| {
                Error::new(format!(
                    "unknown target `{name}`: expected `dxil`, `opencl`, `vulkan`, or `vulkan1.0` to `vulkan1.4`"
                ))
            }),
        }
    }
}

pub(crate) fn write(compilation: &mut Compilation, module: Module) -> Option<Vec<u8>> {
    match compilation.options.target {
        Target::Vulkan(_) | Target::Dxil if module.address_bits.is_some() => {
            compilation.fail("kernels cannot be compiled for a graphics API: ask for `-t opencl`")
        }
        Target::OpenCl => opencl::write(compilation, module),
        Target::Vulkan(version) => vulkan::write(compilation, module, version),
        Target::Dxil => dxil::write(compilation, module),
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
