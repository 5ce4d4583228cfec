//! The targets. Each has one file here, which takes the optimised IR to bytes.

pub(crate) mod vulkan;

use std::str::FromStr;

use lanec_ir::Module;
use lanec_source::Predefined;

pub use self::vulkan::VulkanVersion;
use crate::Error;
use crate::compilation::Compilation;

/// What to compile for. It parses from the names that `lanec compile -t` takes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// SPIR-V for this version of Vulkan and all later ones.
    Vulkan(VulkanVersion),
    /// DXIL for Direct3D 12. A source can be preprocessed and checked for it, but there is no binary yet.
    Dxil,
}

impl Target {
    /// Vulkan 1.2, the first version in which every stage can be written.
    pub const VULKAN: Target = Target::Vulkan(VulkanVersion::V1_2);

    pub(crate) fn predefined_macro(&self, name: &str) -> Option<Predefined> {
        match self {
            Target::Vulkan(version) => vulkan::predefined_macro(*version, name),
            Target::Dxil => None,
        }
    }

    /// Whether a call may survive the optimiser.
    pub(crate) fn has_calls(&self) -> bool {
        match self {
            Target::Vulkan(_) | Target::Dxil => false,
        }
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(name: &str) -> Result<Target, Error> {
        match name {
            "vulkan" => Ok(Target::VULKAN),
            "dxil" => Ok(Target::Dxil),
            _ => VulkanVersion::from_name(name).map(Target::Vulkan).ok_or_else(|| {
                Error::new(format!("unknown target `{name}`: expected `vulkan`, or `vulkan1.0` to `vulkan1.4`"))
            }),
        }
    }
}

pub(crate) fn write(compilation: &mut Compilation, module: Module) -> Option<Vec<u8>> {
    match compilation.options.target {
        Target::Vulkan(version) => vulkan::write(compilation, module, version),
        Target::Dxil => compilation.fail("DXIL is not supported yet: ask for SPIR-V, with `-spirv` or `-t vulkan`"),
    }
}
