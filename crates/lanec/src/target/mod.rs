//! The targets. Each has one file here, which takes the optimised IR to bytes.

#[cfg(feature = "amdgpu")]
pub(crate) mod amdgpu;
#[cfg(feature = "dxil")]
pub(crate) mod dxil;
#[cfg(feature = "llvm")]
pub(crate) mod llvm;
#[cfg(feature = "opencl")]
mod opencl;
#[cfg(any(feature = "opencl", feature = "vulkan"))]
mod spirv;
#[cfg(feature = "vulkan")]
mod vulkan;
mod vulkan_version;

use std::str::FromStr;

use lanec_ir::{MachineFeatures, Module, TargetDescription};
use lanec_source::Predefined;

pub use self::vulkan_version::VulkanVersion;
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
            Target::Vulkan(version) => vulkan_version::predefined_macro(*version, name),

            #[cfg(feature = "amdgpu")]
            Target::Amdgpu(target) => amdgpu::predefined_macro(target, options, name),
            #[cfg(feature = "opencl")]
            Target::OpenCl => opencl::predefined_macro(options, name),
            Target::Llvm => {
                let is_wide = options.opencl.address_bits == 64;
                let width = if is_wide { "__SPIR64__" } else { "__SPIR32__" };
                (name == "__SPIR__" || name == width).then(|| Predefined::Object("1".into()))
            }
            _ => None,
        }
    }

    pub(crate) fn is_amdgpu(&self) -> bool {
        !matches!(self, Target::Vulkan(_) | Target::Dxil | Target::OpenCl | Target::Llvm)
    }

    /// Whether the target can have an extension or a feature of OpenCL C.
    pub(crate) fn has_extension(&self, name: &str) -> bool {
        const NOT_ON_AMDGPU: [&str; 3] =
            ["cl_khr_gl_msaa_sharing", "__opencl_c_device_enqueue", "__opencl_c_pipes"];
        let is_intels = name.starts_with("cl_intel_") && name != "cl_intel_required_subgroup_size";
        match self.is_amdgpu() {
            true => !is_intels && !NOT_ON_AMDGPU.contains(&name),
            false => !name.starts_with("cl_amd_"),
        }
    }
}

/// What the target's processor has, if it is one.
pub(crate) fn machine_features(options: &Options) -> MachineFeatures {
    match &options.target {
        #[cfg(feature = "amdgpu")]
        Target::Amdgpu(target) => {
            amdgpu::configured(target, options, None).as_ref().unwrap_or(&target.0).features()
        }
        _ => MachineFeatures::empty(),
    }
}

/// What the target can do, for the front ends and the passes that every target shares.
pub(crate) fn description(options: &Options) -> TargetDescription {
    match options.target {
        #[cfg(feature = "opencl")]
        Target::OpenCl => lanec_spirv::kernel::DESCRIPTION,
        #[cfg(feature = "llvm")]
        Target::Llvm => lanec_llvm::SPIR,
        #[cfg(feature = "amdgpu")]
        Target::Amdgpu(_) => lanec_amdgpu::DESCRIPTION,
        _ => graphics_description(options),
    }
}

pub(crate) fn graphics_description(options: &Options) -> TargetDescription {
    match options.target {
        #[cfg(feature = "vulkan")]
        Target::Vulkan(version) => {
            lanec_spirv::vulkan::description(&vulkan::writer_options(options, version))
        }
        #[cfg(feature = "dxil")]
        Target::Dxil => lanec_dxil::description(&dxil::writer_options(options)),
        _ => TargetDescription::BASIC,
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

pub(crate) fn write(compilation: &mut Compilation, module: Module) -> Option<Vec<u8>> {
    let options = compilation.options;
    match options.target {
        #[cfg(feature = "amdgpu")]
        Target::Amdgpu(ref target) => amdgpu::write(compilation, module, target),
        #[cfg(feature = "llvm")]
        Target::Llvm => llvm::write(compilation, module),
        #[cfg(not(feature = "llvm"))]
        Target::Llvm => compilation.lack("llvm"),
        #[cfg(feature = "opencl")]
        Target::OpenCl if options.emit != Emit::Llvm => opencl::write(compilation, module),
        #[cfg(not(feature = "opencl"))]
        Target::OpenCl => compilation.lack("opencl"),
        _ => write_for_graphics(compilation, module),
    }
}

pub(crate) fn write_for_graphics(compilation: &mut Compilation, module: Module) -> Option<Vec<u8>> {
    let options = compilation.options;
    match options.target {
        _ if options.emit == Emit::Llvm => {
            compilation.fail("`--emit llvm` needs an AMDGPU target, such as `gfx1100`")
        }
        _ if !module.has_logical_pointers() => compilation
            .fail("kernels cannot be compiled for a graphics API: ask for `-t opencl`, or AMDGPU"),
        #[cfg(feature = "vulkan")]
        Target::Vulkan(version) => vulkan::write(compilation, module, version),
        #[cfg(not(feature = "vulkan"))]
        Target::Vulkan(_) => compilation.lack("vulkan"),
        #[cfg(feature = "dxil")]
        _ => dxil::write(compilation, module),
        #[cfg(not(feature = "dxil"))]
        _ => compilation.lack("dxil"),
    }
}
