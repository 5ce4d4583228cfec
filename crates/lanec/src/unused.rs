//! Warns of the options and kernel attributes that a language or a target does not obey.

use lanec_ir::Module;
use lanec_source::{Diagnostic, WarningPolicy};

use crate::compilation::Compilation;
use crate::{Language, Options, Stage, Target};

pub(crate) const UNUSED_OPTION: &str = "unused-option";

/// The compilations that obey a flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    Hlsl,
    OpenClC,
    Vulkan,
    Amdgpu,
    AmdgpuKernels,
    Nothing,
}

/// Builds give `-Zi -WX` to every target, so only `-Werror=unused-option` makes these errors.
pub(crate) fn policy(options: &Options) -> WarningPolicy {
    let mut policy = options.warnings.clone();
    if policy.as_errors && !policy.errors.iter().any(|name| name == UNUSED_OPTION) {
        policy.never_errors.push(UNUSED_OPTION.into());
    }
    policy
}

/// Warns of each option that this compilation ignores. `language` is `None` for a built module.
pub(crate) fn warn_of_options(compilation: &mut Compilation, language: Option<Language>) {
    let options = compilation.options;
    let is_hlsl = language == Some(Language::Hlsl);
    let is_opencl_c = language == Some(Language::OpenCl);
    let is_vulkan = matches!(options.target, Target::Vulkan(_));
    let is_amdgpu = options.target.is_amdgpu();
    let mut warn = |is_unused: bool, option: &str, why: &str| {
        if is_unused {
            compilation.warn(UNUSED_OPTION, format!("`{option}` is ignored: {why}"));
        }
    };
    for (flag, reach) in &options.narrow_flags {
        match reach {
            Reach::Hlsl => warn(!is_hlsl, flag, "the source is not HLSL"),
            Reach::OpenClC => warn(!is_opencl_c, flag, "the source is not OpenCL C"),
            Reach::Vulkan => warn(!is_vulkan, flag, "the target is not Vulkan"),
            Reach::Amdgpu => warn(!is_amdgpu, flag, "the target is not AMDGPU"),
            Reach::AmdgpuKernels if is_hlsl => warn(!is_amdgpu, flag, "the source is not a kernel"),
            Reach::AmdgpuKernels => {
                warn(!is_amdgpu, flag, "the module cannot carry it, so give it to `clBuildProgram`")
            }
            Reach::Nothing => warn(true, flag, "lanec does not support it"),
        }
    }
    let is_opencl = options.target == Target::OpenCl;
    let is_dxil = options.target == Target::Dxil;
    let debug = &options.debug;
    warn(debug.is_slim && !is_dxil, "-Zs", "the target is not Direct3D");
    let is_described = is_hlsl || is_opencl_c || is_opencl || is_vulkan;
    warn(debug.is_on && !is_described, "-g", "only HLSL and OpenCL C get it on this target");
    let has_no_source = !debug.is_on && !debug.is_slim;
    warn(debug.hashes_source && has_no_source, "-Zss", "it needs `-Zi` or `-Zs`");
    let has_version = options.kernel_spirv_version.is_some();
    warn(has_version && !is_opencl, "--spirv-version", "the target is not OpenCL");
    let has_narrow_addresses = options.opencl.address_bits != 64;
    warn(has_narrow_addresses && !is_opencl_c, "--address-bits", "the source is not OpenCL C");
    let has_stage = options.stage.is_some_and(|stage| stage != Stage::Compute);
    warn(has_stage && !is_hlsl, "--stage", "a kernel has no stage");
    warn(options.entry.is_some() && language.is_none(), "--entry", "a built module is whole");
    #[cfg(feature = "amdgpu")]
    for (is_given, option) in [
        (options.amdgpu.wave_size.is_some(), "--wave-size"),
        (options.amdgpu.backend != crate::AmdgpuBackend::Llvm, "--backend"),
        (options.amdgpu.vector_registers.is_some(), "--vector-registers"),
    ] {
        warn(is_given && !is_amdgpu, option, "the target is not AMDGPU");
    }
}

/// Warns of the modes that the output cannot record. SPIR-V cannot express AMD's limits on a
/// kernel, and only an entry point can carry a denormal mode.
pub(crate) fn warn_of_modes(compilation: &mut Compilation, module: &Module) {
    let Options { target, floats, .. } = compilation.options;
    if floats.flushes_denormals && module.entry_points.is_empty() && !target.is_amdgpu() {
        compilation.warn(UNUSED_OPTION, "denormals are not flushed: the module has no entry point");
    }
    for entry in module.entry_points.iter().filter(|_| *target == Target::OpenCl) {
        if entry.modes.limits != Default::default() {
            let message = format!("SPIR-V cannot hold the `amdgpu` attributes of `{}`", entry.name);
            let warning = Diagnostic::warning("ignored-attributes", entry.span, message);
            compilation.context.diagnostics.push(warning);
        }
    }
}
